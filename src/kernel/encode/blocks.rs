//! Blocks: the paths from one cut point to the next.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::executor::{Executor, Policy};
use super::stacks::StackId;
use super::{Choice, Encoding, State, SummaryUse, Walk};
use crate::kernel::logic::Term;
use crate::kernel::program::{EdgeId, Expr, FunctionId, LocId};
use crate::task::Stop;

const MOST_ROUTES: usize = 10_000;

/// Where a block begins or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Point {
    /// The beginning of a procedure, which is the start function or one that is summarised.
    Entry(FunctionId),
    At(StackId, LocId),
    /// Where a summarised function returns.
    Exit(FunctionId),
    /// A violation, or something that is not supported.
    Error,
    /// Past the bound on loops or recursion.
    Beyond,
}

/// A point in terms of the program alone, so that it means the same to another encoding.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PortablePoint {
    Entry(u32),
    /// The calls are those that are inlined, the innermost first.
    At {
        location: u32,
        calls: Vec<u32>,
    },
    Exit(u32),
    Sink,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cuts {
    #[default]
    LoopHeads,
    /// At loop heads too, with a block for each path.
    Paths,
    EveryLocation,
}

/// How a program is cut into blocks. Every view allows all its runs, or leads to [`Point::Beyond`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct View {
    pub cuts: Cuts,
    /// The numbers of the functions whose calls go through summaries. All others are inlined.
    pub summarised: BTreeSet<u32>,
    /// How many activations an inlined function may have below its innermost one.
    pub depth: u32,
}

/// What becomes of the runs that leave one point.
#[derive(Default)]
pub(crate) struct Exits {
    /// Where some paths end, when they are taken, the state after them, and the edges if paths are not merged.
    pub blocks: Vec<(Point, Term, State, Vec<EdgeId>)>,
    pub choices: Vec<Choice>,
    pub calls: Vec<SummaryUse>,
    pub edges: Vec<EdgeId>,
}

impl Encoding<'_> {
    /// `known` has the slots whose values are known at the point.
    pub fn exits(&self, view: &View, point: Point, known: &State) -> Result<Exits, Stop> {
        let (mut executor, mut known) = (Executor::new(self, Policy::Cut(view)), known.clone());
        let (stack, location) = match point {
            Point::At(stack, location) => (stack, location),
            Point::Entry(function) => (executor.begin(&mut known, function), self.program.functions[function].entry),
            Point::Exit(_) | Point::Error | Point::Beyond => return Ok(Exits::default()),
        };
        let mut blocks = Vec::new();
        executor.walk = (view.cuts != Cuts::LoopHeads).then(|| Walk::new(&|_, _| Ok([true; 2])));
        loop {
            // Paths number their inputs alike as far as they agree, so they exclude one another as merged blocks do.
            executor.inputs = 0;
            let ends = executor.run(stack, location, known.clone())?;
            let route = executor.walk.as_ref().map_or(&[][..], |walk| &walk.edges);
            blocks.extend(ends.into_iter().map(|(point, guard, state)| (point, guard, state, route.to_vec())));
            executor.walk = executor.walk.and_then(Walk::turn_back);
            if executor.walk.is_none() {
                break;
            } else if blocks.len() >= MOST_ROUTES {
                return Err(Stop::Incomplete(format!(
                    "more than {MOST_ROUTES} paths lead from one loop head to the next"
                )));
            }
        }
        let Executor { mut choices, calls, visited, .. } = executor;
        if view.cuts != Cuts::LoopHeads {
            choices = choices.into_iter().unique().collect();
        }
        Ok(Exits { blocks, choices, calls, edges: visited.into_iter().sorted_unstable().dedup().collect() })
    }

    /// The value of an expression at a point. Inputs in it stand for undefined results.
    pub fn value_at(&self, point: Point, known: &State, expression: &Expr) -> Term {
        let view = View::default();
        let mut executor = Executor::new(self, Policy::Cut(&view));
        if let Point::At(stack, _) = point {
            executor.activation = self.top(stack).activation;
        }
        executor.evaluate(known, expression).bits
    }

    /// `None` for a sink.
    pub fn procedure_of(&self, point: Point) -> Option<FunctionId> {
        match point {
            Point::Entry(function) | Point::Exit(function) => Some(function),
            Point::At(stack, _) => self.frames(stack).last().map(|frame| frame.function),
            Point::Error | Point::Beyond => None,
        }
    }

    /// `None` for a sink.
    pub fn location_of(&self, point: Point) -> Option<LocId> {
        match point {
            Point::Entry(function) => Some(self.program.functions[function].entry),
            Point::At(_, location) => Some(location),
            Point::Exit(function) => Some(self.program.functions[function].exit),
            Point::Error | Point::Beyond => None,
        }
    }

    pub fn portable(&self, point: Point) -> PortablePoint {
        match point {
            Point::Entry(function) => PortablePoint::Entry(function.raw()),
            Point::At(stack, location) => PortablePoint::At {
                location: location.raw(),
                calls: self.frames(stack).filter_map(|frame| Some(frame.caller?.1.raw())).collect(),
            },
            Point::Exit(function) => PortablePoint::Exit(function.raw()),
            Point::Error | Point::Beyond => PortablePoint::Sink,
        }
    }
}
