//! Runs a function on a whole set of instances at once.
//!
//! With a guide, the evaluator takes the way that this one instance takes, and notes each condition that the way rests
//! on: they describe the guide's class. Without one, it takes every way that an instance of the class may take, and
//! merges them where they meet. Values are sets of guarded outcomes, as in MultiSE (Sen, Necula, Gong and Choi, 2015).

mod access;
mod memory;
mod plan;
mod run;
mod value;

pub(super) use memory::{Cell, Memory, Object};
pub(super) use plan::Plan;
pub(super) use run::MOST_STEPS;
pub(super) use value::{Operator, Value, Values, pointer, target};

use super::sets::{Point, Set};
use super::space::{Region, Space};
use crate::kernel::program::{EdgeId, Program};
use crate::task::{Cancel, Stop};

/// The object that holds the global variables. The statics follow it, by site.
pub(super) const GLOBALS: usize = 0;
/// A condition with more BDD nodes than this is neither questioned nor used to answer questions.
const LARGE: usize = 4000;

pub(super) struct Evaluator<'a> {
    pub program: &'a Program,
    plan: &'a Plan,
    pub cancel: &'a Cancel,
    pub values: Values,
    pub space: Space,
    /// Only the valid instances in it matter.
    pub class: Region,
    pub guide: Option<Guide>,
    /// A superset of the instances that make the calls under way.
    context: Set,
    faults: Vec<Fault>,
    /// The objects that the outermost call has looked at.
    reads: Vec<usize>,
    /// The objects below this index must not change.
    protected: usize,
    /// The objects from this index on were made during the call.
    first_new_object: usize,
    next_object: usize,
    edge: EdgeId,
    steps_left: u64,
    depth: usize,
}

pub(super) struct Guide {
    pub point: Point,
    /// They all hold of the point.
    pub conditions: Vec<Set>,
    pub trail: Trail,
}

/// A digest of the branches that a run takes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Trail(u64);

impl Trail {
    pub fn pass(&mut self, edge: EdgeId) {
        self.0 = (self.0.rotate_left(5) ^ (u64::from(edge.raw()) + 1)).wrapping_mul(0x517c_c1b7_2722_0a95);
    }
}

/// Instances for which a call gives no result.
pub(super) struct Fault {
    pub set: Set,
    pub trouble: Trouble,
    pub edge: EdgeId,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Trouble {
    /// The run fails, or ends without returning.
    Crash,
    SideEffect,
    Unsupported(String),
}

/// What came of a call from outside the program.
pub(super) struct Evaluation {
    /// The result and the memory, unless no instance returns.
    pub returned: Option<(Value, Memory)>,
    pub faults: Vec<Fault>,
    pub reads: Vec<usize>,
}

/// The instances that have come to one location, relative to those that entered the function.
#[derive(Clone)]
struct Path {
    guard: Set,
    locals: Vec<Value>,
    memory: Memory,
    allocas: Vec<usize>,
}

enum Break {
    /// No instance is left on the path.
    Dead,
    Stop(Stop),
}

type Flow<T> = Result<T, Break>;

impl Fault {
    pub fn into_stop(self, program: &Program) -> Stop {
        let place = program.place(self.edge);
        match self.trouble {
            Trouble::Crash => Stop::Internal(format!("the interpreter does not confirm a failure at {place}")),
            Trouble::SideEffect => Stop::Unsupported(format!("a side effect of an invariant at {place}")),
            Trouble::Unsupported(what) => Stop::Unsupported(format!("{what} at {place}")),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, plan: &'a Plan, values: Values, space: Space, cancel: &'a Cancel) -> Self {
        Self {
            program,
            plan,
            cancel,
            values,
            space,
            class: Region::default(),
            guide: None,
            context: Set::ALL,
            faults: Vec::new(),
            reads: Vec::new(),
            protected: 0,
            first_new_object: 0,
            next_object: 0,
            edge: EdgeId::new(0),
            steps_left: 0,
            depth: 0,
        }
    }

    /// Whether a quick look shows that no instance of the class is in the set. `false` means that this is not known.
    pub fn rules_out(&mut self, set: Set) -> bool {
        self.first_ruled_out(Set::ALL, &[set]).is_some()
    }

    /// The index of a candidate that holds no instance of the class within the scope, if a quick look finds one. The
    /// candidates are of one kind. Answers that hold for every class are tried first.
    fn first_ruled_out(&mut self, scope: Set, candidates: &[Set]) -> Option<usize> {
        let sets = &mut self.values.sets;
        if candidates.iter().any(|&set| sets.diagram(set).size() > LARGE) {
            return None;
        }
        let kinds = candidates.iter().fold(0, |all, &set| all | sets.kinds(set));
        let scope = sets.project(scope, kinds);
        if let Some(index) = candidates.iter().position(|&set| self.class.with(sets, set).is_plainly_empty()) {
            return Some(index);
        }
        [&Region::default(), &self.class].into_iter().find_map(|region| {
            let region = region.with(sets, scope);
            candidates.iter().position(|&set| {
                let region = region.with(sets, set);
                self.space.rules_out(sets, &region, kinds)
            })
        })
    }

    /// A small superset of the instances that are on the path.
    fn scope(&mut self, path: &Path) -> Set {
        let sets = &mut self.values.sets;
        let is_small = |set| sets.diagram(set).size() <= LARGE;
        if is_small(path.guard) && is_small(self.context) { sets.and(self.context, path.guard) } else { self.context }
    }

    /// Takes the guide away, and gives what describes its class.
    pub fn take_conditions(&mut self) -> Vec<Set> {
        self.guide.take().map(|guide| guide.conditions).unwrap_or_default()
    }

    /// The guide's outcome, which becomes a condition of its class.
    pub fn outcome_for_guide(&mut self, value: Value) -> Option<u128> {
        let (cases, guide) = (self.values.cases(value), self.guide.as_mut()?);
        let &(outcome, set) = cases.iter().find(|&&(_, set)| self.values.sets.contains(set, &guide.point))?;
        guide.conditions.push(set);
        outcome
    }

    /// Takes the instances of a set off the path.
    fn exclude(&mut self, path: &mut Path, set: Set, trouble: impl FnOnce() -> Trouble) -> Flow<()> {
        if set == Set::EMPTY {
            return Ok(());
        }
        let rest = self.values.sets.not(set);
        if let Some(guide) = &mut self.guide {
            let is_spared = self.values.sets.contains(rest, &guide.point);
            guide.conditions.push(if is_spared { rest } else { set });
            return if is_spared { Ok(()) } else { Err(self.fail(path, trouble())) };
        }
        let (scope, lost) = (self.scope(path), self.values.sets.and(path.guard, set));
        if lost == Set::EMPTY || self.first_ruled_out(scope, &[set]).is_some() {
            return if rest == Set::EMPTY { Err(Break::Dead) } else { Ok(()) };
        }
        self.faults.push(Fault { set: lost, trouble: trouble(), edge: self.edge });
        path.guard = self.values.sets.and(path.guard, rest);
        if path.guard == Set::EMPTY { Err(Break::Dead) } else { Ok(()) }
    }

    fn fail(&mut self, path: &Path, trouble: Trouble) -> Break {
        self.faults.push(Fault { set: path.guard, trouble, edge: self.edge });
        Break::Dead
    }

    /// The value for the instances that have one. The others leave the path.
    fn known(&mut self, path: &mut Path, value: Value, trouble: impl FnOnce() -> Trouble) -> Flow<Value> {
        let value = self.values.settle(value);
        let unknown = self.values.where_is(value, None);
        if unknown == Set::EMPTY {
            return Ok(value);
        }
        self.exclude(path, unknown, trouble)?;
        let cases = self.values.cases(value);
        Ok(self.values.of_cases(cases[1..].iter().copied()))
    }

    /// The value without the outcomes that no instance on the path has.
    fn narrow(&mut self, path: &Path, value: Value) -> Value {
        let value = self.values.settle(value);
        if let Value::Known(_) = value {
            return value;
        } else if self.guide.is_some() {
            return self.outcome_for_guide(value).map_or(Value::Unknown, Value::Known);
        }
        let (scope, mut cases) = (self.scope(path), self.values.cases(value).to_vec());
        cases.retain(|&(_, set)| self.values.sets.and(scope, set) != Set::EMPTY);
        if cases.len() > 1 {
            cases.retain(|&(_, set)| self.first_ruled_out(scope, &[set]).is_none());
        }
        self.values.of_cases(cases)
    }
}
