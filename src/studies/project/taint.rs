//! Whether the values that make a run fail come from its caller: from the arguments, or from what globals held before.

use std::ops::Range;

use itertools::Itertools;
use rangemap::RangeSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::exec::{Access, ObjectId, Observer, State, Value};
use crate::kernel::facts::{Element, Order};
use crate::kernel::program::{
    BinaryOp, Edge, EdgeId, Expr, ExprKind, FileId, LocId, Op, Program, Role, Storage, Ty, VarId,
};

/// It follows data, and the counters of loops that only the caller's values end. The activations of a recursive function share their variables.
pub(super) struct Taint<'p> {
    program: &'p Program,
    harness: Option<FileId>,
    order: Order,
    /// For each location in a loop, the heads of the loops that hold it, the innermost first.
    around: FxHashMap<LocId, Vec<LocId>>,
    /// For the head of each loop that the run has tested, whether all the tests that may end it were tainted.
    loops: FxHashMap<LocId, bool>,
    variables: FxHashSet<VarId>,
    bytes: FxHashMap<ObjectId, RangeSet<u64>>,
    /// Whether the edge under way has read tainted memory, and what it has written.
    has_loaded: bool,
    stored: Vec<(ObjectId, Range<u64>)>,
    /// Whether the edge before was a tainted test, or only edges of the library have come since one.
    follows_tainted_test: bool,
    /// Whether the source's last test was tainted, if there was one.
    pub last_test: Option<bool>,
    /// Whether any of its tests in the program's own files was.
    pub has_tainted_test: bool,
    /// Whether the check that failed was.
    pub is_check_tainted: bool,
    /// Whether the source has tested a tainted pointer and found it null.
    pub has_found_null: bool,
}

impl<'p> Taint<'p> {
    pub fn new(program: &'p Program, harness: Option<FileId>) -> Self {
        let (variables, bytes, has_loaded, stored, follows_tainted_test, last_test, has_tainted_test, is_check_tainted) =
            Default::default();
        let (order, mut around) = (Order::of(program), FxHashMap::<_, Vec<_>>::default());
        let heads =
            program.locations.indices().filter_map(|head| Some((order.position(head), order.latch(head)?, head)));
        for (start, latch, head) in heads.sorted().rev() {
            for position in start..latch {
                if let Element::At(location) = order.element(position) {
                    around.entry(location).or_default().push(head);
                }
            }
        }
        Self {
            program,
            harness,
            order,
            around,
            loops: FxHashMap::default(),
            has_found_null: false,
            variables,
            bytes,
            has_loaded,
            stored,
            follows_tainted_test,
            last_test,
            has_tainted_test,
            is_check_tainted,
        }
    }

    fn bytes_of(&mut self, object: ObjectId) -> &mut RangeSet<u64> {
        let site = &self.program.sites[object.site];
        let is_global = matches!(site.storage, Storage::Static { read_only: false, .. }) && site.declaration.is_some();
        self.bytes.entry(object).or_insert_with(|| is_global.then_some(0..u64::MAX).into_iter().collect())
    }

    fn is_tainted(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Var(variable) => self.variables.contains(&variable),
            ExprKind::Load(_) if self.has_loaded => true,
            _ => expr.operands().any(|operand| self.is_tainted(operand)),
        }
    }

    fn note_test(&mut self, edge: &Edge, is_tainted: bool) {
        for &head in self.around.get(&edge.from).into_iter().flatten() {
            let leaves = |(_, other): (EdgeId, &Edge)| Some(self.order.position(other.to)) > self.order.latch(head);
            if self.program.outgoing(edge.from).any(leaves) {
                *self.loops.entry(head).or_insert(true) &= is_tainted;
            }
        }
        if let Op::Assume { condition, holds } = &edge.op
            && let ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right) = &condition.kind
        {
            let is_about_null =
                left.ty == Ty::Pointer && [left, right].iter().any(|own| own.kind == ExprKind::Const(0));
            self.has_found_null |= is_tainted && is_about_null && *holds == (*op == BinaryOp::Equal);
        }
    }

    /// Whether the edge steps a value in a loop whose number of turns the caller decides.
    fn counts_turns(&self, edge: &Edge) -> bool {
        let (Op::Assign { value, .. } | Op::Store { value, .. }) = &edge.op else { return false };
        let mut value = value;
        while let ExprKind::Cast(inner) = &value.kind {
            value = inner;
        }
        matches!(value.kind, ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, ..) | ExprKind::Offset { .. })
            && self.around.get(&edge.from).is_some_and(|heads| self.loops.get(&heads[0]) == Some(&true))
    }

    fn assign(&mut self, variable: VarId, is_tainted: bool) {
        _ = if is_tainted { self.variables.insert(variable) } else { self.variables.remove(&variable) };
    }
}

impl Observer for Taint<'_> {
    fn access(&mut self, access: Access, object: ObjectId, bytes: Range<u64>) {
        match access {
            _ if bytes.is_empty() => {}
            Access::Read => self.has_loaded |= self.bytes_of(object).overlaps(&bytes),
            Access::Write => self.stored.push((object, bytes)),
        }
    }

    fn edge(&mut self, id: EdgeId, _: Option<Value>, _: &State) {
        let (program, edge) = (self.program, &self.program.edges[id]);
        let is_callers = program.locations[edge.from].function == program.start
            || edge.origin.as_ref().is_some_and(|origin| Some(origin.span.file) == self.harness);
        let is_tainted = is_callers
            || self.has_loaded
            || self.counts_turns(edge)
            || edge.op.expressions().into_iter().any(|expr| self.is_tainted(expr));
        match &edge.op {
            Op::Call(call) => {
                let taints: Vec<_> =
                    call.arguments.iter().map(|argument| is_callers || self.is_tainted(argument)).collect();
                program.functions[call.callee]
                    .parameters
                    .iter()
                    .zip(taints)
                    .for_each(|(&parameter, taint)| self.assign(parameter, taint));
            }
            Op::Violation(_) => self.is_check_tainted = self.follows_tainted_test,
            op => op.targets().iter().for_each(|&target| self.assign(target, is_tainted)),
        }
        for (object, bytes) in std::mem::take(&mut self.stored) {
            if is_tainted { self.bytes_of(object).insert(bytes) } else { self.bytes_of(object).remove(bytes) }
        }
        if edge.origin.as_ref().is_some_and(|origin| matches!(origin.role, Role::Test { .. } | Role::Case { .. })) {
            self.last_test = Some(is_tainted);
            self.has_tainted_test |= is_tainted && !is_callers;
            self.note_test(edge, is_tainted && !is_callers);
        }
        self.has_loaded = false;
        self.follows_tainted_test = if let Op::Assume { .. } = edge.op {
            is_tainted
        } else {
            self.follows_tainted_test && edge.origin.is_none()
        };
    }

    fn returned(&mut self, id: EdgeId, _: &State) {
        let Op::Call(call) = &self.program.edges[id].op else { return };
        for (&target, result) in call.results.iter().zip(&self.program.functions[call.callee].results) {
            self.assign(target, self.variables.contains(result));
        }
    }
}
