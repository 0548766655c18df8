//! One operand writes an object that another accesses, outside a call. That is undefined, in whichever order.

use itertools::Itertools;

use super::Operand;
use super::effects::{Cell, Summaries};
use crate::kernel::passes::edit;
use crate::kernel::program::build::{and, binary, differs, literal, read};
use crate::kernel::program::{BinaryOp, EdgeId, Expr, ExprKind, Op, Program, Ty};
use crate::task::Label;

struct Access {
    edge: EdgeId,
    cell: Cell,
    /// `None` for a variable.
    address: Option<Expr>,
    is_write: bool,
}

/// For each pair of accesses that may conflict, a ghost variable records the first one and its address, and the second
/// one tests it. Returns whether any check was added.
pub(super) fn add_checks(
    program: &mut Program,
    summaries: &mut Summaries,
    begin: EdgeId,
    operands: &[Operand],
) -> bool {
    let accesses = operands.iter().map(|operand| accesses(program, summaries, operand)).collect_vec();
    let pairs =
        accesses.iter().array_combinations().flat_map(|[earlier, later]| earlier.iter().cartesian_product(later));
    let pairs = pairs
        .filter(|(earlier, later)| earlier.cell == later.cell && (earlier.is_write || later.is_write))
        .collect_vec();
    for (earlier, later) in &pairs {
        let value = earlier.address.clone().unwrap_or(literal(Ty::BOOL, 1));
        let target = program.add_temporary(value.ty, Some(program.locations[program.edges[begin].from].function));
        edit::insert(program, program.edges[begin].from, Op::Assign { target, value: literal(value.ty, 0) });
        edit::insert(program, program.edges[earlier.edge].from, Op::Assign { target, value });
        summaries.read.insert(Cell::Variable(target));
        let noted = read(program, target);
        let is_same =
            later.address.iter().map(|address| binary(BinaryOp::Equal, &noted, address)).fold(differs(&noted, 0), and);
        let name =
            if let Cell::Variable(variable) = later.cell { &program.variables[variable].name } else { "an object" };
        let what = format!("{name} is written and also accessed, with no sequence point between");
        edit::undefined_if(program, program.edges[later.edge].from, is_same, Label::UndefinedBehaviour, &what);
    }
    !pairs.is_empty()
}

fn accesses(program: &Program, summaries: &Summaries, operand: &Operand) -> Vec<Access> {
    let mut found = Vec::new();
    for &edge in operand.edges.iter().unique_by(|&&edge| program.edges[edge].from) {
        let op = &program.edges[edge].op;
        let in_memory = |address: &Expr, ty: Ty, is_write| {
            let region = summaries.regions.accessed_by(address, ty.bytes(program.machine))?;
            Some(Access { edge, cell: Cell::Region(region), address: Some(address.clone()), is_write })
        };
        let in_variable = |variable, is_write| Access { edge, cell: Cell::Variable(variable), address: None, is_write };
        for expr in op.expressions() {
            expr.walk(&mut |part| match &part.kind {
                ExprKind::Var(variable) => found.push(in_variable(*variable, false)),
                ExprKind::Load(address) => found.extend(in_memory(address, part.ty, false)),
                _ => {}
            });
        }
        found.extend(op.targets().iter().map(|&target| in_variable(target, true)));
        if let Op::Store { address, value } = op
            && !keeps_other_bits(address, value)
        {
            found.extend(in_memory(address, value.ty, true));
        }
    }
    found
}

/// Whether the store writes a bit-field. Neighbouring bit-fields share bytes but are different objects, so it is left
/// out.
fn keeps_other_bits(address: &Expr, value: &Expr) -> bool {
    let ExprKind::Binary(BinaryOp::Or, kept, _) = &value.kind else { return false };
    matches!(&kept.kind, ExprKind::Binary(BinaryOp::And, old, _) if matches!(&old.kind, ExprKind::Load(from) if **from == *address))
}
