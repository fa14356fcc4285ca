//! Lowers expressions and statements.

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{T, ast};

use super::literals::{literal, operator};
use super::{Lowerer, name_in, unraw, words_in};
use crate::parse::syntax::Syntax;
use crate::tree::{
    Arm, Block, Closure, Declaration, Expr, ExprId, FieldInit, Location, LoopHead, MethodCall, Name, Node, Origin,
    Record,
};
use crate::trim::{Trim, exact};

fn lifetime(node: Syntax) -> Option<Name> {
    Some(node.child(LIFETIME)?.text().into())
}

fn label(node: Syntax) -> Option<Name> {
    lifetime(node.child(LABEL)?)
}

impl Lowerer<'_> {
    pub(super) fn next_expr(&self) -> ExprId {
        ExprId(self.open.body.nodes.len() as u32)
    }

    /// Adds an expression whose descendants are all those added since `first`.
    pub(super) fn add_expr(&mut self, expr: Expr, first: ExprId, at: Location) -> ExprId {
        let id = self.next_expr();
        match &expr {
            Expr::Local(local) => self.open.body.locals[local.0 as usize].uses.push(id),
            Expr::Let { pat, .. } | Expr::Loop { head: LoopHead::For { pat, .. }, .. } => self.set_binder(*pat, id),
            Expr::Declare(declaration) => self.set_binder(declaration.pat, id),
            Expr::Match { arms, .. } => arms.iter().for_each(|arm| self.set_binder(arm.pat, id)),
            Expr::Closure(closure) => closure.params.iter().for_each(|(pat, _)| self.set_binder(*pat, id)),
            _ => {}
        }
        let nodes = &mut self.open.body.nodes;
        let mut end = id;
        while end > first {
            let child = &mut nodes[end.0 as usize - 1];
            child.parent = id;
            end = child.first;
        }
        nodes.push(Node { expr, at, parent: ExprId(0), first });
        id
    }

    fn optional_expr(&mut self, expr: Option<Syntax>, around: Syntax) -> ExprId {
        match expr {
            Some(expr) => self.expr(expr),
            None => self.add_expr(Expr::Opaque(Box::default()), self.next_expr(), self.locate(around)),
        }
    }

    fn first_child(&mut self, node: Syntax) -> ExprId {
        self.optional_expr(node.expr(), node)
    }

    pub(super) fn second_child(&mut self, node: Syntax) -> ExprId {
        self.optional_expr(node.all::<ast::Expr>().nth(1), node)
    }

    fn children(&mut self, node: Syntax) -> Box<[ExprId]> {
        let mut children = Vec::with_capacity(node.all::<ast::Expr>().count());
        children.extend(node.all::<ast::Expr>().map(|child| self.expr(child)));
        children.into()
    }

    fn arguments(&mut self, call: Syntax) -> Box<[ExprId]> {
        call.child(ARG_LIST).map(|list| self.children(list)).unwrap_or_default()
    }

    /// Runs `lower`, and then takes the variables that it declared out of scope.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let visible = self.open.visible.len();
        let result = lower(self);
        self.open.visible.truncate(visible);
        result
    }

    pub(super) fn expr(&mut self, node: Syntax) -> ExprId {
        self.gate(node);
        let (first, at) = (self.next_expr(), self.locate(node));
        let lowered = match node.kind() {
            PAREN_EXPR => {
                let inner = self.first_child(node);
                if at.origin != Origin::Assembled {
                    let parentheses = &mut self.open.body.parentheses;
                    parentheses.truncate(parentheses.partition_point(|&(earlier, _)| earlier < inner));
                    parentheses.push((inner, at.span));
                }
                return inner;
            }
            MACRO_EXPR => {
                let expanded = self.expr_macro(node.child(MACRO_CALL), at);
                return self.note_closing_bracket(expanded, node);
            }
            LITERAL => literal(node).map_or(Expr::Opaque(Box::default()), Expr::Literal),
            PATH_EXPR => node.child(PATH).map_or(Expr::Opaque(Box::default()), |path| self.path_expr(path)),
            CALL_EXPR => Expr::Call { callee: self.first_child(node), args: self.arguments(node) },
            METHOD_CALL_EXPR => self.method_call(node),
            FIELD_EXPR => Expr::Field { base: self.first_child(node), name: name_in(node, NAME_REF) },
            INDEX_EXPR => Expr::Index { base: self.first_child(node), index: self.second_child(node) },
            PREFIX_EXPR if node.has(T![*]) => Expr::Deref(self.first_child(node)),
            PREFIX_EXPR if node.has(T![!]) => Expr::Not(self.first_child(node)),
            PREFIX_EXPR => Expr::Negate(self.first_child(node)),
            REF_EXPR if node.has(T![raw]) => Expr::RawBorrow(self.first_child(node)),
            REF_EXPR => Expr::Borrow { of: self.first_child(node), mutable: node.has(T![mut]) },
            BIN_EXPR => match node.children().find_map(|child| operator(child.kind())) {
                Some(op) => Expr::Binary { op, left: self.first_child(node), right: self.second_child(node) },
                None => Expr::Assign { target: self.first_child(node), value: self.second_child(node) },
            },
            CAST_EXPR => Expr::Cast { value: self.first_child(node), ty: self.child_type(node).into() },
            TRY_EXPR => Expr::Try(self.first_child(node)),
            AWAIT_EXPR => Expr::Await(self.first_child(node)),
            TUPLE_EXPR => Expr::Tuple(self.children(node)),
            ARRAY_EXPR if node.has(T![;]) => {
                Expr::Repeat { value: self.first_child(node), count: self.second_child(node) }
            }
            ARRAY_EXPR => Expr::Array(self.children(node)),
            RECORD_EXPR => self.record(node),
            RANGE_EXPR => {
                let is_dots = |kind| matches!(kind, T![..] | T![..=]);
                let start = node.children().take_while(|it| !is_dots(it.kind())).find(|it| it.is::<ast::Expr>());
                Expr::Range {
                    start: start.map(|start| self.expr(start)),
                    end: node.after::<ast::Expr>(is_dots).map(|end| self.expr(end)),
                    inclusive: node.has(T![..=]),
                }
            }
            BLOCK_EXPR if node.has(T![async]) => {
                let block = self.block(node);
                let body = self.add_expr(block, first, at);
                let is_move = node.has(T![move]);
                Expr::Closure(Box::new(Closure { params: Vec::new(), result: None, body, is_move, is_async: true }))
            }
            BLOCK_EXPR => self.block(node),
            IF_EXPR => {
                let (condition, then) = self.scoped(|this| (this.first_child(node), this.second_child(node)));
                Expr::If { condition, then, otherwise: node.all::<ast::Expr>().nth(2).map(|branch| self.expr(branch)) }
            }
            LET_EXPR => Expr::Let { value: self.first_child(node), pat: self.binding_pat(node) },
            MATCH_EXPR => {
                let value = self.first_child(node);
                let arms = node.listed::<ast::MatchArm>(MATCH_ARM_LIST);
                Expr::Match { value, arms: arms.map(|arm| self.scoped(|this| this.arm(arm))).collect() }
            }
            LOOP_EXPR => self.loop_expr(node, |_| LoopHead::Forever),
            WHILE_EXPR => self.loop_expr(node, |this| LoopHead::While(this.first_child(node))),
            FOR_EXPR => {
                self.loop_expr(node, |this| LoopHead::For { over: this.first_child(node), pat: this.binding_pat(node) })
            }
            CLOSURE_EXPR => self.scoped(|this| this.closure(node)),
            BREAK_EXPR => Expr::Break { label: lifetime(node), value: node.expr().map(|value| self.expr(value)) },
            CONTINUE_EXPR => Expr::Continue,
            RETURN_EXPR => Expr::Return(node.expr().map(|value| self.expr(value))),
            UNDERSCORE_EXPR => Expr::Discard,
            _ => return self.opaque_expr(words_in(node.text()).collect(), at),
        };
        let added = self.add_expr(lowered, first, at);
        self.note_closing_bracket(added, node)
    }

    fn path_expr(&mut self, path: Syntax) -> Expr {
        let find = |name: Syntax| self.find_local(name.text().trim_start_matches("r#"), self.map.mark(name.range()));
        path.only_name().and_then(find).map_or_else(|| Expr::Path(Box::new(self.path(path))), Expr::Local)
    }

    fn method_call(&mut self, call: Syntax) -> Expr {
        let types = call.listed::<ast::GenericArg>(GENERIC_ARG_LIST).filter(|arg| arg.kind() != LIFETIME_ARG);
        Expr::Method(Box::new(MethodCall {
            receiver: self.first_child(call),
            name: name_in(call, NAME_REF),
            types: exact(types.map(|arg| self.child_type(arg))).into(),
            args: self.arguments(call),
            scope: self.scope,
        }))
    }

    fn record(&mut self, record: Syntax) -> Expr {
        let (Some(path), Some(list)) = (record.child(PATH), record.child(RECORD_EXPR_FIELD_LIST)) else {
            return Expr::Opaque(Box::default());
        };
        let fields = list.all::<ast::RecordExprField>().map(|field| {
            self.gate(field);
            let name = field.child(NAME_REF).or_else(|| field.child(PATH_EXPR)?.child(PATH)?.only_name());
            let name = name.map(|name| unraw(name.text())).unwrap_or_default();
            FieldInit { name, value: self.first_child(field), is_shorthand: !field.has(T![:]) }
        });
        let fields = exact(fields);
        Expr::Record(Box::new(Record { fields, rest: list.expr().map(|rest| self.expr(rest)), path: self.path(path) }))
    }

    fn arm(&mut self, arm: Syntax) -> Arm {
        self.gate(arm);
        Arm {
            pat: self.binding_pat(arm),
            guard: arm.child(MATCH_GUARD).map(|guard| self.first_child(guard)),
            body: self.first_child(arm),
        }
    }

    fn loop_expr(&mut self, node: Syntax, head: impl FnOnce(&mut Self) -> LoopHead) -> Expr {
        let body = node.all::<ast::BlockExpr>().last();
        let lowered = self.scoped(|this| Expr::Loop { head: head(this), body: this.optional_expr(body, node) });
        let id = self.next_expr();
        self.open.body.labels.extend(label(node).map(|label| (id, label)));
        lowered
    }

    fn closure(&mut self, closure: Syntax) -> Expr {
        let params = closure.listed::<ast::Param>(PARAM_LIST);
        let params = params.map(|param| (self.binding_pat(param), self.written_type(param)));
        Expr::Closure(Box::new(Closure {
            params: exact(params),
            result: closure.child(RET_TYPE).map(|result| self.child_type(result)),
            body: self.first_child(closure),
            is_move: closure.has(T![move]),
            is_async: closure.has(T![async]),
        }))
    }

    fn block(&mut self, source: Syntax) -> Expr {
        let mut block = Block { label: label(source), is_unsafe: source.has(T![unsafe]), ..Block::default() };
        let Some(list) = source.child(STMT_LIST) else { return Expr::Block(block.into()) };
        let (scope, macros) = (self.scope, self.textual.len());
        self.scoped(|this| this.statements(list, &mut block));
        self.scope = scope;
        self.textual.truncate(macros);
        block.statements.trim();
        Expr::Block(block.into())
    }

    /// Appends to `block`. Items open a scope that lasts until the caller restores its own.
    pub(super) fn statements(&mut self, list: Syntax, block: &mut Block) {
        if list.all::<ast::Item>().any(|item| item.kind() != MACRO_RULES) {
            self.scope = self.new_scope(Some(self.scope), false, self.span(list));
        }
        for node in list.children().filter(|child| !child.is_token()) {
            let first = self.next_expr();
            if node.is::<ast::Item>() {
                self.item(node, None);
            } else if node.is::<ast::Expr>() {
                block.tail = Some(self.expr(node));
            } else if node.kind() == LET_STMT {
                self.gate(node);
                let declaration = Declaration {
                    value: node.expr().map(|value| self.expr(value)),
                    otherwise: node.child(LET_ELSE).map(|otherwise| self.first_child(otherwise)),
                    ty: self.written_type(node).map(Box::new),
                    pat: self.binding_pat(node),
                };
                block.statements.push(self.add_expr(Expr::Declare(Box::new(declaration)), first, self.locate(node)));
            } else if node.kind() == EXPR_STMT {
                let (gates, at) = (self.out.unit.gates.len(), self.locate(node));
                self.gate(node);
                if !self.statement_macro(node, block) {
                    let value = self.first_child(node);
                    block.statements.push(self.add_expr(Expr::Statement(value), first, at));
                }
                // The parser hangs a statement's attributes on its leftmost operand.
                self.out.unit.gates[gates..]
                    .iter_mut()
                    .filter(|gate| gate.span.head() == at.span.head())
                    .for_each(|gate| gate.span = at.span);
            }
        }
    }
}
