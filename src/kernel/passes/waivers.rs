//! Checks that the source waives at one place.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Guard;
use super::edit::{self, thread_local_ghost};
use crate::kernel::program::build::{and, literal, not, read};
use crate::kernel::program::{EdgeId, Op, Program, Ty, VarId};
use crate::task::Label;

pub(super) struct Waivers {
    /// For each label, a ghost flag that is set during a library call on a line that waives the label.
    in_call: FxHashMap<Label, VarId>,
}

impl Waivers {
    pub fn new(program: &mut Program) -> Self {
        let mut in_call = FxHashMap::default();
        let labels = program.waivers.iter().map(|waiver| waiver.label).unique().collect_vec();
        for (edge, label) in program.edges.indices().cartesian_product(labels) {
            if matches!(&program.edges[edge].op, Op::Call(call) if program.functions[call.callee].span.is_none())
                && is_waived(program, edge, label)
            {
                let target =
                    *in_call.entry(label).or_insert_with(|| thread_local_ghost(program, "is_waived", Ty::BOOL));
                edit::insert(program, program.edges[edge].from, Op::Assign { target, value: literal(Ty::BOOL, 1) });
                edit::append(program, edge, [Op::Assign { target, value: literal(Ty::BOOL, 0) }]);
            }
        }
        Self { in_call }
    }

    /// `None` if the edge's line waives the guard. In the library, the guard is weakened so that it passes during a
    /// waived call.
    pub fn apply(&self, program: &mut Program, edge: EdgeId, guard: Guard) -> Option<Guard> {
        let is_in_library = program.functions[program.locations[program.edges[edge].from].function].span.is_none();
        match self.in_call.get(&guard.label).filter(|_| is_in_library) {
            _ if is_waived(program, edge, guard.label) => None,
            Some(&flag) => Some(Guard { fails: and(not(read(program, flag)), guard.fails), ..guard }),
            None => Some(guard),
        }
    }
}

/// Whether the edge's line waives the label. If so, the waiver is listed among the assumptions.
fn is_waived(program: &mut Program, edge: EdgeId, label: Label) -> bool {
    let Some(origin) = &program.edges[edge].origin else { return false };
    let lines = [origin.span, origin.statement].map(|span| (span.file, span.start.line));
    let found =
        program.waivers.iter().find(|waiver| waiver.label == label && lines.contains(&(waiver.file, waiver.line)));
    let Some(waiver) = found else { return false };
    let sentence = format!("{label} is waived at {}:{}", program.files[waiver.file].name, waiver.line);
    if !program.assumptions.contains(&sentence) {
        program.assumptions.push(sentence);
    }
    true
}
