//! One operation on one instance, run and judged on the interpreter. Every FALSE comes from here.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::driver::Action;
use super::failure::{Cause, Failure};
use super::instance::{Content, Instance, Node, node_name};
use super::model::{Duty, Field, Role, StructId};
use super::symbolic::Trail;
use super::{Subject, UNINITIALISED_BYTE};
use crate::kernel::exec::{Ending, Interpreter, ObjectId, Observer, Oracle, Pointer, Request, Snapshot, State, Value};
use crate::kernel::program::{Choice, EdgeId, Op, Program, Storage, Ty, scalar};
use crate::task::{Cancel, Stop};

pub(super) struct Bench<'a> {
    subject: &'a Subject,
    interpreter: Interpreter<'a>,
    cancel: &'a Cancel,
    /// Each node's object, by number.
    objects: IndexSet<ObjectId, FxBuildHasher>,
    /// The first edge of the trial that needed an arbitrary value.
    guess: Option<EdgeId>,
}

pub(super) enum Trial {
    Passed {
        /// No if the operation reported an error, or an assumption of it failed.
        has_returned: bool,
        trail: Trail,
        /// An edge that needed an arbitrary value, so that another run may differ.
        guess: Option<EdgeId>,
    },
    Failed(Box<Failure>),
    Undecided(Stop),
}

/// Why a call from outside gave no result.
enum Setback {
    Failed(Cause),
    Undecided(Stop),
}

/// Makes the choices that `harness.c` makes.
pub(super) struct Filler<'a>(pub &'a Program);

impl Oracle for Filler<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        let is_uninitialised = match request {
            Request::Value { edge, .. } => {
                matches!(self.0.edges[edge].op, Op::Havoc { choice: Choice::Uninitialised, .. })
            }
            Request::InitialByte { .. } | Request::FilledByte { .. } => true,
            Request::Address(_) => false,
        };
        Some(if is_uninitialised { u128::from_le_bytes([UNINITIALISED_BYTE; 16]) } else { 0 })
    }
}

struct Watcher<'a> {
    subject: &'a Subject,
    trail: Trail,
    last: Option<EdgeId>,
    guess: Option<EdgeId>,
}

impl Observer for Watcher<'_> {
    fn input(&mut self, input: crate::kernel::exec::Input) {
        self.guess.get_or_insert(input.edge);
    }

    fn edge(&mut self, edge: EdgeId, _: Option<Value>, _: &State) {
        if let Op::Assume { .. } = self.subject.program.edges[edge].op {
            self.trail.pass(edge);
        }
        self.subject.recorder.visit(&[edge]);
        self.last = Some(edge);
    }
}

/// Waits for a run to pass an edge in the state in which it first did so.
struct Repetition<'a> {
    program: &'a Program,
    first: Option<(EdgeId, Snapshot)>,
    is_found: bool,
}

impl Observer for Repetition<'_> {
    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        match &self.first {
            Some((first, snapshot)) => self.is_found = *first == edge && state.is_as(snapshot),
            None if self.program.edges[edge].origin.is_some() => self.first = Some((edge, state.snapshot())),
            None => {}
        }
    }

    fn has_seen_enough(&self) -> bool {
        self.is_found
    }
}

impl<'a> Bench<'a> {
    pub fn new(subject: &'a Subject, cancel: &'a Cancel) -> Self {
        Self {
            subject,
            interpreter: Interpreter::new(&subject.program),
            cancel,
            objects: IndexSet::default(),
            guess: None,
        }
    }

    /// Builds the instance, computes its ghost fields, and says whether the invariant holds of it.
    pub fn set_up(&mut self, instance: &mut Instance) -> Result<bool, Stop> {
        let Subject { program, model, .. } = self.subject;
        match self.interpreter.run(&mut Filler(program), &mut (), u64::MAX, self.cancel).ending {
            Ending::Finished => {}
            ending => return Err(ending.into_stop(program)),
        }
        (self.guess, self.objects) = (None, IndexSet::default());
        for node in &instance.nodes {
            let object = self.perform(Action::Allocate(node.ty), &[])?.and_then(|value| value.as_pointer()?.object);
            self.objects.extend(object);
        }
        for node in &instance.nodes {
            for (field, &content) in model.layouts[&node.ty].fields.iter().zip(&node.contents) {
                match content {
                    Content::Number(bits) => self.store(node.number, field, bits)?,
                    Content::Node { node: target, offset } => {
                        self.store(node.number, field, self.address(target, offset))?
                    }
                    Content::Null => self.store(node.number, field, 0)?,
                    _ => {}
                }
            }
        }
        match self.check_invariants(instance) {
            Ok(()) => Ok(true),
            Err(Setback::Failed(_)) => Ok(false),
            Err(Setback::Undecided(stop)) => Err(stop),
        }
    }

    pub fn try_out(&mut self, mut before: Instance, operation: usize, arguments: Vec<u128>) -> Result<Trial, Stop> {
        if !self.set_up(&mut before)? {
            return Err(Stop::Internal("the interpreter finds an instance of the search space invalid".into()));
        }
        let Subject { model, errors, .. } = self.subject;
        let callee = &model.operations[operation].callee;
        let inputs: Vec<_> = [self.address(0, 0)].into_iter().chain(arguments.iter().copied()).collect();
        let (ending, Watcher { trail, last, .. }) = self.run(Action::Call(callee.id), &inputs);
        let mut after = None;
        let result = match ending {
            None => self.check_result(&before, operation, &mut after).map(|()| true),
            Some(Ending::AssumptionFailed(_)) => Ok(false),
            Some(Ending::Finished) if last.is_some_and(|edge| errors.contains(&edge)) => Ok(false),
            Some(ending) => Err(self.setback(ending, last, &callee.name)),
        };
        self.cancel.check()?;
        Ok(match result {
            Ok(has_returned) => Trial::Passed { has_returned, trail, guess: self.guess },
            Err(Setback::Undecided(stop)) => Trial::Undecided(stop),
            Err(Setback::Failed(cause)) => {
                let after = after.unwrap_or_else(|| self.read_structure(&before).0);
                Trial::Failed(Box::new(Failure { operation, arguments, before, after, cause, guess: self.guess }))
            }
        })
    }

    fn check_result(
        &mut self,
        before: &Instance,
        operation: usize,
        after: &mut Option<Instance>,
    ) -> Result<(), Setback> {
        let (instance, flaw) = self.read_structure(before);
        let instance = after.insert(instance);
        if let Some(flaw) = flaw {
            return Err(Setback::Failed(Cause::Shape(flaw)));
        }
        self.check_invariants(instance)?;
        let Subject { program, model, .. } = self.subject;
        let number = |object: &ObjectId| self.objects.get_index_of(object);
        let is_lost = |object: &ObjectId| number(object).is_none_or(|number| instance.node(number).is_none());
        let callee = &model.operations[operation].callee;
        match model.forbids_leaks.then(|| self.interpreter.state().heap_blocks().find(is_lost)).flatten() {
            Some(_) if callee.result == Some(Ty::Pointer) || has_global_pointers(program) => Err(Setback::Undecided(
                Stop::Unsupported(format!("whether a result or a global holds a block that {} drops", callee.name)),
            )),
            Some(object) => Err(Setback::Failed(Cause::Leak(number(&object).map_or("a new block".into(), node_name)))),
            None => Ok(()),
        }
    }

    /// Computes the ghost fields, from the leaves up, and then calls the invariants.
    fn check_invariants(&mut self, instance: &mut Instance) -> Result<(), Setback> {
        let model = &self.subject.model;
        for node in instance.nodes.iter_mut().rev() {
            let layout = &model.layouts[&node.ty];
            for (index, duty) in &layout.ghosts {
                let (field, Value { ty, bits }) = (&layout.fields[*index], self.ask(duty, node.number)?);
                let is_bool = field.role == Role::Ghost { is_bool: true };
                let bits = if is_bool { (bits != 0).into() } else { scalar::cast(ty, field.ty, bits).unwrap_or(0) };
                self.store(node.number, field, bits).map_err(Setback::Undecided)?;
                node.contents[*index] = Content::Number(bits);
            }
        }
        let local = instance
            .nodes
            .iter()
            .flat_map(|node| model.layouts[&node.ty].invariants.iter().map(|duty| (duty, node.number)));
        for (duty, node) in local.chain(model.invariants.iter().map(|duty| (duty, 0))) {
            if self.ask(duty, node)?.bits == 0 {
                return Err(Setback::Failed(Cause::Invariant { duty: duty.clone(), node, crash: None }));
            }
        }
        Ok(())
    }

    fn ask(&mut self, duty: &Duty, node: usize) -> Result<Value, Setback> {
        let action = Action::Ask(duty.callee.id);
        let (ending, Watcher { last, .. }) = self.run(action, &[self.address(node, duty.offset)]);
        let crash = match ending.map(|ending| self.setback(ending, last, &duty.callee.name)) {
            None => {
                return self.output(action).ok_or(Setback::Undecided(Stop::Internal("a call has no result".into())));
            }
            Some(Setback::Failed(cause)) => Some(Box::new(cause)),
            Some(undecided) => return Err(undecided),
        };
        Err(Setback::Failed(Cause::Invariant { duty: duty.clone(), node, crash }))
    }

    fn setback(&mut self, ending: Ending, last: Option<EdgeId>, function: &str) -> Setback {
        let (program, limit) = (&self.subject.program, self.subject.step_limit);
        Setback::Failed(match (ending, last) {
            (Ending::Violation { edge, label }, _) => Cause::Fault { edge, what: format!("a violation of {label}") },
            (Ending::Undefined { edge, what }, _) => Cause::Fault { edge, what },
            (Ending::Finished, Some(edge)) | (Ending::AssumptionFailed(edge), _) => Cause::Halt(edge),
            (Ending::OutOfSteps, _) => {
                let mut repetition = Repetition { program, first: None, is_found: false };
                self.interpreter.resume(&mut Filler(program), &mut repetition, 2 * limit, self.cancel);
                match repetition.first.filter(|_| repetition.is_found) {
                    Some((edge, _)) => Cause::Repetition(edge),
                    None => {
                        let reason = format!("{function} does not end within the limit of {limit} steps");
                        return Setback::Undecided(Stop::Incomplete(reason));
                    }
                }
            }
            (ending, _) => return Setback::Undecided(ending.into_stop(program)),
        })
    }

    /// The structure as it is now, and the first thing that keeps it from being a tree with sound links.
    fn read_structure(&mut self, before: &Instance) -> (Instance, Option<String>) {
        let model = &self.subject.model;
        let (mut instance, mut flaws) = (Instance { nodes: Vec::new() }, Vec::new());
        if self.interpreter.state().size_of(self.objects[0]).is_none() {
            return (instance, Some("the root is freed".into()));
        }
        let mut waiting = vec![(0, before.nodes[0].ty)];
        let mut owned = vec![0];
        while let Some((number, ty)) = waiting.pop() {
            let earlier = waiting.len();
            for (_, field, target) in model.layouts[&ty].owners() {
                let name = || format!("{}->{}", node_name(number), field.path);
                match self.adopt(number, field, target) {
                    Ok(None) => {}
                    Ok(Some(node)) if owned.contains(&node) => flaws.push(format!(
                        "the owning pointers no longer form a tree: {} leads to {}, which has another owner",
                        name(),
                        node_name(node)
                    )),
                    Ok(Some(node)) => {
                        owned.push(node);
                        waiting.insert(earlier, (node, target));
                    }
                    Err(flaw) => flaws.push(format!("the owning pointer {} {flaw}", name())),
                }
            }
            instance.nodes.push(Node { number, ty, contents: Vec::new() });
        }
        for node in &mut instance.nodes {
            node.contents = model.layouts[&node.ty].fields.iter().map(|field| self.read(node.number, field)).collect();
        }
        for node in &instance.nodes {
            for (field, &content) in model.layouts[&node.ty].fields.iter().zip(&node.contents) {
                let Role::Link(ty) = field.role else { continue };
                let is_part =
                    |node, offset| instance.node(node).is_some_and(|node| model.layouts[&node.ty].has_part(ty, offset));
                let flaw = match content {
                    Content::Null => continue,
                    Content::Node { node, offset } if is_part(node, offset) => continue,
                    Content::Freed { .. } => "leads to a freed node",
                    Content::Uninitialised => "is uninitialised",
                    _ => "leads to no node of the structure",
                };
                flaws.push(format!("the link {}->{} {flaw}", node_name(node.number), field.path));
            }
        }
        (instance, flaws.into_iter().next())
    }

    /// The number of the node that an owning pointer leads to. A new node gets the next one.
    fn adopt(&mut self, owner: usize, field: &Field, target: StructId) -> Result<Option<usize>, &'static str> {
        let Subject { program, model, .. } = self.subject;
        match self.peek(owner, field).and_then(Value::as_pointer).ok_or("is uninitialised")? {
            Pointer { object: None, offset: 0 } => Ok(None),
            Pointer { object: Some(object), offset: 0 } if program.sites[object.site].storage == Storage::Heap => {
                let size = self.interpreter.state().size_of(object).ok_or("leads to a freed node")?;
                let fits = size >= model.layouts[&target].size;
                if fits {
                    Ok(Some(self.objects.insert_full(object).0))
                } else {
                    Err("leads to a block that is too small")
                }
            }
            _ => Err("leads to no heap block of its own"),
        }
    }

    fn peek(&self, node: usize, field: &Field) -> Option<Value> {
        self.interpreter
            .state()
            .peek_memory(Pointer { object: Some(self.objects[node]), offset: field.offset }, field.ty)
    }

    fn read(&self, node: usize, field: &Field) -> Content {
        let Some(value) = self.peek(node, field) else { return Content::Uninitialised };
        let Some(Pointer { object, offset }) = value.as_pointer() else { return Content::Number(value.bits) };
        let Some(object) = object else { return if offset == 0 { Content::Null } else { Content::Elsewhere } };
        match (self.interpreter.state().size_of(object), self.objects.get_index_of(&object)) {
            (None, node) => Content::Freed { node },
            (Some(_), Some(node)) => Content::Node { node, offset },
            (Some(_), None) => Content::Elsewhere,
        }
    }

    fn address(&self, node: usize, offset: u64) -> u128 {
        Pointer { object: Some(self.objects[node]), offset }.pack()
    }

    fn store(&mut self, node: usize, field: &Field, bits: u128) -> Result<(), Stop> {
        self.perform(Action::Store(field.ty), &[self.address(node, field.offset), bits]).map(drop)
    }

    /// For an action that cannot fail.
    fn perform(&mut self, action: Action, inputs: &[u128]) -> Result<Option<Value>, Stop> {
        self.run(action, inputs)
            .0
            .map_or(Ok(self.output(action)), |ending| Err(ending.into_stop(&self.subject.program)))
    }

    fn output(&self, action: Action) -> Option<Value> {
        self.interpreter.state().value(self.subject.stubs[&action].output?)
    }

    /// The ending is `None` if the action came to its end.
    fn run(&mut self, action: Action, inputs: &[u128]) -> (Option<Ending>, Watcher<'a>) {
        let (program, stub) = (&self.subject.program, &self.subject.stubs[&action]);
        let mut watcher = Watcher { subject: self.subject, trail: Trail::default(), last: None, guess: None };
        self.interpreter.jump(stub.entry, stub.inputs.iter().copied().zip(inputs.iter().copied()));
        let ending =
            self.interpreter.resume(&mut Filler(program), &mut watcher, self.subject.step_limit, self.cancel).ending;
        self.guess = self.guess.or(watcher.guess);
        let is_done = ending == Ending::Finished && self.interpreter.state().calls().len() == 0;
        ((!is_done).then_some(ending), watcher)
    }
}

fn has_global_pointers(program: &Program) -> bool {
    program.variables.iter().any(|variable| variable.function.is_none() && variable.ty == Ty::Pointer)
        || program.sites.iter().any(|site| matches!(site.storage, Storage::Static { read_only: false, size: 4.., .. }))
}
