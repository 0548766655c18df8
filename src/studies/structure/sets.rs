//! Sets of instances as interned BDDs, so that an operation is done once however often it is asked for.

use biodivine_lib_bdd::{Bdd, BddValuation, BddVariable, BddVariableSet};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// One instance, with the arguments of the operations.
pub(super) type Point = BddValuation;

/// Sorts of variables, as bits: one for the arguments and one for each member. Those of the shape have none.
pub(super) type Kinds = u64;
pub(super) const ARGUMENTS: Kinds = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Set(u32);

impl Set {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(1);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    And(Set, Set),
    Or(Set, Set),
    Not(Set),
    Project(Set, Kinds),
}

pub(super) struct Sets {
    variables: BddVariableSet,
    variable_kinds: Vec<Kinds>,
    diagrams: IndexSet<Bdd, FxBuildHasher>,
    kinds: Vec<Kinds>,
    results: FxHashMap<Operation, Set>,
}

impl Sets {
    pub fn new(variable_kinds: Vec<Kinds>) -> Self {
        let variables = BddVariableSet::new_anonymous(variable_kinds.len() as u16);
        let diagrams = [variables.mk_false(), variables.mk_true()].into_iter().collect();
        Self { variables, variable_kinds, diagrams, kinds: vec![0, 0], results: FxHashMap::default() }
    }

    pub fn variables(&self) -> usize {
        self.variable_kinds.len()
    }

    pub fn diagram(&self, set: Set) -> &Bdd {
        &self.diagrams[set.0 as usize]
    }

    pub fn kind_of(&self, variable: BddVariable) -> Kinds {
        self.variable_kinds[variable.to_index()]
    }

    /// What membership in the set depends on, besides the shape.
    pub fn kinds(&self, set: Set) -> Kinds {
        self.kinds[set.0 as usize]
    }

    pub fn contains(&self, set: Set, point: &Point) -> bool {
        self.diagram(set).eval_in(point)
    }

    pub fn intern(&mut self, diagram: Bdd) -> Set {
        if let Some(is_all) = diagram.as_bool() {
            return Set(is_all.into());
        }
        let (index, is_new) = self.diagrams.insert_full(diagram);
        if is_new {
            let diagram = &self.diagrams[index];
            self.kinds.push(diagram.pointers().skip(2).fold(0, |all, node| all | self.kind_of(diagram.var_of(node))));
        }
        Set(index as u32)
    }

    pub fn literal(&mut self, variable: usize, value: bool) -> Set {
        self.intern(self.variables.mk_literal(BddVariable::from_index(variable), value))
    }

    pub fn and(&mut self, first: Set, second: Set) -> Set {
        match (first.min(second), first.max(second)) {
            (Set::EMPTY, _) => Set::EMPTY,
            (first, second) if first == Set::ALL || first == second => second,
            (first, second) => self.apply(Operation::And(first, second)),
        }
    }

    pub fn or(&mut self, first: Set, second: Set) -> Set {
        match (first.min(second), first.max(second)) {
            (first, second) if first == Set::EMPTY || first == second => second,
            (Set::ALL, _) => Set::ALL,
            (first, second) => self.apply(Operation::Or(first, second)),
        }
    }

    pub fn not(&mut self, set: Set) -> Set {
        self.apply(Operation::Not(set))
    }

    pub fn implies(&mut self, premise: Set, conclusion: Set) -> Set {
        let absent = self.not(premise);
        self.or(absent, conclusion)
    }

    /// The least superset that depends on these kinds alone.
    pub fn project(&mut self, set: Set, kinds: Kinds) -> Set {
        let own = self.kinds(set);
        if own & !kinds == 0 { set } else { self.apply(Operation::Project(set, own & kinds)) }
    }

    pub fn intersection(&mut self, sets: &[Set]) -> Set {
        self.fold(sets, Set::ALL, Bdd::and)
    }

    pub fn union(&mut self, sets: &[Set]) -> Set {
        self.fold(sets, Set::EMPTY, Bdd::or)
    }

    /// By halves, and without keeping the partial results.
    fn fold(&mut self, sets: &[Set], neutral: Set, join: fn(&Bdd, &Bdd) -> Bdd) -> Set {
        fn halves(all: &Sets, sets: &[Set], join: fn(&Bdd, &Bdd) -> Bdd) -> Bdd {
            match sets.split_at(sets.len() / 2) {
                ([], &[only]) => all.diagram(only).clone(),
                (&[first], &[second]) => join(all.diagram(first), all.diagram(second)),
                (first, second) => join(&halves(all, first, join), &halves(all, second, join)),
            }
        }
        match sets.iter().copied().filter(|&set| set != neutral).collect::<Vec<_>>()[..] {
            [] => neutral,
            [only] => only,
            ref several => self.intern(halves(self, several, join)),
        }
    }

    fn apply(&mut self, operation: Operation) -> Set {
        if let Some(&result) = self.results.get(&operation) {
            return result;
        }
        let result = self.intern(match operation {
            Operation::And(first, second) => self.diagram(first).and(self.diagram(second)),
            Operation::Or(first, second) => self.diagram(first).or(self.diagram(second)),
            Operation::Not(set) => self.diagram(set).not(),
            Operation::Project(set, kinds) => self.diagram(set).exists_trigger(|own| self.kind_of(own) & !kinds != 0),
        });
        self.results.insert(operation, result);
        result
    }
}
