//! A clone that is only read becomes a borrow.

use super::cloned::Cloned;
use super::patch::Patch;
use super::reading::Reading;
use crate::edit::Names;
use crate::facts::{Code, Frequency};
use crate::rules::Report;
use crate::tree::ExprId;

pub(super) fn borrow(cloned: Cloned) -> Option<Patch> {
    let mut reading = Reading::new(cloned.code);
    let form = cloned.unwrap(&mut reading.patch)?;
    reading.lend(cloned.expr, form, cloned.source)
}

/// Whether the original outlives the function, so that it does not matter what dropping a shared part would do.
fn is_outlived(cloned: Cloned) -> bool {
    let (code, ty, lenders) = (cloned.code, cloned.ty(), cloned.code.lenders(cloned.source));
    lenders.loans.is_empty()
        && !lenders.is_fleeting
        && !code.is_in_unsafe(cloned.expr)
        && code.facts.clone_may_allocate(ty)
        && code.facts.clone_is_quiet(ty)
        && !code.facts.storage_is_seen(ty, code.krate())
}

pub(super) fn only_read(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let cloned = Cloned::at(code, expr).filter(|_| code.frequency(expr) > Frequency::Rare)?;
    let patch = borrow(cloned).filter(|_| cloned.is_only_a_cost() || is_outlived(cloned))?;
    let subject = code.brief(cloned.source);
    let message = format!("`{subject}` is cloned where a borrow would do");
    Some(code.report(expr, &subject, message, "the clone", patch.finish(code, "borrow the original")))
}
