//! Guesses at invariants: the program's own conditions, what holds on first arrival, bounds and orderings.

use itertools::{Itertools, iproduct};

use super::cells::as_if_defined;
use crate::kernel::logic::{Contents, FloatOp, Kind, OBJECT_BITS, Term, subterms};
use crate::kernel::program::Ty;
use crate::kernel::system::{BlockId, ENTRY, NodeId};
use crate::search::path::{Path, PathProgram, facts, is_about_state};
use crate::tuning::{LARGEST_CONDITION, MOST_CONDITIONS, MOST_RELATED, MOST_SPLITS, MOST_SUBTRACTED, MOST_THRESHOLDS};

/// What the blocks of a program test and compute.
pub(super) struct Vocabulary {
    conditions: Vec<Term>,
    /// Pairs of a term and a constant that it is compared with.
    comparisons: Vec<(Term, i128)>,
    /// The terms that are added, multiplied or ordered, and those that get such a result.
    numbers: Vec<Term>,
    /// The constants that floats are computed or compared with.
    float_constants: Vec<Term>,
    /// The tests that decide which way a loop goes, the likeliest to matter first.
    splits: Vec<Term>,
    /// Whether a loop may walk along a string whose bounds are checked.
    pub walks_strings: bool,
}

impl Vocabulary {
    pub fn of(program: &PathProgram) -> Self {
        let roots = program.inner_nodes().into_iter().chain([ENTRY]).flat_map(|node| program.terms_from(node));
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
        let sinks = program.blocks().filter(|block| block.to.is_sink());
        let failures = sinks.flat_map(|block| assertions(as_if_defined(block.guard))).collect_vec();
        let is_atom = |term: &Term| matches!(term.kind(), Kind::Eq(..) | Kind::Less { .. } | Kind::Float(..));
        let atoms = terms.iter().copied().filter(|term| is_atom(term) && term.width() == 1).map(as_if_defined);
        let (loop_tests, terminators) = (loop_tests(program), terminators(program, &terms));
        let conditions = (failures.iter().copied())
            .chain(terminators.iter().copied())
            .chain(loop_tests.iter().flat_map(|test| test.candidates(&failures)))
            .chain(meeting_ends(program).into_iter().flat_map(|ends| across(ends, &failures)))
            .chain(atoms.flat_map(variations));
        let conditions = conditions.filter(|&condition| is_about_state(condition)).unique().take(4 * MOST_CONDITIONS);
        let conditions = conditions.filter(|condition| condition.size() <= LARGEST_CONDITION).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let floats = terms.iter().filter(|term| matches!(term.kind(), Kind::Float(..)));
        let float_constants = floats.flat_map(|term| term.kind().operands()).filter(|part| part.value().is_some());
        let float_constants = float_constants.rev().unique().take(MOST_THRESHOLDS).collect();
        let (splits, walks_strings) = (splits(program, &terms, &failures), !terminators.is_empty());
        Self { conditions, comparisons, numbers, float_constants, splits, walks_strings }
    }

    /// Those of the places that integer arithmetic is done on.
    pub fn numbers(&self, program: &PathProgram, places: &[Term]) -> Vec<Term> {
        let is_number = |place: &Term| {
            let ty = program.system.type_of(*place);
            let is_used = self.numbers.binary_search(place).is_ok() || program.is_summarised();
            (2..=64).contains(&place.width()) && !matches!(ty, Some(Ty::Float(_))) && is_used
        };
        places.iter().copied().filter(is_number).collect()
    }

    pub fn splits(&self) -> impl Iterator<Item = Term> {
        self.splits.iter().copied()
    }

    /// The program's own conditions, and what holds on first arrival.
    pub fn plain_candidates(
        &self,
        program: &PathProgram,
        node: NodeId,
        places: &[Term],
        arrival: &[BlockId],
    ) -> Vec<Term> {
        let mut found = vec![Term::boolean(false)];
        found.extend(
            self.conditions.iter().filter(|&&condition| program.speaks_of(node, condition)).take(MOST_CONDITIONS),
        );
        if !arrival.is_empty() {
            let mut path = Path::new(program.system, Term::boolean(true), arrival);
            found.extend(facts::of_stores(&mut path, arrival.len(), places, &program.symbols[node]));
            for fact in facts::at(&mut path, arrival.len(), places, Term::boolean(true)) {
                found.push(fact);
                found.extend(inequalities(fact, |side| program.is_signed(side)));
            }
        }
        found.into_iter().filter(|candidate| !candidate.is_true()).unique().collect()
    }

    /// The plain ones, and then bounds and orderings.
    pub fn candidates(&self, program: &PathProgram, node: NodeId, places: &[Term], arrival: &[BlockId]) -> Vec<Term> {
        let mut found = self.plain_candidates(program, node, places, arrival);
        for &float in places.iter().filter(|&&place| matches!(program.system.type_of(place), Some(Ty::Float(_)))) {
            found.extend(self.float_bounds(float));
        }
        let mut numbers = self.numbers(program, places);
        // The checks of accesses already say what matters about sizes.
        numbers.retain(|&number| !program.system.is_about_an_object(number));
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

    /// That two variables differ by no more than a constant of the program.
    pub fn differences(&self, numbers: &[Term]) -> Vec<Term> {
        let variables = numbers.iter().copied().filter(|number| number.as_symbol().is_some()).collect_vec();
        let pairs = variables.iter().permutations(2).filter(|pair| pair[0].width() == pair[1].width());
        let bounds = |difference: Term| {
            let constants =
                self.comparisons.iter().filter(move |pair| pair.0.width() == difference.width()).map(|pair| pair.1);
            let limits = [2, 3].into_iter().chain(constants.filter(|&constant| constant > 3)).unique().take(6);
            limits.map(move |limit| difference.less(difference.with_value(limit as u128), true))
        };
        pairs.filter(|_| variables.len() <= MOST_SUBTRACTED).map(|pair| *pair[0] - *pair[1]).flat_map(bounds).collect()
    }

    /// That the sum of two `int`s is not negative, or fits in one. Such a pair may move in opposite directions.
    pub fn sums(numbers: &[Term]) -> Vec<Term> {
        let wide = numbers.iter().filter(|number| number.width() == 32).map(|number| number.resize(64, true));
        let sums = wide.array_combinations().filter(|_| numbers.len() <= MOST_SUBTRACTED).map(|[a, b]| a + b);
        sums.flat_map(|sum| [!sum.less(sum.with_value(0), true), sum.less(sum.with_value(1 << 31), true)]).collect()
    }

    fn float_bounds(&self, float: Term) -> Vec<Term> {
        let width = float.width();
        let converted = |&constant: &Term| Term::float(FloatOp::Convert, constant, constant, width);
        let limits = self.float_constants.iter().filter(|constant| [32, 64, 80].contains(&constant.width()));
        let limits = limits.map(converted).chain([Term::zero(width)]);
        let limits = limits.flat_map(|limit| [limit, limit ^ limit.with_value(1 << (width - 1))]).unique();
        let at_most = |(a, b)| Term::float(FloatOp::LessOrEqual, a, b, 1);
        limits.flat_map(|limit| [(float, limit), (limit, float)]).map(at_most).collect()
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

/// For each byte that is compared with 0: that its object ends in a 0, and that the byte lies within it. These keep a
/// walk along a string of any length in bounds.
fn terminators(program: &PathProgram, terms: &[Term]) -> Vec<Term> {
    // They are for `argv` and the environment, and would slow the proofs of the competition's tasks.
    if !program.system.encoding().program.is_strict() {
        return Vec::new();
    }
    let is_size = |term: &Term| program.system.is_about_an_object(*term) && term.width() > 1;
    let sizes = terms.iter().copied().filter(is_size).collect_vec();
    let mut found = Vec::new();
    for &test in terms.iter().filter(|term| !sizes.is_empty() && matches!(term.kind(), Kind::Eq(..))) {
        let Kind::Eq(byte, zero) = as_if_defined(test).kind() else { continue };
        let (Kind::Select(cells, index), 8, Some(0)) = (byte.kind(), byte.width(), zero.value()) else { continue };
        for &size in &sizes {
            let (object, offset) = (index.extract(size.width(), OBJECT_BITS), index.extract(0, size.width()));
            if matches!(size.kind(), Kind::Select(_, entry) if entry.symbols(Contents::STATE) == object.symbols(Contents::STATE))
            {
                found.push(cells.select(object.concat(size - size.with_value(1))).is_zero());
                found.push(offset.less(size, false));
            }
        }
    }
    found
}

/// A test that a loop passes before it moves `index` by `step` towards `limit`.
struct LoopTest {
    index: Term,
    limit: Term,
    step: Term,
    holds: Term,
}

fn loop_tests(program: &PathProgram) -> Vec<LoopTest> {
    let mut tests = Vec::new();
    for block in program.blocks().filter(|block| block.to <= block.from && !block.to.is_sink()) {
        for holds in block.guard.conjuncts() {
            let ((Kind::Less { left, right, .. }, _) | (_, Kind::Less { left, right, .. })) =
                (holds.kind(), (!holds).kind())
            else {
                continue;
            };
            for (index, limit) in [(left, right), (right, left)].into_iter().filter(|pair| pair.0.as_symbol().is_some())
            {
                let step = block.update(index) - index;
                tests.extend(step.value().filter(|&step| step != 0).map(|_| LoopTest { index, limit, step, holds }));
            }
        }
    }
    tests
}

impl LoopTest {
    /// Two kinds of guess: the test held one step ago, and what is asserted of the limit holds of the index so far
    /// (Furia and Meyer, 2010).
    fn candidates(&self, assertions: &[Term]) -> Vec<Term> {
        let so_far = assertions.iter().map(|&assertion| (assertion, assertion.replace(self.limit, self.index)));
        let so_far = so_far.filter(|(whole, part)| whole != part).map(|(_, part)| part);
        so_far.chain([self.holds.replace(self.index, self.index - self.step)]).collect()
    }
}

/// The pairs of variables that a loop tests together and moves both, as a bisection does.
fn meeting_ends(program: &PathProgram) -> Vec<(Term, Term)> {
    let mut pairs = Vec::new();
    for block in program.blocks().filter(|block| block.to <= block.from && !block.to.is_sink()) {
        let tested = block
            .guard
            .conjuncts()
            .into_iter()
            .filter_map(|test| test.symbols(Contents::STATE).into_iter().collect_tuple());
        let moves = |end: Term| !end.is_map() && block.update(end) != end;
        pairs.extend(tested.filter(|&(a, b)| moves(a) && moves(b) && a.width() == b.width()));
    }
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).unique().collect()
}

/// What is asserted of one end, said of the other, which is at it or next to it when the loop ends.
fn across((end, other): (Term, Term), assertions: &[Term]) -> Vec<Term> {
    let mut found = Vec::new();
    for (&assertion, distance) in iproduct!(assertions.iter().filter(|own| own.atoms().len() == 1), [0, 1, u128::MAX]) {
        // The distance is added after any widening, where it may cancel against the assertion's own.
        let mut uses = subterms([assertion], |_| true).into_iter();
        let widened = uses.find_map(|term| Some((term, term.unextended().filter(|own| own.0 == end)?.1)));
        let (old, signed) = widened.unwrap_or((end, false));
        let moved = assertion.replace(old, other.resize(old.width(), signed) + old.with_value(distance));
        found.extend((moved != assertion).then_some(moved));
    }
    found
}

fn splits(program: &PathProgram, terms: &[Term], failures: &[Term]) -> Vec<Term> {
    let branches =
        terms.iter().filter_map(|term| if let Kind::Ite(test, ..) = term.kind() { Some(test) } else { None });
    let inner = program.blocks().filter(|block| block.from != ENTRY && !block.to.is_sink());
    let guards = inner.map(|block| block.guard).collect_vec();
    let is_branch = |test: &Term| !test.contains(Contents::MEMORY);
    let atoms = branches.filter(is_branch).chain(failures.iter().copied().filter(|failure| failure.atoms().len() > 1));
    let atoms = atoms.chain(guards).flat_map(Term::atoms).filter(|&atom| is_about_state(atom) && atom.size() < 12);
    // If a loop starts past its limit, `index <= limit` is no invariant. It is one once the index has left 0.
    let starts = loop_tests(program).into_iter().map(|test| test.index.is_zero());
    atoms.unique().take(MOST_SPLITS).interleave(starts).unique().take(MOST_SPLITS).collect()
}

/// Negations of parts of the guard of a block to a sink. If one is an invariant, the block is never taken.
pub(super) fn assertions(guard: Term) -> Vec<Term> {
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
