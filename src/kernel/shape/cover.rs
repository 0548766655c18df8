//! Whether one shape has all the states of another, by a simulation between their trees.

use rustc_hash::FxHashSet;

use super::{Object, Shape, Target, Value};

/// Whether the first tree has all derivations of the second.
type Simulation<'a> = &'a dyn Fn(Target, Target) -> bool;

impl Shape {
    pub fn covers(&self, other: &Self) -> bool {
        let has_variables = || {
            // A pointer that is forgotten might be the last to its block, or one that keeps it from being folded.
            other
                .variables
                .iter()
                .all(|(variable, value)| self.variables.contains_key(variable) || value.pointer().is_none())
                && self.variables.iter().all(|(variable, &own)| {
                    other.variables.get(variable).is_some_and(|&value| covers_value(own, value, &|_, _| false))
                })
        };
        let has_roots = |simulates: Simulation| {
            self.roots()
                .zip(other.roots())
                .all(|(own, other)| own.0 == other.0 && covers_object(own.1, other.1, simulates))
        };
        if (self.location, &self.calls) != (other.location, &other.calls)
            || !has_variables()
            || self.roots().count() != other.roots().count()
            || !has_roots(&|_, _| true)
        {
            return false;
        }
        let mut pairs: Vec<_> = self.trees().flat_map(|own| other.trees().map(move |other| (own, other))).collect();
        let mut related: Option<FxHashSet<_>> = None;
        loop {
            let simulates = |own, other| related.as_ref().is_none_or(|related| related.contains(&(own, other)));
            pairs.retain(|(own, other)| covers_object(own.1, other.1, &simulates));
            if related.as_ref().is_some_and(|related| related.len() == pairs.len()) {
                return has_roots(&simulates);
            }
            related = Some(pairs.iter().map(|(own, other)| (own.0, other.0)).collect());
        }
    }
}

fn covers_object(own: &Object, other: &Object, simulates: Simulation) -> bool {
    own.header == other.header
        && own.cells.len() == other.cells.len()
        && own.cells.iter().zip(&other.cells).all(|((offset, own), (same, other))| {
            (offset, own.size) == (same, other.size)
                && other.values.iter().all(|&value| own.values.iter().any(|&own| covers_value(own, value, simulates)))
        })
}

fn covers_value(own: Value, other: Value, simulates: Simulation) -> bool {
    match (own, other) {
        (Value::Number(own), Value::Number(other)) => other.is_within(own),
        (Value::Pointer(own), Value::Pointer(other)) => {
            let are_trees = own.target.is_tree() && other.target.is_tree();
            let has_target = if are_trees { simulates(own.target, other.target) } else { own.target == other.target };
            has_target && own.link == other.link && other.offset.is_within(own.offset)
        }
        _ => own == other,
    }
}
