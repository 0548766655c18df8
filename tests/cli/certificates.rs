//! `certificate.json`, `mc recheck`, `--recheck` and `--dump-smt`.

use serde_json::{Value, json};

use crate::{Project, Run};

const CERTIFICATE: &str = "mc-output/certificate.json";
const DECLARATIONS: &str = "void reach_error(void); unsigned __VERIFIER_nondet_uint(void);\n";

/// Each program is safe where `N` is 3, and fails where it is 4.
const ENDLESS: &str = "int main(void) { unsigned x = 0;
    while (__VERIFIER_nondet_uint()) { if (x < N) x++; if (x > 3) reach_error(); } }";
const STATELESS: &str = "int main(void) { while (__VERIFIER_nondet_uint()) {
    unsigned x = __VERIFIER_nondet_uint(); if (x <= N) { if (x > 3) reach_error(); } } }";
const BOUNDED: &str = "int main(void) { unsigned x = __VERIFIER_nondet_uint() % 2;
    for (int i = 0; i < N; i++) x += 2; if (x > 7) reach_error(); }";
const RECURSIVE: &str = "unsigned f(unsigned n) { return n == 0 ? N : f(n - 1); }
    int main(void) { if (f(__VERIFIER_nondet_uint()) > 3) reach_error(); }";
const ARRAY: &str = "unsigned a[1000]; int main(void) { unsigned i = __VERIFIER_nondet_uint() % 1000;
    while (__VERIFIER_nondet_uint()) { if (a[i] > 3) reach_error(); a[i] = N; } }";
const WITHOUT_INPUT: &str = "int main(void) { int i = 0; while (i < N) i++; if (i > 3) reach_error(); }";

/// An engine, a program, and a word of the method that it proves the program by.
const PROOFS: [(&str, &str, &str); 9] = [
    ("predicate", ENDLESS, "invariants"),
    ("impact", ENDLESS, "invariants"),
    ("trace-abstraction", ENDLESS, "invariants"),
    ("impact", RECURSIVE, "summaries"),
    ("impact", ARRAY, "invariants"),
    ("k-induction", STATELESS, "k-induction"),
    ("value", ENDLESS, "states"),
    ("bmc", BOUNDED, "bound"),
    ("auto", WITHOUT_INPUT, "no input"),
];

impl Project {
    fn write_program(&self, program: &str, n: u32) {
        self.write("p.c", &format!("{DECLARATIONS}#define N {n}\n{program}\n"));
    }

    /// Proves the program as `p.c`, and gives the certificate.
    fn prove(&self, engine: &str, program: &str) -> Value {
        self.write_program(program, 3);
        self.run(&format!("mc verify p.c --property assertions --threads 1 --algo {engine}")).ends("TRUE", 0);
        self.json(CERTIFICATE)
    }

    fn recheck(&self, certificate: &Value) -> Run {
        self.write("altered.json", &certificate.to_string());
        self.run("mc recheck altered.json --no-output --timeout 1")
    }

    /// Makes the program fail, and makes the certificate claim that it is about that program.
    fn transplant(&self, program: &str, certificate: &mut Value) {
        let hash = || self.run("sha256sum p.c").stdout[..64].to_owned();
        let before = hash();
        self.write_program(program, 4);
        *certificate = serde_json::from_str(&certificate.to_string().replace(&before, &hash())).unwrap();
    }
}

/// Each way to change one number, flag or list of the value. It knows nothing of the fields.
fn alterations(value: &Value) -> Vec<Value> {
    let with = |key: &dyn serde_json::value::Index, part: Value| {
        let mut whole = value.clone();
        whole[key] = part;
        whole
    };
    let mut found = Vec::new();
    match value {
        Value::Bool(flag) => found.push(json!(!flag)),
        Value::Number(number) => {
            let number = number.as_u64().unwrap_or(0);
            found.extend([0, number.wrapping_add(1), 200, u32::MAX.into()].map(Value::from));
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                found.push([&items[..index], &items[index + 1..]].concat().into());
                found.push(with(&index, items[(index + 1) % items.len()].clone()));
                found.extend(alterations(item).into_iter().map(|part| with(&index, part)));
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                found.extend(alterations(field).into_iter().map(|part| with(name, part)));
            }
        }
        Value::Null | Value::String(_) => {}
    }
    found.retain(|altered| altered != value);
    found
}

#[test]
fn each_kind_of_proof_makes_the_round_trip() {
    let project = Project::new();
    for (engine, program, method) in PROOFS {
        project.prove(engine, program);
        let (result, is_run) = (project.read("mc-output/result.json"), program == WITHOUT_INPUT);
        let proof = &project.json("mc-output/result.json")["proof"];
        assert!(proof["method"].as_str().unwrap().contains(method), "{engine}: {proof}");
        assert_eq!(proof["checked_with"], if is_run { "interpreter" } else { "mc" });
        assert_eq!(proof["has_certificate"], true);

        let run = project.run("mc recheck mc-output/certificate.json");
        assert!(run.ends("TRUE", 0).stdout.contains("is for: mc verify p.c --property assertions"), "{run:#?}");
        assert_eq!(project.read("mc-output/result.json"), result, "the run that made the certificate stays");

        project.run("mc recheck mc-output/certificate.json --output-dir again").ends("TRUE", 0);
        let checker = &project.json("again/result.json")["proof"]["checked_with"];
        assert_eq!(checker, if is_run { "interpreter" } else { "z3" });
        assert_eq!(project.read("again/certificate.json"), project.read(CERTIFICATE));
    }
}

/// No option picks the engine that walks the paths, so its proof is written here. The program has one test that an input
/// decides, and no run takes the way to the error.
#[test]
fn a_proof_by_paths_is_checked_too() {
    let project = Project::new();
    let program = "int main(void) { unsigned x = __VERIFIER_nondet_uint(); if (x * x % 4 == N % 4) reach_error(); }";
    let mut certificate = project.prove("bmc", program);
    let mut recheck = |forks| {
        certificate["proof"] = json!({ "paths": { "forks": forks } });
        project.recheck(&certificate).code
    };
    assert_eq!(["1", "2"].map(&mut recheck), [Some(20), Some(0)]);
    project.transplant(program, &mut certificate);
    assert_eq!(project.recheck(&certificate).code, Some(20));
}

#[test]
fn an_altered_proof_never_proves_a_failing_program() {
    const TRIES: usize = 25;
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(1));
    for (engine, program, _) in &PROOFS[2..] {
        let mut certificate = project.prove(engine, program);
        project.transplant(program, &mut certificate);
        project.run("mc verify p.c --property assertions").ends("FALSE(unreach-call)", 10);
        let run = project.recheck(&certificate);
        assert!(run.code == Some(20) && run.stdout.contains("UNKNOWN (the certificate does not"), "{run:#?}");

        for proof in random.choose_multiple(alterations(&certificate["proof"]), TRIES) {
            certificate["proof"] = proof;
            let run = project.recheck(&certificate);
            let is_refused = run.code == Some(2) && run.stderr.contains("is damaged");
            let is_unknown = run.code == Some(20) && !run.stdout.contains("UNKNOWN (internal error");
            assert!(is_refused || is_unknown, "{}\n{run:#?}", certificate["proof"]);
        }
    }
}

#[test]
fn a_damaged_or_later_certificate_is_refused() {
    let project = Project::new();
    let certificate = project.prove("impact", ENDLESS);
    let text = project.read(CERTIFICATE);
    for damaged in ["", "{}", "[1]", "int main(void) {}", &text[..text.len() / 2], &"[".repeat(100_000)] {
        project.write("damaged.json", damaged);
        project
            .run("mc recheck damaged.json --no-output")
            .is_refused("damaged.json is not a certificate, or is damaged");
    }
    project.run("mc recheck mc-output/result.json").is_refused("is not a certificate");
    project.run("mc recheck missing.json --no-output").is_refused("cannot read missing.json");
    project.run("mc recheck mc-output --no-output").is_refused("cannot read mc-output");
    project.recheck(&json!({ "format_version": 2, "proof": "of a new kind" })).is_refused("has format 2");
    for arguments in [json!([]), json!(["manual", "pages"]), json!(["verify", "--help"])] {
        let mut altered = certificate.clone();
        altered["invocation"]["arguments"] = arguments;
        project.recheck(&altered).is_refused("its arguments are not those of mc verify");
    }
    project.run("mc recheck damaged.json").is_refused("is damaged");
    assert_eq!(project.list("mc-output"), [""; 0], "no verdict of an earlier run is left");
}

#[test]
fn a_certificate_for_other_files_is_refused() {
    let project = Project::new();
    project.write("limit.h", "#define N 3\n");
    project.write("p.c", &format!("#include <mc.h>\n#include <string.h>\n#include \"limit.h\"\n{ENDLESS}"));
    project.run("mc verify p.c --algo impact").ends("TRUE", 0);
    let (certificate, recheck) = (project.json(CERTIFICATE), || project.run("mc recheck mc-output/certificate.json"));
    recheck().ends("TRUE", 0);

    let mut other = certificate.clone();
    other["invocation"]["arguments"][1] = json!("safe.c");
    project.recheck(&other).is_refused("is for other files, and not for safe.c");
    project.write("limit.h", "#define N 2\n");
    recheck().is_refused("is for another version of limit.h");
    project.run("rm p.c");
    recheck().is_refused("p.c");
}

#[test]
fn a_certificate_opens_after_an_editor_has_saved_it() {
    let project = Project::new();
    let pretty = serde_json::to_string_pretty(&project.prove("impact", ENDLESS)).unwrap();
    for text in [project.read(CERTIFICATE), pretty] {
        project.write("my proof.json", &format!("\u{feff}{}", text.replace('\n', "\r\n")));
        project.run("mc recheck 'my proof.json'").ends("TRUE", 0);
    }
}

#[test]
fn the_files_are_found_from_another_folder_and_after_a_move() {
    let project = Project::new();
    project.prove("impact", ENDLESS);
    let run = project.run("mkdir other && cd other && mc recheck ../mc-output/certificate.json --dump-smt smt");
    assert!(run.ends("TRUE", 0).stderr.contains("the files are not in this folder"), "{run:#?}");
    assert_eq!(project.list("other"), ["mc-output", "smt"]);

    // A copy in the current folder is the one that the user means.
    project.write("other/p.c", crate::SAFE);
    project.run("cd other && mc recheck ../mc-output/certificate.json").is_refused("another version of p.c");
    project.run("mv p.c other && cd other && mc recheck ../mc-output/certificate.json").ends("TRUE", 0);
}

#[test]
fn a_certificate_chooses_no_program_to_run_and_no_file_to_write() {
    let project = Project::new();
    project
        .run("mc verify safe.c --cpp 'cc -E' --sarif log.sarif --dump-smt smt && rm -r log.sarif smt")
        .ends("TRUE", 0);
    project.run("mc recheck mc-output/certificate.json").is_refused("was made with --cpp");
    project.run("mc recheck mc-output/certificate.json --cpp 'cc -E'").ends("TRUE", 0);
    assert_eq!(project.list("."), ["failing.c", "hard.c", "mc-output", "safe.c"]);
}

#[test]
fn each_result_says_how_it_was_checked() {
    let project = Project::new();
    project.write_program(ENDLESS, 3);
    assert!(project.run("mc verify p.c").ends("TRUE", 0).stdout.contains("checked with mc's own solver"));
    assert!(project.run("mc verify p.c --recheck").ends("TRUE", 0).stdout.contains("checked with Z3"));
    assert_eq!(project.json("mc-output/result.json")["proof"]["checked_with"], "z3");

    project.run("cp mc-output/witness.yml .");
    for command in ["mc verify p.c --keep-going", "mc witness validate witness.yml --program p.c"] {
        assert!(project.run(command).ends("TRUE", 0).stdout.contains("This result has no certificate."), "{command}");
        assert_eq!(project.json("mc-output/result.json")["proof"]["has_certificate"], false);
        assert!(!project.path(CERTIFICATE).exists());
    }
    project.run("mc verify p.c --keep-going --recheck").is_refused("cannot be used with");
    project.run("mc verify p.c && mc verify failing.c --recheck").ends("FALSE(unreach-call)", 10);
    assert!(!project.path(CERTIFICATE).exists());
}

#[test]
fn a_dump_replaces_the_last_one_and_no_file_of_the_users() {
    let project = Project::new();
    project.write_program(ENDLESS, 3);
    project.write("smt/notes.smt2", "mine");
    project.run("mc verify p.c --algo impact --dump-smt smt").ends("TRUE", 0);
    let script = project.read("smt/obligation-1.smt2");
    assert!(script.starts_with("; This is unsat if ") && script.contains("\n(check-sat)\n"), "{script}");

    project.write("smt/obligation-1-copy.smt2", &script);
    project.write("smt/obligation-1.smt2", &format!("{script}(get-model)\n"));
    let before = project.list("smt");
    project.run("mc verify p.c --dump-smt smt").is_refused("will not replace smt/obligation-1.smt2");
    assert_eq!((project.list("smt"), project.read("smt/obligation-1.smt2")), (before, script + "(get-model)\n"));

    project.run("mv smt/obligation-1.smt2 . && mc verify failing.c --dump-smt smt").ends("FALSE(unreach-call)", 10);
    assert_eq!(project.list("smt"), ["notes.smt2", "obligation-1-copy.smt2"]);
    project.run("mc verify p.c --dump-smt safe.c").is_refused("cannot write the obligations to safe.c");
    assert_eq!(project.read("safe.c"), crate::SAFE);
    project.run("mc verify p.c --dump-smt mc-output").ends("TRUE", 0);
}
