//! Terms that leave their thread, for another or for a file.

use super::sort::{self, Sort};
use super::{Kind, Term, subterms};

/// Passes over terms recurse, so a file must not nest them without limit.
const DEEPEST: u32 = 50_000;

/// Each subterm with its width, operands first. An operand is a position in that list.
#[derive(Clone, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
#[serde(try_from = "Parts")]
pub(crate) struct PortableTerm(Parts);

type Parts = Vec<(Kind<usize>, u8)>;

/// Checks a term that comes from a file.
impl TryFrom<Parts> for PortableTerm {
    type Error = &'static str;

    fn try_from(parts: Parts) -> Result<Self, Self::Error> {
        let mut earlier: Vec<(Sort, u32)> = Vec::new();
        for &(kind, width) in &parts {
            let mut is_in_order = true;
            kind.map(|position| is_in_order &= position < earlier.len());
            if !is_in_order {
                return Err("a term names an operand that does not come before it");
            }
            let mut depth = 0;
            let sorts = kind.map(|position| {
                let (sort, own_depth) = earlier[position];
                depth = depth.max(own_depth + 1);
                sort
            });
            if !sort::fits(sorts, width) {
                return Err("a term's operands do not fit its operation");
            }
            if depth > DEEPEST {
                return Err("a term is nested too deeply");
            }
            earlier.push((Sort::of(sorts, width), depth));
        }
        if parts.is_empty() { Err("a term is empty") } else { Ok(Self(parts)) }
    }
}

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
