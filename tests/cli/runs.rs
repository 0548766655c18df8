//! The account of a failing run, in the terminal and in SARIF.

use super::Project;

const HEADERS: &str = "#include <assert.h>\n#include <stdlib.h>\n#include <string.h>\n#include <mc.h>\n";

/// What `mc verify` prints for a text that begins at line 5.
fn account(text: &str, options: &str) -> String {
    let project = Project::new();
    project.write("p.c", &format!("{HEADERS}{text}"));
    project.run(&format!("mc verify p.c --property all --malloc-never-fails {options}")).stdout
}

#[track_caller]
fn assert_says(account: &str, parts: &[&str]) {
    for part in parts {
        assert!(account.contains(part), "no `{part}` in\n{account}");
    }
}

#[test]
fn values_are_those_of_memory_after_a_write_through_a_pointer() {
    let text =
        "struct tank { int level; };\nstatic void drain(struct tank *t, int *mark) { t->level -= 9; *mark = -2; }
        int main(void) { struct tank tank = {7}; int mark = 0; drain(&tank, &mark); assert(tank.level > mark); }";
    assert_says(&account(text, ""), &["  tank = {level = -2}\n", "  mark = -2\n"]);
}

#[test]
fn each_allocation_site_has_its_own_leak() {
    let text =
        "int main(void) {\n if (__VERIFIER_nondet_bool()) { char *p = malloc(3); }\n else { char *q = malloc(5); }\n}";
    assert_says(&account(text, "--keep-going"), &["(3 bytes) is lost", "(5 bytes) is lost", "2 FALSE", "harness-2.c"]);
}

#[test]
fn a_leak_ends_where_the_pointer_is_lost_with_every_frame() {
    let text = "static int inner(int n) {\n char *p = malloc(4);\n if (n == 2) return 1;\n free(p); return 0; }
        static int outer(int n) { return inner(n); }\nint main(void) {\n int later = outer(2);\n later = 40; }";
    let account = account(text, "");
    assert_says(&account, &["p.c:7:14: error: memory leak", "called from outer", "called from main", "n == 2 is true"]);
    assert!(!account.contains("later = 40") && !account.contains("inner returns"), "{account}");
}

#[test]
fn library_calls_and_free_are_steps_and_a_freed_block_looks_freed() {
    let text = "int main(void) { char *name = malloc(8); strcpy(name, \"eve\"); free(name); return *name; }";
    assert_says(&account(text, ""), &["  strcpy(name, \"eve\")", "free(name) frees", "name = &malloc@line 5 (freed)"]);
}

#[test]
fn inputs_that_only_tests_read_are_causes_and_have_their_indices() {
    let text = "int main(void) { int key[9], is_open = 1;
        for (int i = 0; i < 9; i++) { key[i] = __VERIFIER_nondet_int(); if (key[i] != i + 20) is_open = 0; }
        assert(!is_open); }";
    assert_says(&account(text, ""), &["key[0] = 20  from", "key[8] = 28  from", "key[i] != i + 20 is false"]);
}

#[test]
fn a_long_run_has_a_gap_and_the_values_of_its_assertion() {
    let text = "int main(void) { int start = __VERIFIER_nondet_int(), total = 0; if (start != 6) return 0;
        for (int i = 0; i < 50000; i++) total += 2;\n assert(total != start + 99994); }";
    assert_says(&account(text, ""), &["operations are left out", "  start = 6\n", "  total = 100000\n"]);
}

#[test]
fn a_buffer_is_one_input_at_the_line_that_fills_it() {
    let text =
        "int main(void) { char line[6];\n __VERIFIER_nondet_memory(line, 6);\n assert(memcmp(line, \"PUT /x\", 6)); }";
    assert_says(&account(text, ""), &["p.c:6:2  bytes 0 to 5 of line = \"PUT /x\""]);
    assert_says(&account(&text.replace("PUT /x", "\\1\\2\\3\\4\\5\\377"), ""), &["= hex 01 02 03 04 05 ff"]);
}

#[test]
fn sarif_keeps_to_the_limits_of_code_review_tools() {
    let project = Project::new();
    let steps = "  x = x + 1;\n".repeat(3000);
    let text = format!(
        "{HEADERS}int main(void) {{\n  unsigned x = 0;\n{steps}  if (x == (unsigned){{3000}}) reach_error();\n}}"
    );
    project.write("src/p.c", &text);
    project.run("mkdir .git build && cd build && mc verify ../src/p.c --sarif ../log.sarif");
    let run = &project.json("log.sarif")["runs"][0];
    let flow = run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    assert_eq!(flow.len(), 1000);
    assert_eq!(flow[998]["location"]["message"]["text"], "x == (unsigned){{3000}} is true");
    assert_eq!(flow[0]["location"]["physicalLocation"]["artifactLocation"]["uri"], "src/p.c");
    assert_eq!(run["tool"]["driver"]["rules"][0]["shortDescription"]["text"], "No error function is called");
}
