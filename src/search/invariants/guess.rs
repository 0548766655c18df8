//! Invariants by guessing: ever costlier kinds of candidates, until those that survive are a proof.

use itertools::Itertools;

use super::affine::AffineSpace;
use super::arrays::Arrays;
use super::candidates::Vocabulary;
use super::houdini::{Case, Houdini};
use super::samples::Samples;
use super::{Hints, conditions_at, polynomials};
use crate::kernel::logic::{Contents, Term};
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::system::{Conjuncts, NodeId};
use crate::search::path::PathProgram;
use crate::task::Stop;
use crate::tuning::{MOST_AFFINE_UNKNOWNS, MOST_POLYNOMIAL_UNKNOWNS};

struct Guesser<'p> {
    program: &'p PathProgram<'p>,
    samples: Samples<'p>,
    /// At each node, the places that arithmetic is done on.
    numbers: Conjuncts,
    candidates: Conjuncts,
}

/// Conjuncts that each block keeps.
pub(crate) struct Guessed {
    pub invariants: Conjuncts,
    /// Whether more effort might have proved more.
    pub was_hurried: bool,
}

/// Adds to the known invariants. Each kind of candidate may take about the given effort.
pub(crate) fn guess_invariants(
    program: &PathProgram,
    hints: &Hints,
    known: Conjuncts,
    effort: u64,
) -> Result<Guessed, Stop> {
    let mut houdini = Houdini::new(program, known, 2 * effort);
    try_candidates(&mut houdini, program, hints, effort)?;
    Ok(Guessed { invariants: houdini.proved, was_hurried: houdini.was_hurried.get() })
}

fn try_candidates(houdini: &mut Houdini, program: &PathProgram, hints: &Hints, effort: u64) -> Result<(), Stop> {
    let (meter, none) = (program.system.meter(), Conjuncts::default());
    let (vocabulary, places, paths) = (Vocabulary::of(program), program.places(), program.shortest_paths());
    let mut guesser = Guesser { program, samples: Samples::new(program), numbers: none.clone(), candidates: none };
    guesser.samples.gather(12, effort / 20)?;
    let always = Term::boolean(true);
    if !hints.conditions.is_empty() {
        houdini.settle(|node| {
            guesser.candidates[node] = conditions_at(program.system, node, hints.conditions);
            guesser.candidates[node].retain(|&candidate| program.speaks_of(node, candidate));
            Ok(vec![guesser.linear_case(node, always)])
        })?;
        if houdini.excludes_sinks()? {
            return Ok(());
        }
    }
    // A walk along a string needs no bounds, and the samples are too short to refute those on its length.
    if vocabulary.walks_strings {
        houdini.settle(|node| {
            guesser.candidates[node] = vocabulary.plain_candidates(program, node, &places[node], &paths[node]);
            Ok(vec![guesser.linear_case(node, always)])
        })?;
        if houdini.excludes_sinks()? {
            return Ok(());
        }
    }
    let is_settled = houdini.settle(|node| {
        let own = vocabulary.candidates(program, node, &places[node], &paths[node]);
        guesser.candidates[node] = [hints.at(program, node), own].concat();
        guesser.numbers[node] = vocabulary.numbers(program, &places[node]);
        Ok(vec![guesser.linear_case(node, always)])
    })?;
    if !is_settled || houdini.excludes_sinks()? {
        return Ok(());
    }
    let began = meter.spent();
    guesser.samples.gather(260, effort / 6)?;
    houdini.settle(|node| Ok(vec![guesser.nonlinear_case(node)?]))?;
    if houdini.excludes_sinks()? {
        return Ok(());
    }
    if let Some(arrays) = Arrays::of(program) {
        for (position, nest) in arrays.nests.iter().enumerate() {
            let cells = arrays.candidates(position, &houdini.proved);
            // Facts about sums and counts may rest on those about the cells, and the other way round.
            houdini.settle(|node| {
                if cells.is_empty() || !nest.nodes.contains(&node) {
                    return Ok(Vec::new());
                }
                let cells = Case::always(arrays.likely_at(node, &cells, &guesser.samples));
                Ok(vec![cells, guesser.linear_case(node, always), guesser.nonlinear_case(node)?])
            })?;
        }
    } else {
        houdini.settle(|node| {
            let mut case = guesser.linear_case(node, always);
            let numbers = &guesser.numbers[node];
            let pairs = [vocabulary.differences(numbers), Vocabulary::sums(numbers)].concat();
            case.guesses.extend(guesser.samples.surviving(node, always, pairs));
            Ok(vec![case])
        })?;
    }
    for split in vocabulary.splits() {
        if meter.spent() > began + 2 * effort || houdini.excludes_sinks()? {
            break;
        }
        houdini.settle(|node| {
            let guards = if program.speaks_of(node, split) { vec![split, !split] } else { vec![always] };
            Ok(guards.into_iter().map(|guard| guesser.linear_case(node, guard)).collect())
        })?;
    }
    Ok(())
}

impl Guesser<'_> {
    fn linear_case(&self, node: NodeId, guard: Term) -> Case {
        let linear = self.candidates[node].iter().copied().filter(|candidate| !candidate.contains(Contents::PRODUCT));
        let guesses = self.samples.surviving(node, guard, linear.collect());
        Case { guard, guesses, spaces: self.affine_spaces(node, guard) }
    }

    fn nonlinear_case(&self, node: NodeId) -> Result<Case, Stop> {
        let nonlinear = self.candidates[node].iter().copied().filter(|candidate| candidate.contains(Contents::PRODUCT));
        let guesses = nonlinear.chain(self.polynomial_equations(node)?).collect();
        Ok(Case::always(self.samples.surviving(node, Term::boolean(true), guesses)))
    }

    /// One for each width. Narrower numbers take part in the widest too.
    fn affine_spaces(&self, node: NodeId, guard: Term) -> Vec<AffineSpace> {
        let numbers = &self.numbers[node];
        let widths = numbers.iter().map(|number| number.width()).sorted().dedup().collect_vec();
        let space = |&width: &u8| {
            let members = numbers.iter().filter(|number| number.width() == width || Some(&width) == widths.last());
            let unknowns = members.map(|&number| number.resize(width, self.program.is_signed(number)));
            let mut space = AffineSpace::empty(unknowns.take(MOST_AFFINE_UNKNOWNS).collect());
            for sample in self.samples.some(node, guard, 64) {
                space.include(&self.samples.values(node, sample, &space.terms));
            }
            space
        };
        widths.iter().map(space).collect()
    }

    fn polynomial_equations(&self, node: NodeId) -> Result<Vec<Term>, Stop> {
        let numbers = &self.numbers[node];
        let widest = numbers.iter().map(|number| number.width()).max();
        let Some(width) = widest.filter(|_| numbers.len() <= MOST_POLYNOMIAL_UNKNOWNS) else { return Ok(Vec::new()) };
        let integers = self.samples.at[node].iter().map(|sample| {
            let values = self.samples.values(node, sample, numbers).into_iter().zip(numbers);
            values.map(|(value, number)| sign_extend(value, number.width())).collect_vec()
        });
        // A number that has wrapped around is almost always large.
        let is_small = |values: &Vec<i128>| {
            values.iter().zip(numbers).all(|(value, number)| value.abs() < 1 << (number.width().max(16) * 3 / 4))
        };
        let unknowns = numbers.iter().map(|&number| number.resize(width, self.program.is_signed(number))).collect_vec();
        let points = integers.filter(is_small).unique().take(400).collect_vec();
        polynomials::equations(&unknowns, &points, self.program.system.meter())
    }
}
