//! Lowers expressions and statements.

use ra_ap_syntax::ast::{self, HasArgList, HasGenericArgs, HasLoopBody, RangeItem};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode};

use super::{Lowerer, unraw, words_in};
use crate::tree::{
    Arm, BinaryOp, Block, Closure, Declaration, Expr, ExprId, FieldInit, Literal, Location, LoopHead, MethodCall, Name,
    Node, Origin, PatId, Record,
};

fn literal(literal: &ast::Literal) -> Literal {
    match literal.kind() {
        ast::LiteralKind::String(_) => Literal::Str,
        ast::LiteralKind::ByteString(_) => Literal::Bytes,
        ast::LiteralKind::CString(_) => Literal::CStr,
        ast::LiteralKind::IntNumber(number) if number.suffix().is_some_and(|it| it.starts_with('f')) => Literal::Float,
        ast::LiteralKind::IntNumber(number) => {
            Literal::Int(number.value().ok().and_then(|value| value.try_into().ok()))
        }
        ast::LiteralKind::FloatNumber(_) => Literal::Float,
        ast::LiteralKind::Char(_) => Literal::Char,
        ast::LiteralKind::Byte(_) => Literal::Byte,
        ast::LiteralKind::Bool(_) => Literal::Bool,
    }
}

fn label(node: &SyntaxNode) -> Option<Name> {
    Some(node.children().find_map(ast::Label::cast)?.lifetime()?.text().into())
}

impl Lowerer<'_> {
    pub(super) fn next_expr(&self) -> ExprId {
        ExprId(self.open.body.nodes.len() as u32)
    }

    /// Adds an expression whose descendants are all those added since `first`.
    pub(super) fn add_expr(&mut self, expr: Expr, first: ExprId, at: Location) -> ExprId {
        let id = self.next_expr();
        let bound: Vec<PatId> = match &expr {
            Expr::Local(local) => {
                self.open.body.locals[local.0 as usize].uses.push(id);
                Vec::new()
            }
            Expr::Let { pat, .. } | Expr::Loop { head: LoopHead::For { pat, .. }, .. } => vec![*pat],
            Expr::Declare(declaration) => vec![declaration.pat],
            Expr::Match { arms, .. } => arms.iter().map(|arm| arm.pat).collect(),
            Expr::Closure(closure) => closure.params.iter().map(|(pat, _)| *pat).collect(),
            _ => Vec::new(),
        };
        bound.into_iter().for_each(|pat| self.set_binder(pat, id));
        let nodes = &mut self.open.body.nodes;
        let mut end = id;
        while end > first {
            let child = &mut nodes[end.0 as usize - 1];
            child.parent = Some(id);
            end = child.first;
        }
        nodes.push(Node { expr, at, outer: at.span, parent: None, first });
        id
    }

    pub(super) fn optional_expr(&mut self, expr: Option<impl Into<ast::Expr>>, around: &SyntaxNode) -> ExprId {
        match expr {
            Some(expr) => self.expr(&expr.into()),
            None => self.add_expr(Expr::Opaque(Vec::new()), self.next_expr(), self.locate(around)),
        }
    }

    fn first_child(&mut self, node: &SyntaxNode) -> ExprId {
        self.optional_expr(node.children().find_map(ast::Expr::cast), node)
    }

    pub(super) fn children(&mut self, node: &SyntaxNode) -> Vec<ExprId> {
        node.children().filter_map(ast::Expr::cast).map(|child| self.expr(&child)).collect()
    }

    fn arguments(&mut self, list: Option<ast::ArgList>) -> Vec<ExprId> {
        list.map(|list| self.children(list.syntax())).unwrap_or_default()
    }

    /// Runs `lower`, and then takes the variables that it declared out of scope.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let visible = self.open.visible.len();
        let result = lower(self);
        self.open.visible.truncate(visible);
        result
    }

    pub(super) fn expr(&mut self, expr: &ast::Expr) -> ExprId {
        let node = expr.syntax();
        self.gate(node);
        let (first, at) = (self.next_expr(), self.locate(node));
        let lowered = match expr {
            ast::Expr::ParenExpr(_) => {
                let inner = self.first_child(node);
                if at.origin != Origin::Assembled {
                    self.open.body.nodes[inner.0 as usize].outer = at.span;
                }
                return inner;
            }
            ast::Expr::MacroExpr(inner) => return self.expr_macro(inner.macro_call(), at),
            ast::Expr::Literal(it) => Expr::Literal(literal(it)),
            ast::Expr::PathExpr(it) => it.path().map_or(Expr::Opaque(Vec::new()), |path| self.path_expr(&path)),
            ast::Expr::CallExpr(it) => {
                Expr::Call { callee: self.first_child(node), args: self.arguments(it.arg_list()) }
            }
            ast::Expr::MethodCallExpr(it) => self.method_call(it),
            ast::Expr::FieldExpr(it) => Expr::Field {
                base: self.first_child(node),
                name: it.name_ref().map(|name| unraw(name.text())).unwrap_or_default(),
            },
            ast::Expr::IndexExpr(it) => {
                Expr::Index { base: self.first_child(node), index: self.optional_expr(it.index(), node) }
            }
            ast::Expr::PrefixExpr(it) => match (it.op_kind(), self.first_child(node)) {
                (Some(ast::UnaryOp::Deref), of) => Expr::Deref(of),
                (Some(ast::UnaryOp::Not), of) => Expr::Not(of),
                (_, of) => Expr::Negate(of),
            },
            ast::Expr::RefExpr(it) if it.raw_token().is_some() => Expr::RawBorrow(self.first_child(node)),
            ast::Expr::RefExpr(it) => Expr::Borrow { of: self.first_child(node), mutable: it.mut_token().is_some() },
            ast::Expr::BinExpr(it) => {
                match (it.op_kind(), self.first_child(node), self.optional_expr(it.rhs(), node)) {
                    (Some(BinaryOp::Assignment { op: None }) | None, target, value) => Expr::Assign { target, value },
                    (Some(op), left, right) => Expr::Binary { op, left, right },
                }
            }
            ast::Expr::CastExpr(_) => Expr::Cast { value: self.first_child(node), ty: self.child_type(node).into() },
            ast::Expr::TryExpr(_) => Expr::Try(self.first_child(node)),
            ast::Expr::AwaitExpr(_) => Expr::Await(self.first_child(node)),
            ast::Expr::TupleExpr(_) => Expr::Tuple(self.children(node)),
            ast::Expr::ArrayExpr(it) => match self.children(node).as_slice() {
                &[value, count] if it.semicolon_token().is_some() => Expr::Repeat { value, count },
                elements => Expr::Array(elements.to_vec()),
            },
            ast::Expr::RecordExpr(it) => self.record(it),
            ast::Expr::RangeExpr(it) => Expr::Range {
                start: it.start().map(|start| self.expr(&start)),
                end: it.end().map(|end| self.expr(&end)),
                inclusive: it.op_kind() == Some(ast::RangeOp::Inclusive),
            },
            ast::Expr::BlockExpr(it) if it.async_token().is_some() => {
                let block = self.block(it);
                let body = self.add_expr(block, first, at);
                let is_move = it.move_token().is_some();
                Expr::Closure(Box::new(Closure { params: Vec::new(), result: None, body, is_move, is_async: true }))
            }
            ast::Expr::BlockExpr(it) => self.block(it),
            ast::Expr::IfExpr(it) => {
                let (condition, then) =
                    self.scoped(|this| (this.first_child(node), this.optional_expr(it.then_branch(), node)));
                let otherwise = it.else_branch().and_then(|branch| ast::Expr::cast(branch.syntax().clone()));
                Expr::If { condition, then, otherwise: otherwise.map(|branch| self.expr(&branch)) }
            }
            ast::Expr::LetExpr(it) => {
                Expr::Let { value: self.first_child(node), pat: self.binding_pat(it.pat(), node) }
            }
            ast::Expr::MatchExpr(it) => {
                let value = self.first_child(node);
                let arms = it.match_arm_list().into_iter().flat_map(|list| list.arms());
                Expr::Match { value, arms: arms.map(|arm| self.scoped(|this| this.arm(&arm))).collect() }
            }
            ast::Expr::LoopExpr(it) => self.loop_expr(node, it.loop_body(), |_| LoopHead::Forever),
            ast::Expr::WhileExpr(it) => {
                self.loop_expr(node, it.loop_body(), |this| LoopHead::While(this.first_child(node)))
            }
            ast::Expr::ForExpr(it) => self.loop_expr(node, it.loop_body(), |this| LoopHead::For {
                over: this.first_child(node),
                pat: this.binding_pat(it.pat(), node),
            }),
            ast::Expr::ClosureExpr(it) => self.scoped(|this| this.closure(it)),
            ast::Expr::BreakExpr(it) => Expr::Break {
                label: it.lifetime().map(|label| label.text().into()),
                value: it.expr().map(|value| self.expr(&value)),
            },
            ast::Expr::ContinueExpr(_) => Expr::Continue,
            ast::Expr::ReturnExpr(it) => Expr::Return(it.expr().map(|value| self.expr(&value))),
            ast::Expr::UnderscoreExpr(_) => Expr::Discard,
            _ => return self.opaque_expr(words_in(&node.to_string()).collect(), at),
        };
        self.add_expr(lowered, first, at)
    }

    fn path_expr(&mut self, path: &ast::Path) -> Expr {
        let local = path.as_single_name_ref().and_then(|name| {
            self.find_local(name.text().trim_start_matches("r#"), self.map.mark(name.syntax().text_range()))
        });
        local.map_or_else(|| Expr::Path(Box::new(self.path(path))), Expr::Local)
    }

    fn method_call(&mut self, call: &ast::MethodCallExpr) -> Expr {
        let types = call.generic_arg_list().into_iter().flat_map(|list| list.generic_args());
        let types = types.filter(|arg| !matches!(arg, ast::GenericArg::LifetimeArg(_)));
        Expr::Method(Box::new(MethodCall {
            receiver: self.first_child(call.syntax()),
            name: call.name_ref().map(|name| unraw(name.text())).unwrap_or_default(),
            types: types.map(|arg| self.child_type(arg.syntax())).collect(),
            args: self.arguments(call.arg_list()),
            scope: self.scope,
        }))
    }

    fn record(&mut self, record: &ast::RecordExpr) -> Expr {
        let (Some(path), Some(list)) = (record.path(), record.record_expr_field_list()) else {
            return Expr::Opaque(Vec::new());
        };
        let fields = list.fields().map(|field| {
            self.gate(field.syntax());
            let name = field.field_name().map(|name| unraw(name.text())).unwrap_or_default();
            FieldInit { name, value: self.first_child(field.syntax()), is_shorthand: field.colon_token().is_none() }
        });
        let fields = fields.collect();
        Expr::Record(Box::new(Record {
            fields,
            rest: list.spread().map(|rest| self.expr(&rest)),
            path: self.path(&path),
        }))
    }

    fn arm(&mut self, arm: &ast::MatchArm) -> Arm {
        self.gate(arm.syntax());
        Arm {
            pat: self.binding_pat(arm.pat(), arm.syntax()),
            guard: arm.guard().map(|guard| self.first_child(guard.syntax())),
            body: self.first_child(arm.syntax()),
        }
    }

    fn loop_expr(
        &mut self,
        node: &SyntaxNode,
        body: Option<ast::BlockExpr>,
        head: impl FnOnce(&mut Self) -> LoopHead,
    ) -> Expr {
        self.scoped(|this| Expr::Loop { label: label(node), head: head(this), body: this.optional_expr(body, node) })
    }

    fn closure(&mut self, closure: &ast::ClosureExpr) -> Expr {
        let params = closure.param_list().into_iter().flat_map(|list| list.params());
        let params =
            params.map(|param| (self.binding_pat(param.pat(), param.syntax()), param.ty().map(|ty| self.ty(&ty))));
        Expr::Closure(Box::new(Closure {
            params: params.collect(),
            result: closure.ret_type().map(|result| self.child_type(result.syntax())),
            body: self.optional_expr(closure.body(), closure.syntax()),
            is_move: closure.move_token().is_some(),
            is_async: closure.async_token().is_some(),
        }))
    }

    fn block(&mut self, source: &ast::BlockExpr) -> Expr {
        let mut block =
            Block { label: label(source.syntax()), is_unsafe: source.unsafe_token().is_some(), ..Block::default() };
        let Some(list) = source.stmt_list() else { return Expr::Block(block) };
        let (scope, macros) = (self.scope, self.textual.len());
        self.scoped(|this| this.statements(&list, &mut block));
        self.scope = scope;
        self.textual.truncate(macros);
        Expr::Block(block)
    }

    /// Appends to `block`. Items open a scope that lasts until the caller restores its own.
    pub(super) fn statements(&mut self, list: &ast::StmtList, block: &mut Block) {
        let nodes: Vec<SyntaxNode> = list.syntax().children().collect();
        if nodes.iter().any(|node| ast::Item::can_cast(node.kind()) && node.kind() != SyntaxKind::MACRO_RULES) {
            self.scope = self.new_scope(Some(self.scope), false, self.span(list.syntax()));
        }
        for node in nodes {
            let (first, at) = (self.next_expr(), self.locate(&node));
            if let Some(item) = ast::Item::cast(node.clone()) {
                self.item(&item, None);
            } else if let Some(tail) = ast::Expr::cast(node.clone()) {
                block.tail = Some(self.expr(&tail));
            } else if let Some(statement) = ast::LetStmt::cast(node.clone()) {
                self.gate(&node);
                let declaration = Declaration {
                    value: statement.initializer().map(|value| self.expr(&value)),
                    otherwise: statement.let_else().map(|otherwise| self.first_child(otherwise.syntax())),
                    ty: statement.ty().map(|ty| self.ty(&ty)),
                    pat: self.binding_pat(statement.pat(), &node),
                };
                block.statements.push(self.add_expr(Expr::Declare(Box::new(declaration)), first, at));
            } else if let Some(statement) = ast::ExprStmt::cast(node.clone()) {
                let gates = self.out.unit.gates.len();
                self.gate(&node);
                if !self.statement_macro(&statement, block) {
                    let value = self.first_child(&node);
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
