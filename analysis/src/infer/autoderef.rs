//! Looks through references and `Deref`.

use super::Inference;
use crate::types::{Head, Ty, UseKind};

const MAX_STEPS: usize = 12;

impl Inference<'_> {
    /// What `*value` is, if it can be dereferenced.
    pub(super) fn deref_target(&mut self, ty: &Ty) -> Option<Ty> {
        let deref = self.model.std_item("Deref");
        match ty.head {
            Head::Ref | Head::RefMut => Some(ty.arg(0).clone()),
            Head::Param(_) | Head::Dyn(_) | Head::Opaque(_) => {
                let target = self.assumed(deref, ty).first()?.args[1].clone();
                Some(if target.head == Head::Omitted { Ty::UNKNOWN } else { target })
            }
            Head::Adt(item) => {
                let Some(&block) = self.types.impls(deref, ty.head).first() else {
                    // A derive or an attribute that is not understood may implement `Deref`.
                    let attributes = &self.model[item].attributes;
                    return attributes.derives.iter().any(|name| name == "Deref").then_some(Ty::UNKNOWN);
                };
                let header = &self.types.signatures[block].implements.as_ref()?.args;
                let mut bound = vec![Ty::UNKNOWN; self.model[block].generics.params.len()];
                self.bind_header(block, &header[0], ty, &mut bound);
                if let Some((expr, member)) =
                    self.site.expr.zip(self.model[block].members().last()).filter(|_| !block.is_std())
                {
                    self.notes.calls.push((expr, *member));
                }
                Some(header[1].substitute(block, &bound))
            }
            _ => None,
        }
    }

    /// The type and each one that it dereferences to. It ends early at an unknown type.
    pub(super) fn autoderef(&mut self, ty: &Ty) -> Vec<Ty> {
        let mut steps = vec![self.known(ty)];
        while steps.len() < MAX_STEPS
            && let Some(target) = self.deref_target(&steps[steps.len() - 1].clone())
        {
            self.solve_if_open(&target);
            let target = self.shallow(&target).clone();
            // What a pointer holds may still be open, as in `Vec::new()`, and is not needed to call its own methods.
            steps.push(if matches!(target.head, Head::Var(_)) { Ty::UNKNOWN } else { target });
        }
        steps
    }

    /// Notes that an expression looks through these types.
    pub(super) fn pass_through(&mut self, steps: &[Ty]) {
        steps.iter().for_each(|step| self.note_use(step, UseKind::AutoDeref));
    }
}
