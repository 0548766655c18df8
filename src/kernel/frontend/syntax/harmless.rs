//! The attributes, pragmas and options that are known to change nothing that a run does. They are dropped before
//! parsing, and all others are either modelled or unsupported.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::lexer::{Kind, Token};

/// Each only guides warnings, speed, or what other modules and debuggers see.
pub(super) fn is_attribute(name: &str) -> bool {
    const WARNINGS: &str = "access bounded deprecated designated_init error fallthrough fd_arg fd_arg_read \
        fd_arg_write flag_enum format format_arg maybe_unused nodiscard nonstring null_terminated_string_arg sentinel \
        tainted_args unavailable unused warn_if_not_aligned warn_unused warn_unused_result warning";
    const CODE: &str = "always_inline artificial cdecl cf_check cold flatten force_align_arg_pointer function_return \
        gcc_struct hot indirect_branch leaf no_address_safety_analysis no_icf no_instrument_function \
        no_profile_instrument_function no_reorder no_sanitize no_sanitize_address no_sanitize_coverage \
        no_sanitize_thread no_sanitize_undefined no_split_stack no_stack_limit no_stack_protector nocf_check noclone nodebug \
        noinline noipa noplt nothrow optnone patchable_function_entry simd stack_protect sysv_abi \
        zero_call_used_regs";
    const LINKING: &str = "common dllexport dllimport externally_visible nocommon retain tls_model used visibility";
    // Like `restrict`, these tell of aliasing and of the sizes of blocks, which `mc` takes from the run itself.
    const ALIASING: &str = "alloc_size malloc may_alias";
    // Marks that the Linux Driver Verification tools leave.
    const TOOLS: &str = "ldv_model ldv_model_inline";
    static ALL: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| [WARNINGS, CODE, LINKING, ALIASING, TOOLS].iter().flat_map(|list| list.split(' ')).collect());
    ALL.contains(name)
}

pub(super) fn is_pragma(words: &[&str]) -> bool {
    match words {
        ["GCC" | "clang", second, ..] => matches!(
            *second,
            "diagnostic" | "visibility" | "system_header" | "poison" | "warning" | "dependency" | "unroll" | "novector"
        ),
        // gcc ignores these three, and changes of the floating-point environment are unsupported calls.
        ["STDC", second, ..] => matches!(*second, "FP_CONTRACT" | "FENV_ACCESS" | "CX_LIMITED_RANGE"),
        // For the preprocessor, editors and linters; for `mc` and CIL; and Microsoft's for warnings and paging.
        [first, ..] => {
            matches!(*first, "once" | "message" | "push_macro" | "pop_macro" | "region" | "endregion" | "mark")
                || matches!(*first, "unroll" | "nounroll" | "coverity" | "mc" | "merger")
                || matches!(*first, "warning" | "alloc_text" | "function" | "intrinsic")
        }
        [] => true,
    }
}

/// For the arguments of `optimize` and `target`, as attributes or as pragmas.
pub(super) fn are_options(kind: &str, arguments: &[Token]) -> bool {
    arguments.iter().all(|argument| match argument.kind {
        Kind::Quoted => {
            let text = String::from_utf8_lossy(argument.bytes);
            text.trim_matches('"').split(',').all(|option| is_option(kind, option.trim()))
        }
        kind => kind != Kind::Word,
    })
}

fn is_option(kind: &str, option: &str) -> bool {
    let has_stem = |option: &str, stems: &str| stems.split(' ').any(|stem| option.starts_with(stem));
    if kind == "target" {
        // With fused multiplication and addition, which AVX-512 implies, floats round differently.
        return has_stem(option, "default tune= mmx sse ssse3 bmi popcnt lzcnt abm aes pclmul sha crc32")
            || matches!(option, "avx" | "avx2");
    }
    let option = option.strip_prefix("-f").unwrap_or(option.trim_start_matches('-'));
    matches!(option.trim_start_matches('O'), "" | "0" | "1" | "2" | "3" | "s" | "g" | "z")
        || has_stem(
            option.trim_start_matches("no-"),
            "unroll- inline tree- align- omit-frame-pointer optimize-sibling-calls stack-protector strict-aliasing",
        )
}
