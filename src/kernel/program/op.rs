//! What an edge does.
//!
//! Sizes are unsigned integers as wide as a pointer. A write outside a live, writable object is undefined: a proof
//! assumes that it harms no other object, and a counterexample must not contain one.

use smallvec::{SmallVec, smallvec};

use super::{Expr, FunctionId, Mark, Program, SiteId, ThreadOp, VarId, build};
use crate::task::Label;

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Skip,
    /// Passable when the [`Ty::BOOL`](super::Ty::BOOL) condition equals `holds`.
    Assume {
        condition: Expr,
        holds: bool,
    },
    Assign {
        target: VarId,
        value: Expr,
    },
    /// Gives the variable an arbitrary value. An arbitrary pointer is an arbitrary integer, converted; an
    /// uninitialised one has no object.
    Havoc {
        target: VarId,
        choice: Choice,
    },
    /// The counterpart of [`ExprKind::Load`](super::ExprKind::Load).
    Store {
        address: Expr,
        value: Expr,
    },
    /// As `memmove`. Pointers and uninitialised bytes stay what they are.
    Copy {
        destination: Expr,
        source: Expr,
        size: Expr,
    },
    /// As `memset` with an unsigned 8-bit value. With `None`, each byte becomes an input.
    Fill {
        destination: Expr,
        byte: Option<Expr>,
        size: Expr,
    },
    /// Sets the shadow of the bytes that an operation has just written or made: to `bits` if that is as wide, and else
    /// each to that byte. A `Copy` carries the shadow along, and a `Store` or a `Fill` clears it.
    SetShadow {
        address: Expr,
        bits: Expr,
        size: Expr,
    },
    /// Makes a new object and points `target` at its start. It never fails. Unless zeroed, each byte is an input.
    Allocate {
        target: VarId,
        site: SiteId,
        size: Expr,
        zeroed: bool,
    },
    /// Ends the life of the [`Storage::Local`] object that the variable points to.
    Release {
        pointer: VarId,
    },
    /// As `free`: nothing for null, and undefined for anything but the start of a live heap object.
    Free {
        pointer: Expr,
    },
    /// Runs the callee. The edge's target is where the caller goes on.
    Call(Box<Call>),
    Thread(ThreadOp),
    /// Does nothing; says that the run has come to something that a property may be about.
    Mark(Mark),
    /// Undefined behaviour other than an operator's. It is a violation if the property has the label. Otherwise a proof
    /// carries on, and a counterexample must not pass here.
    Undefined(Label, String),
    /// Ends the run. As for the next two, the edge's target has no outgoing edge.
    Halt(Halt),
    /// Something that is not modelled. If a run can get here, the verdict cannot be TRUE.
    Unsupported(String),
    /// Violates the property. Only the passes make these.
    ///
    /// With [`Label::ValidMemtrack`] it says that a block may be lost. A run in which none is goes on to the target.
    /// With [`Label::Termination`] it heads a loop or a recursive function, and a run goes on unless its state recurs.
    Violation(Label),
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub callee: FunctionId,
    /// One for each parameter, of its type.
    pub arguments: Vec<Expr>,
    /// One for each result of the callee, of its type, or none at all.
    pub results: Vec<VarId>,
    /// Whether a new thread runs the callee, while the caller goes on. The first argument is then that thread's number.
    pub is_spawn: bool,
}

/// Why a value is arbitrary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    /// The result of the named function without a body, such as `__VERIFIER_nondet_int`.
    Result(String),
    Uninitialised,
    /// A parameter of the entry function.
    Parameter,
    /// A volatile read, or the value of an object that is declared and never defined.
    External,
    /// A choice that a library may really make, such as a failing `malloc`. The text names the function.
    Library(String),
    /// Stands for the named function's result, which is not modelled exactly. A counterexample must not read it.
    Approximation(String),
    /// Whether something happens that a proof must allow for and a counterexample must not rest on. The text says what.
    Interference(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// `exit`, or the return of the entry function.
    Exit,
    Abort,
    /// `__builtin_trap`, or a function without a body that never returns.
    Trap,
    AssertionFailed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// Alive from the start. It holds `bytes` and then zeros; the start function stores the pointers in it.
    /// A function is a static of size 0.
    Static { size: u64, bytes: Vec<u8>, read_only: bool },
    /// Alive until its [`Op::Release`].
    Local,
    /// Alive until the function that allocated it returns.
    Alloca,
    /// Alive until its [`Op::Free`].
    Heap,
}

impl Op {
    pub fn call(callee: FunctionId, arguments: Vec<Expr>, results: Vec<VarId>) -> Self {
        Self::Call(Box::new(Call { callee, arguments, results, is_spawn: false }))
    }

    /// The expressions that the operation evaluates.
    pub fn expressions(&self) -> SmallVec<[&Expr; 3]> {
        match self {
            Self::Assume { condition: operand, .. }
            | Self::Assign { value: operand, .. }
            | Self::Allocate { size: operand, .. }
            | Self::Free { pointer: operand } => smallvec![operand],
            Self::Store { address, value } => smallvec![address, value],
            Self::Copy { destination, source, size } => smallvec![destination, source, size],
            Self::Fill { destination, byte, size } => [destination, size].into_iter().chain(byte).collect(),
            Self::SetShadow { address, bits, size } => smallvec![address, bits, size],
            Self::Call(call) => call.arguments.iter().collect(),
            Self::Thread(op) => op.expressions(),
            Self::Skip
            | Self::Havoc { .. }
            | Self::Release { .. }
            | Self::Mark(_)
            | Self::Undefined(..)
            | Self::Halt(_)
            | Self::Unsupported(_)
            | Self::Violation(_) => SmallVec::new(),
        }
    }

    /// The variables that the operation itself assigns, leaving aside what a callee does.
    pub fn targets(&self) -> &[VarId] {
        match self {
            Self::Assign { target, .. } | Self::Havoc { target, .. } | Self::Allocate { target, .. } => {
                std::slice::from_ref(target)
            }
            Self::Thread(ThreadOp::Await { is_stuck: target, .. } | ThreadOp::Access { races: target, .. }) => {
                std::slice::from_ref(target)
            }
            Self::Call(call) => &call.results,
            _ => &[],
        }
    }
}

/// Visits each flow of a value into a variable: an assignment, an argument or a result.
pub(crate) fn flows(program: &Program, op: &Op, mut flow: impl FnMut(VarId, &Expr)) {
    match op {
        Op::Assign { target, value } => flow(*target, value),
        Op::Call(call) => {
            let callee = &program.functions[call.callee];
            callee.parameters.iter().zip(&call.arguments).for_each(|(&parameter, argument)| flow(parameter, argument));
            for (&target, &result) in call.results.iter().zip(&callee.results) {
                flow(target, &build::read(program, result));
            }
        }
        _ => {}
    }
}
