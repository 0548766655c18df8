//! Checks that a function under contract writes and frees only what the contract lists.
//!
//! The run has chosen one byte that existed before the call and is not listed. No write may touch it.

use itertools::Itertools;

use crate::kernel::frontend::library;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::tree::{Entity, Use};
use crate::kernel::program::build::{self, and, binary, differs, same_object};
use crate::kernel::program::{BinaryOp, Expr, Mark, Op, Origin, Role, Ty, UnaryOp};
use crate::task::Label;

impl Lowering<'_> {
    pub fn check_frames(&mut self) {
        let watched = library::WATCHED.map(|name| match *self.tree.models.get(name)? {
            Entity::Object(object) if self.uses.contains(&Use::Object(object)) => {
                let home = self.home(object);
                Some(self.read(&home, Ty::Pointer))
            }
            _ => None,
        });
        let [Some(unassignable), Some(unfreeable)] = watched else { return };
        let (program, size_type) = (&mut self.program, self.target.size_type());
        let hits = |watched: &Expr, pointer: &Expr| and(differs(watched, 0), same_object(watched, pointer));
        let writes = |start: &Expr, size: Expr| {
            let [own, start_offset] =
                [&unassignable, start].map(|own| build::unary(size_type, UnaryOp::ObjectOffset, own));
            and(hits(&unassignable, start), binary(BinaryOp::Less, binary(BinaryOp::Subtract, own, start_offset), size))
        };
        let fault =
            |what| Op::Mark(Mark::Fault(Label::Contract, Some(format!("{what} that the contract does not list"))));
        for id in program.edges.indices().collect_vec() {
            let edge = &program.edges[id];
            let (fails, op) = match &edge.op {
                _ if program.locations[edge.from].function == program.start => continue,
                Op::Store { address, value } => {
                    (writes(address, self.target.size(value.ty.bytes(program.machine))), fault("a write"))
                }
                Op::Copy { destination, size, .. } | Op::Fill { destination, size, .. } => {
                    (writes(destination, size.clone()), fault("a write"))
                }
                Op::Free { pointer } => (hits(&unfreeable, pointer), fault("a free")),
                Op::Mark(Mark::Escape { function, .. }) => (
                    differs(&unassignable, 0),
                    Op::Unsupported(format!("a call of `{function}`, which has no body and no contract,")),
                ),
                _ => continue,
            };
            let (from, origin) = (edge.from, edge.origin.clone().map(|origin| Origin { role: Role::Plain, ..origin }));
            let rest = program.insert(from, Op::Assume { condition: fails.clone(), holds: false }, origin.clone());
            let function = program.locations[from].function;
            let failed = program.add_location(function);
            let next = if let Op::Unsupported(_) = op { program.add_location(function) } else { rest };
            program.add_edge(from, failed, Op::Assume { condition: fails, holds: true }, origin.clone());
            program.add_edge(failed, next, op, origin);
        }
    }
}
