//! Terms that leave their thread, for another or for a file.

use super::{Kind, Term, subterms};

/// Each subterm with its width, operands first. An operand is a position in that list.
#[derive(Clone, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
pub(crate) struct PortableTerm(Vec<(Kind<usize>, u8)>);

impl PortableTerm {
    pub fn of(term: Term) -> Self {
        let parts = subterms([term], |_| true);
        let position = |part: Term| parts.partition_point(|&other| other < part);
        Self(parts.iter().map(|part| (part.kind().map(position), part.width())).collect())
    }

    pub fn term(&self) -> Term {
        let mut parts: Vec<Term> = Vec::new();
        for &(kind, width) in &self.0 {
            parts.push(Term::build(kind, width, |position| parts[position]));
        }
        parts[parts.len() - 1]
    }
}
