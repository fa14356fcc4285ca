//! Recognises lookups in std's maps and sets, and the later ones that repeat them.

use crate::Candidate;
use crate::edit::{Draft, Names, Step, snake_case};
use crate::facts::{Code, Demand, Place, Stable};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, Literal};
use crate::types::{Head, Ty};

/// Follows a `get` that stands for an index, to panic as std's maps do when the key is missing.
pub(super) const EXPECT_KEY: &str = ".expect(\"no entry found for key\")";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Test,
    Get,
    GetMut,
    Index,
}

/// `map.get(key)` or one of its relatives, on a map and a key that can be named again.
#[derive(Clone)]
pub(super) struct Lookup<'a> {
    pub code: Code<'a>,
    pub expr: ExprId,
    pub kind: Kind,
    pub map: ExprId,
    pub place: Place,
    pub key: ExprId,
    pub key_value: Stable<'a>,
}

/// Whether looking a key up in a map of this type does nothing else that the program could notice.
fn is_lookup_pure(code: Code, map: &Ty, key: &Ty) -> bool {
    let facts = code.facts;
    let hasher = map.args().last().filter(|_| facts.types.std_name(map).is_some_and(|name| name.starts_with("Hash")));
    // A hasher from another crate is taken to do nothing but hash.
    let hashes_purely = hasher.is_none_or(|builder| match facts.types.std_name(builder) {
        Some("BuildHasherDefault") => {
            builder.arg(0).head == Head::Unknown || facts.has_pure_impls(builder.arg(0), &["Hasher", "Default"])
        }
        name => name.is_some() || builder.head == Head::Unknown,
    });
    let compares_purely = |ty: &Ty| {
        facts.has_pure_impls(ty, &["Hash", "PartialEq", "Ord", "PartialOrd", "Borrow"]) && facts.is_frozen(ty)
    };
    hashes_purely && compares_purely(map.arg(0)) && compares_purely(key)
}

impl<'a> Lookup<'a> {
    pub fn at(code: Code<'a>, expr: ExprId) -> Option<Lookup<'a>> {
        let (kind, map, key) = match &code.body[expr] {
            Expr::Index { base, index } => (Kind::Index, *base, *index),
            Expr::Method(call) if code.callee(expr)?.is_std() => {
                let kind = match &*call.name {
                    "contains_key" | "contains" => Kind::Test,
                    "get" => Kind::Get,
                    "get_mut" => Kind::GetMut,
                    _ => return None,
                };
                (kind, call.receiver, *call.args.first()?)
            }
            _ => return None,
        };
        code.std_type(map).filter(|name| matches!(*name, "HashMap" | "BTreeMap" | "HashSet" | "BTreeSet"))?;
        let is_named = code.is_plain_place(map)
            && !code.text(map).contains('/')
            && code.body.is_editable(expr)
            && !code.is_in_unsafe(expr);
        let mut key_value = code
            .stable(key)
            .filter(|_| is_named && is_lookup_pure(code, code.typed[map].peeled(), &code.typed[key]))?;
        // A comparison written by hand may panic, as `partial_cmp(..).unwrap()` does.
        let keys = [code.typed[map].peeled().arg(0), &code.typed[key]];
        key_value.may_panic |= !keys.iter().all(|ty| {
            code.facts.is_plain(
                ty,
                &[
                    "PartialEq",
                    if code.std_type(map).is_some_and(|it| it.starts_with("Hash")) { "Hash" } else { "Ord" },
                ],
            )
        });
        Some(Lookup { code, expr, kind, map, place: code.place(map)?, key, key_value })
    }

    /// A test for a key: the lookup, and whether the expression is true when the key is there.
    pub fn test(code: Code<'a>, expr: ExprId) -> Option<(Lookup<'a>, bool)> {
        if let Expr::Not(inner) = code.body[expr] {
            return Lookup::test(code, inner).map(|(lookup, is_present)| (lookup, !is_present));
        }
        match code.std_method(expr, &["is_some", "is_none"]) {
            Some(call) => {
                Lookup::at(code, call.receiver).filter(|it| it.kind == Kind::Get).map(|it| (it, call.name == "is_some"))
            }
            None => Lookup::at(code, expr).filter(|it| it.kind == Kind::Test).map(|it| (it, true)),
        }
    }

    pub fn is_set(&self) -> bool {
        self.code.std_type(self.map).is_some_and(|name| name.ends_with("Set"))
    }

    /// The map's place on one line.
    pub fn map_text(&self) -> String {
        self.code.text(self.map).lines().map(str::trim).collect()
    }

    /// `map.method(key)`
    pub fn spelled(&self, method: &str) -> String {
        format!("{}.{method}({})", self.map_text(), self.code.text(self.key))
    }

    /// The expression that gives the value and panics without one: the index, or the `unwrap` after the lookup.
    pub fn unwrapped(&self) -> Option<ExprId> {
        let code = self.code;
        let call = code
            .body
            .parent(self.expr)
            .and_then(|parent| Some((parent, code.std_method(parent, &["unwrap", "expect"])?)));
        let is_plain =
            |args: &[ExprId]| args.iter().all(|&message| code.stable(message).is_some_and(|it| !it.may_panic));
        match self.kind {
            Kind::Index => Some(self.expr),
            Kind::Test => None,
            _ => call.filter(|(_, call)| call.receiver == self.expr && is_plain(&call.args)).map(|(parent, _)| parent),
        }
    }

    /// The lookups of the same key in `statements`, up to the first statement that does anything else to the map or
    /// changes the key, or that has a lookup which is not `accepted`.
    pub fn repeats(&self, statements: &[ExprId], is_accepted: impl Fn(&Lookup) -> bool) -> Vec<Lookup<'a>> {
        let code = self.code;
        let mut found = Vec::new();
        for &statement in statements {
            let same = |used: ExprId| {
                let map = code.body.ancestors(used).take_while(|&it| code.is_plain_place(it)).last().unwrap_or(used);
                let other =
                    Lookup::at(code, code.body.parent(map)?).filter(|it| it.map == map && it.place == self.place)?;
                let is_deferred = code
                    .body
                    .ancestors(used)
                    .take_while(|&it| it != statement)
                    .any(|it| matches!(code.body[it], Expr::Closure(_)));
                let is_gated = code.is_gated_within(code.span(used), code.span(self.expr));
                (other.key_value.is_same(&self.key_value) && is_accepted(&other) && !is_deferred && !is_gated)
                    .then_some(other)
            };
            let within: Option<Vec<Lookup>> = code.touches(&self.place, statement).map(same).collect();
            // The key may be given away by the statement that looks it up for the last time, but not changed.
            let changes_key = |limit: Demand| {
                self.key_value.places().any(|place| {
                    code.touches(place, statement)
                        .any(|used| code.demand(used) > Demand::Shared && code.demand(used) != limit)
                })
            };
            match within.filter(|_| !changes_key(Demand::Move)) {
                Some(lookups) => found.extend(lookups),
                None => break,
            }
            if changes_key(Demand::Copy) {
                break;
            }
        }
        found
    }

    /// Replaces the lookup and its `unwrap` by a variable that holds a reference to the value.
    pub fn replace_unwrapped(&self, draft: &mut Draft, name: &str, is_mutable: bool) -> Step {
        let code = self.code;
        let whole = self.unwrapped().unwrap_or(self.expr);
        let parent = code.body.parent(whole);
        let is_looked_through = parent.is_some_and(|it| match code.typed.link(it) {
            Link::Field { .. } => true,
            Link::Method { callee, .. } => code.has_postfix(whole) && code.facts.model.is_inherent(callee),
            _ => {
                matches!(code.body[it], Expr::Index { .. }) && code.has_postfix(whole)
                    || self.kind != Kind::Index && matches!(code.body[it], Expr::Deref(_))
            }
        });
        let borrow = parent
            .filter(|&it| self.kind == Kind::Index && !is_mutable && matches!(code.body[it], Expr::Borrow { .. }));
        let (replaced, text) = match self.kind {
            _ if is_looked_through => (whole, name.to_owned()),
            Kind::Index if let Some(borrow) = borrow => (borrow, name.to_owned()),
            Kind::Index => (whole, code.prefixed(whole, format!("*{name}"))),
            Kind::Get if is_mutable => (whole, code.prefixed(whole, format!("&*{name}"))),
            Kind::GetMut if parent.is_some_and(|it| matches!(code.body[it], Expr::Declare(_))) => {
                (whole, format!("&mut *{name}"))
            }
            _ => (whole, name.to_owned()),
        };
        draft.replace(code.editable(replaced)?, text);
        Ok(())
    }

    /// A name for the result: the key's own text, the value's type, or the singular of the map.
    pub fn name(&self, names: &mut Names) -> String {
        let code = self.code;
        let literal = code.body.subtree(self.key).find(|&it| matches!(code.body[it], Expr::Literal(Literal::Str)));
        let by_key = literal.map(|it| snake_case(code.text(it))).filter(|it| it.len() <= 24).unwrap_or_default();
        let value = code.typed[self.map].peeled().arg(1).adt().filter(|adt| !adt.is_std() && self.kind != Kind::Test);
        let by_type = value.map(|adt| snake_case(&code.facts.model[adt].name)).unwrap_or_default();
        names.fresh(&[&by_key, &by_type, if self.kind == Kind::Test && self.is_set() { "is_present" } else { "entry" }])
    }

    pub fn draft(&self, summary: impl Into<String>) -> Draft<'a> {
        let mut draft = Draft::new(self.code.facts, summary);
        let at = if self.kind == Kind::Index { self.key } else { self.expr };
        draft.witness_place(self.code.span(at), "std_map", &self.map_text());
        draft
    }

    pub fn report(&self, message: String, label: &str, fix: Step<Candidate>) -> Report {
        let report = self.code.report(
            self.expr,
            &format!("{}[{}]", self.map_text(), self.code.text(self.key)),
            message,
            label,
            fix,
        );
        // An index is a place, so its key stands for it.
        let sites =
            if self.kind == Kind::Index { self.code.site(self.key).into_iter().collect() } else { report.sites };
        Report { sites, ..report }
    }
}

/// The statement that consists of `expr` alone, and those after it in its block.
pub(super) fn with_following(code: Code, expr: ExprId) -> Option<(ExprId, Vec<ExprId>)> {
    let (statement, block) = code.statement_of(expr)?;
    let is_alone = statement == expr || matches!(code.body[statement], Expr::Statement(inner) if inner == expr);
    is_alone.then(|| (statement, code.contents(block).into_iter().filter(|&later| later > statement).collect()))
}
