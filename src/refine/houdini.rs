//! Candidates, weakened until they are inductive (Flanagan and Leino, 2001).

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;

use super::affine::AffineSpace;
use super::arrays::ArrayProperties;
use super::candidates::Vocabulary;
use super::samples::Samples;
use super::{PathProgram, polynomials};
use crate::cfa::scalar::sign_extend;
use crate::cfa::{Expr, LocId};
use crate::formula::{Block, Conjuncts, Graph, NodeId};
use crate::smt::{Answer, Model, Solver};
use crate::task::Stop;
use crate::term::{Contents, Term};

const MOST_AFFINE_UNKNOWNS: usize = 24;
const MOST_POLYNOMIAL_UNKNOWNS: usize = 12;

struct Houdini<'p> {
    program: &'p PathProgram<'p>,
    /// Those that are known to be inductive.
    proved: Conjuncts,
    guesses: Conjuncts,
    spaces: IndexVec<NodeId, Vec<AffineSpace>>,
    /// For one query.
    patience: u64,
}

/// Conjuncts that each block keeps. Plain ones are settled first, and the nonlinear and quantified ones only if those
/// are no proof. The effort sets how long one candidate may take, and roughly how long all do.
pub(crate) fn guess_invariants(program: &PathProgram, given: &[(LocId, Expr)], effort: u64) -> Result<Conjuncts, Stop> {
    let (graph, meter) = (program.graph, program.graph.encoding.meter);
    let (vocabulary, places, paths) = (Vocabulary::of(program), program.places(), program.shortest_paths());
    let mut samples = Samples::new(program);
    samples.gather(12, effort / 20)?;
    let none = || index_vec![Vec::new(); graph.nodes().len()];
    let mut houdini = Houdini {
        program,
        proved: none(),
        guesses: none(),
        spaces: graph.nodes().iter().map(|_| Vec::new()).collect(),
        patience: effort / 8,
    };
    let (mut hard, nodes): (Conjuncts, _) = (none(), program.inner_nodes());
    for &node in &nodes {
        meter.charge(0)?;
        let candidates =
            [graph.conditions(node, given), vocabulary.candidates(program, node, &places[node], &paths[node])].concat();
        (hard[node], houdini.guesses[node]) = surviving(candidates, node, &samples)
            .into_iter()
            .partition(|candidate| candidate.contains(Contents::PRODUCT));
        let numbers = places[node].iter().copied().filter(|&place| vocabulary.is_number(program, place)).collect_vec();
        houdini.spaces[node] = affine_spaces(program, node, &numbers, &samples);
    }
    houdini.settle()?;
    if houdini.excludes_sinks()? {
        return Ok(houdini.proved);
    }
    let arrays = ArrayProperties::of(program);
    samples.gather(260, effort / 6)?;
    for &node in &nodes {
        let numbers = places[node].iter().copied().filter(|&place| vocabulary.is_number(program, place)).collect_vec();
        let equations = polynomial_equations(program, node, &numbers, &samples)?;
        houdini.guesses[node] = surviving([hard[node].clone(), equations].concat(), node, &samples);
    }
    houdini.settle()?;
    for &node in &nodes {
        houdini.guesses[node] = arrays.candidates(program, node);
    }
    if houdini.guesses.iter().any(|guesses| !guesses.is_empty()) && !houdini.excludes_sinks()? {
        houdini.settle()?;
        // Facts about sums and counts may rest on those about the cells.
        for &node in &nodes {
            let numbers =
                places[node].iter().copied().filter(|&place| vocabulary.is_number(program, place)).collect_vec();
            let candidates = [
                vocabulary.candidates(program, node, &places[node], &paths[node]),
                polynomial_equations(program, node, &numbers, &samples)?,
            ]
            .concat();
            houdini.guesses[node] = surviving(candidates, node, &samples)
                .into_iter()
                .filter(|guess| !houdini.proved[node].contains(guess))
                .collect();
            houdini.spaces[node] = affine_spaces(program, node, &numbers, &samples);
        }
        houdini.settle()?;
    }
    Ok(houdini.proved)
}

fn surviving(mut candidates: Vec<Term>, node: NodeId, samples: &Samples) -> Vec<Term> {
    for sample in samples.at[node].iter().step_by(1 + samples.at[node].len() / 24) {
        let mut values = samples.values(node, sample, &candidates).into_iter();
        candidates.retain(|_| values.next() == Some(1));
    }
    candidates.into_iter().unique().collect()
}

/// One for each width. Narrower numbers take part in the widest too.
fn affine_spaces(program: &PathProgram, node: NodeId, numbers: &[Term], samples: &Samples) -> Vec<AffineSpace> {
    let widths = numbers.iter().map(|number| number.width()).sorted().dedup().collect_vec();
    let space = |&width: &u8| {
        let members = numbers.iter().filter(|number| number.width() == width || Some(&width) == widths.last());
        let mut space = AffineSpace::empty(
            members.map(|&number| number.resize(width, program.is_signed(number))).take(MOST_AFFINE_UNKNOWNS).collect(),
        );
        for sample in samples.at[node].iter().step_by(1 + samples.at[node].len() / 64) {
            space.include(&samples.values(node, sample, &space.terms));
        }
        space
    };
    widths.iter().map(space).collect()
}

fn polynomial_equations(
    program: &PathProgram,
    node: NodeId,
    numbers: &[Term],
    samples: &Samples,
) -> Result<Vec<Term>, Stop> {
    let Some(width) =
        numbers.iter().map(|number| number.width()).max().filter(|_| numbers.len() <= MOST_POLYNOMIAL_UNKNOWNS)
    else {
        return Ok(Vec::new());
    };
    let integers = samples.at[node].iter().map(|sample| {
        samples
            .values(node, sample, numbers)
            .into_iter()
            .zip(numbers)
            .map(|(value, number)| sign_extend(value, number.width()))
            .collect_vec()
    });
    // A number that has wrapped around is almost always large.
    let is_small = |values: &Vec<i128>| {
        values.iter().zip(numbers).all(|(value, number)| value.abs() < 1 << (number.width().max(16) * 3 / 4))
    };
    let unknowns = numbers.iter().map(|&number| number.resize(width, program.is_signed(number))).collect_vec();
    polynomials::equations(
        &unknowns,
        &integers.filter(is_small).unique().take(400).collect_vec(),
        program.graph.encoding.meter,
    )
}

impl Houdini<'_> {
    /// Moves what is left of the guesses to the proved conjuncts.
    fn settle(&mut self) -> Result<(), Stop> {
        let graph = self.program.graph;
        let mut pending: BTreeSet<NodeId> = self.program.blocks().map(|block| block.from).collect();
        while let Some(node) = pending.pop_first() {
            let mut solver = Solver::new(graph.encoding.meter);
            for block in self.program.outgoing(node).filter(|block| !Graph::is_sink(block.to)) {
                if self.weaken(block, &mut solver)? {
                    let is_caller = |&caller: &NodeId| {
                        graph.nodes()[caller].summary_uses.iter().any(|call| graph.node_at(call.exit) == block.to)
                    };
                    pending.extend(graph.nodes().indices().filter(is_caller).chain([block.to]));
                }
            }
        }
        for node in graph.nodes().indices() {
            let claims = self.claims(node);
            self.proved[node] = self.proved[node].drain(..).chain(claims).unique().collect();
            self.guesses[node].clear();
            self.spaces[node].clear();
            tracing::debug!(?node, proved = ?self.proved[node]);
        }
        Ok(())
    }

    /// Says whether any claim at the block's end had to go.
    fn weaken(&mut self, block: &Block, solver: &mut Solver) -> Result<bool, Stop> {
        let (mut backwards, mut has_changed, mut is_hard) = (block.backwards(), false, false);
        let (mut kept, mut believed) = (Vec::new(), self.believed());
        loop {
            let open = self.claims(block.to).into_iter().filter(|claim| !kept.contains(claim)).collect_vec();
            let Some(&first) = open.first() else { return Ok(has_changed) };
            let is_alone = is_hard || first.contains(Contents::PRODUCT) || first.contains(Contents::BOUND);
            let batch = if is_alone { vec![first] } else { open };
            let breach = block.guard & !backwards.apply(Term::all(batch.iter().copied()));
            match self.ask(solver, block.from, &believed, breach)? {
                Some(Answer::Unsat(_)) => {
                    kept.extend(batch);
                    continue;
                }
                None if !is_alone => {
                    is_hard = true;
                    continue;
                }
                Some(Answer::Sat(model)) => {
                    self.guesses[block.to]
                        .retain(|&guess| guess.contains(Contents::BOUND) || model.holds(backwards.apply(guess)));
                    for space in &mut self.spaces[block.to] {
                        space
                            .include(&space.terms.iter().map(|&term| model.value(backwards.apply(term))).collect_vec());
                    }
                }
                None => self.give_up_on_spaces(block.to),
            }
            if is_alone && self.guesses[block.to].contains(&first) {
                self.guesses[block.to].retain(|&guess| guess != first);
            }
            (has_changed, believed) = (true, self.believed());
        }
    }

    /// Keeps their equations as plain guesses, which can be dropped one by one.
    fn give_up_on_spaces(&mut self, node: NodeId) {
        self.guesses[node] = self.claims(node);
        self.spaces[node].clear();
    }

    fn excludes_sinks(&self) -> Result<bool, Stop> {
        for block in self.program.blocks().filter(|block| Graph::is_sink(block.to)) {
            let mut solver = Solver::new(self.program.graph.encoding.meter);
            if !matches!(self.ask(&mut solver, block.from, &self.proved, block.guard)?, Some(Answer::Unsat(_))) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn ask(&self, solver: &mut Solver, node: NodeId, believed: &Conjuncts, goal: Term) -> Result<Option<Answer>, Stop> {
        let premises = self.program.graph.premises(node, believed, goal).into_iter().map(|premise| premise.formula);
        let assumptions = premises.chain([goal]).collect_vec();
        self.program.graph.encoding.meter.within(self.patience, || solver.check(&assumptions))
    }

    fn claims(&self, node: NodeId) -> Vec<Term> {
        self.spaces[node]
            .iter()
            .flat_map(AffineSpace::equations)
            .chain(self.guesses[node].iter().copied())
            .unique()
            .collect()
    }

    fn believed(&self) -> Conjuncts {
        self.proved.indices().map(|node| [self.proved[node].clone(), self.claims(node)].concat()).collect()
    }
}
