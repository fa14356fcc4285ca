//! Lowers patterns, and keeps track of the variables in scope.

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{T, ast};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::macros::AS_PATTERN;
use super::{Lowerer, unraw};
use crate::parse::syntax::Syntax;
use crate::parse::tokens::Mark;
use crate::tree::{ExprId, Local, LocalId, Name, Pat, PatId, PatKind, Root};

impl Lowerer<'_> {
    /// Lowers the whole pattern among the children of `node`, and brings its variables into scope.
    pub(super) fn binding_pat(&mut self, node: Syntax) -> PatId {
        self.child_pat(node, self.open.visible.len())
    }

    pub(super) fn self_pat(&mut self, name: Syntax) -> PatId {
        let local = self.bind(name, 0);
        self.add_pat(PatKind::Bind { local, by_ref: false, mutable: false, inner: None }, name)
    }

    /// Records which expression binds the variables of `pat`.
    pub(super) fn set_binder(&mut self, pat: PatId, binder: ExprId) {
        let body = &mut self.open.body;
        let mut bound = Vec::new();
        body.walk_pat(pat, &mut |part| {
            if let PatKind::Bind { local, .. } = body[part].kind {
                bound.push(local);
            }
        });
        bound.into_iter().for_each(|local| body.locals[local.0 as usize].binder = Some(binder));
    }

    /// The variable that `name` stands for. A macro's own names see its own variables, then those at its definition.
    pub(super) fn find_local(&self, name: &str, mark: Mark) -> Option<LocalId> {
        let named = |(_, local): &&(Mark, LocalId)| self.open.body[*local].name == name;
        let own = self.open.visible.iter().rev().filter(named).find(|(bound, _)| *bound == mark);
        let at_definition = || self.open.visible.iter().take(self.marks[mark.0 as usize]).rev().find(named);
        own.or_else(at_definition).map(|(_, local)| *local)
    }

    fn add_pat(&mut self, kind: PatKind, node: Syntax) -> PatId {
        let at = self.locate(node);
        let body = &mut self.open.body;
        let id = PatId(body.pats.len() as u32);
        if let PatKind::Bind { local, .. } = kind {
            body.locals[local.0 as usize].pat = id;
        }
        body.pats.push(Pat { kind, at });
        id
    }

    /// Declares a variable, unless another alternative of the pattern, whose variables start at `first`, already has.
    fn bind(&mut self, name: Syntax, first: usize) -> LocalId {
        let (mark, name) = (self.map.mark(name.range()), unraw(name.text()));
        let open = &mut self.open;
        if let Some((_, twin)) =
            open.visible[first..].iter().find(|(bound, it)| *bound == mark && open.body[*it].name == name)
        {
            return *twin;
        }
        let local = LocalId(open.body.locals.len() as u32);
        open.body.locals.push(Local { name, pat: PatId(0), binder: None, uses: SmallVec::new() });
        open.visible.push((mark, local));
        local
    }

    fn child_pat(&mut self, node: Syntax, first: usize) -> PatId {
        match node.first::<ast::Pat>() {
            Some(pat) => self.pat(pat, first),
            None => self.add_pat(PatKind::Wild, node),
        }
    }

    fn parts(&mut self, node: Syntax, first: usize) -> ThinVec<PatId> {
        let mut parts = ThinVec::with_capacity(node.all::<ast::Pat>().count());
        parts.extend(node.all::<ast::Pat>().map(|part| self.pat(part, first)));
        parts
    }

    /// The parts other than `..`, and where that stands.
    fn positional_parts(&mut self, node: Syntax, first: usize) -> (ThinVec<PatId>, Option<u16>) {
        let mut parts = self.parts(node, first);
        let rest = parts.iter().position(|&part| matches!(self.open.body[part].kind, PatKind::Rest));
        rest.map(|at| parts.remove(at));
        (parts, rest.map(|at| at as u16))
    }

    fn pat(&mut self, node: Syntax, first: usize) -> PatId {
        let path = node.child(PATH).map(|path| Box::new(self.path(path)));
        let kind = match (node.kind(), path) {
            (IDENT_PAT, _) => self.ident_pat(node, first),
            (WILDCARD_PAT, _) => PatKind::Wild,
            (LITERAL_PAT | RANGE_PAT, _) => PatKind::Literal,
            (REST_PAT, _) => PatKind::Rest,
            (PAREN_PAT, _) => return self.child_pat(node, first),
            (REF_PAT, _) => PatKind::Ref(self.child_pat(node, first)),
            (OR_PAT, _) => PatKind::Or(self.parts(node, first)),
            (SLICE_PAT, _) => PatKind::Slice(self.parts(node, first)),
            (TUPLE_PAT, _) => {
                let (parts, rest) = self.positional_parts(node, first);
                PatKind::Tuple(parts, rest)
            }
            (PATH_PAT, Some(path)) => PatKind::Path(path),
            (TUPLE_STRUCT_PAT, Some(path)) => {
                let (parts, rest) = self.positional_parts(node, first);
                PatKind::TupleStruct(path, parts, rest)
            }
            (RECORD_PAT, Some(path)) => {
                let fields = node.listed::<ast::RecordPatField>(RECORD_PAT_FIELD_LIST).map(|field| {
                    let name = field.descendants().find(|it| matches!(it.kind(), NAME | NAME_REF));
                    let name: Name = name.map(|name| unraw(name.text())).unwrap_or_default();
                    (name, self.child_pat(field, first))
                });
                PatKind::Record(path, fields.collect())
            }
            (MACRO_PAT, _) => {
                let lower = |this: &mut Self, root: Syntax| {
                    Some(this.pat(root.descendants().find(|it| it.kind() == LET_STMT)?.first::<ast::Pat>()?, first))
                };
                let call = node.child(MACRO_CALL);
                if let Some(pat) = call.and_then(|call| self.expand(call, AS_PATTERN, lower)) {
                    return pat;
                }
                call.inspect(|&call| self.opaque_item(call));
                // The macro may bind any name, so nothing in this file's body can be resolved with certainty.
                let function = node.ancestors().find(|it| it.kind() == FN).map(|it| self.span(it));
                self.out.unit.frozen.extend(function);
                PatKind::Opaque
            }
            _ => PatKind::Opaque,
        };
        self.add_pat(kind, node)
    }

    fn ident_pat(&mut self, ident: Syntax, first: usize) -> PatKind {
        let Some(name) = ident.child(NAME) else { return PatKind::Opaque };
        let (by_ref, mutable, inner) = (ident.has(T![ref]), ident.has(T![mut]), ident.first::<ast::Pat>());
        // By convention a capital starts a constant or a variant. If it names neither, the value counts as escaped.
        if name.text().starts_with(char::is_uppercase) && !by_ref && !mutable && inner.is_none() {
            let path = self.simple_path(Root::Relative, name.text(), self.locate(name));
            return PatKind::Path(Box::new(path));
        }
        let inner = inner.map(|inner| self.pat(inner, first));
        PatKind::Bind { local: self.bind(name, first), by_ref, mutable, inner }
    }
}
