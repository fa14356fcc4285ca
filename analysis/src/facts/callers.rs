//! Where each of the workspace's functions is called.

use rustc_hash::FxHashMap;

use super::{Code, Facts};
use crate::tree::{Expr, ExprId, ItemId};

pub(super) type CallersByFunction = FxHashMap<ItemId, Callers>;

#[derive(Default)]
pub(super) struct Callers {
    calls: Vec<(ItemId, ExprId)>,
    /// Whether it is also used as a value, or named by code that is not understood.
    has_others: bool,
}

impl Facts<'_> {
    fn callers(&self, function: ItemId) -> Option<&Callers> {
        let all = self.callers.get_or_init(|| {
            let mut all = CallersByFunction::default();
            for code in self.inferred.items().filter_map(|item| self.code(item)) {
                for expr in code.exprs().filter(|&it| matches!(code.body[it], Expr::Path(_) | Expr::Method(_))) {
                    let Some(callee) = code.callee(expr).filter(|it| !it.is_std()) else { continue };
                    let callers = all.entry(callee).or_default();
                    match code.body.method(expr).map(|_| expr).or(code.call_of(expr).map(|(call, _)| call)) {
                        Some(call) => callers.calls.push((code.owner, call)),
                        None => callers.has_others = true,
                    }
                }
            }
            self.touched.iter().for_each(|touch| all.entry(touch.item).or_default().has_others = true);
            all
        });
        all.get(&function)
    }

    /// The calls and method calls that are known to run a function.
    pub fn calls_of(&self, function: ItemId) -> impl Iterator<Item = (Code<'_>, ExprId)> {
        let calls = self.callers(function).into_iter().flat_map(|callers| &callers.calls);
        calls.filter_map(|&(caller, call)| Some((self.code(caller)?, call)))
    }

    /// Whether the workspace may use a function in any other way than those calls.
    pub fn has_unseen_callers(&self, function: ItemId) -> bool {
        self.callers(function).is_some_and(|callers| callers.has_others)
    }
}

impl Code<'_> {
    /// What a call or a method call passes, the receiver first.
    pub fn operands(&self, call: ExprId) -> Vec<ExprId> {
        match &self.body[call] {
            Expr::Call { args, .. } => args.to_vec(),
            Expr::Method(call) => [call.receiver].into_iter().chain(call.args.iter().copied()).collect(),
            _ => Vec::new(),
        }
    }
}
