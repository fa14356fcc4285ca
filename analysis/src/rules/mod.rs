//! The table of rules. Each rule's module comment is its manual page.

mod boxed_field;
mod capacity;
mod fused_tail;
mod local_arc;
mod loop_buffer;
mod needless_clone;
mod owned_key;
mod pooled_box;
mod repeated_lookup;
mod reused_box;
mod shared_clone;
mod short_vec;
mod stack_object;
mod temp_string;
mod unique_rc;
mod weakless_rc;

use crate::edit::{Names, Step};
use crate::facts::{Code, Demand, Facts, Frequency};
use crate::retype::Pointers;
use crate::tree::{ExprId, ItemId, LocalId, Origin};
use crate::types::Ty;
use crate::{Candidate, Span, TargetKind};

/// What a rule says about one piece of waste.
pub(crate) struct Report {
    /// The item that it is in.
    pub owner: ItemId,
    /// Tells it from the rule's other reports on that item, in words that survive reformatting.
    pub subject: String,
    pub span: Span,
    pub message: String,
    pub label: String,
    /// The expressions that do the wasted work.
    pub sites: Vec<Span>,
    /// Each way to fix it, best first, or why that way is closed.
    pub fixes: Vec<Step<Candidate>>,
}

/// How a rule looks at the workspace.
#[derive(Clone, Copy)]
pub(crate) enum Finder {
    /// At each family of pointers. The first rule in the table that reports a family is the only one to.
    Pointers(fn(&Pointers) -> Option<Report>),
    /// At the whole workspace at once.
    Workspace(fn(&Facts) -> Vec<Report>),
    /// At each expression and statement.
    Code(fn(Code, ExprId, &mut Names) -> Option<Report>),
    /// The same, for a form that rests on run-time facts in a rule that otherwise does not.
    Speculative(fn(Code, ExprId, &mut Names) -> Option<Report>),
}

macro_rules! rules {
    ($($variant:ident $name:literal $file:literal $speculative:literal $finders:expr;)*) => {
        /// A kind of waste.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Rule {
            /// Every rule, in the order in which their fixes take precedence.
            pub const ALL: &[Rule] = &[$(Rule::$variant),*];

            /// The name that flags, settings and comments use.
            pub fn name(self) -> &'static str {
                match self { $(Rule::$variant => $name,)* }
            }

            /// Whether it rests on run-time facts, and so speaks only when it is named or a profile supports it.
            pub fn is_speculative(self) -> bool {
                match self { $(Rule::$variant => $speculative,)* }
            }

            fn source(self) -> &'static str {
                match self { $(Rule::$variant => include_str!($file),)* }
            }

            pub(crate) fn finders(self) -> &'static [Finder] {
                match self { $(Rule::$variant => $finders,)* }
            }
        }
    };
}

rules! {
    FusedTail "fused-tail" "fused_tail.rs" false fused_tail::FINDERS;
    BoxedField "boxed-field" "boxed_field.rs" false boxed_field::FINDERS;
    UniqueRc "unique-rc" "unique_rc.rs" false unique_rc::FINDERS;
    LocalArc "local-arc" "local_arc.rs" false local_arc::FINDERS;
    WeaklessRc "weakless-rc" "weakless_rc.rs" false weakless_rc::FINDERS;
    StackObject "stack-object" "stack_object/mod.rs" false stack_object::FINDERS;
    ReusedBox "reused-box" "reused_box/mod.rs" false reused_box::FINDERS;
    PooledBox "pooled-box" "pooled_box.rs" false pooled_box::FINDERS;
    RepeatedLookup "repeated-lookup" "repeated_lookup/mod.rs" false repeated_lookup::FINDERS;
    OwnedKey "owned-key" "owned_key/mod.rs" false owned_key::FINDERS;
    TempString "temp-string" "temp_string/mod.rs" false temp_string::FINDERS;
    NeedlessClone "needless-clone" "needless_clone/mod.rs" false needless_clone::FINDERS;
    LoopBuffer "loop-buffer" "loop_buffer/mod.rs" false loop_buffer::FINDERS;
    Capacity "capacity" "capacity/mod.rs" false capacity::FINDERS;
    SharedClone "shared-clone" "shared_clone.rs" true shared_clone::FINDERS;
    ShortVec "short-vec" "short_vec/mod.rs" true short_vec::FINDERS;
}

impl Rule {
    /// The rule with this name.
    pub fn named(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// Its manual page in Markdown, whose first line says what it finds.
    pub fn page(self) -> String {
        let lines = self.source().lines().map_while(|line| line.strip_prefix("//!"));
        lines
            .map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line).replace("```rust,ignore", "```rust")))
            .collect()
    }
}

impl Pointers<'_> {
    /// Whether a loop allocates them, or users may build a structure of any size from them.
    fn is_hot(&self) -> bool {
        // A loop leads to most functions in the end, also to those that set up a long-lived handle.
        let is_handle = self.family.name == "Arc" || self.facts.model[self.krate()].kind == TargetKind::Test;
        match self.frequency() {
            Frequency::Repeated if !is_handle || self.sites.iter().any(|(code, site)| code.is_near_loop(*site)) => true,
            frequency => frequency > Frequency::Rare && self.is_recursive(),
        }
    }

    /// Errors are rare, and boxed on purpose to keep results small.
    fn is_in_error_type(&self) -> bool {
        let facts = self.facts;
        let is_error = |ty: &Ty| {
            let is_named_so = ty.adt().is_some_and(|adt| facts.model[adt].name.contains("Error"));
            is_named_so || facts.implements_by_hand(ty, "Error") || facts.derives(ty, "Error")
        };
        self.pointees.iter().all(|pointee| is_error(pointee))
            || self.family.fields.iter().any(|&(owner, _)| is_error(&facts.types.signatures[owner].output))
    }

    /// A report on the whole family, with what one allocation costs as its label.
    fn report(&self, message: String, fixes: Vec<Step<Candidate>>) -> Report {
        let (owner, span) = self.home;
        let field =
            self.family.fields.first().map(|&(owner, at)| self.facts.model[owner].fields()[at].name.to_string());
        let size = self.facts.size_of(self.pointee()).map(|size| format!("up to {size} bytes, "));
        let places = match self.sites.len() {
            1 => "one place".to_owned(),
            count => format!("{count} places"),
        };
        Report {
            owner,
            subject: field.unwrap_or_else(|| self.pointee_name()),
            span,
            message,
            label: format!("{}allocated in {places}", size.unwrap_or_default()),
            sites: self.sites.iter().filter_map(|(code, expr)| code.site(*expr)).collect(),
            fixes,
        }
    }
}

impl Code<'_> {
    /// The span of a value expression, if a call can be written around it.
    pub(crate) fn site(&self, expr: ExprId) -> Option<Span> {
        let at = self.body.node(expr).at;
        let is_whole = at.origin != Origin::Assembled && self.shorthand_label(expr).is_empty();
        let model = self.facts.model;
        let is_own_code =
            model.crate_of(self.owner.unit).documents.is_none() && model.exported_macro(at.span).is_none();
        (is_whole && is_own_code && !model.is_frozen(at.span)).then_some(at.span)
    }

    /// The method calls that change a buffer, and so may allocate for it.
    fn growth_sites(&self, buffer: LocalId) -> Vec<Span> {
        let changes = self.body[buffer].uses.iter().filter(|&&used| self.demand(used) == Demand::Unique);
        let calls = changes.filter_map(|&used| self.body.parent(used)).filter(|&it| self.body.method(it).is_some());
        calls.filter_map(|call| self.site(call)).collect()
    }

    /// A report that points at one expression, which also does the wasted work.
    fn report(&self, at: ExprId, subject: &str, message: String, label: &str, fix: Step<Candidate>) -> Report {
        let (subject, label) = (subject.split_whitespace().collect(), label.to_owned());
        Report {
            owner: self.owner,
            subject,
            span: self.span(at),
            message,
            label,
            sites: self.site(at).into_iter().collect(),
            fixes: vec![fix],
        }
    }
}
