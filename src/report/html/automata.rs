//! The automata of the user's functions, compactly, with their edges in the source's words.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::kernel::program::{Edge, Halt, Op, Program, Role, Span};
use crate::report::witness::one_line;

/// The most characters of source text in a label.
const LABEL_WIDTH: usize = 36;

#[derive(Serialize)]
pub(super) struct Automata {
    functions: Vec<Function>,
    loop_heads: Vec<usize>,
    labels: Vec<String>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    file: usize,
    lines: (u32, u32),
    entry: usize,
    exit: usize,
    /// Each edge's ends, its line or 0, its label, and 1 if it is a violation.
    edges: Vec<(usize, usize, u32, usize, u8)>,
}

impl Automata {
    pub fn of(program: &Program) -> Self {
        let functions = program.functions.iter().map(|function| {
            let span = function.span.filter(|span| !program.files[span.file].is_system)?;
            let (name, entry, exit) = (function.name.clone(), function.entry.index(), function.exit.index());
            Some(Function {
                name,
                file: span.file.index(),
                lines: (span.start.line, span.end.line),
                entry,
                exit,
                edges: Vec::new(),
            })
        });
        let mut functions: Vec<_> = functions.collect();
        let mut labels = IndexSet::<_, FxBuildHasher>::default();
        for edge in &program.edges {
            let Some(function) = &mut functions[program.locations[edge.from].function.index()] else { continue };
            let origin = edge.origin.as_ref().filter(|origin| origin.span.file == function.file);
            let (line, label) =
                (origin.map_or(0, |origin| origin.span.start.line), labels.insert_full(label(program, edge)).0);
            function.edges.push((
                edge.from.index(),
                edge.to.index(),
                line,
                label,
                matches!(edge.op, Op::Violation(_)).into(),
            ));
        }
        let heads = program.locations.iter().enumerate().filter(|(_, location)| location.loop_keyword.is_some());
        Self {
            functions: functions.into_iter().flatten().collect(),
            loop_heads: heads.map(|(id, _)| id).collect(),
            labels: labels.into_iter().collect(),
        }
    }
}

fn label(program: &Program, edge: &Edge) -> String {
    let text = |span: Span| {
        let bytes =
            program.files[span.file].bytes.get(span.start.offset as usize..=span.end.offset as usize).unwrap_or(&[]);
        one_line(&String::from_utf8_lossy(&bytes[..bytes.len().min(8 * LABEL_WIDTH)]), LABEL_WIDTH)
    };
    let origin = edge.origin.as_ref().map(|origin| (origin.span, &origin.role));
    match (&edge.op, origin) {
        (Op::Violation(label), _) => format!("violates {label}"),
        (Op::Unsupported(what), _) => format!("unsupported: {}", one_line(what, LABEL_WIDTH)),
        (Op::Halt(Halt::Exit), _) => "exit".into(),
        (Op::Halt(_), _) => "abort".into(),
        (_, Some((span, Role::Test { outcome: true, .. }))) => format!("[{}]", text(span)),
        (_, Some((span, Role::Test { outcome: false, .. }))) => format!("[!({})]", text(span)),
        (_, Some((_, Role::Case { value: Some(value), .. }))) => format!("[case {value}]"),
        (_, Some((_, Role::Case { value: None, .. }))) => "[default]".into(),
        (Op::Assume { condition, holds }, _) => {
            let condition = one_line(&program.show(condition).to_string(), LABEL_WIDTH + 12);
            if *holds { format!("[{condition}]") } else { format!("[!({condition})]") }
        }
        (Op::Release { pointer }, _) => format!("end of {}", program.variables[*pointer].name.trim_start_matches('&')),
        (Op::Skip, Some((_, Role::Plain))) | (_, None) => String::new(),
        (_, Some((span, _))) => text(span),
    }
}
