//! Writes the C that makes a function's arguments.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::roles::{self, Extent, Slot};
use super::uses::{Holder, PointerUses, Usage};
use crate::kernel::frontend::layout::Types;
use crate::kernel::frontend::types::{Length, Rank, RecordId, Type, TypeKind};
use crate::kernel::program::FloatKind;

/// How many structs deep pointers lead.
pub(super) const DEPTH: usize = 3;
/// How many structs the arguments lead to, roughly. Those that are linked to their like are not counted.
const MOST_OBJECTS: usize = 64;
/// Beyond this many, even a pointer that the code never tests is null.
const MOST_NEEDED_OBJECTS: usize = 256;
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
    /// How many structs it has made.
    pub objects: usize,
}

/// What is left for the objects behind a pointer, and where it lies.
#[derive(Clone)]
struct Room {
    depth: usize,
    objects: usize,
    is_member: bool,
    /// The variables for the structs that lead to it, the outermost first.
    path: Vec<(String, RecordId)>,
}

impl Room {
    /// For each of so many new structs.
    fn deeper(&self, structs: usize) -> Self {
        Self { depth: self.depth.saturating_sub(1), objects: self.objects.saturating_sub(1) / structs, ..self.clone() }
    }
}

/// How many elements a pointer leads to. `other` is the expression for the length or the end, with its type.
struct Size<'t> {
    extent: Extent,
    other: Option<(String, &'t Type)>,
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
        let room = Room { depth: DEPTH, objects: MOST_OBJECTS, is_member: false, path: Vec::new() };
        let sentences = self.fill(slots, &names, &room);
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
    pub fn any(&self, ty: &Type) -> Option<String> {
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

    pub fn fresh(&mut self, wanted: &str) -> String {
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
        let leads_on = |slot: &&Slot| slot.usage.is_read && slot.ty.pointee().is_some_and(Type::is_record);
        let pointers = slots.iter().filter(leads_on).count();
        let room = Room { objects: room.objects / pointers.max(1), ..room.clone() };
        let extents = (0..slots.len())
            .map(|position| slots[position].ty.pointee().map(|_| roles::extent(types, slots, position)))
            .collect_vec();
        let is_length = |position| {
            [Extent::Counted(position), Extent::Few(position)].iter().any(|own| extents.contains(&Some(*own)))
        };
        let mut sentences = Vec::new();
        for position in (0..slots.len()).sorted_by_key(|&position| !is_length(position)) {
            let (slot, place) = (&slots[position], &places[position]);
            let length = |other: usize| {
                format!("{}{}", if slots[other].ty.pointee().is_some() { "*" } else { "" }, places[other])
            };
            match extents[position] {
                _ if extents.contains(&Some(Extent::Until(position))) => {}
                Some(extent) => {
                    let may_be_null = slot.usage.is_tested && !is_length(position);
                    let other = match extent {
                        Extent::Counted(other) | Extent::Few(other) => {
                            let ty = &slots[other].ty;
                            Some((length(other), ty.pointee().unwrap_or(ty)))
                        }
                        Extent::Until(other) => Some((places[other].clone(), &slots[other].ty)),
                        _ => None,
                    };
                    let slot = Slot { usage: Usage { is_tested: may_be_null, ..slot.usage }, ..slot.clone() };
                    let target = self.point(&slot, place, Size { extent, other }, &room);
                    sentences.push(format!("`{}` {}{target}", slot.name, if may_be_null { "is null or " } else { "" }));
                }
                None if roles::is_position(&slot.name) && slot.ty.integer().is_some() && room.is_member => {
                    let length =
                        (0..slots.len()).find(|&other| is_length(other) && slots[other].ty.integer().is_some());
                    length.into_iter().for_each(|other| self.assume_at_most(place, &slot.ty, &places[other]));
                }
                None => self.complete(slot, place, &room),
            }
        }
        sentences
    }

    fn assume_at_most(&mut self, number: &str, ty: &Type, most: &str) {
        let Some(integer) = ty.integer() else { return };
        let low = integer.signed.then(|| format!("{number} >= 0"));
        let is_needed = most.parse::<i128>().ok().is_none_or(|most| integer.holds(most + 1));
        let condition = low.into_iter().chain(is_needed.then(|| format!("{number} <= {most}"))).join(" && ");
        if !condition.is_empty() {
            self.line(format!("__VERIFIER_assume({condition});"));
        }
    }

    /// Makes a valid value of the arbitrary bytes at a place.
    fn complete(&mut self, slot: &Slot, place: &str, room: &Room) {
        match &slot.ty.kind {
            TypeKind::Integer(own) if own.rank == Rank::Bool && room.is_member && !slot.ty.is_const => {
                self.line(format!("{place} = __VERIFIER_nondet_bool();"));
            }
            TypeKind::Record(_) => self.members(&slot.ty, &format!("{place}."), room),
            TypeKind::Array(element, Length::Fixed(length)) if roles::has_pointers(self.types, element) => {
                self.line(format!("__builtin_memset((void *) {place}, 0, sizeof {place});"));
                let room = Room { objects: room.objects / (*length as usize).max(1), ..room.clone() };
                let is_made = *length <= MOST_ELEMENTS_WITH_POINTERS && slot.usage.is_read;
                let slot = [slot.within(element)];
                for index in (0..*length).filter(|_| is_made) {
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
        let (room, mut slots, mut holders) = (Room { is_member: true, ..room.clone() }, Vec::new(), Vec::new());
        for field in &layout.fields {
            let Some(name) = &field.name else {
                self.members(&field.ty, prefix, &room);
                continue;
            };
            let holder = Holder::Member(name.clone());
            let mut usage = self.uses.usage(&holder);
            usage.is_tested |= field.ty.pointee().is_some_and(|own| own.matches(ty)) && !roles::is_back_link(name);
            slots.push(Slot { name: name.clone(), ty: field.ty.clone(), usage, declared_length: None });
            holders.push(holder);
        }
        let slots = roles::with_real_types(self.types, self.uses, slots, &holders);
        let places = slots.iter().map(|slot| format!("{prefix}{}", slot.name)).collect_vec();
        self.fill(&slots, &places, &room);
    }

    /// Makes the pointer's target, and says what that is.
    fn point(&mut self, slot: &Slot, place: &str, size: Size, room: &Room) -> String {
        let Some(pointee) = slot.ty.pointee() else { return String::new() };
        let target = if slot.ty.is_const && room.is_member { format!("*(void **) &{place}") } else { place.to_owned() };
        let record = if let TypeKind::Record(record) = pointee.kind { Some(record) } else { None };
        let is_link = room.path.last().is_some_and(|own| Some(own.1) == record);
        let outer = room.path.iter().rev().skip(1).find(|outer| Some(outer.1) == record);
        let leads_back = room.is_member && (roles::is_back_link(&slot.name) || (slot.usage.is_compared && !is_link));
        let is_optional = slot.usage.is_tested || is_link || outer.is_some() || self.objects > MOST_NEEDED_OBJECTS;
        let is_full = room.depth == 0 || (room.objects == 0 && room.depth < DEPTH - 1 && !is_link);
        let mut room = room.clone();
        if let Some((outer, _)) = outer.filter(|_| leads_back) {
            self.line(format!("{target} = {outer};"));
            return String::new();
        } else if !slot.usage.is_read || (record.is_some() && is_optional && is_full) {
            self.limit_length(pointee, &size);
            self.line(format!("{target} = 0;"));
            return "is null".into();
        } else if leads_back && is_link {
            room.depth = 1;
        }
        // Proofs are easier if all runs have the same objects, so one is made even for a pointer that stays null. The
        // exception is an argument with a length, which may be any number if there is no buffer.
        let branches = slot.usage.is_tested && !room.is_member && size.other.is_some();
        if branches {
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
            None => self.object(slot, place, &size, &room),
        };
        self.line(match slot.usage.is_tested && !branches {
            true => format!("{target} = __VERIFIER_nondet_bool() ? (void *) {value} : 0;"),
            false => format!("{target} = (void *) {value};"),
        });
        if branches {
            self.indent -= 1;
            self.line("}".into());
        }
        sentence
    }

    fn limit_length(&mut self, pointee: &Type, size: &Size) {
        let most = match size.extent {
            Extent::Counted(_) => MOST_BYTES / self.types.size(pointee).unwrap_or(1).max(1),
            Extent::Few(_) => DEPTH as u64,
            _ => return,
        };
        size.other.iter().for_each(|(length, ty)| self.assume_at_most(length, ty, &most.to_string()));
    }

    /// Gives the variable that points to the new object, and says what that is.
    fn object(&mut self, slot: &Slot, place: &str, size: &Size, room: &Room) -> (String, String) {
        let (pointee, extent) = (slot.ty.pointee().unwrap_or(&slot.ty), size.extent);
        let other = size.other.as_ref().map_or("", |own| &own.0);
        self.limit_length(pointee, size);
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
                let unit = if bytes == 1 { "bytes" } else { "elements" };
                (other.to_owned(), format!("points to `{other}` {unit}, up to 1 GiB"))
            }
            Extent::Few(_) => (other.to_owned(), format!("points to `{other}` elements, up to {DEPTH}")),
            Extent::Until(_) | Extent::String => {
                let length = self.fresh(&format!("{place}_length"));
                self.line(format!("unsigned {length} = __VERIFIER_nondet_uint();"));
                self.line(format!("__VERIFIER_assume({length} < {most});"));
                match extent {
                    Extent::String => (length, "is any string, up to 1 GiB".into()),
                    _ => (length, format!("points to the start of what ends at `{other}`, up to 1 GiB")),
                }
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
            _ if extent == Extent::String => format!("{count} + 1UL"),
            _ if bytes == 1 => count.clone(),
            _ => format!("{count} * {bytes}UL"),
        };
        // What a static holds is no leak.
        self.line(format!("static {}*{name};", spelling.as_deref().unwrap_or("char ")));
        self.line(format!("{name} = __VERIFIER_allocate({size});"));
        self.line(format!("__VERIFIER_nondet_memory({name}, {size});"));
        match (extent, &pointee.kind) {
            (Extent::Ample, _) if bytes == 1 && pointee.is_const => self.line(format!("{name}[{count} - 1] = 0;")),
            (Extent::String, _) => self.line(format!("{name}[{count}] = 0;")),
            (Extent::Until(_), _) => self.line(format!("{other} = (void *) ((char *) {name} + {size});")),
            (Extent::Fixed(1), &TypeKind::Record(record)) if spelling.is_some() => {
                let path = room.path.iter().cloned().chain([(name.clone(), record)]).collect();
                self.objects += 1;
                self.members(pointee, &format!("{name}->"), &Room { path, ..room.deeper(1) });
            }
            (Extent::Fixed(1), TypeKind::Pointer(_) | TypeKind::Integer(_)) if spelling.is_some() => {
                self.fill(&[slot.within(&pointee.unqualified())], &[format!("(*{name})")], room);
            }
            (Extent::Few(_), _) if spelling.is_some() => {
                for index in 0..DEPTH {
                    self.line(format!("if ({other} > {index}) {{"));
                    (self.indent, self.objects) = (self.indent + 1, self.objects + 1);
                    self.fill(
                        &[slot.within(&pointee.unqualified())],
                        &[format!("{name}[{index}]")],
                        &room.deeper(DEPTH),
                    );
                    self.indent -= 1;
                    self.line("}".into());
                }
            }
            _ => {}
        }
        (name, sentence)
    }
}
