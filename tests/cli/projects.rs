//! `mc check` and `mc harness`.

use serde_json::Value;

use super::Project;

const LIBRARY: &str = "#include <stdlib.h>
#include \"lib.h\"
static int at(const int *table, int index) { return table[index]; }
int corner(void) { int table[4] = {0}; return at(table, 3); }
int ratio(int a, unsigned b) { return a / b; }
int *fresh(void) { int *cell = malloc(sizeof *cell); *cell = 0; return cell; }
void terminate(char *text, size_t size) { text[size] = 0; }
unsigned twice(unsigned x) { return 2 * x; }
";

fn library() -> Project {
    let project = Project::new();
    project.write("lib/src/a.c", LIBRARY);
    project.write("lib/include/lib.h", "int ratio(int, unsigned); unsigned twice(unsigned);\n");
    project.write(
        "lib/src/b.c",
        "#include <lib.h>\nstatic unsigned at(unsigned x) { return twice(x); }\nunsigned (*hook)(unsigned) = at;\n",
    );
    project
}

fn check(project: &Project, options: &str) -> Value {
    serde_json::from_str(&project.run(&format!("mc check lib --function-timeout 60 --json {options}")).stdout).unwrap()
}

fn verdicts(result: &Value) -> Vec<String> {
    let functions = result["functions"].as_array().unwrap().iter();
    functions.map(|own| format!("{} {}", own["name"].as_str().unwrap(), own["verdict"].as_str().unwrap())).collect()
}

#[test]
fn each_function_gets_its_own_verdict() {
    let project = library();
    let result = check(&project, "--sarif log.sarif");
    let expected =
        ["fresh FALSE", "terminate FALSE", "ratio CONDITIONAL", "at TRUE", "corner TRUE", "twice TRUE", "at TRUE"];
    assert_eq!(verdicts(&result), expected);
    assert_eq!(result["functions"][3]["assumptions"][0], "it is called only by `corner`, under what is assumed there");
    let log = project.json("log.sarif");
    let levels: Vec<_> = log["runs"][0]["results"].as_array().unwrap().iter().map(|result| &result["level"]).collect();
    assert_eq!(levels, ["error", "error", "note"]);
    let harness = format!("mc-output/{}/harness.c", result["functions"][1]["details"].as_str().unwrap());
    let report = project.run_harness(&harness);
    assert!(report.contains("WRITE of size 1") && report.contains(" in terminate "), "{report}");
    let run = project.run("mc check lib --function-timeout 60");
    assert!(run.ends("FALSE(valid-deref)", 10).stdout.contains("division by zero"), "{run:#?}");
}

#[test]
fn a_function_is_false_as_the_project_calls_it() {
    let project = library();
    project.write("lib/src/c.c", "#include <lib.h>\nint careless(void) { return ratio(1, 0); }\n");
    assert!(verdicts(&check(&project, "")).contains(&"ratio FALSE".into()));
}

fn verdicts_of(source: &str) -> Vec<String> {
    let project = Project::new();
    project.write("lib/a.c", source);
    verdicts(&check(&project, ""))
}

#[test]
fn what_a_caller_may_avoid_hides_no_bug() {
    let source =
        "int *counter(int a, int b) { int share = a / b, *cell = __builtin_malloc(4); *cell = share; return cell; }";
    assert_eq!(verdicts_of(source), ["counter FALSE"]);
}

#[test]
fn a_loop_is_to_blame_only_for_its_own_bound() {
    let source =
        "int own(int skip) { int cells[4]; for (int i = 0; i <= 4; i++) if (i != skip) cells[i] = i; return 0; }
        int callers(int count) { int cells[4]; for (int i = 0; i < count; i++) cells[i] = i; return 0; }";
    assert_eq!(verdicts_of(source), ["own FALSE", "callers CONDITIONAL"]);
}

#[test]
fn a_pointer_that_is_known_to_be_null_or_freed_is_the_functions_fault() {
    let source = "struct node { int value; };
        int reversed(struct node *node) { if (node != 0) return 0; return node->value; }
        int late(struct node *node) { __builtin_free(node); return node->value; }
        int sometimes(struct node *node, int reads) { int value = node ? 1 : 0; return reads ? node->value : value; }
        static struct node *first;
        void set_up(struct node *node) { first = node; }
        int too_early(struct node *node) { return node ? 0 : first->value; }";
    let expected = ["reversed FALSE", "late FALSE", "sometimes CONDITIONAL", "too_early CONDITIONAL", "set_up TRUE"];
    assert_eq!(verdicts_of(source), expected);
}

#[test]
fn a_static_function_is_not_proved_by_callers_that_never_come_to_it() {
    let source = "static int is_open; void open_it(void) { is_open = 1; }
        static int never(int x) { return 8 / x; }
        static int inner(int x) { return 8 / x; }
        static int outer(int x) { return inner(x); }
        int run(void) { return is_open ? never(0) : outer(2); }";
    assert_eq!(verdicts_of(source), ["never CONDITIONAL", "open_it TRUE", "inner TRUE", "outer TRUE", "run TRUE"]);
}

#[test]
fn an_entry_is_checked_with_the_callers_that_its_verdict_depends_on() {
    let project = library();
    assert_eq!(verdicts(&check(&project, "--entry ratio")), ["ratio CONDITIONAL"]);
    assert_eq!(verdicts(&check(&project, "--entry at")), ["at TRUE", "corner TRUE", "at TRUE"]);
    project.run("mc check lib --entry absent").is_refused("defines `absent`");
}

#[test]
fn a_nested_function_is_checked_with_the_one_around_it() {
    let source = "int outer(void) { int zero = 0; int inner(int x) { return x / zero; } return inner(1); }";
    assert_eq!(verdicts_of(source), ["outer FALSE"]);
}

#[test]
fn another_build_of_the_same_size_does_not_use_the_cache() {
    let project = library();
    let cached = |ending: char| {
        let script = format!("cp $(command -v mc) own; printf {ending} >> own; ./own check lib --entry twice --json");
        serde_json::from_str::<Value>(&project.run(&script).stdout).unwrap()["statistics"]["cached"].clone()
    };
    assert_eq!([cached('a'), cached('a'), cached('b')], [0, 1, 0]);
}

#[test]
fn a_second_run_checks_only_what_an_edit_affects() {
    let project = library();
    let cached = || check(&project, "")["statistics"]["cached"].as_u64().unwrap();
    assert_eq!([cached(), cached()], [0, 7]);
    project.write("lib/src/a.c", &LIBRARY.replace("2 * x", "2 / x"));
    assert_eq!(cached(), 5);
    project.run("for file in mc-output/cache/*; do sed -i s/CONDITIONAL/TRUE/ $file; done");
    assert!(verdicts(&check(&project, "")).contains(&"twice CONDITIONAL".into()));
}

#[test]
fn shards_merge_through_their_cache() {
    let project = library();
    let parts =
        ["1/2", "2/2"].map(|shard| verdicts(&check(&project, &format!("--shard {shard} --cache-dir shared"))).len());
    let whole = check(&project, "--cache-dir shared");
    assert_eq!((parts[0] + parts[1], &whole["statistics"]["cached"]), (7, &7.into()));
}

#[test]
fn a_file_that_cannot_be_read_costs_only_its_own_functions() {
    let project = library();
    project.write("lib/src/a.c", "unsigned twice(unsigned x) { return x + x; }");
    project.write("lib/src/broken.c", "#include <missing.h>\n");
    let run = project.run("mc check lib --function-timeout 60");
    run.ends("UNKNOWN (some files were not read)", 20);
    assert!(run.stdout.contains("lib/src/broken.c was not read") && run.stdout.contains("2 TRUE"), "{run:#?}");
}

#[test]
fn a_database_gives_the_files_and_an_empty_or_stale_one_is_refused() {
    let project = library();
    let entry =
        |file: &str| format!(r#"[{{"directory": "..", "file": "{file}", "command": "cc -Iinclude -c {file}"}}]"#);
    project.write("lib/build/compile_commands.json", &entry("src/b.c"));
    assert_eq!(verdicts(&check(&project, "")), ["at TRUE"]);
    project.write("lib/build/compile_commands.json", &entry("src/gone.c"));
    project.run("mc check lib").is_refused("is stale");
    project.write("lib/build/compile_commands.json", "[]");
    project.run("mc check lib").is_refused("lists no C file");
}

#[test]
fn a_stopped_run_keeps_what_it_has_decided() {
    let project = Project::new();
    project.write("lib/p.c", &format!("int easy(void) {{ return 1; }}\n{}", super::HARD));
    let script = "mc check lib --threads 1 --function-timeout 600 & until ls mc-output/cache/*.json >/dev/null 2>&1; do sleep 0.1; done; kill $!; wait";
    assert!(project.run(script).stdout.contains("interrupted"));
    assert_eq!(verdicts(&project.json("mc-output/result.json")), ["main UNKNOWN", "easy TRUE"]);
}

#[test]
fn the_printed_harness_compiles_and_gives_the_same_verdict() {
    let project = library();
    project.run("mc harness lib/src/a.c -Ilib/include --entry terminate > own.c; mc header > mc.h");
    assert_eq!(project.run("gcc -Wall -Wtype-limits -Werror -I. -Ilib/include -c own.c").stderr, "");
    project.run("mc verify own.c -Ilib/include").ends("FALSE(valid-deref)", 10);
}
