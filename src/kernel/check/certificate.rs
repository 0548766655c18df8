//! Proofs that own their data, so that another thread or process can check them.

use index_vec::IndexVec;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::kernel::encode::{Conjuncts, Cuts, Graph, NodeId, Recursion, Valuation};
use crate::kernel::logic::{PortableTerm, Term};

/// The kind of argument, and what it needs beyond the program.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Certificate {
    /// One for each node. Each block keeps them, and none leads to an error.
    Invariants { view: View, invariants: Vec<PortableTerm> },
    /// Each block keeps them. No run errs within so many blocks, nor after so many that keep to them.
    KInduction { view: View, invariants: Vec<PortableTerm>, steps: usize },
    /// For each node, the states that no block leads out of. A state gives values to some of the places.
    States { view: View, places: Vec<PortableTerm>, states: Vec<Vec<Vec<(usize, u128)>>> },
    /// No run errs within this bound, and none goes past it.
    Bound(u32),
    /// Each path ends safely, or takes a branch that no run takes.
    Paths,
    /// The program reads no input, and its run ends safely.
    OnlyRun,
}

/// Which graph of the program the nodes belong to.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct View {
    pub cuts: Cuts,
    pub recursion: Recursion,
}

impl Certificate {
    pub(super) fn of_invariants(graph: &Graph, conjuncts: &Conjuncts, steps: Option<usize>) -> Self {
        let view = View { cuts: graph.cuts, recursion: graph.recursion };
        let invariants =
            conjuncts.iter().map(|conjuncts| PortableTerm::of(Term::all(conjuncts.iter().copied()))).collect();
        match steps {
            Some(steps) => Self::KInduction { view, invariants, steps },
            None => Self::Invariants { view, invariants },
        }
    }

    pub(super) fn of_states(graph: &Graph, states: &IndexVec<NodeId, Vec<Valuation>>) -> Self {
        let mut places = IndexSet::new();
        let mut numbered = |state: &Valuation| {
            state
                .0
                .iter()
                .map(|&(place, value)| (places.insert_full(place).0, value.value().unwrap_or_default()))
                .collect()
        };
        let states = states.iter().map(|states| states.iter().map(&mut numbered).collect()).collect();
        let view = View { cuts: graph.cuts, recursion: graph.recursion };
        Self::States { view, places: places.into_iter().map(PortableTerm::of).collect(), states }
    }

    /// The kind of argument, in a few words.
    pub fn method(&self) -> String {
        match self {
            Self::Invariants { view: View { recursion: Recursion::Summarised, .. }, .. } => {
                "invariants and summaries".into()
            }
            Self::Invariants { .. } => "inductive invariants".into(),
            Self::KInduction { steps, .. } => format!("k-induction with k = {steps}"),
            Self::States { .. } => "a closed set of explicit states".into(),
            Self::Bound(_) => "an exhausted bound".into(),
            Self::Paths => "all paths".into(),
            Self::OnlyRun => "a finished run that read no input".into(),
        }
    }
}
