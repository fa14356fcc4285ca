//! Upper bounds on sizes, and the parts that a type is made of.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Facts, FamilyId};
use crate::tree::{ItemId, ItemKind};
use crate::types::{Head, Ty};

/// The size of a pointer on the largest target.
pub(crate) const WORD: u64 = 8;
/// How many types a size may be built from. It also ends the search in a type that contains itself.
pub(super) const BUDGET: u32 = 4000;

#[derive(Clone, Copy)]
struct Layout {
    size: u64,
    align: u64,
}

impl Layout {
    fn scalar(size: u64) -> Layout {
        Layout { size, align: size.max(1) }
    }

    fn beside(self, other: Layout) -> Layout {
        Layout { size: self.size.saturating_add(other.size), align: self.align.max(other.align) }
    }

    fn or(self, other: Layout) -> Layout {
        Layout { size: self.size.max(other.size), align: self.align.max(other.align) }
    }

    fn padded(self) -> Layout {
        Layout { size: self.size.div_ceil(self.align).saturating_mul(self.align), ..self }
    }
}

/// For each struct or enum, those that name it in a field.
pub(super) struct Users(FxHashMap<ItemId, Vec<ItemId>>);

struct Measure<'m> {
    facts: &'m Facts<'m>,
    /// Picks the pointers that count as what they point to.
    is_erased: &'m dyn Fn(&Ty) -> bool,
    budget: u32,
    depth: u32,
}

impl Measure<'_> {
    fn record(&mut self, fields: &[Ty]) -> Option<Layout> {
        fields
            .iter()
            .try_fold(Layout::scalar(0), |sum, field| Some(sum.beside(self.layout(field)?)))
            .map(Layout::padded)
    }

    fn layout(&mut self, ty: &Ty) -> Option<Layout> {
        self.budget = self.budget.checked_sub(1).filter(|_| self.depth < 48)?;
        self.depth += 1;
        let layout = self.unguarded(ty);
        self.depth -= 1;
        layout
    }

    fn unguarded(&mut self, ty: &Ty) -> Option<Layout> {
        let pointer = |to: &Ty| Layout {
            size: if to.is_unsized() || to.head == Head::Unknown { 2 * WORD } else { WORD },
            align: WORD,
        };
        let model = self.facts.model;
        match ty.head {
            _ if ty.is_container() && (self.is_erased)(ty) => self.layout(ty.arg(0)),
            Head::Fn => Some(Layout::scalar(WORD)),
            Head::Prim(prim) => prim.describe().1.map(Layout::scalar),
            Head::Never => Some(Layout::scalar(0)),
            Head::Ref | Head::RefMut | Head::Ptr => Some(pointer(ty.arg(0))),
            Head::Adt(_) if matches!(self.facts.types.std_name(ty), Some("Vec" | "VecDeque" | "BinaryHeap")) => {
                Some(Layout { size: WORD * model[ty.adt()?].fields().len() as u64, align: WORD })
            }
            Head::Tuple => self.record(ty.args()),
            Head::Array(length) => self
                .layout(ty.arg(0))
                .and_then(|one| Some(Layout { size: one.size.checked_mul(length?.into())?, ..one })),
            Head::Param(param) => self
                .facts
                .instances
                .of(param)
                .into_iter()
                .try_fold(Layout::scalar(0), |most, it| Some(most.or(self.layout(it)?))),
            Head::Adt(adt) if model[adt].attributes.is_foreign_facing || model[adt].attributes.unknown.is_some() => {
                None
            }
            Head::Adt(adt) if matches!(model[adt].kind, ItemKind::Enum(_)) => {
                let mut largest = Layout::scalar(0);
                for &variant in model[adt].members() {
                    let fields: Vec<Ty> = self.facts.types.signatures[variant]
                        .inputs
                        .iter()
                        .map(|it| it.substitute(adt, ty.args()))
                        .collect();
                    largest = largest.or(self.record(&fields)?);
                }
                let has_niche = self.facts.types.std_name(ty) == Some("Option")
                    && (ty.arg(0).is_ref() || ty.arg(0).slot.is_some() && !(self.is_erased)(ty.arg(0)));
                Some(if has_niche {
                    largest
                } else {
                    largest.beside(Layout::scalar(1 + model[adt].members().len() as u64 / 256)).padded()
                })
            }
            Head::Adt(adt) if adt.is_std() && model[adt].fields().is_empty() && model[adt].name != "PhantomData" => {
                None
            }
            Head::Adt(_) => self.record(&self.facts.types.field_types(ty)),
            _ => None,
        }
    }
}

impl Facts<'_> {
    /// The most bytes that a value of `ty` can take, if that is known.
    pub fn size_of(&self, ty: &Ty) -> Option<u64> {
        self.size_without(ty, &|_| false)
    }

    /// The same, if the pointers that `is_erased` picks were replaced by what they point to.
    pub fn size_without(&self, ty: &Ty, is_erased: &dyn Fn(&Ty) -> bool) -> Option<u64> {
        Measure { facts: self, is_erased, budget: BUDGET, depth: 0 }.layout(ty).map(|layout| layout.size)
    }

    /// The type and all that `step` leads to from it, each once. A parameter leads to the types that it is given.
    pub(super) fn closure_of(&self, ty: &Ty, step: impl Fn(&Ty) -> Vec<Ty>) -> Vec<Ty> {
        let mut seen: FxHashSet<Ty> = FxHashSet::default();
        let (mut queue, mut all) = (vec![ty.clone()], Vec::new());
        while let Some(next) = queue.pop() {
            // A type that holds ever larger instances of itself has no end.
            if seen.len() > BUDGET as usize {
                all.push(Ty::UNKNOWN);
                break;
            }
            match next.head {
                _ if !seen.insert(next.clone()) => {}
                Head::Param(param) => queue.extend(self.instances.of(param).into_iter().cloned()),
                _ => {
                    queue.extend(step(&next));
                    all.push(next);
                }
            }
        }
        all
    }

    /// The type and everything that lies within its own bytes.
    pub fn inline_parts(&self, ty: &Ty) -> Vec<Ty> {
        self.closure_of(ty, |part| self.parts_within(part))
    }

    /// What lies directly within the bytes of a type.
    pub(super) fn parts_within(&self, ty: &Ty) -> Vec<Ty> {
        match ty.head {
            Head::Tuple | Head::Array(_) | Head::Slice => ty.args().to_vec(),
            // The words inside std's types are out of the program's reach.
            Head::Adt(adt) if adt.is_std() => {
                let mut fields = self.types.field_types(ty);
                fields.retain(|it| !matches!(it.head, Head::Ptr | Head::Prim(_)) || ty.args().contains(it));
                fields
            }
            _ => self.types.field_types(ty),
        }
    }

    /// The type and everything that is dropped with it, on the heap too.
    pub fn owned_parts(&self, ty: &Ty) -> Vec<Ty> {
        self.closure_of(ty, |part| match part.head {
            Head::Adt(adt) if !adt.is_std() => self.types.field_types(part),
            Head::Adt(_) | Head::Tuple | Head::Array(_) | Head::Slice => part.args().to_vec(),
            _ => Vec::new(),
        })
    }

    /// The structs and enums that hold or refer to the family, directly or through others that `passes` lets through.
    pub fn owners_of(&self, family: FamilyId, passes: impl Fn(ItemId) -> bool) -> Vec<ItemId> {
        let adt_of = |variant: ItemId| self.model[variant].parent.unwrap_or(variant);
        let users = self.users.get_or_init(|| {
            let mut users: FxHashMap<ItemId, Vec<ItemId>> = FxHashMap::default();
            for item in self.inferred.items().filter(|&item| !self.model[item].fields().is_empty()) {
                for field in &self.types.signatures[item].inputs {
                    field.walk(&mut |part| {
                        part.adt().into_iter().for_each(|adt| users.entry(adt).or_default().push(adt_of(item)))
                    });
                }
            }
            Users(users)
        });
        let mut queue: Vec<ItemId> = self.families[family].fields.iter().map(|&(variant, _)| adt_of(variant)).collect();
        let (mut seen, mut owners) = (FxHashSet::default(), Vec::new());
        while let Some(owner) = queue.pop() {
            if seen.insert(owner) && passes(owner) {
                queue.extend(users.0.get(&owner).into_iter().flatten());
                owners.push(owner);
            }
        }
        owners
    }

    /// Whether a struct or enum of the workspace can own another of its kind.
    pub fn is_recursive(&self, ty: &Ty) -> bool {
        let fields = Ty::new(Head::Tuple, self.types.field_types(ty));
        ty.adt().is_some_and(|adt| !adt.is_std()) && self.owned_parts(&fields).iter().any(|part| part.head == ty.head)
    }
}
