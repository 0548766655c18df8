//! Whether the values that make a run fail come from its caller: from the arguments, or from what globals held before.

use std::ops::Range;

use rangemap::RangeSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::exec::{Access, ObjectId, Observer, State, Value};
use crate::kernel::program::{EdgeId, Expr, ExprKind, FileId, Op, Program, Role, Storage, VarId};

/// It follows data alone. The activations of a recursive function share their variables.
pub(super) struct Taint<'p> {
    program: &'p Program,
    harness: Option<FileId>,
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
}

impl<'p> Taint<'p> {
    pub fn new(program: &'p Program, harness: Option<FileId>) -> Self {
        let (variables, bytes, has_loaded, stored, follows_tainted_test, last_test, has_tainted_test, is_check_tainted) =
            Default::default();
        Self {
            program,
            harness,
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
        let is_tainted =
            is_callers || self.has_loaded || edge.op.expressions().into_iter().any(|expr| self.is_tainted(expr));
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
