//! Infers patterns, with rustc's default binding modes.

use super::Inference;
use super::calls::Used;
use crate::model::Namespace;
use crate::tree::{Name, PatId, PatKind, Path};
use crate::types::{Head, Prim, Role, Ty};

impl Inference<'_> {
    pub(super) fn pat(&mut self, pat: PatId, ty: &Ty) {
        self.pat_behind(pat, ty, None);
    }

    /// The type of a field of the struct or variant that is being built or matched.
    pub(super) fn field_of(&mut self, used: Option<&Used>, name: &Name) -> Ty {
        let declared = used
            .and_then(|used| used.inputs.get(self.model[used.item].fields().iter().position(|it| it.name == *name)?));
        declared.cloned().unwrap_or_else(|| {
            self.note_unresolved(name, Role::Field);
            Ty::UNKNOWN
        })
    }

    /// `behind` is the kind of reference that the pattern has looked through, if any.
    fn pat_behind(&mut self, pat: PatId, ty: &Ty, mut behind: Option<Head>) {
        let kind = &self.body[pat].kind;
        self.typed.pats[pat.0 as usize] = ty.clone();
        let mut ty = ty.clone();
        if !matches!(kind, PatKind::Wild | PatKind::Rest | PatKind::Bind { .. } | PatKind::Ref(_) | PatKind::Or(_)) {
            self.solve_if_open(&ty);
            while self.shallow(&ty).is_ref() {
                let reference = self.shallow(&ty).clone();
                behind = behind.filter(|&outer| outer != Head::RefMut).or(Some(reference.head));
                ty = reference.arg(0).clone();
                self.solve_if_open(&ty);
            }
        }
        // A value of unknown type may be a reference, so its parts are bound in an unknown way.
        if self.shallow(&ty).head == Head::Unknown && matches!(kind, PatKind::TupleStruct(..) | PatKind::Record(..)) {
            behind = Some(Head::Unknown);
        }
        let is_open_referent = behind.is_some() && matches!(self.shallow(&ty).head, Head::Var(_));
        match kind {
            PatKind::Literal
                if is_open_referent && self.model.sources.text(self.body[pat].at.span).starts_with('"') =>
            {
                self.unify(&ty, &Prim::Str.into());
            }
            PatKind::Wild | PatKind::Rest | PatKind::Literal => {}
            PatKind::Opaque => self.escape(&ty),
            PatKind::Bind { local, by_ref, mutable, inner } => {
                inner.inspect(|&inner| self.pat_behind(inner, &ty, behind));
                let bound = match behind {
                    _ if *by_ref => Ty::reference(ty, *mutable),
                    Some(Head::Unknown) => {
                        self.escape(&ty);
                        Ty::UNKNOWN
                    }
                    Some(reference) if !mutable => Ty::new(reference, [ty]),
                    _ => ty,
                };
                // Another alternative of the pattern may have bound it already.
                match self.typed[*local].clone() {
                    earlier if earlier.head == Head::Unknown => self.typed.locals[local.0 as usize] = bound,
                    earlier => self.unify(&earlier, &bound),
                }
            }
            PatKind::Ref(inner) => {
                let reference = self.known(&ty);
                self.pat_behind(*inner, if reference.is_ref() { reference.arg(0) } else { &Ty::UNKNOWN }, None);
            }
            PatKind::Or(alternatives) => alternatives.iter().for_each(|&it| self.pat_behind(it, &ty, behind)),
            PatKind::Tuple(parts, rest) => {
                if rest.is_none() && matches!(self.shallow(&ty).head, Head::Var(_)) {
                    let vars: Vec<Ty> = parts.iter().map(|_| self.fresh()).collect();
                    self.unify(&ty, &Ty::new(Head::Tuple, vars));
                }
                let tuple = self.known(&ty);
                self.positional(parts, *rest, if tuple.head == Head::Tuple { tuple.args() } else { &[] }, behind);
            }
            PatKind::Slice(parts) => {
                let sequence = self.known(&ty);
                for &part in parts {
                    let is_rest = matches!(self.body[part].kind, PatKind::Bind { inner: Some(it), .. } if matches!(self.body[it].kind, PatKind::Rest));
                    self.pat_behind(part, if is_rest { &sequence } else { sequence.arg(0) }, behind);
                }
            }
            PatKind::Path(path) => drop(self.constructor(path, Namespace::Value, &ty)),
            PatKind::TupleStruct(path, parts, rest) => {
                let used = self.constructor(path, Namespace::Value, &ty);
                self.positional(parts, *rest, used.as_ref().map_or(&[], |used| &used.inputs), behind);
            }
            PatKind::Record(path, fields) => {
                let used = self.constructor(path, Namespace::Type, &ty);
                for (name, part) in fields {
                    let field = self.field_of(used.as_ref(), name);
                    self.pat_behind(*part, &field, behind);
                }
            }
        }
    }

    fn constructor(&mut self, path: &Path, namespace: Namespace, ty: &Ty) -> Option<Used> {
        let used = self.use_path(path, namespace);
        self.unify(used.as_ref().map_or(&Ty::UNKNOWN, |used| used.output.peeled()), ty);
        used
    }

    fn positional(&mut self, parts: &[PatId], rest: Option<u16>, types: &[Ty], behind: Option<Head>) {
        let skipped = types.len().saturating_sub(parts.len());
        for (at, &part) in parts.iter().enumerate() {
            let position = if rest.is_some_and(|rest| at >= rest.into()) { at + skipped } else { at };
            self.pat_behind(part, types.get(position).unwrap_or(&Ty::UNKNOWN), behind);
        }
    }
}
