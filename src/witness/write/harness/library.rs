//! Stand-ins that make the library's functions, and the command line, give what they gave in the run.
//!
//! The linker's `--wrap` sends the program's own calls to them, and leaves the C library's alone.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::explain::literal::{literal, type_name};
use crate::explain::quoted;
use crate::kernel::program::{Program, Ty};
use crate::witness::trace::{Address, Block, Choices, Library, Outcome, Replay};

/// These have an effect that the run does not show, so the real one is called before its result is replaced.
const WITH_EFFECTS: [&str; 14] = [
    "printf", "fprintf", "vprintf", "vfprintf", "puts", "fputs", "putc", "fputc", "putchar", "fwrite", "perror",
    "fflush", "fclose", "close",
];
/// These have a second name for programs with 64-bit offsets.
const WITH_OFFSETS: [&str; 11] =
    ["fopen", "freopen", "tmpfile", "fseeko", "ftello", "open", "lseek", "stat", "fstat", "lstat", "mmap"];
const BYTES_PER_LINE: usize = 32;

/// `MC_REAL` passes on whatever arguments the caller gave.
const SUPPORT: &str = r#"#define MC_REAL(function) __builtin_apply((void (*)()) function, arguments, 128)
extern int *__errno_location(void);
extern void *memalign(__SIZE_TYPE__, __SIZE_TYPE__), *fmemopen(void *, __SIZE_TYPE__, const char *);

__attribute__((unused)) static void mc_put(char *to, const char *bytes, __SIZE_TYPE__ size) {
  for (__SIZE_TYPE__ i = 0; i < size; i++) to[i] = bytes ? bytes[i] : 0;
}

__attribute__((unused)) static char *mc_block(__SIZE_TYPE__ size) {
  return __builtin_memset(memalign(16, size), 0, size);
}
"#;

/// The names for `--wrap`, and the definitions.
pub(super) fn stand_ins(program: &Program, choices: &Choices) -> (Vec<String>, Vec<String>) {
    let (library, mut names, mut parts) = (&choices.library, Vec::new(), Vec::new());
    for (function, calls) in library.functions.iter().filter(|(_, calls)| !calls.replays.is_empty()) {
        let aliases = aliases(program, function);
        let text = aliases
            .iter()
            .map(|alias| format!("void __wrap_{alias}() __attribute__((alias(\"__wrap_{function}\")));\n"));
        parts.push(stand_in(library, function, &calls.replays) + &text.collect::<String>());
        names.extend([function.clone()].into_iter().chain(aliases));
    }
    if let Some(main) = command_line(program, choices) {
        parts.push(main);
        names.push("main".into());
    }
    if !parts.is_empty() {
        let blocks =
            (!library.blocks.is_empty()).then(|| format!("\nstatic char *mc_blocks[{}];\n", library.blocks.len()));
        parts.insert(0, SUPPORT.to_owned() + &blocks.unwrap_or_default());
    }
    (names, parts)
}

/// The other names under which glibc's headers or the program may call the function.
fn aliases(program: &Program, function: &str) -> Vec<String> {
    let unlocked = format!("{function}_unlocked");
    let mut sources = program.files.iter().filter(|file| !file.is_system);
    let is_mentioned = sources.any(|file| file.bytes.windows(unlocked.len()).any(|text| text == unlocked.as_bytes()));
    let names = [
        (format!("__isoc99_{function}"), function.ends_with("scanf")),
        (format!("__isoc23_{function}"), function.ends_with("scanf")),
        (format!("{function}64"), WITH_OFFSETS.contains(&function)),
        (unlocked, is_mentioned),
    ];
    names.into_iter().filter(|name| name.1).map(|name| name.0).collect()
}

fn stand_in(library: &Library, function: &str, replays: &[(std::ops::Range<u64>, Replay)]) -> String {
    let result = replays.iter().find_map(|(_, replay)| match replay.result? {
        Outcome::Plain(value) => Some(value.ty),
        Outcome::Address(_) | Outcome::Stream => Some(Ty::Pointer),
    });
    let arguments =
        replays.iter().flat_map(|(_, replay)| addresses(library, replay)).filter_map(|address| match address {
            Address::Argument { index, .. } => Some(index + 1),
            Address::Block { .. } => None,
        });
    let parameters = (0..arguments.max().unwrap_or(0)).map(|index| format!("char *a{index}")).join(", ");
    let cases = replays.iter().map(|(numbers, replay)| {
        let last = if numbers.end > numbers.start + 1 { format!(" ... {}", numbers.end - 1) } else { String::new() };
        let lines = statements(library, function, replay).into_iter().map(|line| format!("    {line}\n"));
        format!("  case {}{last}:\n{}", numbers.start, lines.collect::<String>())
    });
    format!(
        "extern void __real_{function}() __attribute__((weak));
{} __wrap_{function}({parameters}) {{
  static unsigned long long calls;
  void *arguments = __builtin_apply_args();
  switch (calls++) {{
{}  }}
  __builtin_return(MC_REAL(__real_{function}));
}}
",
        result.map_or("long".into(), type_name),
        cases.collect::<String>()
    )
}

fn addresses(library: &Library, replay: &Replay) -> Vec<Address> {
    let writes = library.writes[replay.writes.clone()].iter();
    let written = writes.flat_map(|write| write.pointers.iter().map(|pointer| pointer.1).chain([write.at]));
    let result = if let Some(Outcome::Address(address)) = replay.result { Some(address) } else { None };
    written.chain(result).chain(replay.fault).collect()
}

fn statements(library: &Library, function: &str, replay: &Replay) -> Vec<String> {
    let mut lines = Vec::from_iter(WITH_EFFECTS.contains(&function).then(|| format!("MC_REAL(__real_{function});")));
    for index in replay.blocks.clone() {
        lines.extend(block(&format!("mc_blocks[{index}]"), &library.blocks[index]));
    }
    for write in &library.writes[replay.writes.clone()] {
        let at = address(write.at);
        lines.extend((write.size > write.bytes.len() as u64).then(|| format!("mc_put({at}, 0, {});", write.size)));
        lines.extend(copies(&at, &write.bytes));
        lines.extend(
            write.pointers.iter().map(|&(offset, to)| format!("*(char **) ({at} + {offset}) = {};", address(to))),
        );
    }
    lines.extend(replay.fault.map(|at| format!("mc_put({}, 0, 1);", address(at))));
    let errno = replay.errno.map(literal).or(matches!(function, "malloc" | "calloc").then(|| "12".into()));
    lines.extend(errno.map(|value| format!("*__errno_location() = {value};")));
    let result = match replay.result {
        Some(Outcome::Plain(value)) => literal(value),
        Some(Outcome::Address(at)) => address(at),
        Some(Outcome::Stream) => "fmemopen(0, 4096, \"w+\")".into(),
        None => "0".into(),
    };
    lines.push(format!("return {result};"));
    lines
}

fn block(name: &str, block: &Block) -> Vec<String> {
    [format!("{name} = mc_block({});", block.size)].into_iter().chain(copies(name, &block.bytes)).collect()
}

fn copies(start: &str, bytes: &BTreeMap<u64, u8>) -> Vec<String> {
    let bytes = bytes.iter().map(|(&offset, &byte)| (offset, byte)).collect_vec();
    let lines = bytes.chunk_by(|a, b| a.0 + 1 == b.0).flat_map(|run| run.chunks(BYTES_PER_LINE));
    let copy = |line: &[(u64, u8)]| {
        let text = quoted(&line.iter().map(|pair| pair.1).collect_vec());
        format!("mc_put({}, {text}, {});", moved(start.into(), line[0].0 as i64), line.len())
    };
    lines.map(copy).collect()
}

fn address(address: Address) -> String {
    match address {
        Address::Argument { index, offset } => moved(format!("a{index}"), offset),
        Address::Block { index, offset } => moved(format!("mc_blocks[{index}]"), offset),
    }
}

fn moved(pointer: String, offset: i64) -> String {
    if offset == 0 { pointer } else { format!("{pointer} + {offset}") }
}

/// Each string is a block of its own, so that a sanitizer sees a read past its end.
fn command_line(program: &Program, choices: &Choices) -> Option<String> {
    let (_, arguments) = choices.entry.as_ref().filter(|(entry, _)| program.functions[*entry].name == "main")?;
    let count = literal((*arguments.first()?)?);
    let strings = choices.command_line.values().flat_map(|(index, string)| block(&format!("argv[{index}]"), string));
    Some(format!(
        "extern int __real_main(int, char **, char **) __attribute__((weak));
extern void *mc_calloc(__SIZE_TYPE__, __SIZE_TYPE__) __asm__(\"{}calloc\");
static char **argv;
int __wrap_main(int unused, char **given, char **environment) {{
  int argc = {count};
  argv = mc_calloc(argc + 1UL, sizeof *argv);
  for (int i = 0; i < argc && i < 1000000; i++) argv[i] = \"\";
{}  return __real_main(argc, argv, environment);
}}
",
        if choices.library.functions.get("calloc").is_some_and(|calls| !calls.replays.is_empty()) {
            "__real_"
        } else {
            ""
        },
        strings.map(|line| format!("  {line}\n")).join("")
    ))
}
