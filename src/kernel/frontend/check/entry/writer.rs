//! Writes the C that makes a function's arguments.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::roles::{self, Extent, Slot};
use super::uses::{Converted, PointerUses};
use crate::kernel::frontend::layout::Types;
use crate::kernel::frontend::types::{Length, Rank, RecordId, Signature, Type, TypeKind};
use crate::kernel::program::FloatKind;

/// How many structs deep pointers lead.
pub(super) const DEPTH: usize = 3;
/// How many structs the arguments lead to, roughly. Those that are linked to their like are not counted.
const MOST_OBJECTS: usize = 64;
/// Where nothing tells a buffer's size.
const AMPLE_BYTES: u64 = 4096;
/// Offsets within a buffer of this size fit an `int`.
const MOST_BYTES: u64 = 1 << 30;
const MOST_ELEMENTS_WITH_POINTERS: u64 = 8;

pub(super) struct Writer<'a> {
    pub types: &'a Types,
    pub uses: &'a PointerUses,
    /// How the file names each struct and union.
    pub records: FxHashMap<RecordId, String>,
    /// The names that a new variable must not have.
    pub taken: FxHashSet<String>,
    pub callbacks: Vec<String>,
    pub lines: Vec<String>,
    pub indent: usize,
}

/// What is left for the objects behind a pointer, and the struct that holds it.
#[derive(Clone)]
struct Room {
    depth: usize,
    objects: usize,
    holder: Option<(String, RecordId)>,
}

impl Writer<'_> {
    /// Declares a variable for each parameter. Gives their names and what is assumed of them, or the one that cannot be made.
    pub fn arguments(&mut self, slots: &[Slot]) -> Result<(Vec<String>, Vec<String>), usize> {
        let mut names = Vec::new();
        for (position, Slot { name, ty, .. }) in slots.iter().enumerate() {
            let (name, spelling) = (self.fresh(name), self.spell(ty).ok_or(position)?);
            self.line(
                self.any(ty).map_or(format!("{spelling}{name};"), |value| format!("{spelling}{name} = {value};")),
            );
            if ty.pointee().is_none() && self.any(ty).is_none() {
                self.line(format!("__VERIFIER_nondet_memory(&{name}, sizeof {name});"));
            }
            names.push(name);
        }
        let sentences = self.fill(slots, &names, &Room { depth: DEPTH + 1, objects: MOST_OBJECTS, holder: None });
        Ok((names, sentences))
    }

    /// Ends with a space or a star. A pointer to what has no name is a `void *`.
    pub fn spell(&self, ty: &Type) -> Option<String> {
        Some(match &ty.kind {
            TypeKind::Void => "void ".into(),
            TypeKind::Integer(own) => match own.rank {
                Rank::Bool => "_Bool ".into(),
                Rank::PlainChar => "char ".into(),
                rank => {
                    let sign = if !own.signed {
                        "unsigned "
                    } else if rank == Rank::Char {
                        "signed "
                    } else {
                        ""
                    };
                    format!(
                        "{sign}{} ",
                        ["char", "short", "int", "long", "long long", "__int128"][rank as usize - Rank::Char as usize]
                    )
                }
            },
            TypeKind::Float(kind) => ["float ", "double ", "long double "][*kind as usize].into(),
            TypeKind::Pointer(pointee) => self.spell(pointee).unwrap_or("void ".into()) + "*",
            TypeKind::Record(record) => format!("{} ", self.records.get(record)?),
            _ => return None,
        })
    }

    /// A call that gives any value of the type, if there is one.
    fn any(&self, ty: &Type) -> Option<String> {
        let name = match &ty.kind {
            TypeKind::Integer(own) => match own.rank {
                Rank::Bool => "bool".into(),
                Rank::Int128 => return None,
                rank => {
                    let stem =
                        ["char", "char", "short", "int", "long", "longlong"][rank as usize - Rank::PlainChar as usize];
                    format!("{}{stem}", if own.signed { "" } else { "u" })
                }
            },
            TypeKind::Float(FloatKind::Single) => "float".into(),
            TypeKind::Float(FloatKind::Double) => "double".into(),
            _ => return None,
        };
        Some(format!("__VERIFIER_nondet_{name}()"))
    }

    fn line(&mut self, text: String) {
        self.lines.push("  ".repeat(self.indent) + &text);
    }

    fn fresh(&mut self, wanted: &str) -> String {
        let words = wanted
            .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
            .filter(|word| !word.is_empty())
            .join("_")
            .replace("_object_", "_");
        let stem = if words.is_empty() { "argument".into() } else { words };
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        names.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    /// Gives the pointers among the slots, which are at these places, their targets. The numbers hold any value already.
    fn fill(&mut self, slots: &[Slot], places: &[String], room: &Room) -> Vec<String> {
        let types = self.types;
        let pointers = slots.iter().filter(|slot| roles::has_pointers(types, &slot.ty)).count();
        let room = Room { objects: room.objects / pointers.max(1), ..room.clone() };
        let extents = (0..slots.len())
            .map(|position| slots[position].ty.pointee().map(|_| roles::extent(types, slots, position)))
            .collect_vec();
        let is_length = |position| extents.contains(&Some(Extent::Counted(position)));
        let mut sentences = Vec::new();
        for position in (0..slots.len()).sorted_by_key(|&position| !is_length(position)) {
            let (slot, place) = (&slots[position], &places[position]);
            let length = |other: usize| {
                format!("{}{}", if slots[other].ty.pointee().is_some() { "*" } else { "" }, places[other])
            };
            match extents[position] {
                _ if extents.contains(&Some(Extent::Until(position))) => {}
                Some(extent) => {
                    let may_be_null = slot.may_be_null && !is_length(position);
                    let other = match extent {
                        Extent::Counted(other) => length(other),
                        Extent::Until(other) => places[other].clone(),
                        _ => String::new(),
                    };
                    let target = self.point(slot, place, (extent, &other), may_be_null, &room);
                    sentences.push(format!("`{}` {}{target}", slot.name, if may_be_null { "is null or " } else { "" }));
                }
                None if roles::is_position(&slot.name) && slot.ty.integer().is_some() && room.holder.is_some() => {
                    let lengths =
                        (0..slots.len()).find(|&other| is_length(other) && slots[other].ty.integer().is_some());
                    lengths.into_iter().for_each(|other| {
                        self.line(format!("__VERIFIER_assume({place} >= 0 && {place} <= {});", places[other]))
                    });
                }
                None => self.complete(slot, place, &room),
            }
        }
        sentences
    }

    /// Makes a valid value of the arbitrary bytes at a place.
    fn complete(&mut self, slot: &Slot, place: &str, room: &Room) {
        match &slot.ty.kind {
            TypeKind::Integer(own) if own.rank == Rank::Bool && room.holder.is_some() && !slot.ty.is_const => {
                self.line(format!("{place} = __VERIFIER_nondet_bool();"));
            }
            TypeKind::Record(record) => {
                let holder = room.holder.clone().or(Some((String::new(), *record)));
                self.members(&slot.ty, &format!("{place}."), &Room { holder, ..room.clone() });
            }
            TypeKind::Array(element, Length::Fixed(length)) if roles::has_pointers(self.types, element) => {
                self.line(format!("__builtin_memset((void *) {place}, 0, sizeof {place});"));
                let room = Room { objects: room.objects / (*length as usize).max(1), ..room.clone() };
                let slot = [Slot {
                    name: slot.name.clone(),
                    ty: (**element).clone(),
                    may_be_null: slot.may_be_null,
                    known_length: None,
                }];
                for index in (0..*length).filter(|_| *length <= MOST_ELEMENTS_WITH_POINTERS) {
                    self.fill(&slot, &[format!("{place}[{index}]")], &room);
                }
            }
            _ => {}
        }
    }

    /// A union keeps its arbitrary bytes.
    fn members(&mut self, ty: &Type, prefix: &str, room: &Room) {
        let Some(layout) = self.types.layout(ty).filter(|_| !self.types.is_union(ty) && self.types.lanes(ty).is_none())
        else {
            return;
        };
        let mut slots = Vec::new();
        for field in &layout.fields {
            let is_recursive = field.ty.pointee().is_some_and(|pointee| pointee.matches(ty));
            match &field.name {
                Some(name) => {
                    let may_be_null = is_recursive || self.uses.tested_members.contains(name);
                    slots.push(Slot {
                        name: name.clone(),
                        ty: self.uses.real_type(&field.ty, Converted::Member(name.clone())),
                        may_be_null,
                        known_length: None,
                    });
                }
                None => self.members(&field.ty, prefix, room),
            }
        }
        let places = slots.iter().map(|slot| format!("{prefix}{}", slot.name)).collect_vec();
        self.fill(&slots, &places, room);
    }

    /// Makes the pointer's target, and says what that is.
    fn point(&mut self, slot: &Slot, place: &str, extent: (Extent, &str), may_be_null: bool, room: &Room) -> String {
        let Some(pointee) = slot.ty.pointee() else { return String::new() };
        let target =
            if slot.ty.is_const && room.holder.is_some() { format!("*(void **) &{place}") } else { place.to_owned() };
        let record = if let TypeKind::Record(record) = pointee.kind { Some(record) } else { None };
        let is_link = room.holder.as_ref().is_some_and(|holder| Some(holder.1) == record);
        if let Some((holder, _)) = room.holder.as_ref().filter(|_| roles::is_back_link(&slot.name) && is_link) {
            self.line(format!("{target} = {};", if holder.is_empty() { "0" } else { holder }));
            return String::new();
        } else if record.is_some() && (room.depth <= 1 || (room.objects == 0 && room.depth < DEPTH && !is_link)) {
            self.line(format!("{target} = 0;"));
            return "is null".into();
        }
        if may_be_null {
            self.line(format!("{target} = 0;"));
            self.line("if (__VERIFIER_nondet_bool()) {".into());
            self.indent += 1;
        }
        let (value, sentence) = match pointee.signature() {
            Some(signature) => self.callback(&slot.name, signature),
            None if record.and_then(|record| self.records.get(&record)).is_some_and(|name| name.ends_with("FILE")) => {
                self.line("extern void *mc_open(void) __asm__(\"tmpfile\");".into());
                let stream = self.fresh("stream");
                self.line(format!("void *{stream} = mc_open();"));
                self.line(format!("__VERIFIER_assume({stream} != 0);"));
                (stream, "is an open stream".into())
            }
            None => self.object(place, pointee, extent, room),
        };
        self.line(format!("{target} = (void *) {value};"));
        if may_be_null {
            self.indent -= 1;
            self.line("}".into());
        }
        sentence
    }

    fn object(
        &mut self,
        place: &str,
        pointee: &Type,
        (extent, other): (Extent, &str),
        room: &Room,
    ) -> (String, String) {
        let step = self.types.size(pointee).filter(|&step| step > 0);
        let spelling = self.spell(pointee).filter(|_| step.is_some() && !pointee.is_void());
        let (name, unit) = (
            self.fresh(&if place.contains("->") { place.to_owned() } else { format!("{place}_object") }),
            spelling.as_deref().map_or("bytes".into(), |own| format!("`{}`", own.trim())),
        );
        let (bytes, most) = (step.unwrap_or(1), MOST_BYTES / step.unwrap_or(1));
        let (count, sentence) = match extent {
            Extent::Fixed(count) if step.is_some() && count == 1 && spelling.is_some() => {
                ("1".into(), format!("points to one {unit}"))
            }
            Extent::Fixed(count) if step.is_some() => (count.to_string(), format!("points to {count} × {bytes} bytes")),
            Extent::Counted(_) => {
                self.line(format!("__VERIFIER_assume({other} >= 0 && {other} <= {most});"));
                (
                    other.to_owned(),
                    format!("points to `{other}` {}, up to 1 GiB", if bytes == 1 { "bytes" } else { "elements" }),
                )
            }
            Extent::Until(_) | Extent::String => {
                let length = self.fresh(&format!("{place}_size"));
                self.line(format!("unsigned {length} = __VERIFIER_nondet_uint();"));
                self.line(format!(
                    "__VERIFIER_assume({length} >= {} && {length} <= {most});",
                    u8::from(extent == Extent::String)
                ));
                let sentence = if extent == Extent::String {
                    "is any string".into()
                } else {
                    format!("points to the start of what ends at `{other}`")
                };
                (length, sentence + ", up to 1 GiB")
            }
            _ => (
                AMPLE_BYTES.div_ceil(bytes).to_string(),
                format!(
                    "points to {} bytes{}",
                    AMPLE_BYTES.next_multiple_of(bytes),
                    if bytes == 1 && pointee.is_const { ", of which the last is zero" } else { "" }
                ),
            ),
        };
        let size = match (&spelling, &*count) {
            (Some(_), "1") => format!("sizeof *{name}"),
            _ if bytes == 1 => count.clone(),
            _ => format!("{count} * {bytes}UL"),
        };
        // What a static holds is no leak.
        self.line(format!("static {}*{name};", spelling.as_deref().unwrap_or("char ")));
        self.line(format!("{name} = __VERIFIER_allocate({size});"));
        self.line(format!("__VERIFIER_nondet_memory({name}, {size});"));
        match (extent, &pointee.kind) {
            (Extent::Ample, _) if bytes == 1 && pointee.is_const => self.line(format!("{name}[{count} - 1] = 0;")),
            (Extent::String, _) => self.line(format!("{name}[{count} - 1] = 0;")),
            (Extent::Until(_), _) => self.line(format!("{other} = (void *) ((char *) {name} + {size});")),
            (Extent::Fixed(1), &TypeKind::Record(record)) if spelling.is_some() => {
                let holder =
                    room.holder.clone().filter(|holder| holder.1 == record).map_or(String::new(), |_| holder_of(place));
                let room = Room {
                    depth: room.depth - 1,
                    objects: room.objects.saturating_sub(1),
                    holder: Some((holder, record)),
                };
                self.members(pointee, &format!("{name}->"), &room);
            }
            (Extent::Fixed(1), TypeKind::Pointer(_) | TypeKind::Integer(_)) if spelling.is_some() => {
                let inner =
                    Slot { name: place.into(), ty: pointee.unqualified(), may_be_null: false, known_length: None };
                self.fill(&[inner], &[format!("(*{name})")], room);
            }
            _ => {}
        }
        (name, sentence)
    }

    /// One whose name says that it allocates or frees does so.
    fn callback(&mut self, wanted: &str, signature: &Signature) -> (String, String) {
        let types = signature.parameters.clone().unwrap_or_default();
        let parameters: Option<Vec<_>> =
            types.iter().enumerate().map(|(index, ty)| Some(format!("{}a{index}", self.spell(ty)?))).collect();
        let (Some(parameters), Some(result), false) =
            (parameters, self.spell(&signature.result), signature.result.is_record())
        else {
            return ("0".into(), "is null".into());
        };
        let among = |is_pointer| {
            types.iter().positions(move |ty| ty.pointee().is_some() == is_pointer).map(|index| format!("a{index}"))
        };
        let (size, block, lower) = (
            among(false).map(|name| format!("(unsigned long) {name}")).join(" * "),
            among(true).next_back(),
            wanted.to_lowercase(),
        );
        let allocates = signature.result.pointee().is_some() && !size.is_empty() && lower.contains("alloc");
        let (body, does) = match (block, self.any(&signature.result)) {
            (Some(block), _) if allocates && lower.contains("realloc") => {
                (format!("return __builtin_realloc({block}, {size});"), "is realloc")
            }
            _ if allocates => (format!("return __builtin_malloc({size});"), "is malloc"),
            (Some(block), _) if signature.result.is_void() && (lower.contains("free") || lower.contains("dealloc")) => {
                (format!("__builtin_free({block});"), "is free")
            }
            (_, Some(value)) => {
                (format!("return {value};"), "returns any value, and writes only to the numbers that it is given")
            }
            _ if signature.result.is_void() => (String::new(), "writes only to the numbers that it is given"),
            _ => ("return 0;".into(), "returns zero, and writes only to the numbers that it is given"),
        };
        let fills = types.iter().enumerate().filter_map(|(index, ty)| {
            let pointee = ty
                .pointee()
                .filter(|pointee| !pointee.is_const && pointee.is_arithmetic() && !does.starts_with("is "))?;
            let count =
                types.get(index + 1).filter(|next| next.integer().is_some() && self.types.size(pointee) == Some(1));
            let size = count.map_or(format!("sizeof *a{index}"), |_| format!("a{}", index + 1));
            Some(format!("if (a{index}) __VERIFIER_nondet_memory(a{index}, {size}); "))
        });
        let body = fills.collect::<String>() + &body;
        let (name, rest) = (
            self.fresh(&format!("any_{wanted}")),
            if signature.is_variadic && !types.is_empty() { ", ..." } else { "" },
        );
        self.callbacks.push(format!("static {result}{name}({}{rest}) {{ {body} }}\n", parameters.join(", ")));
        (name, does.into())
    }
}

/// The pointer through which a member is reached.
fn holder_of(place: &str) -> String {
    place.rsplit_once("->").map_or(String::new(), |(holder, _)| holder.to_owned())
}
