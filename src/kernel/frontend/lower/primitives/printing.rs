//! `printf` and its kin. A literal format is checked against its arguments here, and costs a run no loop.

use crate::kernel::frontend::library::{self, BadFormat, Conversion, Count, Piece, Printer, Rest, Sink};
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::calls::{Argument, CallSite, Value};
use crate::kernel::frontend::lower::expressions::places::Lvalue;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::Duration;
use crate::kernel::frontend::types::{Type, TypeKind};
use crate::kernel::program::build::{self, cast, literal};
use crate::kernel::program::{BinaryOp, Choice, Expr, FloatKind, Mark, Op, Ty};
use crate::task::Label;

const INT: Ty = Ty::Int { bits: 32, signed: true };

/// A call that prints.
struct Printing<'a, 't> {
    name: &'a str,
    sink: Sink,
    format: Expr,
    /// The arguments after the format.
    rest: &'a [Argument<'t>],
    /// The `va_list` that has them instead.
    list: Option<&'a Expr>,
    /// Whether the text is stored or its length is used. Otherwise the arguments are only read.
    makes_text: bool,
    at: Extent,
}

impl<'t> Lowering<'t> {
    /// Lowers a call of `printf` or its kin. `fixed` holds the arguments that the function declares.
    pub(super) fn print(&mut self, name: &str, printer: Printer, fixed: Vec<Expr>, site: &CallSite<'t>) {
        let (Printer { sink, text, .. }, at) = (printer, site.at);
        let mut settle = |value: Expr| {
            let value = if sink == Sink::Buffer { self.pinned(value, at) } else { value };
            self.simple(value, at)
        };
        let fixed: Vec<Expr> = fixed.into_iter().map(&mut settle).collect();
        let mut rest = site.arguments[fixed.len()..].to_vec();
        for argument in &mut rest {
            if let Value::Scalar(value) = &mut argument.value {
                *value = settle(value.clone());
            }
        }
        self.discard_arguments(&rest, at);
        self.emit(Op::Mark(Mark::LibraryCall { function: name.into(), arguments: fixed.clone() }), at);
        match sink {
            Sink::Stdout if self.links("fclose") => self.helper("__mc_use_standard", [int(2)], at),
            Sink::Stream(index) => self.helper("__mc_use", [fixed[index].clone()], at),
            Sink::Descriptor => self.output(fixed[0].clone(), at),
            Sink::Stdout | Sink::Buffer => {}
        }

        let literal_text = site.arguments[text].source.and_then(|text| self.tree.text(text));
        let is_literal = literal_text.is_some() && printer.rest == Rest::Arguments;
        let is_read = printer.rest != Rest::Nothing && (is_literal || sink == Sink::Buffer || self.is_strict());
        let makes_text = is_read && (sink == Sink::Buffer || site.result.is_some());
        if makes_text {
            let (out, room) = match (sink, text) {
                (Sink::Buffer, 1) => (fixed[0].clone(), int(-1)),
                (Sink::Buffer, _) => (fixed[0].clone(), fixed[1].clone()),
                _ => (literal(Ty::Pointer, 0), int(0)),
            };
            self.helper("__mc_begin_text", [out, room], at);
        }
        let printing = Printing {
            name,
            sink,
            format: fixed[text].clone(),
            rest: &rest,
            list: fixed.get(text + 1),
            makes_text,
            at,
        };
        match literal_text {
            Some(format) if is_literal => self.print_literal(format, &printing),
            _ if is_read => self.print_any(&printing),
            _ => self.print_unread(printer, literal_text, &printing),
        }

        let length = makes_text.then(|| self.helper_value("__mc_end_text", [], &Type::int(), at));
        match length {
            Some(length) if sink == Sink::Buffer => self.deliver(site, length),
            _ if self.sees_failure(site) => self.finish_output(name, printer, &fixed, length, site),
            _ => {}
        }
    }

    /// The output fails, or else gives its length. For `puts` and `fputs` any number that is not negative will do.
    fn finish_output(
        &mut self,
        name: &str,
        printer: Printer,
        fixed: &[Expr],
        length: Option<Expr>,
        site: &CallSite<'t>,
    ) {
        let (target, at) = (self.temporary(Ty::BOOL), site.at);
        self.emit(Op::Havoc { target, choice: Choice::Library(name.into()) }, at);
        let fails = self.variable(target);
        match printer.sink {
            Sink::Stdout => self.helper("__mc_print_outcome", [fails.clone()], at),
            Sink::Stream(index) => self.helper("__mc_outcome", [fails.clone(), fixed[index].clone()], at),
            Sink::Descriptor | Sink::Buffer => self.helper("__mc_outcome", [fails.clone(), int(0)], at),
        }
        if site.result.is_none() {
            return;
        }
        let [after] = self.locations();
        self.when(fails, at, Some(after), |this| this.deliver(site, int(-1)));
        let length = length.unwrap_or_else(|| {
            let target = self.temporary(build::unsigned(32));
            let choose = if printer.rest == Rest::Nothing { Choice::Library } else { Choice::Approximation };
            self.emit(Op::Havoc { target, choice: choose(name.into()) }, at);
            build::with(BinaryOp::ShiftRight, self.variable(target), 1)
        });
        self.deliver(site, length);
        self.graph.enter(after);
    }

    /// A string that is no format, or under the competition's rules a format that only a loop could read.
    fn print_unread(&mut self, printer: Printer, literal_text: Option<&[u8]>, printing: &Printing) {
        if printer.rest != Rest::Nothing {
            self.assume_that(
                "formats that are not literals, or take a va_list, hold no %n and fit their arguments".into(),
            );
        }
        if literal_text.is_none() {
            self.helper("strlen", [printing.format.clone()], printing.at);
        }
    }

    /// Tests for each literal that may be the format, and else reads it in a loop.
    fn print_any(&mut self, printing: &Printing<'_, 't>) {
        let (format, at, [after]) = (printing.format.clone(), printing.at, self.locations());
        self.variable_formats.push((at.start, format.clone()));
        for object in self.literal_formats.get(&at.start).cloned().unwrap_or_default() {
            let tree = self.tree;
            if let (Duration::Text(text), Lvalue::Memory(address)) = (&tree.objects[object].duration, self.home(object))
            {
                let is_format = build::binary(BinaryOp::Equal, format.clone(), address);
                self.when(is_format, at, Some(after), |this| this.print_literal(text, printing));
            }
        }
        let makes_text = int(printing.makes_text.into());
        match printing.list {
            Some(list) => self.helper("__mc_format", [format, list.clone(), makes_text], at),
            None => {
                let mut site = CallSite::new([format, makes_text], None, at);
                site.arguments.extend_from_slice(printing.rest);
                self.call_helper("__mc_format_these", &site);
            }
        }
        self.graph.enter(after);
    }

    fn print_literal(&mut self, format: &[u8], printing: &Printing) {
        let pieces = match library::pieces(format, self.program.machine) {
            Ok(pieces) => pieces,
            Err(BadFormat::Invalid(what)) => return self.misprint(what, printing),
            Err(BadFormat::Unsupported(text)) => {
                return self.unsupported(format!("`{text}` in the format of `{}`", printing.name), printing.at);
            }
        };
        // The argument list is read before any string, so that the invariant of a string's loop need not describe the
        // list.
        let mut operands = Vec::new();
        for piece in &pieces {
            operands.push(if let Piece::Conversion(conversion) = piece {
                self.printed_operands(conversion, printing)
            } else {
                None
            });
        }
        if let Some(list) = printing.list {
            self.helper("__mc_spend", [list.clone()], printing.at);
        }
        for (piece, operands) in pieces.into_iter().zip(operands) {
            match (piece, operands) {
                (Piece::Text(range), _) if printing.makes_text => {
                    let start = self.target.advance(printing.format.clone(), range.start as u64);
                    self.helper("__mc_put_bytes", [start, self.target.size(range.len() as u64)], printing.at);
                }
                (Piece::Conversion(conversion), Some(operands)) => self.convert(&conversion, operands, printing),
                _ => {}
            }
        }
    }

    /// The width, the precision and the value. `None` if an argument is missing or cannot be read as its type.
    fn printed_operands(&mut self, conversion: &Conversion, printing: &Printing) -> Option<[Expr; 3]> {
        let mut count = |count| match count {
            Count::Fixed(count) => Some(int(count as i32)),
            Count::Argument(index) => self.printed_argument(index, INT, conversion, printing),
        };
        let (width, precision) = (count(conversion.width)?, conversion.precision.map_or(Some(int(-1)), count)?);
        let value = match conversion.argument {
            Some((index, ty)) => self.printed_argument(index, ty, conversion, printing)?,
            None => int(0),
        };
        Some([width, precision, value])
    }

    fn convert(&mut self, conversion: &Conversion, [width, precision, value]: [Expr; 3], printing: &Printing) {
        let at = printing.at;
        // `sprintf` only copies a character.
        let is_copied = conversion.kind == b'c' && printing.sink == Sink::Buffer;
        for part in [&width, &precision].into_iter().chain((conversion.kind != b's' && !is_copied).then_some(&value)) {
            if build::bits_of(part).is_none() {
                self.output(part.clone(), at);
            }
        }
        let [flags, kind, bytes] = [conversion.flags, conversion.kind, conversion.bytes].map(|byte| int(byte.into()));
        let source = conversion.argument.and_then(|(index, _)| printing.rest.get(index)?.source);
        match (conversion.kind, value.ty) {
            (b's', _) if printing.makes_text => self.helper("__mc_put_string", [flags, width, precision, value], at),
            (b's', _) if source.is_some_and(|source| self.tree.text(source).is_some()) => {}
            (b's', _) if conversion.precision.is_none() => self.helper("strlen", [value], at),
            // A negative precision becomes larger than any object.
            (b's', _) => self.helper("strnlen", [value, precision], at),
            _ if !printing.makes_text => {}
            (b'c', _) => self.helper("__mc_put_character", [flags, width, value], at),
            (b'f' | b'F', Ty::Float(FloatKind::Double)) => {
                self.helper("__mc_put_double", [flags, width, precision, kind, value], at)
            }
            (b'm', _) | (_, Ty::Pointer | Ty::Float(_)) => {
                let is_long = int((value.ty == Ty::Float(FloatKind::Extended)).into());
                self.helper("__mc_put_any", [width, precision, kind, is_long], at)
            }
            _ => self.helper("__mc_put_integer", [flags, width, precision, kind, bytes, value], at),
        }
    }

    /// An integer of the wrong width is undefined too, but a proof that ignores that can go on with it.
    fn printed_argument(&mut self, index: usize, ty: Ty, conversion: &Conversion, printing: &Printing) -> Option<Expr> {
        if let Some(list) = printing.list {
            let (helper, ty) = match ty {
                Ty::Int { bits: 64, .. } => ("__mc_long_argument", self.tree.types.integer_of_width(64, true).into()),
                Ty::Int { .. } => ("__mc_int_argument", Type::int()),
                Ty::Float(FloatKind::Extended) => {
                    ("__mc_long_double_argument", TypeKind::Float(FloatKind::Extended).into())
                }
                Ty::Float(kind) => ("__mc_double_argument", TypeKind::Float(kind).into()),
                Ty::Pointer => ("__mc_pointer_argument", Type::void().pointer()),
            };
            return Some(self.helper_value(helper, [list.clone(), int(index as i32)], &ty, printing.at));
        }
        let place = format!("`{}` in the format of {}", conversion.text, printing.name);
        let Some(argument) = printing.rest.get(index) else {
            self.misprint(format!("{place}, for which no argument is left"), printing);
            return None;
        };
        let what = format!("{place}, whose argument has another type");
        let pointee = argument.source.and_then(|source| source.ty.pointee()?.scalar());
        let is_no_text = conversion.kind == b's' && pointee.is_some_and(|ty| !matches!(ty, Ty::Int { bits: 8, .. }));
        let (value, fits) = match (&argument.value, ty) {
            (Value::Scalar(value @ Expr { ty: Ty::Int { bits, .. }, .. }), Ty::Int { bits: wanted, .. }) => {
                (cast(ty, value.clone()), bits.next_power_of_two() == wanted)
            }
            (Value::Scalar(value), _) if value.ty == ty => (value.clone(), !(ty == Ty::Pointer && is_no_text)),
            _ => {
                self.misprint(what, printing);
                return None;
            }
        };
        self.require(Label::ValidCall, what, build::from_bits(Ty::BOOL, (!fits).into()), printing.at);
        Some(value)
    }

    fn misprint(&mut self, what: String, printing: &Printing) {
        self.require(Label::ValidCall, what.clone(), literal(Ty::BOOL, 1), printing.at);
        if printing.makes_text {
            self.unsupported(what, printing.at);
        }
    }

    pub fn helper<const N: usize>(&mut self, name: &str, arguments: [Expr; N], at: Extent) {
        self.call_helper(name, &CallSite::new(arguments, None, at));
    }

    /// Calls a helper whose result is a scalar of this type, and gives that result.
    pub(super) fn helper_value<const N: usize>(
        &mut self,
        name: &str,
        arguments: [Expr; N],
        ty: &Type,
        at: Extent,
    ) -> Expr {
        let result = self.temporaries(ty);
        self.call_helper(name, &CallSite::new(arguments, Some((result.clone(), ty.clone())), at));
        self.read(&result, ty.scalar().unwrap_or(INT))
    }
}

fn int(value: i32) -> Expr {
    build::literal(INT, value.into())
}
