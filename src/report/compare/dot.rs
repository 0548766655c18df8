//! A row's drawings for Graphviz: one graph for each step, and for trace abstraction then the unwinding.

use itertools::Itertools;

use crate::kernel::program::print::dot_string;
use crate::studies::compare::{Alphabet, Automaton, Row};

pub(super) fn of(row: &Row) -> Option<String> {
    let (timeline, prefix) = (row.timeline()?, if row.method.has_coverings() { 'v' } else { 'q' });
    let name = format!("{}{}", row.method.name(), if row.method.is_sound() { "" } else { " (unsound)" });
    let steps = timeline.steps.iter().enumerate().skip(1).map(|(number, step)| {
        let notice = timeline.notice.iter().filter(|_| number + 1 == timeline.steps.len());
        let title = [&format!("{name}, step {number}: {}", step.action)].into_iter().chain(notice).join("\n");
        let labels = step.automaton.states.iter().enumerate().map(|(id, state)| {
            (format!("{prefix}{id} {}\n{}", timeline.alphabet.places[state.place], state.label), state.accepts)
        });
        graph(&format!("step_{number}"), &title, &step.automaton, labels, &timeline.alphabet)
    });
    let unrolling = timeline.unrolling.iter().map(|unrolling| {
        let labels = unrolling.tree.states.iter().zip(&unrolling.excluded_in).map(|(state, step)| {
            (
                step.map_or_else(|| timeline.alphabet.places[state.place].clone(), |step| step.to_string()),
                step.is_some(),
            )
        });
        let title = format!("{name}: the step that excludes each error vertex");
        graph("unwinding", &title, &unrolling.tree, labels, &timeline.alphabet)
    });
    Some(steps.chain(unrolling).collect())
}

/// `labels` has each state's text, and whether it accepts.
fn graph(
    id: &str,
    title: &str,
    automaton: &Automaton,
    labels: impl Iterator<Item = (String, bool)>,
    alphabet: &Alphabet,
) -> String {
    let states = labels.enumerate().map(|(state, (text, accepts))| {
        format!("  {state} [label={}{}];\n", dot_string(&text), if accepts { ", peripheries=2" } else { "" })
    });
    let edges = automaton.edges.iter().map(|edge| {
        let label = edge.letter.map(|letter| format!("label={}", dot_string(&alphabet.letters[letter].name)));
        format!("  {} -> {} [{}];\n", edge.from, edge.to, label.as_deref().unwrap_or("style=dashed, constraint=false"))
    });
    let body: String = states.chain(edges).collect();
    format!("digraph {id} {{\n  label={};\n  node [shape=box, style=rounded];\n{body}}}\n", dot_string(title))
}
