//! Models of the C library, written in C. A model is read only when a program can reach it.
//!
//! In the C files a definition starts at the left margin, and its other lines are indented or close a brace. In
//! `math.c` each stands for three: `real` is `float`, `double` or `long double`, and `$` that type's suffix.

mod formats;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use formats::{BadFormat, Conversion, Count, Piece, Printer, Rest, Sink, pieces, printer, scanned};

use crate::kernel::program::FloatKind;

/// The header for users' programs, and its text.
pub(crate) const HEADER_NAME: &str = "mc.h";
pub(crate) const HEADER: &str = include_str!("mc.h");

/// The models that the lowering calls of its own accord.
pub(super) const ARGUMENTS: &str = "__mc_arguments";
pub(crate) const MAKE_ARGUMENT: &str = "__mc_make_argument";
pub(super) const MAKE_ALL_ARGUMENTS: &str = "__mc_make_all_arguments";
pub(super) const SORT_INTEGERS: &str = "__mc_qsort_integers";
pub(super) const OUT_OF_MEMORY: &str = "__mc_out_of_memory";
pub(super) const ASSEMBLY: &str = "__mc_instructions";
pub(super) const ASSEMBLY_OUTPUT: &str = "__mc_assembly_output";
pub(crate) const ERRNO: &str = "__mc_errno";

/// The variables of a `longjmp` under way: the mark of the call that it goes to, the `setjmp` there, and its result.
pub(super) const JUMP: [&str; 3] = ["__mc_jump_frame", "__mc_jump_site", "__mc_jump_value"];
pub(super) const JUMPERS: [&str; 2] = ["__mc_longjmp", "pthread_exit"];

/// The primitive that makes a thread, the model that the thread runs, and the one that calls the program's function.
pub(super) const SPAWN: &str = "__mc_spawn";
pub(super) const RUN_THREAD: &str = "__mc_run_thread";
pub(super) const START_THREAD: &str = "__mc_start_thread";
/// The variable in which each thread has its own number.
pub(crate) const THREAD_NUMBER: &str = "__mc_self";

/// The byte that a function under contract may not write, and the one whose object it may not free.
pub(super) const WATCHED: [&str; 2] = ["__mc_unassignable", "__mc_unfreeable"];

pub(crate) const ALLOCATE: &str = "__VERIFIER_allocate";

/// The models that a program links if it reads `errno`, and if it reads a stream's indicators.
pub(super) const ERRNO_LOCATION: &str = "__errno_location";
pub(super) const INDICATORS: &str = "__mc_indicators";

/// What `lower/printing.rs` calls for any output, and to make text. The first of the latter reads any format.
const PRINTING: [&str; 6] =
    ["strlen", "strnlen", "__mc_use", "__mc_use_standard", "__mc_outcome", "__mc_print_outcome"];
const FORMATTING: [&str; 9] = [
    "__mc_format_these",
    "__mc_begin_text",
    "__mc_end_text",
    "__mc_put_bytes",
    "__mc_put_string",
    "__mc_put_character",
    "__mc_put_integer",
    "__mc_put_any",
    "__mc_put_double",
];

const FILES: [&str; 18] = [
    include_str!("primitives.c"),
    include_str!("builtins.c"),
    include_str!("string.c"),
    include_str!("stdlib.c"),
    include_str!("streams.c"),
    include_str!("formats.c"),
    include_str!("ctype.c"),
    include_str!("math.c"),
    include_str!("posix.c"),
    include_str!("errors.c"),
    include_str!("time.c"),
    include_str!("scanning.c"),
    include_str!("options.c"),
    include_str!("wide.c"),
    include_str!("threads.c"),
    include_str!("locks.c"),
    include_str!("c11_threads.c"),
    include_str!("cprover.c"),
];
const STREAM_FUNCTIONS: [&str; 14] = [
    "clearerr", "feof", "ferror", "fflush", "fgetc", "fgets", "fputc", "fputs", "fread", "fwrite", "getc", "getchar",
    "putc", "putchar",
];
const PRELUDE: &str = "typedef unsigned long size_t; typedef struct { int quot, rem; } div_t; typedef struct { long quot, rem; } ldiv_t; \
    typedef struct { long long quot, rem; } lldiv_t;\n";
const FLOATS: [(&str, &str, FloatKind); 3] =
    [("", "double", FloatKind::Double), ("f", "float", FloatKind::Single), ("l", "long double", FloatKind::Extended)];

static DEFINITIONS: LazyLock<FxHashMap<&str, &str>> =
    LazyLock::new(|| FILES.into_iter().flat_map(definitions).collect());
static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    include_str!("known.txt").lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
});

fn definitions(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let starts_item = |&start: &usize| !file[start..].starts_with([' ', '}', '\n']);
    let mut starts = file.match_indices('\n').map(|(newline, _)| newline + 1).filter(starts_item).peekable();
    let items = std::iter::from_fn(move || Some(&file[starts.next()?..*starts.peek()?]));
    items.filter(|item| !item.starts_with('/')).filter_map(|item| {
        let head = item[..item.find(['(', '[', '=', ';'])?].trim_end();
        Some((head.rsplit([' ', '*']).next()?, item))
    })
}

/// The name under which the library knows a function. Most built-in ones are the ordinary ones, and with one
/// thread so are those that take no lock.
pub(super) fn canonical(name: &str) -> &str {
    let name = name.strip_prefix("__builtin_").filter(|_| !DEFINITIONS.contains_key(name)).unwrap_or(name);
    name.strip_suffix("_unlocked").filter(|stem| STREAM_FUNCTIONS.contains(stem)).unwrap_or(name)
}

/// The function of the C library that a call of the model is a call of.
pub(crate) fn stands_for(model: &str) -> Option<&str> {
    match model.strip_prefix("__mc_") {
        _ if model == SORT_INTEGERS => Some("qsort"),
        Some(helper) => helper.strip_prefix("unchecked_"),
        None => Some(model).filter(|_| model != ERRNO_LOCATION),
    }
}

/// The models that the lowering of a primitive may call.
pub(super) fn helpers(primitive: &str) -> &'static [&'static str] {
    match printer(primitive) {
        Some(_) => &PRINTING,
        None if matches!(primitive, "malloc" | "calloc" | "__mc_allocation_fails") => &[OUT_OF_MEMORY],
        None if primitive == SPAWN => &[RUN_THREAD],
        None => &[],
    }
}

pub(super) fn format_helpers(is_literal: bool) -> &'static [&'static str] {
    &FORMATTING[usize::from(is_literal)..]
}

/// A translation unit that defines or declares the name.
pub(super) fn source(name: &str) -> Option<String> {
    let plain = DEFINITIONS.get(name).map(|definition| format!("{PRELUDE}{definition}"));
    plain.or_else(|| {
        FLOATS.into_iter().find_map(|(suffix, ty, _)| {
            let template = DEFINITIONS.get(format!("{}$", name.strip_suffix(suffix)?).as_str())?;
            Some(format!("typedef {ty} real;\n{}", template.replace('$', suffix)))
        })
    })
}

pub(super) fn float_of_suffix(suffix: &str) -> Option<FloatKind> {
    FLOATS.into_iter().find(|float| float.0 == suffix).map(|float| float.2)
}

pub(super) fn suffix_of_float(kind: FloatKind) -> &'static str {
    FLOATS.into_iter().find(|float| float.2 == kind).map_or("", |float| float.0)
}

/// Whether the object is one that the program and the library both use.
pub(super) fn is_shared(name: &str) -> bool {
    matches!(name, "optarg" | "optind" | "opterr" | "optopt")
}

pub(super) fn is_setjmp(name: &str) -> bool {
    canonical(name).trim_start_matches('_').trim_start_matches("sig") == "setjmp"
}

/// Whether a `longjmp` can come out of the model: it makes one, or calls the program back.
pub(super) fn may_jump(model: &str) -> bool {
    ["longjmp", "sort", "bsearch", "__mc_compare_pairs", "_once", "pthread_exit", "thrd_exit"]
        .iter()
        .any(|part| model.contains(part))
}

/// Whether each thread has its own copy of the library's object: `errno`, and the state of a call under way.
pub(super) fn is_thread_local(name: &str) -> bool {
    const FORMATS: [&str; 8] = ["out", "room", "length", "clearance", "cursor", "taken", "named", "scanned"];
    const THREADS: [&str; 3] = ["self", "exit_value", "key_values"];
    name == ERRNO
        || JUMP.contains(&name)
        || name.strip_prefix("__mc_").is_some_and(|name| FORMATS.contains(&name) || THREADS.contains(&name))
}

/// Whether no other thread interrupts the function. The real library guards the state of these models with a lock.
pub(super) fn is_atomic(name: &str, is_model: bool) -> bool {
    const STREAMS: [&str; 8] = [
        "__mc_use",
        "__mc_use_standard",
        "__mc_outcome",
        "__mc_end_input",
        "__mc_indicators",
        "clearerr",
        "fclose",
        "fileno",
    ];
    name.starts_with("__VERIFIER_atomic_")
        || (is_model && (STREAMS.contains(&name) || [MAKE_ARGUMENT, "atexit"].contains(&name)))
}

/// Whether the function returns any value of its declared type.
pub(super) fn is_nondet(name: &str) -> bool {
    name.strip_prefix("__VERIFIER_nondet_").is_some_and(|ty| ty != "memory") || name.starts_with("nondet_")
}

/// Whether the name is one that verifiers know and glibc does not define.
pub(super) fn is_for_verification(name: &str) -> bool {
    const IN_GLIBC: [&str; 3] = ["__assert", "__assert_fail", "__assert_perror_fail"];
    name.starts_with("__VERIFIER_")
        || name == "reach_error"
        || (is_failed_assertion(name) && !IN_GLIBC.contains(&name))
        || is_assertion(name)
        || is_assumption(name)
}

/// Whether the function asserts its first argument.
pub(crate) fn is_assertion(name: &str) -> bool {
    matches!(name, "assert" | "__VERIFIER_assert" | "__CPROVER_assert" | "__ESBMC_assert" | "klee_assert")
}

/// Whether the function's last argument is the number of bytes that it accesses through each of its pointers.
pub(super) fn takes_blocks(name: &str) -> bool {
    ["memcpy", "mempcpy", "memmove", "memset", "memcmp", "bcmp", "bcopy", "bzero", "explicit_bzero"].contains(&name)
}

/// Whether the function assumes its argument.
pub(crate) fn is_assumption(name: &str) -> bool {
    matches!(name, "__VERIFIER_assume" | "__CPROVER_assume" | "__ESBMC_assume" | "klee_assume")
}

/// Whether a C library's `assert` calls the function when it fails.
pub(crate) fn is_failed_assertion(name: &str) -> bool {
    (name.starts_with("__assert") && DEFINITIONS.contains_key(name))
        || matches!(name, "_assert" | "_wassert" | "__aeabi_assert")
}

pub(super) fn supplies(name: &str) -> bool {
    source(name).is_some() || has_known_effects(name)
}

/// Whether a call of the function, if it has no body, changes no object that exists.
pub(super) fn writes_nothing(name: &str) -> bool {
    is_nondet(name) || matches!(name, "malloc" | "calloc" | "alloca")
}

/// Whether the name is a library's, so that no function of that name may be taken as harmless.
pub(super) fn has_known_effects(name: &str) -> bool {
    let name =
        ["__isoc99_", "__isoc23_", "_IO_", "__"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let stems = [
        name,
        name.trim_end_matches("_chk"),
        name.trim_end_matches("64"),
        name.trim_end_matches("_unlocked"),
        name.trim_end_matches("_r"),
    ];
    let families = name.char_indices().map(|(at, first)| format!("{}*", &name[..at + first.len_utf8()]));
    let floats = FLOATS.iter().filter_map(|(suffix, ..)| Some(format!("{}$", name.strip_suffix(suffix)?)));
    stems.iter().any(|stem| KNOWN.contains(stem)) || families.chain(floats).any(|pattern| KNOWN.contains(&*pattern))
}

/// Every name that has a model.
#[cfg(test)]
pub(super) fn names() -> impl Iterator<Item = String> {
    DEFINITIONS.keys().flat_map(|name| FLOATS.map(|(suffix, ..)| name.replace('$', suffix)))
}
