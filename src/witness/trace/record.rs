//! Replays a counterexample into a [`Trace`].

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::choices::REPLACEABLE;
use super::slice::{Node, Slicer};
use super::{Action, Choices, LONGEST_COMPLETE_RUN, MOST_INPUT_STEPS, Source, Step, TAIL, Trace};
use crate::kernel::check::CheckedCounterexample;
use crate::kernel::exec::{Access, Input, ObjectId, Observer, Request, State, Value};
use crate::kernel::program::{
    Call, Choice, Edge, EdgeId, Expr, ExprKind, Function, LocId, Op, Origin, Program, Role, Span, VarId,
};
use crate::task::Cancel;
use crate::witness::landmarks::{contains, control, is_struct_result, statement_starts, written_lvalue};

impl Trace {
    pub fn record(program: &Program, counterexample: &CheckedCounterexample) -> Self {
        let is_long = counterexample.steps() > LONGEST_COMPLETE_RUN;
        let mut recording = Recording {
            program,
            statements: statement_starts(program),
            edges_to_skip: if is_long { counterexample.steps() - TAIL } else { 0 },
            slicer: (!is_long).then(|| Slicer::new(program, 0)),
            trace: Self {
                steps: Vec::new(),
                tail: is_long.then_some(0),
                lacks_inputs: false,
                choices: Choices::default(),
            },
            nodes: Vec::new(),
            depth: 0,
            unread: FxHashMap::default(),
            last_input: None,
            last_return: None,
            library_call: None,
            written_offset: 0,
            last_statement: None,
            holding: Vec::new(),
        };
        counterexample.replay(program, &mut recording, &Cancel::default());
        recording.finish()
    }
}

struct Recording<'p> {
    program: &'p Program,
    statements: FxHashMap<LocId, Span>,
    edges_to_skip: u64,
    /// Present once steps are kept.
    slicer: Option<Slicer<'p>>,
    trace: Trace,
    /// The node of each step.
    nodes: Vec<Option<Node>>,
    depth: usize,
    /// The steps of each havoc's executions, which get their values when the run first reads them.
    unread: FxHashMap<EdgeId, Vec<usize>>,
    /// The variable that the edge before gave an input to.
    last_input: Option<VarId>,
    /// The `return` statement that the innermost call has passed.
    last_return: Option<&'p Origin>,
    last_statement: Option<Span>,
    /// The user's call of a library function that is under way, and whether a harness can replace the function.
    library_call: Option<(EdgeId, bool)>,
    written_offset: u64,
    /// The writes since the last statement began whose values are still in place, with the variable if it is one.
    holding: Vec<(usize, Option<VarId>)>,
}

impl Observer for Recording<'_> {
    fn input(&mut self, input: Input) {
        match self.library_call {
            Some((_, true)) => {}
            call => self.trace.choices.add(self.program, input, call.map_or(input.edge, |(call, _)| call)),
        }
        if let Request::Value { edge, occurrence } = input.request
            && let Some(&step) = self.unread.get(&edge).and_then(|steps| steps.get(occurrence as usize))
            && let Action::Write { value, .. } = &mut self.trace.steps[step].action
        {
            *value = Some(input.value);
        }
    }

    fn access(&mut self, access: Access, object: ObjectId, bytes: Range<u64>) {
        self.written_offset = bytes.start;
        if let Some(slicer) = &mut self.slicer {
            slicer.access(access, object, bytes);
        }
    }

    #[inline]
    fn edge(&mut self, id: EdgeId, written: Option<Value>, state: &State) {
        let edge = &self.program.edges[id];
        match &edge.op {
            Op::Fill { byte: None, .. } => self.trace.choices.add_fill(self.program, id, self.written_offset),
            Op::Call(call)
                if edge.origin.is_some()
                    && let Function { span: None, name, .. } = &self.program.functions[call.callee] =>
            {
                self.library_call = Some((id, REPLACEABLE.contains(&name.as_str())));
            }
            _ => {}
        }
        if self.slicer.is_some() {
            return self.keep(id, written, state);
        }
        if matches!(edge.op, Op::Havoc { .. } | Op::Call(_) | Op::Violation(_)) {
            self.skim(id, written, state);
        }
        self.edges_to_skip -= 1;
        if self.edges_to_skip == 0 && !matches!(edge.op, Op::Violation(_)) {
            self.trace.tail = Some(self.trace.steps.len());
            self.slicer = Some(Slicer::new(self.program, state.calls().len()));
        }
    }

    fn returned(&mut self, id: EdgeId, state: &State) {
        let edge = &self.program.edges[id];
        let Op::Call(call) = &edge.op else { return };
        let is_users = self.program.functions[call.callee].span.is_some();
        let node = self.slicer.as_mut().map(|slicer| slicer.returned(call));
        let result = self.program.result_of(call).and_then(|result| state.value(result));
        let statement = self.last_return.take();
        if let (true, Some(node), Some(origin)) = (is_users, node, &edge.origin) {
            let action = Action::Return { callee: call.callee, call: origin.span, result };
            self.push(id, statement.unwrap_or(origin), action, node);
        }
        self.depth -= usize::from(is_users);
        self.holding.clear();
        self.last_statement = edge.origin.as_ref().map(|origin| origin.statement).or(self.last_statement);
        let Some(origin) = &edge.origin else { return };
        if self.library_call.take().is_some_and(|(_, is_replaceable)| is_replaceable) {
            self.keep_replaceable(id, call, result, node.flatten());
        }
        if let Some(node) = node {
            self.keep_write(id, origin, result, node);
        }
    }
}

impl<'p> Recording<'p> {
    /// Notes what must be known even of the part of a run that is left out.
    fn skim(&mut self, id: EdgeId, written: Option<Value>, state: &State) {
        let edge = &self.program.edges[id];
        match (&edge.op, &edge.origin) {
            (Op::Call(call), _) => self.enter(edge, call, state),
            (Op::Violation(_), _) => {
                self.trace.tail = Some(self.trace.steps.len());
                self.keep_violation(id, state, None);
            }
            (_, Some(_)) if self.trace.steps.len() >= MOST_INPUT_STEPS => self.trace.lacks_inputs = true,
            (Op::Havoc { choice: Choice::Result(_), .. }, Some(origin)) => self.keep_input(id, origin, written, None),
            (_, Some(origin)) => self.keep_write(id, origin, written, None),
            _ => {}
        }
    }

    fn keep(&mut self, id: EdgeId, written: Option<Value>, state: &State) {
        let edge = &self.program.edges[id];
        let node = self.slicer.as_mut().map(|slicer| slicer.edge(id));
        self.arrive(id);
        self.forget_overwritten(edge);
        match (&edge.op, &edge.origin) {
            (Op::Call(call), _) => self.keep_call(id, call, state, node),
            (Op::Violation(_), _) => self.keep_violation(id, state, node),
            (Op::Havoc { .. }, Some(_)) if self.trace.lacks_inputs => {}
            (_, Some(origin)) => {
                self.keep_input(id, origin, written, node);
                self.keep_write(id, origin, written, node);
                self.keep_branch(id, origin, node);
            }
            (_, None) => {}
        }
    }

    fn arrive(&mut self, id: EdgeId) {
        let edge = &self.program.edges[id];
        let whole = |span| Origin { span, statement: span, role: Role::Plain };
        if let Some(keyword) = self.program.locations[edge.from].loop_keyword {
            self.push(id, &whole(keyword), Action::LoopHead(edge.from), None);
        }
        // A loop's later iterations come to the same location, but do not begin the statement again.
        if let Some(&statement) = self.statements.get(&edge.from)
            && !self.last_statement.is_some_and(|last| contains(statement, last))
        {
            let holding = self.holding.drain(..).map(|(step, _)| step).collect();
            self.push(id, &whole(statement), Action::Statement { holding }, None);
        }
        self.last_statement = edge.origin.as_ref().map(|origin| origin.statement).or(self.last_statement);
    }

    /// Any write may change what an lvalue in memory means.
    fn forget_overwritten(&mut self, edge: &Edge) {
        let is_named = |target: &VarId| self.program.variables[*target].declaration.is_some();
        match &edge.op {
            Op::Call(_) => self.holding.clear(),
            Op::Skip | Op::Assume { .. } | Op::Mark(_) => {}
            Op::Assign { target, .. } | Op::Havoc { target, .. } if !is_named(target) => {}
            op => self.holding.retain(|(_, variable)| variable.is_some_and(|held| !op.targets().contains(&held))),
        }
    }

    fn enter(&mut self, edge: &Edge, call: &Call, state: &State) {
        let callee = &self.program.functions[call.callee];
        self.depth += usize::from(callee.span.is_some());
        if self.program.locations[edge.from].function == self.program.start && callee.span.is_some() {
            let arguments = callee.own_parameters().iter().map(|&parameter| state.value(parameter)).collect();
            self.trace.choices.entry = Some((call.callee, arguments));
        }
    }

    fn keep_call(&mut self, id: EdgeId, call: &Call, state: &State, node: Option<Node>) {
        let edge = &self.program.edges[id];
        let callee = &self.program.functions[call.callee];
        if let Some(definition) = callee.span {
            let arguments = callee.own_parameters().iter().filter_map(|&parameter| {
                let variable = &self.program.variables[parameter];
                variable.declaration.filter(|_| !variable.name.starts_with('&'))?;
                Some((variable.name.clone(), state.value(parameter)?))
            });
            let first_character = Span { end: definition.start, ..definition };
            let uncalled = Origin { span: first_character, statement: first_character, role: Role::Plain };
            let action = Action::Enter { callee: call.callee, arguments: arguments.collect() };
            self.push(id, edge.origin.as_ref().unwrap_or(&uncalled), action, node);
            (self.last_return, self.last_statement) = (None, None);
        }
        self.enter(edge, call, state);
    }

    /// A violation within a library function stands at the call, and one at the end of the run at the last step.
    fn keep_violation(&mut self, id: EdgeId, state: &State, node: Option<Node>) {
        let edge = &self.program.edges[id];
        let Op::Violation(label) = edge.op else { return };
        let mut edges = [id].into_iter().chain(state.calls().rev());
        match edges.find_map(|id| Some((id, self.program.edges[id].origin.as_ref()?))) {
            Some((id, origin)) => self.push(id, origin, Action::Violation(label), node),
            None => {
                let entry = self.trace.choices.entry.as_ref().map(|(entry, _)| *entry);
                if let Some(definition) = entry.and_then(|entry| self.program.functions[entry].span) {
                    let span = Span { start: definition.end, ..definition };
                    self.push(id, &Origin { span, statement: span, role: Role::Plain }, Action::Violation(label), node);
                }
            }
        }
    }

    fn keep_input(&mut self, id: EdgeId, origin: &Origin, written: Option<Value>, node: Option<Node>) {
        let edge = &self.program.edges[id];
        if let (Op::Havoc { target, choice: Choice::Result(function) }, Some(value)) = (&edge.op, written)
            && !is_struct_result(self.program, id)
        {
            self.push(id, origin, Action::Input { function: function.clone(), value }, node);
            self.last_input = Some(*target);
        }
    }

    /// A result that the program drops is not known, and any will do.
    fn keep_replaceable(&mut self, id: EdgeId, call: &Call, result: Option<Value>, node: Option<Node>) {
        let edge = &self.program.edges[id];
        let callee = &self.program.functions[call.callee];
        let (Some(&variable), Some(origin)) = (callee.results.first(), &edge.origin) else { return };
        let any = Value { ty: self.program.variables[variable].ty, bits: 0 };
        self.trace.choices.add_result(&callee.name, result.unwrap_or(any));
        self.trace.lacks_inputs |= self.slicer.is_none() && self.trace.steps.len() >= MOST_INPUT_STEPS;
        if let Some(value) = result.filter(|_| !self.trace.lacks_inputs) {
            self.push(id, origin, Action::Input { function: callee.name.clone(), value }, node);
            self.last_input = call.results.first().copied();
        }
    }

    fn keep_write(&mut self, id: EdgeId, origin: &Origin, written: Option<Value>, node: Option<Node>) {
        let edge = &self.program.edges[id];
        let Some(target) = written_lvalue(self.program, edge) else { return };
        let source = match &edge.op {
            op if self.last_input.is_some_and(|input| op.targets() == [input]) => Source::Input,
            Op::Havoc { choice: Choice::Result(_) | Choice::Library(_), .. } => Source::Computed,
            Op::Havoc { .. } => {
                self.unread.entry(id).or_default().push(self.trace.steps.len());
                Source::Arbitrary
            }
            Op::Assign { value, .. } | Op::Store { value, .. } if self.is_last_input(value) => Source::Input,
            _ => Source::Computed,
        };
        if self.slicer.is_some() {
            self.holding.push((self.trace.steps.len(), edge.op.targets().first().copied()));
        }
        self.push(id, origin, Action::Write { target: target.to_owned(), value: written, source }, node);
    }

    fn is_last_input(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Cast(operand) => self.is_last_input(operand),
            ExprKind::Var(variable) => self.last_input == Some(*variable),
            _ => false,
        }
    }

    fn keep_branch(&mut self, id: EdgeId, origin: &'p Origin, node: Option<Node>) {
        let action = match origin.role {
            Role::Test { outcome, decides } => {
                Action::Test { outcome, control: control(self.program, id).unwrap_or(outcome), decides }
            }
            Role::Case { keyword, value } => Action::Case { keyword, value },
            Role::Return => return self.last_return = Some(origin),
            _ => return,
        };
        self.push(id, origin, action, node);
    }

    fn push(&mut self, edge: EdgeId, origin: &Origin, action: Action, node: Option<Node>) {
        let from = self.program.edges[edge].from;
        let function = Some(self.program.locations[from].function).filter(|&id| id != self.program.start);
        let (span, statement) = (origin.span, origin.statement);
        self.trace.steps.push(Step { action, edge, span, statement, function, depth: self.depth, is_relevant: false });
        self.nodes.push(node);
        self.last_input = None;
    }

    fn finish(mut self) -> Trace {
        let slice = self.slicer.map(|slicer| slicer.slice()).unwrap_or_default();
        for (step, node) in self.trace.steps.iter_mut().zip(self.nodes) {
            // Nothing is known of what depends on the inputs before a tail.
            step.is_relevant =
                node.map_or(step.is_input() || matches!(step.action, Action::Violation(_)), |node| slice[node]);
        }
        self.trace
    }
}
