//! An operation that fails on an instance, and the words for it.

use super::instance::Instance;
use super::model::Duty;
use super::trial::Filler;
use super::{Subject, driver};
use crate::kernel::check::Counterexample;
use crate::kernel::exec::{Ending, Value};
use crate::kernel::program::{EdgeId, FunctionId, Halt, Op, Program};
use crate::task::{Cancel, Label, Stop};
use crate::verify::{Input, Note, Place, Violation};

pub(crate) struct Failure {
    pub operation: usize,
    /// Those after the root.
    pub arguments: Vec<u128>,
    pub before: Instance,
    /// As the operation left it, or as it was when the operation failed.
    pub after: Instance,
    pub(super) cause: Cause,
    /// The first edge that needed an arbitrary value.
    pub guess: Option<EdgeId>,
}

pub(super) enum Cause {
    /// A failing check, or undefined behaviour.
    Fault {
        edge: EdgeId,
        what: String,
    },
    Halt(EdgeId),
    /// The run passes the edge twice in one state.
    Repetition(EdgeId),
    Shape(String),
    Leak(String),
    /// The function returns 0 for a node, or fails in this way.
    Invariant {
        duty: Duty,
        node: usize,
        crash: Option<Box<Cause>>,
    },
}

impl Failure {
    /// Such as `insert(self, 3)`.
    pub fn call(&self, subject: &Subject) -> String {
        let arguments: String = self.arguments(subject).map(|(_, value)| format!(", {value}")).collect();
        format!("{}(self{arguments})", subject.model.operations[self.operation].callee.name)
    }

    /// Each with its parameter's name.
    fn arguments<'a>(&self, subject: &'a Subject) -> impl Iterator<Item = (&'a str, String)> {
        let pairs = subject.model.operations[self.operation].parameters.iter().zip(&self.arguments);
        pairs.map(|(parameter, &bits)| (&*parameter.name, Value { ty: parameter.ty, bits }.describe(&subject.program)))
    }

    pub fn has_returned(&self) -> bool {
        matches!(self.cause, Cause::Shape(_) | Cause::Leak(_) | Cause::Invariant { .. })
    }

    pub(super) fn explain(&self, subject: &Subject, cancel: &Cancel) -> Result<Violation, Stop> {
        let Subject { program, model, .. } = subject;
        let (call, operation) = (self.call(subject), definition(program, model.operations[self.operation].callee.id));
        let mut notes = Vec::new();
        let (label, place, message) = match &self.cause {
            Cause::Fault { .. } => {
                let violation = self.replay(subject, cancel)?;
                notes = violation.notes.into_iter().filter(|note| note.place.line > 0).collect();
                (violation.label, violation.place, violation.message)
            }
            &Cause::Halt(edge) => {
                let is_exit = matches!(program.edges[edge].op, Op::Halt(Halt::Exit));
                let message = format!(
                    "{call} {} the program; if that is how it reports an error, name the function with --error-function",
                    if is_exit { "exits" } else { "aborts" }
                );
                (Label::Termination, Place::of_edge(program, edge), message)
            }
            &Cause::Repetition(edge) => {
                let message = format!("{call} never ends: it comes back here in the same state");
                (Label::Termination, Place::of_edge(program, edge), message)
            }
            Cause::Shape(flaw) => (Label::Invariant, operation.clone(), format!("after {call}, {flaw}")),
            Cause::Leak(block) => {
                let message = format!("memory leak: after {call}, {block} is neither in the structure nor freed");
                (Label::ValidMemtrack, operation.clone(), message)
            }
            Cause::Invariant { duty, node, crash } => {
                let test = format!("{}({})", duty.callee.name, self.after.pointer(model, *node, duty.offset));
                let (place, message) = match crash.as_deref() {
                    Some(Cause::Fault { edge, what }) => {
                        (Place::of_edge(program, *edge), format!("it fails with {what}"))
                    }
                    Some(&(Cause::Halt(edge) | Cause::Repetition(edge))) => {
                        (Place::of_edge(program, edge), "it does not return".into())
                    }
                    _ => (definition(program, duty.callee.id), "it returns 0".into()),
                };
                notes.push(Note { message, place });
                (Label::Invariant, operation.clone(), format!("after {call}, {test} does not hold"))
            }
        };
        let guess = |edge| Note {
            message: "the run takes an uninitialised or arbitrary value here".into(),
            place: Place::of_edge(program, edge),
        };
        notes.extend(self.guess.map(guess));
        let input = |(name, value): (&str, _)| Input {
            source: format!("parameter {name}"),
            variable: Some(name.into()),
            value,
            place: operation.clone(),
        };
        Ok(Violation {
            label,
            place,
            message,
            help: None,
            notes,
            inputs: self.arguments(subject).map(input).collect(),
            schedule: Vec::new(),
        })
    }

    /// Runs the operation again as a whole program with all its checks, which tells the kind of fault.
    fn replay(&self, subject: &Subject, cancel: &Cancel) -> Result<Violation, Stop> {
        let (mut program, faults) = subject.with_all_checks.clone();
        driver::add_run(
            &mut program,
            &subject.model,
            &self.before,
            &subject.model.operations[self.operation],
            &self.arguments,
        );
        let found = Counterexample::find(&program, &mut Filler(&program), u64::MAX, cancel);
        let run = found.map_err(|ending: Ending| ending.into_stop(&program))?.check(&program, cancel)?;
        Ok(crate::explain::Failure::explain(program.into(), &faults, &Default::default(), run, cancel)?.violation)
    }
}

fn definition(program: &Program, function: FunctionId) -> Place {
    program.functions[function].span.map(|span| Place::new(program, span, Some(function))).unwrap_or_default()
}
