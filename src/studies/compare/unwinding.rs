//! IMPACT's unwinding as an automaton: vertices are states, those labelled false accept, and coverings are ε-edges.

use itertools::Itertools;
use serde::Serialize;

use super::automaton::{Edge, State, show};
use super::language::Language;
use super::timeline::last_action;
use super::{Alphabet, Automaton, Step, Timeline};
use crate::kernel::logic::Term;
use crate::kernel::system::{ENTRY, System};
use crate::search::cpa::{Arg, ROOT, VertexId};
use crate::search::engines::impact::Event;
use crate::search::interpolate::Refiner;
use crate::task::Stop;

/// A covering because of which a claimed proof is not inductive.
#[derive(Serialize)]
pub(crate) struct WrongCovering {
    pub vertex: usize,
    pub by: usize,
    /// The path to the covered vertex.
    pub trace: String,
    pub label: String,
    pub covering_label: String,
    /// What the covering label says, and the path's last letter does not keep.
    pub unproved: String,
}

/// The unwinding as its events describe it.
struct Replay<'g> {
    system: &'g dyn System,
    tree: Arg<Vertex>,
}

struct Vertex {
    label: Term,
    covered_by: Option<VertexId>,
}

/// A step is an expansion, a refutation, a forced strengthening or a covering, with all that follows from it.
pub(super) fn timeline(system: &dyn System, events: &[Event], alphabet: Alphabet, is_feasible: bool) -> Timeline {
    let (mut timeline, mut replay, mut refutations) = (Timeline::new(alphabet), Replay::new(system), 0);
    let language = |timeline: &Timeline, automaton: &Automaton| Language::of(&timeline.alphabet, [automaton]);
    let mut states = vec![State::new(system, ENTRY, Term::boolean(true))];
    timeline.add(Step::new("Start".into(), 0, replay.automaton(&states), vec![0]), language);
    let follows = |event: &Event| matches!(event, Event::Added { .. } | Event::Labelled(..) | Event::Uncovered(_));
    for events in events.chunk_by(|_, next| follows(next)) {
        let changed = events.iter().filter_map(|&event| replay.apply(event)).collect_vec();
        if !timeline.has_room(replay.tree.size()) {
            break;
        }
        for vertex in changed {
            let state = State::new(system, replay.tree[vertex].node, replay.tree[vertex].state.label);
            states.resize(replay.tree.size(), state.clone());
            states[vertex.index()] = state;
        }
        let (mut action, focus) = match events[0] {
            Event::Expanded(vertex) => (format!("Expand v{}", vertex.index()), vec![vertex]),
            Event::Covered { vertex, by } => {
                (format!("Cover v{} by v{}", vertex.index(), by.index()), vec![by, vertex])
            }
            Event::Forced { vertex, by } => {
                (format!("Force the label of v{} onto v{}", by.index(), vertex.index()), vec![by, vertex])
            }
            Event::Examined(sink) => {
                let (path, blocks) = replay.tree.path(ROOT, sink);
                let (trace, is_refuted) = (timeline.alphabet.spell_blocks(&blocks), events.len() > 1);
                refutations += usize::from(is_refuted);
                (if is_refuted { format!("Refute {trace}") } else { last_action(&trace, is_feasible) }, path)
            }
            Event::Added { .. } | Event::Labelled(..) | Event::Uncovered(_) => unreachable!("these begin no step"),
        };
        let undone =
            events.iter().filter_map(|event| if let Event::Uncovered(vertex) = event { Some(vertex) } else { None });
        match undone.map(|vertex| format!("v{}", vertex.index())).join(", ") {
            undone if undone.is_empty() => {}
            undone => action += &format!(", which uncovers {undone}"),
        }
        let focus = focus.into_iter().map(VertexId::index).collect();
        timeline.add(Step::new(action, refutations, replay.automaton(&states), focus), language);
    }
    timeline
}

/// The open labels are inductive if each block to a covered vertex leads from its parent's label to the covering one.
pub(super) fn wrong_covering(
    refiner: &mut Refiner,
    events: &[Event],
    alphabet: &Alphabet,
) -> Result<Option<WrongCovering>, Stop> {
    let (system, mut replay) = (refiner.system, Replay::new(refiner.system));
    events.iter().for_each(|&event| _ = replay.apply(event));
    let tree = replay.tree;
    for vertex in tree.subtree(ROOT, |vertex| vertex.covered_by.is_none() && !vertex.label.is_false()) {
        let (Some(by), Some((parent, block))) = (tree[vertex].state.covered_by, tree[vertex].parent) else { continue };
        let claims = tree[by].state.label.conjuncts();
        let Some(kept) = refiner.entailment.consequences(tree[parent].state.label, block, &claims)? else { continue };
        let unproved = Term::all(claims.into_iter().filter(|claim| !kept.contains(claim)));
        if !unproved.is_true() {
            let [label, covering_label, unproved] = [tree[vertex].state.label, tree[by].state.label, unproved]
                .map(|formula| show(system, tree[by].node, formula));
            let trace = alphabet.spell_blocks(&tree.path(ROOT, vertex).1);
            return Ok(Some(WrongCovering {
                vertex: vertex.index(),
                by: by.index(),
                trace,
                label,
                covering_label,
                unproved,
            }));
        }
    }
    Ok(None)
}

impl<'g> Replay<'g> {
    fn new(system: &'g dyn System) -> Self {
        Self { system, tree: Arg::new(ENTRY, Vertex { label: Term::boolean(true), covered_by: None }) }
    }

    /// Gives the vertex that has a new label.
    fn apply(&mut self, event: Event) -> Option<VertexId> {
        match event {
            Event::Added { parent, block, label } => {
                return Some(self.tree.add(
                    parent,
                    block,
                    self.system.block(block).to,
                    Vertex { label, covered_by: None },
                ));
            }
            Event::Labelled(vertex, label) => {
                self.tree[vertex].state.label = label;
                return Some(vertex);
            }
            Event::Covered { vertex, by } => self.tree[vertex].state.covered_by = Some(by),
            Event::Uncovered(vertex) => self.tree[vertex].state.covered_by = None,
            Event::Expanded(_) | Event::Examined(_) | Event::Forced { .. } => {}
        }
        None
    }

    fn automaton(&self, states: &[State]) -> Automaton {
        let edges = (0..self.tree.size()).flat_map(|id| {
            let vertex = &self.tree[VertexId::new(id)];
            let down =
                vertex.parent.map(|(parent, block)| Edge { from: parent.index(), letter: Some(block.index()), to: id });
            down.into_iter().chain(vertex.state.covered_by.map(|by| Edge { from: id, letter: None, to: by.index() }))
        });
        Automaton { states: states.to_vec(), edges: edges.collect() }
    }
}
