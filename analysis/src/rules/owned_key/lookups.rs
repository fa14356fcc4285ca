//! Copies that are only lent to a lookup.

use crate::Candidate;
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Copied, Frequency};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId};
use crate::types::Ty;

const LOOKUPS: &[&str] = &["get", "get_mut", "get_key_value", "contains_key", "contains", "remove", "take"];

/// A lookup in one of std's maps or sets.
#[derive(Clone, Copy)]
struct Lookup {
    expr: ExprId,
    map: ExprId,
    key: ExprId,
}

impl Lookup {
    fn at(code: Code, expr: ExprId) -> Option<Lookup> {
        let (map, key) = match code.body[expr] {
            Expr::Index { base, index } => (base, index),
            _ => code.std_method(expr, LOOKUPS).and_then(|call| Some((call.receiver, *call.args.first()?)))?,
        };
        let lookup = Lookup { expr, map, key };
        (lookup.stored_key(code).is_some() && !code.is_in_unsafe(expr)).then_some(lookup)
    }

    /// The lookup whose key is `key`.
    fn of_key(code: Code, key: ExprId) -> Option<Lookup> {
        Lookup::at(code, code.body.parent(key)?).filter(|lookup| lookup.key == key)
    }

    fn stored_key<'a>(&self, code: Code<'a>) -> Option<&'a Ty> {
        let types = code.facts.types;
        let is_pointer = |ty: &Ty| {
            ty.is_ref() || matches!(types.std_name(ty), Some("Box" | "Rc" | "Arc" | "Ref" | "RefMut" | "MutexGuard"))
        };
        let map = std::iter::successors(Some(&code.typed[self.map]), |ty| is_pointer(ty).then(|| ty.arg(0))).last()?;
        matches!(types.std_name(map), Some("HashMap" | "BTreeMap" | "HashSet" | "BTreeSet")).then(|| map.arg(0))
    }

    /// Whether the map stores keys of this type of std, which hash and compare as their slices do.
    fn stores(&self, code: Code, copy: &Ty) -> bool {
        self.stored_key(code).is_some_and(|key| key.head == copy.head)
    }

    fn witness(&self, code: Code, draft: &mut Draft) {
        if code.is_plain_place(self.map)
            && code.std_type(self.map).is_some_and(|it| it.ends_with("Map") || it.ends_with("Set"))
        {
            let at = if code.body.method(self.expr).is_some() { self.expr } else { self.key };
            draft.witness_place(code.span(at), "std_map", code.text(self.map));
        }
    }
}

/// A reference to the original that finds the same entry as the copy, lent whole or as a slice, does.
fn borrowed_key(code: Code, lookup: Lookup, made: ExprId, copy: Copied, as_slice: bool) -> Option<String> {
    let is_same_type = copy.original.head == code.typed[made].head;
    match (is_same_type, as_slice) {
        _ if lookup.stores(code, &code.typed[made]) => Some(code.borrowed(copy)),
        (true, false) | (false, true) => Some(code.borrowed(copy)),
        (true, true) => Some(format!("&{}[..]", code.receiver_text(copy.source))),
        (false, false) => None,
    }
}

pub(super) fn report(code: Code, made: ExprId, copy: Copied, fix: Step<Candidate>) -> Option<Report> {
    let original = code.bare_text(copy.source);
    let message = "this key is allocated only to look something up".to_owned();
    (code.frequency(made) > Frequency::Rare)
        .then(|| code.report(made, original, message, "a copy for each lookup", fix))
}

fn draft<'a>(code: Code<'a>) -> Draft<'a> {
    Draft::new(code.facts, "look up with a borrowed key")
}

/// `map.get(&name.to_string())`
pub(super) fn copied_key(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let lookup = Lookup::at(code, expr)?;
    let (made, as_slice) = code.lent(lookup.key)?;
    let copy = code.copied(made).filter(|copy| !code.disturbs(expr, copy.source))?;
    let key = borrowed_key(code, lookup, made, copy, as_slice)?;
    let fix = code.editable(lookup.key).and_then(|span| {
        let mut draft = draft(code);
        lookup.witness(code, &mut draft);
        draft.replace(span, key);
        draft.finish()
    });
    report(code, made, copy, fix)
}

/// Whether a use of a `String` or a `Vec` means the same on a reference to its slice.
fn reads_as_slice(code: Code, used: ExprId) -> bool {
    code.body.parent(used).is_some_and(|parent| match (&code.body[parent], code.typed.link(parent)) {
        (Expr::Format(format), _) => {
            !format.leading.contains(&used)
                && format.holes.iter().all(|hole| hole.value != used || hole.style != "Pointer")
        }
        (Expr::Method(call), Link::Method { callee, .. }) => {
            let is_read =
                matches!(&*call.name, "len" | "is_empty" | "starts_with" | "ends_with" | "to_string" | "to_vec");
            call.receiver == used && callee.is_std() && is_read
        }
        _ => false,
    })
}

/// The lookups of a variable that is a key, and otherwise only read. It is a `String`, a `Vec` or a reference to one.
pub(super) struct Keyed<'a>(Code<'a>, Vec<Lookup>);

impl<'a> Keyed<'a> {
    pub fn of(code: Code<'a>, local: LocalId) -> Option<Keyed<'a>> {
        let as_key = |used: ExprId| {
            let is_borrow =
                |&it: &ExprId| code.lent(it).is_some_and(|(lent, _)| lent == used) && !code.typed[local].is_ref();
            let key = code.body.parent(used).filter(is_borrow).unwrap_or(used);
            Lookup::of_key(code, key).filter(|lookup| lookup.stores(code, code.typed[local].peeled()))
        };
        let uses = &code.body[local].uses;
        let lookups: Vec<Lookup> = uses.iter().filter_map(|&used| as_key(used)).collect();
        let is_read = |&used: &ExprId| {
            (as_key(used).is_some() || reads_as_slice(code, used)) && !code.is_moved_into_closure(used, local)
        };
        (!lookups.is_empty() && uses.iter().all(is_read)).then_some(Keyed(code, lookups))
    }

    /// Adapts the lookups to a variable that is now a reference.
    pub fn lend(&self, draft: &mut Draft) -> Step {
        let code = self.0;
        for lookup in &self.1 {
            lookup.witness(code, draft);
            draft.replace(code.editable(lookup.key)?, code.bare_text(code.body.node(lookup.key).first));
        }
        Ok(())
    }
}

/// `let key = name.to_string();` and then only `map.get(&key)`.
pub(super) fn key_in_variable(code: Code, statement: ExprId, _: &mut Names) -> Option<Report> {
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let (made, (local, false)) = (declaration.value?, code.body.simple_binding(declaration.pat)?) else { return None };
    let copy = code.copied(made)?;
    let (uses, lookups) = (&code.body[local].uses, Keyed::of(code, local)?);
    let block = code.body.parent(statement)?;
    let last = code.child_towards(block, *uses.iter().max()?);
    let mut stretch = code.body.children(block).filter(|&it| statement < it && it <= last);
    // A borrow from a temporary would not live long enough, or would keep a guard alive.
    if code.temporaries(made).next().is_some() || stretch.any(|it| code.disturbs(it, copy.source) || code.awaits(it)) {
        return None;
    }
    let fix = (|| {
        let mut draft = draft(code);
        let value = code.editable_outer(made)?;
        draft.replace(code.body[declaration.pat].at.span.tail().to(value), format!(" = {}", code.borrowed(copy)));
        lookups.lend(&mut draft)?;
        draft.finish()
    })();
    report(code, made, copy, fix)
}

/// `names.contains(&name.to_string())` on a list.
pub(super) fn copied_needle(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let call = code.std_method(expr, &["contains", "binary_search"])?;
    let list = code.typed[call.receiver].peeled();
    let (made, false) = code.lent(*call.args.first()?)? else { return None };
    let is_list = code.facts.is_sequence(list) || code.std_type(call.receiver) == Some("VecDeque");
    let copy = code.copied(made).filter(|_| is_list && list.arg(0).head == code.typed[made].head)?;
    let fix = if copy.original.head == list.arg(0).head {
        (call.args[0], code.borrowed(copy))
    } else {
        // The original is now named once for each element, or not at all.
        code.stable(copy.source).filter(|it| !it.may_panic && !it.allocates && code.facts.is_text(copy.original))?;
        let (item, receiver, needle) = (names.fresh(&["item"]), code.text(call.receiver), code.borrowed(copy));
        match &*call.name {
            "contains" => (expr, format!("{receiver}.iter().any(|{item}| {item} == {needle})")),
            _ => (expr, format!("{receiver}.binary_search_by(|{item}| {item}.as_str().cmp({needle}))")),
        }
    };
    let fix = code.editable(fix.0).and_then(|span| {
        let mut draft = draft(code);
        draft.replace(span, fix.1);
        draft.finish()
    });
    report(code, made, copy, fix)
}
