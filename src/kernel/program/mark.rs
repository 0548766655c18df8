//! What the source says and the operations do not show. Only a pass gives a mark a meaning.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{EdgeId, Expr, VarId};
use crate::task::Label;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// One of the functions that the frontend was asked to watch is called; its arguments are evaluated.
    Call(String),
    Label(String),
    /// The run enters the loop that has this check for termination.
    LoopEntry(EdgeId),
    /// A violation that is no undefined behaviour has come about. Those of threads need no description.
    Fault(Label, Option<String>),
    /// Begins a call of a library function that has become edges. A run's account shows it as one step.
    LibraryCall {
        function: String,
        arguments: Vec<Expr>,
    },
    /// Ends that call, with its result if the program takes one.
    LibraryReturn(Option<Expr>),
    /// An allocation has failed, after which `abort` is a proper end.
    AllocationFailure,
    /// The function is about to return without the value that it should give.
    NoResult,
    /// The constant or variable leaves the program, so it must be initialised.
    Output(Expr),
    /// So do the bytes of a block, which is known to be readable. Padding need not be initialised.
    OutputBytes {
        block: Expr,
        size: Expr,
    },
    /// The bytes are uninitialised from here on.
    Uninitialised {
        address: Expr,
        size: u64,
    },
    /// These offsets from the address are padding, which may be written out. If `is_new`, it is uninitialised from here on.
    Padding {
        address: Expr,
        gaps: Vec<Range<u64>>,
        is_new: bool,
    },
    /// A struct is about to be accessed whole, although the operations may touch only parts of it.
    Access {
        address: Expr,
        size: u64,
        is_write: bool,
    },
    /// The pointer is about to be accessed as a type with this alignment.
    Aligned {
        pointer: Expr,
        alignment: u64,
    },
    /// The byte at the address is about to be read as a `_Bool`. One that is copied with its struct may be uninitialised.
    Boolean {
        address: Expr,
        is_copied: bool,
    },
    /// A member array, or a row of a matrix, is about to be indexed. The numbers are as wide as a pointer.
    Index {
        array: Expr,
        index: Expr,
        length: Expr,
    },
    /// The variable points to the start of such an array, which has this many bytes. With 0, it may go anywhere in its object.
    Bounds {
        pointer: VarId,
        size: Expr,
    },
    /// An [`ExprKind::Offset`](super::ExprKind::Offset) whose result is kept, and not just accessed.
    Arithmetic(Expr),
    /// The named function, which has no body, is called with values that may lead to objects.
    Escape {
        function: String,
        arguments: Vec<Expr>,
    },
    /// A boundary between operands whose order of evaluation is open. The number tells their groups apart.
    Operands(u32, Boundary),
    /// Begins or ends the read and the write of `++`, `--` or a compound assignment. No call comes between them.
    Update {
        begins: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Boundary {
    /// If `are_unsequenced`, it is undefined for one operand to write what another accesses, outside a call.
    Begin {
        are_unsequenced: bool,
    },
    Between,
    End,
}

impl Mark {
    /// The expressions that a check of the mark evaluates.
    pub fn expressions(&self) -> SmallVec<[&Expr; 3]> {
        match self {
            Self::Output(operand) | Self::Boolean { address: operand, .. } | Self::Arithmetic(operand) => {
                smallvec![operand]
            }
            Self::Access { address: operand, .. } | Self::Aligned { pointer: operand, .. } => smallvec![operand],
            Self::OutputBytes { block: first, size: second } | Self::Index { index: first, length: second, .. } => {
                smallvec![first, second]
            }
            Self::Bounds { size, .. } => smallvec![size],
            Self::Uninitialised { .. }
            | Self::Padding { .. }
            | Self::Call(_)
            | Self::Label(_)
            | Self::Fault(..)
            | Self::LoopEntry(_)
            | Self::LibraryCall { .. }
            | Self::LibraryReturn(_)
            | Self::AllocationFailure
            | Self::NoResult
            | Self::Escape { .. }
            | Self::Update { .. }
            | Self::Operands(..) => SmallVec::new(),
        }
    }
}
