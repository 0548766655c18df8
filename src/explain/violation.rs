//! Why a run fails, as a sanitizer would tell it.

use std::sync::Arc;

use serde::Serialize;

use super::fault::bytes;
use super::inputs::Describer;
use super::loss::Loss;
use super::termination::{Cycle, CycleFinder};
use super::threads::{Account, Turn};
use crate::kernel::check::CheckedCounterexample;
use crate::kernel::exec::{Ending, ObjectId, Observer, State, Value};
use crate::kernel::passes::{Fault, Faults};
use crate::kernel::program::{Choice, EdgeId, FunctionId, Mark, Op, Program, Span, Storage};
use crate::task::{Cancel, Label, Stop};

/// How many of the innermost calls are listed.
const MOST_CALLERS: usize = 32;

/// A failing run, and what goes wrong in it.
pub(crate) struct Failure {
    /// The program whose run it is. It has the edges of the instrumented one, and may lack some of its checks.
    pub program: Arc<Program>,
    pub counterexample: CheckedCounterexample,
    pub violation: Violation,
    pub fault: Fault,
    /// The object that the fault concerns.
    pub object: Option<ObjectId>,
    pub loss: Option<Loss>,
    pub cycle: Option<Cycle>,
}

/// How a run fails.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The kind of failure.
    #[serde(serialize_with = "as_text")]
    pub label: Label,
    /// Where it fails, in the user's own code.
    #[serde(flatten)]
    pub place: Place,
    /// What goes wrong there, with the values involved.
    pub message: String,
    /// How to state the intent, if the failure may rest on something that the user did not mean to allow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The calls that are open, and where the object was allocated and freed.
    pub notes: Vec<Note>,
    /// The run's arbitrary choices, in order; at most 10,000. Adjacent bytes of a buffer are one.
    pub inputs: Vec<Input>,
    /// Which thread runs when; at most 10,000 turns. Empty for a program without threads.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub schedule: Vec<Turn>,
}

/// A place in the source. Lines and columns count from 1; both are 0 in the model of a library function.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The path as it was given or included.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
    /// The function whose text holds it.
    pub function: String,
}

/// Another place that bears on a violation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// What happened there.
    pub message: String,
    /// Where.
    #[serde(flatten)]
    pub place: Place,
}

/// An arbitrary choice of a failing run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Input {
    /// Where the value comes from, such as `__VERIFIER_nondet_int()` or `uninitialised x`.
    pub source: String,
    /// What it is at once assigned to.
    pub variable: Option<String>,
    /// The value, as text.
    pub value: String,
    /// Where the run takes it.
    #[serde(flatten)]
    pub place: Place,
}

impl Place {
    pub(crate) fn new(program: &Program, span: Span, function: Option<FunctionId>) -> Self {
        let function = function.filter(|&function| function != program.start);
        Self {
            file: program.files[span.file].name.clone(),
            line: span.start.line,
            column: span.start.column,
            function: function.map(|function| program.functions[function].name.clone()).unwrap_or_default(),
        }
    }

    pub(crate) fn of_function(program: &Program, name: &str) -> Option<Self> {
        let (id, function) = program.functions.iter_enumerated().find(|(_, function)| function.name == name)?;
        Some(Self::new(program, function.span?, Some(id)))
    }

    /// An edge without a source of its own stands at the end of its function, if that has a text.
    pub(crate) fn of_edge(program: &Program, edge: EdgeId) -> Self {
        let id = program.locations[program.edges[edge].from].function;
        let end = program.functions[id].span.map(|span| Span { start: span.end, ..span });
        match program.edges[edge].origin.as_ref().map(|origin| origin.span).or(end) {
            Some(span) => Self::new(program, span, Some(id)),
            None if id == program.start => Self::default(),
            None => Self { function: program.functions[id].name.clone(), ..Self::default() },
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&match (self.line, self.function.as_str()) {
            (0, "") => "whole program".to_owned(),
            (0, function) => format!("{function}()"),
            (line, _) => format!("{}:{line}:{}", self.file, self.column),
        })
    }
}

impl Failure {
    pub fn explain(
        shared: Arc<Program>,
        faults: &Faults,
        entry: &Place,
        counterexample: CheckedCounterexample,
        cancel: &Cancel,
    ) -> Result<Self, Stop> {
        let (program, run) = (&*shared, &counterexample);
        let fault = faults.get(&run.edge()).ok_or(Stop::Internal("a violation has no check".into()))?;
        let mut ending = Scene { program, run, fault, has_allocation_failed: false, last_own: None, found: None };
        replay(program, run, &mut ending, cancel)?;
        let help = ending.help();
        let (mut message, object, mut stack) =
            ending.found.ok_or(Stop::Internal("a replay took another way".into()))?;
        let (mut notes, mut loss) = (Vec::new(), None);
        if let Some(object) = object {
            let mut life = Life { program, object, notes: &mut notes, is_alive: false };
            replay(program, run, &mut life, cancel)?;
            if *fault == Fault::Loss {
                loss = Loss::find(program, run, object, cancel)?;
            }
        }
        if let Some(Loss { stack: edges, .. }) = &loss {
            stack = edges.iter().take(1 + MOST_CALLERS).map(|&edge| Place::of_edge(program, edge)).collect();
        }
        let place = if stack.is_empty() { Place::of_edge(program, run.edge()) } else { stack.remove(0) };
        let callers = stack.into_iter().map(|place| Note { message: format!("called from {}", place.function), place });
        let mut describer = Describer::new(program);
        replay(program, run, &mut describer, cancel)?;
        let inputs = describer.finish().into_iter().map(|input| Input {
            source: input.source,
            variable: input.assigned_to,
            value: input.value,
            place: match program.edges[input.edge].op {
                Op::Havoc { choice: Choice::Parameter, .. } => entry.clone(),
                _ => Place::of_edge(program, input.edge),
            },
        });
        let mut finder = CycleFinder(program, None);
        if run.label() == Label::Termination {
            replay(program, run, &mut finder, cancel)?;
        }
        let cycle = finder.1;
        message.extend(
            cycle
                .iter()
                .filter(|cycle| cycle.condition != "1")
                .map(|cycle| format!(": it comes back to {}", cycle.condition)),
        );
        let mut threads = Account::new(program, run.edge());
        if program.has_threads || *fault == Fault::Threads {
            replay(program, run, &mut threads, cancel)?;
        }
        let (message, schedule) =
            (threads.message.unwrap_or(message), if program.has_threads { threads.schedule } else { Vec::new() });
        let (notes, inputs) = (callers.chain(notes).chain(threads.notes).collect(), inputs.collect());
        let violation = Violation { label: run.label(), place, message, help, notes, inputs, schedule };
        Ok(Self { program: shared, counterexample, violation, fault: fault.clone(), object, loss, cycle })
    }
}

pub(super) fn replay(
    program: &Program,
    run: &CheckedCounterexample,
    by: &mut impl Observer,
    cancel: &Cancel,
) -> Result<(), Stop> {
    if let Ending::Cancelled(stop) = run.replay(program, by, cancel).ending { Err(stop) } else { Ok(()) }
}

/// The edge and the open calls, innermost first, as far as they stand in the user's own files.
pub(super) fn own_edges(program: &Program, edge: EdgeId, state: &State) -> impl Iterator<Item = EdgeId> {
    std::iter::once(edge).chain(state.calls().rev()).filter(|&edge| is_own(program, edge))
}

pub(super) fn is_own(program: &Program, edge: EdgeId) -> bool {
    program.edges[edge].origin.as_ref().is_some_and(|origin| !program.files[origin.span.file].is_system)
}

/// Looks at the state in which the run fails.
pub(super) struct Scene<'a> {
    pub program: &'a Program,
    pub run: &'a CheckedCounterexample,
    pub fault: &'a Fault,
    has_allocation_failed: bool,
    last_own: Option<EdgeId>,
    /// What goes wrong, the object that it concerns, and the stack.
    found: Option<(String, Option<ObjectId>, Vec<Place>)>,
}

impl Scene<'_> {
    fn help(&self) -> Option<String> {
        Some(match self.fault {
            _ if self.has_allocation_failed => "an allocation fails in this run; if none can, say so with --malloc-never-fails",
            Fault::Uninitialised { .. } => {
                "if it stands for any input, say so with __VERIFIER_nondet_memory(buffer, size) or __VERIFIER_nondet_int() from <mc.h>"
            }
            _ => return None,
        }.into())
    }
}

impl Observer for Scene<'_> {
    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        self.has_allocation_failed |= matches!(self.program.edges[edge].op, Op::Mark(Mark::AllocationFailure));
        if edge == self.run.edge() {
            let mut stack: Vec<_> = own_edges(self.program, edge, state).take(1 + MOST_CALLERS).collect();
            stack.extend(self.last_own.filter(|_| stack.is_empty()));
            let (mut message, object) = self.describe(state).unwrap_or_else(|| (self.run.label().to_string(), None));
            let mut frames = std::iter::once(edge).chain(state.calls().rev());
            if let Some(library) = frames.by_ref().take_while(|&edge| !is_own(self.program, edge)).last() {
                let function = self.program.locations[self.program.edges[library].from].function;
                if function != self.program.start && !self.program.functions[function].name.starts_with("__mc_") {
                    message += &format!(", in {}()", self.program.functions[function].name);
                }
            }
            self.found =
                Some((message, object, stack.iter().map(|&edge| Place::of_edge(self.program, edge)).collect()));
        } else if matches!(self.fault, Fault::Leak | Fault::Loss) && is_own(self.program, edge) {
            self.last_own = Some(edge);
        }
    }
}

/// Notes where an object comes to be and where it dies.
struct Life<'a> {
    program: &'a Program,
    object: ObjectId,
    notes: &'a mut Vec<Note>,
    is_alive: bool,
}

impl Life<'_> {
    fn look(&mut self, edge: EdgeId, state: &State) {
        let size = state.size_of(self.object);
        if size.is_some() == std::mem::replace(&mut self.is_alive, size.is_some()) {
            return;
        }
        let site = &self.program.sites[self.object.site];
        let message = match (&site.storage, size) {
            (Storage::Heap | Storage::Alloca, Some(size)) => format!("the block of {} was allocated here", bytes(size)),
            (Storage::Heap, None) => "it was freed here".into(),
            (_, Some(_)) => format!("{} is declared here", site.name),
            (_, None) => "its lifetime ended here".into(),
        };
        let declared = site.declaration.filter(|_| size.is_some()).map(|id| &self.program.declarations[id]);
        let place = match declared {
            Some(declaration) => Some(Place::new(self.program, declaration.span, declaration.function)),
            None if matches!(site.storage, Storage::Static { .. }) => None,
            None if matches!(self.program.edges[edge].op, Op::Release { .. }) && !is_own(self.program, edge) => {
                Some(Place::of_edge(self.program, edge))
            }
            None => own_edges(self.program, edge, state).next().map(|edge| Place::of_edge(self.program, edge)),
        };
        self.notes.extend(place.map(|place| Note { message, place }));
    }
}

impl Observer for Life<'_> {
    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        self.look(edge, state);
    }

    fn returned(&mut self, call: EdgeId, state: &State) {
        self.look(call, state);
    }
}

fn as_text<S: serde::Serializer>(label: &Label, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(label)
}
