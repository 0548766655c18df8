//! What each thread relies on of the others' steps, and so must guarantee of its own (Jones, 1983).
//!
//! A step is what a thread does from one yield to the next. Each kind of rely is reflexive and transitive, so it holds
//! of any number of steps if it holds of each.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::kernel::frontend::THREAD_NUMBER;
use crate::kernel::passes::edit;
use crate::kernel::program::build::{self, Target, and, binary, literal, not, or, read};
use crate::kernel::program::{BinaryOp, Expr, FunctionId, LocId, Op, Program, SiteId, ThreadOp, Ty, UnaryOp, VarId};
use crate::task::{Label, Machine};

/// Some bytes of a static, read as a signed integer. A lock is known by its first cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) struct Cell {
    pub site: u32,
    pub offset: u64,
    pub size: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operand {
    Cell(Cell),
    Number(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Comparison {
    Equal(Cell, Operand),
    NotEqual(Cell, Operand),
    AtLeast(Cell, Operand),
    AtMost(Cell, Operand),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rely {
    /// Once these clauses hold, they stay true. A lock's invariant is "the lock is held, or …".
    Stable(Vec<Vec<Comparison>>),
    Rising(Cell),
    Falling(Cell),
    /// Only a thread that holds the lock changes the cell.
    Guarded {
        cell: Cell,
        lock: Cell,
    },
}

/// The value of each cell, or whether each lock is held.
pub(crate) type Values<'a> = &'a dyn Fn(Cell) -> Expr;

/// The ghost state of a thread that runs alone, and the two functions that it calls around each yield.
pub(super) struct Monitor {
    /// Checks the step that ends.
    pub guarantee: FunctionId,
    /// Restricts what the others have done.
    pub rely: FunctionId,
    /// Whether any thread has been spawned. Until then, nobody relies on anything.
    pub has_company: VarId,
    /// For each lock, whether the thread holds it, and whether it has during this step.
    locks: BTreeMap<Cell, [VarId; 2]>,
    /// For each rely, the condition that a failing step breaks.
    pub guarantees: Vec<Expr>,
    /// Conditions on the ghosts that are likely to be invariants.
    pub hints: Vec<Expr>,
}

impl Cell {
    pub fn ty(self) -> Ty {
        Ty::Int { bits: 8 * self.size, signed: true }
    }

    pub fn address(self, machine: Machine) -> Expr {
        Target(machine).advance(build::address_of(SiteId::from_raw(self.site)), self.offset)
    }

    pub fn load(self, machine: Machine) -> Expr {
        build::load(self.ty(), self.address(machine))
    }
}

impl Comparison {
    fn parts(self) -> (BinaryOp, Cell, Operand) {
        match self {
            Self::Equal(left, right) => (BinaryOp::Equal, left, right),
            Self::NotEqual(left, right) => (BinaryOp::NotEqual, left, right),
            Self::AtLeast(left, right) => (BinaryOp::GreaterOrEqual, left, right),
            Self::AtMost(left, right) => (BinaryOp::LessOrEqual, left, right),
        }
    }

    fn holds(self, values: Values) -> Expr {
        match self.parts() {
            (op, left, Operand::Cell(right)) => binary(op, values(left), build::cast(left.ty(), values(right))),
            (op, left, Operand::Number(right)) => binary(op, values(left), literal(left.ty(), right.into())),
        }
    }
}

fn all_hold(clauses: &[Vec<Comparison>], values: Values) -> Expr {
    let any = |clause: &Vec<Comparison>| clause.iter().map(|own| own.holds(values)).fold(literal(Ty::BOOL, 0), or);
    clauses.iter().map(any).fold(literal(Ty::BOOL, 1), and)
}

impl Rely {
    pub fn cells(&self) -> Vec<Cell> {
        match self {
            Self::Stable(clauses) => {
                let cells = clauses.iter().flatten().flat_map(|comparison| match comparison.parts() {
                    (_, left, Operand::Cell(right)) => [left, right],
                    (_, left, Operand::Number(_)) => [left, left],
                });
                cells.collect()
            }
            Self::Rising(cell) | Self::Falling(cell) => vec![*cell],
            Self::Guarded { cell, lock } => vec![*cell, *lock],
        }
    }

    /// Whether it allows the change. `may_hold` says whether whoever made it can have held a lock meanwhile.
    pub fn allows(&self, before: Values, after: Values, may_hold: Values) -> Expr {
        match self {
            Self::Stable(clauses) => or(not(all_hold(clauses, before)), all_hold(clauses, after)),
            Self::Rising(cell) => binary(BinaryOp::LessOrEqual, before(*cell), after(*cell)),
            Self::Falling(cell) => binary(BinaryOp::GreaterOrEqual, before(*cell), after(*cell)),
            Self::Guarded { cell, lock } => or(may_hold(*lock), binary(BinaryOp::Equal, before(*cell), after(*cell))),
        }
    }
}

impl Monitor {
    pub fn new(program: &mut Program, relies: &[Rely]) -> Self {
        let (mut cells, mut locks, machine) = (BTreeMap::new(), BTreeMap::new(), program.machine);
        let mut ghosts = |names: [&str; 2], ty| names.map(|name| edit::ghost(program, name, ty, None));
        for rely in relies {
            for cell in rely.cells() {
                cells.entry(cell).or_insert_with(|| ghosts(["before", "after"], cell.ty()));
            }
            if let Rely::Guarded { lock, .. } = rely {
                locks.entry(*lock).or_insert_with(|| ghosts(["holds", "has held"], Ty::BOOL));
            }
        }
        let has_company = edit::ghost(program, "has company", Ty::BOOL, None);
        let [before, after] = [0, 1].map(|index| {
            let (program, cells) = (&*program, &cells);
            move |cell| read(program, cells[&cell][index])
        });
        let conditions = |may_hold: Values| relies.iter().map(|rely| rely.allows(&before, &after, may_hold)).collect();
        let guarantees: Vec<_> = conditions(&|lock| read(program, locks[&lock][1]));
        let assumptions: Vec<_> = conditions(&|lock| not(read(program, locks[&lock][0])));
        let stable = relies.iter().filter_map(|rely| match rely {
            Rely::Stable(clauses) => Some(all_hold(clauses, &before)),
            _ => None,
        });
        let unchanged = cells.keys().map(|&cell| binary(BinaryOp::Equal, before(cell), cell.load(machine)));
        let flags = locks.values().flatten().chain([&has_company]).map(|&flag| read(program, flag));
        // A mutex holds the number of its holder, which must not be taken for 0.
        let number = program.thread_locals.iter().filter(|&&own| program.variables[own].name == THREAD_NUMBER);
        let is_positive = |&own| {
            build::with(BinaryOp::Greater, build::cast(Ty::Int { bits: 32, signed: true }, read(program, own)), 0)
        };
        let hints = stable
            .chain(unchanged)
            .chain(flags.flat_map(|flag| [not(&flag), flag]))
            .chain(number.map(is_positive))
            .collect();

        let all = |conditions: &[Expr]| conditions.iter().cloned().fold(literal(Ty::BOOL, 1), and);
        let guarantee = step_function(program, "guarantee", &cells, |program, from| {
            let [mut kept, broken] = program.add_test(from, and(read(program, has_company), not(all(&guarantees))));
            program.add_step(broken, Op::Violation(Label::Assertion));
            for &[holds, target] in locks.values() {
                kept = program.add_step(kept, Op::Assign { target, value: read(program, holds) });
            }
            kept
        });
        let rely = step_function(program, "rely", &cells, |program, from| {
            program.add_step(from, Op::Assume { condition: all(&assumptions), holds: true })
        });
        Self { guarantee, rely, has_company, locks, guarantees, hints }
    }

    /// What keeps the ghosts of the locks up to date at this operation.
    pub fn follow(&self, program: &Program, op: &ThreadOp) -> Vec<Op> {
        let mut ops = Vec::new();
        for (lock, &[holds, has_held]) in &self.locks {
            let is_at = |address: &Expr| {
                let offset = build::unary(build::size_type(program), UnaryOp::ObjectOffset, address);
                and(
                    build::same_object(address, lock.address(program.machine)),
                    build::equals(&offset, lock.offset.into()),
                )
            };
            match op {
                ThreadOp::Lock { address, is_shared: false } => ops.extend(
                    [holds, has_held]
                        .map(|target| Op::Assign { target, value: or(read(program, target), is_at(address)) }),
                ),
                ThreadOp::Unlock { address } => {
                    ops.push(Op::Assign { target: holds, value: and(read(program, holds), not(is_at(address))) });
                }
                _ => {}
            }
        }
        ops
    }

    /// A new thread holds no lock.
    pub fn begin_thread(&self) -> impl Iterator<Item = Op> {
        self.locks.values().flatten().map(|&target| Op::Assign { target, value: literal(Ty::BOOL, 0) })
    }
}

/// A function that reads the cells, runs what `body` adds, and then lets the next step begin with those values.
fn step_function(
    program: &mut Program,
    name: &str,
    cells: &BTreeMap<Cell, [VarId; 2]>,
    body: impl FnOnce(&mut Program, LocId) -> LocId,
) -> FunctionId {
    let function = program.add_function(name.into(), None);
    let mut at = program.functions[function].entry;
    for (cell, &[_, after]) in cells {
        at = program.add_step(at, Op::Assign { target: after, value: cell.load(program.machine) });
    }
    at = body(program, at);
    for &[before, after] in cells.values() {
        at = program.add_step(at, Op::Assign { target: before, value: read(program, after) });
    }
    program.add_edge(at, program.functions[function].exit, Op::Skip, None);
    function
}
