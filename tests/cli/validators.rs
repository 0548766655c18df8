//! What other tools' validators need of our witnesses, and what we read of theirs.

use super::Project;

const DECLARATIONS: &str = "void reach_error(void); int __VERIFIER_nondet_int(void);\n";

/// The GraphML and the YAML for a text that begins at line 2. Both are confirmed.
fn witnesses(text: &str) -> (String, String) {
    let project = Project::new();
    project.write("p.c", &format!("{DECLARATIONS}{text}"));
    project.run("mc verify p.c --property unreach-call --data-model ILP32");
    let [graphml, yaml] = ["graphml", "yml"].map(|format| {
        let run = project.run(&format!("mc witness validate mc-output/witness.{format} --program p.c"));
        assert!(run.stdout.contains("Witness confirmed") && run.stderr.is_empty(), "{run:#?}");
        project.read(&format!("mc-output/witness.{format}"))
    });
    (graphml, yaml)
}

fn waypoints(text: &str) -> Vec<String> {
    witnesses(text).1.lines().filter_map(|line| line.trim().strip_prefix("type: ")).map(String::from).collect()
}

fn edges(graphml: &str) -> Vec<&str> {
    graphml.split("<edge ").skip(1).collect()
}

#[test]
fn yaml_has_only_the_waypoints_that_validators_match() {
    let after_input =
        "int main(void) {\n int a = __VERIFIER_nondet_int();\n a++;\n if (a == 3) {\n a = 0;\n reach_error(); } }";
    assert_eq!(waypoints(after_input), ["function_return", "branching", "target"]);
    let defined = "int two(void) { return 2; }\nint main(void) {\n if (two() ? 1 : 0) reach_error(); }";
    assert_eq!(waypoints(defined), ["branching", "target"]);
    let empty_else = "int main(void) {\n if (__VERIFIER_nondet_int()) return 0; else { }\n if (__VERIFIER_nondet_int()) reach_error(); }";
    assert_eq!(waypoints(empty_else), ["function_return", "function_return", "branching", "target"]);
    let for_clause = "int main(void) {\n int n = 2;\n for (int k = 0; k < n; k++) reach_error(); }";
    assert_eq!(waypoints(for_clause), ["branching", "target"]);
}

#[test]
fn graphml_says_not_null_in_the_way_that_is_understood() {
    let (graphml, _) = witnesses("int cell;\nint main(void) { int *p = &cell; if (p) reach_error(); }");
    assert!(graphml.contains(">(p != 0) == 1;<"), "{graphml}");
}

#[test]
fn graphml_enters_a_loop_only_where_validators_do() {
    let loops = |text| {
        let (graphml, _) = witnesses(text);
        let entering: Vec<_> = edges(&graphml).into_iter().filter(|edge| edge.contains("enterLoopHead")).collect();
        assert!(entering.iter().all(|edge| edge.contains("startline") && !edge.contains("returnFrom")), "{graphml}");
        entering.len()
    };
    assert_eq!(
        loops("int n; void start(void) { n = 1; }\nint main(void) { start(); while (n < 3) n++; reach_error(); }"),
        2
    );
    assert_eq!(loops("int main(void) { int n = 0; do n++; while (n < 3); reach_error(); }"), 0);
    loops(
        "int main(void) { int n = 0; if (!n) goto in; while (1) { if (n) reach_error();\n in: n = 1; goto on; on:; } }",
    );
}

#[test]
fn the_invariant_of_a_do_loop_holds_before_its_test() {
    let text = "int main(void) { int n = __VERIFIER_nondet_int(), k = 0; if (n < 1) return 0;\n do k++; while (k < n);\n if (k != n) reach_error(); }";
    let project = Project::new();
    project.write("p.c", &format!("{DECLARATIONS}{text}"));
    assert!(!witnesses(text).1.contains("value: \"1\""));
    for (invariant, judgement) in [("1 <= k && k <= n", "confirmed"), ("k < n", "rejected")] {
        project.write(
            "w.yml",
            &invariants(&format!(
                "invariant: {{type: loop_invariant, location: {{line: 3, column: 2}}, value: {invariant}}}"
            )),
        );
        let run = project.run("mc witness validate w.yml --program p.c --property unreach-call");
        assert!(run.stdout.contains(&format!("Witness {judgement}")), "{run:#?}");
    }
}

#[test]
fn a_trivial_location_invariant_is_left_out() {
    let (_, yaml) = witnesses("int main(void) { if (0) reach_error();\n again: goto again; }");
    assert!(!yaml.contains("location_invariant"), "{yaml}");
}

#[test]
fn a_graphml_invariant_is_entered_from_within_its_loop_alone() {
    let (graphml, _) = witnesses(
        "int main(void) { int n = __VERIFIER_nondet_int(), a = 0, b = 0;\n while (a < n) {\n a++; b++; }
         if (a != b) reach_error(); }",
    );
    let entering: Vec<_> = edges(&graphml).into_iter().filter(|edge| edge.contains("enterLoopHead")).collect();
    assert!(matches!(entering[..], [only] if only.contains("\"startline\">4<")), "{graphml}");
}

#[test]
fn an_invariant_has_no_bare_unsigned() {
    let (graphml, _) = witnesses(
        "int main(void) { int n = __VERIFIER_nondet_int(), k = 0, sum = 0; if (n < 0 || n > 9000) return 0;
         while (k < n) { sum += 2 * k + 1; k++; }\n if (sum != k * k) reach_error(); }",
    );
    assert!(graphml.contains("\"invariant\">") && !graphml.contains("(unsigned)"), "{graphml}");
}

fn invariants(item: &str) -> String {
    format!("- entry_type: invariant_set\n  metadata: {{format_version: \"2.1\"}}\n  content:\n  - {item}\n")
}

#[test]
fn format_2_1_is_read_and_what_is_not_checked_is_not_confirmed() {
    let project = Project::new();
    project.write(
        "p.c",
        &format!(
            "{DECLARATIONS}int half(int n) {{ return n / 2; }}\nint main(void) {{ if (half(8) != 4) reach_error(); }}"
        ),
    );
    let contract = |key, clause| {
        invariants(&format!("{key}: {{type: function_contract, location: {{line: 2, function: half}}, {clause}}}"))
    };
    let ghosts = "- entry_type: ghost_instrumentation\n  content: {ghost_variables: [], ghost_updates: []}\n";
    for (witness, judgement) in [
        (contract("contract", "requires: n == 8") + ghosts, "confirmed"),
        (contract("invariant", "requires: n == 9"), "rejected"),
        (contract("contract", "ensures: \\result == 5"), "undecided"),
    ] {
        project.write("w.yml", &witness);
        let run = project.run("mc witness validate w.yml --program p.c --property unreach-call");
        assert!(run.stdout.contains(&format!("Witness {judgement}")), "{witness}{run:#?}");
    }
}

#[test]
fn a_packed_witness_is_read_and_a_task_may_name_it() {
    let project = Project::new();
    project.run("mc verify failing.c --output-dir out && true; gzip out/witness.graphml out/witness.yml");
    assert_eq!(project.run("mc witness score out --property unreach").stdout.matches(".gz").count(), 2);
    project.write("task.yml", "input_files: [failing.c, out/witness.yml.gz]\noptions: {witness: out/witness.yml.gz}\n");
    assert!(project.run("mc witness validate task.yml").stdout.contains("Witness confirmed"));
    project
        .run("head -c 60 out/witness.graphml.gz > cut.gz; mc witness validate cut.gz --program failing.c")
        .is_refused("cut.gz");
}
