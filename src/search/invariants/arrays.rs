//! Guesses at invariants about every cell of an array, in terms of one symbolic cell (Monniaux and Gonnord, 2016).
//!
//! A loop that writes or tests `a[i]` suggests that the same holds of `a[k]` for each `k` that `i` has passed.

use std::ops::Range;

use itertools::Itertools;

use super::candidates::assertions;
use super::samples::Samples;
use super::{polynomials, zero_like};
use crate::kernel::logic::{Contents, Kind, OBJECT_BITS, Polynomial, Substitution, Symbol, Term, subterms};
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::system::{ENTRY, NodeId};
use crate::search::path::{PathProgram, is_about_state};
use crate::task::Stop;
use crate::tuning::{
    HIGHEST_CELL_DEGREE, LARGEST_CELL_PROPERTY, MOST_CELL_PROPERTIES, MOST_FITTED_CELLS, MOST_SEGMENT_ENDS,
};

/// A cell whose offset is a linear sum of variables. The offset changes in multiples of `stride`, and `index` is the
/// variable with the largest coefficient.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access {
    cell: Term,
    offset: Term,
    index: Term,
    stride: u128,
}

/// The offsets from `first` up to but not including `end`, if `is_proper` holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Segment {
    first: Term,
    end: Term,
    is_proper: Term,
}

pub(super) struct ArrayProperties {
    /// What may hold of the cell at the bound offset, with the access that suggested it.
    properties: Vec<(Term, Access)>,
    accesses: Vec<Access>,
    /// Pairs of terms that a block compares.
    comparisons: Vec<(Term, Term)>,
}

impl ArrayProperties {
    pub fn of(program: &PathProgram) -> Self {
        let sinks = program.blocks().filter(|block| block.to.is_sink());
        let goals = sinks.flat_map(|block| assertions(as_if_defined(block.guard))).collect_vec();
        let (mut claims, mut writes, mut comparisons) = (goals.clone(), Vec::new(), Vec::new());
        for block in program.blocks() {
            for &map in program.symbols[block.to].iter().filter(|symbol| symbol.is_map()) {
                for store in subterms([block.update(map)], Term::is_map) {
                    let Kind::Store(_, index, value) = store.kind() else { continue };
                    let (cell, last) = (map.select(index), as_if_defined(block.update(map).select(index)));
                    claims.extend([as_if_defined(cell.equals(value)), cell.equals(last)]);
                    claims.extend(value.value().map(|_| !cell.equals(value)));
                    writes.extend(Access::of(cell).zip(Some(last).filter(|last| !last.contains(Contents::INPUT))));
                }
            }
        }
        let computed = [ENTRY].into_iter().chain(program.inner_nodes()).flat_map(|node| program.terms_from(node));
        for atom in subterms(computed.map(as_if_defined), |_| true) {
            if let Kind::Less { left, right, .. } | Kind::Eq(left, right) = atom.kind() {
                comparisons.extend([(left, right), (right, left)].into_iter().filter(|_| is_about_state(atom)));
                claims.extend([atom, !atom]);
            }
        }
        let properties = pulled_back(about_one_cell(&goals), &writes).into_iter().chain(about_one_cell(&claims));
        let properties = properties.unique_by(|&(holds, access)| (holds, access.offset)).take(MOST_CELL_PROPERTIES);
        let accesses = claims.iter().flat_map(|&claim| accesses_in(claim)).unique().collect();
        Self { properties: properties.collect(), accesses, comparisons }
    }

    pub fn is_empty(&self) -> bool {
        self.accesses.is_empty()
    }

    /// Each property on each segment that can be named at the node, and the closed forms that samples suggest.
    pub fn candidates(&self, program: &PathProgram, node: NodeId, samples: &Samples) -> Result<Vec<Term>, Stop> {
        let (indices, limits) = self.limits(program, node);
        let mut found = Vec::new();
        for &(holds, access) in self.properties.iter().filter(|property| program.speaks_of(node, property.0)) {
            let segments = access.segments(&indices, &limits).into_iter().chain(self.swept(program, node, access));
            let segments = access.likeliest(node, samples, holds, segments.collect());
            found.extend(segments.into_iter().map(|segment| access.is_in(segment).implies(holds)));
        }
        let cells = self.accesses.iter().filter(|access| access.offset.scaled() == (access.moving(), access.stride));
        let cells = cells.filter(|access| program.speaks_of(node, access.at_bound(access.cell)));
        for access in cells.unique_by(|access| access.at_bound(access.cell)).take(MOST_FITTED_CELLS) {
            let sizes = limits.iter().copied().filter(|limit| limit.as_symbol().is_some()).take(2).collect_vec();
            let mut fits = Vec::new();
            for segment in access.segments(&indices, &limits) {
                fits.extend(access.fit(program, node, samples, segment, &sizes)?);
            }
            for holds in fits.into_iter().unique() {
                let segments = access.likeliest(node, samples, holds, access.segments(&indices, &limits));
                found.extend(segments.into_iter().map(|segment| access.is_in(segment).implies(holds)));
            }
        }
        found.retain(|&candidate| candidate.contains(Contents::BOUND) && program.speaks_of(node, candidate));
        Ok(found)
    }

    /// The indices that matter at a node, and what any index is compared with.
    fn limits(&self, program: &PathProgram, node: NodeId) -> (Vec<Term>, Vec<Term>) {
        let indices = self.accesses.iter().map(|access| access.index).unique().collect_vec();
        let is_index = |term: Term| indices.contains(&term.unextended().map_or(term, |(narrow, _)| narrow));
        let compared = self.comparisons.iter().filter(|pair| is_index(pair.0) && !is_index(pair.1)).map(|pair| pair.1);
        let can_be_named = |limit: &Term| !limit.contains(Contents::MEMORY) && program.speaks_of(node, *limit);
        let limits = compared.filter(can_be_named).filter(|limit| limit.value().is_none_or(|value| value > 1));
        (indices.iter().copied().filter(can_be_named).collect(), limits.unique().take(MOST_SEGMENT_ENDS).collect())
    }

    /// The segments from the array's start to the current offset of each access that is indexed in another way.
    fn swept(&self, program: &PathProgram, node: NodeId, own: Access) -> Vec<Segment> {
        let mut at_start =
            Substitution::new(|_, symbol: Term| (!program.speaks_of(node, symbol)).then(|| zero_like(symbol)));
        // The maps of objects' sizes are indexed by serial numbers, which are narrower than offsets.
        let others = self.accesses.iter().filter(|other| other.offset.width() == own.offset.width());
        let others = others.filter(|other| other.offset.scaled() != (other.moving(), own.stride));
        let ends = others.map(|other| at_start.apply(other.offset)).filter(|end| end.value().is_none()).unique();
        let segment = |end: Term| Segment { first: end.with_value(0), end, is_proper: !end.is_negative() };
        ends.take(MOST_SEGMENT_ENDS).map(segment).collect()
    }
}

fn accesses_in(claim: Term) -> impl Iterator<Item = Access> {
    subterms([claim], |term| term.contains(Contents::MEMORY)).into_iter().filter_map(Access::of)
}

/// What the claims say of the cell at the bound offset, for each access in them.
fn about_one_cell(claims: &[Term]) -> Vec<(Term, Access)> {
    let usable = claims.iter().copied().filter(|&claim| is_about_state(claim) && claim.size() < LARGEST_CELL_PROPERTY);
    usable.flat_map(|claim| accesses_in(claim).map(move |access| (access.at_bound(claim), access))).collect()
}

/// The goals, and their weakest preconditions through the writes. If `a[i] = b[i]` must give `a` a property, `b`
/// must have it too.
fn pulled_back(mut goals: Vec<(Term, Access)>, writes: &[(Access, Term)]) -> Vec<(Term, Access)> {
    let mut latest = goals.iter().map(|goal| goal.0).unique().collect_vec();
    for &(access, value) in writes.iter().rev().unique() {
        for goal in &mut latest {
            let before = goal.replace(access.at_bound(access.cell), access.at_bound(value));
            if before != *goal && accesses_in(value).next().is_some() && before.size() < LARGEST_CELL_PROPERTY {
                goals.push((before, access));
                *goal = before;
            }
        }
    }
    goals
}

/// A read outside its object is undefined, so a candidate may assume that each read in the formula is in bounds.
pub(super) fn as_if_defined(formula: Term) -> Term {
    let is_input = |term: Term| matches!(term.kind(), Kind::Symbol(Symbol::Input { .. }));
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

fn bound(width: u8) -> Term {
    Term::symbol(Symbol::Bound, width)
}

impl Access {
    fn of(cell: Term) -> Option<Self> {
        let Kind::Select(_, place) = cell.kind() else { return None };
        let offset = (place.width() > OBJECT_BITS && is_about_state(place)).then(|| place.offset_part())?;
        let sum = Polynomial::linear(offset)?;
        let steps = sum.terms().filter_map(|(monomial, step)| Some((*monomial.factors().first()?, step))).collect_vec();
        let &(moving, _) = steps.iter().max_by_key(|pair| sign_extend(pair.1, offset.width()).unsigned_abs())?;
        let index = *moving.symbols(Contents::STATE).last().filter(|_| moving.size() <= 5)?;
        let stride = 1 << steps.iter().map(|pair| pair.1.trailing_zeros()).min()?;
        (!index.is_map()).then_some(Self { cell, offset, index, stride })
    }

    /// The index, as wide as an offset.
    fn moving(&self) -> Term {
        let moving = self.offset.shifted().0.scaled().0;
        if [false, true].map(|signed| self.index.resize(moving.width(), signed)).contains(&moving) {
            moving
        } else {
            self.index
        }
    }

    /// What a term about this access says about the cell at the bound offset.
    fn at_bound(&self, term: Term) -> Term {
        let (bound, (scaled, constant)) = (bound(self.offset.width()), self.offset.shifted());
        let distance = bound - bound.with_value(constant);
        let mut substitution = Substitution::new(|_, _| None).with(scaled, distance);
        if scaled.scaled() == (self.moving(), self.stride) {
            let zeros = self.stride.ilog2() as u8;
            let counted = distance.extract(zeros, bound.width() - zeros).resize(self.index.width(), false);
            substitution = substitution.with(self.index, counted);
        }
        substitution.apply(term)
    }

    /// The candidate segments. Each runs from 0, 1 or an index to an index or a limit.
    fn segments(&self, indices: &[Term], limits: &[Term]) -> Vec<Segment> {
        let number = |value| self.index.with_value(value);
        let sized = |term: &Term| term.resize(self.index.width(), true);
        let starts =
            [number(0), number(1)].into_iter().chain(indices.iter().map(sized)).chain([self.index + number(1)]);
        let ends = indices.iter().chain(limits).map(sized).chain([self.index + number(1)]).unique().collect_vec();
        let offset = |index: Term| {
            let only_index = |_, symbol: Term| Some(if symbol == self.index { index } else { zero_like(symbol) });
            Substitution::new(only_index).apply(self.offset)
        };
        let pairs = starts.unique().cartesian_product(ends);
        let pairs = pairs.filter(|&(from, to)| from.value().is_some() || from.shifted().0 != to.shifted().0);
        pairs
            .map(|(from, to)| Segment { first: offset(from), end: offset(to), is_proper: from.less(to, true) })
            .collect()
    }

    fn is_in(&self, Segment { first, end, is_proper }: Segment) -> Term {
        let bound = bound(self.offset.width());
        let is_aligned = ((bound - first) & bound.with_value(self.stride - 1)).is_zero();
        is_aligned & first.at_most(bound, false) & bound.less(end, false) & is_proper
    }

    /// The segments whose first and last cells have the property in the samples. One that lies within another in every
    /// sample says less, and is dropped.
    fn likeliest(&self, node: NodeId, samples: &Samples, holds: Term, segments: Vec<Segment>) -> Vec<Segment> {
        let (chosen, bound) = (samples.some(node, Term::boolean(true), 12), bound(self.offset.width()));
        let extents = |segment: Segment| {
            let extent = |sample| {
                let values = samples.values(node, sample, &[segment.first, segment.end, segment.is_proper]);
                let extent = if values[2] == 1 { values[0]..values[1] } else { 0..0 };
                let last = extent.start + extent.end.saturating_sub(extent.start + 1) / self.stride * self.stride;
                let offsets = [extent.start, extent.start + self.stride, last].into_iter();
                let cells = offsets.filter(|offset| extent.contains(offset));
                let claims = cells.map(|offset| holds.replace(bound, bound.with_value(offset))).collect_vec();
                (!samples.values(node, sample, &claims).contains(&0)).then_some(extent)
            };
            Some((segment, chosen.iter().copied().map(extent).collect::<Option<Vec<_>>>()?))
        };
        let surviving = segments.into_iter().unique().filter_map(extents).collect_vec();
        let is_within = |inner: &[Range<u128>], outer: &[Range<u128>]| {
            inner.iter().zip(outer).all(|(a, b)| a.is_empty() || b.start <= a.start && a.end <= b.end)
        };
        let is_weaker = |own: &[Range<u128>]| {
            chosen.len() > 5 && surviving.iter().any(|(_, other)| is_within(own, other) && !is_within(other, own))
        };
        surviving.iter().filter(|(_, own)| !is_weaker(own)).map(|&(segment, _)| segment).collect()
    }

    /// A polynomial equation, fitted to the samples, that gives each cell of the segment from its index and the sizes.
    fn fit(
        &self,
        program: &PathProgram,
        node: NodeId,
        samples: &Samples,
        segment: Segment,
        sizes: &[Term],
    ) -> Result<Option<Term>, Stop> {
        let width = self.cell.width();
        let unknowns = [self.index].into_iter().chain(sizes.iter().copied()).map(|term| term.resize(width, true));
        let unknowns = unknowns.chain([self.cell]).map(|term| self.at_bound(term)).collect_vec();
        let mut points = Vec::new();
        for sample in samples.some(node, segment.is_proper, 20) {
            let ends = samples.values(node, sample, &[segment.first, segment.end]);
            for offset in (ends[0]..ends[1]).step_by(self.stride as usize).take(5) {
                let bound = bound(self.offset.width());
                let here = unknowns.iter().map(|term| term.replace(bound, bound.with_value(offset))).collect_vec();
                let values = samples.values(node, sample, &here).into_iter();
                points.push(values.map(|value| sign_extend(value, width)).collect_vec());
            }
        }
        let (points, meter) = (points.into_iter().unique().collect_vec(), program.system.meter());
        let equations = polynomials::equations(&unknowns, &points, 1..=HIGHEST_CELL_DEGREE, meter)?;
        Ok(equations.into_iter().find(|equation| equation.contains(Contents::MEMORY)))
    }
}
