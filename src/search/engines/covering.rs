//! What a refutation adds to IMPACT's labels, and when one label covers another.

use super::impact::Tree;
use crate::kernel::logic::Term;
use crate::kernel::system::BlockId;
use crate::search::cpa::VertexId;
use crate::search::interpolate::Entailment;
use crate::task::Stop;

/// A path of the unwinding, with an interpolant for each vertex.
pub(crate) struct Refutation<'a> {
    pub vertices: &'a [VertexId],
    pub blocks: &'a [BlockId],
    pub interpolants: &'a [Term],
}

/// A policy is sound if a vertex is covered only while its label implies the other's.
pub(crate) trait Covering {
    /// The vertices whose labels change, parents first, each with the formula to conjoin.
    fn additions(
        &mut self,
        tree: &Tree,
        refutation: Refutation,
        entailment: &mut Entailment,
    ) -> Result<Vec<(VertexId, Term)>, Stop>;

    fn is_covered(
        &mut self,
        tree: &Tree,
        vertex: VertexId,
        by: VertexId,
        entailment: &mut Entailment,
    ) -> Result<bool, Stop>;

    /// The same for a vertex that was covered until the latest addition to `by`.
    fn stays_covered(
        &mut self,
        tree: &Tree,
        vertex: VertexId,
        by: (VertexId, Term),
        entailment: &mut Entailment,
    ) -> Result<bool, Stop>;

    /// The label of a new vertex.
    fn first_label(&mut self, _: &Tree, _: VertexId) -> Term {
        Term::boolean(true)
    }
}

/// McMillan's: a label is one conjunction.
pub(crate) struct Conjunction;

impl Covering for Conjunction {
    fn additions(
        &mut self,
        tree: &Tree,
        refutation: Refutation,
        entailment: &mut Entailment,
    ) -> Result<Vec<(VertexId, Term)>, Stop> {
        let mut additions = Vec::new();
        for (&vertex, &interpolant) in refutation.vertices.iter().zip(refutation.interpolants) {
            if interpolant.is_false() || !entailment.implies(tree[vertex].state.formula, interpolant)? {
                additions.push((vertex, interpolant));
            }
        }
        Ok(additions)
    }

    fn is_covered(
        &mut self,
        tree: &Tree,
        vertex: VertexId,
        by: VertexId,
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        entailment.implies(tree[vertex].state.formula, tree[by].state.formula)
    }

    fn stays_covered(
        &mut self,
        tree: &Tree,
        vertex: VertexId,
        (_, added): (VertexId, Term),
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        entailment.implies(tree[vertex].state.formula, added)
    }
}
