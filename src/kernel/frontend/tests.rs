//! The shape of the automata and their way back to the source. What programs mean is tested in `tests/cases/language`.

use std::fs;

use itertools::Itertools;

use super::audit::audit;
use super::*;
use crate::kernel::program::{Op, Role, Span, print};
use crate::task::{DataModel, Machine};

fn load_file(
    name: &str,
    source: &[u8],
    options: &FrontendOptions,
    conditions: &[Condition],
) -> Result<(Program, Vec<Truth>), LoadError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, source).unwrap();
    load_with_conditions(&[path], options, conditions, &Cancel::default())
}

fn lowered(source: &str) -> Program {
    let (program, _) = load_file("test.c", source.as_bytes(), &FrontendOptions::default(), &[]).unwrap();
    audit(&program);
    program
}

fn refusal(source: &str, options: &FrontendOptions) -> String {
    match load_file("test.c", source.as_bytes(), options, &[]) {
        Ok(_) => panic!("the program was accepted"),
        Err(LoadError::Stopped(stop)) => stop.to_string(),
        Err(LoadError::Invalid(diagnostic)) => {
            format!("invalid at {:?}", diagnostic.excerpt.map(|at| (at.line, at.column)))
        }
    }
}

fn both_models() -> [FrontendOptions; 2] {
    [DataModel::Lp64, DataModel::Ilp32].map(|data_model| FrontendOptions {
        machine: Machine { data_model, ..Machine::default() },
        ..Default::default()
    })
}

/// Each edge that has an origin, with the text and the role.
fn origins(program: &Program) -> String {
    let text = |span: Span| program.files[span.file].text(span).into_owned();
    let role = |role: &Role| match role {
        Role::Declaration(declaration) => format!("declares {}", program.declarations[*declaration].name),
        Role::Test { outcome, decides } => {
            format!("{outcome}, decides {:?}", decides.map(|(mark, way)| (text(mark), way)))
        }
        Role::Case { keyword, value } => format!("{} {value:?}", text(*keyword)),
        other => format!("{other:?}"),
    };
    let described = program.edges.iter().filter_map(|edge| {
        let origin = edge.origin.as_ref()?;
        let head = program.locations[edge.from].loop_keyword.map(|keyword| format!("(head of {}) ", text(keyword)));
        Some(format!(
            "{}{} | {} | {}",
            head.unwrap_or_default(),
            program.show_op(&edge.op),
            text(origin.span),
            role(&origin.role)
        ))
    });
    described.collect_vec().join("\n")
}

#[test]
fn automata_have_few_edges_and_temporaries() {
    let program = lowered(
        "int __VERIFIER_nondet_int(void); void *malloc(unsigned long);
         struct point { int x, y; };
         struct flags { unsigned a : 3; int b : 7; };
         struct point flip(struct point p) { return (struct point){ p.y, p.x }; }
         int unused(void) { __asm__(\"hlt\"); }
         int main(void) {
             struct point p = { __VERIFIER_nondet_int() };
             struct flags *f = malloc(sizeof *f);
             for (int i = 0; i < 3; i++) {
                 int a[2];
                 if (i == p.x) break;
                 p = flip(p);
                 f->b = a[i];
             }
             2147483647 + 1;
         }",
    );
    insta::assert_snapshot!(print::text(&program));
}

#[test]
fn edges_know_their_source() {
    let program = lowered(
        "#define N 2
         #define SET(target) target = N
         int f(int);
         int main(void) {
             int a[3], i = (f(0));
             while (i < N && !a[i]) SET(a[i + 1]);
             switch (i) { case -1: i++; break; default: return i ? 4 : 5; }
         }",
    );
    insta::assert_snapshot!(origins(&program));
}

#[test]
fn dot_keeps_text_as_text() {
    let dot = print::dot(&lowered(r#"int main(void) { const char *s = "a\"&lt;\\"; }"#));
    assert!(dot.contains(r#"[label="s = &amp;\"a\\\"&amp;lt;\\\\\""]"#), "{dot}");
}

#[test]
fn every_model_is_valid_and_lowers() {
    for options in both_models() {
        let mut checker = Checker::new(&options);
        // Two models read these from the program's headers.
        let structs = "struct stat { long st_size, st_blocks, st_blksize; }; struct dirent { char d_name[256]; };";
        let unit = syntax::parse_model(structs, &mut checker.sources).unwrap();
        checker.add_unit(&unit).unwrap();
        let calls = library::names().unique().filter_map(|name| {
            let tree::Entity::Routine(model) = checker.model(&name)? else { return None };
            let count = checker.tree.routines[model].signature.parameters.as_ref().map_or(0, Vec::len);
            // With the prefix, an undeclared function has its real type, but its model is read before the structs.
            let name = name.trim_start_matches("__builtin_");
            let prefix = if ["stat", "fstat", "lstat", "readdir"].contains(&name) { "" } else { "__builtin_" };
            Some(format!("if (nondet_any()) {prefix}{name}({});", vec!["0"; count].join(", ")))
        });
        let source = format!("{structs} int main(void) {{ {} }}", calls.collect::<String>());
        assert_eq!(checker.take_faults().first().map(|fault| &fault.message), None);
        let (program, _) = load_file("test.i", source.as_bytes(), &options, &[]).unwrap();
        audit(&program);
        let gaps = program
            .edges
            .iter()
            .filter_map(|edge| if let Op::Unsupported(what) = &edge.op { Some(what) } else { None });
        let is_meant = |what: &&String| {
            what.starts_with("a call through a pointer")
                || library::names()
                    .any(|name| library::source(&name).is_some_and(|source| source.contains(&format!("\"{what}\""))))
        };
        assert_eq!(gaps.filter(|what| !is_meant(what)).collect_vec(), [""; 0]);
    }
}

#[test]
fn the_test_programs_keep_the_invariants() {
    let files = walkdir::WalkDir::new("tests/cases/language").into_iter().map(|entry| entry.unwrap().into_path());
    let mut audited = 0;
    for (file, options) in files.filter(|file| file.is_file()).cartesian_product(both_models()) {
        if let Ok(program) = load(&[file], &options, &Cancel::default()) {
            audit(&program);
            audited += 1;
        }
    }
    assert!(audited > 10);
}

#[test]
fn files_as_users_save_them_read_like_clean_ones() {
    let body = "/* caf@ */ int f(void);\nint main(void) {\n  // @ \n  int x = f();\n  while (x > 1)\n    x--;\n  return x;\n}\n";
    for (header, name) in
        [("", "plain.i"), ("", "plain.c"), ("#include <limits.h>\n#define A \\\n 1\n", "-m\u{fc}ll \"x\" $y.c")]
    {
        let clean = format!("{header}{body}");
        let read = |bytes: &[u8]| {
            let (program, _) = load_file(name, bytes, &FrontendOptions::default(), &[]).unwrap();
            (print::text(&program), origins(&program))
        };
        let latin: Vec<u8> = clean.bytes().map(|byte| if byte == b'@' { 0xe9 } else { byte }).collect();
        let texts = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            format!("\u{feff}{clean}"),
            clean.trim_end().into(),
        ];
        for variant in texts.iter().map(String::as_bytes).chain([&latin[..]]) {
            assert_eq!(read(variant), read(clean.as_bytes()), "{name}: {}", variant.escape_ascii());
        }
    }
}

#[test]
fn conditions_are_read_in_the_scope_of_their_place() {
    let source = "typedef unsigned char byte; enum { TWO = 2 }; int g, idle;
                  int main(void) { int x = g; struct { int a[2]; } s; { long x = s.a[0]; /*inner*/ } /*outer*/ }";
    let texts = [
        ("/*inner*/", "x == TWO || (byte)g"),
        ("/*outer*/", "s.a[x] ? 0 : x"),
        ("/*outer*/", "x++"),
        ("/*outer*/", "&x"),
        ("/*outer*/", "idle"),
        ("enum", "x"),
        ("enum", "1); int y = (2"),
    ];
    let condition = |(place, text): (&str, &str)| Condition {
        text: text.into(),
        file: FileId::new(0),
        offset: source.find(place).unwrap() as u32,
        result: None,
    };
    let (program, truths) =
        load_file("test.i", source.as_bytes(), &FrontendOptions::default(), &texts.map(condition)).unwrap();
    assert_eq!(print::text(&program), print::text(&lowered(source)));
    insta::assert_snapshot!(
        truths.into_iter().map(|truth| truth.map_or_else(|why| why, |truth| program.show(&truth))).join("\n")
    );
}

#[test]
fn what_a_harness_must_define_is_listed() {
    let program = lowered(
        "#include <stdio.h>
         extern int level; int sensor(void), unused(void), __VERIFIER_nondet_int(void); void *malloc(unsigned long);
         void never_called(void) { sensor(); fclose(stdin); }
         int main(void) { return malloc(level) && __VERIFIER_nondet_int(); }",
    );
    let listed = program.undefined.iter().map(|undefined| (undefined.name.as_str(), undefined.is_function));
    assert_eq!(listed.collect_vec(), [("sensor", true), ("level", false), ("__VERIFIER_nondet_int", true)]);
}

#[test]
fn invalid_programs_are_refused_at_the_mistake() {
    let mistakes = [
        ("int main(void) {\n  return y;\n}", (2, 10)),
        ("int main(void) {\n  int x = 1\n}", (3, 1)),
        ("struct s { int a; } v;\nint main(void) { return v.b; }", (2, 26)),
        ("int f(int);\nint main(void) { return f(1, 2); }", (2, 25)),
        ("const int c;\nint main(void) { c = 1; }", (2, 20)),
        ("int main(void) {\n  goto out;\n}", (2, 3)),
        ("int main(void) {\n  break;\n}", (2, 3)),
        ("int main(int n) {\n  goto in;\n  int a[n];\n  in: return sizeof a;\n}", (2, 3)),
        ("int f(void);\nint g = f();\nint main(void) {}", (2, 9)),
        ("int main(void) {}\nint main(void) {}", (2, 5)),
        ("\n#include \"missing.h\"\n", (2, 10)),
        ("_Static_assert(sizeof(int) == 2, \"\");", (1, 1)),
    ];
    for (source, place) in mistakes {
        assert_eq!(refusal(source, &FrontendOptions::default()), format!("invalid at {:?}", Some(place)), "{source}");
    }
}

#[test]
fn deep_nesting_is_read_up_to_the_limits_and_refused_past_them() {
    let nested = |open: &str, core: &str, close: &str, depth| {
        format!("int main(void) {{ int x = 0; {}{core}{}; }}", open.repeat(depth), close.repeat(depth))
    };
    let shapes = [
        ("(", "x", ")", 200, limits::BRACKET_DEPTH),
        ("{", "x++;", "}", limits::BRACKET_DEPTH - 2, limits::BRACKET_DEPTH),
        ("x + ", "x", "", 2_000, limits::TREE_DEPTH + 1),
        ("if (x) x++; else ", "x--", "", 2_000, limits::TREE_DEPTH),
        ("sizeof(char[", "1", "])", 40, limits::BRACKET_DEPTH),
        ("(char(*)[(long)", "1", "])0", 3, 40),
    ];
    for (open, core, close, within, past) in shapes {
        assert!(with_large_stack(|| Ok(lowered(&nested(open, core, close, within)).edges.len() > 2)).unwrap());
        assert!(
            refusal(&nested(open, core, close, past), &FrontendOptions::default()).starts_with("input limit: "),
            "{open}"
        );
    }
}

#[test]
fn endless_preprocessor_output_is_refused() {
    let options = FrontendOptions { preprocessor: Some("yes --".into()), ..Default::default() };
    assert_eq!(refusal("", &options), "input limit: the preprocessor wrote more than 64 MiB");
}

#[test]
fn what_fuzzing_found_stays_fixed() {
    for entry in fs::read_dir("fuzz/findings/frontend").unwrap() {
        let bytes = fs::read(entry.unwrap().path()).unwrap();
        fuzzing::pre_pass(&bytes);
        fuzzing::lowering(&bytes);
        fuzzing::lowering(&[&bytes[..], b"\n"].concat());
    }
}
