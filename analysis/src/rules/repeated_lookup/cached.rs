//! A private table of functions by name becomes a `MethodTable`, and each lookup of a constant name gets a cache.

use rustc_hash::FxHashMap;

use super::lookup::EXPECT_KEY;
use crate::edit::{Draft, Names, Step, snake_case};
use crate::facts::{Code, Facts, Frequency};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, ItemId, ItemKind, Literal, Origin, PatKind, TypeKind, TypeRef, Visibility};
use crate::types::{Head, Ty};
use crate::{Blocker, Candidate, Library, Span};

/// A field of type `HashMap<String, fn(..)>` or the like.
struct Table<'a> {
    facts: &'a Facts<'a>,
    owner: ItemId,
    index: usize,
    /// The type of its functions, as it is written.
    method: &'a TypeRef,
    accesses: Vec<(Code<'a>, ExprId)>,
}

fn is_table(facts: &Facts, ty: &Ty) -> bool {
    let is_concrete = !ty.any(&|part| matches!(part.head, Head::Param(_)));
    matches!(facts.types.std_name(ty), Some("HashMap" | "BTreeMap"))
        && facts.is_text(ty.arg(0).peeled())
        && ty.arg(1).head == Head::Fn
        && is_concrete
}

pub(super) fn cached_tables(facts: &Facts) -> Vec<Report> {
    let mut tables: FxHashMap<(ItemId, usize), Table> = FxHashMap::default();
    for owner in facts.inferred.items().filter(|&item| matches!(facts.model[item].kind, ItemKind::Struct(_))) {
        let fields = facts.model[owner].fields().iter().zip(&facts.types.signatures[owner].inputs).enumerate();
        for (index, (field, _)) in fields.filter(|(_, (_, ty))| is_table(facts, ty)) {
            let TypeKind::Path(path) = &field.ty.kind else { continue };
            let is_exported = facts.exports.contains(owner) && field.visibility == Visibility::Public;
            let method = path.segments.last().and_then(|it| it.args.get(1)).filter(|_| !is_exported);
            tables.extend(
                method.map(|method| ((owner, index), Table { facts, owner, index, method, accesses: Vec::new() })),
            );
        }
    }
    let has_tables = !tables.is_empty();
    for code in facts.inferred.items().filter(|_| has_tables).filter_map(|item| facts.code(item)) {
        for expr in code.exprs() {
            if let Link::Field { owner: Some(owner), index, .. } = code.typed.link(expr) {
                tables.entry((owner, index.into())).and_modify(|table| table.accesses.push((code, expr)));
            }
        }
    }
    tables.values().filter_map(Table::report).collect()
}

/// The lookup that is made in a table, with its key.
fn lookup(code: Code, table: ExprId) -> Option<(ExprId, ExprId)> {
    let parent = code.body.parent(table)?;
    match (&code.body[parent], code.std_method(parent, &["get", "contains_key"])) {
        (Expr::Index { base, index }, _) if *base == table => Some((parent, *index)),
        (_, call) => call.filter(|call| call.receiver == table).and_then(|call| Some((parent, *call.args.first()?))),
    }
}

/// Whether a reference to a function is only ever called, so that the function can take its place.
fn is_only_called(code: Code, expr: ExprId, is_optional: bool) -> bool {
    let Some(parent) = code.body.parent(expr) else { return false };
    let are_called = |pat| {
        let mut are_called = true;
        code.body.walk_pat(pat, &mut |part| match code.body[part].kind {
            PatKind::Bind { local, .. } => {
                are_called &= code.body[local].uses.iter().all(|&used| is_only_called(code, used, false));
            }
            ref kind => are_called &= matches!(kind, PatKind::TupleStruct(..) | PatKind::Path(_) | PatKind::Wild),
        });
        are_called
    };
    match &code.body[parent] {
        Expr::Call { callee, .. } => *callee == expr && !is_optional,
        Expr::Let { pat, .. } => are_called(*pat),
        Expr::Declare(declaration) => declaration.ty.is_none() && are_called(declaration.pat),
        Expr::Match { value, arms } => *value == expr && arms.iter().all(|arm| are_called(arm.pat)),
        Expr::Try(_) => is_only_called(code, parent, false),
        _ => code.std_method(parent, &["unwrap", "expect"]).is_some() && is_only_called(code, parent, false),
    }
}

impl Table<'_> {
    /// A lookup of a constant name that runs often, in a table that differs from one turn to the next.
    fn is_cacheable(code: Code, table: ExprId) -> bool {
        let is_constant =
            lookup(code, table).is_some_and(|(_, key)| matches!(code.body[key], Expr::Literal(Literal::Str)));
        let can_be_hoisted = |repeater| code.stable(table).is_some_and(|it| it.is_invariant(code, repeater));
        is_constant
            && code.frequency(table) == Frequency::Repeated
            && !code.loops_around(table).next().is_some_and(can_be_hoisted)
    }

    fn report(&self) -> Option<Report> {
        let cacheable: Vec<_> =
            self.accesses.iter().filter(|&&(code, table)| Table::is_cacheable(code, table)).collect();
        let field = &self.facts.model[self.owner].fields()[self.index];
        let fix = cacheable.first().and_then(|_| self.cache().ok())?;
        Some(Report {
            owner: self.owner,
            subject: field.name.to_string(),
            span: field.span,
            message: format!("`{}` is searched for the same name over and over", field.name),
            label: "hashed or compared on each call".to_owned(),
            sites: cacheable.iter().filter_map(|(code, table)| code.site(lookup(*code, *table)?.1)).collect(),
            fixes: vec![Ok(fix)],
        })
    }

    fn cache(&self) -> Step<Candidate> {
        let (facts, model) = (self.facts, self.facts.model);
        let (owner, field) = (&model[self.owner], &model[self.owner].fields()[self.index]);
        let mut unseen = facts.inferred.notes().flat_map(|(_, notes)| &notes.unresolved);
        let is_plain = owner.attributes.derives.iter().all(|it| it == "Clone" || it == "Default")
            && owner.attributes.unknown.is_none()
            && !owner.generics.has_lifetimes
            && field.ty.at.origin == Origin::Source
            && !field.name.starts_with(char::is_numeric)
            && !model[model[self.owner.unit].krate.root().unit].no_std;
        if !is_plain || unseen.any(|it| it.name == field.name) {
            return Err(Blocker::new("its type cannot change", field.span));
        }
        let mut draft = Draft::new(facts, format!("make `{}` a `MethodTable`, and cache its lookups", field.name));
        draft.need(Library::Runtime);
        let name = draft.spell("alloctune", "MethodTable", owner.scope, field.ty.at);
        draft.reframe(field.ty.at.span, self.method.at.span, format!("{name}<"), ">");
        draft.release(owner.scope, path_span(&field.ty));
        self.accesses.iter().try_for_each(|&(code, table)| self.repair_access(&mut draft, code, table))?;
        for code in facts.inferred.items().filter_map(|item| facts.code(item)) {
            self.repair_literals(&mut draft, code)?;
        }
        draft.finish()
    }

    fn repair_literals(&self, draft: &mut Draft, code: Code) -> Step {
        let name = &self.facts.model[self.owner].fields()[self.index].name;
        for pat in &code.body.pats {
            if matches!(&pat.kind, PatKind::Record(_, fields) if fields.iter().any(|(it, _)| it == name)) {
                return Err(Blocker::new("a pattern binds it", pat.at.span));
            }
        }
        for expr in code.exprs().filter(|&expr| code.typed[expr].adt() == Some(self.owner)) {
            let Expr::Record(record) = &code.body[expr] else { continue };
            let Some(value) = record.fields.iter().find(|it| it.name == *name).map(|it| it.value) else { continue };
            let span = code.editable(value)?;
            match &code.body[value] {
                Expr::Call { callee, args } if args.is_empty() && code.empty_buffer(value).is_some() => {
                    let Expr::Path(path) = &code.body[*callee] else { continue };
                    let table = draft.spell("alloctune", "MethodTable", path.scope, code.body.node(value).at);
                    draft.replace(span, format!("{table}::new()"));
                    draft.release(path.scope, path.segments[0].prefix.span);
                }
                _ if code.is_postfix_operand(value) => {
                    draft.wrap(
                        span,
                        code.shorthand_label(value),
                        ".iter().map(|(name, method)| (&**name, *method)).collect()",
                    );
                }
                _ => return Err(Blocker::new("it is built in a way that cannot be rewritten", span)),
            }
        }
        Ok(())
    }

    fn repair_access(&self, draft: &mut Draft, code: Code, table: ExprId) -> Step {
        let refusal = || Blocker::new("it is used as a map", code.span(table));
        let parent = code.body.parent(table).ok_or_else(refusal)?;
        if let Some(call) = code.std_method(parent, &["insert", "remove"]).filter(|call| call.receiver == table) {
            let key = *call.args.first().ok_or_else(refusal)?;
            match code.copied(key).filter(|copy| code.typed[copy.source].head == Head::Ref) {
                Some(copy) => draft.rewrap(code.editable(key)?, code.editable(copy.source)?, "", ""),
                None if code.typed[key].is_ref() => {}
                None if code.is_postfix_operand(key) => draft.wrap(code.editable(key)?, "&", ""),
                None => return Err(refusal()),
            }
            return Ok(());
        }
        let (found, key) = lookup(code, table).ok_or_else(refusal)?;
        let copy = code.body.parent(found).filter(|&it| code.std_method(it, &["copied", "cloned"]).is_some());
        let (whole, after) = match code.body.method(found).map(|call| &*call.name) {
            None => (found, EXPECT_KEY),
            Some("contains_key") => (found, ".is_some()"),
            Some(_) if copy.is_some() || is_only_called(code, found, true) => (copy.unwrap_or(found), ""),
            _ => return Err(refusal()),
        };
        let span = code.editable(whole)?;
        if !Table::is_cacheable(code, table) {
            draft.replace(code.editable_outer(table)?.tail().to(code.editable(key)?.head()), ".get(");
            draft.replace(code.editable(key)?.tail().to(span.tail()), format!("){after}"));
            return Ok(());
        }
        let model = self.facts.model;
        let (statement, _) = code.statement_of(whole).ok_or_else(refusal)?;
        let method = model.sources.text(self.method.at.span);
        let sees_type = model[code.owner].scope == model[self.owner].scope && !method.contains("Self");
        if !sees_type || !code.is_plain_place(table) {
            return Err(refusal());
        }
        let stem = |code: Code, table| lookup(code, table).map(|(_, key)| snake_case(code.text(key)).to_uppercase());
        let earlier = self
            .accesses
            .iter()
            .filter(|(other, it)| other.owner == code.owner && *it < table && stem(*other, *it) == stem(code, table));
        let number =
            Some(earlier.count()).filter(|&count| count > 0).map_or(String::new(), |it| format!("_{}", it + 1));
        let name = stem(code, table).filter(|it| it.starts_with(char::is_alphabetic)).unwrap_or("METHOD".to_owned());
        let cache = format!("{name}_CACHE{number}");
        let ty = draft.spell("alloctune", "InlineCache", model[code.owner].scope, code.body.node(whole).at);
        let declaration =
            format!("thread_local!(static {cache}: {ty}<{method}> = const {{ {ty}::new({}) }});", code.text(key));
        draft.insert_before(code.editable_outer(statement)?, &declaration);
        let variable = Names::new(code).fresh(&["cache"]);
        draft.rewrap(
            span,
            code.editable(table)?,
            format!("{cache}.with(|{variable}| {variable}.get(&"),
            format!(")){after}"),
        );
        Ok(())
    }
}

/// The name that a written type starts with.
fn path_span(ty: &TypeRef) -> Span {
    if let TypeKind::Path(path) = &ty.kind { path.segments[0].prefix.span } else { ty.at.span }
}
