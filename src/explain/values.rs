//! The variables in scope and what they lead to, read from the interpreter's state.

use index_vec::{IndexVec, index_vec};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Serialize;

use super::text::{buffer, quoted};
use crate::kernel::exec::{ObjectId, Pointer, State, Value};
use crate::kernel::program::build::BYTE;
use crate::kernel::program::{
    DeclarationId, ExprKind, Form, FunctionId, Member, Program, SiteId, Span, Storage, Ty, TypeId, VarId, scalar,
};

/// How many pointers deep a value opens.
const MOST_HOPS: u32 = 4;
const MOST_ELEMENTS: u64 = 256;
const MOST_GLOBALS: usize = 40;
/// The characters of the line that sums up a struct or an array.
const SUMMARY_WIDTH: usize = 72;
/// An uninitialised value, or an input that the run has not read yet.
const UNKNOWN: &str = "?";

/// A name, its value as text, and the positions of its parts among all that are shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Shown(pub String, pub String, pub Vec<usize>);

pub(crate) struct Inspector<'p> {
    program: &'p Program,
    variables: IndexVec<DeclarationId, Vec<VarId>>,
    statics: FxHashMap<DeclarationId, SiteId>,
    /// What may be in scope in each function, other than globals that it does not mention beyond the first few.
    candidates: FxHashMap<FunctionId, Vec<DeclarationId>>,
    /// Most steps change little, so equal values are kept once.
    shown: IndexSet<Shown, FxBuildHasher>,
    /// How many more parts the scope under way may show.
    room: usize,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Memory(Pointer),
    /// The variables of a declaration, and the name of the part: `point.x`.
    Variables(DeclarationId, &'a str),
}

impl<'p> Inspector<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut variables = index_vec![Vec::new(); program.declarations.len()];
        for (id, variable) in program.variables.iter_enumerated() {
            variable.declaration.into_iter().for_each(|declaration| variables[declaration].push(id));
        }
        let statics =
            program.sites.iter_enumerated().filter(|(_, site)| matches!(site.storage, Storage::Static { .. }));
        let statics = statics.filter_map(|(id, site)| Some((site.declaration?, id))).collect();
        Self { program, variables, statics, candidates: FxHashMap::default(), shown: IndexSet::default(), room: 0 }
    }

    pub fn finish(self) -> Vec<Shown> {
        self.shown.into_iter().collect()
    }

    /// The position of a value whose name is the function's and whose parts are the variables in scope at the end of
    /// `at`. `exists` tells whether a local has come to be in this call. At most `room` of their parts are shown.
    pub fn scope(
        &mut self,
        state: &State,
        (function, at): (FunctionId, Span),
        exists: impl Fn(DeclarationId) -> bool,
        room: usize,
    ) -> usize {
        let declarations = &self.program.declarations;
        if !self.candidates.contains_key(&function) {
            self.candidates.insert(function, self.candidates_of(function));
        }
        let in_scope = self.candidates[&function].iter().copied().filter(|&id| {
            let (own, first) = (&declarations[id], self.variables[id].first());
            let is_automatic = first.is_some_and(|&first| self.program.variables[first].function.is_some());
            let is_visible = own.span.file == at.file && own.scope.contains(&at.end.offset);
            (own.function.is_none() || is_visible) && (!is_automatic || exists(id))
        });
        // An inner declaration comes first, and hides the others of its name.
        let in_scope = in_scope.unique_by(|&id| &declarations[id].name).collect_vec();
        let (share, mut parts) = (room / in_scope.len().max(1), Vec::new());
        self.room = 0;
        for id in
            in_scope.into_iter().sorted_by_key(|&id| (declarations[id].function.is_none(), declarations[id].span.start))
        {
            self.room += share;
            parts.push(self.declared(state, id));
        }
        self.add(self.program.functions[function].name.clone(), String::new(), parts)
    }

    fn candidates_of(&self, function: FunctionId) -> Vec<DeclarationId> {
        let Program { declarations, edges, locations, variables, sites, functions, .. } = self.program;
        let mut mentioned = FxHashSet::default();
        for edge in edges.iter().filter(|edge| locations[edge.from].function == function) {
            mentioned.extend(edge.op.targets().iter().filter_map(|&target| variables[target].declaration));
            for expr in edge.op.expressions() {
                expr.walk(&mut |part| match part.kind {
                    ExprKind::Var(variable) => mentioned.extend(variables[variable].declaration),
                    ExprKind::Address(site) => mentioned.extend(sites[site].declaration),
                    _ => {}
                });
            }
        }
        let is_above = |id: DeclarationId| {
            let own = &declarations[id];
            functions[function].span.is_some_and(|span| span.file == own.span.file && own.span.start < span.start)
        };
        let locals = declarations.indices().filter(|&id| declarations[id].function == Some(function));
        let globals = declarations.indices().filter(|&id| declarations[id].function.is_none());
        let globals = globals.filter(|&id| !self.program.files[declarations[id].span.file].is_system);
        let globals =
            globals.filter(|id| mentioned.contains(id) || is_above(*id)).sorted_by_key(|id| !mentioned.contains(id));
        let locals = locals.sorted_by_key(|&id| std::cmp::Reverse(declarations[id].scope.start));
        locals.chain(globals.take(MOST_GLOBALS)).collect()
    }

    fn declared(&mut self, state: &State, id: DeclarationId) -> usize {
        let declaration = &self.program.declarations[id];
        let handle = self.variables[id].iter().find(|&&own| self.program.variables[own].name.starts_with('&'));
        let start = match (self.statics.get(&id), handle) {
            (Some(&site), _) => Some(Pointer { object: Some(ObjectId { site, serial: 0 }), offset: 0 }),
            (_, Some(&handle)) => state.value(handle).and_then(Value::as_pointer),
            _ => None,
        };
        let place = start.map_or(Place::Variables(id, &declaration.name), Place::Memory);
        let (text, parts) = self.value(state, place, declaration.ty, MOST_HOPS);
        self.add(declaration.name.clone(), text, parts)
    }

    fn add(&mut self, name: String, text: String, parts: Vec<usize>) -> usize {
        self.room = self.room.saturating_sub(1);
        self.shown.insert_full(Shown(name, text, parts)).0
    }

    fn read(&self, state: &State, place: Place, ty: Ty) -> Option<Value> {
        match place {
            Place::Memory(address) => state.peek_memory(address, ty),
            Place::Variables(id, name) => {
                state.value(*self.variables[id].iter().find(|&&own| self.program.variables[own].name == name)?)
            }
        }
    }

    /// Its text and its parts.
    fn value(&mut self, state: &State, place: Place, ty: TypeId, hops: u32) -> (String, Vec<usize>) {
        let program = self.program;
        match (&program.types[ty].form, place) {
            (&Form::Number(own), _) => {
                (self.read(state, place, own).map_or(UNKNOWN.into(), |value| number(value, program)), Vec::new())
            }
            (&Form::Pointer(pointee), _) => match self.read(state, place, Ty::Pointer) {
                Some(value) => self.pointer(state, value, pointee, hops),
                None => (UNKNOWN.into(), Vec::new()),
            },
            (&Form::Array(element), Place::Memory(start)) => {
                // A flexible member or a variable length takes the rest of its object.
                let size = program.types[ty].size.filter(|&size| size > 0).unwrap_or_else(|| room_from(state, start));
                self.array(state, start, element, size, hops)
            }
            (Form::Record(members), _) => {
                let parts = self.members(state, place, members, hops);
                (self.summary(&parts, true), parts)
            }
            _ => ("…".into(), Vec::new()),
        }
    }

    fn pointer(&mut self, state: &State, value: Value, pointee: TypeId, hops: u32) -> (String, Vec<usize>) {
        let (text, program) = (value.describe(self.program), self.program);
        let Some(start @ Pointer { object: Some(object), .. }) = value.as_pointer() else { return (text, Vec::new()) };
        let (room, size) = (room_from(state, start), program.types[pointee].size.unwrap_or(0));
        match &program.types[pointee].form {
            _ if state.size_of(object).is_none() && program.sites[object.site].storage == Storage::Heap => {
                (text + " (freed)", Vec::new())
            }
            _ if state.size_of(object).is_none() => (text + " (its lifetime has ended)", Vec::new()),
            _ if hops == 0 || self.room == 0 || size == 0 || room < size => (text, Vec::new()),
            Form::Other => (text, Vec::new()),
            Form::Record(members) => (text, self.members(state, Place::Memory(start), members, hops - 1)),
            // Only a block or an array is known to hold more than the one value.
            _ if room >= 2 * size && self.holds_many(object, size) => {
                let (contents, parts) = self.array(state, start, pointee, room, hops - 1);
                let is_string = contents.starts_with('"') && !text.starts_with("&\"");
                (if is_string { format!("{text}: {contents}") } else { text }, parts)
            }
            _ => {
                let (target, parts) = self.value(state, Place::Memory(start), pointee, hops - 1);
                (text, vec![self.add("*".into(), target, parts)])
            }
        }
    }

    fn holds_many(&self, object: ObjectId, size: u64) -> bool {
        let declared = self.program.sites[object.site].declaration.map(|id| self.program.declarations[id].ty);
        size == 1 || declared.is_none_or(|ty| matches!(self.program.types[ty].form, Form::Array(_)))
    }

    fn members(&mut self, state: &State, whole: Place, members: &[Member], hops: u32) -> Vec<usize> {
        let mut parts = Vec::new();
        for member in members {
            if self.room == 0 {
                parts.push(self.add("…".into(), String::new(), Vec::new()));
                break;
            }
            let path = match (whole, &member.name) {
                (Place::Variables(_, name), Some(own)) => format!("{name}.{own}"),
                (Place::Variables(_, name), None) => name.to_owned(),
                (Place::Memory(_), _) => String::new(),
            };
            let place = match whole {
                Place::Memory(start) => Place::Memory(advanced(start, member.offset)),
                Place::Variables(id, _) => Place::Variables(id, &path),
            };
            let (text, inner) = match (member.bits, place, &self.program.types[member.ty].form) {
                (Some(bits), Place::Memory(start), &Form::Number(ty)) => {
                    (bit_field(state, start, bits, ty).map_or(UNKNOWN.into(), |value| value.to_string()), Vec::new())
                }
                _ => self.value(state, place, member.ty, hops),
            };
            match &member.name {
                Some(name) => parts.push(self.add(name.clone(), text, inner)),
                None => parts.extend(inner),
            }
        }
        parts
    }

    fn array(&mut self, state: &State, start: Pointer, element: TypeId, size: u64, hops: u32) -> (String, Vec<usize>) {
        let Some(step) = self.program.types[element].size.filter(|&step| step > 0) else {
            return ("…".into(), Vec::new());
        };
        let (length, mut parts) = (size / step, Vec::new());
        for index in 0..length {
            if index == MOST_ELEMENTS || self.room == 0 {
                parts.push(self.add("…".into(), format!("{} more", length - index), Vec::new()));
                break;
            }
            let (text, inner) = self.value(state, Place::Memory(advanced(start, index * step)), element, hops);
            parts.push(self.add(format!("[{index}]"), text, inner));
        }
        let has_bytes = matches!(self.program.types[element].form, Form::Number(Ty::Int { bits: 8, .. }));
        (has_bytes.then(|| bytes(state, start, length)).flatten().unwrap_or_else(|| self.summary(&parts, false)), parts)
    }

    fn summary(&self, parts: &[usize], has_names: bool) -> String {
        let mut text = String::new();
        for Shown(name, value, _) in parts.iter().map(|&part| &self.shown[part]) {
            let separator = if text.is_empty() { "" } else { ", " };
            if name == "…" || text.len() + value.len() > SUMMARY_WIDTH {
                return format!("{{{text}{separator}…}}");
            }
            text += &if has_names { format!("{separator}{name} = {value}") } else { format!("{separator}{value}") };
        }
        format!("{{{text}}}")
    }
}

fn advanced(pointer: Pointer, bytes: u64) -> Pointer {
    Pointer { offset: pointer.offset.wrapping_add(bytes), ..pointer }
}

fn room_from(state: &State, start: Pointer) -> u64 {
    start.object.and_then(|object| state.size_of(object)).unwrap_or(0).saturating_sub(start.offset)
}

fn number(value: Value, program: &Program) -> String {
    match u8::try_from(value.bits) {
        Ok(byte @ b' '..=b'~') if matches!(value.ty, Ty::Int { bits: 8, .. }) => {
            format!("{byte} {:?}", char::from(byte))
        }
        _ => value.describe(program),
    }
}

fn bit_field(state: &State, start: Pointer, (shift, width): (u8, u8), ty: Ty) -> Option<i128> {
    let whole =
        state.peek_memory(start, Ty::Int { bits: (shift + width).next_multiple_of(8).min(128), signed: false })?;
    Some(scalar::number(scalar::truncate(whole.bits >> shift, width), Ty::Int { bits: width, signed: ty.is_signed() }))
}

/// A string up to its terminator, or else the bytes that are known from the start on.
fn bytes(state: &State, start: Pointer, length: u64) -> Option<String> {
    let known = (0..length.min(MOST_ELEMENTS)).map_while(|index| state.peek_memory(advanced(start, index), BYTE));
    let known = known.map(|byte| byte.bits as u8).collect_vec();
    match known.iter().position(|&byte| byte == 0) {
        Some(end) if buffer(&known[..end]).starts_with('"') || known.iter().all(|&byte| byte == 0) => {
            Some(quoted(&known[..end]))
        }
        _ if known.is_empty() => None,
        _ => Some(buffer(&known) + if known.len() as u64 == length { "" } else { " …" }),
    }
}
