//! The table of rules. Each rule's module comment is its manual page.

mod boxed_field;
mod capacity;
mod fused_tail;
mod global_allocator;
mod local_arc;
mod loop_buffer;
mod needless_clone;
mod owned_key;
mod plain_format;
mod pooled_box;
mod recycled_buffer;
mod repeated_lookup;
mod reused_box;
mod shared_clone;
mod short_vec;
mod small_map;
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

/// When a rule speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// Unless it is allowed.
    Default,
    /// When it is named or a profile supports it, because it rests on run-time facts.
    Speculative,
    /// Only when it is named.
    OptIn,
}

/// When a rule's fixes are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// At once.
    Early,
    /// When no early fix is left, because the new types hide what those rules look for.
    Late,
    /// With the early fixes, unless a late one is waiting, which does much the same with no crate from the registry.
    Spare,
}

impl Turn {
    /// Whether fixes of this turn are tried while fixes of all these turns are open.
    pub fn has_come(self, open: &[Turn]) -> bool {
        match self {
            Turn::Early => true,
            Turn::Late => !open.contains(&Turn::Early),
            Turn::Spare => !open.contains(&Turn::Late),
        }
    }
}

/// What a rule's fixes do, as far as a profile or a benchmark can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// A box is pooled, or gives way to its value.
    Unbox,
    /// Two allocations become one.
    Fuse,
    /// A counted pointer is pooled and loses its weak count.
    DropWeakCount,
    /// An atomic count becomes a plain one.
    DropAtomics,
    /// A small value is kept in place, and not on the heap.
    Inline,
    /// An allocation is used again.
    Reuse,
    /// A buffer gets the room that it needs.
    Reserve,
    /// A copy becomes another owner of the original.
    Share,
    /// A copy is not made.
    Borrow,
    /// A lookup is not repeated.
    LookUpOnce,
    /// A lookup takes a cheaper hash.
    Rehash,
    /// The same allocations go to another allocator.
    SwapAllocator,
}

/// The columns of the table that most rules leave out.
struct Manners {
    activation: Activation,
    is_minor: bool,
    turn: Turn,
    adds_up: bool,
    yields_to: &'static [Rule],
}

const USUAL: Manners =
    Manners { activation: Activation::Default, is_minor: false, turn: Turn::Early, adds_up: false, yields_to: &[] };

macro_rules! rules {
    ($($variant:ident $name:literal $file:literal $module:ident $remedy:ident $(, $column:ident: $value:expr)*;)*) => {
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

            /// What its fixes do.
            pub fn remedy(self) -> Remedy {
                match self { $(Rule::$variant => Remedy::$remedy,)* }
            }

            fn manners(self) -> Manners {
                match self { $(Rule::$variant => Manners { $($column: $value,)* ..USUAL },)* }
            }

            fn source(self) -> &'static str {
                match self { $(Rule::$variant => include_str!($file),)* }
            }

            pub(crate) fn finders(self) -> &'static [Finder] {
                match self { $(Rule::$variant => $module::FINDERS,)* }
            }
        }
    };
}

rules! {
    FusedTail "fused-tail" "fused_tail.rs" fused_tail Fuse;
    BoxedField "boxed-field" "boxed_field.rs" boxed_field Unbox;
    UniqueRc "unique-rc" "unique_rc.rs" unique_rc Unbox;
    LocalArc "local-arc" "local_arc.rs" local_arc DropAtomics;
    WeaklessRc "weakless-rc" "weakless_rc.rs" weakless_rc DropWeakCount;
    StackObject "stack-object" "stack_object/mod.rs" stack_object Inline;
    ReusedBox "reused-box" "reused_box/mod.rs" reused_box Reuse;
    RepeatedLookup "repeated-lookup" "repeated_lookup/mod.rs" repeated_lookup LookUpOnce;
    OwnedKey "owned-key" "owned_key/mod.rs" owned_key Borrow;
    TempString "temp-string" "temp_string/mod.rs" temp_string Borrow, is_minor: true;
    NeedlessClone "needless-clone" "needless_clone/mod.rs" needless_clone Borrow,
        yields_to: &[Rule::OwnedKey, Rule::TempString];
    LoopBuffer "loop-buffer" "loop_buffer/mod.rs" loop_buffer Reuse, is_minor: true;
    Capacity "capacity" "capacity/mod.rs" capacity Reserve, is_minor: true;
    PlainFormat "plain-format" "plain_format.rs" plain_format Reserve, activation: Activation::Speculative,
        is_minor: true, adds_up: true, yields_to: &[Rule::TempString, Rule::OwnedKey, Rule::LoopBuffer];
    PooledBox "pooled-box" "pooled_box.rs" pooled_box Unbox;
    SharedClone "shared-clone" "shared_clone.rs" shared_clone Share, activation: Activation::Speculative;
    ShortVec "short-vec" "short_vec/mod.rs" short_vec Inline, activation: Activation::Speculative,
        turn: Turn::Spare;
    RecycledBuffer "recycled-buffer" "recycled_buffer.rs" recycled_buffer Reuse, activation: Activation::Speculative,
        turn: Turn::Late, adds_up: true;
    SmallMap "small-map" "small_map.rs" small_map Rehash, activation: Activation::Speculative, turn: Turn::Late,
        adds_up: true;
    GlobalAllocator "global-allocator" "global_allocator.rs" global_allocator SwapAllocator,
        activation: Activation::OptIn;
}

impl Rule {
    /// When it speaks.
    pub fn activation(self) -> Activation {
        self.manners().activation
    }

    /// Whether all of its findings rest on run-time facts.
    pub fn is_speculative(self) -> bool {
        self.activation() == Activation::Speculative
    }

    /// Whether it saves a buffer here and there, which is worthless in code that seldom runs.
    pub(crate) fn is_minor(self) -> bool {
        self.manners().is_minor
    }

    /// When `fix` tries its fixes.
    pub fn turn(self) -> Turn {
        self.manners().turn
    }

    /// Whether all of its fixes swap the same cost for a smaller one, so that they are measured together.
    pub fn adds_up(self) -> bool {
        self.manners().adds_up
    }

    /// The narrower rules, whose fix for an expression silences this one's report on it.
    pub(crate) fn yields_to(self) -> &'static [Rule] {
        self.manners().yields_to
    }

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
        let field = self
            .family
            .main_field(self.facts.model)
            .map(|(owner, at)| self.facts.model[owner].fields()[at].name.to_string());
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
