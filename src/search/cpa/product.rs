//! Two analyses run together. The second merges and stops only among the states that the first cannot tell apart.

use std::hash::BuildHasher;

use itertools::iproduct;
use rustc_hash::FxBuildHasher;

use super::Cpa;
use crate::kernel::encode::BlockId;
use crate::task::Stop;

pub(crate) struct Product<A, B>(pub A, pub B);

impl<A: Cpa, B: Cpa> Cpa for Product<A, B> {
    type State = (A::State, B::State);
    type Precision = (A::Precision, B::Precision);

    fn initial(&self) -> Self::State {
        (self.0.initial(), self.1.initial())
    }

    fn transfer(
        &mut self,
        state: &Self::State,
        precision: &Self::Precision,
        block: BlockId,
    ) -> Result<Vec<Self::State>, Stop> {
        let firsts = self.0.transfer(&state.0, &precision.0, block)?;
        let seconds = if firsts.is_empty() { Vec::new() } else { self.1.transfer(&state.1, &precision.1, block)? };
        Ok(iproduct!(firsts, seconds).collect())
    }

    fn partition(&self, state: &Self::State) -> u64 {
        FxBuildHasher.hash_one((self.0.partition(&state.0), self.1.partition(&state.1)))
    }

    fn merge(&mut self, new: &Self::State, reached: &Self::State) -> Option<Self::State> {
        self.0.stop(&new.0, &[&reached.0]).then(|| Some((reached.0.clone(), self.1.merge(&new.1, &reached.1)?)))?
    }

    fn stop(&self, new: &Self::State, reached: &[&Self::State]) -> bool {
        let alike: Vec<_> =
            reached.iter().filter(|state| self.0.stop(&new.0, &[&state.0])).map(|state| &state.1).collect();
        !alike.is_empty() && self.1.stop(&new.1, &alike)
    }
}
