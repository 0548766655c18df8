//! The bounds of member arrays and rows, for the pointers that they decay to.
//!
//! Two companions of a pointer variable hold the array's offset and its size, which is 0 for no bounds. A pointer that
//! is stored in memory keeps only the bounds of its object.

use rustc_hash::FxHashSet;

use super::companions::Companions;
use super::edit;
use super::{Fault, Guard};
use crate::kernel::program::build::{self, and, base, binary, differs, or, read, size_type, unary};
use crate::kernel::program::{BinaryOp, EdgeId, Expr, ExprKind, Mark, Op, Program, UnaryOp, flows};
use crate::task::Label;

pub(super) struct Bounds {
    starts: Companions,
    lengths: Companions,
}

impl Bounds {
    pub fn new(program: &mut Program) -> Self {
        let mut bounded = FxHashSet::default();
        let mut note = |op: &Op| {
            let mut changed = matches!(op, Op::Mark(Mark::Bounds { pointer, size }) if size.integer() != Some(0) && bounded.insert(*pointer));
            flows(program, op, |target, value| {
                changed |= matches!(base(value).kind, ExprKind::Var(source) if bounded.contains(&source))
                    && bounded.insert(target);
            });
            changed
        };
        while program.edges.iter().filter(|edge| note(&edge.op)).count() > 0 {}
        let ty = size_type(program);
        let [starts, lengths] = [(); 2].map(|()| Companions::new(program, bounded.iter().copied(), |_| ty));
        Self { starts, lengths }
    }

    pub fn guard(&self, program: &Program, pointer: &Expr, size: &Expr) -> Option<Guard> {
        let (start, length) = (of(program, &self.starts, pointer)?, of(program, &self.lengths, pointer)?);
        let offset = binary(BinaryOp::Subtract, &unary(start.ty, UnaryOp::ObjectOffset, pointer), &start);
        let outside = or(
            binary(BinaryOp::Less, &length, size),
            binary(BinaryOp::Greater, &offset, &binary(BinaryOp::Subtract, &length, size)),
        );
        let fails = and(and(differs(&length, 0), differs(size, 0)), outside);
        Some(Guard {
            label: Label::ValidDeref,
            fails,
            fault: Fault::Overrun { pointer: pointer.clone(), size: size.clone(), start, length },
        })
    }

    /// An array within an element of another starts within that, or at its end.
    pub fn guard_nesting(&self, program: &Program, op: &Op) -> Option<Guard> {
        let Op::Mark(Mark::Bounds { pointer, size }) = op else { return None };
        let guard = self.guard(program, &read(program, *pointer), size)?;
        let Fault::Overrun { pointer, start, length, .. } = &guard.fault else { return None };
        let is_at_end = binary(
            BinaryOp::Equal,
            &unary(start.ty, UnaryOp::ObjectOffset, pointer),
            &binary(BinaryOp::Add, start, length),
        );
        Some(Guard { fails: and(guard.fails, build::not(&is_at_end)), ..guard })
    }

    pub fn follow(&self, program: &mut Program, edge: EdgeId) {
        if let Op::Mark(Mark::Bounds { pointer, size }) = &program.edges[edge].op
            && let Some((start, length)) = self.starts.get(*pointer).zip(self.lengths.get(*pointer))
        {
            let offset = unary(size.ty, UnaryOp::ObjectOffset, &read(program, *pointer));
            return edit::append(
                program,
                edge,
                [Op::Assign { target: start, value: offset }, Op::Assign { target: length, value: size.clone() }],
            );
        }
        for companions in [&self.starts, &self.lengths] {
            companions.follow(program, edge, |program, pointer| of(program, companions, pointer));
        }
    }
}

fn of(program: &Program, companions: &Companions, pointer: &Expr) -> Option<Expr> {
    let ExprKind::Var(variable) = base(pointer).kind else { return None };
    Some(read(program, companions.get(variable)?))
}
