//! Function bodies.

use super::Lowering;
use super::expressions::places::Lvalue;
use crate::kernel::frontend::constant;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, Block, Case, LabelId, Loop, ObjectId, RoutineId, Statement, StatementKind};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Choice, Expr, Mark, Op, Role, Ty, VarId, scalar};
use crate::task::Label;

impl<'t> Lowering<'t> {
    /// The parameters are: where a struct result goes if that is memory, the declared ones, and the variable ones.
    pub(super) fn function(&mut self, routine: RoutineId) {
        let (body, own) = (self.body(routine), &self.tree.routines[routine]);
        let result_type = &own.signature.result;
        let mut parameters = Vec::new();
        let result = if self.travels_by_address(result_type) {
            parameters.push(self.temporary(Ty::Pointer));
            Lvalue::Memory(self.variable(parameters[0]))
        } else {
            self.temporaries(result_type)
        };
        for &parameter in body.parameters.iter().chain(&body.variadic) {
            parameters.extend(self.receive(parameter));
        }
        let function = &mut self.program.functions[self.frame.function];
        function.parameters = parameters;
        if let Lvalue::Variables(results) = &result {
            function.results = results.to_vec();
        }
        self.frame.result = Some(result);

        let end = body.at.last();
        (self.frame.end, self.frame.addressed_labels) = (end, body.addressed_labels.as_ref());
        self.prepare_landings(body);
        self.contents(&body.block);
        self.frame.statement = None;
        match self.frame.result.clone().zip(result_type.scalar()) {
            Some((result, ty)) if own.name == "main" => self.write(&result, build::literal(ty, 0), end, Role::Plain),
            _ => self.return_nothing(end),
        }
        self.go_to_exit();
        self.make_unwindings();
        self.make_jumps();
    }

    /// The variables in which a parameter arrives.
    fn receive(&mut self, parameter: ObjectId) -> Vec<VarId> {
        let (home, object) = (self.home(parameter), &self.tree.objects[parameter]);
        if let Lvalue::Variables(variables) = home {
            return variables.to_vec();
        }
        let at = object.naming.map_or(Extent::default(), |naming| naming.declarator);
        self.create(parameter, None, false, at, Role::Plain);
        self.frame.scopes.add_object(parameter);
        let (arrival, variables) = match self.temporaries(&object.ty) {
            Lvalue::Variables(variables) if !self.travels_by_address(&object.ty) => {
                (Lvalue::Variables(variables.clone()), variables.to_vec())
            }
            _ => {
                let pointer = self.temporary(Ty::Pointer);
                (Lvalue::Memory(self.variable(pointer)), vec![pointer])
            }
        };
        self.copy(&home, &arrival, &object.ty, at, self.declaring(parameter));
        variables
    }

    fn return_nothing(&mut self, at: Extent) {
        if let Some(ref result @ Lvalue::Variables(ref variables)) = self.frame.result.clone()
            && !variables.is_empty()
        {
            self.forget(result, 0, &Choice::Uninitialised, at, Role::Plain);
            self.mark(Mark::NoResult, at);
        }
    }

    pub(super) fn block(&mut self, block: &'t Block) {
        let outer = self.frame.scopes.live;
        self.contents(block);
        self.end_locals_since(outer, block.at.last());
    }

    fn contents(&mut self, block: &'t Block) {
        for &object in &block.hoisted {
            self.create(object, None, false, block.at.first(), Role::Plain);
            self.frame.scopes.add_object(object);
        }
        let outer = self.frame.statement;
        for statement in &block.statements {
            self.frame.statement = self.sources.span(statement.at);
            self.statement(statement);
        }
        self.frame.statement = outer;
    }

    fn statement(&mut self, Statement { kind, at }: &'t Statement) {
        match kind {
            StatementKind::Expr(expr) => self.effects(expr),
            StatementKind::Declare(local) => self.declare(local),
            StatementKind::Block(block) => self.block(block),
            StatementKind::If { condition, then, otherwise } => {
                let [yes, no, after] = self.locations();
                self.decide(condition, at.first(), yes, no);
                self.graph.enter(yes);
                self.block(then);
                self.graph.jump(after);
                self.graph.enter(no);
                self.block(otherwise);
                self.graph.enter(after);
            }
            StatementKind::Loop(repetition) => self.repetition(repetition, at.first()),
            StatementKind::Switch { value, body, cases, default, end } => {
                self.dispatch(value, cases, default.unwrap_or(*end), at.first());
                self.block(body);
                self.place_label(*end);
            }
            StatementKind::Label(label, name) => {
                self.place_label(*label);
                if let Some(name) = name {
                    self.emit(Op::Mark(Mark::Label(name.clone())), *at);
                }
            }
            StatementKind::Goto(label) => self.go_to(*label, *at),
            StatementKind::ComputedGoto(target) => self.computed_goto(target, *at),
            StatementKind::Return(value) => {
                self.return_value(value.as_ref(), *at);
                self.go_to_exit();
            }
        }
    }

    fn computed_goto(&mut self, target: &'t tree::Expr, at: Extent) {
        let target = self.scalar(target);
        let target = self.save(target, at);
        if let Some((object, labels)) = self.frame.addressed_labels {
            let home = self.home(*object);
            let start = self.address(home, at);
            for (index, &label) in (0..).zip(labels) {
                let is_there =
                    build::binary(BinaryOp::Equal, target.clone(), self.target.advance(start.clone(), index));
                self.when(is_there, at, None, |this| this.go_to(label, at));
            }
        }
        const WILD: &str = "a computed goto to other than a label of its function";
        self.emit(Op::Undefined(Label::UndefinedBehaviour, WILD.into()), at);
        self.unsupported(WILD, at);
    }

    fn return_value(&mut self, value: Option<&'t tree::Expr>, at: Extent) {
        let result = self.frame.result.clone().unwrap_or(Lvalue::nowhere());
        match value {
            Some(value @ tree::Expr { kind: tree::ExprKind::Unsupported(_), .. }) => self.effects(value),
            Some(value) if value.ty.scalar().is_some() => {
                let value = self.scalar(value);
                return self.write(&result, value, at, Role::Return);
            }
            Some(value) if !value.ty.is_void() => self.evaluate_into(value, &result, at, Role::Plain),
            Some(value) => self.effects(value),
            None => self.return_nothing(at),
        }
        self.emit_as(Op::Skip, at, Role::Return);
    }

    fn repetition(&mut self, repetition: &'t Loop, keyword: Extent) {
        let Loop { condition, tests_first, body, step, next, end } = repetition;
        let truth = condition.as_ref().map_or(Some(true), |condition| constant::truth(condition, self.program.machine));
        let [head, inside, after] = self.locations();
        self.graph.enter(head);
        if truth != Some(false) {
            self.graph.mark_loop_head(self.sources.span(keyword));
            // A head that tests nothing needs an edge of its own, or it would merge with the head of an inner loop.
            if truth.is_some() || !tests_first {
                self.emit(Op::Skip, keyword);
            }
        }
        if let Some(condition) = condition.as_ref().filter(|_| *tests_first) {
            self.decide(condition, keyword, inside, after);
        }
        self.graph.enter(inside);
        self.block(body);
        self.place_label(*next);
        step.iter().for_each(|step| self.effects(step));
        match condition.as_ref().filter(|_| !tests_first) {
            Some(condition) => self.decide(condition, keyword, head, after),
            None => self.graph.jump(head),
        }
        self.graph.enter(after);
        self.place_label(*end);
    }

    fn dispatch(&mut self, selector: &'t tree::Expr, cases: &[Case], default: LabelId, at: Extent) {
        let value = self.scalar(selector);
        let value = self.simple(value, selector.at);
        let keyword = self.sources.span(at);
        let role = |value| keyword.map_or(Role::Plain, |keyword| Role::Case { keyword, value });
        for (index, case) in cases.iter().enumerate() {
            let [yes, no] = self.locations();
            let is_single = case.range.0 == case.range.1;
            let taken = if is_single { role(Some(scalar::number(case.range.0, value.ty))) } else { Role::Plain };
            let passed = if index + 1 == cases.len() { role(None) } else { Role::Plain };
            self.branch_as(is_within(&value, case.range), true, [(yes, taken), (no, passed)], case.at);
            self.graph.enter(yes);
            self.go_to(case.label, case.at);
            self.graph.enter(no);
        }
        self.go_to(default, at);
    }
}

fn is_within(value: &Expr, (low, high): (u128, u128)) -> Expr {
    let compare = |op, bound| build::with(op, value.clone(), bound);
    if low == high {
        return compare(BinaryOp::Equal, low);
    }
    build::binary(BinaryOp::And, compare(BinaryOp::GreaterOrEqual, low), compare(BinaryOp::LessOrEqual, high))
}
