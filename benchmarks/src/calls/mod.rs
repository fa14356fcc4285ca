//! Which code may run when a function is called.
//!
//! Links go by name and err towards too many, because a missing one could let made-up arguments reach the outside
//! world. Whether a benchmark really reaches a site is settled by running it.

mod definition;
mod hazard;

use std::collections::{HashMap, HashSet, VecDeque};

use alloctune_analysis::{FileId, Sources, Span, Workspace};
use ra_ap_syntax::SyntaxNode;

pub(crate) use self::definition::{Definition, Kind, type_name};
use self::definition::{Mention, Qualifier};
pub(crate) use self::hazard::Hazard;
use self::hazard::Outside;

/// An index into [`CallGraph::definitions`].
pub(crate) type DefinitionId = usize;

/// Every function, type, constant, macro and import of a workspace, linked to those that it may use.
pub(crate) struct CallGraph {
    pub(crate) definitions: Vec<Definition>,
    by_name: HashMap<String, Vec<DefinitionId>>,
    by_node: HashMap<SyntaxNode, DefinitionId>,
    users: Vec<Vec<DefinitionId>>,
    hazards: Vec<Hazard>,
}

impl CallGraph {
    pub(crate) fn new(workspace: &Workspace, sources: &Sources) -> CallGraph {
        let mut definitions = Vec::new();
        for (index, source) in sources.files.iter().enumerate() {
            definitions.extend(definition::all_in(FileId(index as u32), &alloctune_rewrites::parse(source)));
        }
        let mut by_name: HashMap<String, Vec<DefinitionId>> = HashMap::new();
        for (id, definition) in definitions.iter().enumerate() {
            for name in &definition.names {
                by_name.entry(name.clone()).or_default().push(id);
            }
        }
        let by_node = definitions.iter().enumerate().map(|(id, it)| (it.node.clone(), id)).collect();
        let mut graph = CallGraph { definitions, by_name, by_node, users: Vec::new(), hazards: Vec::new() };
        let outside = Outside::new(workspace);
        graph.users = graph.link(&outside);
        let own = outside.hazards(&graph);
        graph.hazards = vec![Hazard::None; own.len()];
        for hazard in [Hazard::Guarded, Hazard::Forbidden] {
            for id in graph.users_of((0..own.len()).filter(|&id| own[id] == hazard)) {
                graph.hazards[id] = hazard;
            }
        }
        graph
    }

    /// The worst thing that running a function, or handling a value of a type, may do.
    pub(crate) fn hazard(&self, node: &SyntaxNode) -> Hazard {
        self.by_node.get(node).map_or(Hazard::Forbidden, |&id| self.hazards[id])
    }

    /// What may evaluate one of `sites`, the nearest first.
    pub(crate) fn reaching(&self, sites: &[Span]) -> Vec<DefinitionId> {
        let holds_site = |id: &usize| sites.iter().any(|site| self.definitions[*id].span().contains(*site));
        self.users_of((0..self.definitions.len()).filter(holds_site))
    }

    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &Definition> {
        self.ids_named(name).iter().map(|&id| &self.definitions[id])
    }

    /// Whether the workspace has a struct or enum of this name.
    pub(crate) fn declares_type(&self, name: &str) -> bool {
        self.named(name).any(|definition| definition.kind == Kind::Type)
    }

    fn ids_named(&self, name: &str) -> &[DefinitionId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    fn users_of(&self, start: impl Iterator<Item = DefinitionId>) -> Vec<DefinitionId> {
        let mut pending: VecDeque<DefinitionId> = start.collect();
        let mut seen: HashSet<DefinitionId> = pending.iter().copied().collect();
        let mut found = Vec::new();
        while let Some(id) = pending.pop_front() {
            found.push(id);
            pending.extend(self.users[id].iter().filter(|&&user| seen.insert(user)));
        }
        found
    }

    fn link(&self, outside: &Outside<'_>) -> Vec<Vec<DefinitionId>> {
        let with_glob: HashSet<FileId> = self.definitions.iter().filter(|it| it.is_glob()).map(|it| it.file).collect();
        let mut users = vec![Vec::new(); self.definitions.len()];
        for (id, user) in self.definitions.iter().enumerate() {
            for mention in &user.mentions {
                let sees = |used: &Definition| match used.kind {
                    Kind::Import => {
                        used.file == user.file || mention.qualifier != Qualifier::None || with_glob.contains(&user.file)
                    }
                    _ => true,
                };
                for &used in self.ids_named(&mention.name) {
                    if sees(&self.definitions[used]) && self.may_mean(mention, &self.definitions[used]) {
                        users[used].push(id);
                    }
                }
            }
            // Operators, drops and generic code call trait methods without naming them, on any value of the type.
            if let Kind::TraitMethod { owner } = &user.kind
                && !outside.owns_trait_of(user)
            {
                let types = self.ids_named(owner).iter().filter(|&&it| self.definitions[it].kind == Kind::Type);
                users[id].extend(types);
            }
        }
        users
    }

    fn may_mean(&self, mention: &Mention, used: &Definition) -> bool {
        match (&used.kind, &mention.qualifier) {
            (Kind::Method { .. }, Qualifier::None) => false,
            (Kind::Method { owner }, Qualifier::Path(path)) => {
                let is_alias = self.named(path).any(|it| matches!(it.kind, Kind::Other) || it.is_rename());
                owner == path || is_alias || !(self.declares_type(path) || hazard::STD_TYPES.contains(&path.as_str()))
            }
            // It is reached through its type instead.
            (Kind::TraitMethod { owner }, _) => !self.declares_type(owner),
            (Kind::Function | Kind::Import | Kind::Type, Qualifier::Receiver) => false,
            _ => true,
        }
    }
}
