//! Tells an `impl` for `Box<T>` that only passes each call on to `T`. A call that misses it does the same.

use super::Inference;
use crate::tree::{Body, Expr, ExprId, Item, ItemId};
use crate::types::Head;

impl Inference<'_> {
    /// Whether a method is declared by a trait that has such an `impl`.
    pub(super) fn is_forwarded_by_boxes(&self, method: ItemId) -> bool {
        self.model[method].parent.is_some_and(|of| self.types.all_impls(of).any(|block| self.only_forwards(block, of)))
    }

    /// Whether `block` is such an `impl` of this trait.
    pub(super) fn only_forwards(&self, block: ItemId, of: ItemId) -> bool {
        let (model, subject) = (self.model, &self.types.signatures[block].output);
        let [pointee] = &model[block].generics.params[..] else { return false };
        let forwards = |&declared: &ItemId| {
            let own = model.member(block, &model[declared].name);
            own.is_some_and(|own| forwards_to(&model[own], &pointee.name).is_some())
        };
        self.types.std_name(subject) == Some("Box")
            && matches!(subject.arg(0).head, Head::Param(_))
            && model[of].members().iter().all(forwards)
    }
}

/// `(**self).name(a, b)` or `T::name(self, a, b)`
fn forwards_to(method: &Item, pointee: &str) -> Option<()> {
    let body = method.function().filter(|it| it.has_self)?.body.as_ref()?;
    let block = body.block(body.root())?;
    let call = match (&block.statements[..], block.tail) {
        ([], Some(call)) => call,
        (&[only], None) if let Expr::Statement(call) = body[only] => call,
        _ => return None,
    };
    let args: Vec<ExprId> = match &body[call] {
        Expr::Method(call) if call.name == method.name => [&[call.receiver], &call.args[..]].concat(),
        Expr::Call { callee, args } => {
            let Expr::Path(path) = &body[*callee] else { return None };
            path.segments.iter().map(|it| &*it.name).eq([pointee, &method.name]).then(|| args.to_vec())?
        }
        _ => return None,
    };
    let (&receiver, rest) = args.split_first()?;
    let given = [pointer_behind(body, receiver)].into_iter().chain(rest.iter().copied()).map(|it| body.local(it));
    let params = body.params.iter().map(|&pat| body.simple_binding(pat).map(|(local, _)| local));
    (given.clone().all(|it| it.is_some()) && given.eq(params)).then_some(())
}

fn pointer_behind(body: &Body, expr: ExprId) -> ExprId {
    match &body[expr] {
        Expr::Deref(of) | Expr::Borrow { of, .. } => pointer_behind(body, *of),
        Expr::Method(call) if matches!(&*call.name, "as_ref" | "as_mut") => call.receiver,
        _ => expr,
    }
}
