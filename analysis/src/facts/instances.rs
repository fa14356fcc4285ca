//! The types that each generic parameter may stand for.

use std::collections::VecDeque;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inferred;
use super::exports::Exports;
use super::unresolved::Touch;
use crate::tree::{ItemId, ItemKind};
use crate::trim::Trim;
use crate::types::{Head, Lowering, Param, Pool, Ty};

#[derive(Default)]
pub(super) struct Instances {
    /// Each type once. The lists in `given` hold their numbers.
    pool: Pool,
    given: FxHashMap<Param, Given>,
}

#[derive(Default)]
struct Given {
    direct: Vec<u32>,
    /// With each parameter among them replaced by its own, once that is asked for.
    all: OnceLock<Box<[u32]>>,
}

impl Instances {
    pub fn new(inferred: &Inferred, exports: &Exports, touched: &[Touch]) -> Instances {
        let model = inferred.types.model;
        let mut instances = Instances::default();
        for (_, notes) in inferred.notes() {
            notes.instances.iter().for_each(|(param, ty)| instances.add(*param, ty));
        }
        for item in inferred.items() {
            let signature = &inferred.types.signatures[item];
            let in_body = inferred.typed[item].of_exprs();
            signature
                .inputs
                .iter()
                .chain([&signature.output])
                .chain(in_body)
                .for_each(|ty| instances.add_arguments(ty));
            if matches!(model[item].kind, ItemKind::Impl { of: Some(_), .. }) {
                instances.add_implicit(inferred, item);
            }
        }
        let open = inferred.items().filter(|&item| exports.contains(item));
        let unseen = touched
            .iter()
            .filter(|touch| touch.field.is_none())
            .flat_map(|touch| [Some(touch.item), model[touch.item].parent])
            .flatten();
        for owner in open.chain(unseen) {
            (0..model[owner].generics.params.len() as u16)
                .for_each(|index| instances.add(Param { owner, index }, &Ty::UNKNOWN));
        }
        for given in instances.given.values_mut() {
            given.direct.sort_unstable();
            given.direct.dedup();
            given.direct.trim();
        }
        instances.pool.close();
        instances
    }

    fn add(&mut self, param: Param, ty: &Ty) {
        if ty.head == Head::Param(param) {
            return;
        }
        let number = self.pool.number(ty);
        let direct = &mut self.given.entry(param).or_default().direct;
        direct.extend((direct.last() != Some(&number)).then_some(number));
    }

    fn add_arguments(&mut self, ty: &Ty) {
        ty.walk(&mut |part| {
            if let Some(owner) = part.adt().filter(|adt| !adt.is_std()) {
                (0..).zip(part.args()).for_each(|(index, arg)| self.add(Param { owner, index }, arg));
            }
        });
    }

    /// A trait's methods run without a call that names them, for whatever arguments the subject has anywhere.
    fn add_implicit(&mut self, inferred: &Inferred, block: ItemId) {
        let model = inferred.types.model;
        let subject = inferred.types.signatures[block].output.peeled();
        let Some(owner) = subject.adt().filter(|adt| !adt.is_std()) else { return };
        for (arg, given) in subject.args().iter().zip(Lowering::own_params(model, owner)) {
            arg.walk(&mut |part| {
                if let Head::Param(param) = part.head {
                    self.add(param, if std::ptr::eq(part, arg) { &given } else { &Ty::UNKNOWN });
                }
            });
        }
    }

    /// The types that `param` may stand for, followed through other parameters. Their arguments may still be generic.
    pub fn of(&self, param: Param) -> Vec<&Ty> {
        let all = self.given.get(&param).map(|given| given.all.get_or_init(|| self.follow(param)));
        all.map_or(Vec::new(), |all| all.iter().map(|&number| &self.pool.types[number as usize]).collect())
    }

    /// The same without following, so that parameters are among them.
    pub fn given_to(&self, param: Param) -> impl Iterator<Item = &Ty> {
        let direct = self.given.get(&param).into_iter().flat_map(|given| &given.direct);
        direct.map(|&number| &self.pool.types[number as usize])
    }

    fn follow(&self, param: Param) -> Box<[u32]> {
        let (mut queue, mut seen, mut found) = (VecDeque::from([param]), FxHashSet::default(), Vec::new());
        while let Some(param) = queue.pop_front() {
            let direct = self.given.get(&param).into_iter().flat_map(|given| &given.direct);
            for &number in direct.filter(|&&number| seen.insert(number)) {
                match self.pool.types[number as usize].head {
                    Head::Param(inner) => queue.push_back(inner),
                    _ => found.push(number),
                }
            }
        }
        found.into()
    }
}
