//! What each `#pragma` means. One that is neither modelled nor known to be harmless is unsupported.

use itertools::Itertools;

use super::lexer::{Kind, Token};
use super::{harmless, literal};

/// A pragma that the type checker must know of. Names are spelt as the parser spells them.
#[derive(Clone, Debug)]
pub(in crate::kernel::frontend) enum Pragma {
    /// `weak NAME`, or `weak NAME = TARGET`.
    Weak { name: String, target: Option<String> },
    /// `redefine_extname NAME SYMBOL`.
    Rename { name: String, symbol: String },
    /// Why the functions that are defined from here on are not modelled, if they are not.
    Options(Option<String>),
    /// It concerns the function around it, or the whole program if there is none.
    Unknown(String),
    /// It concerns the whole program wherever it stands.
    Unsupported(String),
}

/// The settings that last from one pragma to the next.
#[derive(Default)]
pub(super) struct Settings {
    /// The largest alignment of a member.
    pub pack: Option<u8>,
    saved_packs: Vec<(Option<String>, Option<u8>)>,
    options: Option<String>,
    saved_options: Vec<Option<String>>,
}

impl Settings {
    /// Takes note of the tokens after `#pragma`.
    pub fn read(&mut self, tokens: &[Token]) -> Option<Pragma> {
        let words = tokens.iter().map(|token| std::str::from_utf8(token.bytes).unwrap_or("@")).collect_vec();
        let name = |word: &str| literal::encode_name(word.as_bytes()).into_owned();
        let described =
            || format!("`#pragma {}`", words[..if words[0] == "GCC" { 2 } else { 1 }.min(words.len())].join(" "));
        match words[..] {
            ["pack", ref arguments @ ..] => {
                self.read_pack(arguments);
                return None;
            }
            ["weak", own] => return Some(Pragma::Weak { name: name(own), target: None }),
            ["weak", own, "=", target] => return Some(Pragma::Weak { name: name(own), target: Some(name(target)) }),
            ["redefine_extname", own, symbol] => return Some(Pragma::Rename { name: name(own), symbol: name(symbol) }),
            ["GCC", "push_options"] => self.saved_options.push(self.options.clone()),
            ["GCC", "pop_options"] => self.options = self.saved_options.pop().unwrap_or(self.options.take()),
            ["GCC", "reset_options"] => self.options = None,
            // These two change the layout of types as well.
            ["GCC", "optimize", ..]
                if words.iter().any(|word| word.contains("pack-struct") || word.contains("short-enums")) =>
            {
                return Some(Pragma::Unsupported(described()));
            }
            ["GCC", kind @ ("optimize" | "target"), ..] if !harmless::are_options(kind, &tokens[2..]) => {
                self.options = Some(described());
            }
            ["GCC", "optimize" | "target", ..] | [] => return None,
            ["weak" | "redefine_extname" | "scalar_storage_order", ..] => {
                return Some(Pragma::Unsupported(described()));
            }
            _ => return (!harmless::is_pragma(&words)).then(|| Pragma::Unknown(described())),
        }
        Some(Pragma::Options(self.options.clone()))
    }

    /// gcc ignores a malformed one, and expands no macros in it. `None` says that it was ignored.
    fn read_pack(&mut self, words: &[&str]) -> Option<()> {
        let inside = &words[..words.iter().position(|&word| word == ")")?];
        let (mut label, mut size) = (None, None);
        let (action, mut rest) = match inside {
            ["("] => ("set", &[][..]),
            ["(", action @ ("push" | "pop"), rest @ ..] => (*action, rest),
            ["(", number] => {
                size = Some(pack_size(number)?);
                ("set", &[][..])
            }
            _ => return None,
        };
        while let [",", word, later @ ..] = rest {
            let is_number = word.starts_with(|first: char| first.is_ascii_digit());
            if is_number && action == "push" && size.is_none() {
                size = Some(pack_size(word)?);
            } else if is_name(word) && label.is_none() {
                label = Some((*word).to_owned());
            } else {
                return None;
            }
            rest = later;
        }
        match action {
            _ if !rest.is_empty() => return None,
            "set" => self.pack = None,
            "push" => self.saved_packs.push((label, self.pack)),
            _ => {
                if let Some(named) = self.saved_packs.iter().rposition(|(saved, _)| label.is_some() && *saved == label)
                {
                    self.saved_packs.truncate(named + 1);
                }
                self.pack = self.saved_packs.pop()?.1;
            }
        }
        self.pack = Some(size?).filter(|&size| size != 0);
        Some(())
    }
}

fn is_name(word: &str) -> bool {
    super::lexer::tokens(word.as_bytes()).first().is_some_and(|token| token.kind == Kind::Word)
}

/// The value of an integer constant in any base, if it is one that `pack` takes.
fn pack_size(number: &str) -> Option<u8> {
    let number = number.to_ascii_lowercase();
    let (digits, radix) = match number.trim_end_matches(['u', 'l']) {
        digits if let Some(digits) = digits.strip_prefix("0x") => (digits, 16),
        digits if let Some(digits) = digits.strip_prefix("0b") => (digits, 2),
        digits => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    u8::from_str_radix(digits, radix).ok().filter(|size| matches!(size, 0 | 1 | 2 | 4 | 8 | 16))
}
