//! `--compile-commands` and `--cpp`: the program that is verified is the one that is built.

use serde_json::json;

use crate::{Project, Run};

/// A compiler that no machine has, so that `cc` stands in.
const ABSENT_CLANG: &str = "/absent/bin/clang-99";

fn database(project: &Project, entries: &[(&str, &str)]) {
    let entry = |(file, command): &(&str, &str)| json!({ "directory": ".", "file": file, "command": command });
    project.write("db.json", &json!(entries.iter().map(entry).collect::<Vec<_>>()).to_string());
}

/// Verifies `a.c` as the command compiles it.
fn verify(project: &Project, command: &str, source: &str) -> Run {
    project.write("a.c", source);
    database(project, &[("a.c", &format!("{command} -c a.c -o a.o"))]);
    project.run("mc verify a.c --compile-commands db.json --no-output")
}

fn asserting(condition: &str) -> String {
    format!("#include <assert.h>\n#include <limits.h>\nint main(void) {{ assert({condition}); }}\n")
}

#[test]
fn flags_are_applied() {
    let project = Project::new();
    project.write("outer.rsp", "-DM=1\r\n@inner.rsp\r\n");
    project.write("inner.rsp", "\u{feff}\"-DN=(3 + 4)\"");
    project.write("my include/n.h", "#define N 7\n");
    project.write(
        "root/usr/include/assert.h",
        "#define N 7\nvoid reach_error(void);\n#define assert(c) if (!(c)) reach_error()\n",
    );
    project.write("root/usr/include/limits.h", "");
    for (command, condition) in [
        ("gcc -m32", "sizeof(long) == 4 && LONG_MAX == INT_MAX"),
        ("gcc -m32 -march=i686", "__FLT_EVAL_METHOD__ == 2"),
        ("gcc -m32 -m64", "sizeof(long) == 8"),
        ("i686-linux-gnu-gcc-99", "sizeof(void *) == 4"),
        (&format!("{ABSENT_CLANG} --target=i386-pc-linux-gnu"), "sizeof(void *) == 4"),
        ("gcc -funsigned-char", "(char)200 == 200 && CHAR_MIN == 0"),
        ("gcc -funsigned-char -fsigned-char", "(char)200 < 0"),
        ("gcc -Wp,-MMD,.deps/a.pp,-UN,-DN=7 -DN=1", "N == 7"),
        ("gcc -Xpreprocessor -D -Xpreprocessor N=7", "N == 7"),
        ("gcc @outer.rsp", "M + N == 8"),
        ("gcc -I 'my include' -include n.h", "N == 7"),
        ("gcc --sysroot=root", "N == 7"),
        ("gcc --sysroot root", "N == 7"),
        ("gcc -Os -fPIC -mavx2", "__OPTIMIZE__ + __OPTIMIZE_SIZE__ + __PIC__ + __AVX2__ == 5"),
        ("gcc -std=c99", "__STDC_VERSION__ == 199901"),
        ("gcc", "__STDC_VERSION__ == 201710"),
        ("/usr/bin/ccache distcc gcc -D N=7", "N == 7"),
        ("cc -DN=7 -g3 -Wall -Werror -MD -MT a.o -MF a.o.d -pipe -fno-common -flto=auto -x c -Wl,-z,now -lm", "N == 7"),
    ] {
        verify(&project, command, &asserting(condition)).ends("TRUE", 0);
        let run = verify(&project, command, &asserting(&format!("!({condition})")));
        assert_eq!(run.code, Some(10), "{command}: {run:#?}");
    }
}

#[test]
fn other_flags_and_compilers_are_refused_by_name() {
    let project = Project::new();
    for flag in [
        "-fshort-wchar",
        "-fpack-struct",
        "-fshort-wchar",
        "-funsigned-bitfields",
        "-mx32",
        "-malign-double",
        "-mcpu=cortex-m3",
        "-fopenmp",
        "-fsingle-precision-constant",
        "-fexec-charset=IBM1047",
        "-std=c++17",
        "-xc++",
        "--target=mips-linux-gnu",
        "-Wl,--wrap=malloc",
        "-Xlinker --defsym=f=g",
        "-specs=nano.specs",
        "-include-pch",
        "-fnot-yet-invented",
        "$CFLAGS",
    ] {
        verify(&project, &format!("gcc {flag}"), crate::SAFE).is_refused(&format!("a.c is compiled with {flag},"));
    }
    verify(&project, "gcc -Wp,-fshort-wchar", crate::SAFE).is_refused("-fshort-wchar");
    for compiler in
        ["armeb-none-eabi-gcc", "x86_64-w64-mingw32-gcc", "x86_64-linux-gnux32-gcc", "avr-gcc", "g++", "cl.exe"]
    {
        verify(&project, &format!("ccache /opt/bin/{compiler}"), crate::SAFE).is_refused(compiler);
    }
    verify(&project, "gcc @absent.rsp", crate::SAFE).is_refused("absent.rsp");
    project.write("circle.rsp", "@circle.rsp");
    verify(&project, "gcc @circle.rsp", crate::SAFE).is_refused("response files");
}

#[test]
fn assertions_are_checked_in_a_release_build() {
    let project = Project::new();
    for flag in ["-DNDEBUG", "-D NDEBUG=1", "-Wp,-DNDEBUG"] {
        verify(&project, &format!("gcc -O2 {flag}"), &asserting("1 == 2")).ends("FALSE(assertion)", 10);
    }
    assert!(verify(&project, "gcc -DNDEBUG", &asserting("1")).ends("TRUE", 0).stdout.contains("-DNDEBUG is left out"));
}

#[test]
fn an_optimised_build_still_calls_the_library() {
    let source = "#include <assert.h>\n#include <ctype.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>
        int main(void) {
          char text[4];
          strcpy(text, \"12\");
          putchar(text[0]);
          printf(\"%s\", text);
          assert(atoi(text) == 12 && tolower(text[0]) == '1' && isdigit(text[1]) && _FORTIFY_SOURCE == 2);
        }";
    verify(&Project::new(), "gcc -O2 -Wp,-D_FORTIFY_SOURCE=2", source).ends("TRUE", 0);
}

#[test]
fn overflow_wraps_if_every_file_is_built_so() {
    let (project, source) = (Project::new(), "int main(void) { int x = 2147483647; return x + 1 > 0; }");
    verify(&project, "gcc -fwrapv -fno-wrapv", source).ends("FALSE(no-overflow)", 10);
    verify(&project, "gcc -fwrapv", source).ends("TRUE", 0);
    project.write("b.c", "int other;");
    database(&project, &[("a.c", "gcc -fwrapv a.c"), ("b.c", "gcc b.c")]);
    let run = |options| project.run(&format!("mc verify a.c b.c --compile-commands db.json {options}"));
    run("").is_refused("a.c is compiled with -fwrapv, and b.c without");
    run("--signed-overflow wrap").ends("TRUE", 0);
    run("--property default,no-overflow").ends("FALSE(no-overflow)", 10);
}

#[test]
fn flags_about_floats_matter_only_to_programs_with_floats() {
    let (project, floats) = (Project::new(), "int main(void) { double x = 0.1; return x * 10 - 1 > 0; }");
    for flag in ["-ffast-math", "-Ofast", "-m32", "-march=haswell"] {
        verify(&project, &format!("gcc {flag}"), crate::SAFE).ends("TRUE", 0);
        let run = verify(&project, &format!("gcc {flag}"), floats);
        assert!(run.code == Some(20) && run.stdout.contains(&format!("arithmetic with {flag}")), "{run:#?}");
    }
    for flags in ["-m32 -mfpmath=sse", "-mfma -ffp-contract=off -ffp-contract=fast"] {
        assert_eq!(verify(&project, &format!("gcc {flags}"), floats).code, Some(20), "{flags}");
    }
    for flags in ["-m32 -msse2 -mfpmath=sse", "-march=haswell -ffp-contract=off", "-march=x86-64"] {
        verify(&project, &format!("gcc {flags}"), floats).ends("TRUE", 0);
    }
}

#[test]
fn each_file_needs_one_configuration() {
    let project = Project::new();
    let run = |arguments: &str| project.run(&format!("mc verify safe.c {arguments} --compile-commands db.json"));
    database(&project, &[("failing.c", "gcc failing.c")]);
    run("").is_refused("db.json has no entry for safe.c");
    database(&project, &[("safe.c", "gcc -I. safe.c -o one.o"), ("./safe.c", "gcc -I ./ -g -Wall safe.c -o two.o")]);
    run("").ends("TRUE", 0);
    for (second, difference) in [("-DA -UA -DB", "-DB"), ("-DA -UA -m32", "-m32"), ("-UA -DA", "the order")] {
        database(&project, &[("safe.c", "gcc -DA -UA safe.c"), ("safe.c", &format!("gcc {second} safe.c"))]);
        run("").is_refused(&format!("entries for safe.c that differ in {difference}"));
    }
    database(&project, &[("safe.c", "gcc -m32 safe.c"), ("hard.c", "gcc hard.c")]);
    run("hard.c").is_refused("only one of safe.c and hard.c is compiled with -m32");
    run("--data-model LP64").is_refused("another machine");
}

#[test]
fn a_moved_build_is_refused() {
    let project = Project::new();
    for file in ["safe.c".into(), project.path("safe.c")] {
        let entries = json!([{ "directory": "/absent/build", "file": file, "arguments": ["gcc", "-c", file] }]);
        project.write("db.json", &entries.to_string());
        project.run("mc verify safe.c --compile-commands db.json").is_refused("in /absent/build, which does not exist");
    }
}

#[test]
fn paths_count_from_the_directory_of_the_build() {
    let project = Project::new();
    project.write("src/a.c", &format!("#include <n.h>\n#include <m.h>\n{}", asserting("N + M == 3")));
    project.write("build/generated/n.h", "#define N 1\n");
    project.write("own/m.h", "#define M 2\n");
    let entry = json!({ "directory": ".", "file": "../src/a.c", "arguments": ["cc", "-Igenerated", "../src/a.c"] });
    project.write("build/db.json", &format!("\u{feff}[\r\n{entry}\r\n]\r\n"));
    project.run("mc verify src/a.c -Iown --compile-commands build/db.json").ends("TRUE", 0);
}

#[test]
fn the_builds_own_compiler_preprocesses() {
    let project = Project::new();
    project.write("tools/gcc-99", "#!/bin/sh\nexec cc -DN=99 \"$@\"\n");
    project.run("chmod +x tools/gcc-99");
    verify(&project, "tools/gcc-99", &asserting("N == 99")).ends("TRUE", 0);
    assert!(verify(&project, ABSENT_CLANG, &asserting("1")).ends("TRUE", 0).stdout.contains("absent clang-99"));
    let source = format!("#ifdef __clang__\n#define N 1\n#else\n#define N 0\n#endif\n{}", asserting("!N"));
    verify(&project, ABSENT_CLANG, &source).is_refused("its compiler clang-99 is not installed");
}

#[test]
fn the_preprocessor_must_be_for_the_data_model() {
    let project = Project::new();
    project.write("a.c", &format!("#include <stdint.h>\n{}", asserting("sizeof(uint64_t) == 8")));
    project.write("cpp.sh", "exec cc -E \"$@\"");
    project.run("mc verify a.c --data-model ILP32 --cpp 'gcc -E'").ends("TRUE", 0);
    project.run("mc verify a.c --cpp 'sh cpp.sh'").ends("TRUE", 0);
    project.run("mc verify a.c --data-model ILP32 --cpp 'sh cpp.sh'").is_refused("__SIZEOF_POINTER__ is not 4");
    project.run("mc verify a.c --cpp 'gcc -E -m32'").is_refused("__SIZEOF_POINTER__ is not 8");
    project.run("mc verify a.c --cpp 'gcc -E -funsigned-char'").is_refused("char is unsigned");
}

#[test]
fn a_compilers_later_default_standard_is_not_used() {
    let project = Project::new();
    project.write("a.c", &asserting("__STDC_VERSION__ == 201710"));
    project.write("cpp.sh", "exec cc -std=gnu2x -E \"$@\"");
    project.run("mc verify a.c --cpp 'sh cpp.sh'").ends("TRUE", 0);
    project.run("mc verify a.c --cpp 'cc -E -std=c11'").ends("FALSE(assertion)", 10);
}
