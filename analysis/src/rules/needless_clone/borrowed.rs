//! A clone that is only read becomes a borrow.

use super::copied::Copied;
use super::patch::Patch;
use super::reading::Reading;
use crate::edit::Names;
use crate::facts::{Code, Frequency};
use crate::rules::Report;
use crate::tree::ExprId;

pub(super) fn borrow(copied: Copied) -> Option<Patch> {
    let mut reading = Reading::new(copied.code);
    let form = copied.unwrap(&mut reading.patch)?;
    reading.lend(copied.expr, form, copied.source)
}

/// Whether the original outlives the function, so that it does not matter what dropping a shared part would do.
fn is_outlived(copied: Copied) -> bool {
    let (code, ty, lenders) = (copied.code, copied.ty(), copied.code.lenders(copied.source));
    lenders.loans.is_empty()
        && !lenders.is_fleeting
        && !code.is_in_unsafe(copied.expr)
        && code.facts.clone_may_allocate(ty)
        && code.facts.clone_is_quiet(ty)
        && !code.facts.storage_is_seen(ty, code.krate())
}

pub(super) fn only_read(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let copied = Copied::at(code, expr).filter(|_| code.frequency(expr) > Frequency::Rare)?;
    let patch = borrow(copied).filter(|_| copied.is_only_a_cost() || is_outlived(copied))?;
    let subject = code.brief(copied.source);
    let message = format!("`{subject}` is cloned where a borrow would do");
    Some(code.report(expr, &subject, message, "the clone", patch.finish(code, "borrow the original")))
}
