//! A program restricted to the runs that a violation witness describes. A new global holds the witness's state.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::moves::{Goal, Move, Moves};
use super::sites::{Anchor, Event, Sites};
use super::splice::{branch, cut, fresh, step};
use crate::kernel::frontend::THREAD_NUMBER;
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Choice, Expr, Halt, LocId, Op, Program, Ty, VarId, Variable};
use crate::witness::automaton::StateId;

const STATE: Ty = Ty::Int { bits: 32, signed: false };

pub(super) struct Product {
    pub program: Program,
    /// Holds the number of a [`Goal`].
    pub state: VarId,
    /// Picks one of several moves.
    choice: VarId,
}

impl Goal {
    pub fn number(self) -> i128 {
        match self {
            Self::State(state) => state as i128 + 1,
            Self::Accepted | Self::Sink => 0,
        }
    }
}

impl Product {
    pub fn new(sites: &Sites, moves: &Moves) -> Self {
        let mut program = sites.program.clone();
        let [state, choice] = [("witness state", STATE), ("witness choice", Ty::BOOL)].map(|(name, ty)| {
            program.variables.push(Variable { name: name.into(), ty, function: None, declaration: None })
        });
        let mut product = Self { program, state, choice };
        for (id, site) in sites.all.iter().enumerate().rev() {
            if let Event::Violation(edge) = site.event {
                let (from, to) = cut(&mut product.program, site.anchor);
                let condition = build::equals(&product.current(), Goal::Accepted.number());
                // A run goes on past a check for lost blocks; from any other violation, nothing leads on.
                for (holds, to) in [(true, to), (false, product.program.edges[edge].to)] {
                    product.program.add_edge(from, to, Op::Assume { condition: condition.clone(), holds }, None);
                }
            }
            if let Some(states) = moves.at.get(&id) {
                product.add_site(site.anchor, states);
            }
        }
        let (from, to) = cut(&mut product.program, Anchor::Before(sites.program.entry()));
        let from = step(&mut product.program, from, Op::Assign { target: choice, value: build::literal(Ty::BOOL, 0) });
        product.go(from, moves.start, to);
        product
    }

    fn current(&self) -> Expr {
        build::read(&self.program, self.state)
    }

    fn add_site(&mut self, anchor: Anchor, states: &BTreeMap<StateId, Vec<Move>>) {
        let (from, to) = cut(&mut self.program, anchor);
        self.dispatch(from, &states.iter().collect_vec(), to);
    }

    /// A binary search, since a loop's site may have a state for each iteration.
    fn dispatch(&mut self, from: LocId, states: &[(&StateId, &Vec<Move>)], to: LocId) {
        let (lower, upper) = states.split_at(states.len() / 2);
        let middle = build::literal(STATE, Goal::State(*upper[0].0).number());
        let comparison = if lower.is_empty() { BinaryOp::Equal } else { BinaryOp::Less };
        let condition = build::binary(comparison, self.current(), middle);
        let (yes, no) = branch(&mut self.program, from, &condition);
        if lower.is_empty() {
            self.program.add_edge(no, to, Op::Skip, None);
            self.add_moves_of_threads(yes, upper[0].1, to);
        } else {
            self.dispatch(yes, lower, to);
            self.dispatch(no, upper, to);
        }
    }

    /// A move of one thread leaves the others alone.
    fn add_moves_of_threads(&mut self, mut from: LocId, moves: &[Move], to: LocId) {
        let own =
            self.program.thread_locals.iter().copied().find(|&id| self.program.variables[id].name == THREAD_NUMBER);
        let of =
            |thread| moves.iter().filter(|way| way.thread.is_none() || way.thread == thread).cloned().collect_vec();
        for (thread, own) in moves.iter().filter_map(|way| way.thread.zip(own)).unique().collect_vec() {
            let is_it = build::equals(&build::read(&self.program, own), i128::from(thread) + 1);
            let (yes, no) = branch(&mut self.program, from, &is_it);
            self.add_moves(yes, &of(Some(thread)), to);
            from = no;
        }
        self.add_moves(from, &of(None), to);
    }

    fn add_moves(&mut self, mut from: LocId, moves: &[Move], to: LocId) {
        let (avoided, followed): (Vec<_>, Vec<_>) = moves.iter().partition(|way| way.goal == Goal::Sink);
        for condition in avoided.iter().filter_map(|way| way.condition.clone()) {
            from = step(&mut self.program, from, Op::Assume { condition, holds: false });
        }
        let followed = followed.into_iter().unique_by(|way| (way.goal, &way.condition)).collect_vec();
        let Some((last, others)) = followed.split_last() else {
            if avoided.iter().any(|way| way.condition.is_none()) {
                return self.go(from, Goal::Sink, to);
            }
            self.program.add_edge(from, to, Op::Skip, None);
            return;
        };
        for way in others {
            let choice = Choice::Library("the witness".into());
            let chosen = step(&mut self.program, from, Op::Havoc { target: self.choice, choice });
            let condition = build::read(&self.program, self.choice);
            let (later, this) = branch(&mut self.program, chosen, &condition);
            self.follow(this, way, to);
            from = later;
        }
        self.follow(from, last, to);
    }

    fn follow(&mut self, from: LocId, way: &Move, to: LocId) {
        let passed = match &way.condition {
            None => from,
            Some(condition) if way.may_wait => {
                let (passed, failed) = branch(&mut self.program, from, condition);
                self.program.add_edge(failed, to, Op::Skip, None);
                passed
            }
            Some(condition) => step(&mut self.program, from, Op::Assume { condition: condition.clone(), holds: true }),
        };
        self.go(passed, way.goal, to);
    }

    fn go(&mut self, from: LocId, goal: Goal, to: LocId) {
        let (to, op) = match goal {
            Goal::Sink => (fresh(&mut self.program, from), Op::Halt(Halt::Abort)),
            _ => (to, Op::Assign { target: self.state, value: build::literal(STATE, goal.number()) }),
        };
        self.program.add_edge(from, to, op, None);
    }
}
