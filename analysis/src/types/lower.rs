//! Turns written types into [`Ty`]s.

use super::{Bound, Fixity, Head, Mention, Notes, Param, Prim, Role, Slot, Ty, Unresolved};
use crate::Span;
use crate::model::{Model, Namespace, Res};
use crate::tree::{
    Anchor, ArithOp, BinaryOp, Body, Expr, ExprId, ItemId, ItemKind, Length, Literal, Location, Path, Root, ScopeId,
    Segment, TypeKind, TypeRef,
};

/// The types of std that carry a slot.
pub(crate) const HEAP_TYPES: &[&str] = &["Box", "Rc", "Arc", "Vec", "String", "HashMap", "HashSet", "BTreeMap"];
/// Traits that add nothing to what `dyn Trait` or `impl Trait` can do.
const SECONDARY_TRAITS: &[&str] = &["Send", "Sync", "Unpin", "Sized", "Static", "Clone", "Copy"];
const MAX_ALIAS_DEPTH: usize = 16;

/// Lowers the types written in one item.
pub(crate) struct Lowering<'a> {
    model: &'a Model,
    owner: ItemId,
    notes: &'a mut Notes,
    depth: usize,
}

/// The value of an integer constant that is built from literals, named constants and arithmetic.
pub(crate) fn constant(model: &Model, body: &Body, expr: ExprId, depth: usize) -> Option<u64> {
    match &body[expr] {
        Expr::Literal(Literal::Int(value)) => *value,
        Expr::Path(path) => named_constant(model, path, depth + 1),
        Expr::Binary { op: BinaryOp::ArithOp(op), left, right } => {
            let (left, right) = (constant(model, body, *left, depth)?, constant(model, body, *right, depth)?);
            match op {
                ArithOp::Add => left.checked_add(right),
                ArithOp::Sub => left.checked_sub(right),
                ArithOp::Mul => left.checked_mul(right),
                ArithOp::Div => left.checked_div(right),
                ArithOp::Shl => left.checked_mul(1u64.checked_shl(right.try_into().ok()?)?),
                _ => None,
            }
        }
        _ => None,
    }
}

fn named_constant(model: &Model, path: &Path, depth: usize) -> Option<u64> {
    let (Res::Item(item), _) = model.resolve(path, Namespace::Value)? else { return None };
    let body = model[item]
        .body()
        .filter(|_| matches!(model[item].kind, ItemKind::Const { is_static: false, .. }) && depth < MAX_ALIAS_DEPTH)?;
    constant(model, body, body.root(), depth)
}

impl<'a> Lowering<'a> {
    pub fn new(model: &'a Model, owner: ItemId, notes: &'a mut Notes) -> Lowering<'a> {
        Lowering { model, owner, notes, depth: 0 }
    }

    /// Lowers a type that another item spells, and takes its notes.
    fn elsewhere(&self, owner: ItemId, ty: &TypeRef) -> Ty {
        if self.depth > MAX_ALIAS_DEPTH {
            return Ty::UNKNOWN;
        }
        Lowering { model: self.model, owner, notes: &mut Notes::default(), depth: self.depth + 1 }.ty(ty)
    }

    pub fn ty(&mut self, ty: &TypeRef) -> Ty {
        match &ty.kind {
            TypeKind::Path(path) => self.path(path, path.segments.len(), Some(ty.at)),
            TypeKind::Ref { to, mutable } => Ty::reference(self.ty(to), *mutable),
            TypeKind::Ptr(to) => {
                let to = self.ty(to);
                self.notes.fix_all(&to, Fixity::RawPointer, ty.at.span);
                Ty::new(Head::Ptr, [to])
            }
            TypeKind::Tuple(parts) => Ty::new(Head::Tuple, parts.iter().map(|part| self.ty(part))),
            TypeKind::Array(element, length) => {
                let length = match length {
                    Length::Literal(length) => Some(*length),
                    Length::Named(path) => named_constant(self.model, path, 0),
                    Length::Computed => None,
                };
                Ty::new(Head::Array(length.and_then(|length| length.try_into().ok())), [self.ty(element)])
            }
            TypeKind::Slice(element) => Ty::new(Head::Slice, [self.ty(element)]),
            TypeKind::Fn(parts) => Ty::new(Head::Fn, parts.iter().map(|part| self.ty(part))),
            TypeKind::Dyn(bounds) => self.object(Head::Dyn, bounds),
            TypeKind::Impl(bounds) => self.object(Head::Opaque, bounds),
            TypeKind::Never => Head::Never.into(),
            TypeKind::Infer => Head::Omitted.into(),
            TypeKind::Opaque => Ty::UNKNOWN,
        }
    }

    fn object(&mut self, head: fn(Option<ItemId>) -> Head, paths: &[Path]) -> Ty {
        let mut bounds: Vec<Bound> = paths.iter().map(|path| self.bound(Ty::UNKNOWN, path)).collect();
        let is_secondary = |bound: &Bound| {
            bound.of.and_then(|of| self.model.std_name(of)).is_some_and(|it| SECONDARY_TRAITS.contains(&it))
        };
        if bounds.iter().any(|it| matches!(it.of.and_then(|of| self.model.std_name(of)), Some("Send" | "Sync"))) {
            self.notes.sendable.push(bounds.iter().find(|bound| !is_secondary(bound)).and_then(|bound| bound.of));
        }
        let Some(main) = bounds.iter().position(|bound| !is_secondary(bound)) else { return head(None).into() };
        let main = bounds.remove(main);
        for arg in bounds.iter().flat_map(|bound| &bound.args) {
            self.notes.fix_all(arg, Fixity::InForeignType, self.model[self.owner].name_span);
        }
        let known = |arg: &Ty| if arg.head == Head::Omitted { Ty::UNKNOWN } else { arg.clone() };
        Ty::new(head(main.of), main.args[1..].iter().map(known))
    }

    /// `subject: path`
    pub fn bound(&mut self, subject: Ty, path: &Path) -> Bound {
        let Some(((Res::Item(of), _), last)) = self.model.resolve(path, Namespace::Type).zip(path.segments.last())
        else {
            self.discard(path, path.segments.len());
            return Bound { of: None, args: vec![subject] };
        };
        self.trait_bound(subject, of, last)
    }

    pub fn trait_bound(&mut self, subject: Ty, of: ItemId, segment: &Segment) -> Bound {
        self.note_named(of, segment);
        let params = &self.model[of].generics.params;
        let mut args = vec![subject];
        for (at, param) in params.iter().enumerate().skip(1) {
            let binding = segment.bindings.iter().find(|(name, _)| param.name.strip_prefix("Self::") == Some(name));
            let written = binding.map(|(_, ty)| ty).or(segment.args.get(at - 1));
            args.push(match (written, &param.default) {
                (Some(ty), _) => self.ty(ty),
                (None, Some(default)) => self.elsewhere(of, default).substitute(of, &args),
                (None, None) => Head::Omitted.into(),
            });
        }
        let inherited = segment
            .bindings
            .iter()
            .filter(|(name, _)| params.iter().all(|it| it.name.strip_prefix("Self::") != Some(name)));
        inherited.for_each(|(_, ty)| self.discard_type(ty));
        Bound { of: Some(of).filter(|_| self.model[of].is_trait()), args }
    }

    /// Fixes the slots in the arguments of a path that leads nowhere.
    pub fn discard(&mut self, path: &Path, length: usize) {
        if let Some(Anchor { ty, of }) = path.anchor() {
            self.discard_type(ty);
            of.iter().for_each(|of| self.discard(of, of.segments.len()));
        }
        for segment in &path.segments[..length] {
            segment.args.iter().chain(segment.bindings.iter().map(|(_, ty)| ty)).for_each(|ty| self.discard_type(ty));
        }
    }

    fn note_named(&mut self, item: ItemId, segment: &Segment) {
        self.notes.named.extend((!item.is_std()).then_some((item, segment.prefix.span)));
    }

    fn discard_type(&mut self, ty: &TypeRef) {
        let lowered = self.ty(ty);
        self.notes.fix_all(&lowered, Fixity::InForeignType, ty.at.span);
    }

    fn param(&self, name: &str) -> Option<Ty> {
        [Some(self.owner), self.model[self.owner].parent].into_iter().flatten().find_map(|owner| {
            let index = self.model[owner].generics.params.iter().position(|param| param.name == name)?;
            Some(Head::Param(Param { owner, index: index as u16 }).into())
        })
    }

    /// The generic parameters of `owner`, as types.
    pub fn own_params(model: &Model, owner: ItemId) -> impl Iterator<Item = Ty> + use<> {
        (0..model[owner].generics.params.len() as u16).map(move |index| Head::Param(Param { owner, index }).into())
    }

    fn self_type(&self) -> Ty {
        let outer = self.model[self.owner].parent.unwrap_or(self.owner);
        match &self.model[outer].kind {
            ItemKind::Impl { self_ty, .. } => self.elsewhere(outer, self_ty),
            _ if self.model[outer].is_adt() => Ty::new(Head::Adt(outer), Lowering::own_params(self.model, outer)),
            _ => Ty::UNKNOWN,
        }
    }

    fn associated_type(&self, name: &str) -> Option<Ty> {
        self.param(&format!("Self::{name}")).or_else(|| {
            let member = self.model.member(self.model[self.owner].parent.unwrap_or(self.owner), name)?;
            let ItemKind::Alias(Some(ty)) = &self.model[member].kind else { return None };
            Some(self.elsewhere(member, ty))
        })
    }

    /// The type that the first `length` segments of `path` name. `whole` is given where it is written as a type.
    pub fn path(&mut self, path: &Path, length: usize, whole: Option<Location>) -> Ty {
        self.modelled_path(path, length, whole).unwrap_or_else(|| {
            self.discard(path, length);
            Ty::UNKNOWN
        })
    }

    fn modelled_path(&mut self, path: &Path, length: usize, whole: Option<Location>) -> Option<Ty> {
        match (&path.root, &path.segments[..length]) {
            (Root::Anchor(anchor), []) if anchor.of.is_none() => return Some(self.ty(&anchor.ty)),
            (Root::Anchor(anchor), [last]) if anchor.of.is_some() && last.name == "IntoIter" => {
                let collection = self.ty(&anchor.ty);
                self.note_map_iterator(&collection, anchor.ty.at.span);
                let item = match self.model.std_name(collection.adt()?)? {
                    "BTreeMap" | "HashMap" => Ty::new(Head::Tuple, collection.args()[..2].iter().cloned()),
                    "BTreeSet" | "HashSet" | "Vec" | "VecDeque" => collection.arg(0).clone(),
                    _ => return None,
                };
                return Some(Ty::new(Head::Adt(self.model.std_item("Iter")), [item]));
            }
            (Root::Anchor(..), _) | (_, []) => return None,
            (Root::Relative, [first, rest @ ..]) => match (self.param(&first.name), first.name.as_str(), rest) {
                (Some(param), _, []) => return Some(param),
                (None, "Self", []) => return Some(self.self_type()),
                (_, "Self", [name]) => return self.associated_type(&name.name),
                (None, name, _) if name != "Self" => {}
                _ => return None,
            },
            _ => {}
        }
        let last = &path.segments[length - 1];
        let prim = || {
            Prim::named(&last.name)
                .map(Ty::from)
                .or((last.name == "Integer" && self.owner.is_std()).then(|| Prim::ANY_INTEGER.into()))
        };
        let item = match self.model.resolve(path, Namespace::Type) {
            Some((Res::Item(item), used)) if used == length => item,
            Some((Res::Item(variant), used)) if used == length + 1 => self.model[variant].parent?,
            Some((Res::Item(_), _)) => return None,
            Some((meaning, _)) => {
                let is_bare = |segment: &Segment| segment.args.is_empty() && segment.bindings.is_empty();
                let is_foreign = meaning == Res::Foreign && whole.is_some() && path.segments.iter().all(is_bare);
                return prim().filter(|_| length == 1).or_else(|| is_foreign.then(Ty::foreign));
            }
            None => {
                let prim = prim();
                if prim.is_none() {
                    let span = last.prefix.span;
                    self.notes.unresolved.push(Unresolved {
                        name: last.name.clone(),
                        role: Role::Path,
                        expr: None,
                        span,
                    });
                }
                return prim;
            }
        };
        if self.model[item].is_trait() {
            return Some(self.object(Head::Dyn, std::slice::from_ref(path))).filter(|_| whole.is_some());
        }
        self.note_named(item, last);
        let args = self.arguments(item, last, whole.is_some());
        if let ItemKind::Alias(target) = &self.model[item].kind {
            let target = self.elsewhere(item, target.as_ref()?);
            for (arg, param) in args.iter().zip(Lowering::own_params(self.model, item)) {
                if !target.any(&|part| part.head == param.head) {
                    self.notes.fix_all(arg, Fixity::InForeignType, last.prefix.span);
                }
            }
            if item.is_std() && !self.model[item].attributes.derives.is_empty() {
                self.mention(Ty::new(Head::Adt(item), args.clone()), last, path.scope, whole);
            }
            return Some(target.substitute(item, &args));
        }
        let ty = self.model[item].is_adt().then(|| Ty::new(Head::Adt(item), args))?;
        // The `Weak` of an `Rc` is in its family. That of an `Arc` is in a module of its own.
        let is_weak = item.is_std() && item == self.model.std_item("Weak");
        if !is_weak && !self.model.std_name(item).is_some_and(|name| HEAP_TYPES.contains(&name)) {
            return Some(ty);
        }
        Some(self.mention(ty, last, path.scope, whole))
    }

    /// In `<BTreeMap<K, V> as IntoIterator>::IntoIter`, the map's name is that of an iterator.
    fn note_map_iterator(&mut self, collection: &Ty, anchor: Span) {
        let written = self.notes.mentions.last_mut().filter(|it| it.ty == *collection && anchor.contains(it.name.span));
        if let Some(mention) = written
            && let Some(map @ ("BTreeMap" | "HashMap")) = collection.adt().and_then(|adt| self.model.std_name(adt))
        {
            mention.ty.head = Head::Adt(self.model.std_item(&format!("IntoIterOf{map}")));
        }
    }

    /// Gives a type the slot of the place where it is named.
    fn mention(&mut self, ty: Ty, name: &Segment, scope: ScopeId, whole: Option<Location>) -> Ty {
        let ty = ty.with_slot(Slot::written(name.prefix.span));
        let written = whole.map(|whole| (whole, name.args.first().map(|arg| arg.at.span)));
        self.notes.mentions.push(Mention { ty: ty.clone(), name: name.prefix, scope, written });
        ty
    }

    /// The arguments that `segment` gives to `item`. Defaults apply in types but not in expressions.
    pub fn arguments(&mut self, item: ItemId, segment: &Segment, use_defaults: bool) -> Vec<Ty> {
        let params = &self.model[item].generics.params;
        let mut args: Vec<Ty> = Vec::with_capacity(params.len());
        for (at, param) in params.iter().enumerate() {
            args.push(match (segment.args.get(at), &param.default) {
                (Some(arg), _) => self.ty(arg),
                (None, Some(default)) if use_defaults || !segment.args.is_empty() => {
                    self.elsewhere(item, default).substitute(item, &args)
                }
                (None, _) => Head::Omitted.into(),
            });
        }
        segment.args.iter().skip(params.len()).for_each(|extra| self.discard_type(extra));
        args
    }
}
