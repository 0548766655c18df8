//! A graph in the source's words: the automaton whose language is the error traces.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::kernel::program::{EdgeId, Expr, ExprKind, Op, Program, Role, Span, VarId};
use crate::kernel::system::{Block, BlockId, ENTRY, NodeId, System};
use crate::task::Diagnostic;

const LONGEST_NAME: usize = 24;
const LONGEST_TEXT: usize = 200;
const MOST_SUGGESTIONS: usize = 20;

/// Letters by their number, which is their block's.
pub(crate) type Trace = Vec<usize>;

#[derive(PartialEq, Serialize)]
pub(crate) struct Alphabet {
    pub letters: Vec<Letter>,
    /// A name for each node.
    pub places: Vec<String>,
}

#[derive(PartialEq, Serialize)]
pub(crate) struct Letter {
    /// No other letter has it, and it holds no space, `|`, `*` or `?`.
    pub name: String,
    /// The statements and tests on its path. Empty if it stands for many paths.
    pub text: String,
    pub from: usize,
    pub to: usize,
}

impl Alphabet {
    pub(super) fn of(system: &dyn System) -> Self {
        let places = system.nodes().map(|node| place(system, node)).collect_vec();
        let blocks = system.nodes().flat_map(|node| system.node(node).blocks()).sorted().map(|&id| system.block(id));
        let is_init = |block: &Block| block.from == ENTRY && !block.to.is_sink();
        let has_one_init = blocks.clone().filter(|block| is_init(block)).count() == 1;
        let mut uses = FxHashMap::<String, usize>::default();
        let letter = |block: &Block| {
            let (from, to) = (block.from.index(), block.to.index());
            let text: String = text(system.encoding().program, &block.route).chars().take(LONGEST_TEXT).collect();
            let mut name = text.replace(' ', "");
            if has_one_init && is_init(block) {
                name = "init".into();
            } else if name.is_empty() || name.len() > LONGEST_NAME || name.contains(['|', '*', '?', '#']) {
                name = format!("{}-{}", places[from], places[to]);
            }
            let number = *uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            Letter { name: if number == 1 { name } else { format!("{name}#{number}") }, text, from, to }
        };
        Self { letters: blocks.map(letter).collect(), places }
    }

    pub fn spell(&self, trace: &[usize]) -> String {
        trace.iter().map(|&letter| &self.letters[letter].name).join(" ")
    }

    pub(super) fn spell_blocks(&self, blocks: &[BlockId]) -> String {
        self.spell(&blocks.iter().map(|block| block.index()).collect_vec())
    }

    /// A path from the entry, as a user spells it.
    pub(super) fn read(&self, trace: &str) -> Result<Vec<BlockId>, Diagnostic> {
        let (mut node, mut blocks) = (ENTRY.index(), Vec::new());
        for name in trace.split_whitespace() {
            let Some((number, letter)) = self.leaving(node).find(|(_, letter)| letter.name == name) else {
                let names = self.leaving(node).map(|(_, letter)| &letter.name).take(MOST_SUGGESTIONS).join(" ");
                let choice = if names.is_empty() { "none does".into() } else { format!("those that do are: {names}") };
                let place = &self.places[node];
                return Err(Diagnostic::new(format!(
                    "in the trace `{trace}`, no letter `{name}` leaves {place}; {choice}"
                )));
            };
            blocks.push(BlockId::new(number));
            node = letter.to;
        }
        Ok(blocks)
    }

    pub(super) fn leaving(&self, node: usize) -> impl Iterator<Item = (usize, &Letter)> {
        self.letters.iter().enumerate().filter(move |(_, letter)| letter.from == node)
    }
}

fn place(system: &dyn System, node: NodeId) -> String {
    let program = system.encoding().program;
    let Some(id) = system.location(node).filter(|_| node != ENTRY) else {
        return ["entry", "error", "deeper"][node.index()].into();
    };
    let location = &program.locations[id];
    let span = location.loop_keyword.or_else(|| Some(program.outgoing(id).next()?.1.origin.as_ref()?.span));
    span.map_or_else(|| program.functions[location.function].name.clone(), |span| format!("L{}", span.start.line))
}

/// A test of nothing but a fresh input only chooses the path, so it goes unsaid.
fn text(program: &Program, route: &[EdgeId]) -> String {
    let source = |span: Span| -> String {
        let text: Cow<str> = program.files[span.file].text(span);
        text.split(|letter: char| letter.is_whitespace() || letter.is_control())
            .filter(|word| !word.is_empty())
            .join(" ")
    };
    let (mut inputs, mut parts) = (FxHashSet::default(), Vec::new());
    for edge in route.iter().map(|&edge| &program.edges[edge]) {
        let Some(origin) = &edge.origin else { continue };
        match (&edge.op, &origin.role) {
            (Op::Havoc { target, .. }, _) if program.variables[*target].declaration.is_none() => {
                _ = inputs.insert(*target)
            }
            (Op::Assume { condition, .. }, _) if reads_only(condition, &inputs) => {}
            (_, Role::Test { outcome: true, .. }) => parts.push(source(origin.span)),
            (_, Role::Test { outcome: false, .. }) => parts.push(format!("!({})", source(origin.span))),
            (_, Role::Case { value, .. }) => {
                parts.push(value.map_or("default".into(), |value| format!("case {value}")))
            }
            (_, Role::Write(_) | Role::Declaration(_)) => parts.push(source(origin.span)),
            _ => {}
        }
    }
    parts.into_iter().dedup().join("; ")
}

fn reads_only(condition: &Expr, variables: &FxHashSet<VarId>) -> bool {
    match condition.kind {
        ExprKind::Var(variable) => variables.contains(&variable),
        ExprKind::Load(_) => false,
        _ => condition.operands().all(|operand| reads_only(operand, variables)),
    }
}
