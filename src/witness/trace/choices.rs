//! The inputs of a run, as a harness needs them.

use indexmap::IndexMap;

use crate::cfa::{Choice, EdgeId, FunctionId, Op, Program, Storage};
use crate::exec::{Input, Request, Value};

/// Every input of the run, by what it takes to force it.
#[derive(Debug, Default)]
pub(in crate::witness) struct Choices {
    /// For each function without a body, its results in order, each with its number of repeats.
    pub results: IndexMap<String, Vec<(Value, u64)>>,
    /// The values of globals that the program never defines.
    pub externals: IndexMap<String, Value>,
    /// The entry function and its arguments.
    pub entry: Option<(FunctionId, Vec<Option<Value>>)>,
    /// What no definition can force, with the first edge that needed it.
    pub unforced: IndexMap<String, EdgeId>,
}

impl Choices {
    pub(super) fn add(&mut self, program: &Program, input: Input) {
        let unforced = match input.request {
            Request::Value { edge, .. } => {
                let Op::Havoc { target, choice } = &program.edges[edge].op else { return };
                let variable = &program.variables[*target];
                match choice {
                    Choice::Result(function) => return self.add_result(function, input.value),
                    Choice::Parameter => return,
                    Choice::External
                        if variable.function.is_none()
                            && program.locations[program.edges[edge].from].function == program.start =>
                    {
                        self.externals.insert(variable.name.clone(), input.value);
                        return;
                    }
                    Choice::External => "the value of a volatile object".to_owned(),
                    Choice::Uninitialised if variable.declaration.is_none() => "a missing return value".to_owned(),
                    Choice::Uninitialised => format!("the uninitialised variable `{}`", variable.name),
                    Choice::Library(function) | Choice::Approximation(function) => format!("what `{function}` does"),
                }
            }
            Request::InitialByte { object, .. } => match &program.sites[object.site] {
                site if site.storage == Storage::Heap => "uninitialised memory on the heap".to_owned(),
                site => format!("the uninitialised contents of `{}`", site.name),
            },
            Request::FilledByte { object, .. } => format!("arbitrary bytes in `{}`", program.sites[object.site].name),
            Request::Address(object) => format!("the address of `{}`", program.sites[object.site].name),
        };
        self.unforced.entry(unforced).or_insert(input.edge);
    }

    fn add_result(&mut self, function: &str, value: Value) {
        if !self.results.contains_key(function) {
            self.results.insert(function.to_owned(), Vec::new());
        }
        match self.results[function].last_mut() {
            Some((last, repeats)) if *last == value => *repeats += 1,
            _ => self.results[function].push((value, 1)),
        }
    }
}
