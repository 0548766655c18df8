//! A first try without a solver: one run, in which each input is the value that the witness demands next.

use std::cell::Cell;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::moves::{Goal, Moves};
use super::product::Product;
use super::sites::{Event, Sites};
use crate::coverage::Recorder;
use crate::kernel::exec::{Ending, Input, Interpreter, Observer, Oracle, Request, State, Threads, Value};
use crate::kernel::program::{BinaryOp, EdgeId, Expr, ExprKind, Op, Program, Ty, VarId, scalar};
use crate::task::Cancel;

/// How long a run may go on after an input that the witness does not give.
const STEPS_AFTER_A_GUESS: u64 = 20_000_000;

/// The inputs of a run, by what they answer. They mean the same in a program with and without a witness's edges.
#[derive(Default)]
pub(super) struct Answers {
    inputs: FxHashMap<Request, u128>,
    /// A run that never ends may have to go round more often before that shows.
    latest: FxHashMap<EdgeId, u128>,
    threads: VecDeque<u64>,
}

impl Observer for Answers {
    fn input(&mut self, input: Input) {
        self.inputs.insert(input.request, input.value.bits);
        if let Request::Value { edge, .. } = input.request {
            self.latest.insert(edge, input.value.bits);
        }
    }

    fn scheduled(&mut self, state: &State) {
        self.threads.push_back(state.threads().current());
    }
}

impl Oracle for Answers {
    fn answer(&mut self, request: Request) -> Option<u128> {
        let latest = if let Request::Value { edge, .. } = request { self.latest.get(&edge) } else { None };
        Some(self.inputs.get(&request).or(latest).copied().unwrap_or(0))
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        let chosen = self.threads.pop_front();
        Some(threads.numbers().position(|number| Some(number) == chosen).unwrap_or(0))
    }
}

/// A value that a state waits for, and the variable that should have it if that is plain.
type Demand = (Option<VarId>, Value);

pub(super) fn run(
    product: &Product,
    sites: &Sites,
    moves: &Moves,
    recorder: &Recorder,
    cancel: &Cancel,
) -> Option<Answers> {
    let progress = Progress::default();
    let ways = moves.at.values().flatten().flat_map(|(&state, ways)| ways.iter().map(move |way| (state, way)));
    let threads =
        ways.filter_map(|(state, way)| Some((Goal::State(state).number() as u128, way.thread? + 1))).collect();
    let mut guide = Guide { program: &product.program, demands: demands(sites, moves), threads, progress: &progress };
    let mut watcher =
        Watcher { product, recorder, progress: &progress, answers: Answers::default(), steps_after_a_guess: 0 };
    let outcome = Interpreter::new(&product.program).run(&mut guide, &mut watcher, u64::MAX, cancel);
    matches!(outcome.ending, Ending::Violation { .. }).then_some(watcher.answers)
}

fn demands(sites: &Sites, moves: &Moves) -> FxHashMap<u128, Vec<Demand>> {
    let mut demands = FxHashMap::<_, Vec<_>>::default();
    for (&site, states) in &moves.at {
        for (&state, ways) in states {
            let demands = demands.entry(Goal::State(state).number() as u128).or_default();
            for way in ways.iter().filter(|way| way.goal != Goal::Sink) {
                if let Event::Test { control, .. } = sites.all[site].event {
                    demands.push((None, Value { ty: Ty::BOOL, bits: control.into() }));
                }
                way.condition.iter().for_each(|condition| condition.walk(&mut |part| demands.extend(demand(part))));
            }
        }
    }
    demands
}

fn demand(expr: &Expr) -> Option<Demand> {
    let ExprKind::Binary(BinaryOp::Equal, left, right) = &expr.kind else { return None };
    let mut variable = &**left;
    while let ExprKind::Cast(operand) = &variable.kind {
        variable = operand;
    }
    let variable = if let ExprKind::Var(variable) = variable.kind { Some(variable) } else { None };
    Some((variable, Value { ty: right.ty, bits: right.constant()? }))
}

fn convert(value: Value, ty: Ty) -> Option<u128> {
    if value.ty == Ty::Pointer || ty == Ty::Pointer { Some(value.bits) } else { scalar::cast(value.ty, ty, value.bits) }
}

#[derive(Default)]
struct Progress {
    state: Cell<u128>,
    has_guessed: Cell<bool>,
}

struct Guide<'a> {
    program: &'a Program,
    demands: FxHashMap<u128, Vec<Demand>>,
    /// The number of the thread that each state waits for.
    threads: FxHashMap<u128, u64>,
    progress: &'a Progress,
}

impl Guide<'_> {
    fn demanded(&self, request: Request) -> Option<u128> {
        let Request::Value { edge, .. } = request else { return None };
        let Op::Havoc { target, .. } = self.program.edges[edge].op else { return None };
        let demands = self.demands.get(&self.progress.state.get())?;
        let (_, value) = demands.iter().find(|(variable, _)| *variable == Some(target)).or(demands.first())?;
        convert(*value, self.program.variables[target].ty)
    }
}

impl Oracle for Guide<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        let demanded = self.demanded(request);
        self.progress.has_guessed.update(|has_guessed| has_guessed || demanded.is_none());
        Some(demanded.unwrap_or(0))
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        let demanded = self.threads.get(&self.progress.state.get());
        self.progress.has_guessed.set(true);
        Some(threads.numbers().position(|number| Some(&number) == demanded).unwrap_or(0))
    }
}

struct Watcher<'a> {
    product: &'a Product,
    recorder: &'a Recorder,
    progress: &'a Progress,
    answers: Answers,
    steps_after_a_guess: u64,
}

impl Observer for Watcher<'_> {
    fn input(&mut self, input: Input) {
        self.answers.input(input);
    }

    fn scheduled(&mut self, state: &State) {
        self.answers.scheduled(state);
    }

    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        self.recorder.visit(&[edge]);
        self.steps_after_a_guess += u64::from(self.progress.has_guessed.get());
        self.progress.state.set(state.value(self.product.state).map_or(0, |value| value.bits));
    }

    fn has_seen_enough(&self) -> bool {
        self.steps_after_a_guess > STEPS_AFTER_A_GUESS
    }
}
