//! The types and signatures that the automata no longer show, for whoever calls into a program from outside.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::IndexVec;

use super::{Checker, Symbol};
use crate::kernel::frontend::layout;
use crate::kernel::frontend::tree::{Duration, Entity, RoutineId};
use crate::kernel::frontend::types::{Length, RecordId, Type, TypeKind};
use crate::kernel::program::{FunctionId, Ty};

pub(crate) struct Catalog {
    pub records: Vec<Record>,
    /// The tags, as `struct NAME`, and the typedefs of the user's own files and of their headers.
    pub types: BTreeMap<String, CType>,
    /// Every function that the files declare, with its definition if they have one.
    pub functions: BTreeMap<String, Option<Prototype>>,
    /// The functions and objects that other files can name.
    pub externals: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CType {
    Void,
    Integer(Ty),
    Pointer(Box<CType>),
    Array(Box<CType>, u64),
    /// An index into [`Catalog::records`]. A struct that several files share has one.
    Struct(usize),
    /// A description of the type for messages, with its article.
    Other(&'static str),
}

pub(crate) struct Record {
    pub name: String,
    /// `None` for a struct that no file completes.
    pub size: Option<u64>,
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    /// Empty for an anonymous struct or union.
    pub name: String,
    pub offset: u64,
    pub ty: CType,
}

pub(crate) struct Prototype {
    /// `None` unless it is exported or called.
    pub function: Option<FunctionId>,
    pub parameters: Vec<(String, CType)>,
    pub result: CType,
    pub is_static: bool,
}

impl Checker {
    /// The prototypes have no functions yet, since those exist only after the lowering.
    pub fn catalog(&self) -> Catalog {
        let mut named = Vec::new();
        for scope in &self.file_scopes {
            named.extend(scope.tags.iter().map(|(tag, ty)| (false, format!("struct {tag}"), ty)));
            named.extend(scope.names.iter().filter_map(|(name, symbol)| match symbol {
                Symbol::Typedef(ty) => Some((true, name.clone(), ty)),
                _ => None,
            }));
        }
        named.sort_by(|first, second| (first.0, &first.1).cmp(&(second.0, &second.1)));
        let records = &self.types().records;
        let mut names: IndexVec<RecordId, Option<&str>> = records.iter().map(|_| None).collect();
        for (_, name, ty) in &named {
            if let TypeKind::Record(record) = ty.kind {
                names[record].get_or_insert(name);
            }
        }
        let stands_for = |own: RecordId, other: RecordId| {
            let is_alike = |theirs| records[own].layout.as_ref().is_none_or(|ours| are_alike(ours, theirs));
            names[own].is_some() && names[own] == names[other] && records[other].layout.as_ref().is_some_and(is_alike)
        };
        let first_like = |own| records.indices().find(|&other| stands_for(own, other)).unwrap_or(own);
        let translator = Translator { records, shared: records.indices().map(first_like).collect() };
        let record = |(id, record): (RecordId, &layout::Record)| Record {
            name: names[id].unwrap_or("an unnamed struct").to_owned(),
            size: record.layout.as_ref().map(|layout| layout.size),
            members: record.layout.iter().flat_map(|all| &all.fields).map(|field| translator.member(field)).collect(),
        };
        let declared = self.tree.routines.iter().filter(|routine| !routine.is_model);
        let prototype = |name| Some(self.describe_routine(self.entry(name, false).ok()?, &translator));
        let is_defined = |(_, entity): &(&String, &Entity)| match **entity {
            Entity::Routine(id) => self.tree.routines[id].body.is_some() && !self.tree.routines[id].is_model,
            Entity::Object(id) => matches!(self.tree.objects[id].duration, Duration::Static { .. }),
        };
        Catalog {
            records: records.iter_enumerated().map(record).collect(),
            types: named.iter().map(|(_, name, ty)| (name.clone(), translator.ty(ty))).collect(),
            functions: declared.map(|routine| (routine.name.clone(), prototype(&routine.name))).collect(),
            externals: self.externals.iter().filter(is_defined).map(|(name, _)| name.clone()).collect(),
        }
    }

    fn describe_routine(&self, id: RoutineId, translator: &Translator) -> Prototype {
        let routine = &self.tree.routines[id];
        let objects = routine.body.iter().flat_map(|body| body.parameters.iter().map(|&id| &self.tree.objects[id]));
        let rest = routine.signature.is_variadic.then(|| ("...".into(), CType::Other("a variable argument list")));
        Prototype {
            function: None,
            parameters: objects.map(|object| (object.name.clone(), translator.ty(&object.ty))).chain(rest).collect(),
            result: translator.ty(&routine.signature.result),
            is_static: self.externals.get(&routine.name) != Some(&Entity::Routine(id)),
        }
    }
}

fn are_alike(first: &layout::Layout, second: &layout::Layout) -> bool {
    let mut pairs = first.fields.iter().zip(&second.fields);
    (first.size, first.fields.len()) == (second.size, second.fields.len())
        && pairs.all(|(first, second)| (&first.name, first.offset) == (&second.name, second.offset))
}

struct Translator<'a> {
    records: &'a IndexVec<RecordId, layout::Record>,
    shared: IndexVec<RecordId, RecordId>,
}

impl Translator<'_> {
    fn ty(&self, ty: &Type) -> CType {
        match &ty.kind {
            TypeKind::Void => CType::Void,
            TypeKind::Integer(integer) => CType::Integer(integer.ty()),
            TypeKind::Pointer(pointee) => CType::Pointer(Box::new(self.ty(pointee))),
            TypeKind::Array(element, Length::Fixed(length)) => CType::Array(Box::new(self.ty(element)), *length),
            TypeKind::Array(..) => CType::Other("an array of no fixed length"),
            TypeKind::Record(record) if self.records[*record].is_union => CType::Other("a union"),
            TypeKind::Record(record) => CType::Struct(self.shared[*record].index()),
            TypeKind::Float(_) => CType::Other("a floating-point number"),
            TypeKind::Function(_) => CType::Other("a function"),
            TypeKind::Opaque { .. } => CType::Other("a complex number or a vector"),
        }
    }

    fn member(&self, field: &layout::Field) -> Member {
        let ty = if field.bits.is_some() { CType::Other("a bit-field") } else { self.ty(&field.ty) };
        Member { name: field.name.clone().unwrap_or_default(), offset: field.offset, ty }
    }
}
