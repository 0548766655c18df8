//! A failing run in the terms of the source. Witnesses, the terminal, SARIF, `witness show` and the report all read it.

mod choices;
mod fold;
mod library;
mod record;
pub(super) mod schedule;
mod scopes;
mod slice;

pub(crate) use choices::Choices;
pub(super) use choices::FILL_FUNCTION;
pub(crate) use fold::Entry;
pub(super) use library::{Address, Block, Library, Outcome, Replay};

use crate::explain::Shown;
use crate::kernel::exec::{ObjectId, Value};
use crate::kernel::program::{EdgeId, Expr, ExprKind, FunctionId, LocId, Op, Program, Span};
use crate::task::Label;

/// A run of more edges than this is not kept whole.
pub(crate) const LONGEST_COMPLETE_RUN: u64 = 20_000;
/// How many of the last edges of such a run are kept.
const TAIL: u64 = 2_000;
/// How many of its inputs are kept as steps.
const MOST_INPUT_STEPS: usize = 20_000;

#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub steps: Vec<Step>,
    /// For a long run, the index before which only inputs were kept.
    pub tail: Option<usize>,
    /// How many of a long run's first steps were kept all the same.
    head: usize,
    /// Whether even some inputs are missing from the steps.
    pub lacks_inputs: bool,
    /// How many edges come before the tail.
    pub left_out: u64,
    /// For a run that never ends, what holds whenever its cycle begins.
    pub recurrent_set: Option<String>,
    /// For a race, the access that came first.
    pub rival: Option<Step>,
    /// What the steps' `values` refer to.
    pub values: Vec<Shown>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub action: Action,
    /// The edge that it happens at.
    pub edge: EdgeId,
    pub span: Span,
    pub statement: Span,
    /// The function in whose text the step stands; `None` before the entry function begins.
    pub function: Option<FunctionId>,
    /// How many calls of the user's functions are open.
    pub depth: usize,
    /// Whether it is part of the cycle of a run that never ends.
    pub repeats: bool,
    /// The thread that takes it, counted from 0.
    pub thread: u64,
    /// Whether the failure depends on it. With threads, every step counts as a cause.
    pub is_relevant: bool,
    /// The variables in scope after it.
    pub values: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// A statement begins. `holding` are the steps since the last statement whose written values are still in place.
    Statement {
        holding: Vec<usize>,
    },
    Enter {
        callee: FunctionId,
        arguments: Vec<(String, Value)>,
    },
    /// The step stands at the `return` statement, or at the call if there is none.
    Return {
        callee: FunctionId,
        call: Span,
        result: Option<Value>,
    },
    /// A function without a body returns.
    Input {
        function: String,
        value: Value,
    },
    /// `value` is `None` for an uninitialised variable that is never read, and for a whole struct or array.
    Write {
        target: String,
        /// The target with the values of its indices.
        indexed: String,
        value: Option<Value>,
        source: Source,
    },
    /// A call of the library, or a copy of a whole object.
    Effect {
        result: Option<Value>,
        freed: Option<ObjectId>,
    },
    Test {
        outcome: bool,
        control: bool,
        decides: Option<(Span, bool)>,
    },
    Case {
        keyword: Span,
        value: Option<i128>,
    },
    /// The thread with this number is created.
    Spawn(u64),
    /// An iteration begins.
    LoopHead(LocId),
    Violation(Label),
}

/// Where a written value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Computed,
    /// It is the result of the step before, an [`Action::Input`].
    Input,
    /// Nothing initialised the variable.
    Arbitrary,
}

impl Step {
    /// What happened, for people: `x = 5`, `x > 0 is true`. `None` for a step that only marks a place.
    pub fn describe(&self, program: &Program) -> Option<String> {
        let name = |function: FunctionId| &program.functions[function].name;
        let text = || itertools::join(program.files[self.span.file].text(self.span).split_whitespace(), " ");
        Some(match &self.action {
            Action::Statement { .. } | Action::LoopHead(_) => return None,
            _ if !self.is_described() => return None,
            Action::Enter { callee, arguments } => {
                let arguments = arguments.iter().map(|(name, value)| format!("{name} = {}", value.describe(program)));
                format!("call {}({})", name(*callee), itertools::join(arguments, ", "))
            }
            Action::Return { callee, result: None, .. } => format!("{} returns", name(*callee)),
            Action::Return { callee, result: Some(value), .. } => {
                format!("{} returns {}", name(*callee), value.describe(program))
            }
            Action::Input { function, value } => format!("input: {function}() returns {}", value.describe(program)),
            Action::Write { indexed: target, value: None, .. } => format!("{target} is written"),
            Action::Write { target, value: Some(value), source: Source::Arbitrary, .. } => {
                format!("input: {target} is not initialised, and holds {}", value.describe(program))
            }
            Action::Write { indexed, value: Some(value), .. } => format!("{indexed} = {}", value.describe(program)),
            Action::Effect { freed: Some(block), .. } => format!("{} frees {}", text(), block.describe(program)),
            Action::Effect { result: Some(value), .. } => format!("{} returns {}", text(), value.describe(program)),
            Action::Effect { .. } => text(),
            // A test within a macro has the text of the whole use.
            Action::Test { .. }
                if self.span.start == self.statement.start
                    && let Op::Assume { condition, holds } = &program.edges[self.edge].op =>
            {
                match reads_as_source(program, condition) {
                    true => format!("{} is {holds}", program.show(condition)),
                    false => format!("a test in {} is {holds}", text()),
                }
            }
            Action::Test { outcome, .. } => format!("{} is {outcome}", text()),
            Action::Case { value: Some(value), .. } => format!("case {value}"),
            Action::Case { value: None, .. } => "no case applies".to_owned(),
            Action::Spawn(thread) => format!("thread {thread} is created"),
            Action::Violation(label) => format!("violation: {label}"),
        })
    }

    pub fn is_described(&self) -> bool {
        use Action::{LoopHead, Statement, Write};
        !matches!(self.action, Statement { .. } | LoopHead(_) | Write { value: None, source: Source::Arbitrary, .. })
    }

    fn is_input(&self) -> bool {
        matches!(self.action, Action::Input { .. } | Action::Write { value: Some(_), source: Source::Arbitrary, .. })
    }
}

/// Conversions, memory and temporaries print in the notation of the automata.
fn reads_as_source(program: &Program, expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Var(variable) => program.variables[variable].declaration.is_some(),
        ExprKind::Const(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {
            expr.operands().all(|operand| reads_as_source(program, operand))
        }
        _ => false,
    }
}

impl Trace {
    /// The steps that a witness holds: after the start of a long run, and before the entry function, only inputs and the violation.
    pub(super) fn witnessed_steps(&self) -> impl Iterator<Item = &Step> {
        let is_kept = |step: &&Step| step.is_input() || matches!(step.action, Action::Spawn(_) | Action::Violation(_));
        let has_begun = |step: &Step| step.function.is_some() || matches!(step.action, Action::Enter { .. });
        let (head, rest) = self.steps.split_at(if self.tail.is_some() { self.head } else { self.steps.len() });
        let head = head.iter().filter(move |step| has_begun(step) || is_kept(step));
        head.chain(rest.iter().filter(is_kept)).filter(|step| !matches!(step.action, Action::Effect { .. }))
    }
}
