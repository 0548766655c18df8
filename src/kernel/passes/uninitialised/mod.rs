//! Uninitialised values, by shadows that are exact to the bit (Seward and Nethercote, 2005).
//!
//! A value may be copied and masked. It is checked where it decides a branch, an address or whether an operation is
//! defined, and where it leaves the program. A variable's shadow is its companion, and memory keeps its own.

mod sources;

use super::companions::Companions;
use super::edit;
use super::{Fault, Faults, Guard, add_check};
use crate::kernel::facts::{ClassId, Regions};
use crate::kernel::program::build::{self, BYTE, and, binary, cast, differs, equals, literal, read, size_type, unary};
use crate::kernel::program::{BinaryOp, Choice, EdgeId, Expr, ExprKind, Mark, Op, Program, Ty, UnaryOp};
use crate::task::{Label, Property};
use rustc_hash::FxHashSet;
use sources::Reach;
pub(super) use sources::may_be_read;

/// The shadow of a byte of padding. It is not all ones, because only such a byte is a fault in a block that is written
/// out.
const PADDING: i128 = 0x7f;

pub(super) struct Shadows {
    reach: Reach,
    companions: Companions,
    /// The classes whose bytes are written out in blocks.
    written_out: FxHashSet<ClassId>,
    checks_overflow: bool,
}

impl Shadows {
    pub fn new(program: &mut Program, regions: &Regions, property: &Property) -> Self {
        let checks_overflow = property.forbids(Label::NoOverflow);
        let reach = Reach::of(program, regions, |expr| needs_all_operands(expr, checks_overflow));
        let machine = program.machine;
        let companions = Companions::new(program, reach.variables.iter().copied(), |ty| Ty::Int {
            bits: ty.bits(machine),
            signed: false,
        });
        let blocks = program.edges.iter().filter_map(|edge| match &edge.op {
            Op::Mark(Mark::OutputBytes { block, .. }) if reach.holds(regions, block) => regions.class_of(block),
            _ => None,
        });
        Self { written_out: blocks.collect(), reach, companions, checks_overflow }
    }

    /// The guards of the expression's own operator.
    pub fn guard_operands(&self, program: &Program, regions: &Regions, expr: &Expr) -> Vec<Guard> {
        let (purpose, skipped) = match &expr.kind {
            ExprKind::Load(_) | ExprKind::Offset { .. } => ("decides an address", 0),
            ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) => ("is a shift count", 1),
            _ if needs_all_operands(expr, self.checks_overflow) => ("is computed with", 0),
            _ => return Vec::new(),
        };
        expr.operands().skip(skipped).filter_map(|operand| self.guard(program, regions, operand, purpose)).collect()
    }

    pub fn guard_operation(&self, program: &Program, regions: &Regions, op: &Op) -> Vec<Guard> {
        let byte;
        let (purpose, operands) = match op {
            Op::Assign { .. } | Op::Call(_) => return Vec::new(),
            Op::Assume { .. } => ("decides a branch", op.expressions()),
            Op::Store { address, .. } => ("decides an address", [address].into_iter().collect()),
            Op::Mark(mark @ Mark::Output(_)) => ("leaves the program", mark.expressions()),
            Op::Mark(Mark::Boolean { address, is_copied: false }) => {
                byte = build::load(BYTE, address.clone());
                ("is read as a _Bool", [address, &byte].into_iter().collect())
            }
            Op::Mark(mark) => ("decides an address", mark.expressions()),
            _ => ("decides an address or a size", op.expressions()),
        };
        operands.into_iter().filter_map(|operand| self.guard(program, regions, operand, purpose)).collect()
    }

    /// Whether the byte at the address has a value.
    pub fn is_initialised(&self, regions: &Regions, address: &Expr) -> Expr {
        if self.reach.holds(regions, address) {
            equals(&unary(BYTE, UnaryOp::Shadow, address), 0)
        } else {
            literal(Ty::BOOL, 1)
        }
    }

    fn guard(&self, program: &Program, regions: &Regions, value: &Expr, purpose: &'static str) -> Option<Guard> {
        let (fails, mut sources) = (differs(&self.shadow(program, regions, value)?, 0), Vec::new());
        value.walk(&mut |part| {
            if let ExprKind::Var(_) | ExprKind::Load(_) = part.kind {
                sources.extend(self.shadow(program, regions, part).map(|shadow| (part.clone(), shadow)));
            }
        });
        Some(Guard { label: Label::Initialised, fails, fault: Fault::Uninitialised { purpose, sources } })
    }

    /// The value's shadow, as an unsigned integer of its width. `None` if that is 0 whenever the value's guards have
    /// passed.
    fn shadow(&self, program: &Program, regions: &Regions, value: &Expr) -> Option<Expr> {
        let ty = Ty::Int { bits: value.ty.bits(program.machine), signed: false };
        let of = |operand: &Expr| self.shadow(program, regions, operand);
        let smear = |shadow: Expr| match differs(&shadow, 0) {
            is_touched if ty == Ty::BOOL => is_touched,
            is_touched => unary(ty, UnaryOp::Negate, cast(ty, is_touched)),
        };
        match &value.kind {
            ExprKind::Var(variable) => Some(read(program, self.companions.get(*variable)?)),
            ExprKind::Load(address) => self.reach.holds(regions, address).then(|| unary(ty, UnaryOp::Shadow, address)),
            _ if needs_all_operands(value, self.checks_overflow) => None,
            ExprKind::Cast(operand) if [operand.ty, value.ty].iter().any(|ty| matches!(ty, Ty::Float(_))) => {
                of(operand).map(smear)
            }
            ExprKind::Cast(operand) if operand.ty.is_signed() => Some(cast(ty, cast(operand.ty, of(operand)?))),
            ExprKind::Cast(operand) => Some(cast(ty, of(operand)?)),
            ExprKind::Unary(UnaryOp::Complement | UnaryOp::Reinterpret, operand) => of(operand),
            ExprKind::Binary(op @ (BinaryOp::ShiftLeft | BinaryOp::ShiftRight), left, count) => {
                let shifted = if *op == BinaryOp::ShiftRight { left.ty } else { ty };
                Some(cast(ty, binary(*op, cast(shifted, of(left)?), count)))
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor), left, right) => {
                // The positions at which this operand lets the other operand's bit decide the result.
                let open = |operand: &Expr| match op {
                    BinaryOp::And => cast(ty, operand.clone()),
                    BinaryOp::Or => unary(ty, UnaryOp::Complement, cast(ty, operand.clone())),
                    _ => literal(ty, -1),
                };
                let masked = |shadow: &Expr, mask: &Expr| binary(BinaryOp::And, shadow, mask);
                Some(match (of(left), of(right)) {
                    (Some(first), Some(second)) => binary(
                        BinaryOp::Or,
                        masked(&first, &binary(BinaryOp::Or, &second, open(right))),
                        masked(&second, &open(left)),
                    ),
                    (Some(first), None) => masked(&first, &open(right)),
                    (None, second) => masked(&second?, &open(left)),
                })
            }
            _ => {
                value.operands().filter_map(of).reduce(|first, second| binary(BinaryOp::Or, &first, &second)).map(smear)
            }
        }
    }

    pub fn follow(&self, program: &mut Program, regions: &Regions, edge: EdgeId, faults: &mut Faults) {
        let (is_source, size_type) = (self.reach.sources.contains(&edge), size_type(program));
        let bytes = |count: u64| literal(size_type, count.into());
        let set = |address, bits, size| Op::SetShadow { address, bits: literal(BYTE, bits), size };
        let after = match program.edges[edge].op.clone() {
            Op::Havoc { target, .. } if let Some(target) = self.companions.get(target).filter(|_| is_source) => {
                return edit::append(
                    program,
                    edge,
                    [Op::Assign { target, value: literal(program.variables[target].ty, -1) }],
                );
            }
            Op::Allocate { target, size, .. } if is_source => {
                let size = edit::value_before(program, edge, size);
                vec![set(read(program, target), -1, size)]
            }
            Op::Mark(Mark::Uninitialised { address, size }) => vec![set(address, -1, bytes(size))],
            Op::Mark(Mark::Padding { address, gaps, is_new }) => {
                let at = |offset| build::advance(&address, &bytes(offset));
                if is_source {
                    gaps.into_iter().map(|gap| set(at(gap.start), PADDING, bytes(gap.end - gap.start))).collect()
                } else if regions.class_of(&address).is_some_and(|class| self.written_out.contains(&class)) {
                    let bits = |offset| match is_new {
                        true => literal(BYTE, PADDING),
                        false => {
                            binary(BinaryOp::And, unary(BYTE, UnaryOp::Shadow, at(offset)), literal(BYTE, PADDING))
                        }
                    };
                    gaps.into_iter()
                        .flatten()
                        .map(|offset| Op::SetShadow { address: at(offset), bits: bits(offset), size: bytes(1) })
                        .collect()
                } else {
                    Vec::new()
                }
            }
            Op::Store { address, value } if let Some(bits) = self.shadow(program, regions, &value) => {
                let [address, bits] = [address, bits].map(|operand| edit::value_before(program, edge, operand));
                vec![Op::SetShadow { address, bits, size: bytes(value.ty.bytes(program.machine)) }]
            }
            Op::Mark(Mark::OutputBytes { block, size }) if self.reach.holds(regions, &block) => {
                return check_block(program, edge, &block, &size, faults);
            }
            _ => Vec::new(),
        };
        self.companions.follow(program, edge, |program, value| self.shadow(program, regions, value));
        edit::append(program, edge, after);
    }
}

/// Whether an uninitialised operand could make the operation undefined.
fn needs_all_operands(expr: &Expr, checks_overflow: bool) -> bool {
    let is_narrow =
        |operand: &Expr| matches!(&operand.kind, ExprKind::Cast(from) if matches!(from.ty, Ty::Int { bits: ..=8, .. }));
    let may_overflow = checks_overflow && expr.ty.is_signed() && !expr.operands().all(is_narrow);
    match &expr.kind {
        ExprKind::Offset { .. } => true,
        ExprKind::Cast(operand) => matches!((operand.ty, expr.ty), (Ty::Float(_), Ty::Int { .. })),
        ExprKind::Unary(op, operand) => operand.ty == Ty::Pointer || (*op == UnaryOp::Negate && may_overflow),
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => matches!(expr.ty, Ty::Int { .. }),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, ..) => may_overflow,
        ExprKind::Binary(op, left, _) => left.ty == Ty::Pointer && !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual),
        _ => false,
    }
}

/// Checks an arbitrary byte of the block, which covers them all without a loop. The byte is also loaded, because only
/// bytes that the program accesses lie in a region and so have a shadow.
fn check_block(program: &mut Program, edge: EdgeId, block: &Expr, size: &Expr, faults: &mut Faults) {
    let location = program.edges[edge].from;
    let (function, origin) = (program.locations[location].function, edit::plain_origin(program, location));
    let [index, byte] = [size.ty, BYTE].map(|ty| program.add_temporary(ty, Some(function)));
    let chosen = edit::insert(
        program,
        location,
        Op::Havoc { target: index, choice: Choice::Library("a byte of the output".into()) },
    );
    let address = build::advance(block, &read(program, index));
    let (load, shadow) = (build::load(BYTE, address.clone()), unary(BYTE, UnaryOp::Shadow, &address));
    let fails = and(binary(BinaryOp::Less, read(program, index), size), equals(&shadow, -1));
    let (rest, found) = edit::branch(program, chosen, fails);
    program.add_edge(found, rest, Op::Assign { target: byte, value: load.clone() }, origin);
    let fault = Fault::Uninitialised { purpose: "leaves the program", sources: vec![(load, shadow)] };
    let loaded = program.locations[found].outgoing[0];
    edit::append(program, loaded, [Op::Skip]);
    add_check(
        program,
        program.edges[loaded].to,
        Guard { label: Label::Initialised, fails: literal(Ty::BOOL, 1), fault },
        faults,
    );
}
