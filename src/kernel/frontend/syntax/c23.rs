//! The keywords of C23, which compilers before gcc 13 and the parser do not know.

use super::lexer::{Kind, Token};

pub(super) fn is_standard(flag: &str) -> bool {
    flag.trim_start_matches('-')
        .strip_prefix("std=")
        .is_some_and(|name| ["2x", "23", "2y"].iter().any(|end| name.ends_with(end)))
}

/// Gives each its older spelling, or one that `rewrite` knows. A program for such a compiler may define `bool` itself.
pub(super) fn respell(tokens: &mut [Token]) {
    let defines_bool = tokens.windows(2).any(|pair| pair[0].bytes == b"bool" && pair[1].bytes == b";");
    for at in 0..tokens.len() {
        let is_inferred = tokens.get(at + 2).is_some_and(|token| token.bytes == b"=");
        let spelling: &[u8] = match tokens[at].bytes {
            _ if tokens[at].kind != Kind::Word => continue,
            b"bool" if !defines_bool => b"_Bool",
            b"true" if !defines_bool => b"__mc_true",
            b"false" if !defines_bool => b"__mc_false",
            b"nullptr" => b"__mc_nullptr",
            b"static_assert" => b"_Static_assert",
            b"alignas" => b"_Alignas",
            b"alignof" => b"_Alignof",
            b"thread_local" => b"_Thread_local",
            b"constexpr" => b"__mc_constexpr",
            b"auto" if is_inferred => b"__auto_type",
            _ => continue,
        };
        tokens[at].bytes = spelling;
    }
}
