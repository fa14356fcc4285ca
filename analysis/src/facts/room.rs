//! Who can see the spare room of a buffer.

use super::{Facts, Family};
use crate::Span;
use crate::tree::{CrateId, Expr};
use crate::types::{Head, Prim, Role, Ty, UseKind};

/// The functions through which a program can tell how much room a buffer has, or rely on that room.
const ROOM_OBSERVERS: &[&str] =
    &["capacity", "spare_capacity_mut", "set_len", "as_slices", "as_mut_slices", "as_mut_ptr", "as_ptr", "as_mut_vec"];

/// What a program wants with a buffer's room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Interest {
    /// It writes to room that it has reserved.
    Relying,
    /// It can tell how much there is.
    Reading,
}

impl Interest {
    fn of_caller(function: &str) -> Interest {
        if function == "set_len" || function.ends_with("ptr") { Interest::Relying } else { Interest::Reading }
    }
}

/// The calls that hand an allocation to another family.
const CONVERSIONS: &[&str] = &["into_bytes", "from_utf8", "into", "from", "From", "Into"];

/// Each call that observes room: the crate that makes it, and the buffer's type.
pub(super) struct RoomObservers(Vec<(CrateId, Ty, Interest, Span)>);

impl Facts<'_> {
    fn find_room_observers(&self) -> RoomObservers {
        let mut found = Vec::new();
        for code in self.inferred.items().filter_map(|item| self.code(item)) {
            for expr in code.exprs() {
                let ty = match &code.body[expr] {
                    Expr::Method(call) if ROOM_OBSERVERS.contains(&&*call.name) => match code.callee(expr) {
                        Some(callee) if !callee.is_std() => continue,
                        // A file has a `set_len` too, but a safe one.
                        None if call.name == "set_len" && !code.is_in_unsafe(expr) => continue,
                        // A pointer into a slice, or out of anything else, reaches no spare room.
                        _ if call.name.ends_with("ptr") && code.std_call(expr).is_none_or(|it| it.0 != "Vec") => {
                            continue;
                        }
                        _ => Some(code.typed[call.receiver].peeled()).filter(|ty| self.is_buffer(ty)),
                    },
                    Expr::Path(path)
                        if path.segments.len() > 1
                            && path.segments.last().is_some_and(|it| ROOM_OBSERVERS[..3].contains(&&*it.name))
                            && code.callee(expr).is_none_or(|it| it.is_std()) =>
                    {
                        None
                    }
                    _ => continue,
                };
                let interest = code.body.method(expr).map_or(Interest::Reading, |call| Interest::of_caller(&call.name));
                found.push((code.krate(), ty.cloned().unwrap_or_default(), interest, code.span(expr)));
            }
            let words = self.inferred.done[code.owner].unresolved.iter().filter(|it| it.role == Role::Word);
            let hidden = words.filter(|it| ROOM_OBSERVERS[..3].contains(&&*it.name));
            found.extend(hidden.map(|it| (code.krate(), Ty::UNKNOWN, Interest::of_caller(&it.name), it.span)));
        }
        RoomObservers(found)
    }

    /// The buffers in whose room code that is linked with `krate` takes at `least` this interest.
    fn observed_rooms(&self, krate: CrateId, least: Interest) -> impl Iterator<Item = (&Ty, Span)> {
        let observers = self.room_observers.get_or_init(|| self.find_room_observers()).0.iter();
        let linked = observers.filter(move |it| it.2 >= least && self.model.are_linked(it.0, krate));
        linked.map(|(_, seen, _, span)| (seen, *span))
    }

    fn is_used_by(&self, family: &Family, names: &[&str]) -> bool {
        family.uses.iter().any(|(_, used)| match used.kind {
            UseKind::Call(it) | UseKind::Trait(it) => names.contains(&&*self.model[it].name),
            _ => false,
        })
    }

    /// Where such code may read the capacity of a buffer that an iterator has filled.
    pub fn collected_room_observer(&self, krate: CrateId) -> Option<Span> {
        let may_be_collected = |family: &Family| {
            family.is_fixed()
                || family.is_exported
                || self.is_used_by(family, CONVERSIONS)
                || self.is_used_by(family, &["FromIterator", "Extend", "splice"])
        };
        let mut observed = self.observed_rooms(krate, Interest::Reading);
        observed.find(|(seen, _)| self.families.of(seen).is_none_or(may_be_collected)).map(|(_, span)| span)
    }

    /// Where such code may take at `least` this interest in the buffer's room.
    pub fn room_observer(&self, buffer: &Ty, krate: CrateId, least: Interest) -> Option<Span> {
        let mut linked = self.observed_rooms(krate, least).peekable();
        linked.peek()?;
        // An alias from another crate, such as `FxHashMap`, parts a map's family at each call.
        let Some(family) = self.families.of(buffer).filter(|family| matches!(family.name, "Vec" | "String")) else {
            return linked.find(|(seen, _)| seen.could_be(buffer)).map(|(_, span)| span);
        };
        let is_converted = self.is_used_by(family, CONVERSIONS);
        // Collecting hands the allocation on too, and may even change the elements' type.
        let is_recollected = self.is_used_by(family, &["into_iter"]);
        let element = |ty: &Ty| if self.is_text(ty) { Prim::U8.into() } else { ty.arg(0).clone() };
        let may_see = |seen: &Ty| {
            seen.head == Head::Unknown
                || is_recollected
                || self.families.is_member(seen, family.id)
                || ((is_converted || family.is_fixed()) && element(seen).could_be(&element(buffer)))
        };
        linked.find(|(seen, _)| may_see(seen)).map(|(_, span)| span)
    }
}
