//! What each flag of gcc and clang does to the meaning of a program. A flag that is not listed is refused.

use crate::task::DataModel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    /// It changes the meaning of C in a way that is not modelled.
    Refused,
    /// It is about warnings, output, linking or code generation, or it defines what `mc` takes to be undefined.
    Harmless,
    /// It only sets macros or the like, so it is passed to the preprocessor.
    Passed,
    /// It is passed, and its value is a path.
    Path,
    Define,
    Undefine,
    /// Its value is a flag, or a list of flags, that the preprocessor gets after all others.
    Forwarded,
    Target,
    Model(DataModel),
    /// It is passed, and is for a processor other than x86. It may choose the data model.
    Foreign(Option<DataModel>),
    UnsignedChar(bool),
    ShortEnums(bool),
    Pack,
    Wraps(bool),
    /// It is passed, and floats no longer behave as IEEE 754 says.
    InexactFloats,
    /// It is passed, and the compiler may then fuse a product and a sum.
    MayFuse,
    /// Whether the compiler may fuse where the processor can.
    Contracts(bool),
}

/// The first match counts. In a pattern, `*` at the end is any text, `:` at the end is a value that is joined or comes
/// as the next word, and `[no-]` is optional.
const TABLE: &[(Effect, &str)] = &[
    (Effect::Refused, "-include-pch -std=c++* -std=gnu++* -gcc-* -objc* -object*"),
    (Effect::Define, "-D:"),
    (Effect::Undefine, "-U:"),
    (Effect::Path, "-I: -include: -imacros: -isystem: -iquote: -idirafter: -isysroot: --sysroot=: --sysroot:"),
    (Effect::Forwarded, "-Wp,: -Xpreprocessor:"),
    (Effect::Target, "--target=: -target:"),
    (Effect::Model(DataModel::Ilp32), "-m32"),
    (Effect::Model(DataModel::Lp64), "-m64"),
    (Effect::UnsignedChar(true), "-funsigned-char -fno-signed-char"),
    (Effect::UnsignedChar(false), "-fsigned-char -fno-unsigned-char"),
    (Effect::ShortEnums(true), "-fshort-enums"),
    (Effect::ShortEnums(false), "-fno-short-enums"),
    (Effect::Pack, "-fpack-struct=*"),
    (Effect::Foreign(Some(DataModel::Ilp32)), "-mabi=ilp32 -mabi=ilp32f -mabi=ilp32d"),
    (Effect::Foreign(Some(DataModel::Lp64)), "-mabi=lp64 -mabi=lp64f -mabi=lp64d"),
    (
        Effect::Foreign(None),
        "-mcpu=* -march=arm* -march=rv* -mthumb -mthumb-interwork -marm -mfloat-abi=* -mfpu=* -mabi=aapcs -mlittle-endian
         -m[no-]unaligned-access -m[no-]strict-align -m[no-]relax -m[no-]save-restore -mcmse -specs=nano.specs
         --specs=nano.specs -specs=nosys.specs --specs=nosys.specs",
    ),
    (Effect::Wraps(true), "-fwrapv -fno-strict-overflow"),
    (Effect::Wraps(false), "-fno-wrapv -fstrict-overflow -ftrapv"),
    (Effect::Passed, "-mfpmath=sse"),
    (Effect::Contracts(false), "-ffp-contract=off"),
    (Effect::Contracts(true), "-ffp-contract=*"),
    (
        Effect::InexactFloats,
        "-Ofast -ffast-math -funsafe-math-optimizations -ffinite-math-only -fassociative-math -freciprocal-math
         -fno-signed-zeros -fno-math-errno -mfpmath=* -mno-sse -mno-sse2 -mno-80387 -msoft-float -mgeneral-regs-only",
    ),
    // The language, the level of optimisation, and features that have a macro.
    (
        Effect::Passed,
        "-std=* --std=* -ansi -trigraphs -undef -nostdinc -pthread -ffreestanding -fhosted -O -O0 -O1 -O2 -O3 -Os -Oz
         -Og -f[no-]inline -f[no-]pic -f[no-]PIC -f[no-]pie -f[no-]PIE -f[no-]exceptions -f[no-]stack-protector*
         -fcf-protection* -f[no-]sanitize=* -ffile-prefix-map=* -fmacro-prefix-map=* -f[no-]gnu89-inline
         -fno-fast-math -fno-finite-math-only -fmath-errno -f[no-]trapping-math -f[no-]rounding-math",
    ),
    // Processors and extensions that have no fused multiply-add.
    (
        Effect::Passed,
        "-march=x86-64 -march=x86-64-v2 -march=i386 -march=i486 -march=i586 -march=i686 -march=pentium* -march=k8
         -march=nocona -march=core2 -march=nehalem -march=westmere -march=sandybridge -march=ivybridge -mtune=*
         -m[no-]mmx -m[no-]sse* -m[no-]ssse3 -m[no-]avx -m[no-]avx2 -mno-avx512* -mno-fma -mno-3dnow -m[no-]aes
         -m[no-]pclmul -m[no-]sha -m[no-]popcnt -m[no-]lzcnt -m[no-]bmi -m[no-]bmi2 -m[no-]crc32 -m[no-]cx16
         -m[no-]f16c -m[no-]rdrnd -m[no-]rdseed -m[no-]adx -m[no-]movbe -mcmodel=*",
    ),
    (Effect::MayFuse, "-march=* -mfma -mfma4 -mavx512*"),
    // Output, warnings and debugging.
    (
        Effect::Harmless,
        "-c -S -o: -xc -pipe -v -H -save-temps* -M -MM -MD -MMD -MP -MG -MF: -MT: -MQ: -MJ: -w -W* -pedantic
         -pedantic-errors -Qunused-arguments -fsyntax-only -f[no-]diagnostics-* -f[no-]color-diagnostics
         -fansi-escape-codes -fmessage-length=* -fmax-errors=* -ferror-limit=* -f[no-]show-column -f[no-]analyzer -g*
         -f[no-]debug-* -f[no-]var-tracking* -f[no-]eliminate-unused-debug-* -f[no-]standalone-debug -fstack-usage
         -f[no-]record-gcc-switches -f[no-]ident -fverbose-asm -fdump-* -fopt-info* -ftime-* -frandom-seed=*
         -no-canonical-prefixes -fno-canonical-system-headers -f[no-]pch-* -finput-charset=UTF-8 -fexec-charset=UTF-8",
    ),
    // Linking.
    (
        Effect::Harmless,
        "-l: -L: -Xlinker: -Xassembler: -shared -shared-* -static -static-* -pie -no-pie -rdynamic -s -nostdlib
         -nodefaultlibs -fuse-ld=* -f[no-]use-linker-plugin -f[no-]lto* -f[no-]fat-lto-objects -f[no-]common
         -f[no-]function-sections -f[no-]data-sections -fvisibility* -f[no-]plt -f[no-]semantic-interposition
         -f[no-]addrsig -f[no-]integrated-as",
    ),
    // Optimisation, hardening and profiling.
    (
        Effect::Harmless,
        "-f[no-]strict-aliasing -f[no-]delete-null-pointer-checks -f[no-]builtin* -f[no-]omit-frame-pointer
         -m[no-]omit-leaf-frame-pointer -f[no-]inline-* -f[no-]unroll-* -f[no-]tree-* -f[no-]ipa-* -f[no-]align-*
         -f[no-]vectorize -f[no-]slp-vectorize -f[no-]optimize-sibling-calls -f[no-]jump-tables -f[no-]reorder-*
         -f[no-]schedule-* -f[no-]gcse* -f[no-]peel-loops -f[no-]partial-inlining -f[no-]expensive-optimizations
         -f[no-]aggressive-loop-optimizations -f[no-]merge-constants -f[no-]conserve-stack -f[no-]strength-reduce
         -fno-allow-store-data-races -f[no-]unwind-tables -f[no-]asynchronous-unwind-tables --param=* --param:
         -f[no-]stack-clash-protection -f[no-]stack-check -ftrivial-auto-var-init=* -fzero-call-used-regs=*
         -f[no-]sanitize-* -fno-trapv -fwrapv-pointer
         -m[no-]red-zone -mstackrealign -mindirect-branch* -mfunction-return=* -mretpoline
         -pg --coverage -f[no-]profile-* -ftest-coverage -fcoverage-mapping -fexcess-precision=*",
    ),
    // What is the default anyway.
    (
        Effect::Harmless,
        "-fno-short-wchar -fno-pack-struct -fsigned-bitfields -fno-unsigned-bitfields -mno-ms-bitfields
         -fno-ms-extensions -fno-openmp -fasm -fdollars-in-identifiers -fsigned-zeros -mhard-float",
    ),
];

/// The effect of a flag, and the part of it that comes before its value if it takes one.
pub(super) fn look_up(flag: &str) -> (Effect, Option<&'static str>) {
    for &(effect, patterns) in TABLE {
        for pattern in patterns.split_whitespace() {
            match pattern.strip_suffix(':') {
                Some(name) if flag.starts_with(name) => return (effect, Some(name)),
                None if matches(pattern, flag) => return (effect, None),
                _ => {}
            }
        }
    }
    (Effect::Refused, None)
}

fn matches(pattern: &str, flag: &str) -> bool {
    if let Some((start, rest)) = pattern.split_once("[no-]") {
        return flag.strip_prefix(start).is_some_and(|flag| matches(rest, flag.strip_prefix("no-").unwrap_or(flag)));
    }
    pattern.strip_suffix('*').map_or(flag == pattern, |start| flag.starts_with(start))
}

/// Whether an option of the linker makes a name stand for another definition.
pub(super) fn redirects_symbols(flag: &str) -> bool {
    flag.split([',', '='])
        .any(|part| matches!(part.trim_start_matches('-'), "wrap" | "defsym") && part.starts_with('-'))
}
