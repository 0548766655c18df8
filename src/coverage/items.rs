//! What there is to cover: the lines, variables and locations of the user's own files.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use serde::Serialize;

use crate::kernel::program::{DeclarationId, EdgeId, FileId, LocId, Op, Program, Role, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Domain {
    Lines,
    Variables,
    Locations,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Line {
    pub file: FileId,
    pub number: u32,
}

/// Each item comes with the edges whose visits count for it.
#[derive(Debug)]
pub(crate) struct Items {
    pub lines: Vec<(Line, Vec<EdgeId>)>,
    pub variables: Vec<(DeclarationId, Vec<EdgeId>)>,
    pub locations: Vec<(LocId, Vec<EdgeId>)>,
}

impl Items {
    pub fn of(program: &Program) -> Self {
        let is_users = |span: Span| !program.files[span.file].is_system;
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        let mut declaring: IndexVec<DeclarationId, _> = index_vec![Vec::new(); program.declarations.len()];
        let mut entering: IndexVec<LocId, _> = index_vec![Vec::new(); program.locations.len()];
        for (id, edge) in program.edges.iter_enumerated() {
            entering[edge.to].push(id);
            if let Op::Call(call) = &edge.op {
                entering[program.functions[call.callee].entry].push(id);
            }
            let Some(origin) = edge.origin.as_ref().filter(|origin| is_users(origin.span)) else { continue };
            lines.entry(Line { file: origin.span.file, number: origin.span.start.line }).or_default().push(id);
            if let Role::Declaration(declaration) = origin.role {
                declaring[declaration].push(id);
            }
        }
        let variables = declaring.into_iter_enumerated().filter(|&(id, _)| is_users(program.declarations[id].span));
        // A parameter, or a static that needs no code, comes to be when its function begins.
        let variables = variables.map(|(id, edges)| {
            let entry = program.functions[program.declarations[id].function.unwrap_or(program.start)].entry;
            (id, if edges.is_empty() { program.locations[entry].outgoing.to_vec() } else { edges })
        });
        // Lowering leaves behind locations that no edge touches.
        let locations = entering.into_iter_enumerated().filter(|(id, entering)| {
            let location = &program.locations[*id];
            program.functions[location.function].span.is_some_and(is_users)
                && !(entering.is_empty() && location.outgoing.is_empty())
        });
        Self { lines: lines.into_iter().collect(), variables: variables.collect(), locations: locations.collect() }
    }
}
