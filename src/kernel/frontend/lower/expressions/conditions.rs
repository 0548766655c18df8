//! Conditions as branches.

use super::places::Lvalue;
use crate::kernel::frontend::check::TypedCondition;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::graph::Graph;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, ExprKind as Kind, Use};
use crate::kernel::frontend::{Truth, constant};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Expr, LocId, Op, Role, Span, Ty, UnaryOp};

/// Where one outcome of a condition leads, and what that decides.
#[derive(Clone, Copy)]
pub(super) struct Way {
    to: LocId,
    decides: Option<(Span, bool)>,
}

impl<'t> Lowering<'t> {
    /// Branches on the condition of the construct whose keyword or `?` is at `mark`.
    pub fn decide(&mut self, condition: &'t tree::Expr, mark: Extent, yes: LocId, no: LocId) {
        let mark = self.sources.span(mark);
        let way = |to, outcome| Way { to, decides: mark.map(|mark| (mark, outcome)) };
        self.test(condition, way(yes, true), way(no, false));
    }

    fn test(&mut self, condition: &'t tree::Expr, yes: Way, no: Way) {
        match &condition.kind {
            Kind::Logical { decisive, left, right } => {
                let next = Way { to: self.graph.location(), decides: None };
                if *decisive {
                    self.test(left, yes, next)
                } else {
                    self.test(left, next, no)
                }
                self.graph.enter(next.to);
                self.test(right, yes, no);
            }
            Kind::Not(operand) if is_compound(operand) => self.test(operand, no, yes),
            Kind::Convert(operand) if is_compound(operand) && condition.ty.integer().is_some() => {
                self.test(operand, yes, no)
            }
            Kind::Sequence(parts) => {
                let last = self.leading_effects(parts);
                self.test(last, yes, no);
            }
            _ => {
                let (mut tested, mut holds) = (condition, true);
                while let Kind::Not(operand) = &tested.kind {
                    (tested, holds) = (operand, !holds);
                }
                let value = build::is_nonzero(self.scalar(tested));
                let role = |way: Way, outcome| (way.to, Role::Test { outcome, decides: way.decides });
                self.branch_as(value, holds, [role(yes, true), role(no, false)], condition.at);
            }
        }
    }

    /// Takes the first way if the condition equals `holds`.
    pub fn branch_as(&mut self, condition: Expr, holds: bool, ways: [(LocId, Role); 2], at: Extent) {
        if let Some(bits) = build::bits_of(&condition) {
            return self.graph.jump(ways[usize::from((bits != 0) != holds)].0);
        }
        for ((to, role), holds) in ways.into_iter().zip([holds, !holds]) {
            self.graph.edge_to(to, Op::Assume { condition: condition.clone(), holds }, self.origin(at, role));
        }
        self.graph.leave();
    }

    /// Lowers something that happens only if a condition of the lowering's own holds. Goes on at `after`, if given.
    pub fn when(&mut self, condition: Expr, at: Extent, after: Option<LocId>, then: impl FnOnce(&mut Self)) {
        let [yes, no] = self.locations();
        self.branch_as(condition, true, [(yes, Role::Plain), (no, Role::Plain)], at);
        self.graph.enter(yes);
        then(self);
        self.graph.jump(after.unwrap_or(no));
        self.graph.enter(no);
    }

    /// Evaluates `?:`, `&&` or `||` by branching, and writes the value if there is a place for it.
    pub fn choose(&mut self, expr: &'t tree::Expr, place: Option<&Lvalue>, at: Extent, role: Role) {
        self.both_ways(expr, |this, operand, outcome| match (operand, place) {
            (Some(operand), Some(place)) => this.evaluate_into(operand, place, at, role.clone()),
            (Some(operand), None) => this.effects(operand),
            (None, Some(place)) => this.write(
                place,
                build::literal(expr.ty.scalar().unwrap_or(Ty::BOOL), outcome.into()),
                at,
                role.clone(),
            ),
            (None, None) => {}
        });
    }

    /// Branches on a `?:`, `&&` or `||`. On each branch, `finish` gets the chosen operand of a `?:` and the outcome.
    fn both_ways(&mut self, expr: &'t tree::Expr, mut finish: impl FnMut(&mut Self, Option<&'t tree::Expr>, bool)) {
        let [yes, no, after] = self.locations();
        let (condition, mark, operands) = match &expr.kind {
            Kind::Conditional { condition, mark, then, otherwise } => {
                (&**condition, *mark, [Some(&**then), Some(&**otherwise)])
            }
            _ => (expr, Extent::default(), [None, None]),
        };
        self.decide(condition, mark, yes, no);
        for (way, operand) in [yes, no].into_iter().zip(operands) {
            self.graph.enter(way);
            finish(self, operand, way == yes);
            self.graph.jump(after);
        }
        self.graph.enter(after);
    }

    /// The place of a struct that a `?:` chooses.
    pub(super) fn conditional_place(&mut self, expr: &'t tree::Expr) -> Lvalue {
        if self.tree.types.leaves(&expr.ty).is_some() {
            let result = self.temporaries(&expr.ty);
            self.choose(expr, Some(&result), expr.at, Role::Plain);
            return result;
        }
        let target = self.temporary(Ty::Pointer);
        self.both_ways(expr, |this, operand, _| {
            let place = operand.map_or(Lvalue::nowhere(), |operand| this.place(operand));
            let value = this.address(place, expr.at);
            this.emit(Op::Assign { target, value }, expr.at);
        });
        Lvalue::Memory(self.variable(target))
    }

    /// Lowers a condition that is no part of the program, which is complete and stays as it is.
    pub fn truth(&mut self, condition: &'t TypedCondition) -> Truth {
        if let Some((object, variable)) = condition.result {
            self.homes[object] = Some(Lvalue::Variables([variable].into()));
        }
        for used in &condition.uses {
            match *used {
                Use::Object(object) if self.homes[object].is_none() => {
                    return Err(format!("no run uses `{}`", self.tree.objects[object].name));
                }
                Use::ObjectAddress(object) if !matches!(self.homes[object], Some(Lvalue::Memory(_))) => {
                    return Err(format!(
                        "the program does not take the address of `{}`",
                        self.tree.objects[object].name
                    ));
                }
                Use::RoutineAddress(routine) if !self.routine_sites.contains_key(&self.tree.resolve(routine)) => {
                    return Err(format!(
                        "the program does not take the address of `{}`",
                        self.tree.routines[routine].name
                    ));
                }
                _ => {}
            }
        }
        (self.graph, self.frame.is_eager) = (Graph::new(), true);
        let variables = self.program.variables.len();
        let truth = build::is_nonzero(self.scalar(&condition.value));
        self.program.variables.truncate(variables);
        if self.graph.is_empty() { Ok(truth) } else { Err("it cannot be evaluated in one step".into()) }
    }

    /// A `?:` on integers as one expression.
    pub(super) fn select(&mut self, condition: &'t tree::Expr, ways: [&'t tree::Expr; 2], bits: u8) -> Expr {
        let (condition, ty) = (build::is_nonzero(self.scalar(condition)), build::unsigned(bits));
        let masks = [condition.clone(), build::not(condition)]
            .map(|holds| build::unary(ty, UnaryOp::Negate, build::cast(ty, holds)));
        let [then, otherwise] = ways.map(|way| build::cast(ty, self.scalar(way)));
        let [first, second] = masks;
        build::binary(
            BinaryOp::Or,
            build::binary(BinaryOp::And, first, then),
            build::binary(BinaryOp::And, second, otherwise),
        )
    }

    /// The operand that a `?:` takes whatever the inputs are, if its condition cannot go wrong.
    pub(super) fn taken_way(&self, expr: &'t tree::Expr) -> Option<&'t tree::Expr> {
        let Kind::Conditional { condition, then, otherwise, .. } = &expr.kind else { return None };
        let holds = constant::truth(condition, self.program.machine).filter(|_| self.is_total(condition))?;
        Some(if holds { then } else { otherwise })
    }

    /// Whether evaluating it needs no edge and cannot go wrong, so that it need not be skipped.
    pub(super) fn is_total(&self, expr: &tree::Expr) -> bool {
        match &expr.kind {
            _ if self.frame.is_eager => true,
            Kind::Const(_) => true,
            Kind::Convert(_) | Kind::Unary(..) if !self.options.optional_checks.is_empty() => false,
            Kind::Read(place) => place.root().is_some_and(|root| {
                let object = &self.tree.objects[root];
                let is_plain =
                    !(place.has_effects || place.ty.is_volatile || object.needs_memory || object.unsupported.is_some());
                // A read that the program does not make could race.
                is_plain
                    && (!self.program.has_threads || matches!(object.duration, tree::Duration::Automatic))
                    && !self.uses.contains(&Use::ObjectAddress(root))
                    && self.tree.types.leaves(&object.ty).is_some()
            }),
            Kind::Convert(operand) => operand.ty.integer().is_some() && self.is_total(operand),
            Kind::Not(operand) => self.is_total(operand),
            Kind::Unary(_, operand) => matches!(operand.kind, Kind::Const(..=0x7fff_ffff)),
            Kind::Logical { left, right, .. } => self.is_total(right) && self.is_total(left),
            Kind::Binary(op, left, right) => {
                let is_ordering = op.is_comparison() && left.ty.pointee().is_none();
                let is_safe = is_ordering
                    || matches!(
                        op,
                        BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor
                    );
                is_safe && self.is_total(right) && self.is_total(left)
            }
            _ => false,
        }
    }
}

/// Whether it is an `&&` or an `||`, perhaps negated or converted.
fn is_compound(expr: &tree::Expr) -> bool {
    match &expr.kind {
        Kind::Logical { .. } => true,
        Kind::Not(operand) | Kind::Convert(operand) => is_compound(operand),
        _ => false,
    }
}
