//! SV-COMP task files.

use crate::Project;

const CALLS: &str = "CHECK( init(main()), LTL(G ! call(fail())) )\n";
const OVERFLOW: &str = "CHECK( init(main()), LTL(G ! overflow) )\n";
const CLEANUP: &str = "CHECK( init(main()), LTL(G valid-memcleanup) )\n";

/// The program calls `fail` only with 32-bit longs. The expected verdicts are wrong, since nothing may read them.
fn task(properties: &[&str]) -> (Project, String) {
    let project = Project::new();
    project.write("set/a b.c", "void fail(void); int main(void) { if (sizeof(long) == 4) fail(); }");
    for (name, text) in [("calls", CALLS), ("overflow", OVERFLOW), ("cleanup", CLEANUP)] {
        project.write(&format!("{name}.prp"), text);
    }
    let entries =
        properties.iter().map(|name| format!("  - property_file: ../{name}.prp\n    expected_verdict: true\n"));
    let text = format!(
        "format_version: '2.0'\ninput_files: 'a b.c'\nproperties:\n{}options:\n  language: C\n  data_model: ILP32\n",
        entries.collect::<String>()
    );
    project.write("set/task.yml", &text);
    (project, text)
}

#[test]
fn a_task_gives_its_files_data_model_and_property() {
    let (project, _) = task(&["overflow", "calls"]);
    project.run("mc verify set/task.yml").ends("FALSE(unreach-call)", 10);
    project.run("mc verify set/task.yml --property unreach-call").ends("FALSE(unreach-call)", 10);
    project.run("mc verify set/task.yml --data-model LP64").ends("TRUE", 0);
    project.run("mc verify set/task.yml --property overflow.prp").ends("TRUE", 0);
}

#[test]
fn several_other_properties_need_a_choice() {
    let (project, _) = task(&["overflow", "cleanup"]);
    project.run("mc verify set/task.yml").is_refused("lists no-overflow and valid-memcleanup");
}

#[test]
fn files_saved_on_windows_mean_the_same() {
    let (project, text) = task(&["calls"]);
    for (name, text) in [("set/task.yml", text.as_str()), ("calls.prp", CALLS)] {
        project.write(name, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    project.run("mc verify set/task.yml").ends("FALSE(unreach-call)", 10);
}

#[test]
fn a_mistake_in_a_task_is_named() {
    let (project, text) = task(&["calls"]);
    for (right, wrong, message) in [
        ("ILP32", "ILP16", "set/task.yml:8:15: error"),
        ("language: C", "language: Java", "a task in Java"),
        ("input_files", "inputs", "input_files"),
        ("'a b.c'", "[]", "lists no file"),
        ("a b.c", "absent.c", "set/absent.c"),
        ("calls.prp", "absent.prp", "absent.prp"),
    ] {
        project.write("set/task.yml", &text.replace(right, wrong));
        project.run("mc verify set/task.yml").is_refused(message);
    }
}

#[test]
fn the_extension_may_be_in_any_letter_case() {
    let (project, text) = task(&["calls"]);
    for name in ["set/TASK.YML", "set/task.Yaml"] {
        project.write(name, &text);
        project.run(&format!("mc verify {name}")).ends("FALSE(unreach-call)", 10);
    }
}

#[test]
fn input_files_may_be_patterns() {
    let (project, text) = task(&["calls"]);
    project.write("v[1]/main.c", "void part(void); int main(void) { part(); }");
    project.write("v[1]/parts/p[0].c", "void fail(void); void part(void) { fail(); }");
    project.write("v[1]/._main.c", "what macOS leaves beside a file");
    let run = |files: &str| {
        project.write("v[1]/task.yml", &text.replace("'a b.c'", files));
        project.run("mc verify 'v[1]/task.yml'")
    };
    for files in ["['*.c', '*/*.c']", "['main.c', 'm???.[ci]', 'parts/p[0].c']", "'**/*.c'"] {
        run(files).ends("FALSE(unreach-call)", 10);
    }
    run("['main.c', 'lib*.c']").is_refused("the pattern `lib*.c` in v[1]/task.yml matches no file");
    run("'[.c'").is_refused("is not valid");
}
