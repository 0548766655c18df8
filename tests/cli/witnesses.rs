//! Witnesses and harnesses: writing, validating and showing them.

use std::path::Path;

use super::Project;

const FORMATS: [&str; 2] = ["graphml", "yml"];
const DECLARATIONS: &str = "void reach_error(void); int __VERIFIER_nondet_int(void); \
    double __VERIFIER_nondet_double(void); void *malloc(__SIZE_TYPE__); void free(void *); \
    int rand(void); int getchar(void); void __VERIFIER_nondet_memory(void *, __SIZE_TYPE__);\n";

/// A project with the examples, and one of them verified into `out`.
fn verified(example: &str) -> Project {
    let project = Project::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("witnesses");
    std::fs::copy(folder.join(example), project.path(example)).unwrap();
    project.run(&format!("mc verify {example} --property unreach-call --algo impact --output-dir out"));
    project
}

#[track_caller]
fn assert_judged(project: &Project, witness: &str, program: &str, judgement: &str, code: i32) {
    let run = project.run(&format!("mc witness validate {witness} --program {program} --timeout 60"));
    let line = run.stdout.lines().nth_back(1);
    assert_eq!((line, run.code, &*run.stderr), (Some(&*format!("Witness {judgement}")), Some(code), ""), "{run:#?}");
}

/// With `UPDATE_EXAMPLES=1`, this rewrites them.
#[test]
fn the_examples_are_current() {
    let is_stable = |line: &&str| {
        !["uuid:", "creation_time:", "<data key=\"creationtime\"", "mc checksum"].iter().any(|key| line.contains(key))
    };
    for (name, files) in [
        ("thermostat", &["witness.graphml", "witness.yml", "harness.c"][..]),
        ("lockstep", &["witness.graphml", "witness.yml"]),
    ] {
        let project = verified(&format!("{name}.c"));
        for file in files {
            let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("witnesses/{name}.{file}"));
            let written = project.read(&format!("out/{file}"));
            if std::env::var_os("UPDATE_EXAMPLES").is_some() {
                std::fs::write(&stored, &written).unwrap();
            }
            let stored = std::fs::read_to_string(&stored).unwrap();
            assert!(
                stored.lines().filter(is_stable).eq(written.lines().filter(is_stable)),
                "{name}.{file}: set UPDATE_EXAMPLES=1"
            );
        }
    }
}

#[test]
fn each_kind_of_failure_has_witnesses_that_are_confirmed_and_a_harness_that_shows_it() {
    for (options, body, symptom) in [
        ("", "int *p = malloc(4), *q = malloc(4); if (p && !q) reach_error();", "is called"),
        (
            "",
            "int a[3]; for (int i = 0; i < 3; i++) a[i] = __VERIFIER_nondet_int();\n if (a[0] < a[1] && a[a[2] & 1] > 7) reach_error();",
            "is called",
        ),
        (
            "",
            "switch (__VERIFIER_nondet_int()) {\n case 1: break;\n case 5: goto fail;\n default: return 0; }\n return 0;\n fail: reach_error();",
            "is called",
        ),
        (
            "",
            "/* größe */ double x = __VERIFIER_nondet_double();\n if (!(x <= 1e300) && x == x) reach_error();",
            "is called",
        ),
        (
            "--property assertions",
            "int x = __VERIFIER_nondet_int();\n for (int i = 0; i < 30000; i++) x += 2;\n if (x == 60000) reach_error();",
            "is called",
        ),
        (
            "",
            "char b[9]; for (int i = 0; i < 2; i++) __VERIFIER_nondet_memory(b + 1 + 4 * i, 4);\n if (b[2] == 7 && b[8] == 9) reach_error();",
            "is called",
        ),
        ("", "rand();\n int r = rand();\n if (r == 12 && getchar() == 'x') reach_error();", "is called"),
        (
            "--data-model ILP32",
            "if (__VERIFIER_nondet_int() == -2147483647 - 1 && sizeof(long) == 4) reach_error();",
            "is called",
        ),
        (
            "--property no-overflow",
            "int x = __VERIFIER_nondet_int();\n int y = x + 100;\n return y;",
            "signed integer overflow",
        ),
        (
            "--property valid-memsafety",
            "int *p = malloc(8);\n if (__VERIFIER_nondet_int() == 3) free(p);\n *p = 1;\n free(p);",
            "use-after-free",
        ),
        (
            "--property valid-memsafety",
            "int *p = malloc(8);\n if (__VERIFIER_nondet_int() == 3) free(p);\n free(p);",
            "double-free",
        ),
        (
            "--property valid-memsafety",
            "int *p = malloc(8), *q = p;\n q = 0;\n if (__VERIFIER_nondet_int() == 3) p = 0;\n free(p);",
            "definitely lost",
        ),
        (
            "--property valid-memcleanup",
            "static int *p;\n p = malloc(8);\n if (__VERIFIER_nondet_int() != 3) free(p);",
            "still reachable",
        ),
    ] {
        let project = Project::new();
        project.write("p.c", &format!("{DECLARATIONS}int main(void) {{\n {body}\n}}\n"));
        assert_eq!(project.run(&format!("mc verify p.c --output-dir out {options}")).code, Some(10), "{body}");
        FORMATS
            .iter()
            .for_each(|format| assert_judged(&project, &format!("out/witness.{format}"), "p.c", "confirmed", 10));
        let has_checker =
            !project.read("out/harness.c").contains("valgrind") || project.run("command -v valgrind").code == Some(0);
        let has_libraries =
            !options.contains("ILP32") || project.run("gcc -m32 safe.c -Dreach_error=abort").code == Some(0);
        if has_checker && has_libraries {
            let output = project.run_harness("out/harness.c");
            assert!(output.contains(symptom), "{body}\n{output}");
        }
    }
}

#[test]
fn a_harness_calls_another_entry_function_and_says_what_it_cannot_force() {
    let project = Project::new();
    project.write(
        "p.c",
        "void reach_error(void); extern int mode; int log_it(int);\nvoid unused(void) { log_it(1); }\n\
        void check(short a, long b) { if (a == -3 && b == 1L << 40 && mode == 2) reach_error(); }",
    );
    project.run("mc verify p.c --entry check");
    assert!(project.run_harness("mc-output/harness.c").contains("reach_error() is called"));
    project.write("p.c", "void reach_error(void);\nint main(void) { int x; if (x == 9) reach_error(); }");
    let remark = "the uninitialised variable `x` (p.c:2)";
    assert!(
        project.run("mc verify p.c --property assertions").stdout.contains(&format!("harness.c cannot force {remark}"))
    );
    assert!(project.read("mc-output/harness.c").contains(remark));
    FORMATS
        .iter()
        .for_each(|format| assert_judged(&project, &format!("mc-output/witness.{format}"), "p.c", "confirmed", 10));
}

#[test]
fn a_false_input_is_rejected() {
    let project = Project::new();
    project.run("mc verify failing.c --output-dir out");
    for format in FORMATS {
        project.write("false", &project.read(&format!("out/witness.{format}")).replace("== 7", "== 8"));
        assert_judged(&project, "false", "failing.c", "rejected", 20);
    }
}

#[test]
fn invariants_are_checked_and_measured() {
    let project = verified("lockstep.c");
    let invariant = project.json("out/result.json")["proof"]["invariants"][0]["invariant"].as_str().unwrap().to_owned();
    for format in FORMATS {
        let witness = project.read(&format!("out/witness.{format}"));
        for (text, result, heads, suffices) in [
            (&*invariant, "confirmed", 1, true),
            ("sent - received == 0", "confirmed", 1, true),
            ("limit >= sent", "confirmed", 1, false),
            ("1", "confirmed", 0, false),
            ("sent != 3", "rejected", 1, false),
            ("0", "rejected", 1, false),
            ("nobody == 1", "undecided", 0, false),
        ] {
            project.write("changed", &witness.replace(&invariant, text));
            project.run("mc witness validate changed --program lockstep.c");
            let validation = &project.json("mc-output/result.json")["validation"];
            let strength = serde_json::json!({"loop_heads": {"covered": heads, "total": 1}, "suffices": suffices});
            assert_eq!(
                (&validation["result"], &validation["strength"]),
                (&result.into(), &strength),
                "{format}: {text}"
            );
        }
    }
}

#[test]
fn a_proof_of_another_program_is_reported_and_rejected() {
    let project = verified("lockstep.c");
    project.write("lockstep.c", &project.read("lockstep.c").replace("received != sent", "received == sent"));
    let run = project.run("mc witness validate out/witness.yml --program lockstep.c");
    run.ends("FALSE(unreach-call)", 10);
    assert!(run.stdout.contains("Witness rejected") && run.stderr.contains("does not match"), "{run:#?}");
}

#[test]
fn a_witness_of_lines_alone_guides_the_search() {
    let project = Project::new();
    let witness = |way: &str, assumption: &str| {
        let keys = ["entry", "violation", "startline", "control", "assumption"]
            .map(|key| format!("<key id='{key}'/>"))
            .concat();
        format!(
            "<graphml>{keys}<graph><node id='a'><data key='entry'>true</data></node><node id='b'/>\
             <node id='c'><data key='violation'>true</data></node>\
             <edge source='a' target='b'><data key='startline'>5</data><data key='control'>condition-{way}</data>\
             <data key='assumption'><![CDATA[{assumption}]]></data></edge>\
             <edge source='b' target='c'><data key='startline'>6</data></edge></graph></graphml>"
        )
    };
    for (way, assumption, judgement, code) in
        [("true", "0<x && x>1;", "confirmed", 10), ("true", "x<7;", "rejected", 20), ("false", "1", "rejected", 20)]
    {
        project.write("w", &witness(way, assumption));
        assert_judged(&project, "w", "failing.c", judgement, code);
    }
}

#[test]
fn an_avoided_waypoint_rules_runs_out() {
    let project = Project::new();
    for (value, judgement, code) in [("x < 7", "confirmed", 10), ("x > 6", "rejected", 20)] {
        project.write("w", &format!(
            "- entry_type: violation_sequence\n  content:\n  - segment:\n\
             \x20   - waypoint: {{type: assumption, action: avoid, constraint: {{value: {value}}}, location: {{line: 5}}}}\n\
             \x20   - waypoint: {{type: target, action: follow, location: {{line: 6}}}}\n"
        ));
        assert_judged(&project, "w", "failing.c", judgement, code);
    }
}

#[test]
fn validating_a_witness_in_the_output_folder_keeps_it() {
    let project = Project::new();
    project.run("mc verify failing.c");
    let witness = project.read("mc-output/witness.yml");
    project.run("mc witness validate mc-output/witness.yml --program safe.c");
    assert_eq!(project.read("mc-output/witness.yml"), witness);
}

#[test]
fn show_folds_loops_and_leaves_out_what_does_not_matter() {
    let project = verified("thermostat.c");
    let short = project.run("mc witness show out/witness.graphml --program thermostat.c").stdout;
    assert!(
        short.contains("more iterations") && short.contains("| return reading > 40") && !short.contains("polls = 7"),
        "{short}"
    );
    let whole = project.run("mc witness show out/witness.graphml --program thermostat.c --all").stdout;
    assert!(!whole.contains("more iterations") && whole.contains("polls = 7"), "{whole}");
}

#[test]
fn a_manifest_gives_rates_that_lead_to_a_fit() {
    let project = verified("thermostat.c");
    project.write(
        "pairs.tsv",
        "file\tprogram\nout/witness.graphml\tthermostat.c\nmissing\tsafe.c\nout/witness.yml\tsafe.c\n",
    );
    let run = project.run("mc witness validate --manifest pairs.tsv");
    assert!(
        run.code == Some(2) && run.stdout.ends_with("Validation rate: 33.3% (1/3); thoroughness: 100%\n"),
        "{run:#?}"
    );
    project.run("mc witness validate --manifest pairs.tsv --csv > results.csv");
    project.run("mc witness score out --csv --validation results.csv > table.csv");
    assert!(project.read("table.csv").ends_with(",1,0,1,1,1,50,100,2\n"), "{}", project.read("table.csv"));
    project.run("mc witness relevance table.csv --min-traces 1 --json > fit.json");
    assert_eq!(project.run("mc witness score out --relevance fit.json").code, Some(0));
}
