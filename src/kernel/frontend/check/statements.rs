//! Function bodies.

use std::collections::BTreeMap;

use lang_c::ast::{self, Expression};
use lang_c::span::Node;
use rustc_hash::FxHashMap;

use super::declarations::declarators::Parameters;
use super::{Checked, Checker, Scope, nothing, sequence};
use crate::kernel::frontend::syntax::{Extent, literal, marker};
use crate::kernel::frontend::tree::{
    Block, Body, Case, Duration, Effects, Expr, ExprKind, LabelId, Loop, ObjectId, RoutineId, Statement, StatementKind,
};
use crate::kernel::frontend::types::{Integer, Length, Signature, Type};
use crate::kernel::frontend::{Fault, constant};
use crate::kernel::program::{BinaryOp, scalar};

pub(super) struct FunctionState {
    pub routine: RoutineId,
    /// The name in the source, which an `asm` label does not change.
    pub name: String,
    pub variadic: Option<ObjectId>,
    pub named_labels: usize,
    pub effects: Effects,
    /// What comes before the body.
    pub prologue: Vec<Statement>,
    result: Type,
    labels: FxHashMap<String, LabelId>,
    /// The parts around the current point that no jump may enter: statement expressions, and the scopes of variable
    /// lengths. Each is known by where it starts.
    pub sealed: Vec<u32>,
    /// Each label, with the innermost sealed part around it.
    placed: FxHashMap<LabelId, Option<u32>>,
    gotos: Vec<(LabelId, Vec<u32>, Extent)>,
    addressed_labels: Option<(ObjectId, Vec<LabelId>)>,
    breaks: Vec<LabelId>,
    continues: Vec<LabelId>,
    switches: Vec<Switch>,
}

struct Switch {
    ty: Integer,
    /// How many sealed parts are around it.
    sealed: usize,
    cases: Vec<Case>,
    /// Maps the least value of each case to its greatest.
    taken: BTreeMap<i128, i128>,
    default: Option<LabelId>,
}

type Statements = Vec<Statement>;

impl Checker {
    pub(super) fn function_body(
        &mut self,
        routine: RoutineId,
        name: &str,
        signature: &Signature,
        parameters: Parameters,
        body: &Node<ast::Statement>,
    ) -> Body {
        let at = self.at(body.span);
        let cursor = Type::from(self.types().char()).pointer();
        let variadic = signature.is_variadic.then(|| self.add_object("...".into(), cursor, Duration::Automatic));
        for &parameter in &parameters.objects {
            if let Some(naming) = &mut self.tree.objects[parameter].naming {
                (naming.block, naming.routine) = (Some(at), Some(routine));
            }
        }
        self.unit.function = Some(FunctionState {
            routine,
            name: literal::decode_name(name),
            variadic,
            named_labels: 0,
            effects: Effects::default(),
            prologue: Vec::new(),
            result: signature.result.clone(),
            labels: FxHashMap::default(),
            sealed: Vec::new(),
            placed: FxHashMap::default(),
            gotos: Vec::new(),
            addressed_labels: None,
            breaks: Vec::new(),
            continues: Vec::new(),
            switches: Vec::new(),
        });
        let checked = self.block_in(parameters.scope, at, |this, out| {
            out.extend(
                parameters
                    .lengths
                    .into_iter()
                    .map(|length| Statement { at: length.at, kind: StatementKind::Expr(length) }),
            );
            this.contents(body, out)?;
            let function = this.function(at)?;
            out.splice(..0, function.prologue.drain(..));
            function.gotos.iter().try_for_each(|(label, sealed, at)| match function.placed.get(label) {
                None => Err(Fault::new("a jump to a label that is not defined", *at)),
                Some(Some(part)) if !sealed.contains(part) => Err(jump_into_sealed(*at)),
                Some(_) => Ok(()),
            })
        });
        let block = checked.unwrap_or_else(|fault| {
            let statement = Statement { at: fault.at, kind: StatementKind::Expr(self.survive(fault)) };
            Block { statements: vec![statement], hoisted: Vec::new(), at }
        });
        let (effects, addressed_labels) =
            self.unit.function.take().map(|function| (function.effects, function.addressed_labels)).unwrap_or_default();
        self.unit.lengths.clear();
        let uses = std::mem::take(&mut self.unit.uses);
        Body { parameters: parameters.objects, variadic, block, uses, effects, addressed_labels, at }
    }

    pub(super) fn function(&mut self, at: Extent) -> Checked<&mut FunctionState> {
        self.unit.function.as_mut().ok_or_else(|| Fault::new("a statement outside a function", at))
    }

    fn function_or_outer(&mut self, outer: Option<usize>, at: Extent) -> Checked<&mut FunctionState> {
        match outer {
            Some(position) => Ok(&mut self.unit.outer_functions[position]),
            None => self.function(at),
        }
    }

    fn block_in(
        &mut self,
        scope: Scope,
        at: Extent,
        fill: impl FnOnce(&mut Self, &mut Statements) -> Checked<()>,
    ) -> Checked<Block> {
        let scope = Scope { block: Some(at), earlier_labels: self.function(at)?.named_labels, ..scope };
        let mut statements = Vec::new();
        let sealed = self.function(at)?.sealed.len();
        let filled = self.scoped(scope, |this| fill(this, &mut statements));
        self.function(at)?.sealed.truncate(sealed);
        let ((), scope) = filled?;
        Ok(Block { statements, hoisted: scope.hoisted, at })
    }

    fn block(&mut self, statement: &Node<ast::Statement>) -> Checked<Block> {
        self.block_in(Scope::default(), self.at(statement.span), |this, out| this.contents(statement, out))
    }

    /// The items of a compound statement, or else the statement itself.
    fn contents(&mut self, statement: &Node<ast::Statement>, out: &mut Statements) -> Checked<()> {
        let ast::Statement::Compound(items) = &statement.node else { return self.statement(statement, out) };
        items.iter().try_for_each(|item| match &item.node {
            ast::BlockItem::Declaration(declaration) => self.declaration(declaration, out),
            ast::BlockItem::StaticAssert(assertion) => self.static_assertion(assertion),
            ast::BlockItem::Statement(statement) => self.statement(statement, out),
        })
    }

    pub(super) fn statement_expression(&mut self, statement: &Node<ast::Statement>, at: Extent) -> Checked<Expr> {
        let mut block = self.block_in(Scope::default(), at, |this, out| {
            this.function(at)?.sealed.push(at.start);
            this.contents(statement, out)
        })?;
        let ends_with_value = matches!(&statement.node, ast::Statement::Compound(items) if matches!(items.last(),
            Some(Node { node: ast::BlockItem::Statement(Node { node: ast::Statement::Expression(Some(_)), .. }), .. })));
        let mut value = nothing(at);
        if let Some(Statement { kind: StatementKind::Expr(last), .. }) = block.statements.last_mut()
            && ends_with_value
            && !last.ty.is_void()
        {
            self.note_formats(last);
            (*last, value) = self.save(std::mem::replace(last, nothing(at)));
        }
        Ok(sequence(vec![Expr::new(ExprKind::Block(block), Type::void(), at)], Expr { at, ..value }))
    }

    /// An expression that is no part of another. A fault in it goes no further.
    fn full(&mut self, check: impl FnOnce(&mut Self) -> Checked<Expr>) -> Expr {
        check(self).unwrap_or_else(|fault| self.survive(fault))
    }

    fn condition(&mut self, condition: &Node<Expression>) -> Expr {
        self.full(|this| this.scalar_value(condition))
    }

    fn new_label(&mut self) -> LabelId {
        self.label_count += 1;
        LabelId::new(self.label_count)
    }

    pub(super) fn local_label(&self, name: &str) -> Option<(LabelId, RoutineId)> {
        self.unit.scopes.iter().rev().find_map(|scope| scope.local_labels.get(name)).copied()
    }

    /// The position among the outer functions of the one that has declared the label.
    fn outer_owner(&self, name: &str) -> Option<usize> {
        let (_, owner) = self.local_label(name)?;
        self.unit.outer_functions.iter().position(|outer| outer.routine == owner)
    }

    pub(super) fn goto(&mut self, label: LabelId, at: Extent) -> Checked<StatementKind> {
        let function = self.function(at)?;
        function.gotos.push((label, function.sealed.clone(), at));
        Ok(StatementKind::Goto(label))
    }

    fn named_label(&mut self, name: &str, at: Extent) -> Checked<LabelId> {
        let fresh = self.new_label();
        match self.local_label(name) {
            Some((local, _)) => Ok(local),
            None => Ok(*self.function(at)?.labels.entry(name.to_owned()).or_insert(fresh)),
        }
    }

    /// Labels lie in one object, so that they can be subtracted. A jump to any of them is taken to come from nowhere sealed.
    pub(super) fn label_address(&mut self, name: &str, at: Extent) -> Checked<Expr> {
        let (label, byte) = (self.named_label(name, at)?, Type { is_const: true, ..self.types().char().into() });
        let owner = self.outer_owner(name);
        let (object, mut labels) = match self.function_or_outer(owner, at)?.addressed_labels.take() {
            Some(known) => known,
            None => (self.add_object("(labels)".into(), Type::void(), Duration::Text(Vec::new())), Vec::new()),
        };
        labels.extend((!labels.contains(&label)).then_some(label));
        let index = Expr::constant(labels.iter().position(|&own| own == label).unwrap_or(0) as u128, Type::int(), at);
        self.tree.objects[object].ty = byte.array(Length::Fixed(labels.len() as u64));
        let function = self.function_or_outer(owner, at)?;
        function.gotos.push((label, Vec::new(), at));
        function.addressed_labels = Some((object, labels));
        let start = self.rvalue(self.object_place(object, at))?;
        let start = self.convert(start, &Type::void().pointer())?;
        self.operation(BinaryOp::Add, start, index, at)
    }

    /// A selection or a loop is a block of its own, for the types and the literals in its condition.
    fn statement(&mut self, statement: &Node<ast::Statement>, out: &mut Statements) -> Checked<()> {
        use ast::Statement::{DoWhile, If, Switch, While};
        if !matches!(statement.node, If(_) | Switch(_) | While(_) | DoWhile(_)) {
            return self.bare_statement(statement, out);
        }
        let at = self.at(statement.span);
        let block = self.block_in(Scope::default(), at, |this, out| this.bare_statement(statement, out))?;
        if block.hoisted.is_empty() {
            out.extend(block.statements);
        } else {
            out.push(Statement { kind: StatementKind::Block(block), at });
        }
        Ok(())
    }

    fn bare_statement(&mut self, statement: &Node<ast::Statement>, out: &mut Statements) -> Checked<()> {
        let at = self.at(statement.span);
        let misplaced = || Fault::new("`break` or `continue` outside a loop", at);
        let kind = match &statement.node {
            ast::Statement::Labeled(labeled) => {
                let label_at = self.at(labeled.node.label.span);
                out.push(Statement { kind: self.label(&labeled.node.label.node, label_at)?, at: label_at });
                return self.statement(&labeled.node.statement, out);
            }
            ast::Statement::Compound(_) => StatementKind::Block(self.block(statement)?),
            ast::Statement::Expression(None) => return Ok(()),
            ast::Statement::Expression(Some(expression)) if self.local_labels(&expression.node) => return Ok(()),
            ast::Statement::Expression(Some(expression))
                if let Expression::Comma(parts) = &expression.node
                    && let [Node { node: Expression::Identifier(first), .. }, target] = &parts[..]
                    && first.node.name == marker::COMPUTED_GOTO =>
            {
                let target = self.scalar_value(target)?;
                StatementKind::ComputedGoto(self.convert(target, &Type::void().pointer())?)
            }
            ast::Statement::Expression(Some(expression)) => {
                let value = self.full(|this| this.value(expression));
                self.spare_formats(&value);
                StatementKind::Expr(value)
            }
            ast::Statement::If(Node { node, .. }) => StatementKind::If {
                condition: self.condition(&node.condition),
                then: self.block(&node.then_statement)?,
                otherwise: node.else_statement.as_ref().map(|other| self.block(other)).transpose()?.unwrap_or_default(),
            },
            ast::Statement::Switch(switch) => self.switch(&switch.node, at)?,
            ast::Statement::While(Node { node, .. }) => {
                self.repetition(Some(&node.expression), true, &node.statement, None)?
            }
            ast::Statement::DoWhile(Node { node, .. }) => {
                self.repetition(Some(&node.expression), false, &node.statement, None)?
            }
            ast::Statement::For(repetition) => StatementKind::Block(self.for_loop(&repetition.node, at)?),
            ast::Statement::Goto(name) => {
                let label = self.named_label(&name.node.name, at)?;
                match self.jump_outwards(label, at)? {
                    Some(jump) => StatementKind::Expr(jump),
                    None => self.goto(label, at)?,
                }
            }
            ast::Statement::Continue => {
                StatementKind::Goto(*self.function(at)?.continues.last().ok_or_else(misplaced)?)
            }
            ast::Statement::Break => StatementKind::Goto(*self.function(at)?.breaks.last().ok_or_else(misplaced)?),
            ast::Statement::Return(value) => {
                let result = self.function(at)?.result.clone();
                let returned =
                    |this: &mut Self, value| this.value(value).and_then(|value| this.convert(value, &result));
                StatementKind::Return(value.as_ref().map(|value| self.full(|this| returned(this, value))))
            }
            ast::Statement::Asm(assembly) => StatementKind::Expr(self.full(|this| this.assembly(&assembly.node, at))),
        };
        out.push(Statement { kind, at });
        Ok(())
    }

    /// Declares the labels, if this is what a `__label__` declaration was rewritten to.
    fn local_labels(&mut self, expression: &Expression) -> bool {
        let Expression::Comma(parts) = expression else { return false };
        let mut names = parts
            .iter()
            .map_while(|part| if let Expression::Identifier(name) = &part.node { Some(&name.node.name) } else { None });
        if names.next().is_none_or(|first| first != marker::LOCAL_LABELS) {
            return false;
        }
        for name in names {
            let label = self.new_label();
            let owner = self.unit.function.as_ref().map(|function| function.routine);
            self.scope().local_labels.extend(owner.map(|owner| (name.clone(), (label, owner))));
        }
        true
    }

    fn label(&mut self, label: &ast::Label, at: Extent) -> Checked<StatementKind> {
        let range = match label {
            ast::Label::Identifier(name) if self.outer_owner(&name.node.name).is_some() => {
                return Err(Fault::gap("a label of a nested function that an outer one declares", at));
            }
            ast::Label::Identifier(name) => {
                let label = self.named_label(&name.node.name, at)?;
                let function = self.function(at)?;
                function.named_labels += 1;
                return match function.placed.insert(label, function.sealed.last().copied()).is_none() {
                    true => Ok(StatementKind::Label(label, Some(literal::decode_name(&name.node.name)))),
                    false => Err(Fault::new("a label that is defined twice", at)),
                };
            }
            ast::Label::Case(value) => Some([self.integer_constant(value)?; 2]),
            ast::Label::CaseRange(range) => {
                Some([self.integer_constant(&range.node.low)?, self.integer_constant(&range.node.high)?])
            }
            ast::Label::Default => None,
        };
        let label = self.new_label();
        let function = self.function(at)?;
        let switch = function.switches.last_mut().ok_or_else(|| Fault::new("a case outside a switch", at))?;
        if function.sealed.len() > switch.sealed {
            return Err(jump_into_sealed(at));
        }
        let is_new = match range.map(|range| range.map(|value| value as u128 & constant::mask(switch.ty.bits))) {
            None => switch.default.replace(label).is_none(),
            Some(bits) => {
                let [low, high] = bits.map(|bits| scalar::number(bits, switch.ty.ty()));
                let overlaps = switch.taken.range(..=high).next_back().is_some_and(|(_, &end)| end >= low);
                switch.taken.insert(low, high);
                switch.cases.push(Case { range: bits.into(), label, at });
                !overlaps
            }
        };
        if !is_new {
            self.complain("a case that the switch has already", at);
        }
        Ok(StatementKind::Label(label, None))
    }

    fn switch(&mut self, switch: &ast::SwitchStatement, at: Extent) -> Checked<StatementKind> {
        let value = self.full(|this| this.integer_value(&switch.expression).map(|value| this.promote_argument(value)));
        let (ty, end) = (value.ty.integer().unwrap_or(Integer::INT), self.new_label());
        let function = self.function(at)?;
        let sealed = function.sealed.len();
        function.switches.push(Switch { ty, sealed, cases: Vec::new(), taken: BTreeMap::new(), default: None });
        function.breaks.push(end);
        let body = self.block(&switch.statement);
        let function = self.function(at)?;
        function.breaks.pop();
        let Switch { cases, default, .. } = function.switches.pop().expect("pushed above");
        Ok(StatementKind::Switch { value, body: body?, cases, default, end })
    }

    fn for_loop(&mut self, repetition: &ast::ForStatement, at: Extent) -> Checked<Block> {
        self.block_in(Scope::default(), at, |this, out| {
            match &repetition.initializer.node {
                ast::ForInitializer::Empty => {}
                ast::ForInitializer::Expression(first) => {
                    out.push(Statement { kind: StatementKind::Expr(this.full(|this| this.value(first))), at });
                }
                ast::ForInitializer::Declaration(declaration) => this.declaration(declaration, out)?,
                ast::ForInitializer::StaticAssert(assertion) => this.static_assertion(assertion)?,
            }
            let kind = this.repetition(
                repetition.condition.as_deref(),
                true,
                &repetition.statement,
                repetition.step.as_deref(),
            )?;
            out.push(Statement { kind, at });
            Ok(())
        })
    }

    fn repetition(
        &mut self,
        condition: Option<&Node<Expression>>,
        tests_first: bool,
        body: &Node<ast::Statement>,
        step: Option<&Node<Expression>>,
    ) -> Checked<StatementKind> {
        let at = self.at(body.span);
        let condition = condition.map(|condition| self.condition(condition));
        let step = step.map(|step| self.full(|this| this.value(step)));
        let (next, end) = (self.new_label(), self.new_label());
        self.function(at)?.continues.push(next);
        self.function(at)?.breaks.push(end);
        let body = self.block(body);
        self.function(at)?.continues.pop();
        self.function(at)?.breaks.pop();
        Ok(StatementKind::Loop(Box::new(Loop { condition, tests_first, body: body?, step, next, end })))
    }
}

fn jump_into_sealed(at: Extent) -> Fault {
    Fault::new("a jump into a statement expression, or past the declaration of a variable length", at)
}
