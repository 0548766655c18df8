//! A witness of either format as one kind of automaton, before it meets a program.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::format::graphml::{self, Data, Element, Key};
use super::format::yaml::{self, Action, InvariantType, Item, Location, Waypoint, WaypointType};
use super::format::{Format, Header, Kind, refuse_if_large};
use crate::task::{DataModel, Diagnostic};

pub(super) type StateId = usize;

#[derive(Debug, Default)]
pub(crate) struct Automaton {
    pub(super) header: Header,
    pub(super) entry: StateId,
    pub(super) states: Vec<State>,
    pub(super) transitions: Vec<Transition>,
    /// What it claims beyond what states can say.
    pub(super) unchecked: Vec<String>,
}

#[derive(Debug, Default)]
pub(super) struct State {
    pub is_violation: bool,
    pub is_sink: bool,
    pub invariant: Option<Claim>,
}

#[derive(Debug)]
pub(super) struct Transition {
    pub from: StateId,
    pub to: StateId,
    pub guard: Guard,
    pub place: Option<SourceRange>,
    pub enters_loop: bool,
    pub assumption: Option<Claim>,
    /// The thread that must take it, counted from 0 in the order of creation.
    pub thread: Option<u64>,
}

/// C text, and the function whose variables it names if the witness says so.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub text: String,
    pub scope: Option<String>,
}

/// The kind of event that a transition waits for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Guard {
    /// An assignment, a declaration, a `return`, or the violation.
    Operation,
    Control(bool),
    Enter(String),
    Leave(String),
    /// The end of a call, where `\result` has a value.
    Result,
    Call,
    Statement,
    /// A loop's head.
    Loop,
    /// The test of a loop, which in a `do` loop comes after the body.
    LoopTest,
    /// The construct goes this way (`true`, `false`, `default` or a number), or if not `is_taken` any other.
    Branching {
        way: String,
        is_taken: bool,
    },
    Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SourceRange {
    pub file: Option<String>,
    pub first_line: u32,
    pub last_line: u32,
    /// The first and the last character.
    pub offsets: Option<(u32, u32)>,
    pub column: Option<u32>,
}

impl Automaton {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        match Format::of(path)? {
            Format::Graphml => refuse_if_large(path).and_then(|()| Self::from_graphml(path)),
            Format::Yaml => yaml::read(path).map(|(header, items)| Self::from_yaml(header, &items)),
        }
    }

    /// Old witnesses do not state their type.
    pub fn kind(&self) -> Kind {
        let has_violation = || self.states.iter().any(|state| state.is_violation);
        self.header.kind.unwrap_or_else(|| if has_violation() { Kind::Violation } else { Kind::Correctness })
    }

    pub fn specification(&self) -> Option<&str> {
        self.header.specification.as_deref()
    }

    pub fn data_model(&self) -> Option<DataModel> {
        self.header.data_model
    }

    /// What it says, by line: its invariants, or else its transitions in the order of the file.
    pub fn claims(&self) -> Vec<(u32, String)> {
        let claim = |transition: &Transition| {
            let (target, assumption) = (&self.states[transition.to], transition.assumption.as_ref());
            let event = match &transition.guard {
                _ if self.kind() == Kind::Correctness => {
                    Some(format!("invariant: {}", target.invariant.as_ref()?.text))
                }
                _ if target.is_sink => return None,
                _ if target.is_violation => Some("violation".to_owned()),
                Guard::Control(way) => Some(format!("the condition is {way}")),
                Guard::Branching { way, .. } => Some(format!("the branch for {way}")),
                Guard::Enter(function) => Some(format!("call {function}")),
                Guard::Leave(function) => Some(format!("{function} returns")),
                _ => None,
            };
            let text = event.iter().chain(assumption.map(|claim| &claim.text)).join(", ");
            Some((transition.place.as_ref()?.first_line, text)).filter(|(_, text)| !text.is_empty())
        };
        self.transitions.iter().filter_map(claim).collect()
    }

    fn add_state(&mut self, state: State) -> StateId {
        self.states.push(state);
        self.states.len() - 1
    }

    fn from_graphml(path: &Path) -> Result<Self, Diagnostic> {
        let (mut automaton, mut ids) = (Self::default(), FxHashMap::<String, StateId>::default());
        let mut state = |automaton: &mut Self, id: &str| {
            *ids.entry(id.to_owned()).or_insert_with(|| automaton.add_state(State::default()))
        };
        let mut threads = IndexSet::<String>::new();
        let header = graphml::read(path, |element| {
            match element {
                Element::Node { id, data } => {
                    let id = state(&mut automaton, id);
                    automaton.entry = if data.is_true(Key::Entry) { id } else { automaton.entry };
                    automaton.states[id] = State {
                        // Any endless run that follows the stem confirms a witness of one.
                        is_violation: data.is_true(Key::Violation) || data.is_true(Key::CycleHead),
                        is_sink: data.is_true(Key::Sink),
                        invariant: claim(data, Key::Invariant, Key::InvariantScope),
                    };
                }
                Element::Edge { source, target, data } => {
                    let (from, to) = (state(&mut automaton, source), state(&mut automaton, target));
                    let [thread, _] = [Key::ThreadId, Key::CreateThread]
                        .map(|key| data.get(key).map(|id| threads.insert_full(id.into()).0 as u64));
                    automaton.transitions.push(Transition { thread, ..Transition::of_edge(from, to, data)? });
                }
            }
            Ok(())
        })?;
        Ok(Self { header, ..automaton })
    }

    fn from_yaml(header: Header, items: &[Item]) -> Self {
        let is_of_first_release = header.producer.as_deref() == Some("mc 0.1.0");
        let mut automaton = Self { header, ..Self::default() };
        let mut from = automaton.add_state(State::default());
        let sink = automaton.add_state(State { is_sink: true, ..State::default() });
        let mut invariants = IndexMap::<_, Vec<String>>::new();
        for item in items {
            match item {
                Item::Segment(segment) => {
                    let is_violation = segment
                        .waypoints()
                        .any(|waypoint| waypoint.kind == WaypointType::Target || waypoint.action == Action::Cycle);
                    let next = automaton.add_state(State { is_violation, ..State::default() });
                    segment.waypoints().for_each(|waypoint| automaton.add_waypoint(waypoint, from, next, sink));
                    from = next;
                }
                Item::Invariant(invariant) => {
                    let (place, function) =
                        (SourceRange::of_location(&invariant.location), &invariant.location.function);
                    let claims = match (invariant.kind, function.clone()) {
                        // Version 0.1 stated the invariant of a `do` loop for the start of its body.
                        (InvariantType::LoopInvariant, _) if is_of_first_release => {
                            vec![(Some(Guard::Loop), &invariant.value)]
                        }
                        (InvariantType::LoopInvariant, _) => vec![(Some(Guard::LoopTest), &invariant.value)],
                        (InvariantType::LocationInvariant, _) => vec![(Some(Guard::Statement), &invariant.value)],
                        (InvariantType::FunctionContract, name) => {
                            vec![(name.map(Guard::Enter), &invariant.requires), (None, &invariant.ensures)]
                        }
                        _ => vec![(None, &invariant.value)],
                    };
                    for (guard, text) in claims.into_iter().filter_map(|(guard, text)| Some((guard, text.as_ref()?))) {
                        match guard {
                            Some(guard) => {
                                invariants.entry((guard, place.clone())).or_default().push(format!("({text})"))
                            }
                            None if matches!(text.trim(), "1" | "true" | "\\true") => {}
                            None => {
                                automaton.unchecked.push(format!("`{text}` relates two states, and is not checked"))
                            }
                        }
                    }
                }
            }
        }
        for ((guard, place), texts) in invariants {
            let invariant = Some(Claim { text: texts.join(" && "), scope: None });
            let to = automaton.add_state(State { invariant, ..State::default() });
            let enters_loop = matches!(guard, Guard::Loop | Guard::LoopTest);
            automaton.transitions.push(Transition {
                from,
                to,
                guard,
                place: Some(place),
                enters_loop,
                assumption: None,
                thread: None,
            });
        }
        automaton
    }

    fn add_waypoint(&mut self, waypoint: &Waypoint, from: StateId, next: StateId, sink: StateId) {
        let mut add = |guard, to, text: Option<String>| {
            let (place, assumption) =
                (SourceRange::of_location(&waypoint.location), text.map(|text| Claim { text, scope: None }));
            self.transitions.push(Transition {
                from,
                to,
                guard,
                place: Some(place),
                enters_loop: false,
                assumption,
                thread: waypoint.thread_id,
            });
        };
        let to = if waypoint.action == Action::Avoid { sink } else { next };
        let constraint = waypoint.constraint.as_ref().map(|constraint| constraint.value.clone());
        match waypoint.kind {
            WaypointType::Assumption => add(Guard::Statement, to, constraint),
            WaypointType::FunctionEnter => add(Guard::Call, to, None),
            WaypointType::FunctionReturn => add(Guard::Result, to, constraint),
            WaypointType::Target => add(Guard::Target, to, None),
            WaypointType::Branching => {
                let way = constraint.unwrap_or_default().trim().to_lowercase();
                add(Guard::Branching { way: way.clone(), is_taken: true }, to, None);
                if to != sink {
                    add(Guard::Branching { way, is_taken: false }, sink, None);
                }
            }
        }
    }
}

impl Transition {
    fn of_edge(from: StateId, to: StateId, data: &Data) -> Result<Self, String> {
        let assumption = claim(data, Key::Assumption, Key::AssumptionScope).map(as_comparison);
        let guard = match (data.get(Key::Control), data.get(Key::EnterFunction), data.get(Key::ReturnFrom)) {
            (Some("condition-true"), ..) => Guard::Control(true),
            (Some("condition-false"), ..) => Guard::Control(false),
            (Some(other), ..) => return Err(format!("`{other}` is neither condition-true nor condition-false")),
            (_, Some(function), _) => Guard::Enter(function.to_owned()),
            (_, _, Some(function)) => Guard::Leave(function.to_owned()),
            _ if assumption.as_ref().is_some_and(|claim| claim.text.contains("\\result")) => Guard::Result,
            _ => Guard::Operation,
        };
        Ok(Self {
            from,
            to,
            guard,
            place: SourceRange::of_edge(data)?,
            enters_loop: data.is_true(Key::EnterLoopHead),
            assumption,
            thread: None,
        })
    }
}

fn claim(data: &Data, text: Key, scope: Key) -> Option<Claim> {
    let text = data.get(text).filter(|text| !matches!(*text, "" | "1" | "true"))?;
    Some(Claim { text: text.to_owned(), scope: data.get(scope).map(str::to_owned) })
}

/// CBMC writes `x = 5;` for `x == 5;`.
fn as_comparison(claim: Claim) -> Claim {
    Claim { text: claim.text.replace(" = ", " == "), ..claim }
}

impl SourceRange {
    fn of_edge(data: &Data) -> Result<Option<Self>, String> {
        let range = |first: Key, last: Key| -> Result<_, String> {
            let number = |key| {
                let parse = |text: &str| text.parse().map_err(|_| format!("`{text}` is not a line or an offset"));
                data.get(key).map(parse).transpose()
            };
            let (first, last): (Option<u32>, _) = (number(first)?, number(last)?);
            Ok(first.or(last).zip(last.or(first)))
        };
        let (file, offsets) = (data.get(Key::OriginFile).map(str::to_owned), range(Key::StartOffset, Key::EndOffset)?);
        let lines = range(Key::StartLine, Key::EndLine)?;
        Ok(lines.map(|(first_line, last_line)| Self { file, first_line, last_line, offsets, column: None }))
    }

    fn of_location(location: &Location) -> Self {
        let Location { file_name, line, column, .. } = location;
        Self { file: Some(file_name.clone()), first_line: *line, last_line: *line, offsets: None, column: *column }
    }
}
