//! The typed syntax tree of all files: names are resolved, and every conversion is explicit.

use std::rc::Rc;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use super::layout::{BitField, Field, Types};
use super::syntax::Extent;
use super::types::{Promises, Signature, Type};
use crate::kernel::program::{BinaryOp, UnaryOp};
use crate::task::Label;

define_index_type! { pub(super) struct ObjectId = u32; }
define_index_type! { pub(super) struct RoutineId = u32; }
define_index_type! { pub(super) struct LabelId = u32; }

pub(super) struct Tree {
    pub types: Types,
    pub objects: IndexVec<ObjectId, Object>,
    pub routines: IndexVec<RoutineId, Routine>,
    /// Functions that run before the entry function, with their priorities.
    pub constructors: Vec<(i128, RoutineId)>,
    pub destructors: Vec<(i128, RoutineId)>,
    /// What is not modelled and concerns every run, such as code that the loader calls.
    pub unsupported: Vec<(String, Extent)>,
    /// The library's definitions that have been read.
    pub models: FxHashMap<String, Entity>,
}

/// What a name with linkage stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Entity {
    Object(ObjectId),
    Routine(RoutineId),
}

pub(super) struct Object {
    pub name: String,
    pub ty: Type,
    pub duration: Duration,
    pub alignment: u64,
    /// `None` for an object that the user did not name.
    pub naming: Option<Naming>,
    /// Set where variables will not do although no address is taken.
    pub needs_memory: bool,
    /// Whether some declaration is weak, so that without a definition it may not exist.
    pub is_weak: bool,
    pub is_thread_local: bool,
    /// Why no use of it is modelled.
    pub unsupported: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Naming {
    pub name: Extent,
    pub declarator: Extent,
    pub declaration: Extent,
    /// The block that the name is visible in. `None` at file scope.
    pub block: Option<Extent>,
    pub routine: Option<RoutineId>,
}

pub(super) enum Duration {
    Automatic,
    /// Declared and, so far, not defined.
    External,
    /// All zero without an initialiser.
    Static {
        initializer: Option<Initializer>,
        uses: Vec<Use>,
        is_weak: bool,
    },
    /// A string literal, without its terminator.
    Text(Vec<u8>),
}

/// A C function, as opposed to its automaton.
pub(super) struct Routine {
    pub name: String,
    pub signature: Rc<Signature>,
    pub body: Option<Body>,
    /// What a call runs instead when there is no body: the target of an alias, or the library's model.
    pub substitute: Option<RoutineId>,
    /// Of the body or the alias that defines it.
    pub binding: Option<Binding>,
    /// Those of all its declarations.
    pub promises: Promises,
    pub is_model: bool,
    pub is_in_system_header: bool,
    pub never_returns: bool,
    pub is_weak: bool,
    pub unsupported: Option<String>,
}

pub(super) struct Body {
    pub parameters: Vec<ObjectId>,
    /// A hidden parameter that points to the variable arguments.
    pub variadic: Option<ObjectId>,
    pub block: Block,
    pub uses: Vec<Use>,
    pub effects: Effects,
    /// A static array, and the labels whose addresses are those of its bytes.
    pub addressed_labels: Option<(ObjectId, Vec<LabelId>)>,
    pub at: Extent,
}

/// What the text of a body does to objects other than its own locals and constants.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    pub writes_static: bool,
    pub writes_through_pointer: bool,
    pub reads_outside: bool,
}

/// How a definition of a function fares against another. The greater one is taken, and of equals the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Inline,
    Weak,
    Strong,
}

/// What a body or an initialiser refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Object(ObjectId),
    ObjectAddress(ObjectId),
    Call(RoutineId),
    RoutineAddress(RoutineId),
    /// A volatile object is assigned: the named one, or else one through a pointer.
    VolatileWrite(Option<ObjectId>),
    /// A conversion that lets a function be called through a pointer of another type.
    FunctionCast,
    /// A call that makes text from a format.
    Formats {
        is_literal: bool,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Expr {
    pub ty: Type,
    pub kind: ExprKind,
    pub at: Extent,
    /// Whether evaluating it may change a variable or memory, or not come back.
    pub has_effects: bool,
}

#[derive(Clone, Debug)]
pub(super) enum ExprKind {
    /// The bits of a scalar.
    Const(u128),
    Object(ObjectId),
    Routine(RoutineId),
    Deref(Box<Expr>),
    Member(Box<Expr>, Rc<Field>),
    /// A compound literal in a function.
    Literal(ObjectId, Initializer),
    /// The value of one of the five above.
    Read(Box<Expr>),
    Address(Box<Expr>),
    /// Between scalars, or to `void`.
    Convert(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// A comparison has type `int`.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Offset {
        pointer: Box<Expr>,
        index: Box<Expr>,
        scale: u64,
    },
    Not(Box<Expr>),
    /// `||` if the left operand decides by being true, and `&&` otherwise.
    Logical {
        decisive: bool,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Conditional {
        condition: Box<Expr>,
        mark: Extent,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
    },
    /// An assignment whose value, which has no effects, mentions [`ExprKind::Old`].
    Update {
        target: Box<Expr>,
        /// Evaluates the right operand, if that has effects, into a hidden object.
        saving: Option<Box<Expr>>,
        value: Box<Expr>,
        yields_old: bool,
    },
    /// What the target of the enclosing update held.
    Old,
    /// Has the value of the last.
    Sequence(Vec<Expr>),
    /// What a built-in function expands to. Its effects are sequenced as those of a call are.
    Expansion(Box<Expr>),
    Call(Box<Call>),
    /// A statement expression. Its last statement assigns its value to a hidden object.
    Block(Block),
    /// Has no value. The run is undefined if the scalar `fails` is not zero. The competition's rules skip it whole.
    Check {
        label: Label,
        what: String,
        fails: Box<Expr>,
    },
    Unsupported(String),
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub callee: Callee,
    pub arguments: Vec<Expr>,
    /// Receives a struct that cannot live in variables.
    pub buffer: Option<ObjectId>,
    /// Up to its closing parenthesis, without brackets around it.
    pub at: Extent,
}

#[derive(Clone, Debug)]
pub(super) enum Callee {
    Direct(RoutineId),
    Pointer(Expr),
}

/// Values for parts of an object, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Initializer {
    pub parts: Vec<Part>,
    /// Whether the rest is zero. Otherwise one part is the whole.
    pub zeroes: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub offset: u64,
    pub bits: Option<BitField>,
    /// Of the part's type. A string has an array type with the length that is copied.
    pub value: Expr,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub statements: Vec<Statement>,
    /// Objects that live from its start: unnamed ones, and those whose declarations a `goto` can go back over.
    pub hoisted: Vec<ObjectId>,
    pub at: Extent,
}

#[derive(Clone, Debug)]
pub(super) struct Statement {
    pub kind: StatementKind,
    pub at: Extent,
}

#[derive(Clone, Debug)]
pub(super) enum StatementKind {
    Expr(Expr),
    Declare(Box<Local>),
    Block(Block),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    Loop(Box<Loop>),
    Switch {
        value: Expr,
        body: Block,
        cases: Vec<Case>,
        default: Option<LabelId>,
        end: LabelId,
    },
    /// A case has no name.
    Label(LabelId, Option<String>),
    /// Also for `break` and `continue`.
    Goto(LabelId),
    ComputedGoto(Expr),
    Return(Option<Expr>),
}

#[derive(Clone, Debug)]
pub(super) struct Local {
    pub object: ObjectId,
    /// The size in bytes, if it is not constant.
    pub size: Option<Expr>,
    pub initializer: Option<Initializer>,
    /// Whether the initialiser mentions the object.
    pub is_circular: bool,
    pub is_hoisted: bool,
    /// The call that the `cleanup` attribute asks for.
    pub cleanup: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(super) struct Loop {
    pub condition: Option<Expr>,
    pub tests_first: bool,
    pub body: Block,
    pub step: Option<Expr>,
    /// Where `continue` goes.
    pub next: LabelId,
    /// Where `break` goes.
    pub end: LabelId,
}

#[derive(Clone, Debug)]
pub(super) struct Case {
    /// The bits of the least and the greatest value.
    pub range: (u128, u128),
    pub label: LabelId,
    pub at: Extent,
}

impl Initializer {
    pub fn whole(value: Expr) -> Self {
        Self { parts: vec![Part { offset: 0, bits: None, value }], zeroes: false }
    }
}

impl Tree {
    /// The routine that a call of this one runs.
    pub fn resolve(&self, routine: RoutineId) -> RoutineId {
        let own = &self.routines[routine];
        own.substitute.filter(|_| own.body.is_none()).unwrap_or(routine)
    }

    /// The bytes of the string literal that a pointer is the start of.
    pub fn text(&self, pointer: &Expr) -> Option<&[u8]> {
        let ExprKind::Address(place) = &pointer.uncast().kind else { return None };
        if let Duration::Text(bytes) = &self.objects[place.root()?].duration { Some(bytes) } else { None }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, at: Extent) -> Self {
        use ExprKind as K;
        let has_effects = match &kind {
            K::Const(_) | K::Object(_) | K::Routine(_) | K::Old => false,
            K::Deref(inner) | K::Member(inner, _) | K::Read(inner) | K::Address(inner) => inner.has_effects,
            K::Convert(inner) | K::Unary(_, inner) | K::Not(inner) | K::Expansion(inner) => inner.has_effects,
            K::Binary(_, left, right)
            | K::Logical { left, right, .. }
            | K::Offset { pointer: left, index: right, .. } => left.has_effects || right.has_effects,
            K::Conditional { condition, then, otherwise, .. } => {
                condition.has_effects || then.has_effects || otherwise.has_effects
            }
            K::Sequence(parts) => parts.iter().any(|part| part.has_effects),
            K::Literal(..)
            | K::Assign { .. }
            | K::Update { .. }
            | K::Call(_)
            | K::Block(_)
            | K::Check { .. }
            | K::Unsupported(_) => true,
        };
        Self { ty, kind, at, has_effects }
    }

    pub fn constant(bits: u128, ty: impl Into<Type>, at: Extent) -> Self {
        Self::new(ExprKind::Const(bits), ty.into(), at)
    }

    pub fn is_zero(&self) -> bool {
        match &self.kind {
            ExprKind::Convert(inner) => inner.is_zero(),
            kind => matches!(kind, ExprKind::Const(0)),
        }
    }

    /// Without the conversions between pointers around it, which change no value.
    pub fn uncast(&self) -> &Self {
        match &self.kind {
            ExprKind::Convert(inner) if self.ty.pointee().is_some() && inner.ty.pointee().is_some() => inner.uncast(),
            _ => self,
        }
    }

    /// Whether it designates an object, or a part of a struct value.
    pub fn is_place(&self) -> bool {
        matches!(self.kind, ExprKind::Object(_) | ExprKind::Deref(_) | ExprKind::Member(..) | ExprKind::Literal(..))
    }

    pub fn bit_field(&self) -> Option<BitField> {
        if let ExprKind::Member(_, field) = &self.kind { field.bits } else { None }
    }

    /// The array that a pointer is the decayed value of.
    pub fn decayed_array(&self) -> Option<&Self> {
        let ExprKind::Address(array) = &self.kind else { return None };
        array.ty.element()?.matches(self.ty.pointee()?).then_some(array)
    }

    /// For an element of an array, that array and the index unless it is the first.
    pub fn element_of(&self) -> Option<(&Self, Option<&Self>)> {
        let ExprKind::Deref(pointer) = &self.kind else { return None };
        match &pointer.kind {
            ExprKind::Offset { pointer, index, .. } => Some((pointer.decayed_array()?, Some(index))),
            _ => Some((pointer.decayed_array()?, None)),
        }
    }

    /// As [`Expr::root`], and through the indexing of arrays too.
    pub fn container(&self) -> Option<ObjectId> {
        match &self.kind {
            ExprKind::Member(whole, _) => whole.container(),
            _ if let Some((array, _)) = self.element_of() => array.container(),
            _ => self.root(),
        }
    }

    /// The expressions within this one, other than those in statements.
    pub fn operands(&self) -> Vec<&Self> {
        use ExprKind as K;
        match &self.kind {
            K::Const(_) | K::Object(_) | K::Routine(_) | K::Old | K::Block(_) | K::Unsupported(_) => Vec::new(),
            K::Deref(inner) | K::Member(inner, _) | K::Read(inner) | K::Address(inner) => vec![inner],
            K::Convert(inner) | K::Unary(_, inner) | K::Not(inner) | K::Check { fails: inner, .. } => vec![inner],
            K::Binary(_, left, right)
            | K::Logical { left, right, .. }
            | K::Offset { pointer: left, index: right, .. }
            | K::Assign { target: left, value: right } => vec![left, right],
            K::Conditional { condition, then, otherwise, .. } => vec![condition, then, otherwise],
            K::Update { target, saving, value, .. } => {
                [&**target, value].into_iter().chain(saving.as_deref()).collect()
            }
            K::Expansion(inner) => vec![inner],
            K::Sequence(parts) => parts.iter().collect(),
            K::Literal(_, initializer) => initializer.parts.iter().map(|part| &part.value).collect(),
            K::Call(call) => {
                let callee = if let Callee::Pointer(pointer) = &call.callee { Some(pointer) } else { None };
                call.arguments.iter().chain(callee).collect()
            }
        }
    }

    /// The named or literal object that a place lies in, if no pointer leads to it.
    pub fn root(&self) -> Option<ObjectId> {
        match &self.kind {
            ExprKind::Object(object) | ExprKind::Literal(object, _) => Some(*object),
            ExprKind::Member(whole, _) => whole.root(),
            _ => None,
        }
    }
}
