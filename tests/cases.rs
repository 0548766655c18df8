//! End-to-end tests as data: the C files under `tests/cases`, and the tasks under `benchmarks`.
//!
//! A line `// mc ARGUMENTS => ENDING` runs `mc verify FILE ARGUMENTS`. `ENDING` is the start of the verdict, or `error`
//! for exit code 2. `--algo each` stands for one run with each engine. The output must hold the text of every line
//! `//   TEXT` that follows, and must not hold that of a line `//   not: TEXT`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;

const ENGINES: [&str; 7] = ["auto", "predicate", "impact", "trace-abstraction", "value", "bmc", "k-induction"];

#[derive(Clone, Default)]
struct Case {
    file: PathBuf,
    arguments: String,
    ending: String,
    texts: Vec<String>,
}

#[derive(Deserialize)]
struct TaskFile {
    properties: Vec<Expectation>,
}

#[derive(Deserialize)]
struct Expectation {
    property_file: String,
    expected_verdict: bool,
    subproperty: Option<String>,
}

fn main() -> ExitCode {
    let cases = files("tests/cases", "c").flat_map(directives).chain(files("benchmarks", "yml").flat_map(expectations));
    let trial = |case: Case| Trial::test(format!("{} {}", case.file.display(), case.arguments), move || check(&case));
    libtest_mimic::run(&Arguments::from_args(), cases.flat_map(for_each_engine).map(trial).collect()).exit_code()
}

fn check(case: &Case) -> Result<(), Failed> {
    let output = Command::new(env!("CARGO_BIN_EXE_mc"))
        .current_dir(case.file.parent().ok_or("no folder")?)
        .args(["verify", "--no-output"])
        .args(if case.arguments.contains("--timeout") { &[][..] } else { &["--timeout", "20"] })
        .args(case.file.file_name())
        .args(shlex::split(&case.arguments).ok_or("unbalanced quotes")?)
        .output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let whole = format!("{stdout}{stderr}");
    let verdict = stdout.lines().last().and_then(|line| line.strip_prefix("Verification result: "));
    let (ending, code) = match verdict {
        // One search may fail and leave the verdict to another.
        _ if whole.contains("internal error") => return Err(whole.into()),
        None => ("error", 2),
        Some("TRUE") => ("TRUE", 0),
        Some(verdict) => (verdict, if verdict.starts_with("FALSE") { 10 } else { 20 }),
    };
    if !ending.starts_with(&case.ending) || output.status.code() != Some(code) {
        return Err(format!("expected {}, got {}:\n{whole}", case.ending, output.status).into());
    }
    let is_met =
        |text: &&String| text.strip_prefix("not: ").map_or(whole.contains(*text), |text| !whole.contains(text));
    case.texts
        .iter()
        .find(|text| !is_met(text))
        .map_or(Ok(()), |text| Err(format!("expected `{text}`:\n{whole}").into()))
}

fn files(folder: &str, extension: &'static str) -> impl Iterator<Item = PathBuf> {
    let paths = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(move |path| path.extension().is_some_and(|own| own == extension))
}

fn directives(file: PathBuf) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for line in read(&file).lines() {
        if let Some((arguments, ending)) = line.strip_prefix("// mc ").and_then(|rest| rest.split_once("=> ")) {
            let (arguments, ending) = (arguments.trim().into(), ending.into());
            cases.push(Case { file: file.clone(), arguments, ending, texts: Vec::new() });
        } else if let Some((text, case)) = line.strip_prefix("//   ").zip(cases.last_mut()) {
            case.texts.push(text.into());
        }
    }
    assert!(!cases.is_empty(), "{} tests nothing", file.display());
    cases
}

fn expectations(file: PathBuf) -> Vec<Case> {
    let task: TaskFile = serde_saphyr::from_str(&read(&file)).unwrap();
    let case = |Expectation { property_file, expected_verdict, subproperty }| Case {
        file: file.clone(),
        arguments: format!("--property {property_file}"),
        ending: if expected_verdict { "TRUE".into() } else { format!("FALSE({}", subproperty.unwrap_or_default()) },
        texts: Vec::new(),
    };
    task.properties.into_iter().map(case).collect()
}

fn for_each_engine(case: Case) -> Vec<Case> {
    let with =
        |engine| Case { arguments: case.arguments.replace("--algo each", &format!("--algo {engine}")), ..case.clone() };
    if !case.arguments.contains("--algo each") {
        return vec![case];
    }
    // Abstract interpretation finds no failing run, and must not prove a program that has one.
    let unproved = case.ending.starts_with("FALSE").then(|| Case {
        ending: "UNKNOWN".into(),
        texts: Vec::new(),
        ..with("intervals")
    });
    ENGINES.into_iter().map(with).chain(unproved).collect()
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}
