//! The inputs of a run, as a harness needs them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::kernel::exec::{Input, Request, Value};
use crate::kernel::program::{Choice, EdgeId, FunctionId, Op, Program, Storage};
use crate::witness::landmarks::{is_call_of, is_struct_result};

/// Functions of the C library that give an arbitrary result and do nothing else, so that a harness can replace them.
pub(super) const REPLACEABLE: [&str; 5] = ["rand", "random", "getchar", "getc", "fgetc"];
/// Those that a harness can make fail.
const ALLOCATORS: [&str; 3] = ["malloc", "calloc", "realloc"];
pub(in crate::witness) const FILL_FUNCTION: &str = "__VERIFIER_nondet_memory";

/// Every input of the run, by what it takes to force it.
#[derive(Debug, Default)]
pub(in crate::witness) struct Choices {
    /// For each function without a body, its results in order, each with its number of repeats.
    pub results: IndexMap<String, Vec<(Value, u64)>>,
    /// For each allocator that the program calls itself, whether each call fails.
    pub allocations: IndexMap<String, Vec<bool>>,
    /// The bytes other than 0 that [`FILL_FUNCTION`] writes, by the number of the call and the offset from its start.
    pub filled: BTreeMap<(usize, u64), u8>,
    /// The values of globals that the program never defines.
    pub externals: IndexMap<String, Value>,
    /// The entry function and its arguments.
    pub entry: Option<(FunctionId, Vec<Option<Value>>)>,
    /// What no definition can force, with the first edge that needed it.
    pub unforced: IndexMap<String, EdgeId>,
    /// For each execution of an edge that calls [`FILL_FUNCTION`], the number of the call and its first offset.
    fills: FxHashMap<EdgeId, Vec<(usize, u64)>>,
    fill_count: usize,
}

impl Choices {
    /// `place` is the edge of the user's that is under way.
    pub(super) fn add(&mut self, program: &Program, input: Input, place: EdgeId) {
        let unforced = match input.request {
            Request::Value { edge, .. } => match self.add_value(program, edge, input.value, place) {
                Some(unforced) => unforced,
                None => return,
            },
            Request::FilledByte { edge, occurrence, offset, .. }
                if let Some(&(call, start)) =
                    self.fills.get(&edge).and_then(|calls| calls.get(occurrence as usize)) =>
            {
                let byte = Some(input.value.bits as u8).filter(|&byte| byte != 0);
                return self.filled.extend(byte.map(|byte| ((call, offset.wrapping_sub(start)), byte)));
            }
            Request::FilledByte { object, .. } => format!("arbitrary bytes in `{}`", program.sites[object.site].name),
            Request::InitialByte { object, .. } => match &program.sites[object.site] {
                site if site.storage == Storage::Heap => "uninitialised memory on the heap".to_owned(),
                site => format!("the uninitialised contents of `{}`", site.name),
            },
            Request::Address(object) => format!("the address of `{}`", program.sites[object.site].name),
        };
        self.unforced.entry(unforced).or_insert(place);
    }

    /// Describes the value if it cannot be forced.
    fn add_value(&mut self, program: &Program, edge: EdgeId, value: Value, place: EdgeId) -> Option<String> {
        let Op::Havoc { target, choice } = &program.edges[edge].op else { return None };
        let variable = &program.variables[*target];
        let is_initial = program.locations[program.edges[edge].from].function == program.start;
        Some(match choice {
            Choice::Result(function) if is_struct_result(program, edge) => {
                format!("the struct that `{function}` returns")
            }
            Choice::Result(function) => {
                self.add_result(function, value);
                return None;
            }
            Choice::Library(function) if ALLOCATORS.contains(&&**function) => {
                let is_direct = program.edges[place]
                    .origin
                    .as_ref()
                    .is_some_and(|origin| is_call_of(program, origin.span, function));
                if is_direct {
                    self.allocations.entry(function.clone()).or_default().push(value.bits != 0);
                }
                return (!is_direct && value.bits != 0).then(|| format!("a failure of `{function}`"));
            }
            Choice::Parameter | Choice::Interference(_) => return None,
            Choice::External
                if is_initial && program.undefined.iter().any(|undefined| undefined.name == variable.name) =>
            {
                self.externals.insert(variable.name.clone(), value);
                return None;
            }
            Choice::External if is_initial => format!("the value of `{}`", variable.name),
            Choice::External => "the value of a volatile object".to_owned(),
            Choice::Uninitialised if variable.declaration.is_none() => "a missing return value".to_owned(),
            Choice::Uninitialised => format!("the uninitialised variable `{}`", variable.name),
            Choice::Library(function) | Choice::Approximation(function) => format!("what `{function}` does"),
        })
    }

    pub(super) fn add_result(&mut self, function: &str, value: Value) {
        if !self.results.contains_key(function) {
            self.results.insert(function.to_owned(), Vec::new());
        }
        match self.results[function].last_mut() {
            Some((last, repeats)) if *last == value => *repeats += 1,
            _ => self.results[function].push((value, 1)),
        }
    }

    /// The edge has filled memory with inputs, from this offset on.
    pub(super) fn add_fill(&mut self, program: &Program, edge: EdgeId, start: u64) {
        if program.edges[edge].origin.as_ref().is_some_and(|origin| is_call_of(program, origin.span, FILL_FUNCTION)) {
            self.fills.entry(edge).or_default().push((self.fill_count, start));
            self.fill_count += 1;
        }
    }
}
