//! Guesses at invariants: the program's own conditions, what holds on first arrival, bounds and orderings.

use itertools::Itertools;

use super::interpolate::Path;
use super::{PathProgram, facts, is_about_state};
use crate::cfa::Ty;
use crate::formula::{BlockId, Graph, NodeId};
use crate::term::{Contents, FloatOp, Kind, OBJECT_BITS, Range, Term, subterms};

const LARGEST_CONDITION: usize = 120;
const MOST_CONDITIONS: usize = 300;
const MOST_THRESHOLDS: usize = 10;
/// Beyond this many numbers at a node, only the program's own comparisons relate them.
const MOST_RELATED: usize = 14;

/// What the blocks of a program test and compute.
pub(super) struct Vocabulary {
    conditions: Vec<Term>,
    /// Pairs of a term and a constant that it is compared with.
    comparisons: Vec<(Term, i128)>,
    /// The terms that are added, multiplied or ordered, and those that get such a result.
    numbers: Vec<Term>,
    pub has_products: bool,
}

impl Vocabulary {
    pub fn of(program: &PathProgram) -> Self {
        let roots = program.inner_nodes().into_iter().chain([Graph::ENTRY]).flat_map(|node| program.terms_from(node));
        let terms = subterms(roots, |_| true);
        let (mut comparisons, mut numbers) = (Vec::new(), Vec::new());
        for &term in &terms {
            let bare = |term: Term| term.unextended().map_or(term, |(narrow, _)| narrow);
            if let Kind::Eq(a, b) | Kind::Less { left: a, right: b, .. } = term.kind() {
                comparisons.extend(b.value().map(|_| (bare(a.shifted().0), b.range().low)));
            }
            if let kind @ (Kind::Add(..) | Kind::Mul(..) | Kind::Binary(..) | Kind::Less { .. } | Kind::Extract(..)) =
                term.kind()
            {
                numbers.extend(kind.operands().into_iter().map(bare));
            }
            if let Kind::Eq(a, b) = term.kind()
                && b.value().is_none()
            {
                numbers.extend([bare(a), bare(b)]);
            }
        }
        for block in program.blocks() {
            let is_computed = |symbol: &&Term| block.update(**symbol).contains(Contents::ARITHMETIC);
            numbers.extend(program.symbols[block.to].iter().filter(is_computed));
        }
        let failures =
            program.blocks().filter(|block| Graph::is_sink(block.to)).flat_map(|block| assertions(block.guard));
        let atoms = terms.iter().filter(|term| {
            matches!(term.kind(), Kind::Eq(..) | Kind::Less { .. } | Kind::Float(..)) && term.width() == 1
        });
        let conditions =
            failures.chain(atoms.flat_map(|&atom| variations(atom))).filter(|&condition| is_about_state(condition));
        let conditions = conditions
            .unique()
            .take(4 * MOST_CONDITIONS)
            .filter(|condition| condition.size() <= LARGEST_CONDITION)
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        Self {
            conditions,
            comparisons,
            numbers,
            has_products: terms.iter().any(|term| term.contains(Contents::PRODUCT)),
        }
    }

    pub fn is_number(&self, program: &PathProgram, place: Term) -> bool {
        let is_float = matches!(program.graph.type_of(place), Some(Ty::Float(_)));
        place.width() > 1 && place.width() <= 64 && !is_float && self.numbers.binary_search(&place).is_ok()
    }

    pub fn candidates(&self, program: &PathProgram, node: NodeId, places: &[Term], arrival: &[BlockId]) -> Vec<Term> {
        let mut found = vec![Term::boolean(false)];
        found.extend(
            self.conditions.iter().filter(|&&condition| program.speaks_of(node, condition)).take(MOST_CONDITIONS),
        );
        if !arrival.is_empty() {
            let mut path = Path::new(program.graph, Term::boolean(true), arrival);
            for fact in facts::at(&mut path, arrival.len(), places, Term::boolean(true)) {
                found.push(fact);
                found.extend(inequalities(fact, |side| program.is_signed(side)));
            }
        }
        let numbers = places.iter().copied().filter(|&place| self.is_number(program, place)).collect_vec();
        for &number in &numbers {
            found.extend(self.bounds(number, program.is_signed(number)));
        }
        for [&a, &b] in numbers.iter().array_combinations().filter(|_| numbers.len() <= MOST_RELATED) {
            let (width, signed) = (a.width().max(b.width()), program.is_signed(a) && program.is_signed(b));
            let (a, b) = (a.resize(width, program.is_signed(a)), b.resize(width, program.is_signed(b)));
            found.extend([a.at_most(b, signed), b.at_most(a, signed), a.less(b, signed), b.less(a, signed)]);
        }
        found.into_iter().filter(|candidate| !candidate.is_true()).unique().collect()
    }

    fn bounds(&self, number: Term, signed: bool) -> Vec<Term> {
        let own = self.comparisons.iter().filter(|pair| pair.0 == number);
        let ordered =
            self.comparisons.iter().filter(|pair| pair.0.width() == number.width() || pair.0.width() >= 32).rev();
        let thresholds = [0, 1].into_iter().chain(own.chain(ordered).map(|pair| pair.1)).unique().take(MOST_THRESHOLDS);
        let limits = thresholds
            .flat_map(|threshold| [threshold, threshold.wrapping_add(1)])
            .map(|limit| number.less(number.with_value(limit as u128), signed));
        limits.flat_map(|is_below| [is_below, !is_below]).collect()
    }
}

/// Formulas whose truth keeps a block to a sink from being taken.
fn assertions(guard: Term) -> Vec<Term> {
    let parts = guard.conjuncts();
    let (about_state, about_inputs): (Vec<Term>, Vec<Term>) =
        parts.iter().partition(|&&part| !part.contains(Contents::INPUT));
    let mut found = (!Term::all(about_state.iter().copied())).conjuncts();
    for part in about_state.iter().chain(&about_inputs).rev().take(8) {
        found.extend((!*part).conjuncts());
    }
    found
}

/// A test, its negation, and the nearest comparisons that a loop on it may keep.
fn variations(atom: Term) -> Vec<Term> {
    let mut found = vec![atom, !atom];
    match atom.kind() {
        Kind::Less { signed, left, right } => {
            let next = right + right.with_value(1);
            found.extend([
                left.at_most(right, signed),
                left.at_most(next, signed),
                right.at_most(left + left.with_value(1), signed),
            ]);
        }
        Kind::Eq(_, b) if b.value().is_none() => found.extend(inequalities(atom, |_| true)),
        Kind::Float(FloatOp::Less, a, b) => {
            found.extend([(a, b), (b, a)].map(|(a, b)| Term::float(FloatOp::LessOrEqual, a, b, 1)))
        }
        _ => {}
    }
    found
}

fn inequalities(equation: Term, is_signed: impl Fn(Term) -> bool) -> Vec<Term> {
    match equation.kind() {
        Kind::Eq(a, b) if !equation.contains(Contents::PRODUCT) => {
            vec![a.at_most(b, is_signed(a)), b.at_most(a, is_signed(a))]
        }
        _ => Vec::new(),
    }
}
