//! Witnesses as automata.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{PRODUCER, Subject, VERSION, sha256};
use crate::explain::LoopInvariant;
use crate::explain::literal::equation;
use crate::kernel::program::{Edge, FunctionId, LocId, Program, Span};
use crate::task::DataModel;
use crate::witness::format::graphml::{Graph, Key, Values};
use crate::witness::landmarks::{Characters, is_clause_of_for};
use crate::witness::trace::{Action, Source, Step, Trace};

/// A chain with a transition for each operation of the source, since validators match one to each.
pub(super) fn violation(subject: &Subject, trace: &Trace) -> Graph {
    let mut writer = Writer::new(subject, "violation_witness");
    let mut transitions: Vec<Values> = Vec::new();
    // The step that the last transition stands for, unless something has happened since.
    let mut last: Option<&Step> = None;
    let mut stem = None;
    for step in trace.witnessed_steps() {
        if step.repeats && stem.is_none() {
            stem = Some(transitions.len());
        }
        let values = match (&step.action, last.map(|last| &last.action), transitions.last_mut()) {
            // Validators enter a `do` loop at its test, and the format has no such key on a return.
            (Action::LoopHead(_), ..) if subject.program.files[step.span.file].text(step.span) == "do" => None,
            (Action::LoopHead(_), Some(Action::Return { .. }), _) => None,
            (Action::LoopHead(_), Some(_), Some(entering)) => {
                entering.push((Key::EnterLoopHead, "true".into()));
                None
            }
            (Action::Write { source: Source::Input, .. }, Some(Action::Input { function, .. }), Some(input))
                if !subject.program.has_threads =>
            {
                *input = writer.transition(step).unwrap_or_default();
                input.push((Key::ResultFunction, function.clone()));
                last = Some(step);
                continue;
            }
            _ => writer.transition(step),
        };
        last = values.as_ref().map(|_| step);
        transitions.extend(values);
    }
    let entry = writer.graph.add_node(vec![(Key::Entry, "true".into())]);
    let mut source = entry;
    for values in transitions {
        let target = writer.graph.add_node(Vec::new());
        writer.graph.edges.push((std::mem::replace(&mut source, target), target, values));
    }
    let Some((stem, condition)) = stem.zip(trace.recurrent_set.clone()) else {
        writer.graph.nodes[source].push((Key::Violation, "true".into()));
        return writer.graph;
    };
    // The last transition is the arrival at the head. The format has no edge from a node to itself.
    let head = entry + stem;
    match writer.graph.edges.last_mut() {
        Some((from, to, _)) if *from != head => {
            *to = head;
            writer.graph.nodes.pop();
        }
        _ => writer.graph.edges.push((source, head, Vec::new())),
    }
    let scope = trace
        .steps
        .last()
        .and_then(|last| last.function)
        .map(|own| (Key::InvariantScope, subject.program.functions[own].name.clone()));
    writer.graph.nodes[head]
        .extend([(Key::CycleHead, "true".into()), (Key::Invariant, condition)].into_iter().chain(scope));
    writer.graph
}

/// The automaton leaves its entry for an invariant's node at that loop's head, and comes back with the next operation.
pub(super) fn correctness(subject: &Subject, invariants: &[LoopInvariant]) -> Graph {
    let program = subject.program;
    let mut writer = Writer::new(subject, "correctness_witness");
    let entry = writer.graph.add_node(vec![(Key::Entry, "true".into())]);
    let entering = program.edges.iter().map(|edge| (edge.to, edge)).into_group_map().into_iter().collect();
    let invariants = invariants.iter().filter(|invariant| !invariant.is_trivial());
    let mut arrivals =
        invariants.map(|invariant| (invariant, operations_before(invariant.head, &entering))).collect_vec();
    // A place that leads into two loops could be taken for the way into either.
    let heads = program.locations.iter_enumerated().filter(|(_, location)| location.loop_keyword.is_some());
    let uses = heads.flat_map(|(head, _)| operations_before(head, &entering)).counts();
    arrivals.iter_mut().for_each(|(_, spans)| spans.retain(|span| uses[span] == 1));
    for (invariant, spans) in arrivals {
        let head = &program.locations[invariant.head];
        let scope = program.functions[head.function].name.clone();
        let node = writer.graph.add_node(vec![(Key::Invariant, invariant.text.clone()), (Key::InvariantScope, scope)]);
        // Where edges from before and from within a loop meet, Automizer puts the invariant on every loop of the block.
        let within =
            spans.into_iter().filter(|span| head.loop_keyword.is_some_and(|keyword| span.start > keyword.start));
        let within = within.filter(|&span| !is_clause_of_for(program, span)).collect_vec();
        for span in if within.is_empty() { Vec::from_iter(head.loop_keyword) } else { within } {
            let mut values = writer.position(span);
            values.push((Key::EnterLoopHead, "true".into()));
            writer.graph.edges.push((entry, node, values));
        }
        writer.graph.edges.push((node, entry, Vec::new()));
    }
    writer.graph
}

/// The last operations of the source on the ways into a location.
fn operations_before(location: LocId, entering: &FxHashMap<LocId, Vec<&Edge>>) -> Vec<Span> {
    let (mut spans, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![location]);
    while let Some(location) = pending.pop() {
        for edge in entering.get(&location).into_iter().flatten() {
            match &edge.origin {
                Some(origin) => spans.push(origin.span),
                None => pending.extend(seen.insert(edge.from).then_some(edge.from)),
            }
        }
    }
    spans.into_iter().unique().collect()
}

struct Writer<'a> {
    subject: &'a Subject<'a>,
    program: &'a Program,
    characters: Characters,
    graph: Graph,
}

impl<'a> Writer<'a> {
    fn new(subject: &'a Subject, kind: &str) -> Self {
        let program = subject.program;
        let architecture = if program.machine.data_model == DataModel::Ilp32 { "32bit" } else { "64bit" };
        let mut data = vec![
            (Key::WitnessType, kind.to_owned()),
            (Key::Language, "C".to_owned()),
            (Key::Producer, format!("{PRODUCER} {VERSION}")),
        ];
        data.extend(subject.specification.lines().map(|line| (Key::Specification, line.to_owned())));
        if let Some(&file) = subject.inputs.first() {
            let file = &program.files[file];
            data.extend([(Key::ProgramFile, file.name.clone()), (Key::ProgramHash, sha256(&file.bytes))]);
        }
        data.extend([(Key::Architecture, architecture.to_owned()), (Key::CreationTime, subject.creation_time())]);
        Self { subject, program, characters: Characters::of(program), graph: Graph { data, ..Graph::default() } }
    }

    fn position(&self, span: Span) -> Values {
        let (start, end) = self.characters.offsets(span);
        let numbers = [
            (Key::StartLine, span.start.line),
            (Key::EndLine, span.end.line),
            (Key::StartOffset, start),
            (Key::EndOffset, end),
        ];
        let is_elsewhere = self.subject.inputs.first() != Some(&span.file);
        let file = is_elsewhere.then(|| (Key::OriginFile, self.program.files[span.file].name.clone()));
        file.into_iter().chain(numbers.map(|(key, number)| (key, number.to_string()))).collect()
    }

    fn transition(&self, step: &Step) -> Option<Values> {
        let name = |function: FunctionId| self.program.functions[function].name.clone();
        let control = |way: bool| (Key::Control, format!("condition-{way}"));
        let assumption = |equations: Vec<String>, scope: Option<FunctionId>| {
            let text = equations.iter().map(|equation| format!("{equation};")).join(" ");
            let scope = scope.map(|scope| (Key::AssumptionScope, name(scope)));
            [(Key::Assumption, text)].into_iter().chain(scope).filter(move |_| !equations.is_empty())
        };
        let mut values = self.position(step.span);
        match &step.action {
            // Automizer rejects an edge that enters a loop and has no line.
            Action::Statement { .. } | Action::Effect { .. } | Action::LoopHead(_) => return None,
            // In a cycle, only inputs are fixed.
            Action::Write { source: Source::Computed, .. } if step.repeats => {}
            Action::Violation(_) if step.repeats => values.push((Key::EnterLoopHead, "true".into())),
            Action::Enter { callee, arguments } => {
                values.push((Key::EnterFunction, name(*callee)));
                let equations =
                    arguments.iter().filter(|_| !step.repeats).map(|(parameter, value)| equation(parameter, *value));
                values.extend(assumption(equations.collect(), Some(*callee)));
            }
            Action::Return { callee, .. } => values.push((Key::ReturnFrom, name(*callee))),
            Action::Input { function, value } => {
                values.extend(assumption(vec![equation("\\result", *value)], step.function));
                values.push((Key::ResultFunction, function.clone()));
            }
            Action::Write { target, value, .. } => {
                values.extend(assumption(
                    value.map(|value| equation(target, value)).into_iter().collect(),
                    step.function,
                ));
            }
            Action::Test { control: way, .. } => values.push(control(*way)),
            Action::Case { .. } => values.push(control(true)),
            Action::Spawn(thread) => values.push((Key::CreateThread, thread.to_string())),
            Action::Violation(_) => {}
        }
        values.extend(self.program.has_threads.then(|| (Key::ThreadId, step.thread.to_string())));
        Some(values)
    }
}
