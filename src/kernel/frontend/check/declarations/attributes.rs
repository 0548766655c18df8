//! The GNU attributes that change what a program does. The harmless ones never get here, so any other is unsupported.

use std::rc::Rc;

use lang_c::ast::{Attribute, Expression, Extension};
use lang_c::span::Node;

use crate::kernel::frontend::Fault;
use crate::kernel::frontend::check::{Checked, Checker};
use crate::kernel::frontend::syntax::{Extent, literal, marker};
use crate::kernel::frontend::types::{Promises, Type, TypeKind};
use crate::kernel::program::FloatKind;
use crate::task::{Processor, Rules};

const DEFAULT_PRIORITY: i128 = 65_535;
const LARGEST_ALIGNMENT: u64 = 1 << 28;

#[derive(Clone, Default)]
pub(super) struct Attributes {
    /// The largest alignment that is asked for, which is the one that an object or a member gets.
    pub aligned: Option<u64>,
    /// The last alignment that is asked for, which is the one that a type gets.
    pub last_aligned: Option<u64>,
    pub has_alignas: bool,
    pub is_packed: bool,
    /// The `#pragma pack` in force.
    pub pack: Option<u64>,
    pub is_transparent: bool,
    pub promises: Promises,
    pub is_weak: bool,
    /// Whether it only refers to the symbol in `alias`, which need not exist.
    pub is_weak_reference: bool,
    pub is_gnu_inline: bool,
    pub alias: Option<String>,
    /// The symbol or the register that `asm` names.
    pub label: Option<String>,
    pub section: Option<String>,
    pub cleanup: Option<Node<Expression>>,
    pub constructor: Option<i128>,
    pub destructor: Option<i128>,
    pub unsupported: Option<String>,
    mode: Option<String>,
    vector_size: Option<u64>,
}

impl Checker {
    pub(super) fn read_attributes(&mut self, extensions: &[Node<Extension>], into: &mut Attributes) -> Checked<()> {
        for extension in extensions {
            match &extension.node {
                Extension::Attribute(attribute) => self.read_attribute(attribute, self.at(extension.span), into)?,
                Extension::AsmLabel(name) => into.label = Some(literal::symbol(&name.node)),
                Extension::AvailabilityAttribute(_) => {}
            }
        }
        Ok(())
    }

    fn read_attribute(&mut self, attribute: &Attribute, at: Extent, into: &mut Attributes) -> Checked<()> {
        if self.read_promise(attribute, &mut into.promises)? {
            return Ok(());
        }
        let ignores_conventions = self.types().is_lp64() || self.rules == Rules::Competition;
        into.has_alignas |= attribute.name.node == marker::ALIGNAS;
        let argument = attribute.arguments.first();
        let mut number = |default| argument.map_or(Ok(default), |argument| self.integer_constant(argument));
        let mut align = |alignment: i128| match u64::try_from(alignment) {
            Ok(0) => Ok(()),
            Ok(bytes @ ..=LARGEST_ALIGNMENT) if bytes.is_power_of_two() => {
                (into.aligned, into.last_aligned) = (into.aligned.max(Some(bytes)), Some(bytes));
                Ok(())
            }
            _ => Err(Fault::new("an alignment that is not a power of two", at)),
        };
        match (attribute.name.node.as_str(), argument.map(|argument| &argument.node)) {
            (marker::PACK, _) => into.pack = Some(number(1)?.clamp(1, 16) as u64),
            (marker::ALIGNAS, Some(Expression::SizeOfVal(operand))) => align(self.integer_constant(&operand.node.0)?)?,
            (marker::ALIGNAS, Some(Expression::SizeOfTy(name))) => {
                let ty = self.type_name(&name.node.0)?;
                self.require_fixed_alignment(self.types().alignment(&ty).into(), at)?;
                align(self.types().alignment(&ty).into())?;
            }
            (name, given) => match (name.trim_matches('_'), given) {
                ("aligned", _) => align(number(16)?)?,
                ("packed", _) => into.is_packed = true,
                ("transparent_union", _) => into.is_transparent = true,
                ("weak", _) => into.is_weak = true,
                ("weakref", None) => into.is_weak_reference = true,
                (name @ ("alias" | "weakref"), Some(Expression::StringLiteral(target))) => {
                    into.is_weak_reference |= name == "weakref";
                    into.alias = Some(literal::symbol(&target.node));
                }
                ("gnu_inline", _) => into.is_gnu_inline = true,
                ("section", Some(Expression::StringLiteral(name))) => into.section = Some(literal::text(&name.node)),
                // x86-64 ignores these conventions, and the competition takes each call to fit its callee.
                ("regparm" | "stdcall" | "fastcall" | "thiscall" | "selectany", _) if ignores_conventions => {}
                ("cleanup", _) => into.cleanup = argument.cloned(),
                ("constructor", _) => into.constructor = Some(number(DEFAULT_PRIORITY)?),
                ("destructor", _) => into.destructor = Some(number(DEFAULT_PRIORITY)?),
                ("mode", Some(Expression::Identifier(mode))) => {
                    into.mode = Some(mode.node.name.trim_matches('_').into())
                }
                ("vector_size", _) => into.vector_size = Some(number(16)?.clamp(1, 1 << 16) as u64),
                // The loader calls the resolver of an `ifunc`, and a `copy` of a constructor is one too.
                (name @ ("ifunc" | "copy"), _)
                    if name == "ifunc" || self.tree.constructors.len() + self.tree.destructors.len() > 0 =>
                {
                    self.tree.unsupported.push((format!("the attribute `{name}`"), at));
                }
                (name, _) => into.unsupported = Some(format!("the attribute `{name}`")),
            },
        }
        Ok(())
    }

    /// Returns whether the attribute is a promise.
    fn read_promise(&mut self, attribute: &Attribute, into: &mut Promises) -> Checked<bool> {
        let mut numbers = || -> Checked<Vec<u64>> {
            attribute.arguments.iter().map(|argument| Ok(self.integer_constant(argument)? as u64)).collect()
        };
        let index = |position: &u64| (*position as usize).wrapping_sub(1);
        match attribute.name.node.trim_matches('_') {
            "noreturn" => into.never_returns = true,
            "nonnull" if attribute.arguments.is_empty() => into.all_nonnull = true,
            "nonnull" => into.nonnull.extend(numbers()?.iter().map(index)),
            "returns_nonnull" => into.returns_nonnull = true,
            "alloc_align" => into.alignment_argument = numbers()?.first().map(index),
            "assume_aligned" => match numbers()?[..] {
                [alignment] => into.result_alignment = Some((alignment, 0)),
                [alignment, offset] => into.result_alignment = Some((alignment, offset)),
                _ => return Ok(false),
            },
            "pure" => into.writes_nothing = true,
            "const" => (into.writes_nothing, into.reads_nothing) = (true, true),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Why a function or an object in the section is not modelled. A section of the user's own only moves it.
    pub(super) fn judge_section(&mut self, name: &str, ty: &Type, at: Extent) -> Option<String> {
        let what = format!("the section `{}`", name.escape_debug());
        let is_plain = name.chars().all(|character| character.is_ascii_alphanumeric() || "_.+-$".contains(character));
        if runs_unasked(name) || !is_plain {
            self.tree.unsupported.push((what, at));
            return None;
        }
        let is_among = |stems: &str| stems.split(' ').any(|stem| is_part_of(name, stem));
        let is_misplaced = match ty.signature() {
            Some(_) => is_among(".data .bss .rodata"),
            None => !ty.is_const && is_among(".text .rodata .data.rel.ro"),
        };
        let is_special = name.starts_with(".debug") || is_among(".noinit .persistent .tdata .tbss .comment .got .plt");
        (is_misplaced || is_special).then_some(what)
    }

    /// The type as the attributes change it.
    pub(super) fn with_attributes(&mut self, ty: Type, attributes: &Attributes) -> Type {
        let ty = with_promises(ty, &attributes.promises);
        match attributes.vector_size.map(|size| size as u32) {
            Some(size @ ..=64)
                if ty.is_arithmetic()
                    && self.types().machine.processor == Processor::X86
                    && (self.types().is_lp64() || size != 8) =>
            {
                let count = u64::from(size) / self.types().size(&ty).unwrap_or(1);
                return self.vector_type(&ty, count.max(1)).qualified(ty.is_const, ty.is_volatile);
            }
            // The alignment of any other depends on the processor.
            Some(_) => return self.tree.types.unsupported("a vector type".into()),
            None => {}
        }
        let Some(mode) = &attributes.mode else { return ty };
        let integer =
            |bits| TypeKind::Integer(self.types().integer_of_width(bits, ty.integer().is_some_and(|own| own.signed)));
        let kind = match (mode.as_str(), &ty.kind) {
            ("QI" | "byte", TypeKind::Integer(_)) => integer(8),
            ("HI", TypeKind::Integer(_)) => integer(16),
            ("SI", TypeKind::Integer(_)) => integer(32),
            ("DI", TypeKind::Integer(_)) => integer(64),
            ("TI", TypeKind::Integer(_)) => integer(128),
            ("word" | "pointer" | "unwind_word", TypeKind::Integer(_)) => integer(self.types().machine.pointer_bits()),
            ("SF", TypeKind::Float(_)) => TypeKind::Float(FloatKind::Single),
            ("DF", TypeKind::Float(_)) => TypeKind::Float(FloatKind::Double),
            ("XF", TypeKind::Float(_)) => TypeKind::Float(FloatKind::Extended),
            ("TF", _) => TypeKind::Opaque { name: "a 128-bit float", size: 16, alignment: 16 },
            ("TC", _) => TypeKind::Opaque { name: "a complex number", size: 32, alignment: 16 },
            _ => return self.tree.types.unsupported(format!("the machine mode `{mode}`")),
        };
        Type { kind, ..ty }
    }
}

/// Promises belong to the type of a function, also where a pointer to one is declared.
fn with_promises(ty: Type, promises: &Promises) -> Type {
    let kind = match &ty.kind {
        _ if *promises == Promises::default() => return ty,
        TypeKind::Function(signature) => {
            let mut signature = (**signature).clone();
            signature.promises.add(promises);
            TypeKind::Function(Rc::new(signature))
        }
        TypeKind::Pointer(pointee) => TypeKind::Pointer(Rc::new(with_promises((**pointee).clone(), promises))),
        _ => return ty,
    };
    Type { kind, ..ty }
}

/// Whether the loader runs what the section holds, though nothing in the program refers to it.
pub(super) fn runs_unasked(section: &str) -> bool {
    let tables = [".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"];
    matches!(section, ".init" | ".fini" | ".interp" | ".dynamic") || tables.iter().any(|stem| is_part_of(section, stem))
}

/// The linker puts `.data.x` into `.data`.
fn is_part_of(section: &str, whole: &str) -> bool {
    section.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
