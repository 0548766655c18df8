//! Guesses at invariants about every cell of an array, in terms of one symbolic cell (Monniaux and Gonnord, 2016).
//!
//! A loop that writes or tests `a[i]` suggests that the same holds of `a[k]` for each `k` that `i` has passed.

use itertools::Itertools;

use super::{PathProgram, is_about_state};
use crate::formula::NodeId;
use crate::term::{Contents, Kind, Substitution, Symbol, Term, subterms};

const MOST_PROPERTIES: usize = 24;
const MOST_LIMITS: usize = 6;

/// What may hold of the cell at the bound offset, where `index` steps through the offsets `start + index * stride`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Property {
    holds: Term,
    index: Term,
    offset: Term,
    stride: u128,
}

pub(super) struct ArrayProperties {
    properties: Vec<Property>,
    /// Pairs of an index and a term that a loop compares it with.
    limits: Vec<(Term, Term)>,
}

impl ArrayProperties {
    pub fn of(program: &PathProgram) -> Self {
        let (mut properties, mut limits) = (Vec::new(), Vec::new());
        for block in program.blocks() {
            let mut claims = Vec::new();
            for &map in program.symbols[block.to].iter().filter(|symbol| symbol.is_map()) {
                for store in subterms([block.update(map)], Term::is_map) {
                    if let Kind::Store(_, index, value) = store.kind() {
                        claims.push((index, map.select(index).equals(value)));
                        claims.extend(value.value().map(|_| (index, !map.select(index).equals(value))));
                    }
                }
            }
            for atom in subterms([block.guard], |_| true)
                .into_iter()
                .filter(|term| matches!(term.kind(), Kind::Eq(..) | Kind::Less { .. }))
            {
                let atom = as_if_defined(atom);
                if let Kind::Less { left, right, .. } | Kind::Eq(left, right) = atom.kind()
                    && is_about_state(atom)
                {
                    limits.extend([(left, right), (right, left)]);
                }
                for read in subterms([atom], |term| term.contains(Contents::MEMORY)) {
                    if let Kind::Select(_, index) = read.kind() {
                        claims.extend([(index, atom), (index, !atom)]);
                    }
                }
            }
            properties
                .extend(claims.into_iter().filter_map(|(index, claim)| Property::of(index, as_if_defined(claim))));
        }
        Self { properties: properties.into_iter().unique().take(MOST_PROPERTIES).collect(), limits }
    }

    /// Each property between each two of the limits that can be named at the node.
    pub fn candidates(&self, program: &PathProgram, node: NodeId) -> Vec<Term> {
        let indices = self.properties.iter().map(|property| property.index).unique().collect_vec();
        let compared = self.limits.iter().filter(|pair| indices.contains(&pair.0)).map(|pair| pair.1);
        let limits = indices
            .iter()
            .copied()
            .chain(compared)
            .filter(|&limit| !limit.contains(Contents::MEMORY) && program.speaks_of(node, limit));
        let limits = limits.unique().take(MOST_LIMITS).collect_vec();
        let mut found = Vec::new();
        for property in self.properties.iter().filter(|property| program.speaks_of(node, property.holds)) {
            let limits = limits.iter().copied().filter(|limit| limit.width() == property.index.width());
            let (one, zero) = (property.index.with_value(1), property.index.with_value(0));
            let own = Some(property.index + one).filter(|&next| program.speaks_of(node, next));
            let limits = [zero, one].into_iter().chain(limits).chain(own).unique().collect_vec();
            for (&from, &to) in
                limits.iter().cartesian_product(&limits).filter(|&(from, to)| from != to && *to != zero && *to != one)
            {
                found.push(property.between(from, to));
            }
        }
        found
            .into_iter()
            .filter(|&candidate| candidate.contains(Contents::BOUND) && program.speaks_of(node, candidate))
            .unique()
            .collect()
    }
}

/// Takes the reads that are only defined within an object for granted.
fn as_if_defined(formula: Term) -> Term {
    let mut formula = formula;
    while let Some((guarded, result)) =
        subterms([formula], |term| term.contains(Contents::INPUT)).into_iter().find_map(|term| match term.kind() {
            Kind::Ite(_, a, b) if matches!(b.kind(), Kind::Symbol(Symbol::Input { .. })) => Some((term, a)),
            Kind::Ite(_, a, b) if matches!(a.kind(), Kind::Symbol(Symbol::Input { .. })) => Some((term, b)),
            _ => None,
        })
    {
        formula = formula.replace(guarded, result);
    }
    formula
}

impl Property {
    /// From a claim about the cell at an index that one variable moves.
    fn of(cell: Term, claim: Term) -> Option<Self> {
        let offset = Some(cell.offset_part()).filter(|_| is_about_state(claim) && claim.size() < 60)?;
        let (scaled, constant) = offset.shifted();
        let (moving, stride) = scaled.scaled();
        let index = moving.unextended().map_or(moving, |(narrow, _)| narrow);
        if !matches!(index.kind(), Kind::Symbol(Symbol::State(_))) || !stride.is_power_of_two() {
            return None;
        }
        let bound = Term::symbol(Symbol::Bound, offset.width());
        let (distance, zeros) = (bound - bound.with_value(constant), stride.ilog2() as u8);
        let counted = distance.extract(zeros, bound.width() - zeros).resize(index.width(), false);
        let holds = Substitution::new(|_, _| None).with(scaled, distance).with(index, counted).apply(claim);
        Some(Self { holds, index, offset, stride })
    }

    /// For the indices from `from` up to but not including `to`.
    fn between(&self, from: Term, to: Term) -> Term {
        let bound = Term::symbol(Symbol::Bound, self.offset.width());
        let (first, end) = (self.offset.replace(self.index, from), self.offset.replace(self.index, to));
        let is_aligned = ((bound - first) & bound.with_value(self.stride - 1)).is_zero();
        (is_aligned & first.at_most(bound, false) & bound.less(end, false) & from.less(to, true)).implies(self.holds)
    }
}
