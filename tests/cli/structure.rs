//! `mc structure`, on the examples in `benchmarks/structures`. Their first comments give options and planted bugs.

use std::fs;

use serde_json::Value;

use crate::{Project, Run};

const MUTANTS_OF_EACH: usize = 8;
const MUTATIONS: [(&str, &str); 9] = [
    (" == ", " != "),
    (" != ", " == "),
    (" < ", " <= "),
    (" > ", " >= "),
    (" && ", " || "),
    ("++", "--"),
    ("->left", "->right"),
    ("= node;", "= NULL;"),
    ("= false", "= true"),
];

struct Example {
    name: String,
    source: String,
}

impl Example {
    fn all() -> Vec<Self> {
        let mut names = Project::new().list(concat!(env!("CARGO_MANIFEST_DIR"), "/benchmarks/structures"));
        names.retain(|name| name.ends_with(".c"));
        assert!(names.len() >= 7);
        names.iter().map(|name| Self::named(name)).collect()
    }

    fn named(name: &str) -> Self {
        Self { name: name.into(), source: fs::read_to_string(format!("benchmarks/structures/{name}")).unwrap() }
    }

    fn notes(&self, prefix: &'static str) -> Vec<&str> {
        self.source.lines().filter_map(|line| line.strip_prefix(prefix)).collect()
    }

    fn check(&self, project: &Project, options: &str) -> (Run, Value) {
        project.write(&self.name, &self.source);
        let own = self.notes("// options: ").join(" ");
        let run = project.run(&format!("mc structure {} {own} {options} --timeout 60", self.name));
        let result = if run.code == Some(2) { Value::Null } else { project.json("mc-output/result.json") };
        (run, result)
    }

    /// The run with pruning, which must agree with the one without.
    fn check_both_ways(&self, project: &Project, options: &str) -> Run {
        let options = format!("{} {options}", self.notes("// small: ")[0]);
        let (plain, expected) = self.check(project, &format!("{options} --no-prune"));
        let (pruned, result) = self.check(project, &options);
        assert_eq!(
            (pruned.code, &result["statistics"]["instances"]),
            (plain.code, &expected["statistics"]["instances"]),
            "{}\n{pruned:#?}\n{plain:#?}",
            self.source
        );
        assert!(!pruned.stdout.contains("internal error"), "{}\n{pruned:#?}", self.source);
        pruned
    }
}

fn statistic(example: &str, options: &str, name: &str) -> u64 {
    let (run, result) = Example::named(example).check(&Project::new(), options);
    assert!(run.ends("TRUE", 0).stdout.contains("This result has no certificate"));
    assert!(result["proof"]["has_certificate"] == false && result["proof"]["checked_with"].is_null());
    result["statistics"][name].to_string().trim_matches('"').parse().unwrap()
}

#[test]
fn each_example_holds_with_and_without_pruning() {
    for example in Example::all() {
        example.check_both_ways(&Project::new(), "").ends("TRUE", 0);
    }
}

#[test]
fn each_planted_bug_is_found_and_its_harness_fails_under_gcc() {
    for example in Example::all() {
        for note in example.notes("// BUG=") {
            let (number, label) = note.split(':').next().unwrap().split_once(' ').unwrap();
            let project = Project::new();
            example.check_both_ways(&project, &format!("-DBUG={number}")).ends(&format!("FALSE({label})"), 10);
            let harness = project.read("mc-output/harness.c");
            let command = harness.lines().find(|line| line.contains("gcc ")).unwrap().trim_start_matches([' ', '*']);
            let (build, start) = command.rsplit_once(" && ").unwrap();
            assert_eq!(project.run(build).code, Some(0), "{build}");
            let run = project.run(&format!("timeout 5 env {start}"));
            let has_failed = match label {
                "termination" => run.code == Some(128 + 14) || run.code.is_none(),
                _ => run.code != Some(0) && !run.stderr.is_empty(),
            };
            assert!(has_failed, "{} with BUG={note}: {run:#?}", example.name);
        }
    }
}

#[test]
fn pruning_changes_nothing_on_seeded_mutants() {
    let (mut random, mut failures) = (fastrand::Rng::with_seed(9), 0);
    for example in Example::all() {
        let code = example.source.find("#include").unwrap();
        let mut sites = Vec::new();
        for (old, new) in MUTATIONS {
            sites.extend(
                example.source[code..].match_indices(old).map(|(at, _)| (code + at..code + at + old.len(), new)),
            );
        }
        sites.retain(|(site, _)| !example.source[..site.start].ends_with("BUG"));
        for (site, new) in random.choose_multiple(sites, MUTANTS_OF_EACH) {
            let mut mutant = Example::named(&example.name);
            mutant.source.replace_range(site, new);
            failures += usize::from(mutant.check_both_ways(&Project::new(), "--step-limit 3000").code == Some(10));
        }
    }
    assert!(failures > 20, "only {failures} mutants fail");
}

#[test]
fn the_counts_of_instances_have_their_closed_forms() {
    let catalan = [1, 1, 2, 5, 14, 42, 132];
    let binomial = |n: u64, k: u64| (0..k).fold(1, |product, i| product * (n - i) / (i + 1));
    let project = Project::new();
    project.write("shapes.c", "struct n { struct n *l, *r; }; struct t { struct n *root; }; void look(struct t *t) {}");
    for nodes in 1..=6 {
        project.run(&format!("mc structure shapes.c --type 'struct t' --operation look --objects {nodes}"));
        let shapes: u64 = catalan[..=nodes].iter().sum();
        assert_eq!(project.json("mc-output/result.json")["statistics"]["instances"], shapes.to_string());
    }
    let search_trees: u64 = (0..=4).map(|size| binomial(4, size) * catalan[size as usize]).sum();
    assert_eq!(statistic("search_tree.c", "--height 4 --values 0..3", "instances"), search_trees);
    assert_eq!(statistic("queue.c", "--height 8 --values 0..2", "instances"), (3u64.pow(9) - 1) / 2);
}

#[test]
fn the_runs_on_a_queue_grow_linearly() {
    let [a, b, c] = [4, 8, 12].map(|height| statistic("queue.c", &format!("--height {height}"), "runs"));
    assert!(c - b == b - a && c < 30, "{a} {b} {c}");
}

#[test]
fn a_failure_shows_a_smallest_instance() {
    let (run, result) = Example::named("queue.c").check(&Project::new(), "--height 6 -DBUG=1");
    run.ends("FALSE(invariant)", 10);
    assert_eq!(result["counterexample"]["call"], "dequeue(self)");
    assert_eq!(result["counterexample"]["before"].as_array().unwrap().len(), 2);
}

const COUNTER: &str = "struct counter { int count; }; struct scale { double weight; };
    int calls;
    int any(struct counter *c) { return 1; }
    int none(struct counter *c) { return c->count < 0; }
    int counting(struct counter *c) { return ++calls; }
    void reset(struct counter *c) { c->count = 0; }
    void climb(struct counter *c) { for (unsigned long long i = 1; i; i = 5 * i + 2) {} }
    void spin(struct counter *c) { while (c->count == 2) {} }
    void weigh(struct scale *s) {}
    void add(int amount, struct counter *c) {}";

#[test]
fn a_step_limit_is_a_failure_only_if_a_state_repeats() {
    let project = Project::new();
    project.write("counter.c", COUNTER);
    let run = |operation| project.run(&format!("mc structure counter.c --type counter --operation {operation}"));
    run("spin").ends("FALSE(termination)", 10);
    let climbing = run("climb");
    assert!(climbing.code == Some(20) && climbing.stdout.contains("limit of 100000 steps"), "{climbing:#?}");
}

#[test]
fn mistakes_in_the_request_are_named() {
    let project = Project::new();
    project.write("counter.c", COUNTER);
    for (options, message) in [
        ("--type timer --operation reset", "the type `timer` is not defined"),
        ("--type counter --operation clear", "the function `clear` is not defined"),
        ("--type counter --operation reset --link next", "--link names `next`"),
        ("--type counter --operation add", "`add` has the wrong signature"),
        ("--type counter --operation reset --invariant counting", "`counting` has a side effect"),
        ("--type counter --operation reset --invariant none", "no instance within the bounds satisfies"),
        ("--type scale --operation weigh", "cannot be bounded"),
    ] {
        project.run(&format!("mc structure counter.c {options}")).is_refused(message);
    }
}

#[test]
fn addresses_that_may_coincide_are_not_taken_to_differ() {
    let project = Project::new();
    project.write(
        "places.c",
        "#include <assert.h>
        #include <stdlib.h>
        struct counter { int count; };
        static int first, second;
        void adjacent(struct counter *c) { assert(&first + 1 != &second); }
        void reused(struct counter *c) { int *old = malloc(4); free(old); int *new = malloc(4); assert(old != new); free(new); }
        void apart(struct counter *c) { int *new = malloc(4); assert(&first != &second && new != &c->count); free(new); }",
    );
    let run = |operation| project.run(&format!("mc structure places.c --type counter --operation {operation}"));
    run("apart").ends("TRUE", 0);
    for operation in ["adjacent", "reused"] {
        let run = run(operation);
        assert!(run.code == Some(20) && run.stdout.contains("depends on where objects lie"), "{run:#?}");
    }
}
