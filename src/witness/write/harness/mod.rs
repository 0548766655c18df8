//! A C file that gives the program the inputs of a failing run.

mod command;
mod library;
mod threads;
mod volatile;

use itertools::Itertools;

pub(super) use command::Detector;
pub(crate) use command::{Build, includes_header};

use crate::explain::Failure;
use crate::explain::literal::{literal, type_name};
use crate::kernel::exec::Value;
use crate::kernel::frontend::{ALLOCATE, is_assertion, is_assumption, is_failed_assertion};
use crate::kernel::program::{FileId, Program, Ty, Undefined};
use crate::task::Label;
use crate::witness::landmarks::is_call_of;
use crate::witness::trace::{Choices, FILL_FUNCTION};

pub(super) const PRELUDE: &str = r#"
extern long mc_write(int, const void *, unsigned long) __asm__("write");

__attribute__((noreturn, unused)) static void mc_leave(const char *message, int is_error) {
  mc_write(2, message, __builtin_strlen(message));
  if (is_error) __builtin_abort();
  __builtin_exit(0);
}
"#;

pub(super) const SANITIZER_OPTIONS: &str =
    "const char *__asan_default_options(void) { return \"detect_stack_use_after_return=1:detect_leaks=0\"; }\n";

/// AddressSanitizer gives an empty block one byte, which must be marked for an access to show.
const ALLOCATOR: &str = "extern void *memalign(__SIZE_TYPE__, __SIZE_TYPE__);
extern void __asan_poison_memory_region(void *, __SIZE_TYPE__) __attribute__((weak));
void *__VERIFIER_allocate(__SIZE_TYPE__ size) {
  void *block = __builtin_memset(memalign(16, size), 0, size);
  if (!size && __asan_poison_memory_region) __asan_poison_memory_region(block, 1);
  return block;
}
";

/// The largest object that a program may declare and leave undefined.
const EXTERNAL_BYTES: u32 = 1 << 16;

/// The file that takes the place of the entry function's, if that function has a generated harness.
pub(crate) const ENTRY_NAME: &str = "entry.c";

/// That harness after the file that it continues, so that it sees the types and the static functions.
pub(crate) fn entry_file(continued: &str, harness: &str) -> String {
    let name = continued.replace(char::is_control, " ");
    let name = if name.contains('"') { format!("<{}>", name.replace('>', " ")) } else { format!("\"{name}\"") };
    format!(
        "/* Compile or verify this in place of the file that it includes. */\n#define main mc_own_main\n#include {name}\n#undef main\n#include <mc.h>\n\n{harness}"
    )
}

/// `files` are those that the user named, and `error_functions` those whose call violates the property.
pub(crate) fn harness(
    failure: &Failure,
    choices: &Choices,
    files: &[FileId],
    build: Build,
    error_functions: &[&str],
) -> String {
    let (program, label) = (&*failure.program, failure.violation.label);
    let (mut wrapped, mut stand_ins) = library::stand_ins(program, choices);
    let (mut unforced, mut detector) = (choices.unforced_inputs(program), Detector::of(label, Some(&failure.fault)));
    let mut hooks = None;
    if choices.volatile_reads.iter().any(Option::is_some) {
        match detector.allows_hooks() {
            true => (detector.hooks, hooks) = (volatile::FLAGS, Some(volatile::hooks(&choices.volatile_reads))),
            false => unforced.push("the values of volatile objects, under a sanitizer".into()),
        }
    }
    let is_scheduled = program.has_threads || label == Label::NoDeadlock;
    if is_scheduled {
        let (names, scheduler) = threads::scheduler(failure, &mut detector);
        wrapped.extend(names);
        stand_ins.push(scheduler);
    }
    let heading = (!unforced.is_empty())
        .then(|| "A harness cannot force these inputs, so the run may go another way:".to_owned());
    let remarks = heading.into_iter().chain(unforced.iter().map(|input| format!("  {input}"))).collect();
    let mut parts = vec![build.comment(program, (files, &[]), (label, detector), &wrapped, remarks) + PRELUDE];
    parts.push(SANITIZER_OPTIONS.into());
    parts.extend(choices.results.iter().map(|(function, results)| {
        let cycle = choices.stem.as_ref().map(|stem| stem.get(function).copied().unwrap_or(0));
        input_function(function, results, cycle.filter(|&start| start < results.len()))
    }));
    parts.extend(stand_ins.into_iter().chain(hooks));
    // The run may end in the call of a function that has no body and never returns.
    let last = program.edges[failure.counterexample.edge()].origin.as_ref().filter(|_| label == Label::Abort);
    let names = program.undefined.iter().map(|undefined| &*undefined.name);
    let endless = names.filter(|name| last.is_some_and(|last| is_call_of(program, last.span, name)));
    let error_functions = &error_functions.iter().copied().chain(endless).collect_vec();
    let unused = program.undefined.iter().filter(|undefined| !choices.results.contains_key(&undefined.name));
    let unused = unused.filter(|undefined| {
        !(is_scheduled && matches!(&*undefined.name, "__VERIFIER_atomic_begin" | "__VERIFIER_atomic_end"))
    });
    parts.push(unused.map(|undefined| definition(undefined, choices, error_functions)).collect());
    parts.extend(entry(program, choices));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// After its last result it gives 0, or begins again at the position of the cycle.
fn input_function(function: &str, results: &[(Value, u64)], cycle: Option<usize>) -> String {
    let afterwards = cycle.map_or("return 0".into(), |start| format!("next = {start}"));
    let ty = results.first().map_or_else(|| "int".into(), |(value, _)| type_name(value.ty));
    let rows = table(results.iter().map(|&(value, repeats)| format!("{{{}, {repeats}}},", literal(value))));
    format!(
        "{ty} {function}() {{
  static struct {{ {ty} value; unsigned long long repeats; }} results[] = {{
{rows}  }};
  static unsigned long next;
  static unsigned long long given;
  if (next == sizeof results / sizeof *results) {afterwards};
  return results[++given < results[next].repeats ? next : (given = 0, next++)].value;
}}
"
    )
}

fn fill_function(choices: &Choices) -> String {
    let rows = table(choices.filled.iter().map(|((call, offset), byte)| format!("{{{call}, {offset}, {byte}}},")));
    format!(
        "void {FILL_FUNCTION}(void *block, __SIZE_TYPE__ size) {{
  static struct {{ long call; unsigned long offset; unsigned char value; }} bytes[] = {{
{rows}    {{-1, 0, 0}},
  }}, *next = bytes;
  static long call;
  __builtin_memset(block, 0, size);
  for (; next->call == call; next++) ((unsigned char *) block)[next->offset] = next->value;
  call++;
}}
"
    )
}

fn table(cells: impl Iterator<Item = String>) -> String {
    cells.chunks(6).into_iter().map(|mut row| format!("    {}\n", row.join(" "))).join("")
}

/// Weak, so that a definition in another file of the user's wins.
pub(super) fn definition(undefined: &Undefined, choices: &Choices, error_functions: &[&str]) -> String {
    let name = &*undefined.name;
    let text = match (undefined.is_function, name, choices.externals.get(name)) {
        (true, _, _) if error_functions.contains(&name) || is_failed_assertion(name) => {
            format!("void {name}() {{ mc_leave(\"{name}() is called\\n\", 1); }}")
        }
        (true, _, _) if is_assertion(name) => {
            format!("void {name}(int holds) {{ if (!holds) mc_leave(\"an assertion fails\\n\", 1); }}")
        }
        (true, _, _) if is_assumption(name) => {
            format!("void {name}(int holds) {{ if (!holds) mc_leave(\"an assumption fails\\n\", 0); }}")
        }
        (true, ALLOCATE, _) => return ALLOCATOR.into(),
        (true, FILL_FUNCTION, _) => return fill_function(choices),
        (true, _, _) => format!("long long {name}() {{ return 0; }}"),
        (false, _, Some(&value)) => format!("{} {name} = {};", type_name(value.ty), literal(value)),
        (false, _, None) => {
            let known = choices
                .external_bytes
                .get(name)
                .into_iter()
                .flatten()
                .filter(|&(&offset, _)| offset < EXTERNAL_BYTES.into());
            let bytes: String = known.map(|(offset, byte)| format!(", [{offset}] = {byte}")).collect();
            format!("__attribute__((aligned(16))) char {name}[{EXTERNAL_BYTES}] = {{0{bytes}}};")
        }
    };
    format!("__attribute__((weak)) {text}\n")
}

/// Calls an entry function other than `main`, before any `main` of the program's own can run.
fn entry(program: &Program, choices: &Choices) -> Option<String> {
    let (entry, arguments) = choices.entry.as_ref()?;
    let function = Some(&program.functions[*entry]).filter(|function| function.name != "main")?;
    let types = function.own_parameters().iter().map(|&parameter| program.variables[parameter].ty).collect_vec();
    let argument = |(value, &ty): (&Option<Value>, &Ty)| match value {
        Some(value) if value.as_pointer().is_none_or(|pointer| pointer.object.is_none()) => literal(*value),
        _ if ty == Ty::Pointer => format!("__builtin_calloc(1, {EXTERNAL_BYTES})"),
        _ => "0".into(),
    };
    let (name, arguments) = (&function.name, arguments.iter().zip(&types).map(argument).join(", "));
    let result = function.result().map_or("void".into(), |result| type_name(program.variables[result].ty));
    let parameters = if types.is_empty() { "void".into() } else { types.iter().copied().map(type_name).join(", ") };
    Some(format!(
        "extern {result} {name}({parameters});
__attribute__((weak)) int main(void) {{ return 0; }}
__attribute__((constructor)) static void mc_enter(void) {{
  {name}({arguments});
  __builtin_exit(0);
}}
"
    ))
}
