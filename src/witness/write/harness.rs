//! A C file that gives the program the inputs of a failing run.

use std::fmt::Write;

use itertools::Itertools;

use super::Subject;
use crate::explain::literal::{literal, type_name};
use crate::kernel::exec::Value;
use crate::kernel::frontend::{is_assertion, is_assumption, is_failed_assertion};
use crate::kernel::program::{FileId, Program, Ty, Undefined};
use crate::task::{DataModel, Label};
use crate::witness::trace::{Choices, FILL_FUNCTION, Trace};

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

/// The largest object that a program may declare and leave undefined.
const EXTERNAL_BYTES: u32 = 1 << 16;

/// `error_functions` are those whose call violates the property.
pub(crate) fn harness(subject: &Subject, trace: &Trace, label: Label, error_functions: &[&str]) -> String {
    let (program, choices) = (subject.program, &trace.choices);
    let mut parts = vec![introduction(subject, trace, label) + PRELUDE];
    parts.extend(choices.results.iter().map(|(function, results)| input_function(function, results)));
    parts.extend(failing_allocators(choices).map(|(name, failures)| allocator(name, failures)));
    if matches!(label, Label::ValidDeref | Label::ValidFree) {
        parts.push(SANITIZER_OPTIONS.into());
    }
    let unused = program.undefined.iter().filter(|undefined| !choices.results.contains_key(&undefined.name));
    parts.push(unused.map(|undefined| definition(undefined, choices, error_functions)).collect());
    parts.extend(entry(program, trace));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn introduction(subject: &Subject, trace: &Trace, label: Label) -> String {
    let mut remarks = Vec::new();
    let unforced = trace.unforced_inputs(subject.program);
    if !unforced.is_empty() {
        remarks.push("A harness cannot force these inputs, so the run may go another way:".into());
        remarks.extend(unforced.iter().map(|input| format!("  {input}")));
    }
    let wraps: String = failing_allocators(&trace.choices).map(|(name, _)| format!("-Wl,--wrap={name} ")).collect();
    instructions(subject.program, &subject.inputs, label, &wraps, remarks)
}

/// A comment that says how to compile the harness with these files, and how to run it. `linking` has
/// further options, each with a space after it.
pub(super) fn instructions(
    program: &Program,
    files: &[FileId],
    label: Label,
    linking: &str,
    remarks: Vec<String>,
) -> String {
    let files = files.iter().filter_map(|&file| shlex::try_quote(&program.files[file].name).ok());
    let files: String = files.map(|file| format!("{file} ")).collect();
    let options = [
        ("-m32 -msse2 -mfpmath=sse ", program.machine.data_model == DataModel::Ilp32),
        ("-funsigned-char ", program.machine.unsigned_char),
    ];
    let options: String = options.into_iter().filter(|&(_, applies)| applies).map(|(option, _)| option).collect();
    let (checks, runner) = match label {
        Label::UnreachCall | Label::UnreachLabel | Label::Assertion | Label::Abort | Label::Termination => {
            ("-fwrapv", "")
        }
        Label::Initialised => ("-fwrapv", "valgrind "),
        Label::ValidPointer
        | Label::Alignment
        | Label::ValidConversion
        | Label::ValidCall
        | Label::UndefinedBehaviour => {
            ("-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover -static-libasan", "")
        }
        Label::NoOverflow => ("-fsanitize=signed-integer-overflow,shift-base -fno-sanitize-recover", ""),
        Label::DivisionByZero => ("-fwrapv -fsanitize=integer-divide-by-zero", ""),
        Label::ValidShift => ("-fwrapv -fsanitize=shift-exponent -fno-sanitize-recover", ""),
        Label::ValidDeref | Label::ValidFree | Label::Invariant => ("-fwrapv -fsanitize=address -static-libasan", ""),
        Label::ValidMemtrack | Label::ValidMemcleanup => {
            ("-fwrapv", "valgrind --leak-check=full --show-leak-kinds=all ")
        }
    };
    let lines = [
        format!("Makes the program violate {label}. Add the program's own -I and -D options to:"),
        format!("  gcc -g {options}{checks} {linking}{files}harness.c && {runner}./a.out"),
    ];
    let mut text = String::new();
    for line in lines.into_iter().chain(remarks) {
        // A file's name must not end the comment.
        writeln!(text, " * {}", line.replace(char::is_control, " ").replace("*/", "*''/").replace("/*", "/''*")).ok();
    }
    format!("/*\n{text} */\n")
}

fn input_function(function: &str, results: &[(Value, u64)]) -> String {
    let ty = results.first().map_or_else(|| "int".into(), |(value, _)| type_name(value.ty));
    let rows = table(results.iter().map(|&(value, repeats)| format!("{{{}, {repeats}}},", literal(value))));
    format!(
        "{ty} {function}() {{
  static struct {{ {ty} value; unsigned long long repeats; }} results[] = {{
{rows}  }};
  static unsigned long next;
  if (next == sizeof results / sizeof *results) return 0;
  return results[--results[next].repeats ? next : next++].value;
}}
"
    )
}

fn failing_allocators(choices: &Choices) -> impl Iterator<Item = (&String, &Vec<bool>)> {
    choices.allocations.iter().filter(|(_, failures)| failures.contains(&true))
}

/// The linker sends the program's own calls here, and leaves the C library's alone.
fn allocator(name: &str, failures: &[bool]) -> String {
    let (parameters, arguments) = match name {
        "malloc" => ("__SIZE_TYPE__ size", "size"),
        "calloc" => ("__SIZE_TYPE__ count, __SIZE_TYPE__ size", "count, size"),
        _ => ("void *old, __SIZE_TYPE__ size", "old, size"),
    };
    let fails = failures.iter().positions(|&fails| fails).map(|call| format!("call == {call}")).join(" || ");
    format!(
        "extern void *__real_{name}({parameters});
extern int *__errno_location(void);
void *__wrap_{name}({parameters}) {{
  static unsigned long calls;
  unsigned long call = calls++;
  if (!({fails})) return __real_{name}({arguments});
  *__errno_location() = 12;
  return 0;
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
        (true, FILL_FUNCTION, _) => return fill_function(choices),
        (true, _, _) => format!("long long {name}() {{ return 0; }}"),
        (false, _, Some(&value)) => format!("{} {name} = {};", type_name(value.ty), literal(value)),
        (false, _, None) => format!("__attribute__((aligned(16))) char {name}[{EXTERNAL_BYTES}];"),
    };
    format!("__attribute__((weak)) {text}\n")
}

/// Calls an entry function other than `main`, before any `main` of the program's own can run.
fn entry(program: &Program, trace: &Trace) -> Option<String> {
    let (entry, arguments) = trace.choices.entry.as_ref()?;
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
