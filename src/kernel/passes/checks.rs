//! Collects the guards of an operation from the analyses that the property needs, and updates their ghost state.

use super::bounds::Bounds;
use super::constants::Constants;
use super::uninitialised::Shadows;
use super::{Faults, Guard, arithmetic, marks, memory};
use crate::kernel::facts::Regions;
use crate::kernel::program::{EdgeId, Mark, Op, Program, Ty, build};
use crate::task::{Label, Property, Rules};

pub(super) struct Checks {
    accesses: Option<memory::Accesses>,
    marks: Option<marks::Marks>,
    bounds: Option<Bounds>,
    constants: Option<Constants>,
    shadows: Option<Shadows>,
}

impl Checks {
    pub fn new(program: &mut Program, property: &Property, checks_objects: bool) -> Self {
        let regions = program.is_strict().then(|| Regions::of(program));
        let accesses = (property.forbids(Label::ValidDeref) || property.forbids(Label::Termination))
            .then(|| memory::Accesses::new(program, checks_objects));
        let bounds = regions
            .as_ref()
            .filter(|_| accesses.is_some())
            .map(|regions| Bounds::new(program, regions, checks_objects));
        let constants = regions.as_ref().filter(|_| accesses.is_some()).map(|regions| Constants::new(program, regions));
        let shadows = regions
            .as_ref()
            .filter(|_| property.forbids(Label::Initialised))
            .map(|regions| Shadows::new(program, regions, property));
        Self { accesses, marks: regions.map(|regions| marks::Marks::new(program, regions)), bounds, constants, shadows }
    }

    /// The edge's guards in the order of evaluation, so that each is defined once those before it have passed.
    pub fn guards(&self, program: &Program, edge: EdgeId) -> Vec<Guard> {
        let (op, mut guards) = (&program.edges[edge].op, Vec::new());
        let own = match (op, &self.marks) {
            (Op::Mark(mark @ Mark::Boolean { address, is_copied: true }), Some(marks)) => {
                let is_set = self.shadows.as_ref().map(|shadows| shadows.is_initialised(&marks.regions, address));
                marks
                    .guard(program, mark)
                    .zip(is_set)
                    .map(|(guard, is_set)| Guard { fails: build::and(is_set, guard.fails), ..guard })
            }
            (Op::Mark(mark), Some(marks)) => marks.guard(program, mark),
            _ => None,
        };
        let operands = match op {
            Op::Mark(Mark::Aligned { .. } | Mark::Boolean { is_copied: true, .. }) if own.is_none() => return guards,
            Op::Mark(mark) => mark.expressions(),
            _ => op.expressions(),
        };
        let shadows = self.shadows.as_ref().zip(self.marks.as_ref().map(|marks| &marks.regions));
        for expr in operands {
            expr.walk(&mut |part| {
                guards.extend(
                    shadows.iter().flat_map(|(shadows, regions)| shadows.guard_operands(program, regions, part)),
                );
                guards.extend(arithmetic::guards(part));
                if program.is_strict() {
                    guards.extend(arithmetic::strict_guards(part));
                    guards.extend(marks::guard_relation(part).filter(|_| program.edges[edge].origin.is_some()));
                }
                guards.extend(self.guard_accesses(program, edge, memory::load(program, part)));
            });
        }
        guards.extend(shadows.iter().flat_map(|(shadows, regions)| shadows.guard_operation(program, regions, op)));
        guards.extend(self.guard_accesses(program, edge, memory::accesses(program, op)));
        guards.extend(
            self.bounds
                .iter()
                .zip(&self.marks)
                .filter_map(|(bounds, marks)| bounds.guard_nesting(program, &marks.regions, op)),
        );
        guards.extend(memory::guard_free(op));
        guards.extend(own);
        guards.retain(|guard| guard.fails.integer() != Some(0));
        guards
    }

    fn guard_accesses(
        &self,
        program: &Program,
        edge: EdgeId,
        all: impl IntoIterator<Item = memory::Access>,
    ) -> Vec<Guard> {
        let Some(accesses) = &self.accesses else { return Vec::new() };
        let is_forbidden = |access: &memory::Access| match self.constants.as_ref().zip(self.marks.as_ref()) {
            Some((constants, marks)) if access.is_write => build::or(
                memory::wraps(&access.pointer),
                constants.is_hit(program, &marks.regions, edge, &access.pointer),
            ),
            Some(_) => memory::wraps(&access.pointer),
            None => build::literal(Ty::BOOL, 0),
        };
        let inner = |access: &memory::Access| {
            self.bounds.as_ref()?.guard(program, &self.marks.as_ref()?.regions, &access.pointer, &access.size)
        };
        all.into_iter()
            .flat_map(|access| [Some(accesses.guard(&access, is_forbidden(&access))), inner(&access)])
            .flatten()
            .collect()
    }

    /// Keeps the ghost variables and the shadows up to date across the edge.
    pub fn follow(&self, program: &mut Program, edge: EdgeId, property: &Property, faults: &mut Faults) {
        let Some(marks) = &self.marks else { return };
        self.bounds.iter().for_each(|bounds| bounds.follow(program, &marks.regions, edge));
        match &self.shadows {
            Some(shadows) => shadows.follow(program, &marks.regions, edge, faults),
            None => marks.forget_padding(program, edge),
        }
        if property.rules() == Rules::Assertions && !property.forbids(Label::ValidPointer) {
            marks::exclude_unrelated_subtraction(program, edge);
        }
    }
}
