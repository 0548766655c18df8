//! Heap blocks that are never freed.

use super::build::{self, binary, cast, differs, literal, unary};
use super::{Fault, Faults, Guard, add_check};
use crate::cfa::{BinaryOp, Expr, ExprKind, Op, Program, Storage, Ty, UnaryOp, Variable};
use crate::task::{Label, Property};

const COUNT: Ty = Ty::Int { bits: 64, signed: false };

pub(super) fn instrument(program: &mut Program, property: &Property, faults: &mut Faults) {
    if !program.sites.iter().any(|site| site.storage == Storage::Heap) {
        return;
    }
    if property.forbids(Label::ValidMemtrack) {
        build::insert(program, program.entry(), Op::Unsupported("the tracking of heap blocks".into()));
    }
    if !property.forbids(Label::ValidMemcleanup) {
        return;
    }
    let target =
        program.variables.push(Variable { name: "live_blocks".into(), ty: COUNT, function: None, declaration: None });
    let count = Expr { ty: COUNT, kind: ExprKind::Var(target) };
    for edge in program.edges.indices() {
        let location = program.edges[edge].from;
        let value = match &program.edges[edge].op {
            Op::Allocate { site, .. } if program.sites[*site].storage == Storage::Heap => {
                binary(BinaryOp::Add, &count, &literal(COUNT, 1))
            }
            Op::Free { pointer } => {
                binary(BinaryOp::Subtract, &count, &cast(COUNT, unary(Ty::BOOL, UnaryOp::IsHeapBlock, pointer)))
            }
            Op::Halt(_) => {
                let guard = Guard { label: Label::ValidMemcleanup, fails: differs(&count, 0), fault: Fault::Leak };
                add_check(program, location, guard, faults);
                continue;
            }
            _ => continue,
        };
        build::insert(program, location, Op::Assign { target, value });
    }
    build::insert(program, program.entry(), Op::Assign { target, value: literal(COUNT, 0) });
}
