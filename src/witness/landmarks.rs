//! The places and names of a program as witnesses speak of them.

use std::path::PathBuf;

use index_vec::IndexVec;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::frontend::stands_for;
use crate::kernel::program::{Choice, DeclarationId, Edge, EdgeId, FileId, LocId, Op, Program, Role, Span, VarId};

/// A point of the source, for the sake of its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Point {
    pub file: FileId,
    pub offset: u32,
}

impl Point {
    pub fn before(span: Span) -> Self {
        Self { file: span.file, offset: span.start.offset }
    }

    pub fn at_end(span: Span) -> Self {
        Self { file: span.file, offset: span.end.offset }
    }
}

/// The files that the user named.
pub(crate) fn input_files(program: &Program, paths: &[PathBuf]) -> Vec<FileId> {
    paths.iter().filter_map(|path| program.files.position(|file| file.name == path.to_string_lossy())).collect()
}

pub(super) fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start.offset <= inner.start.offset && inner.end.offset <= outer.end.offset
}

/// The statements that begin at each location.
pub(super) fn statement_starts(program: &Program) -> FxHashMap<LocId, Span> {
    let (mut starts, mut begun) = (FxHashMap::default(), FxHashSet::default());
    let mut seen = vec![false; program.locations.len()];
    let functions = program.functions.iter().filter(|function| function.span.is_some());
    let mut pending: Vec<(LocId, Option<Span>)> = functions.map(|function| (function.entry, None)).collect();
    while let Some((location, previous)) = pending.pop() {
        if std::mem::replace(&mut seen[location.index()], true) {
            continue;
        }
        for (_, edge) in program.outgoing(location) {
            let statement = edge.origin.as_ref().map(|origin| origin.statement);
            // The test of a `do` loop is its first edge, yet comes after its body.
            if let Some(statement) = statement.filter(|&statement| is_in_body(program, location, statement))
                && begun.insert(statement)
                && !previous.is_some_and(|previous| contains(statement, previous))
            {
                starts.insert(location, statement);
            }
            pending.push((edge.to, statement.or(previous)));
        }
    }
    starts
}

/// Parameters are bound by edges too, but no statement stands there.
fn is_in_body(program: &Program, location: LocId, statement: Span) -> bool {
    let Some(definition) = program.functions[program.locations[location].function].span else { return false };
    let bytes = &program.files[definition.file].bytes;
    let before = bytes.get(definition.start.offset as usize..statement.start.offset as usize);
    contains(definition, statement) && before.is_some_and(|before| before.contains(&b'{'))
}

/// The `control` of a test. Under a `!`, an operand counts by its effect on the whole condition.
pub(super) fn control(program: &Program, edge: EdgeId) -> Option<bool> {
    let test = |edge: EdgeId| match program.edges[edge].origin.as_ref()?.role {
        Role::Test { outcome, decides } => Some((outcome, decides.map(|(_, way)| way))),
        _ => None,
    };
    let (outcome, way) = test(edge)?;
    let mut siblings = program.outgoing(program.edges[edge].from).filter(|&(other, _)| other != edge);
    let other_way = siblings.next().and_then(|(other, _)| test(other)?.1);
    Some(way.or(other_way.map(|way| !way)).unwrap_or(outcome))
}

/// The C expression for what an edge writes, if the user can name it.
pub(super) fn written_lvalue<'p>(program: &'p Program, edge: &'p Edge) -> Option<&'p str> {
    let declared = |variable: VarId| {
        let variable = &program.variables[variable];
        variable.declaration.map(|_| &*variable.name).filter(|name| !name.starts_with('&'))
    };
    match (&edge.origin.as_ref()?.role, &edge.op) {
        (Role::Write(text), _) => Some(text),
        (Role::Declaration(declaration), Op::Store { .. }) => Some(&program.declarations[*declaration].name),
        (_, op) => op.targets().iter().exactly_one().ok().and_then(|&target| declared(target)),
    }
}

/// Whether the text is a call that names the function, and so is not one through a pointer or within a macro.
pub(super) fn is_call_of(program: &Program, span: Span, function: &str) -> bool {
    let text = program.files[span.file].text(span);
    text.ends_with(')') && identifiers(&text).next() == Some(function)
}

/// The function of the C library that the edge calls, if it stands in the source. The lowering's own helpers are none.
pub(super) fn library_function(program: &Program, edge: EdgeId) -> Option<&str> {
    let Edge { op: Op::Call(call), origin: Some(_), .. } = &program.edges[edge] else { return None };
    let callee = Some(&program.functions[call.callee]).filter(|callee| callee.span.is_none())?;
    stands_for(&callee.name)
}

/// Whether the text stands in the first clause of a `for`, which is no statement.
pub(super) fn is_clause_of_for(program: &Program, span: Span) -> bool {
    let before = &program.files[span.file].bytes[..span.start.offset as usize];
    let statement = before.rsplit(|byte| b";{}".contains(byte)).next().unwrap_or_default();
    let mut openings = statement.iter().positions(|&byte| byte == b'(');
    openings.any(|opening| statement[..opening].trim_ascii_end().ends_with(b"for"))
}

pub(super) fn is_label(program: &Program, span: Span) -> bool {
    let rest = program.files[span.file].bytes.iter().skip(span.start.offset as usize);
    rest.copied().find(|byte| !byte.is_ascii_alphanumeric() && !b"_ \t".contains(byte)) == Some(b':')
}

/// Whether a havoc is one of several that one call makes, one for each field of its result.
pub(super) fn is_struct_result(program: &Program, edge: EdgeId) -> bool {
    let call = |edge: EdgeId| match program.edges.get(edge)? {
        Edge { op: Op::Havoc { choice: Choice::Result(function), .. }, origin: Some(origin), .. } => {
            Some((origin.span, function))
        }
        _ => None,
    };
    let mut neighbours = edge.index().checked_sub(1).into_iter().chain([edge.index() + 1]).map(EdgeId::new);
    call(edge).is_some_and(|(span, function)| {
        neighbours.any(|other| call(other) == Some((span, function))) && is_call_of(program, span, function)
    })
}

/// The identifiers of a C expression that are not members.
pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut offset = 0;
    text.split_inclusive(move |c| !is_word(c)).filter_map(move |piece| {
        let before = text[..offset].trim_end();
        offset += piece.len();
        let word = piece.trim_end_matches(|c| !is_word(c));
        let is_member = before.ends_with('.') || before.ends_with("->");
        (!is_member && word.starts_with(|c: char| !c.is_ascii_digit())).then_some(word)
    })
}

/// Finds what a name means at a point.
pub(super) struct Names<'p> {
    program: &'p Program,
    declarations: FxHashMap<&'p str, Vec<DeclarationId>>,
}

impl<'p> Names<'p> {
    pub fn of(program: &'p Program) -> Self {
        let mut declarations = FxHashMap::<_, Vec<_>>::default();
        for (id, declaration) in program.declarations.iter_enumerated() {
            declarations.entry(&*declaration.name).or_default().push(id);
        }
        Self { program, declarations }
    }

    fn resolve(&self, name: &str, point: Point) -> Option<DeclarationId> {
        let visible = self.declarations.get(name)?.iter().copied().filter(|&id| {
            let declaration = &self.program.declarations[id];
            declaration.span.file == point.file && declaration.scope.contains(&point.offset)
        });
        visible.max_by_key(|&id| self.program.declarations[id].scope.start)
    }

    /// Whether each name in the text means at `to` what it means at `from`.
    pub fn means_the_same(&self, text: &str, from: Point, to: Point) -> bool {
        identifiers(text).all(|name| self.resolve(name, from) == self.resolve(name, to))
    }
}

/// Witnesses count offsets in characters, and spans count them in bytes.
pub(super) struct Characters {
    /// For each file, the offsets of the bytes that continue a character.
    continuations: IndexVec<FileId, Vec<u32>>,
}

impl Characters {
    pub fn of(program: &Program) -> Self {
        let of_file = |bytes: &[u8]| match std::str::from_utf8(bytes) {
            Ok(text) if !text.is_ascii() => {
                (0..).take(text.len()).filter(|&i| !text.is_char_boundary(i as usize)).collect()
            }
            _ => Vec::new(),
        };
        Self { continuations: program.files.iter().map(|file| of_file(&file.bytes)).collect() }
    }

    /// The offsets of the first and the last character.
    pub fn offsets(&self, span: Span) -> (u32, u32) {
        let count = |offset: u32| offset - self.continuations[span.file].partition_point(|&byte| byte <= offset) as u32;
        (count(span.start.offset), count(span.end.offset))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn identifiers_leave_out_members_and_numbers() {
        let found: Vec<_> = super::identifiers("p->next. value + a[i1] * 10UL + 1.5f - größe").collect();
        assert_eq!(found, ["p", "a", "i1", "größe"]);
    }
}
