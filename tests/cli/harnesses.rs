//! Harnesses run as printed, and make the library, the command line and devices do as they did in the run.

use super::Project;

const HEADERS: &str = "#include <assert.h>\n#include <errno.h>\n#include <stdio.h>\n#include <stdlib.h>\n\
    #include <string.h>\n#include <time.h>\n#include <mc.h>\n";

#[test]
fn each_kind_of_input_is_forced() {
    for (text, symptom) in [
        ("int main(void) { char *a = strdup(\"x\"), *b = strdup(\"y\"); assert(!a || b); }", "Assertion"),
        ("int main(void) { char *p = realloc(0, 4); assert(p || errno != ENOMEM); }", "Assertion"),
        ("int main(void) { char b[8]; if (fgets(b, 8, stdin)) assert(strcmp(b, \"ok\\n\")); }", "Assertion"),
        ("int main(void) { char b[4]; fgets(b, 8, stdin); }", "stack-buffer-overflow"),
        ("int main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) assert(a != 4 || b != -5); }", "Assertion"),
        ("int main(void) { assert(printf(\"%d %s\\n\", 1, \"a\") < 0 || printf(\"b\") >= 0); }", "Assertion"),
        (
            "int main(void) { char *v = getenv(\"MODE\"); assert(!v || strcmp(getenv(\"MODE\"), \"fast\")); }",
            "Assertion",
        ),
        ("int main(void) { time_t now; time(&now); assert(now != 86400); }", "Assertion"),
        ("int main(int argc, char **argv) { if (argc == 3) assert(strcmp(argv[2], \"-v\")); }", "Assertion"),
        ("extern char table[4]; int main(void) { assert(table[2] != 9); }", "Assertion"),
        ("extern volatile int flag; int main(void) { if (flag == 1) assert(flag != 2); }", "Assertion"),
        ("_Noreturn void halt(int); int main(void) { halt(3); }", "halt() is called"),
        (
            "int main(void) { char b[5]; FILE *f = fopen(\"none\", \"r\"); if (!f) return 0;
             if (fread(b, 1, 5, f) == 3 && feof(f) && !fclose(f)) assert(b[2] != 'z'); }",
            "Assertion",
        ),
    ] {
        let project = Project::new();
        project.write("my program.c", &format!("{HEADERS}{text}"));
        let run = project.run("mc verify 'my program.c'");
        let output = project.run_harness("mc-output/harness.c");
        assert!(output.contains(symptom) && !run.stdout.contains("cannot force"), "{text}\n{}\n{output}", run.stdout);
    }
}

#[test]
fn the_command_has_the_programs_own_flags() {
    let project = Project::new();
    project.write("include/limit.h", "#define LIMIT (BASE + 1)\n");
    project.write(
        "p.c",
        "#include <limit.h>\n#include <mc.h>\nint main(void) { if (__VERIFIER_nondet_int() == LIMIT) reach_error(); }",
    );
    project.run("mc verify p.c -I include -D BASE=4 -std=c89 --output-dir 'the results'");
    assert!(project.run_harness("the results/harness.c").contains("reach_error() is called"));
    assert!(project.read("the results/mc.h").starts_with(&project.run("mc header").stdout));
}

#[test]
fn each_failure_has_its_own_harness_and_a_later_run_removes_them() {
    let project = Project::new();
    project.write(
        "p.c",
        &format!("{HEADERS}int main(void) {{ int x = __VERIFIER_nondet_int(); assert(x != 1); assert(x != 2); }}"),
    );
    project.run("mc verify p.c --keep-going");
    assert!(project.run_harness("mc-output/harness-1.c").contains("x != 1"));
    assert!(project.run_harness("mc-output/harness-2.c").contains("x != 2"));
    assert_eq!(project.json("mc-output/result.json")["checks"][1]["harness"], "harness-2.c");
    project.run("mc verify safe.c");
    assert!(!project.list("mc-output").iter().any(|name| name.ends_with(".c") || name == "mc.h"));
}

#[test]
fn a_fault_that_no_sanitizer_checks_is_said_to_be_one() {
    let project = Project::new();
    project.write("p.c", "char a[4], *p; int main(void) { p = a + 9; }");
    project.run("mc verify p.c");
    assert!(project.read("mc-output/harness.c").contains("No sanitizer has a check for a pointer that leaves"));
}
