//! Procedures as an engine sees them: each call does whatever the summaries that are known so far allow.

use elsa::FrozenMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::kernel::encode::{Encoding, Point, State, SummaryUse};
use crate::kernel::logic::{Substitution, Term};
use crate::kernel::program::FunctionId;
use crate::kernel::system::{Block, BlockId, Conjuncts, ENTRY, ERROR, Node, NodeId, Procedures, System};
use crate::search::path::projection::solved;
use crate::task::Stop;

/// From the entry into the function of a claim, and from its exit to the error.
const INTO_CLAIM: BlockId = BlockId::from_raw_unchecked(u32::MAX - 1);
const AGAINST_CLAIM: BlockId = BlockId::from_raw_unchecked(u32::MAX);

/// What an engine is to prove.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Safety,
    /// That the formula holds whenever the function returns, whatever state it was called in.
    Claim(FunctionId, Term),
}

/// It has the nodes and blocks of the procedures under the same numbers, so a path means the same in each abstraction.
pub(super) struct Abstraction<'a> {
    procedures: &'a Procedures<'a>,
    lemmas: Conjuncts,
    goal: Goal,
    outgoing: FrozenMap<NodeId, Vec<BlockId>, FxBuildHasher>,
    blocks: FrozenMap<BlockId, Box<Block>, FxBuildHasher>,
}

impl<'a> Abstraction<'a> {
    pub fn new(procedures: &'a Procedures<'a>, lemmas: Conjuncts, goal: Goal) -> Self {
        Self { procedures, lemmas, goal, outgoing: FrozenMap::default(), blocks: FrozenMap::default() }
    }

    fn make_block(&self, id: BlockId) -> Block {
        let test = |from, to, guard| Block { from, to, guard, updates: State::default(), route: Vec::new() };
        let node = |point| self.procedures.node_at(point);
        match (id, self.goal) {
            (INTO_CLAIM, Goal::Claim(function, _)) => test(ENTRY, node(Point::Entry(function)), Term::boolean(true)),
            (AGAINST_CLAIM, Goal::Claim(function, claim)) => test(node(Point::Exit(function)), ERROR, !claim),
            _ => self.with_summaries(self.procedures.block(id).clone()),
        }
    }

    /// An output that a summary defines is also replaced by its definition, so that constants pass through the call.
    fn with_summaries(&self, mut block: Block) -> Block {
        let (mut definitions, mut summaries) = (Substitution::new(|_, _| None), Term::boolean(true));
        for (call, exit) in self.procedures.calls(block.from).iter().filter(|(_, exit)| !self.lemmas[*exit].is_empty())
        {
            let at_call = |&term: &Term| self.encoding().at_call(call, term);
            let outputs = self.encoding().outputs_of(call.callee).iter().filter_map(at_call).collect_vec();
            let (guard, lemmas) = (definitions.apply(call.guard), self.lemmas[*exit].iter().filter_map(at_call));
            for lemma in lemmas.map(|lemma| definitions.apply(lemma)).collect_vec() {
                summaries = summaries & guard.implies(lemma);
                if let Some((output, value)) = solved(lemma, |unknown| outputs.contains(&unknown)) {
                    definitions = definitions.with(output, value);
                }
            }
        }
        block.guard = definitions.apply(block.guard) & summaries;
        for (slot, term, _) in block.updates.differences(&self.node(block.from).constants()) {
            block.updates.put(slot, term.map(|term| definitions.apply(term)));
        }
        block
    }
}

impl System for Abstraction<'_> {
    fn encoding(&self) -> &Encoding<'_> {
        self.procedures.encoding()
    }

    fn outgoing(&self, node: NodeId) -> Result<&[BlockId], Stop> {
        let is_kept = |block: &BlockId| match (self.node(self.procedures.block(*block).to).point, self.goal) {
            (Point::At(..), _) => true,
            (point, goal) => matches!(point, Point::Exit(_)) == matches!(goal, Goal::Claim(..)),
        };
        Ok(match (self.node(node).point, self.goal, self.outgoing.get(&node)) {
            (.., Some(known)) => known,
            (_, Goal::Claim(..), _) if node == ENTRY => &[INTO_CLAIM],
            (Point::Exit(_), Goal::Claim(..), _) => &[AGAINST_CLAIM],
            _ => self.outgoing.insert(node, self.procedures.outgoing(node)?.iter().copied().filter(is_kept).collect()),
        })
    }

    fn block(&self, id: BlockId) -> &Block {
        self.blocks.get(&id).unwrap_or_else(|| self.blocks.insert(id, Box::new(self.make_block(id))))
    }

    fn node(&self, id: NodeId) -> &Node {
        self.procedures.node(id)
    }

    fn node_count(&self) -> usize {
        self.procedures.node_count()
    }

    /// The guards say all that is known of them.
    fn calls(&self, _: NodeId) -> &[(SummaryUse, NodeId)] {
        &[]
    }
}
