//! The kinds of violation.

use std::fmt;

/// What a failing run violates: the `LABEL` of `FALSE(LABEL)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Label {
    /// An error function is called.
    UnreachCall,
    /// An error label is reached.
    UnreachLabel,
    /// An `assert` fails.
    Assertion,
    /// The result of a signed operation does not fit its type.
    NoOverflow,
    /// An integer is divided by zero.
    DivisionByZero,
    /// A shift's count is negative, or not below the width of its operand.
    ValidShift,
    /// An access lies outside every live object, or writes to a read-only one.
    ValidDeref,
    /// Something other than the start of a live heap block is freed.
    ValidFree,
    /// No pointer to a live heap block can be reached any more.
    ValidMemtrack,
    /// A heap block is still allocated when the program ends.
    ValidMemcleanup,
    /// An uninitialised value decides a branch or an address, or leaves the program.
    Initialised,
    /// Arithmetic takes a pointer out of its object, or pointers into different objects are ordered or subtracted.
    ValidPointer,
    /// An access is not aligned as its type requires.
    Alignment,
    /// A value does not fit the type that it is converted to or read as.
    ValidConversion,
    /// A function is called through a type that does not fit, or a library function's precondition fails.
    ValidCall,
    /// Undefined behaviour that has no label of its own.
    UndefinedBehaviour,
    /// The run ends abnormally.
    Abort,
    /// Two threads access one location at once, one of them writes, and not both do so atomically.
    NoDataRace,
    /// Every thread that has not ended waits.
    NoDeadlock,
    /// A function or a loop does not keep to its contract, or a call does not meet a precondition.
    Contract,
    /// Unsigned arithmetic wraps.
    UnsignedOverflow,
    /// A conversion between integers changes the value.
    LossyConversion,
    /// An operation makes an infinity of finite floats, or a NaN of numbers.
    FloatOverflow,
    /// An operation leaves a data structure invalid.
    Invariant,
    /// A run, or an operation on a data structure, never ends.
    Termination,
}

impl Label {
    /// Those that `--property` and `--skip` take.
    pub(crate) const CHECKABLE: [Self; 24] = [
        Self::UnreachCall,
        Self::UnreachLabel,
        Self::Assertion,
        Self::Abort,
        Self::NoOverflow,
        Self::DivisionByZero,
        Self::ValidShift,
        Self::ValidDeref,
        Self::ValidFree,
        Self::Initialised,
        Self::ValidPointer,
        Self::Alignment,
        Self::ValidConversion,
        Self::ValidCall,
        Self::UndefinedBehaviour,
        Self::NoDataRace,
        Self::NoDeadlock,
        Self::Contract,
        Self::ValidMemtrack,
        Self::ValidMemcleanup,
        Self::Termination,
        Self::UnsignedOverflow,
        Self::LossyConversion,
        Self::FloatOverflow,
    ];

    /// Defined behaviour, which is checked only where it is named.
    pub(crate) const OPTIONAL: [Self; 3] = [Self::UnsignedOverflow, Self::LossyConversion, Self::FloatOverflow];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::CHECKABLE.into_iter().find(|label| label.to_string() == name)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::UnreachCall => "unreach-call",
            Self::UnreachLabel => "unreach-label",
            Self::Assertion => "assertion",
            Self::NoOverflow => "no-overflow",
            Self::DivisionByZero => "division-by-zero",
            Self::ValidShift => "valid-shift",
            Self::ValidDeref => "valid-deref",
            Self::ValidFree => "valid-free",
            Self::ValidMemtrack => "valid-memtrack",
            Self::ValidMemcleanup => "valid-memcleanup",
            Self::Initialised => "initialised",
            Self::ValidPointer => "valid-pointer",
            Self::Alignment => "alignment",
            Self::ValidConversion => "valid-conversion",
            Self::ValidCall => "valid-call",
            Self::UndefinedBehaviour => "undefined-behaviour",
            Self::Abort => "abort",
            Self::NoDataRace => "no-data-race",
            Self::NoDeadlock => "no-deadlock",
            Self::Contract => "contract",
            Self::UnsignedOverflow => "unsigned-overflow",
            Self::LossyConversion => "lossy-conversion",
            Self::FloatOverflow => "float-overflow",
            Self::Invariant => "invariant",
            Self::Termination => "termination",
        })
    }
}
