//! Properties of cells: what a loop writes, tests or asserts of `a[i]`, with a binder in place of each counter.

use itertools::Itertools;

use super::candidates::assertions;
use super::nests::{Counter, Nest, mentions};
use crate::kernel::logic::{Contents, Kind, OBJECT_BITS, Substitution, Symbol, Term, subterms};
use crate::kernel::system::quantifiers::{instance, match_reads, reads_in};
use crate::search::path::{PathProgram, is_about_state};
use crate::tuning::{LARGEST_CELL_PROPERTY, MOST_BINDERS};

/// A cell that a block writes, and what it holds at the block's end. Both are in terms of the block's start.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Write {
    pub cell: Term,
    pub value: Term,
}

/// What the blocks of a nest do with memory.
pub(super) struct Accesses {
    /// The cells that they read or write.
    pub cells: Vec<Term>,
    pub writes: Vec<Write>,
    /// The comparisons that read memory.
    pub tests: Vec<Term>,
    /// Each would rule out a block to a sink.
    pub goals: Vec<Term>,
}

impl Accesses {
    pub fn of(program: &PathProgram, nest: &Nest) -> Self {
        let mut writes = Vec::new();
        for block in &nest.blocks {
            for &map in program.symbols[block.to].iter().filter(|symbol| symbol.is_map()) {
                for store in subterms([block.update(map)], Term::is_map) {
                    let Kind::Store(_, index, value) = store.kind() else { continue };
                    let values = [block.update(map).select(index), value].map(as_if_defined);
                    let cell = as_if_defined(map.select(index));
                    writes.extend(
                        values.map(|value| Write { cell, value }).into_iter().filter(|_| index.width() > OBJECT_BITS),
                    );
                }
            }
        }
        let computed = nest.nodes.iter().flat_map(|&node| program.terms_from(node)).map(as_if_defined);
        let mut tests = subterms(computed, |term| term.contains(Contents::MEMORY));
        let reads = tests.iter().copied().filter(|term| matches!(term.kind(), Kind::Select(..)));
        let cells =
            writes.iter().map(|write| write.cell).chain(reads).filter(|&cell| is_about_state(cell)).unique().collect();
        tests.retain(|term| matches!(term.kind(), Kind::Less { .. } | Kind::Eq(..)));
        let failing = nest.nodes.iter().flat_map(|&node| program.outgoing(node)).filter(|block| block.to.is_sink());
        // The ranges of the binders stand for the loops' own tests.
        let onward = nest.blocks.iter().flat_map(|block| block.guard.conjuncts()).collect_vec();
        let is_kept = |part: &Term| part.contains(Contents::MEMORY) || !onward.contains(part);
        let failures =
            failing.map(|block| Term::all(as_if_defined(block.guard).conjuncts().into_iter().filter(is_kept)));
        let goals = failures.flat_map(assertions).unique().collect_vec();
        tests.retain(|&test| !goals.contains(&test) && !goals.contains(&!test));
        Self { cells, writes: writes.into_iter().unique().collect(), tests, goals }
    }
}

impl Nest<'_> {
    /// The claim about any iteration, if counters move its reads.
    pub fn property(&self, claim: Term) -> Option<Term> {
        let axes = self.axes(claim);
        (!axes.is_empty() && is_about_state(claim) && claim.size() < LARGEST_CELL_PROPERTY)
            .then(|| self.bound(claim, &axes))
    }

    /// The write of any iteration.
    pub fn any_write(&self, Write { cell, value }: Write) -> Option<Write> {
        let axes = self.axes(cell);
        (!axes.is_empty() && !value.contains(Contents::INPUT))
            .then(|| Write { cell: self.bound(cell, &axes), value: self.bound(value, &axes) })
    }

    /// The counters in the offsets of the claim's reads, less those that move in lockstep with an earlier one.
    fn axes(&self, claim: Term) -> Vec<&Counter> {
        let offsets = reads_in(claim).into_iter().map(|read| read.kind().operands()[1].offset_part()).collect_vec();
        let mut axes = Vec::<&Counter>::new();
        for counter in self.counters.iter().filter(|own| offsets.iter().any(|&offset| mentions(offset, own.symbol))) {
            if axes.len() < MOST_BINDERS && axes.iter().all(|axis| counter.beside(axis, axis.symbol).is_none()) {
                axes.push(counter);
            }
        }
        axes
    }

    fn bound(&self, term: Term, axes: &[&Counter]) -> Term {
        let binders =
            axes.iter().zip(0..).map(|(&axis, number)| (axis, axis.symbol.symbol_like(Symbol::Bound(number))));
        let value = |counter: &Counter| {
            let is_own = |axis: &Counter| axis.symbol == counter.symbol;
            binders
                .clone()
                .find_map(|(axis, binder)| if is_own(axis) { Some(binder) } else { counter.beside(axis, binder) })
        };
        instance(term, &self.counters.iter().filter_map(|own| Some((own.symbol, value(own)?))).collect_vec())
    }
}

impl Write {
    /// The equation between a cell and a value that a quantified claim makes within its bounds.
    pub fn claimed_by(claim: Term) -> Option<Self> {
        (!claim).conjuncts().into_iter().find_map(|part| {
            let Kind::Eq(a, b) = (!part).kind() else { return None };
            let is_cell = |term: Term| matches!(term.kind(), Kind::Select(..)) && term.contains(Contents::BOUND);
            [(b, a), (a, b)].into_iter().find(|pair| is_cell(pair.0)).map(|(cell, value)| Self { cell, value })
        })
    }

    /// The term with this value in place of each read of such a cell.
    pub fn apply(self, term: Term) -> Term {
        let mut substitution = Substitution::new(|_, _| None);
        for read in reads_in(term) {
            let values = match_reads(self.cell, read);
            if !values.is_empty() {
                substitution = substitution.with(read, instance(self.value, &values));
            }
        }
        substitution.apply(term)
    }
}

/// A read outside its object is undefined, so a candidate may assume that each read in the formula is in bounds.
pub(super) fn as_if_defined(formula: Term) -> Term {
    fn is_input(term: Term) -> bool {
        match term.kind() {
            Kind::Concat(high, low) => is_input(high) && is_input(low),
            kind => matches!(kind, Kind::Symbol(Symbol::Input { .. })),
        }
    }
    let mut substitution = Substitution::new(|_, _| None);
    for term in subterms([formula], |term| term.contains(Contents::INPUT)) {
        if let Kind::Ite(_, a, b) = term.kind()
            && is_input(a) != is_input(b)
        {
            let result = substitution.apply(if is_input(a) { b } else { a });
            substitution = substitution.with(term, result);
        }
    }
    substitution.apply(formula)
}
