//! Replays a counterexample into a [`Trace`].

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::scopes::Scopes;
use super::slice::{Node, Slicer};
use super::{Action, LONGEST_COMPLETE_RUN, MOST_INPUT_STEPS, Source, Step, TAIL, Trace};
use crate::explain::{Failure, with_indices};
use crate::kernel::exec::{Access, Input, ObjectId, Observer, Request, State, Value};
use crate::kernel::program::{
    Call, Choice, Edge, EdgeId, Expr, ExprKind, LocId, Mark, Op, Origin, Program, Role, Span, VarId,
};
use crate::task::{Cancel, Label};
use crate::witness::landmarks::{
    contains, control, is_struct_result, library_function, statement_starts, written_lvalue,
};

/// Functions of the C library that give an arbitrary result and do nothing else, so that a witness can fix it.
const INPUT_FUNCTIONS: [&str; 5] = ["rand", "random", "getchar", "getc", "fgetc"];

impl Trace {
    /// The run up to the check that fails, as a witness needs it. Of a long one, the start is kept in place of the end.
    pub fn whole(failure: &Failure) -> Self {
        let mut recording = Recording::new(failure, None);
        if recording.slicer.replace(Slicer::new(&failure.program, 0)).is_none() {
            recording.skims_from = Some(recording.remaining - TAIL);
        }
        recording.run()
    }

    /// The run as people are told of it, with about so many parts of values in all. A leak's ends with the loss.
    pub fn account(failure: &Failure, parts: usize) -> Self {
        let mut recording = Recording::new(failure, failure.loss.as_ref().map(|loss| loss.moment));
        let kept_edges = (recording.remaining - recording.trace.left_out).max(1);
        recording.scopes = Some(Scopes::new(&failure.program, 2 * parts / kept_edges as usize));
        recording.run()
    }
}

struct Recording<'p> {
    program: &'p Program,
    failure: &'p Failure,
    statements: FxHashMap<LocId, Span>,
    /// The edges still to come. If the run is cut at a loss, returns count too.
    remaining: u64,
    is_cut: bool,
    /// From this many remaining edges on, only inputs are kept.
    skims_from: Option<u64>,
    /// Present once steps are kept.
    slicer: Option<Slicer<'p>>,
    scopes: Option<Scopes<'p>>,
    trace: Trace,
    /// The nodes of each step.
    nodes: Vec<Range<Node>>,
    /// What the failure depends on besides what its check reads: the life of its object, the library's writes to it, and
    /// what held a lost one.
    causes: Vec<Node>,
    is_object_alive: bool,
    is_in_cycle: bool,
    thread: u64,
    depth: usize,
    /// For each thread that does not run, its depth, its last statement, and its calls of the library.
    suspended: FxHashMap<u64, (usize, Option<Span>, Vec<Node>)>,
    /// The steps of each havoc's executions, which get their values when the run first reads them.
    unread: FxHashMap<EdgeId, Vec<usize>>,
    /// The variable that the edge before gave an input to.
    last_input: Option<VarId>,
    /// The `return` statement that the innermost call has passed.
    last_return: Option<&'p Origin>,
    last_statement: Option<Span>,
    /// The first node of each call of the library that is under way.
    library_calls: Vec<Node>,
    /// The writes since the last statement began whose values are still in place, with the variable if it is one.
    holding: Vec<(usize, Option<VarId>)>,
}

impl Observer for Recording<'_> {
    fn input(&mut self, input: Input) {
        if let Request::Value { edge, occurrence } = input.request
            && let Some(&step) = self.unread.get(&edge).and_then(|steps| steps.get(occurrence as usize))
            && let Action::Write { value, .. } = &mut self.trace.steps[step].action
        {
            *value = Some(input.value);
        }
    }

    fn access(&mut self, access: Access, object: ObjectId, bytes: Range<u64>) {
        if let Some(slicer) = &mut self.slicer {
            slicer.access(access, object, bytes);
        }
        if access == Access::Write && self.failure.object == Some(object) {
            self.causes.extend(self.library_calls.last());
        }
    }

    #[inline]
    fn edge(&mut self, id: EdgeId, written: Option<Value>, state: &State) {
        let first = self.trace.steps.len();
        if self.slicer.is_some() {
            self.keep(id, written, state);
            self.look(first, state);
        } else if matches!(self.program.edges[id].op, Op::Havoc { .. } | Op::Call(_) | Op::Violation(_)) {
            self.skim(id, written, state);
        }
        self.count(state);
    }

    fn leap(&mut self, edges: u64) {
        self.trace.left_out = self.trace.left_out.saturating_add(edges);
    }

    fn returned(&mut self, id: EdgeId, state: &State) {
        if !self.is_cut || self.remaining > 1 {
            let first = self.trace.steps.len();
            self.leave(id, state);
            self.look(first, state);
        }
        if self.is_cut {
            self.count(state);
        }
    }

    fn iteration(&mut self, check: EdgeId, steps: u64, since: Option<u64>, _: &State) {
        if self.slicer.is_some() && since.is_none() {
            self.arrive(check);
        }
        self.is_in_cycle |= self.failure.cycle.as_ref().is_some_and(|cycle| steps >= cycle.start)
            && check == self.failure.counterexample.edge();
    }

    fn scheduled(&mut self, state: &State) {
        let thread = state.threads().current() - 1;
        if thread != self.thread {
            self.suspended
                .insert(self.thread, (self.depth, self.last_statement, std::mem::take(&mut self.library_calls)));
            (self.depth, self.last_statement, self.library_calls) = self.suspended.remove(&thread).unwrap_or_default();
            self.scopes.iter_mut().for_each(|scopes| scopes.switch(self.thread, thread));
            self.holding.clear();
            (self.thread, self.last_input, self.last_return) = (thread, None, None);
        }
    }

    fn has_seen_enough(&self) -> bool {
        self.is_cut && self.remaining == 0
    }
}

impl<'p> Recording<'p> {
    fn new(failure: &'p Failure, cut: Option<u64>) -> Self {
        let (program, remaining) = (&*failure.program, cut.unwrap_or(failure.counterexample.steps()));
        let is_long = remaining > LONGEST_COMPLETE_RUN;
        Self {
            program,
            failure,
            statements: statement_starts(program),
            remaining,
            is_cut: cut.is_some(),
            skims_from: None,
            slicer: (!is_long).then(|| Slicer::new(program, 0)),
            scopes: None,
            trace: Trace {
                tail: is_long.then_some(0),
                left_out: if is_long { remaining - TAIL } else { 0 },
                recurrent_set: failure.cycle.as_ref().map(|cycle| cycle.condition.clone()),
                ..Trace::default()
            },
            nodes: Vec::new(),
            causes: Vec::new(),
            is_object_alive: false,
            is_in_cycle: false,
            thread: 0,
            depth: 0,
            suspended: FxHashMap::default(),
            unread: FxHashMap::default(),
            last_input: None,
            last_return: None,
            last_statement: None,
            library_calls: Vec::new(),
            holding: Vec::new(),
        }
    }

    fn run(mut self) -> Trace {
        self.failure.counterexample.replay(self.program, &mut self, &Cancel::default());
        if self.is_cut {
            self.keep_loss();
        }
        let slice = self.slicer.map(|slicer| slicer.slice(&self.causes)).unwrap_or_default();
        for (step, nodes) in self.trace.steps.iter_mut().zip(self.nodes) {
            // Nothing is known of what depends on the inputs before a tail.
            step.is_relevant = match nodes.is_empty() {
                _ if self.program.has_threads => step.function.is_some() || step.is_input(),
                true => step.is_input() || matches!(step.action, Action::Violation(_)),
                false => slice[nodes].contains(&true),
            };
        }
        Trace { values: self.scopes.map(Scopes::finish).unwrap_or_default(), ..self.trace }
    }

    fn count(&mut self, state: &State) {
        self.remaining = self.remaining.saturating_sub(1);
        if self.skims_from == Some(self.remaining) {
            (self.slicer, self.trace.head) = (None, self.trace.steps.len());
            self.nodes.fill(0..0);
        } else if self.slicer.is_none() && self.remaining <= TAIL && self.skims_from.is_none() {
            self.trace.tail = Some(self.trace.steps.len());
            self.slicer = Some(Slicer::new(self.program, state.calls().len()));
            self.is_object_alive = self.failure.object.is_some_and(|object| state.size_of(object).is_some());
        }
    }

    /// Notes what must be known even of the part of a run that is left out.
    fn skim(&mut self, id: EdgeId, written: Option<Value>, state: &State) {
        let edge = &self.program.edges[id];
        match (&edge.op, &edge.origin) {
            (Op::Call(call), _) if call.is_spawn => self.keep_spawn(call, state, None),
            (Op::Call(call), _) => self.depth += usize::from(self.program.functions[call.callee].span.is_some()),
            (Op::Violation(_), _) => {
                self.trace.tail = Some(self.trace.steps.len());
                self.keep_violation(id, state, None);
            }
            (_, Some(_)) if self.trace.steps.len() >= MOST_INPUT_STEPS => self.trace.lacks_inputs = true,
            (Op::Havoc { choice: Choice::Result(_), .. }, Some(origin)) => self.keep_input(id, origin, written, None),
            (_, Some(origin)) => self.keep_write(id, origin, written, state, None),
            _ => {}
        }
    }

    fn keep(&mut self, id: EdgeId, written: Option<Value>, state: &State) {
        let edge = &self.program.edges[id];
        let node = self.slicer.as_mut().map(|slicer| slicer.edge(id));
        self.causes.extend(node.filter(|_| self.is_in_cycle));
        self.follow_object(written, state, node);
        self.arrive(id);
        self.forget_overwritten(edge);
        match (&edge.op, &mut self.scopes) {
            (Op::Call(call), Some(scopes)) if !call.is_spawn => scopes.enter(call.callee),
            (op, Some(scopes)) => scopes.assign(op.targets()),
            _ => {}
        }
        match (&edge.op, &edge.origin) {
            (Op::Call(call), _) if call.is_spawn => self.keep_spawn(call, state, node),
            (Op::Call(call), _) => self.keep_call(id, call, state, node),
            (Op::Violation(_), _) => self.keep_violation(id, state, node),
            (Op::Havoc { .. }, Some(_)) if self.trace.lacks_inputs => {}
            (Op::Mark(Mark::LibraryCall { .. }), Some(_)) => self.library_calls.extend(node),
            (Op::Mark(Mark::LibraryReturn(result)), Some(origin)) => {
                self.keep_library_call(id, origin, result.as_ref().and_then(|result| state.peek(result)));
            }
            (Op::Free { .. } | Op::Copy { .. } | Op::Fill { .. }, Some(origin)) if origin.role == Role::Plain => {
                self.keep_effect(id, origin, state, node);
            }
            (_, Some(origin)) => {
                self.keep_input(id, origin, written, node);
                self.keep_write(id, origin, written, state, node);
                self.keep_branch(id, origin, node);
            }
            (_, None) => {}
        }
    }

    fn follow_object(&mut self, written: Option<Value>, state: &State, node: Option<Node>) {
        let Some(object) = self.failure.object else { return };
        let is_alive = state.size_of(object).is_some();
        let passes_it = self.is_cut && written.and_then(|value| value.as_pointer()?.object) == Some(object);
        if std::mem::replace(&mut self.is_object_alive, is_alive) != is_alive || passes_it {
            self.causes.extend(node);
        }
    }

    /// Gives the steps from `first` on the values that are in scope now.
    fn look(&mut self, first: usize, state: &State) {
        let (program, Some(scopes), Some(_)) = (self.program, &mut self.scopes, &self.slicer) else { return };
        for step in self.trace.steps[first..].iter_mut().filter(|step| step.is_described()) {
            let is_last = matches!(step.action, Action::Violation(_));
            let is_in_library = |call: &EdgeId| matches!(&program.edges[*call].op, Op::Call(call) if program.functions[call.callee].span.is_none());
            let at = match step.action {
                Action::Enter { callee, .. } => program.functions[callee].span.map(|span| (callee, span)),
                Action::Return { call, .. } => step.function.map(|caller| (caller, call)),
                _ => step.function.map(|function| (function, step.span)),
            };
            step.values =
                at.map(|at| scopes.look(state, at, state.calls().rev().take_while(is_in_library).count(), is_last));
        }
    }

    fn leave(&mut self, id: EdgeId, state: &State) {
        let edge = &self.program.edges[id];
        let Op::Call(call) = &edge.op else { return };
        let is_users = self.program.functions[call.callee].span.is_some();
        let node = self.slicer.as_mut().map(|slicer| slicer.returned(call));
        if let Some(scopes) = self.scopes.as_mut().filter(|_| node.is_some()) {
            scopes.leave();
            scopes.assign(&call.results);
        }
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
        match (library_function(self.program, id), result) {
            (Some(function), Some(value)) if INPUT_FUNCTIONS.contains(&function) => {
                self.library_calls.pop();
                self.trace.lacks_inputs |= self.slicer.is_none() && self.trace.steps.len() >= MOST_INPUT_STEPS;
                if !self.trace.lacks_inputs {
                    self.push(id, origin, Action::Input { function: function.into(), value }, node.flatten());
                    self.last_input = call.results.first().copied();
                }
            }
            (Some(_), _) if node.is_some() => self.keep_library_call(id, origin, result),
            _ => {}
        }
        if let Some(node) = node {
            self.keep_write(id, origin, result, state, node);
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

    fn keep_call(&mut self, id: EdgeId, call: &Call, state: &State, node: Option<Node>) {
        let callee = &self.program.functions[call.callee];
        self.library_calls.extend(library_function(self.program, id).and(node));
        let Some(definition) = callee.span else { return };
        let arguments = callee.own_parameters().iter().filter_map(|&parameter| {
            let variable = &self.program.variables[parameter];
            variable.declaration.filter(|_| !variable.name.starts_with('&'))?;
            Some((variable.name.clone(), state.value(parameter)?))
        });
        let arguments: Vec<_> = arguments.collect();
        arguments.iter().for_each(|&(_, value)| self.follow_object(Some(value), state, node));
        let first_character = Span { end: definition.start, ..definition };
        let uncalled = Origin { span: first_character, statement: first_character, role: Role::Plain };
        let origin = self.program.edges[id].origin.as_ref().unwrap_or(&uncalled);
        self.push(id, origin, Action::Enter { callee: call.callee, arguments }, node);
        (self.last_return, self.last_statement) = (None, None);
        self.depth += 1;
    }

    fn keep_spawn(&mut self, call: &Call, state: &State, node: Option<Node>) {
        let program = self.program;
        let creation = state.calls().rev().find_map(|id| Some((id, program.edges[id].origin.as_ref()?)));
        if let Some(((id, origin), number)) = creation.zip(state.peek(&call.arguments[0])) {
            self.push(id, origin, Action::Spawn(number.bits as u64 - 1), node);
        }
    }

    /// The step has all the nodes since the call began.
    fn keep_library_call(&mut self, id: EdgeId, origin: &Origin, result: Option<Value>) {
        let nodes = self.library_calls.pop().unwrap_or(0)..self.slicer.as_ref().map_or(0, Slicer::next_node);
        self.push(id, origin, Action::Effect { result, freed: None }, None);
        self.nodes.last_mut().into_iter().for_each(|last| *last = nodes.clone());
    }

    fn keep_effect(&mut self, id: EdgeId, origin: &Origin, state: &State, node: Option<Node>) {
        let is_repeated = |last: &Step| matches!(last.action, Action::Effect { .. }) && last.span == origin.span;
        match (&self.program.edges[id].op, self.nodes.last_mut(), node) {
            (Op::Free { pointer }, ..) => {
                let freed = state.peek(pointer).and_then(|pointer| pointer.as_pointer()?.object);
                self.push(id, origin, Action::Effect { result: None, freed }, node);
            }
            (_, Some(nodes), Some(node)) if self.trace.steps.last().is_some_and(is_repeated) => nodes.end = node + 1,
            _ if self.library_calls.is_empty() => {
                self.push(id, origin, Action::Effect { result: None, freed: None }, node)
            }
            _ => {}
        }
    }

    /// A violation within a library function stands at the call, and one at the end of the run at the last step.
    fn keep_violation(&mut self, id: EdgeId, state: &State, node: Option<Node>) {
        let program = self.program;
        let Op::Violation(label) = program.edges[id].op else { return };
        if let Some([first, _]) = state.threads().race().filter(|_| label == Label::NoDataRace) {
            let calls =
                state.threads().others().filter(|own| own.number == first.thread).flat_map(|own| own.calls().rev());
            let place =
                [first.edge].into_iter().chain(calls).find_map(|id| Some((id, program.edges[id].origin.as_ref()?)));
            self.trace.rival = place.map(|(id, origin)| Step {
                thread: first.thread - 1,
                ..self.step(id, origin, Action::Violation(label))
            });
        }
        let mut edges = [id].into_iter().chain(state.calls().rev());
        match edges.find_map(|id| Some((id, program.edges[id].origin.as_ref()?))) {
            Some((id, origin)) => self.push(id, origin, Action::Violation(label), node),
            None => {
                let entries =
                    program.edges.iter().filter(|edge| program.locations[edge.from].function == program.start);
                let mut definitions = entries.filter_map(|edge| match &edge.op {
                    Op::Call(call) => program.functions[call.callee].span,
                    _ => None,
                });
                if let Some(definition) = definitions.next_back() {
                    let span = Span { start: definition.end, ..definition };
                    self.push(id, &Origin { span, statement: span, role: Role::Plain }, Action::Violation(label), node);
                }
            }
        }
    }

    /// The frame that lost the block may be gone, so the step has the values of the one before.
    fn keep_loss(&mut self) {
        let Some(&edge) = self.failure.loss.iter().flat_map(|loss| &loss.stack).next() else { return };
        let Some(origin) = &self.program.edges[edge].origin else { return };
        let values = self.trace.steps.iter().rev().find_map(|step| step.values);
        self.push(edge, origin, Action::Violation(self.failure.violation.label), None);
        self.trace.steps.last_mut().into_iter().for_each(|last| last.values = values);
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

    fn keep_write(&mut self, id: EdgeId, origin: &Origin, written: Option<Value>, state: &State, node: Option<Node>) {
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
        let indexed = with_indices(target, &edge.op, state);
        self.push(id, origin, Action::Write { target: target.to_owned(), indexed, value: written, source }, node);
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
        self.trace.steps.push(self.step(edge, origin, action));
        self.nodes.push(node.map_or(0..0, |node| node..node + 1));
        self.last_input = None;
    }

    fn step(&self, edge: EdgeId, &Origin { span, statement, .. }: &Origin, action: Action) -> Step {
        let from = self.program.edges[edge].from;
        let function = Some(self.program.locations[from].function).filter(|&id| id != self.program.start);
        let (depth, thread) = (self.depth, self.thread);
        Step {
            action,
            edge,
            span,
            statement,
            function,
            depth,
            repeats: self.is_in_cycle,
            thread,
            is_relevant: false,
            values: None,
        }
    }
}
