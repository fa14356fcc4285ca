//! Lowers patterns, and keeps track of the variables in scope.

use ra_ap_syntax::ast::{self, HasName};
use ra_ap_syntax::{AstNode, SyntaxNode};

use super::{Lowerer, unraw};
use crate::parse::tokens::Mark;
use crate::tree::{ExprId, Local, LocalId, Name, Pat, PatId, PatKind, Root};

impl Lowerer<'_> {
    /// Lowers a whole pattern and brings its variables into scope.
    pub(super) fn binding_pat(&mut self, pat: Option<ast::Pat>, around: &SyntaxNode) -> PatId {
        self.optional_pat(pat, around, self.open.visible.len())
    }

    pub(super) fn self_pat(&mut self, name: &ast::Name) -> PatId {
        let local = self.bind(name, 0);
        self.add_pat(PatKind::Bind { local, by_ref: false, mutable: false, inner: None }, name.syntax())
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

    fn add_pat(&mut self, kind: PatKind, node: &SyntaxNode) -> PatId {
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
    fn bind(&mut self, name: &ast::Name, first: usize) -> LocalId {
        let (mark, name) = (self.map.mark(name.syntax().text_range()), unraw(name.text()));
        let open = &mut self.open;
        if let Some((_, twin)) =
            open.visible[first..].iter().find(|(bound, it)| *bound == mark && open.body[*it].name == name)
        {
            return *twin;
        }
        let local = LocalId(open.body.locals.len() as u32);
        open.body.locals.push(Local { name, pat: PatId(0), binder: None, uses: Vec::new() });
        open.visible.push((mark, local));
        local
    }

    fn optional_pat(&mut self, pat: Option<ast::Pat>, around: &SyntaxNode, first: usize) -> PatId {
        match pat {
            Some(pat) => self.pat(&pat, first),
            None => self.add_pat(PatKind::Wild, around),
        }
    }

    fn parts(&mut self, node: &SyntaxNode, first: usize) -> Vec<PatId> {
        node.children().filter_map(ast::Pat::cast).map(|part| self.pat(&part, first)).collect()
    }

    /// The parts other than `..`, and where that stands.
    fn positional_parts(&mut self, node: &SyntaxNode, first: usize) -> (Vec<PatId>, Option<usize>) {
        let mut parts = self.parts(node, first);
        let rest = parts.iter().position(|&part| matches!(self.open.body[part].kind, PatKind::Rest));
        rest.map(|at| parts.remove(at));
        (parts, rest)
    }

    fn pat(&mut self, pat: &ast::Pat, first: usize) -> PatId {
        let node = pat.syntax();
        let path = node.children().find_map(ast::Path::cast).map(|path| Box::new(self.path(&path)));
        let kind = match (pat, path) {
            (ast::Pat::IdentPat(ident), _) => self.ident_pat(ident, first),
            (ast::Pat::WildcardPat(_), _) => PatKind::Wild,
            (ast::Pat::LiteralPat(_) | ast::Pat::RangePat(_), _) => PatKind::Literal,
            (ast::Pat::RestPat(_), _) => PatKind::Rest,
            (ast::Pat::ParenPat(inner), _) => return self.optional_pat(inner.pat(), node, first),
            (ast::Pat::RefPat(inner), _) => PatKind::Ref(self.optional_pat(inner.pat(), node, first)),
            (ast::Pat::OrPat(_), _) => PatKind::Or(self.parts(node, first)),
            (ast::Pat::SlicePat(_), _) => PatKind::Slice(self.parts(node, first)),
            (ast::Pat::TuplePat(_), _) => {
                let (parts, rest) = self.positional_parts(node, first);
                PatKind::Tuple(parts, rest)
            }
            (ast::Pat::PathPat(_), Some(path)) => PatKind::Path(path),
            (ast::Pat::TupleStructPat(_), Some(path)) => {
                let (parts, rest) = self.positional_parts(node, first);
                PatKind::TupleStruct(path, parts, rest)
            }
            (ast::Pat::RecordPat(record), Some(path)) => {
                let fields = record.record_pat_field_list().into_iter().flat_map(|list| list.fields());
                let fields = fields.map(|field| {
                    let name: Name = field.field_name().map(|name| unraw(name.text())).unwrap_or_default();
                    (name, self.optional_pat(field.pat(), field.syntax(), first))
                });
                PatKind::Record(path, fields.collect())
            }
            (ast::Pat::MacroPat(inner), _) => {
                let lower = |this: &mut Self, root: &SyntaxNode| {
                    Some(this.pat(&root.descendants().find_map(ast::LetStmt::cast)?.pat()?, first))
                };
                let call = inner.macro_call();
                if let Some(pat) = call.as_ref().and_then(|call| self.expand(call, ("const _:_={let ", "=_;};"), lower))
                {
                    return pat;
                }
                call.inspect(|call| self.opaque_item(call));
                // The macro may bind any name, so nothing in this file's body can be resolved with certainty.
                self.out.unit.frozen.extend(
                    node.ancestors().find_map(ast::Fn::cast).map(|it| self.map.locate(it.syntax().text_range()).span),
                );
                PatKind::Opaque
            }
            _ => PatKind::Opaque,
        };
        self.add_pat(kind, node)
    }

    fn ident_pat(&mut self, ident: &ast::IdentPat, first: usize) -> PatKind {
        let Some(name) = ident.name() else { return PatKind::Opaque };
        // By convention a capital starts a constant or a variant. If it names neither, the value counts as escaped.
        if name.text().starts_with(char::is_uppercase) && ident.is_simple_ident() {
            let path = self.simple_path(Root::Relative, name.text(), self.locate(name.syntax()), Vec::new());
            return PatKind::Path(Box::new(path));
        }
        let inner = ident.pat().map(|inner| self.pat(&inner, first));
        let (by_ref, mutable) = (ident.ref_token().is_some(), ident.mut_token().is_some());
        PatKind::Bind { local: self.bind(&name, first), by_ref, mutable, inner }
    }
}
