//! Builds a [`Candidate`] from edits, and works out all that follows from where they lie.

mod buffers;
mod imports;
mod methods;
mod stretch;
mod text;

use std::collections::BTreeSet;

pub(crate) use self::buffers::Sink;
pub(crate) use self::stretch::Stretch;
pub(crate) use self::text::{Names, snake_case};
use crate::facts::{Code, Facts};
use crate::model::{Namespace, Res};
use crate::tree::{ExprId, LocalId, Origin, Pat, PatKind, ScopeId, Use};
use crate::{Blocker, Candidate, Condition, Edit, Edition, Library, Peer, Requirement, RustVersion, Span, TargetKind};

/// A step of a fix, which fails with the reason why there is none.
pub(crate) type Step<T = ()> = Result<T, Blocker>;

/// A candidate under construction.
pub(crate) struct Draft<'a> {
    facts: &'a Facts<'a>,
    candidate: Candidate,
    /// Each with the oldest Rust that builds what the fix takes from it.
    libraries: Vec<(Library, RustVersion)>,
    peers: BTreeSet<Peer>,
    edits_exported_macros: bool,
}

impl Library {
    fn rust_version(self) -> RustVersion {
        let minor = match self {
            Library::Runtime => RustVersion::OF_RUNTIME.minor,
            // It states none, but `cc` builds it.
            Library::Mimalloc => 65,
            Library::CompactStr => 60,
            Library::ArrayVec | Library::SmallVec => 51,
        };
        RustVersion { minor }
    }
}

impl Code<'_> {
    /// The span of an expression that is to be edited, without its parentheses.
    pub fn editable(&self, expr: ExprId) -> Step<Span> {
        let span = self.span(expr);
        if self.body.is_editable(expr) {
            Ok(span)
        } else {
            Err(Blocker::new("a macro uses it in a way that cannot be edited", span))
        }
    }

    /// The same, with its parentheses.
    pub fn editable_outer(&self, expr: ExprId) -> Step<Span> {
        self.editable(expr).map(|_| self.body.outer(expr))
    }

    /// Whether `inner` is compiled under a condition that `outer` is not.
    pub fn is_gated_within(&self, inner: Span, outer: Span) -> bool {
        let count = |span: Span| self.facts.model.conditions(self.owner.unit, span).count();
        count(inner) != count(outer)
    }

    /// Whether the package's `rust-version` allows what became stable in `1.minor`.
    pub fn allows_rust(&self, minor: u64) -> bool {
        let package = &self.facts.workspace.packages[self.facts.model.crate_of(self.owner.unit).package.0];
        package.rust_version.is_none_or(|oldest| oldest.minor >= minor)
    }

    /// The crate that holds `Vec` and the collections here: `std`, or `alloc` in a `no_std` crate.
    pub fn alloc_crate(&self) -> &'static str {
        let model = self.facts.model;
        if model[self.krate().root().unit].no_std { "alloc" } else { "std" }
    }

    /// Whether the crate is `no_std` in some configuration, and does not link `alloc` by name in all of them.
    pub fn may_lack_alloc(&self) -> bool {
        let (model, root) = (self.facts.model, self.krate().root());
        let links_alloc = |it: &Use| {
            it.is_extern_crate
                && it.name.as_deref() == Some("alloc")
                && model.conditions(root.unit, it.leaf).count() == 0
        };
        model[root.unit].no_std && !model[root].uses.iter().any(links_alloc)
    }

    /// How to name std's `String`, which a `no_std` crate may not import and a variant may shadow.
    pub fn string_type(&self, scope: ScopeId) -> String {
        let model = self.facts.model;
        let is_bare = match model.binding(scope, "String", Namespace::Type) {
            Some(binding) => binding.meanings[..] == [Res::Item(model.std_item("String"))],
            None => self.alloc_crate() == "std",
        };
        if is_bare { "String".to_owned() } else { format!("{}::string::String", self.alloc_crate()) }
    }

    /// How a path in an expression starts to name `std`, or `core` in a `no_std` crate.
    pub fn core_path(&self) -> String {
        let is_2015 = self.facts.model.crate_of(self.owner.unit).edition == Edition::Edition2015;
        format!("{}{}", if is_2015 { "::" } else { "" }, if self.alloc_crate() == "std" { "std" } else { "core" })
    }
}

impl<'a> Draft<'a> {
    pub fn new(facts: &'a Facts<'a>, summary: impl Into<String>) -> Draft<'a> {
        Draft {
            facts,
            candidate: Candidate { summary: summary.into(), ..Candidate::default() },
            libraries: Vec::new(),
            peers: BTreeSet::new(),
            edits_exported_macros: false,
        }
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.candidate.edits.push(Edit::Replace { span, text: text.into() });
    }

    /// Keeps other fixes of the same round from editing an expression that this one relies on.
    pub fn claim(&mut self, code: Code, expr: ExprId) {
        if let Ok(span) = code.editable(expr) {
            self.replace(span, self.facts.model.sources.text(span));
        }
    }

    /// Gives a variable another name, and a `mut` if it needs one.
    pub fn rename(&mut self, code: Code, local: LocalId, name: &str, needs_mut: bool) -> Step {
        let variable = &code.body[local];
        let at = code.body[variable.pat].at;
        let (_, is_mutable) = code
            .body
            .simple_binding(variable.pat)
            .filter(|_| at.origin == Origin::Source)
            .ok_or_else(|| Blocker::new("a macro declares the variable", at.span))?;
        let is_field = |pat: &Pat| matches!(&pat.kind, PatKind::Record(_, fields) if fields.iter().any(|field| field.1 == variable.pat));
        let is_labelled =
            self.facts.model.sources[at.span.file].text[..at.span.start as usize].trim_end().ends_with(':');
        let label = if !is_labelled && code.body.pats.iter().any(is_field) {
            format!("{}: ", code.written_name(local))
        } else {
            String::new()
        };
        self.replace(at.span, format!("{label}{}{name}", if is_mutable || needs_mut { "mut " } else { "" }));
        for &used in &variable.uses {
            self.replace(code.editable(used)?, format!("{}{name}", code.shorthand_label(used)));
        }
        Ok(())
    }

    /// Of two wraps of one span, the first is the outer.
    pub fn wrap(&mut self, span: Span, before: impl Into<String>, after: impl Into<String>) {
        self.candidate.edits.push(Edit::Wrap { span, before: before.into(), after: after.into() });
    }

    /// Wraps code in a macro's definition with text that suits every expansion, seen or not.
    pub fn wrap_in_macro(&mut self, span: Span, before: impl Into<String>, after: impl Into<String>) {
        self.wrap(span, before, after);
        self.edits_exported_macros = true;
    }

    /// Replaces all of `outer` but `inner`, which other edits may still change.
    pub fn reframe(&mut self, outer: Span, inner: Span, before: impl Into<String>, after: impl Into<String>) {
        for (span, text) in
            [(outer.head().to(inner.head()), before.into()), (inner.tail().to(outer.tail()), after.into())]
        {
            if span.start < span.end || !text.is_empty() {
                self.replace(span, text);
            }
        }
    }

    /// The same, for text that must nest with other wraps which start or end where it does.
    pub fn rewrap(&mut self, outer: Span, inner: Span, before: impl Into<String>, after: impl Into<String>) {
        self.wrap(outer, before, after);
        self.reframe(outer, inner, "", "");
    }

    /// Puts a statement on a line of its own before the one at `span`.
    pub fn insert_before(&mut self, span: Span, statement: &str) {
        let indent = self.facts.model.sources.indent(span);
        self.replace(span.head(), format!("{statement}\n{indent}"));
    }

    /// Replaces an expression by statements and a value, in a block of their own unless it ends one.
    pub fn replace_with_lines(&mut self, code: Code, expr: ExprId, lines: &[String]) -> Step {
        let span = code.editable(expr)?;
        let indent = self.facts.model.sources.indent(span);
        match code.body.parent(expr).and_then(|it| code.body.block(it)).filter(|_| code.body.outer(expr) == span) {
            Some(_) => self.replace(span, lines.join(&format!("\n{indent}"))),
            None => {
                self.replace(span, format!("{{\n{indent}    {}\n{indent}}}", lines.join(&format!("\n{indent}    "))))
            }
        }
        Ok(())
    }

    /// Removes a statement, and its line if nothing else is on it.
    pub fn remove_statement(&mut self, span: Span) {
        self.replace(self.facts.model.sources.with_line(span), "");
    }

    /// Adds or removes the `mut` of a variable.
    pub fn set_mutable(&mut self, code: Code, local: LocalId, is_mutable: bool) -> Step {
        let (variable, pat) = (&code.body[local], &code.body[code.body[local].pat]);
        let is_self = variable.name == "self";
        let was_mutable = if is_self {
            self.facts.model.sources[pat.at.span.file].text[..pat.at.span.start as usize].trim_end().ends_with("mut")
        } else {
            matches!(pat.kind, PatKind::Bind { mutable: true, .. })
        };
        match code.body.simple_binding(variable.pat) {
            _ if was_mutable == is_mutable || (is_self && was_mutable) => {}
            Some(_) if pat.at.origin == Origin::Source => {
                self.replace(pat.at.span, format!("{}{}", if is_mutable { "mut " } else { "" }, variable.name))
            }
            _ => return Err(Blocker::new("its variable is bound in a way that cannot be edited", pat.at.span)),
        }
        Ok(())
    }

    /// In a closed world, replaces the name in `Wrapper(Name::function(` in every arm of its exported macro, since an
    /// arm that nothing expands yet must go on working too.
    pub fn replace_in_every_arm(&mut self, name: Span, text: &str) {
        let (model, sources) = (self.facts.model, &self.facts.model.sources);
        let Some(definition) = model.exported_macro(name).filter(|_| self.facts.options.closed_world) else { return };
        let (before, after) =
            (sources.text(definition.head().to(name.head())), sources.text(name.tail().to(definition.tail())));
        let Some(wrapper) = before.strip_suffix('(') else { return };
        let lead = before.len() - wrapper.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        let trail = after.find('(').map_or(0, |at| at + 1);
        let context = Span { start: name.start - lead as u32, end: name.end + trail as u32, ..name };
        for (at, _) in sources.text(definition).match_indices(sources.text(context)) {
            let start = definition.start + (at + lead) as u32;
            self.replace(Span { start, end: start + name.end - name.start, ..name }, text);
        }
        self.edits_exported_macros = true;
    }

    pub fn need(&mut self, library: Library) {
        self.need_since(library, library.rust_version());
    }

    pub fn need_since(&mut self, library: Library, oldest: RustVersion) {
        self.libraries.push((library, oldest));
    }

    /// Has the runtime implement another crate's traits.
    pub fn need_peer(&mut self, peer: Peer) {
        // A feature may have to name that crate with `dep:`.
        self.need_since(Library::Runtime, RustVersion { minor: 60 });
        self.peers.insert(peer);
    }

    /// Has the compiler check a value, by passing it through a function of the witness crate.
    pub fn witness(&mut self, value: Span, function: &str) {
        self.witness_edit(Edit::Wrap {
            span: value,
            before: format!("alloctune_witness::{function}("),
            after: ")".to_owned(),
        });
    }

    /// The same for a value that is only borrowed.
    pub fn witness_lent(&mut self, value: Span, function: &str) {
        let before = format!("alloctune_witness::{function}(&(");
        self.witness_edit(Edit::Wrap { span: value, before, after: "))".to_owned() });
    }

    /// Has the compiler check a place, just before it evaluates the value at `at`.
    pub fn witness_place(&mut self, at: Span, function: &str, place: &str) {
        let before = format!("alloctune_witness::after(alloctune_witness::{function}(&{place}), ");
        self.witness_edit(Edit::Wrap { span: at, before, after: ")".to_owned() });
    }

    pub fn witness_edit(&mut self, edit: Edit) {
        if !self.candidate.witness.contains(&edit) {
            self.candidate.witness.push(edit);
        }
    }

    pub fn finish(mut self) -> Step<Candidate> {
        let (facts, model) = (self.facts, self.facts.model);
        let mut seen = rustc_hash::FxHashSet::default();
        self.candidate.edits.retain(|edit| seen.insert(edit.clone()));
        self.calls_only_std()?;
        self.release_replaced_macros();
        for edit in &self.candidate.edits {
            let span = edit.span();
            if model.is_frozen(span) || model.exported_macro(span).is_some() && !self.edits_exported_macros {
                return Err(Blocker::new("a macro quotes the code, or expands it where it is not seen,", span));
            }
            if let Edit::Replace { text, .. } = edit
                && model.sources.comments(span).any(|comment| !text.contains(comment))
            {
                return Err(Blocker::new("the fix would lose a comment", span));
            }
            for &unit in model.units_in(span.file) {
                let krate = model.crate_of(unit);
                let package = &facts.workspace.packages[krate.package.0];
                if !package.selected && !facts.options.closed_world {
                    return Err(Blocker::new(
                        format!("`{}`, which is not selected, shares the code", package.name),
                        span,
                    ));
                }
                let cfg = format!("all({})", model.conditions(unit, span).collect::<Vec<&str>>().join(","));
                self.candidate.conditions.push(Condition { package: krate.package, target: krate.target, cfg });
                for &(library, needed) in &self.libraries {
                    if package.rust_version.is_some_and(|oldest| oldest < needed) {
                        let minor = needed.minor;
                        return Err(Blocker::new(
                            format!("the fix needs Rust 1.{minor}, which is past the package's `rust-version`,"),
                            span,
                        ));
                    }
                    if matches!(krate.kind, TargetKind::ProcMacro | TargetKind::BuildScript) {
                        return Err(Blocker::new("a new dependency would cost more build time than it saves", span));
                    }
                    let dev_only = matches!(krate.kind, TargetKind::Test | TargetKind::Bench | TargetKind::Example);
                    let no_std = model[model[unit].krate.root().unit].no_std;
                    let (package, peers) = (krate.package, self.peers.iter().copied().map(Some).chain([None]));
                    let each = peers.map(|peer| Requirement { package, library, dev_only, no_std, peer });
                    self.candidate.requirements.extend(each);
                }
            }
        }
        self.candidate.conditions.sort_unstable();
        self.candidate.conditions.dedup();
        self.candidate.requirements.sort_unstable();
        self.candidate.requirements.dedup();
        Ok(self.candidate)
    }
}
