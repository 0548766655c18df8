//! From the names in a request to a [`Model`], with a diagnostic for each way in which they can be wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use indexmap::IndexSet;
use itertools::Itertools;

use super::model::{Callee, Duty, Field, Layout, Model, Operation, Parameter, Part, Role, StructId, count};
use super::request::{Request, ghost_function};
use crate::kernel::frontend::{CType, Catalog, Prototype};
use crate::kernel::program::build::BYTE;
use crate::kernel::program::{FunctionId, Program, Ty};
use crate::task::Diagnostic;

/// A comparison of two fields takes time in the square of this.
const MOST_VALUES: usize = 4096;
const MOST_FIELDS: usize = 4096;
const MOST_SUGGESTIONS: usize = 12;

type Resolved<T> = Result<T, Diagnostic>;

struct Resolver<'a> {
    request: &'a Request,
    catalog: &'a Catalog,
    program: &'a Program,
    /// The members that hold scalars, each with its struct.
    members: IndexSet<(StructId, &'a str)>,
    /// The options that have named something, each with that name.
    used: BTreeSet<(&'static str, &'a str)>,
}

pub(super) fn resolve(request: &Request, catalog: &Catalog, program: &Program, forbids_leaks: bool) -> Resolved<Model> {
    let mut resolver = Resolver { request, catalog, program, members: IndexSet::new(), used: BTreeSet::new() };
    let root = resolver.root()?;
    let (mut layouts, mut waiting) = (BTreeMap::new(), vec![root]);
    while let Some(ty) = waiting.pop() {
        let mut layout = Layout { name: catalog.records[ty].name.clone(), ..Layout::default() };
        layout.size = resolver.add_struct(&mut layout, ty, 0, "")?;
        let targets = layout.owners().map(|(.., target)| target).collect_vec();
        layouts.insert(ty, layout);
        waiting.extend(targets);
        waiting.retain(|ty| !layouts.contains_key(ty));
    }
    let operations = request.operations.iter().unique().map(|name| resolver.operation(name, root)).try_collect()?;
    resolver.check_that_names_are_used()?;
    resolver.add_duties(&mut layouts)?;
    let invariant = |name: &String| Ok(Duty { callee: resolver.test(name, "an invariant", &[root])?.0, offset: 0 });
    let invariants = request.invariants.iter().map(invariant).collect::<Resolved<_>>()?;
    if let Some(name) = request.error_functions.iter().find(|name| !catalog.functions.contains_key(*name)) {
        return Err(resolver.unknown_function(name));
    }
    Ok(Model { root, layouts, invariants, operations, forbids_leaks, externals: catalog.externals.clone() })
}

/// Points at the function's definition.
pub(super) fn at_function(diagnostic: Diagnostic, program: &Program, function: FunctionId) -> Diagnostic {
    let Some(span) = program.functions[function].span else { return diagnostic };
    let file = &program.files[span.file];
    diagnostic.at(&file.name, &file.bytes, span.start.offset as usize)
}

impl<'a> Resolver<'a> {
    fn root(&self) -> Resolved<StructId> {
        let name = self.request.root.split_whitespace().join(" ");
        let types = &self.catalog.types;
        let message = match types.get(&name).or_else(|| types.get(&format!("struct {name}"))) {
            Some(&CType::Struct(root)) => return Ok(root),
            Some(other) => format!("the type `{name}` is {}, not a struct", self.describe(other)),
            None => format!("the type `{name}` is not defined"),
        };
        let prototypes = self.catalog.functions.values().flatten();
        let taken = prototypes.filter_map(|prototype| pointee(&prototype.parameters.first()?.1));
        let names = taken.map(|ty| &*self.catalog.records[ty].name);
        Err(Diagnostic::new(message).with_help(format!("give --type the root's struct{}", choices(names))))
    }

    /// Gives the struct's size.
    fn add_struct(&mut self, layout: &mut Layout, ty: StructId, offset: u64, path: &str) -> Resolved<u64> {
        let record = &self.catalog.records[ty];
        let size = record.size.ok_or_else(|| {
            Diagnostic::new(format!("`{}` is declared, but its fields are not", record.name))
                .with_help("add the file that defines it, or name each pointer to it with --link")
        })?;
        self.add_members(layout, ty, ty, offset, path)?;
        layout.parts.push(Part { offset, ty, path: path.to_owned() });
        Ok(size)
    }

    /// The members of an anonymous struct belong to the `holder`.
    fn add_members(
        &mut self,
        layout: &mut Layout,
        holder: StructId,
        ty: StructId,
        offset: u64,
        path: &str,
    ) -> Resolved<()> {
        for member in &self.catalog.records[ty].members {
            let offset = offset + member.offset;
            if let ("", &CType::Struct(inner)) = (&*member.name, &member.ty) {
                self.add_members(layout, holder, inner, offset, path)?;
            } else {
                let path = if path.is_empty() { member.name.clone() } else { format!("{path}.{}", member.name) };
                self.add(layout, (holder, &member.name), &member.ty, offset, path)?;
            }
        }
        Ok(())
    }

    /// Gives the size of what it has added.
    fn add(
        &mut self,
        layout: &mut Layout,
        member: (StructId, &'a str),
        ty: &CType,
        offset: u64,
        path: String,
    ) -> Resolved<u64> {
        let (holder, name) = (&self.catalog.records[member.0].name, member.1);
        let is_named = |option: &&String| self.names(option, member);
        let (ty, role) = match *ty {
            CType::Struct(inner) => return self.add_struct(layout, inner, offset, &path),
            CType::Array(ref element, length) if length as usize + layout.fields.len() <= MOST_FIELDS => {
                return (0..length).try_fold(0, |size, index| {
                    Ok(size + self.add(layout, member, element, offset + size, format!("{path}[{index}]"))?)
                });
            }
            CType::Array(..) => {
                return Err(Diagnostic::new(format!("`{name}` gives `{holder}` more than {MOST_FIELDS} fields"))
                    .with_help("make the array shorter for the check, for example with -D"));
            }
            CType::Integer(ty) if let Some(option) = self.request.ghosts.iter().find(is_named) => {
                self.used.insert(("--ghost", option));
                (ty, Role::Ghost { is_bool: ty == Ty::BOOL })
            }
            CType::Integer(ty) => {
                let index =
                    self.request.values.iter().rposition(|values| values.name.iter().any(|name| is_named(&name)));
                (ty, Role::Number(self.range(name, ty, index)?))
            }
            _ if let Some(target) = pointee(ty) => match self.request.links.iter().find(is_named) {
                Some(option) => {
                    self.used.insert(("--link", option));
                    (Ty::Pointer, Role::Link(target))
                }
                None => (Ty::Pointer, Role::Owner(target)),
            },
            _ => {
                let field = if name.is_empty() { "an unnamed field".into() } else { format!("the field `{name}`") };
                let message = format!("{field} of `{holder}` is {}, which cannot be bounded", self.describe(ty));
                return Err(Diagnostic::new(message).with_help(
                    "for the check, make it a whole integer, a pointer to a struct, or a struct or fixed array of those",
                ));
            }
        };
        let ty = if ty == Ty::BOOL { BYTE } else { ty };
        layout.fields.push(Field { path, offset, ty, role, member: self.members.insert_full(member).0 });
        Ok(ty.bytes(self.program.machine))
    }

    /// Whether the option's value is the member's name, alone or as in `node.key`.
    fn names(&self, option: &str, (holder, member): (StructId, &str)) -> bool {
        let Some((ty, name)) = option.split_once('.') else { return option == member };
        let is_holder = |name: &str| self.catalog.types.get(name) == Some(&CType::Struct(holder));
        name == member && (is_holder(ty) || is_holder(&format!("struct {ty}")))
    }

    /// The part of a range of the request, or else of the general one, that the type can hold.
    fn range(&mut self, name: &str, ty: Ty, own: Option<usize>) -> Resolved<RangeInclusive<i128>> {
        let own = own.map(|index| &self.request.values[index]);
        self.used.extend(own.and_then(|values| Some(("--values", values.name.as_deref()?))));
        let general = if ty == Ty::BOOL { 0..=1 } else { self.request.general_values() };
        let (low, high) = own.map_or(general, |values| values.range.clone()).into_inner();
        let magnitude = ty.bits(self.program.machine) - u8::from(ty.is_signed());
        let greatest = i128::MAX >> 127u8.saturating_sub(magnitude);
        let range = low.max(if ty.is_signed() { -greatest - 1 } else { 0 })..=high.min(greatest);
        let message = match () {
            () if range.is_empty() => format!("`{name}` can hold none of the values {low}..{high}"),
            () if count(&range) > MOST_VALUES => format!("the range of `{name}` has more than {MOST_VALUES} values"),
            () => return Ok(range),
        };
        Err(Diagnostic::new(message).with_help(format!("give it another range, such as --values {name}=0..7")))
    }

    fn check_that_names_are_used(&self) -> Resolved<()> {
        let request = self.request;
        let ranges = request.values.iter().flat_map(|values| &values.name).collect_vec();
        let options = [
            ("--link", "pointer field", request.links.iter().collect()),
            ("--ghost", "integer field", request.ghosts.iter().collect()),
            ("--values", "integer field or argument", ranges),
        ];
        for (option, what, names) in options {
            if let Some(name) = names.iter().find(|name| !self.used.contains(&(option, name))) {
                let fields = choices(self.members.iter().map(|&(_, name)| name));
                return Err(Diagnostic::new(format!("{option} names `{name}`, but the structure has no such {what}"))
                    .with_help(format!("name one of its fields{fields}")));
            }
        }
        Ok(())
    }

    fn add_duties(&self, layouts: &mut BTreeMap<StructId, Layout>) -> Resolved<()> {
        let types = layouts.values().flat_map(|layout| &layout.parts).map(|part| part.ty).unique().collect_vec();
        for name in &self.request.local_invariants {
            let (callee, ty) = self.test(name, "a local invariant", &types)?;
            for layout in layouts.values_mut() {
                let parts = layout.parts.iter().filter(|part| part.ty == ty);
                layout.invariants.extend(parts.map(|part| Duty { callee: callee.clone(), offset: part.offset }));
            }
        }
        for ghost in self.request.ghosts.iter().unique() {
            let members = self.members.iter().positions(|&member| self.names(ghost, member)).collect_vec();
            let [member] = members[..] else {
                return Err(Diagnostic::new(format!("several structs have a field `{ghost}`"))
                    .with_help(format!("say which, as in --ghost STRUCT.{ghost}")));
            };
            let role = format!("the function of the ghost field `{ghost}`");
            let (callee, ty) = self.test(&ghost_function(ghost), &role, &[self.members[member].0])?;
            for layout in layouts.values_mut() {
                for (index, field) in layout.fields.iter().enumerate().filter(|(_, field)| field.member == member) {
                    let holder = layout.parts.iter().rfind(|part| part.ty == ty && part.offset <= field.offset);
                    let duty = holder.map(|part| Duty { callee: callee.clone(), offset: part.offset });
                    layout.ghosts.extend(duty.map(|duty| (index, duty)));
                }
            }
        }
        Ok(())
    }

    /// A function from a pointer to one of the types to an integer, and that type.
    fn test(&self, name: &str, role: &str, types: &[StructId]) -> Resolved<(Callee, StructId)> {
        let (callee, prototype) = self.callee(name)?;
        let taken = prototype.parameters.iter().exactly_one().ok().and_then(|(_, ty)| pointee(ty));
        if let (Some(ty), CType::Integer(_)) = (taken.filter(|ty| types.contains(ty)), &prototype.result) {
            return Ok((callee, ty));
        }
        let forms = types.iter().map(|&ty| format!("`int {name}({} *)`", self.catalog.records[ty].name)).join(" or ");
        let diagnostic = Diagnostic::new(format!("`{name}` has the wrong signature for {role}"));
        Err(at_function(diagnostic.with_help(format!("declare it as {forms}")), self.program, callee.id))
    }

    fn operation(&mut self, name: &str, root: StructId) -> Resolved<Operation> {
        let (callee, prototype) = self.callee(name)?;
        let (program, root_name) = (self.program, &self.catalog.records[root].name);
        let wrong = |reason: String| {
            let help = format!("check a wrapper such as `void check_{name}({root_name} *root, int value)` instead");
            let diagnostic = Diagnostic::new(format!("`{name}` has the wrong signature for an operation: {reason}"));
            at_function(diagnostic.with_help(help), program, callee.id)
        };
        if prototype.parameters.first().and_then(|(_, ty)| pointee(ty)) != Some(root) {
            return Err(wrong(format!("it must first take a pointer to `{root_name}`")));
        }
        let mut parameters = Vec::new();
        for (name, ty) in &prototype.parameters[1..] {
            let &CType::Integer(ty) = ty else {
                return Err(wrong(format!("`{name}` is {}, not an integer", self.describe(ty))));
            };
            let own = self.request.values.iter().rposition(|values| values.name.as_ref() == Some(name));
            parameters.push(Parameter { name: name.clone(), ty, range: self.range(name, ty, own)? });
        }
        if !matches!(prototype.result, CType::Void | CType::Integer(_) | CType::Pointer(_)) {
            return Err(wrong(format!("it returns {}", self.describe(&prototype.result))));
        }
        Ok(Operation { callee, parameters })
    }

    fn callee(&self, name: &str) -> Resolved<(Callee, &'a Prototype)> {
        let prototype = self.catalog.functions.get(name).and_then(Option::as_ref);
        let (prototype, id) =
            prototype.and_then(|found| Some((found, found.function?))).ok_or_else(|| self.unknown_function(name))?;
        let result = self.program.functions[id].results.first().map(|&result| self.program.variables[result].ty);
        Ok((Callee { name: name.to_owned(), id, result, is_static: prototype.is_static }, prototype))
    }

    fn unknown_function(&self, name: &str) -> Diagnostic {
        let defined = self.catalog.functions.iter().filter(|(_, prototype)| prototype.is_some());
        let help = match self.request.ghosts.iter().find(|ghost| ghost_function(ghost) == name) {
            Some(ghost) => format!("define it: it takes a pointer to a node, and returns the node's `{ghost}`"),
            None => {
                format!("add the file that defines it, or name another{}", choices(defined.map(|(name, _)| &**name)))
            }
        };
        Diagnostic::new(format!("the function `{name}` is not defined")).with_help(help)
    }

    fn describe(&self, ty: &CType) -> String {
        match ty {
            CType::Void => "void".into(),
            CType::Integer(_) => "an integer".into(),
            CType::Pointer(target) => format!("a pointer to {}", self.describe(target)),
            CType::Array(..) => "an array".into(),
            CType::Struct(ty) => format!("`{}`", self.catalog.records[*ty].name),
            CType::Other(what) => (*what).into(),
        }
    }
}

fn pointee(ty: &CType) -> Option<StructId> {
    if let CType::Pointer(target) = ty
        && let CType::Struct(target) = **target
    {
        Some(target)
    } else {
        None
    }
}

/// The end of a sentence that offers these names.
fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names = names.filter(|name| !name.starts_with("__")).unique().collect_vec();
    let rest = if names.len() > MOST_SUGGESTIONS { ", ..." } else { "" };
    if names.is_empty() { String::new() } else { format!(": {}{rest}", names.iter().take(MOST_SUGGESTIONS).join(", ")) }
}
