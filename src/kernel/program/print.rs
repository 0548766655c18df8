//! The automata as text and as Graphviz DOT.

use std::fmt::Write;

use itertools::Itertools;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::X87DoubleExtended;

use super::{
    BinaryOp, Boundary, Choice, EdgeId, Event, Expr, ExprKind, FloatKind, FunctionId, Halt, Mark, Op, Program, Storage,
    ThreadOp, Ty, UnaryOp, VarId, scalar,
};

pub(crate) fn text(program: &Program) -> String {
    let mut out = String::new();
    for site in &program.sites {
        if let Storage::Static { size, bytes, read_only } = &site.storage {
            let contents = if bytes.is_empty() { String::new() } else { format!(" = \"{}\"", bytes.escape_ascii()) };
            writeln!(out, "{} {}[{size}]{contents}", if *read_only { "constant" } else { "static" }, site.name).ok();
        }
    }
    for (id, edges) in edges_by_function(program) {
        let function = &program.functions[id];
        writeln!(out, "function {}: {} to {}", signature(program, id), function.entry.index(), function.exit.index())
            .ok();
        for edge in edges.into_iter().map(|edge| &program.edges[edge]) {
            let line = edge.origin.as_ref().map(|origin| format!("  // line {}", origin.span.start.line));
            let (from, to) = (edge.from.index(), edge.to.index());
            writeln!(out, "  {from} -> {to}: {}{}", program.show_op(&edge.op), line.unwrap_or_default()).ok();
        }
    }
    out
}

pub(crate) fn dot(program: &Program) -> String {
    let mut out = String::from("digraph cfa {\n  node [shape=circle];\n");
    for (id, edges) in edges_by_function(program) {
        writeln!(out, "  subgraph cluster_{} {{\n    label={};", id.index(), dot_string(&signature(program, id))).ok();
        for edge in edges.into_iter().map(|edge| &program.edges[edge]) {
            let (from, to) = (edge.from.index(), edge.to.index());
            if program.locations[edge.from].loop_keyword.is_some() {
                writeln!(out, "    {from} [shape=doublecircle];").ok();
            }
            writeln!(out, "    {from} -> {to} [label={}];", dot_string(&program.show_op(&edge.op))).ok();
        }
        out.push_str("  }\n");
    }
    out + "}\n"
}

pub(crate) fn dot_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n"))
}

fn edges_by_function(program: &Program) -> impl Iterator<Item = (FunctionId, Vec<EdgeId>)> {
    let mut edges = vec![Vec::new(); program.functions.len()];
    for (id, edge) in program.edges.iter_enumerated() {
        edges[program.locations[edge.from].function.index()].push(id);
    }
    program.functions.indices().zip(edges)
}

fn signature(program: &Program, function: FunctionId) -> String {
    let typed = |variables: &[VarId]| {
        variables.iter().map(|&id| format!("{} {}", program.variables[id].ty, program.variables[id].name)).join(", ")
    };
    let function = &program.functions[function];
    let results = if function.results.is_empty() { String::new() } else { format!(" -> {}", typed(&function.results)) };
    format!("{}({}){results}", function.name, typed(&function.parameters))
}

impl Program {
    pub fn show_op(&self, op: &Op) -> String {
        let name = |variable: &VarId| &self.variables[*variable].name;
        let show = |expr| self.show(expr);
        match op {
            Op::Skip => "skip".into(),
            Op::Assume { condition, holds: true } => format!("[{}]", show(condition)),
            Op::Assume { condition, holds: false } => format!("[!{}]", self.operand(condition)),
            Op::Assign { target, value } => format!("{} = {}", name(target), show(value)),
            Op::Havoc { target, choice } => match choice {
                Choice::Result(function) => format!("{} = {function}()", name(target)),
                Choice::Uninitialised => format!("{} = uninitialised", name(target)),
                Choice::Parameter | Choice::External => format!("{} = input", name(target)),
                Choice::Library(function) => format!("{} = choice of {function}", name(target)),
                Choice::Interference(what) => format!("{} = whether there is {what}", name(target)),
                Choice::Approximation(function) => format!("{} = approximation of {function}", name(target)),
            },
            Op::Store { address, value } => format!("{}[{}] = {}", value.ty, show(address), show(value)),
            Op::Copy { destination, source, size } => {
                format!("copy({}, {}, {})", show(destination), show(source), show(size))
            }
            Op::Fill { destination, byte, size } => {
                format!("fill({}, {}, {})", show(destination), byte.as_ref().map_or("input".into(), show), show(size))
            }
            Op::Allocate { target, size, zeroed, .. } => {
                format!("{} = allocate{}({})", name(target), if *zeroed { "_zeroed" } else { "" }, show(size))
            }
            Op::Release { pointer } => format!("release({})", name(pointer)),
            Op::Free { pointer } => format!("free({})", show(pointer)),
            Op::Call(call) => {
                let results =
                    call.results.iter().map(name).join(", ") + if call.results.is_empty() { "" } else { " = " };
                let results = if call.is_spawn { "spawn " } else { &results };
                format!("{results}{}({})", self.functions[call.callee].name, call.arguments.iter().map(show).join(", "))
            }
            Op::SetShadow { address, bits, size } => {
                format!("set_shadow({}, {}, {})", show(address), show(bits), show(size))
            }
            Op::Mark(mark) => self.show_mark(mark),
            Op::Thread(op) => self.show_thread_op(op),
            Op::Halt(Halt::Trap) => "trap".into(),
            Op::Undefined(_, what) => format!("undefined: {what}"),
            Op::Halt(Halt::Exit) => "exit".into(),
            Op::Halt(Halt::Abort) => "abort".into(),
            Op::Halt(Halt::AssertionFailed) => "assertion failed".into(),
            Op::Unsupported(what) => format!("unsupported: {what}"),
            Op::Violation(label) => format!("violation of {label}"),
        }
    }

    fn show_thread_op(&self, op: &ThreadOp) -> String {
        let operands = op.expressions().into_iter().map(|expr| self.show(expr)).join(", ");
        match op {
            ThreadOp::Begin(_) => "begin atomic".into(),
            ThreadOp::End => "end atomic".into(),
            ThreadOp::Await { event: Event::Holds(_), .. } => format!("await({operands})"),
            ThreadOp::Await { .. } => format!("join({operands})"),
            ThreadOp::Lock { .. } => format!("holding({operands})"),
            ThreadOp::Unlock { .. } => format!("releasing({operands})"),
            ThreadOp::Access { races, .. } => format!("{} = races({operands})", self.variables[*races].name),
            ThreadOp::Yield => "yield".into(),
        }
    }

    fn show_mark(&self, mark: &Mark) -> String {
        let operands = mark.expressions().into_iter().map(|expr| self.show(expr)).join(", ");
        match mark {
            Mark::Call(function) => format!("calling {function}"),
            Mark::Label(label) => format!("{label}:"),
            Mark::LibraryCall { function, .. } => format!("begin {function}"),
            Mark::LibraryReturn(_) => "end of call".into(),
            Mark::Fault(label, _) => format!("fault: {label}"),
            Mark::LoopEntry(_) => "entering a loop".into(),
            Mark::NoResult => "no result".into(),
            Mark::AllocationFailure => "allocation fails".into(),
            Mark::Output(_) | Mark::OutputBytes { .. } => format!("output({operands})"),
            Mark::Uninitialised { address, size } => format!("uninitialised({}, {size})", self.show(address)),
            Mark::Padding { address, gaps, .. } => format!("padding({}, {gaps:?})", self.show(address)),
            Mark::Access { size, .. } => format!("access({operands}, {size})"),
            Mark::Aligned { alignment, .. } => format!("aligned({operands}, {alignment})"),
            Mark::Boolean { .. } => format!("boolean({operands})"),
            Mark::Index { .. } => format!("index({operands})"),
            Mark::Bounds { pointer, .. } => format!("bounds({}, {operands})", self.variables[*pointer].name),
            Mark::Arithmetic(_) => format!("in_object({operands})"),
            Mark::Escape { function, .. } => format!("escape to {function}"),
            Mark::Operands(_, Boundary::Begin { .. }) => "first operand".into(),
            Mark::Update { begins } => if *begins { "update" } else { "end of update" }.into(),
            Mark::Operands(_, Boundary::Between) => "next operand".into(),
            Mark::Operands(_, Boundary::End) => "end of operands".into(),
        }
    }

    /// Close to C. `i32[p]` is the 32-bit signed integer at `p`, and offsets count bytes.
    pub fn show(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Const(bits) => constant(*bits, expr.ty),
            ExprKind::Var(variable) => self.variables[*variable].name.clone(),
            ExprKind::Address(site) => format!("&{}", self.sites[*site].name),
            ExprKind::Load(address) => format!("{}[{}]", expr.ty, self.show(address)),
            ExprKind::Cast(operand) => format!("({}){}", expr.ty, self.operand(operand)),
            ExprKind::Unary(UnaryOp::Negate, operand) => format!("-{}", self.operand(operand)),
            ExprKind::Unary(UnaryOp::Complement, operand) => format!("~{}", self.operand(operand)),
            ExprKind::Unary(op, operand) => format!("{op:?}({})", self.show(operand)),
            ExprKind::Binary(op, left, right) => {
                format!("{} {} {}", self.operand(left), op.symbol(), self.operand(right))
            }
            ExprKind::Offset { pointer, index, scale: 1 } => {
                format!("{} + {}", self.operand(pointer), self.operand(index))
            }
            ExprKind::Offset { pointer, index, scale } => {
                format!("{} + {} * {scale}", self.operand(pointer), self.operand(index))
            }
        }
    }

    fn operand(&self, expr: &Expr) -> String {
        if expr.operands().count() == 2 { format!("({})", self.show(expr)) } else { self.show(expr) }
    }
}

/// A number or a plain address, for people: `-5`, `1.5`, `NULL`.
pub(crate) fn value(bits: u128, ty: Ty) -> String {
    match ty {
        Ty::Int { signed: true, .. } => scalar::number(bits, ty).to_string(),
        Ty::Int { signed: false, .. } => bits.to_string(),
        Ty::Float(FloatKind::Single) => format!("{:?}", f32::from_bits(bits as u32)),
        Ty::Float(FloatKind::Double) => format!("{:?}", f64::from_bits(bits as u64)),
        Ty::Float(FloatKind::Extended) => X87DoubleExtended::from_bits(bits).to_string(),
        Ty::Pointer if bits == 0 => "NULL".into(),
        Ty::Pointer => format!("{bits:#x}"),
    }
}

/// The value with the suffix that C gives to a float of its type.
pub(crate) fn constant(bits: u128, ty: Ty) -> String {
    let suffix = match ty {
        Ty::Float(FloatKind::Single) => "f",
        Ty::Float(FloatKind::Extended) => "L",
        _ => "",
    };
    value(bits, ty) + suffix
}

impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::BOOL => f.write_str("bool"),
            Self::Int { bits, signed } => write!(f, "{}{bits}", if signed { 'i' } else { 'u' }),
            Self::Float(kind) => write!(f, "f{}", kind.bits()),
            Self::Pointer => f.write_str("ptr"),
        }
    }
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract | Self::Distance => "-",
            Self::SameObject => "same object as",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::AddOverflows => "overflows +",
            Self::SubtractOverflows => "overflows -",
            Self::MultiplyOverflows => "overflows *",
        }
    }
}
