//! `printf` and its kin. A literal format is checked against its arguments here, and costs a run no loop.

use super::Lowering;
use super::build::{self, cast, literal};
use super::calls::{Argument, CallSite, Value};
use crate::cfa::{BinaryOp, Choice, Expr, FloatKind, Op, Ty};
use crate::frontend::library::{self, BadFormat, Conversion, Count, Piece, Printer, Rest, Sink};
use crate::frontend::syntax::Extent;
use crate::frontend::types::Type;
use crate::task::Label;

const INT: Ty = Ty::Int { bits: 32, signed: true };

/// A call that prints.
struct Printing<'a, 't> {
    name: &'a str,
    sink: Sink,
    format: Expr,
    /// The arguments after the format.
    rest: &'a [Argument<'t>],
    /// Whether the text is stored or its length is used. Otherwise the arguments are only read.
    makes_text: bool,
    at: Extent,
}

impl<'t> Lowering<'t> {
    /// `fixed` has the arguments that the function declares.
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
        self.emit(Op::Skip, at);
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
                _ => (literal(0, Ty::Pointer), int(0)),
            };
            self.helper("__mc_begin_text", [out, room], at);
        }
        let printing = Printing { name, sink, format: fixed[text].clone(), rest: &rest, makes_text, at };
        match literal_text {
            Some(format) if is_literal => self.print_literal(format, &printing),
            _ if is_read => self.print_any(fixed.get(text + 1), &printing),
            _ => self.print_unread(printer, literal_text, &printing),
        }

        let length = makes_text.then(|| {
            let length = self.temporaries(&Type::int());
            self.call_helper("__mc_end_text", &CallSite::new([], Some((length.clone(), Type::int())), at));
            self.read(&length, INT)
        });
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

    fn print_any(&mut self, list: Option<&Expr>, printing: &Printing<'_, 't>) {
        let (format, makes_text) = (printing.format.clone(), int(printing.makes_text.into()));
        match list {
            Some(list) => self.helper("__mc_format", [format, list.clone(), makes_text], printing.at),
            None => {
                let mut site = CallSite::new([format, makes_text], None, printing.at);
                site.arguments.extend_from_slice(printing.rest);
                self.call_helper("__mc_format_these", &site);
            }
        }
    }

    fn print_literal(&mut self, format: &[u8], printing: &Printing) {
        let pieces = match library::pieces(format, self.program.machine) {
            Ok(pieces) => pieces,
            Err(BadFormat::Invalid(what)) => return self.misprint(what, printing),
            Err(BadFormat::Unsupported(text)) => {
                return self.unsupported(format!("`{text}` in the format of `{}`", printing.name), printing.at);
            }
        };
        for piece in pieces {
            match piece {
                Piece::Text(range) if printing.makes_text => {
                    let start = self.target.advance(printing.format.clone(), range.start as u64);
                    self.helper("__mc_put_bytes", [start, self.target.size(range.len() as u64)], printing.at);
                }
                Piece::Text(_) => {}
                Piece::Conversion(conversion) => drop(self.convert(&conversion, printing)),
            }
        }
    }

    /// `None` if an argument is missing or cannot be read as its type.
    fn convert(&mut self, conversion: &Conversion, printing: &Printing) -> Option<()> {
        let at = printing.at;
        let mut count = |count| match count {
            Count::Fixed(count) => Some(int(count as i32)),
            Count::Argument(index) => self.printed_argument(index, INT, conversion, printing),
        };
        let (width, precision) = (count(conversion.width)?, conversion.precision.map_or(Some(int(-1)), count)?);
        let value = match conversion.argument {
            Some((index, ty)) => self.printed_argument(index, ty, conversion, printing)?,
            None => int(0),
        };
        // `sprintf` only copies a character.
        let is_copied = conversion.kind == b'c' && printing.sink == Sink::Buffer;
        for part in [&width, &precision].into_iter().chain((conversion.kind != b's' && !is_copied).then_some(&value)) {
            if build::bits_of(part).is_none() {
                self.output(part.clone(), at);
            }
        }
        let [flags, kind, bytes] = [conversion.flags, conversion.kind, conversion.bytes].map(|byte| int(byte.into()));
        let source = conversion.argument.and_then(|(index, _)| printing.rest[index].source);
        match (conversion.kind, value.ty) {
            (b's', _) if printing.makes_text => self.helper("__mc_put_string", [flags, width, precision, value], at),
            (b's', _) if source.is_some_and(|source| self.tree.text(source).is_some()) => {}
            (b's', _) if conversion.precision.is_none() => self.helper("strlen", [value], at),
            // A negative precision becomes larger than any object.
            (b's', _) => self.helper("strnlen", [value, precision], at),
            _ if !printing.makes_text => {}
            (b'c', _) => self.helper("__mc_put_character", [flags, width, value], at),
            (b'm', _) | (_, Ty::Pointer | Ty::Float(_)) => {
                let is_long = int((value.ty == Ty::Float(FloatKind::Extended)).into());
                self.helper("__mc_put_any", [width, precision, kind, is_long], at)
            }
            _ => self.helper("__mc_put_integer", [flags, width, precision, kind, bytes, value], at),
        }
        Some(())
    }

    /// An integer of the wrong width is undefined too, but a proof that ignores that can go on with it.
    fn printed_argument(&mut self, index: usize, ty: Ty, conversion: &Conversion, printing: &Printing) -> Option<Expr> {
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
                (cast(value.clone(), ty), bits.next_power_of_two() == wanted)
            }
            (Value::Scalar(value), _) if value.ty == ty => (value.clone(), !(ty == Ty::Pointer && is_no_text)),
            _ => {
                self.misprint(what, printing);
                return None;
            }
        };
        self.require(Label::ValidCall, what, literal((!fits).into(), Ty::BOOL), printing.at);
        Some(value)
    }

    fn misprint(&mut self, what: String, printing: &Printing) {
        self.require(Label::ValidCall, what.clone(), literal(1, Ty::BOOL), printing.at);
        if printing.makes_text {
            self.unsupported(what, printing.at);
        }
    }

    /// Checks what the arguments after a literal format of `scanf` point to. The model checks the rest.
    pub(super) fn check_scanned(&mut self, name: &str, arguments: &[Argument], at: Extent) {
        let Some(format) = arguments.first().and_then(|format| self.tree.text(format.source?)) else { return };
        for ((text, wanted), argument) in
            library::scanned(format, self.program.machine).into_iter().zip(&arguments[1..])
        {
            let fits = match (argument.source.and_then(|source| source.ty.pointee()?.scalar()), wanted) {
                (Some(Ty::Int { bits, .. }), Ty::Int { bits: wanted, .. }) => bits == wanted,
                (given, _) => given.is_none_or(|given| given == wanted),
            };
            let what = format!("`{text}` in the format of {name}, whose argument points to another type");
            self.require(Label::ValidCall, what, literal((!fits).into(), Ty::BOOL), at);
        }
    }

    fn helper<const N: usize>(&mut self, name: &str, arguments: [Expr; N], at: Extent) {
        self.call_helper(name, &CallSite::new(arguments, None, at));
    }
}

fn int(value: i32) -> Expr {
    literal((value as u32).into(), INT)
}
