//! Swaps std's `Vec` and `String` for the runtime's, which wrap them.
//!
//! The two convert for nothing, by value and by reference, so nearly any edge can be repaired.

use super::Buffers;
use super::makers::COPYING_METHODS;
use super::rewrite::append_call;
use super::uses::{FORWARDED_TRAITS, Repair, Repairs, Site, keep_if};
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Family, Interest};
use crate::retype::{Kin, What};
use crate::tree::{Expr, ExprId};
use crate::types::{Fixity, Head, Sight, Ty};
use crate::{Blocker, Candidate, Library, RustVersion, TargetKind};

const TRAITS: &[&str] =
    &["PartialEq", "PartialOrd", "AsMut", "From", "FromStr", "FromIterator", "Extend", "Write", "Add", "AddAssign"];
/// The functions of std's types that the runtime's lack.
const MISSING_FUNCTIONS: &[&str] = &["from_raw_parts", "from_utf8", "from_utf8_lossy"];
/// The numbers that are no smaller than a pointer.
const WORDS: &[&str] = &["usize", "isize", "u64", "i64"];

/// What need not keep a piece from being recycled. Its layout stays, and so does its allocator.
pub(super) fn coped_with(piece: &Family) -> Vec<Fixity> {
    [&[Fixity::Serde, Fixity::Arbitrary, Fixity::RawPointer, Fixity::Compared], piece.following_impls()].concat()
}

impl Site<'_> {
    /// What a use needs in order to go on with a recycled buffer, if it can.
    pub(super) fn recycled(&self, what: What) -> Repairs {
        let is_result = (self.is_member)(&self.code.typed[self.value]);
        match what {
            What::Own("new") => Some(Vec::new()),
            What::Macro if self.code.is_const() && self.code.empty_buffer(self.expr).is_some() => {
                self.code.body.is_editable(self.expr).then(|| vec![(self.expr, Repair::Empty)])
            }
            _ if self.code.is_const() => None,
            What::Macro | What::Other(_) | What::Trait("ToOwned" | "Join") if is_result => {
                Some(vec![(self.value, Repair::Enter)])
            }
            What::Other(_) | What::Trait("ToOwned") if self.is_copying_function() => {
                Some(vec![(self.expr, Repair::Construct)])
            }
            What::Trait("Join") => keep_if(self.is_joined()),
            // std can build another collection inside the vector that it consumes.
            What::Trait("IntoIterator") => self.consumption(&["collect", "partition", "unzip"]),
            What::Trait(name) => keep_if(FORWARDED_TRAITS.contains(&name) || TRAITS.contains(&name)),
            // It is newer than the oldest Rust that the runtime's `Vec` builds on.
            What::Own("retain_mut") => Some(vec![(self.receiver()?, Repair::Lend { is_mutable: true })]),
            What::Own(name) => keep_if(!MISSING_FUNCTIONS.contains(&name)),
            What::Deref | What::AutoDeref => Some(Vec::new()),
            _ => None,
        }
    }

    /// Whether it is `str::to_owned` or the like, passed as a function that makes a member from text.
    fn is_copying_function(&self) -> bool {
        let function = &self.code.typed[self.expr];
        let input = function.arg(0).arg(0);
        function.head == Head::Fn
            && self.code.callee(self.expr).is_some_and(|it| COPYING_METHODS.contains(&&*self.code.facts.model[it].name))
            && (self.is_member)(function.arg(1))
            && input.head == Head::Ref
            && self.code.facts.is_text(input.arg(0))
    }

    /// Whether members are the parts that a call joins.
    fn is_joined(&self) -> bool {
        self.code.body.method(self.expr).is_some_and(|call| self.code.typed[call.receiver].any(&self.is_member))
    }
}

/// The runtime's function that takes a value from std's type, or else gives it back.
fn conversion(enters: bool) -> &'static str {
    if enters { "from_std" } else { "into_std" }
}

impl Buffers<'_> {
    pub fn recycle(&self, name: &str) -> Step<Candidate> {
        self.keep_capacities()?;
        // The bytes are those of std's type but for the capacity, which only code that knows their owner could pick out.
        self.keep_known_owners_unseen(Sight::Bytes)?;
        self.keep_lifetimes()?;
        let mut draft = Draft::new(self.facts, format!("recycle the allocations of `{name}`"));
        draft.need_since(Library::Runtime, RustVersion::OF_COLLECTIONS);
        self.pieces.iter().flat_map(|piece| piece.peers()).for_each(|peer| draft.need_peer(peer));
        for &(_, mention) in self.pieces.iter().flat_map(|piece| &piece.mentions) {
            draft.replace(mention.name.span, self.recycled_type());
            draft.release(mention.scope, mention.name.span);
        }
        self.repairs.iter().try_for_each(|&(code, expr, repair)| self.convert(&mut draft, code, expr, repair))?;
        draft.finish()
    }

    /// In full, because an import would change what the name means in the rest of the module.
    pub(super) fn recycled_type(&self) -> String {
        format!("alloctune::{}", self.pieces[0].name)
    }

    /// A capacity is std's own unless the elements are smaller than a word, or come from an iterator.
    fn keep_capacities(&self) -> Step {
        let is_word = |part: &Ty| {
            part.slot.is_some()
                || part.is_ref()
                || matches!(part.head, Head::Prim(it) if WORDS.contains(&it.describe().0))
        };
        let is_exact = !self.is_text()
            && self.contents().iter().all(|element| self.facts.inline_parts(element).iter().any(is_word))
            && !self.usages().any(|usage| matches!(usage.what, What::Trait("Extend" | "FromIterator")));
        // What was reserved is there in either case.
        if is_exact { Ok(()) } else { self.keep_room_from(Interest::Reading) }
    }

    fn convert(&self, draft: &mut Draft, code: Code, expr: ExprId, repair: Repair) -> Step {
        let ty = self.recycled_type();
        match repair {
            // The crates that expand the macro may not have the runtime, and other expansions may need no conversion.
            Repair::Enter | Repair::Leave if let Some(span) = code.facts.model.place_in_macro(code.owner, expr) => {
                let is_library = self.facts.model.crate_of(code.owner.unit).kind == TargetKind::Lib;
                if is_library && !self.facts.options.closed_world && self.facts.model.exported_macro(span).is_some() {
                    return Err(Blocker::new("users may expand the macro where no type is given for the value", span));
                }
                let (open, close) = if code.is_postfix_operand(expr) { ("", ".into()") } else { ("(", ").into()") };
                draft.wrap_in_macro(span, code.shorthand_label(expr) + open, close);
                Ok(())
            }
            Repair::Leave => append_call(draft, code, expr, "into_std()"),
            Repair::Lend { is_mutable } => {
                let method = if is_mutable { "as_std_mut()" } else { "as_std()" };
                match code.body[expr] {
                    Expr::Borrow { of, .. } if code.is_postfix_operand(of) && code.body.is_editable(of) => {
                        draft.rewrap(code.editable_outer(expr)?, code.editable_outer(of)?, "", format!(".{method}"));
                        Ok(())
                    }
                    _ => append_call(draft, code, expr, method),
                }
            }
            Repair::Adopt { is_mutable, is_implicit } => {
                let (function, borrow) = if is_mutable { ("from_std_mut", "&mut ") } else { ("from_std_ref", "&") };
                let before = format!("{ty}::{function}({}", if is_implicit { borrow } else { "" });
                draft.wrap(code.editable_outer(expr)?, code.shorthand_label(expr) + &before, ")");
                Ok(())
            }
            Repair::Empty => {
                draft.replace(code.editable(expr)?, format!("{ty}::new()"));
                Ok(())
            }
            Repair::Construct => {
                draft.replace(code.editable(expr)?, format!("{ty}::from"));
                Ok(())
            }
            Repair::Call { enters } => {
                let name = Names::new(code).fresh(&[if self.is_text() { "text" } else { "items" }]);
                draft.wrap(
                    code.editable(expr)?,
                    format!("|{name}| "),
                    format!("({ty}::{}({name}))", conversion(enters)),
                );
                Ok(())
            }
            Repair::Map { enters } => append_call(draft, code, expr, &format!("map({ty}::{})", conversion(enters))),
            Repair::Enter => self.make(draft, code, expr),
            _ => Err(Blocker::new("it is used in a way that cannot be rewritten", code.span(expr))),
        }
    }
}
