//! The comment that begins a harness: the command that builds and runs it, and what that cannot show.

use std::path::Path;

use itertools::Itertools;

use crate::kernel::frontend::{FrontendOptions, HEADER_NAME};
use crate::kernel::passes::Fault;
use crate::kernel::program::{FileId, Program};
use crate::task::{DataModel, Label};

const ADDRESS: &str = "-fwrapv -fsanitize=address -static-libasan";
const UNDEFINED: &str = "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover -static-libasan";

/// How a harness and its program are compiled.
#[derive(Clone, Copy)]
pub(crate) struct Build<'a> {
    pub options: &'a FrontendOptions,
    /// The output folder, which has the harness and `mc.h`.
    pub folder: &'a Path,
    /// The harness's file, without `.c`.
    pub name: &'a str,
}

/// What makes a fault visible.
pub(in crate::witness::write) struct Detector {
    flags: &'static str,
    runner: &'static str,
    /// Further flags for the program's files, which are then compiled apart.
    pub hooks: &'static str,
    /// What goes wrong, if nothing has a check for it.
    unchecked: Option<&'static str>,
}

impl Detector {
    /// The hooks take the place of ThreadSanitizer, which gcc does not combine with AddressSanitizer.
    pub fn allows_hooks(&self) -> bool {
        !self.flags.contains("address") && !self.flags.contains("thread")
    }

    pub fn of(label: Label, fault: Option<&Fault>) -> Self {
        let sanitizer = |flags| Self { flags, runner: "", hooks: "", unchecked: None };
        let none = |what| Self { unchecked: Some(what), ..sanitizer(UNDEFINED) };
        let valgrind = |runner| Self { runner, ..sanitizer("-fwrapv") };
        match (label, fault) {
            (_, Some(Fault::Label(_))) => none("reaching a label"),
            (_, Some(Fault::Arithmetic(_))) => none("a pointer that leaves its object and is not accessed"),
            (_, Some(Fault::Overrun { .. })) => none("an access that leaves an array and stays within its object"),
            (_, Some(Fault::Index { .. })) => {
                sanitizer("-fwrapv -fsanitize=address,bounds-strict -fno-sanitize-recover -static-libasan")
            }
            (_, Some(Fault::Unrelated(_))) => Self {
                runner: "ASAN_OPTIONS=detect_invalid_pointer_pairs=2 ",
                ..sanitizer("-fwrapv -fsanitize=address,pointer-compare,pointer-subtract -static-libasan")
            },
            (
                Label::UnreachCall
                | Label::UnreachLabel
                | Label::Assertion
                | Label::Abort
                | Label::Termination
                | Label::NoDeadlock,
                _,
            ) => sanitizer("-fwrapv"),
            (Label::Contract, _) => none("a contract"),
            (Label::UnsignedOverflow | Label::LossyConversion | Label::FloatOverflow, _) => none("defined behaviour"),
            (Label::Initialised, _) => valgrind("valgrind -q --error-exitcode=1 "),
            (Label::ValidMemtrack | Label::ValidMemcleanup, _) => valgrind(
                "valgrind -q --error-exitcode=1 --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all ",
            ),
            (Label::ValidCall | Label::UndefinedBehaviour, Some(Fault::Described(what))) if !has_sanitizer(what) => {
                none("this kind of undefined behaviour")
            }
            (
                Label::ValidPointer
                | Label::Alignment
                | Label::ValidConversion
                | Label::ValidCall
                | Label::UndefinedBehaviour,
                _,
            ) => sanitizer(UNDEFINED),
            (Label::NoOverflow, _) => sanitizer("-fsanitize=signed-integer-overflow,shift-base -fno-sanitize-recover"),
            (Label::DivisionByZero, _) => sanitizer("-fwrapv -fsanitize=integer-divide-by-zero -fno-sanitize-recover"),
            (Label::ValidShift, _) => sanitizer("-fwrapv -fsanitize=shift-exponent -fno-sanitize-recover"),
            (Label::NoDataRace, _) => {
                Self { runner: "TSAN_OPTIONS=halt_on_error=1 setarch -R ", ..sanitizer("-fwrapv -fsanitize=thread") }
            }
            (Label::ValidDeref | Label::ValidFree | Label::Invariant, _) => sanitizer(ADDRESS),
        }
    }
}

/// Of the faults that only their text tells apart, whether gcc's sanitizers check this one.
fn has_sanitizer(fault: &str) -> bool {
    const CHECKED: [&str; 7] = [
        "a null pointer as",
        "memcpy",
        "__builtin_unreachable",
        "variable-length array",
        "__builtin_c",
        "aligned_alloc",
        "strcpy",
    ];
    CHECKED.iter().any(|words| fault.contains(words))
}

impl Build<'_> {
    /// `included` are the files that the harness includes, and `wrapped` the functions that it stands in for.
    pub(in crate::witness::write) fn comment(
        &self,
        program: &Program,
        (files, included): (&[FileId], &[FileId]),
        (label, detector): (Label, Detector),
        wrapped: &[String],
        remarks: Vec<String>,
    ) -> String {
        let unchecked = detector
            .unchecked
            .map(|what| format!("No sanitizer has a check for {what}, so the run may end without a message."));
        let lines = [
            match label {
                Label::Termination => "Makes the program run for ever. In the folder where mc ran:".into(),
                _ => format!("Makes the program violate {label}. In the folder where mc ran:"),
            },
            format!("  {}", self.command(program, files, included, &detector, wrapped)),
        ];
        // A file's name must not end the comment.
        let line = |text: String| {
            format!(" * {}\n", text.replace(char::is_control, " ").replace("*/", "*''/").replace("/*", "/''*"))
        };
        format!("/*\n{} */\n", lines.into_iter().chain(unchecked).chain(remarks).map(line).join(""))
    }

    fn command(
        &self,
        program: &Program,
        files: &[FileId],
        included: &[FileId],
        detector: &Detector,
        wrapped: &[String],
    ) -> String {
        let path = |suffix: &str| word(&self.folder.join(format!("{}{suffix}", self.name)).to_string_lossy());
        let options = [
            // ThreadSanitizer exists only for 64 bits.
            (
                "-m32 -msse2 -mfpmath=sse".to_owned(),
                program.machine.data_model == DataModel::Ilp32 && !detector.flags.contains("thread"),
            ),
            ("-pthread".into(), program.has_threads),
            ("-funsigned-char".into(), program.machine.unsigned_char),
            ("-fshort-enums".into(), program.machine.short_enums),
            (
                "-malign-double".into(),
                program.machine.data_model == DataModel::Ilp32 && program.machine.largest_alignment() > 4,
            ),
            (format!("-fpack-struct={}", program.machine.pack.unwrap_or(0)), program.machine.pack.is_some()),
            ("-iquote .".into(), !included.is_empty() || program.entry_harness().is_some()),
            (format!("-I {}", word(&self.folder.to_string_lossy())), includes_header(program)),
        ];
        let options: String = options.into_iter().filter(|option| option.1).map(|(option, _)| option + " ").collect();
        let gcc = format!("gcc -g -w -std=gnu17 -fno-builtin {options}{}", detector.flags);
        let flags = |file: &FileId| -> String {
            let flags = self.options.flags_of(Path::new(&program.files[*file].name));
            flags.iter().map(|flag| format!(" {}", shlex::try_quote(flag).unwrap_or_default())).collect()
        };
        // A file with flags is compiled apart, since its macros and its standard are not for the harness.
        let (mut steps, mut sources) = (Vec::new(), Vec::new());
        for (number, file) in (1..).zip(files) {
            let (name, entry) = (&*program.files[*file].name, self.folder.join(super::ENTRY_NAME));
            let name = if program.entry_harness().is_some_and(|(_, continued)| continued == name) {
                entry.to_string_lossy()
            } else {
                name.into()
            };
            let (source, flags, object) = (word(&name), flags(file) + detector.hooks, path(&format!(".{number}.o")));
            steps.extend((!flags.is_empty()).then(|| format!("{gcc}{flags} -c {source} -o {object}")));
            sources.push(if flags.is_empty() { source } else { object });
        }
        let own_flags = included.first().map(flags).unwrap_or_default();
        let wraps = wrapped.iter().map(|function| format!(",--wrap={function}")).join("");
        let wraps = if wraps.is_empty() { wraps } else { format!(" -Wl{wraps}") };
        sources.push(path(".c"));
        steps.push(format!("{gcc}{own_flags} {}{wraps} -lm -o {}", sources.join(" "), path("")));
        steps.push(format!("{}{} </dev/null", detector.runner, path("")));
        steps.join(" && ")
    }
}

pub(crate) fn includes_header(program: &Program) -> bool {
    program.entry_harness().is_some() || program.files.iter().any(|file| file.name == HEADER_NAME)
}

/// A path as one word of a shell's command, which no program takes for an option or a file of options.
fn word(path: &str) -> String {
    let path = if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() };
    shlex::try_quote(&path).unwrap_or_default().into_owned()
}
