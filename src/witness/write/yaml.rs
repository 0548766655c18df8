//! Witnesses as waypoints and as sets of invariants.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::{PRODUCER, Subject, VERSION, sha256};
use crate::explain::literal::equation;
use crate::explain::{LoopInvariant, RankingFunction};
use crate::kernel::exec::Value;
use crate::kernel::program::{FileId, FunctionId, Position, Program, Span};
use crate::task::DataModel;
use crate::witness::format::yaml::{
    self, Constraint, Content, Entry, EntryType, Invariant, InvariantType, Item, Location, Metadata, Producer, Segment,
    SegmentItem, Task, Waypoint, WaypointType,
};
use crate::witness::landmarks::{Names, Point, is_call_of, is_clause_of_for, is_label};
use crate::witness::trace::{Action, Step, Trace};

const C_EXPRESSION: &str = "c_expression";

pub(super) fn violation(subject: &Subject, trace: &Trace) -> Entry {
    let writer = Writer { program: subject.program, names: Names::of(subject.program), trace };
    let mut last = None;
    // CPAchecker passes one waypoint at each edge, and misses an assumption at the edge after another kind.
    let waypoints = trace.witnessed_steps().filter_map(|step| writer.waypoint(step)).filter(|waypoint| {
        let is_kept =
            waypoint.kind != WaypointType::Assumption || last.is_none_or(|kind| kind == WaypointType::Assumption);
        last = if is_kept { Some(waypoint.kind) } else { last };
        is_kept
    });
    let mut segments = waypoints.map(|waypoint| Segment(vec![SegmentItem { waypoint }])).collect_vec();
    if let Some((last, waypoint)) =
        segments.last_mut().zip(trace.rival.as_ref().and_then(|rival| writer.waypoint(rival)))
    {
        last.0.insert(0, SegmentItem { waypoint });
    }
    let version = if subject.program.has_threads {
        "2.2"
    } else if trace.recurrent_set.is_some() {
        "2.1"
    } else {
        "2.0"
    };
    let has_cycle = segments.iter().flat_map(Segment::waypoints).any(|waypoint| waypoint.action == yaml::Action::Cycle);
    if let Some(last) = trace.steps.last().filter(|last| last.repeats && !has_cycle) {
        segments.push(Segment(vec![SegmentItem { waypoint: writer.going_round(last) }]));
    }
    document(subject, EntryType::ViolationSequence, version, segments.into_iter().map(Item::Segment).collect())
}

pub(super) fn correctness(subject: &Subject, invariants: &[LoopInvariant], ranks: &[RankingFunction]) -> Entry {
    let program = subject.program;
    let invariants = invariants.iter().filter_map(|invariant| {
        let head = &program.locations[invariant.head];
        let keyword = head.loop_keyword?;
        // A location invariant crashes CPAchecker 4.1, so one must be worth it.
        let kind = match () {
            () if is_keyword(program, keyword) => InvariantType::LoopInvariant,
            () if is_label(program, keyword) && !invariant.is_trivial() => InvariantType::LocationInvariant,
            () => return None,
        };
        Some(Item::Invariant(Invariant {
            kind,
            location: location(program, keyword.file, keyword.start, Some(head.function)),
            requires: None,
            ensures: None,
            value: Some(match &*program.files[keyword.file].text(keyword) {
                "do" => invariant.before_test.clone().unwrap_or_else(|| "1".into()),
                _ => invariant.text.clone(),
            }),
            format: C_EXPRESSION.into(),
        }))
    });
    let relations = ranks.iter().filter_map(|rank| {
        let head = &program.locations[program.edges[rank.check].from];
        let keyword = head
            .loop_keyword
            .filter(|&keyword| matches!(&*program.files[keyword.file].text(keyword), "while" | "for"))?;
        Some(Item::Invariant(Invariant {
            kind: InvariantType::LoopTransitionInvariant,
            location: location(program, keyword.file, keyword.start, Some(head.function)),
            requires: None,
            ensures: None,
            value: Some(rank.relation.clone()?),
            format: "ext_c_expression".into(),
        }))
    });
    let version = if ranks.is_empty() { "2.0" } else { "2.1" };
    document(subject, EntryType::InvariantSet, version, invariants.chain(relations).collect())
}

fn document(subject: &Subject, entry_type: EntryType, version: &str, content: Vec<Item>) -> Entry {
    let files = || subject.inputs.iter().map(|&file| &subject.program.files[file]);
    let task = Task {
        input_files: files().map(|file| file.name.clone()).collect(),
        input_file_hashes: files().map(|file| (file.name.clone(), sha256(&file.bytes))).collect(),
        specification: subject.specification.trim_end().to_owned(),
        data_model: if subject.program.machine.data_model == DataModel::Ilp32 { "ILP32" } else { "LP64" }.into(),
        language: "C".into(),
    };
    let digest = Sha256::digest(format!("{task:?} {} {}", subject.time, std::process::id()));
    let metadata = Metadata {
        format_version: version.into(),
        uuid: uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index])).into_uuid().to_string(),
        creation_time: subject.creation_time(),
        producer: Producer { name: PRODUCER.into(), version: VERSION.into() },
        task,
    };
    Entry { entry_type, metadata, content: Content(content) }
}

fn location(program: &Program, file: FileId, at: Position, function: Option<FunctionId>) -> Location {
    Location {
        file_name: program.files[file].name.clone(),
        line: at.line,
        column: Some(at.column),
        function: function.map(|function| program.functions[function].name.clone()),
    }
}

/// What a macro expands to has no keyword in the source to point at. Validators match nothing at a `?`.
fn is_keyword(program: &Program, span: Span) -> bool {
    matches!(&*program.files[span.file].text(span), "if" | "while" | "for" | "do" | "switch")
}

/// No edge of a validator's leads into such a branch.
fn has_empty_else(program: &Program, keyword: Span, statement: Span) -> bool {
    let bytes = &program.files[statement.file].bytes[..=statement.end.offset as usize];
    let mut letters = bytes.iter().rev().filter(|byte| !b" \t\r\n{};".contains(byte));
    keyword.start == statement.start && letters.by_ref().take(4).eq(b"esle")
}

struct Writer<'a> {
    program: &'a Program,
    names: Names<'a>,
    trace: &'a Trace,
}

impl Writer<'_> {
    fn waypoint(&self, step: &Step) -> Option<Waypoint> {
        let constraint = |value, format: Option<&str>| Some(Constraint { value, format: format.map(str::to_owned) });
        let returning = |call: Span, function: &str, value: Value| {
            let result = Some(equation("\\result", value)).filter(|text| !text.ends_with("\\result"))?;
            let at = self.closing_parenthesis(call, function)?;
            Some((WaypointType::FunctionReturn, at, constraint(result, Some("acsl_expression"))))
        };
        let branching = |keyword: Span, way: String| {
            let at = is_keyword(self.program, keyword).then_some((keyword.file, keyword.start))?;
            Some((WaypointType::Branching, at, constraint(way, None)))
        };
        let statement = (step.statement.file, step.statement.start);
        let (kind, (file, at), constraint) = match &step.action {
            Action::Statement { .. } | Action::Violation(_) if step.repeats => return None,
            Action::Statement { .. } if is_clause_of_for(self.program, step.span) => return None,
            Action::Statement { holding } => {
                (WaypointType::Assumption, statement, constraint(self.facts(holding, step)?, Some(C_EXPRESSION)))
            }
            Action::Input { function, value } => returning(step.span, function, *value)?,
            Action::Test { decides: Some((keyword, false)), .. }
                if has_empty_else(self.program, *keyword, step.statement) =>
            {
                return None;
            }
            Action::Test { decides, .. } => decides.and_then(|(keyword, way)| branching(keyword, way.to_string()))?,
            Action::Case { keyword, value } => {
                branching(*keyword, value.map_or_else(|| "default".into(), |value| value.to_string()))?
            }
            Action::Spawn(_) => (WaypointType::FunctionEnter, (step.span.file, step.span.end), None),
            Action::Violation(_) => (WaypointType::Target, statement, None),
            // CPAchecker never matches a waypoint at the call of a function with a body.
            Action::Enter { .. } | Action::Return { .. } => return None,
            Action::Write { .. } | Action::Effect { .. } | Action::LoopHead(_) => return None,
        };
        let location = location(self.program, file, at, step.function);
        let thread_id = self.program.has_threads.then_some(step.thread);
        let action = if step.repeats { yaml::Action::Cycle } else { yaml::Action::Follow };
        Some(Waypoint { kind, action, constraint, location, thread_id })
    }

    /// For a cycle that has no test and no input.
    fn going_round(&self, head: &Step) -> Waypoint {
        let (kind, value) = if is_keyword(self.program, head.span) {
            (WaypointType::Branching, "true")
        } else {
            (WaypointType::Assumption, "1")
        };
        let (constraint, location) = (
            Constraint { value: value.into(), format: None },
            location(self.program, head.span.file, head.span.start, head.function),
        );
        Waypoint { kind, action: yaml::Action::Cycle, constraint: Some(constraint), location, thread_id: None }
    }

    /// The values written since the last statement, as far as their names still mean the same.
    fn facts(&self, writes: &[usize], statement: &Step) -> Option<String> {
        let mut facts = writes.iter().filter_map(|&index| {
            let step = &self.trace.steps[index];
            let Action::Write { target, value: Some(value), .. } = &step.action else { return None };
            let is_same = self.names.means_the_same(target, Point::at_end(step.span), Point::before(statement.span));
            is_same.then(|| equation(target, *value))
        });
        Some(facts.join(" && ")).filter(|facts| !facts.is_empty())
    }

    /// `None` for a call through a pointer or within a macro.
    fn closing_parenthesis(&self, call: Span, function: &str) -> Option<(FileId, Position)> {
        is_call_of(self.program, call, function).then_some((call.file, call.end))
    }
}
