//! The inputs of a run, as a harness needs them.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::library::{Block, Library};
use crate::explain::Failure;
use crate::kernel::exec::{Access, Input, ObjectId, Observer, Request, State, Value};
use crate::kernel::frontend::MAKE_ARGUMENT;
use crate::kernel::passes::Fault;
use crate::kernel::program::{Call, Choice, EdgeId, FunctionId, Mark, Op, Program, Storage, Ty};
use crate::task::Cancel;
use crate::witness::landmarks::{is_call_of, is_struct_result, library_function};

/// The lowering makes their choice to fail an edge of the caller's.
const INLINE_ALLOCATORS: [&str; 2] = ["malloc", "calloc"];
/// The real function serves unless one of these is to fail.
const ALLOCATORS: [&str; 4] = ["malloc", "calloc", "realloc", "reallocarray"];
const MOST_VOLATILE_READS: usize = 100_000;
pub(in crate::witness) const FILL_FUNCTION: &str = "__VERIFIER_nondet_memory";

/// Every input of the run, by what it takes to force it.
#[derive(Debug, Default)]
pub(crate) struct Choices {
    /// For each function without a body, its results in order, each with its number of repeats.
    pub(in crate::witness) results: IndexMap<String, Vec<(Value, u64)>>,
    /// For a run that never ends, how many of each function's results come before its cycle.
    pub(in crate::witness) stem: Option<FxHashMap<String, usize>>,
    pub(in crate::witness) library: Library,
    /// The bytes other than 0 that [`FILL_FUNCTION`] writes, by the number of the call and the offset from its start.
    pub(in crate::witness) filled: BTreeMap<(usize, u64), u8>,
    /// The values of globals that the program never defines.
    pub(in crate::witness) externals: IndexMap<String, Value>,
    /// The bytes of those that live in memory, by their offsets.
    pub(in crate::witness) external_bytes: IndexMap<String, BTreeMap<u64, u8>>,
    /// What each read of a volatile object that changes by itself gave, if the run used it.
    pub(in crate::witness) volatile_reads: Vec<Option<Value>>,
    /// The entry function and its arguments.
    pub(in crate::witness) entry: Option<(FunctionId, Vec<Option<Value>>)>,
    /// The strings of `argv` that the run looks at, each with its index.
    pub(in crate::witness) command_line: IndexMap<ObjectId, (u64, Block)>,
    /// What no definition can force, with the first edge that needed it.
    unforced: IndexMap<String, EdgeId>,
}

struct Recording<'p> {
    program: &'p Program,
    fault: &'p Fault,
    /// The step at which the run's cycle begins.
    cycle: Option<u64>,
    choices: Choices,
    /// For each execution of an edge that fills memory, the number of the call of [`FILL_FUNCTION`] if it is one, and
    /// the first offset.
    fills: FxHashMap<EdgeId, Vec<Option<(usize, u64)>>>,
    fill_count: usize,
    /// For each execution of a volatile read, its position among all.
    volatile_reads: FxHashMap<EdgeId, Vec<usize>>,
    written_offset: u64,
    /// The index of the string of `argv` that is being made.
    argument: Option<u64>,
    /// The last edge that has a place in the source.
    place: Option<EdgeId>,
}

impl Choices {
    pub fn record(Failure { program, counterexample, fault, cycle, .. }: &Failure) -> Self {
        let (choices, fills, fill_count, volatile_reads, written_offset, argument, place) = Default::default();
        let mut recording = Recording {
            program,
            fault,
            cycle: cycle.as_ref().map(|cycle| cycle.start),
            choices,
            fills,
            fill_count,
            volatile_reads,
            written_offset,
            argument,
            place,
        };
        counterexample.replay(program, &mut recording, &Cancel::default());
        recording.choices
    }

    /// The inputs that a harness cannot force, each with the place that first needed it.
    pub fn unforced_inputs(&self, program: &Program) -> Vec<String> {
        let calls = self.library.unforced.iter().map(|(function, edge)| (format!("what `{function}` does"), edge));
        let all = self.unforced.iter().map(|(what, edge)| (what.clone(), edge)).chain(calls);
        all.map(|(what, &edge)| format!("{what} ({})", program.place(edge))).collect()
    }

    fn add_result(&mut self, function: &str, value: Value) {
        if !self.results.contains_key(function) {
            self.results.insert(function.to_owned(), Vec::new());
        }
        let begins_cycle =
            self.stem.as_ref().is_some_and(|stem| stem.get(function) == Some(&self.results[function].len()));
        match self.results[function].last_mut() {
            Some((last, repeats)) if *last == value && !begins_cycle => *repeats += 1,
            _ => self.results[function].push((value, 1)),
        }
    }
}

impl Observer for Recording<'_> {
    fn input(&mut self, input: Input) {
        let (program, byte) = (self.program, input.value.bits as u8);
        let unforced = match input.request {
            Request::Value { edge, occurrence }
                if let Some(&position) =
                    self.volatile_reads.get(&edge).and_then(|all| all.get(occurrence as usize)) =>
            {
                return self.choices.volatile_reads[position] = Some(input.value);
            }
            Request::FilledByte { edge, object, offset, .. }
                if let name = &program.sites[object.site].name
                    && program.locations[program.edges[edge].from].function == program.start
                    && program.undefined.iter().any(|undefined| undefined.name == *name) =>
            {
                return self.choices.external_bytes.entry(name.clone()).or_default().extend([(offset, byte)]);
            }
            Request::Value { edge, .. } => match self.add_value(edge, input.value) {
                Some(unforced) => unforced,
                None => return,
            },
            Request::FilledByte { edge, occurrence, offset, .. }
                if let Some(&Some((call, start))) =
                    self.fills.get(&edge).and_then(|calls| calls.get(occurrence as usize)) =>
            {
                return self.choices.filled.extend((byte != 0).then_some(((call, offset.wrapping_sub(start)), byte)));
            }
            Request::InitialByte { object, offset }
                if let Some((_, string)) = self.choices.command_line.get_mut(&object) =>
            {
                return string.bytes.extend([(offset, byte)]);
            }
            Request::InitialByte { object, .. } if program.sites[object.site].storage == Storage::Heap => {
                "uninitialised memory on the heap".to_owned()
            }
            _ if self.choices.library.takes_byte(input) => return,
            Request::FilledByte { object, .. } => format!("arbitrary bytes in `{}`", program.sites[object.site].name),
            Request::InitialByte { object, .. } => {
                format!("the uninitialised contents of `{}`", program.sites[object.site].name)
            }
            Request::Address(object) => format!("the address of `{}`", program.sites[object.site].name),
        };
        let place = self.place.filter(|_| program.edges[input.edge].origin.is_none()).unwrap_or(input.edge);
        self.choices.unforced.entry(unforced).or_insert(place);
    }

    fn access(&mut self, access: Access, object: ObjectId, bytes: Range<u64>) {
        if access == Access::Write {
            self.written_offset = bytes.start;
            self.choices.library.note_write(object, bytes);
        }
    }

    #[inline]
    fn edge(&mut self, id: EdgeId, written: Option<Value>, state: &State) {
        let (program, library) = (self.program, &mut self.choices.library);
        self.place = program.edges[id].origin.as_ref().map(|_| id).or(self.place);
        match &program.edges[id].op {
            Op::Call(call) => self.enter(id, call, state),
            Op::Mark(Mark::LibraryCall { function, arguments }) if is_in_source(program, id) => {
                library.begin(function, id, arguments.iter().map(|argument| state.peek(argument)));
            }
            Op::Mark(Mark::LibraryReturn(result)) if is_in_source(program, id) => {
                library.end(program, result.as_ref().and_then(|result| state.peek(result)), state);
            }
            Op::Havoc { choice: Choice::Library(function), .. }
                if INLINE_ALLOCATORS.contains(&&**function) && is_in_source(program, id) =>
            {
                self.try_allocation(id, function, written.is_some_and(|fails| fails.bits != 0), state);
            }
            Op::Allocate { .. } if let Some(object) = written.and_then(|start| start.as_pointer()?.object) => {
                let string =
                    |index| (index, Block { size: state.size_of(object).unwrap_or(1), bytes: BTreeMap::new() });
                match self.argument {
                    Some(index) => self.choices.command_line.extend([(object, string(index))]),
                    None => library.note_object(object),
                }
            }
            Op::Havoc { target, choice: Choice::External }
                if program.variables[*target].declaration.is_none()
                    && self.choices.volatile_reads.len() < MOST_VOLATILE_READS =>
            {
                self.volatile_reads.entry(id).or_default().push(self.choices.volatile_reads.len());
                self.choices.volatile_reads.push(None);
            }
            Op::Fill { byte: None, .. } => self.fill(id),
            Op::Violation(_) => {
                let access = if let Fault::Access { pointer, .. } = self.fault { state.peek(pointer) } else { None };
                library.fail(program, access.and_then(Value::as_pointer), state);
            }
            _ => {}
        }
    }

    fn iteration(&mut self, _: EdgeId, steps: u64, _: Option<u64>, _: &State) {
        if self.cycle == Some(steps) {
            self.choices.stem =
                Some(self.choices.results.iter().map(|(function, own)| (function.clone(), own.len())).collect());
        }
    }

    fn returned(&mut self, id: EdgeId, state: &State) {
        let Op::Call(call) = &self.program.edges[id].op else { return };
        let callee = &self.program.functions[call.callee];
        self.argument.take_if(|_| callee.name == MAKE_ARGUMENT);
        if replayed_function(self.program, id).is_some() {
            let result = self.program.result_of(call).and_then(|result| state.value(result));
            self.choices.library.end(self.program, result, state);
        }
    }
}

impl Recording<'_> {
    fn enter(&mut self, id: EdgeId, call: &Call, state: &State) {
        let (program, callee) = (self.program, &self.program.functions[call.callee]);
        let mut arguments = callee.own_parameters().iter().map(|&parameter| state.value(parameter));
        if let Some(function) = replayed_function(program, id) {
            self.choices.library.begin(function, id, arguments);
        } else if callee.name == MAKE_ARGUMENT {
            self.argument = arguments.next().flatten().map(|index| index.bits as u64);
        } else if callee.span.is_some() && program.locations[program.edges[id].from].function == program.start {
            self.choices.entry = Some((call.callee, arguments.collect()));
        } else if callee.span.is_some() {
            self.choices.library.note_callback();
        }
    }

    fn try_allocation(&mut self, id: EdgeId, function: &str, fails: bool, state: &State) {
        self.choices.library.begin(function, id, std::iter::empty());
        if fails {
            self.choices.library.note_choice();
        }
        self.choices.library.end(self.program, Some(Value { ty: Ty::Pointer, bits: 0 }), state);
    }

    fn fill(&mut self, id: EdgeId) {
        let origin = self.program.edges[id].origin.as_ref();
        let is_call = origin.is_some_and(|origin| is_call_of(self.program, origin.span, FILL_FUNCTION));
        let executions = self.fills.entry(id).or_default();
        if !is_call {
            self.choices.library.note_fill(id, executions.len() as u64);
        }
        executions.push(is_call.then_some((self.fill_count, self.written_offset)));
        self.fill_count += usize::from(is_call);
    }

    /// Describes the value if it cannot be forced.
    fn add_value(&mut self, edge: EdgeId, value: Value) -> Option<String> {
        let program = self.program;
        let Op::Havoc { target, choice } = &program.edges[edge].op else { return None };
        let variable = &program.variables[*target];
        let is_initial = program.locations[program.edges[edge].from].function == program.start;
        Some(match choice {
            Choice::Result(function) if is_struct_result(program, edge) => {
                format!("the struct that `{function}` returns")
            }
            Choice::Result(function) => {
                self.choices.add_result(function, value);
                return None;
            }
            Choice::Library(function)
                if ALLOCATORS.contains(&&**function) && (value.bits == 0 || is_in_source(program, edge)) =>
            {
                return None;
            }
            Choice::Library(_) if self.argument.is_some() => return None,
            // The harness forces whom a signal wakes, and when.
            Choice::Library(_)
                if matches!(
                    &*program.functions[program.locations[program.edges[edge].from].function].name,
                    "pthread_cond_signal" | "__mc_wait_for_condition"
                ) =>
            {
                return None;
            }
            Choice::Library(_) if self.choices.library.is_running() => {
                self.choices.library.note_choice();
                return None;
            }
            Choice::Parameter | Choice::Interference(_) => return None,
            Choice::External
                if is_initial && program.undefined.iter().any(|undefined| undefined.name == variable.name) =>
            {
                self.choices.externals.insert(variable.name.clone(), value);
                return None;
            }
            Choice::External if is_initial => format!("the value of `{}`", variable.name),
            Choice::External => "the value of a volatile object".to_owned(),
            Choice::Uninitialised if variable.declaration.is_none() => "a missing return value".to_owned(),
            Choice::Uninitialised => format!("the uninitialised variable `{}`", variable.name),
            Choice::Library(function) | Choice::Approximation(function) => format!("what `{function}` does"),
        })
    }
}

/// The harness deals with the functions of threads in a way of its own.
fn replayed_function(program: &Program, edge: EdgeId) -> Option<&str> {
    library_function(program, edge).filter(|function| !is_for_threads(function))
}

fn is_for_threads(function: &str) -> bool {
    ["pthread_", "sem_", "thrd_", "mtx_", "cnd_", "tss_", "call_once"].iter().any(|prefix| function.starts_with(prefix))
}

fn is_in_source(program: &Program, edge: EdgeId) -> bool {
    program.edges[edge].origin.is_some()
}
