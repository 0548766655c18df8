//! A C file that builds the instance on which an operation fails, runs the operation, and checks the result.
//!
//! It reaches fields by their offsets and functions by their symbols, so it needs none of the program's declarations.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;

use super::harness::{Build, Detector, PRELUDE, SANITIZER_OPTIONS, definition};
use crate::explain::literal::{literal, type_name};
use crate::kernel::exec::Value;
use crate::kernel::program::{FileId, Program, Ty};
use crate::studies::structure::{
    Callee, Content, Duty, Failure, Layout, Model, Outcome, Role, StructId, Subject, node_name,
};
use crate::task::Label;
use crate::witness::input_files;
use crate::witness::trace::Choices;

const SUPPORT: &str = r#"#define MC_FIELD(node, type, offset) (*(type *) ((char *) (node) + (offset)))

extern unsigned mc_alarm(unsigned) __asm__("alarm");
extern int mc_on_exit(void (*)(int, void *), void *) __asm__("on_exit");
extern __SIZE_TYPE__ mc_block_size(void *) __asm__("malloc_usable_size");

static struct { char *start; int type; } mc_nodes[65536];
static int mc_count, mc_is_running;

static void mc_require(int holds, const char *message) {
  if (!holds) mc_leave(message, 1);
}

static void mc_exiting(int status, void *argument) {
  mc_require(!mc_is_running, "the operation does not return\n");
}

static void mc_add(char *node, int type, __SIZE_TYPE__ size) {
  for (int i = 0; i < mc_count; i++) mc_require(mc_nodes[i].start != node, "a node has two owners\n");
  mc_require(mc_block_size(node) >= size, "a node is no heap block of its size\n");
  mc_nodes[mc_count].start = node;
  mc_nodes[mc_count++].type = type;
}

__attribute__((unused)) static int mc_leads_to(char *link, int type, int offset) {
  for (int i = 0; i < mc_count; i++)
    if (mc_nodes[i].type == type && mc_nodes[i].start + offset == link) return 1;
  return 0;
}
"#;

/// After this long, an operation is taken never to end.
const PATIENCE_SECONDS: u32 = 2;

/// `None` unless an operation fails.
pub(crate) fn structure_harness(outcome: &Outcome, folder: &Path) -> Option<String> {
    let (subject, (failure, violation)) = outcome.findings.subject.as_deref().zip(outcome.findings.failure.as_ref())?;
    let Subject { program, model, .. } = subject;
    let operation = &model.operations[failure.operation].callee;
    let callees =
        model.duties().map(|duty| &duty.callee).chain([operation]).unique_by(|callee| callee.id).collect_vec();
    let hidden =
        callees.iter().filter(|callee| callee.is_static).filter_map(|callee| program.functions[callee.id].span);
    let mut files = input_files(program, &outcome.task.files);
    let included: BTreeSet<_> = hidden.map(|span| span.file).collect();
    // A static function of a header needs the file that includes it.
    let is_all_included = included.iter().any(|file| !files.contains(file));
    let included = files.extract_if(.., |file| is_all_included || included.contains(file)).collect_vec();
    let remarks =
        failure.guess.map(|edge| format!("A harness cannot force the arbitrary value at {}.", program.place(edge)));
    let errors = outcome
        .task
        .property
        .error_functions()
        .chain(outcome.request.error_functions.iter().map(String::as_str))
        .collect_vec();
    let undefined: String =
        program.undefined.iter().map(|undefined| definition(undefined, &Choices::default(), &errors)).collect();
    let undefined = if included.is_empty() { undefined } else { under_other_names(program, &undefined) };
    let compilation = Build { options: &outcome.task.frontend, folder, name: "harness" };
    let detection = (violation.label, Detector::of(violation.label, None));
    let parts = [
        compilation.comment(program, (&files, &included), detection, &[], remarks.into_iter().collect())
            + &inclusions(program, model, &included)
            + PRELUDE,
        SANITIZER_OPTIONS.into(),
        undefined,
        callees.iter().map(|callee| declaration(program, callee)).collect(),
        SUPPORT.into(),
        walk(model),
        check(model),
        build(model, failure),
        run(model, failure, violation.label),
    ];
    Some(parts.into_iter().filter(|part| !part.is_empty()).join("\n"))
}

/// Only its own file can call a static function. The copies give way if that file is compiled as well.
fn inclusions(program: &Program, model: &Model, files: &[FileId]) -> String {
    let weak = model.externals.iter().filter(|_| !files.is_empty()).map(|name| format!("#pragma weak {name}\n"));
    let paths = files.iter().filter_map(|&file| std::path::absolute(&program.files[file].name).ok());
    let paths = paths.map(|path| path.display().to_string().replace(['"', '\n', '\r'], "?"));
    let uses = model.callees().filter(|callee| callee.is_static).map(|callee| &callee.name).unique();
    let uses = uses.map(|name| format!("__attribute__((used)) static void *mc_keep_{name} = {name};\n"));
    weak.chain(paths.map(|path| format!("#include \"{path}\"\n"))).chain(uses).collect()
}

/// Keeps the stand-ins for undefined names from clashing with the declarations in an included file.
fn under_other_names(program: &Program, definitions: &str) -> String {
    let names = program.undefined.iter().map(|undefined| &undefined.name);
    let renamings =
        names.map(|name| format!("#pragma weak {name} = mc_stand_in_{name}\n#define {name} mc_stand_in_{name}\n"));
    renamings.collect::<String>() + definitions
}

fn declaration(program: &Program, callee: &Callee) -> String {
    let Callee { name, id, result, .. } = callee;
    let parameters = program.functions[*id]
        .parameters
        .iter()
        .map(|&parameter| type_name(program.variables[parameter].ty))
        .join(", ");
    format!("extern {} mc_call_{name}({parameters}) __asm__(\"{name}\");\n", result.map_or("void".into(), type_name))
}

fn field(node: &str, ty: Ty, offset: u64) -> String {
    format!("MC_FIELD({node}, {}, {offset})", type_name(ty))
}

/// The statements for a node of each type, where there are any.
fn by_type(model: &Model, statements: impl Fn(StructId, &Layout) -> Vec<String>) -> String {
    let block = |(&ty, layout): (&StructId, &Layout)| {
        let body: String = statements(ty, layout).iter().map(|statement| format!("    {statement}\n")).collect();
        (!body.is_empty()).then(|| format!("  if (type == {ty}) {{ /* {} */\n{body}  }}\n", layout.name))
    };
    model.layouts.iter().filter_map(block).collect()
}

fn walk(model: &Model) -> String {
    let body = by_type(model, |ty, layout| {
        let owners = layout.owners().map(|(_, owner, target)| {
            format!("mc_walk({}, {target}); /* {} */", field("node", owner.ty, owner.offset), owner.path)
        });
        [format!("mc_add(node, {ty}, {});", layout.size)].into_iter().chain(owners).collect()
    });
    format!("static void mc_walk(char *node, int type) {{\n  if (!node) return;\n{body}}}\n")
}

/// In the order of the check itself: the shape, the links, the ghost fields from the leaves up, and the invariants.
fn check(model: &Model) -> String {
    let call = |duty: &Duty| format!("mc_call_{}(node + {})", duty.callee.name, duty.offset);
    let require = |duty: &Duty| format!("mc_require({} != 0, \"{} does not hold\\n\");", call(duty), duty.callee.name);
    let links = by_type(model, |_, layout| {
        let tests = layout.fields.iter().filter_map(|link| {
            let (Role::Link(target), value) = (&link.role, field("node", link.ty, link.offset)) else { return None };
            let parts = model.layouts.iter().flat_map(|(ty, layout)| layout.parts.iter().map(move |part| (ty, part)));
            let targets = parts
                .filter(|(_, part)| part.ty == *target)
                .map(|(ty, part)| format!(" || mc_leads_to({value}, {ty}, {})", part.offset));
            Some(format!("mc_require(!{value}{}, \"{} leads to no node\\n\");", targets.collect::<String>(), link.path))
        });
        tests.collect()
    });
    let ghosts = by_type(model, |_, layout| {
        let assignments = layout.ghosts.iter().map(|(index, duty)| {
            let ghost = &layout.fields[*index];
            let ty = if ghost.role == (Role::Ghost { is_bool: true }) { Ty::BOOL } else { ghost.ty };
            format!("{} = {};", field("node", ty, ghost.offset), call(duty))
        });
        assignments.collect()
    });
    let invariants = by_type(model, |_, layout| layout.invariants.iter().map(require).collect());
    let (forwards, backwards) = ("int i = 0; i < mc_count; i++", "int i = mc_count; i-- > 0;");
    let passes = [("links", links, forwards), ("ghosts", ghosts, backwards), ("invariants", invariants, forwards)];
    let (mut functions, mut loops) = (String::new(), String::new());
    for (name, body, order) in passes.iter().filter(|(_, body, _)| !body.is_empty()) {
        functions += &format!("static void mc_{name}(char *node, int type) {{\n{body}}}\n\n");
        loops += &format!("  for ({order}) mc_{name}(mc_nodes[i].start, mc_nodes[i].type);\n");
    }
    let global: String = model.invariants.iter().map(|duty| format!("  {}\n", require(duty))).collect();
    format!("{functions}static void mc_check(char *node) {{\n  mc_walk(node, {});\n{loops}{global}}}\n", model.root)
}

fn build(model: &Model, failure: &Failure) -> String {
    let mut text = String::new();
    for node in &failure.before.nodes {
        let Layout { name, size, .. } = &model.layouts[&node.ty];
        text += &format!("  char *{} = __builtin_calloc(1, {size}); /* {name} */\n", node_name(node.number));
    }
    for node in &failure.before.nodes {
        let name = node_name(node.number);
        for (own, &content) in model.layouts[&node.ty].fields.iter().zip(&node.contents) {
            let value = match content {
                Content::Number(bits) => literal(Value { ty: own.ty, bits }),
                Content::Node { node, offset: 0 } => node_name(node),
                Content::Node { node, offset } => format!("{} + {offset}", node_name(node)),
                _ => continue,
            };
            text += &format!("  {} = {value}; /* {} */\n", field(&name, own.ty, own.offset), own.path);
        }
    }
    format!("static char *mc_build(void) {{\n{text}  return self;\n}}\n")
}

/// A constructor runs before any `main` of the program's own.
fn run(model: &Model, failure: &Failure, label: Label) -> String {
    let operation = &model.operations[failure.operation];
    let arguments = operation.parameters.iter().zip(&failure.arguments);
    let arguments: String =
        arguments.map(|(parameter, &bits)| format!(", {}", literal(Value { ty: parameter.ty, bits }))).collect();
    let alarm = if label == Label::Termination { format!("  mc_alarm({PATIENCE_SECONDS});\n") } else { String::new() };
    let main =
        if model.externals.contains("main") { "" } else { "__attribute__((weak)) int main(void) { return 0; }\n" };
    format!(
        "{main}__attribute__((constructor)) static void mc_enter(void) {{
  char *self = mc_build();
  mc_on_exit(mc_exiting, 0);
{alarm}  mc_is_running = 1;
  mc_call_{}(self{arguments});
  mc_is_running = 0;
  mc_check(self);
  __builtin_exit(0);
}}
",
        operation.callee.name
    )
}
