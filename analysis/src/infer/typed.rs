//! The types within a body: while they are inferred, and packed for the rest of the analysis.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Link;
use crate::tree::{Body, ExprId, LocalId, PatId};
use crate::types::{Head, Pool, Pooled, Ty};

const NO_LINK: u32 = u32::MAX;

/// The types as far as inference has come.
pub(super) struct Tentative {
    pub exprs: Vec<Ty>,
    pub pats: Vec<Ty>,
    pub locals: Vec<Ty>,
    pub links: Vec<Link>,
}

/// The types within one body. A pattern has that of the value that it is matched against.
#[derive(Debug, Default)]
pub(crate) struct Typed {
    tables: Arc<Tables>,
    /// The index of a type and of a link.
    exprs: Box<[(u32, u32)]>,
    /// The index of the type of each pattern, and then of each local.
    bindings: Box<[u32]>,
    pats: u32,
}

/// At first those of one body, and in the end those that all bodies of a unit share.
#[derive(Debug, Default)]
struct Tables {
    types: Box<[Ty]>,
    links: Box<[Link]>,
}

/// Gives types their final form, in which equal ones share their arguments.
pub(super) struct Palette<'a> {
    vars: &'a [Option<Ty>],
    types: Vec<Ty>,
    /// By any form of a type that has been asked for.
    numbers: FxHashMap<Ty, u32>,
}

impl Tentative {
    pub fn new(body: &Body) -> Tentative {
        Tentative {
            exprs: vec![Ty::UNKNOWN; body.nodes.len()],
            pats: vec![Ty::UNKNOWN; body.pats.len()],
            locals: vec![Ty::UNKNOWN; body.locals.len()],
            links: vec![Link::None; body.nodes.len()],
        }
    }

    pub fn link(&self, id: ExprId) -> Link {
        self.links[id.0 as usize]
    }

    pub fn packed(&self, mut palette: Palette) -> Typed {
        let mut links = Vec::with_capacity(self.links.iter().filter(|&&link| link != Link::None).count());
        let mut number = |link: Link| {
            if link == Link::None {
                return NO_LINK;
            }
            links.push(link);
            links.len() as u32 - 1
        };
        let exprs = self.exprs.iter().zip(&self.links).map(|(ty, &link)| (palette.number(ty), number(link))).collect();
        let bindings = self.pats.iter().chain(&self.locals).map(|ty| palette.number(ty)).collect();
        let tables = Arc::new(Tables { types: palette.types.into(), links: links.into() });
        Typed { tables, exprs, bindings, pats: self.pats.len() as u32 }
    }
}

impl<'a> Palette<'a> {
    pub fn new(vars: &'a [Option<Ty>], body: &Body) -> Palette<'a> {
        let room = body.nodes.len().min(256);
        let numbers = FxHashMap::with_capacity_and_hasher(room, Default::default());
        Palette { vars, types: Vec::with_capacity(room), numbers }
    }

    /// The type with every variable looked up. Those without a value become unknown.
    pub fn resolved(&mut self, ty: &Ty) -> Ty {
        let number = self.number(ty);
        self.types[number as usize].clone()
    }

    fn number(&mut self, ty: &Ty) -> u32 {
        match ty.head {
            Head::Var(var) => return self.number(self.vars[var as usize].as_ref().unwrap_or(&Ty::UNKNOWN)),
            Head::Omitted => return self.number(&Ty::UNKNOWN),
            _ => {}
        }
        if let Some(&number) = self.numbers.get(ty) {
            return number;
        }
        let number = if ty.has_variables() {
            let resolved = ty.map_args(|arg| self.resolved(arg));
            self.number(&resolved)
        } else {
            self.types.push(ty.clone());
            self.types.len() as u32 - 1
        };
        self.numbers.insert(ty.clone(), number);
        number
    }
}

impl Pooled for Typed {
    fn share(bodies: &mut [Typed], pool: &mut Pool) {
        let (mut links, mut link_numbers) = (Vec::new(), FxHashMap::default());
        for Typed { tables, exprs, bindings, .. } in &mut *bodies {
            let numbers: Vec<u32> = tables.types.iter().map(|ty| pool.number(ty)).collect();
            let types = exprs.iter_mut().map(|(ty, _)| ty).chain(bindings);
            types.for_each(|ty| *ty = numbers[*ty as usize]);
            for (_, number) in exprs.iter_mut().filter(|(_, link)| *link != NO_LINK) {
                *number = *link_numbers.entry(tables.links[*number as usize]).or_insert_with_key(|&link| {
                    links.push(link);
                    links.len() as u32 - 1
                });
            }
        }
        let tables = Arc::new(Tables { types: pool.types[..].into(), links: links[..].into() });
        bodies.iter_mut().for_each(|body| body.tables = tables.clone());
    }
}

impl Typed {
    /// The type of each expression.
    pub fn of_exprs(&self) -> impl Iterator<Item = &Ty> {
        self.exprs.iter().map(|&(ty, _)| &self.tables.types[ty as usize])
    }

    pub fn link(&self, id: ExprId) -> Link {
        self.tables.links.get(self.exprs[id.0 as usize].1 as usize).copied().unwrap_or_default()
    }
}

impl Index<ExprId> for Typed {
    type Output = Ty;

    fn index(&self, id: ExprId) -> &Ty {
        &self.tables.types[self.exprs[id.0 as usize].0 as usize]
    }
}

impl Index<PatId> for Typed {
    type Output = Ty;

    fn index(&self, id: PatId) -> &Ty {
        &self.tables.types[self.bindings[id.0 as usize] as usize]
    }
}

impl Index<LocalId> for Typed {
    type Output = Ty;

    fn index(&self, id: LocalId) -> &Ty {
        &self.tables.types[self.bindings[(self.pats + id.0) as usize] as usize]
    }
}

impl Index<ExprId> for Tentative {
    type Output = Ty;

    fn index(&self, id: ExprId) -> &Ty {
        &self.exprs[id.0 as usize]
    }
}

impl Index<LocalId> for Tentative {
    type Output = Ty;

    fn index(&self, id: LocalId) -> &Ty {
        &self.locals[id.0 as usize]
    }
}
