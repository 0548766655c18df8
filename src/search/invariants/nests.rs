//! The loop nests of a program, and the counters that they step.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use crate::kernel::logic::{Contents, Kind, Substitution, Symbol, Term};
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::system::quantifiers::unify;
use crate::kernel::system::{Block, NodeId};
use crate::search::path::PathProgram;

/// A strongly connected set of nodes.
pub(super) struct Nest<'p> {
    pub nodes: Vec<NodeId>,
    /// The blocks between its nodes.
    pub blocks: Vec<&'p Block>,
    pub counters: Vec<Counter>,
}

/// A variable that some block moves by a constant.
pub(super) struct Counter {
    pub symbol: Term,
    pub step: i128,
    pub is_signed: bool,
    /// The values with which it may begin, and at which it may end.
    pub starts: Vec<Term>,
    pub ends: Vec<Term>,
    /// The positions of the blocks that always step it. Two counters with the same ones move in lockstep.
    pace: Vec<usize>,
}

impl<'p> Nest<'p> {
    /// Each comes after those that lead to it.
    pub fn all(program: &PathProgram<'p>) -> Vec<Self> {
        let calls = program.calls().map(|(caller, &(_, exit))| (exit, caller));
        let graph: DiGraphMap<NodeId, ()> = program.blocks().map(|block| (block.from, block.to)).chain(calls).collect();
        let inner = program.inner_nodes();
        let components = kosaraju_scc(&graph).into_iter().rev().filter(|nodes| inner.contains(&nodes[0]));
        components.map(|nodes| Self::new(program, nodes.into_iter().sorted().collect())).collect()
    }

    fn new(program: &PathProgram<'p>, nodes: Vec<NodeId>) -> Self {
        let outgoing = nodes.iter().flat_map(|&node| program.outgoing(node));
        let blocks = outgoing.filter(|block| nodes.contains(&block.to)).collect_vec();
        let symbols = nodes.iter().flat_map(|&node| &program.symbols[node]).filter(|symbol| !symbol.is_map());
        let mut counters =
            symbols.unique().filter_map(|&symbol| Counter::new(program, &nodes, &blocks, symbol)).collect_vec();
        for index in 0..counters.len() {
            if counters[index].ends.is_empty() {
                counters[index].ends = counters.iter().filter_map(|other| counters[index].end_beside(other)).collect();
            }
        }
        counters.sort_by_key(|counter| (counter.step.unsigned_abs(), counter.symbol));
        Self { nodes, blocks, counters }
    }

    /// The blocks that lead into it.
    pub fn entries(&self, program: &PathProgram<'p>) -> Vec<&'p Block> {
        let incoming = self.nodes.iter().flat_map(|&node| program.incoming(node));
        incoming.filter(|block| !self.nodes.contains(&block.from)).collect()
    }

    pub fn changes(&self, symbol: Term) -> bool {
        self.blocks.iter().any(|block| block.update(symbol) != symbol)
    }
}

impl Counter {
    fn new(program: &PathProgram, nodes: &[NodeId], blocks: &[&Block], symbol: Term) -> Option<Self> {
        let step =
            blocks.iter().find_map(|block| step_in(block.update(symbol), symbol)).filter(|_| symbol.width() > 1)?;
        let pace = blocks.iter().positions(|block| (block.update(symbol) - symbol).value().is_some_and(|own| own != 0));
        let resets = nodes.iter().flat_map(|&node| program.incoming(node));
        let starts = resets.map(|block| named_after(program, block, symbol)).filter(|&start| !mentions(start, symbol));
        let starts = starts.filter(|start| !start.contains(Contents::INPUT)).unique().collect();
        let tests = blocks.iter().flat_map(|block| block.guard.conjuncts());
        let ends = tests.filter_map(|test| end_by(test, symbol, step > 0)).unique().collect();
        Some(Self { symbol, step, is_signed: program.is_signed(symbol), starts, ends, pace: pace.collect() })
    }

    /// Its value in the iteration in which the other has the given one, if they move in lockstep.
    pub fn beside(&self, other: &Self, value: Term) -> Option<Term> {
        if self.pace.is_empty() || self.pace != other.pace || self.step % other.step != 0 {
            return None;
        }
        let (own, base) = match (&self.starts[..], &other.starts[..]) {
            (&[own], &[base]) => (own, base),
            _ => (self.symbol, other.symbol),
        };
        Some(own + (value - base).resize(own.width(), true) * own.with_value((self.step / other.step) as u128))
    }

    /// Its value when the other comes to its end.
    fn end_beside(&self, other: &Self) -> Option<Term> {
        let (&[own], &[start], &[end]) = (&self.starts[..], &other.starts[..], &other.ends[..]) else { return None };
        let distance = (end - start).value().map(|distance| sign_extend(distance, end.width()));
        let turns = distance.map(|distance| (distance + other.step - other.step.signum()) / other.step);
        let counted =
            turns.filter(|_| self.pace == other.pace).map(|turns| own + own.with_value((turns * self.step) as u128));
        counted.or_else(|| self.beside(other, end))
    }
}

pub(super) fn mentions(term: Term, symbol: Term) -> bool {
    term.symbols(Contents::VARIABLES).contains(&symbol)
}

/// The constant that some branch of the update adds to the symbol.
fn step_in(update: Term, symbol: Term) -> Option<i128> {
    let mut branches = vec![update];
    (0..8).find_map(|_| {
        let branch = branches.pop()?;
        if let Kind::Ite(_, a, b) = branch.kind() {
            branches.extend([a, b]);
        }
        let (base, step) = branch.shifted();
        (base == symbol && step != 0).then(|| sign_extend(step, symbol.width()))
    })
}

/// The symbol's value after the block, in terms of the others' values there as far as that can be.
fn named_after(program: &PathProgram, block: &Block, symbol: Term) -> Term {
    let mut naming = Substitution::new(|_, _| None);
    for &other in program.symbols[block.to].iter().filter(|&&other| other != symbol && !other.is_map()) {
        let (base, step) = block.update(other).shifted();
        if base.value().is_none() && !(program.symbols[block.to].contains(&base) && block.update(base) == base) {
            naming = naming.with(base, other - other.with_value(step));
        }
    }
    naming.apply(block.update(symbol))
}

/// The first value of the counter that fails the test.
fn end_by(test: Term, counter: Term, is_rising: bool) -> Option<Term> {
    let (low, high, slack) = match (test.kind(), (!test).kind()) {
        (Kind::Less { left, right, .. }, _) => (left, right, 0),
        (_, Kind::Less { left, right, .. }) => (right, left, 1),
        (_, Kind::Eq(a, b)) if mentions(a, counter) == is_rising => (a, b, 0),
        (_, Kind::Eq(a, b)) => (b, a, 0),
        _ => return None,
    };
    let (side, limit) =
        if is_rising { (low, high + high.with_value(slack)) } else { (high, low - low.with_value(slack)) };
    let mut found = Vec::new();
    unify(side.replace(counter, counter.symbol_like(Symbol::Bound(0))), limit, &mut found);
    found.pop().map(|pair| pair.1).filter(|&end| !mentions(end, counter) && !end.contains(Contents::INPUT))
}
