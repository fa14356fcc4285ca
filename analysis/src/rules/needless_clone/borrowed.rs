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

pub(super) fn only_read(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let copied = Copied::at(code, expr).filter(|_| code.frequency(expr) > Frequency::Rare)?;
    let patch = borrow(copied).filter(|_| copied.is_only_a_cost())?;
    let subject = copied.subject();
    let message = format!("`{subject}` is cloned where a borrow would do");
    Some(code.report(expr, &subject, message, "the clone", patch.finish(code, "borrow the original")))
}
