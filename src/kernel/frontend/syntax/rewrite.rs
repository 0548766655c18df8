//! Rewrites the tokens that lang-c rejects or misreads into ones that it reads right.
//!
//! Each token keeps its place in the source whatever its text becomes. What has no spelling that lang-c knows travels
//! under one of the names in [`marker`], which the type checker understands.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::lexer::{Kind, Token};
use super::pragma::{Pragma, Settings};
use super::source_map::Written;
use super::{harmless, literal};

pub(in crate::kernel::frontend) mod marker {
    /// A first member or enumerator that carries the attributes of the type itself.
    pub const TAG: &str = "__mc_tag";
    /// An attribute for the `#pragma pack` in force.
    pub const PACK: &str = "__mc_pack";
    /// An attribute for `_Alignas(X)`, with `sizeof(X)` as its argument.
    pub const ALIGNAS: &str = "__mc_alignas";
    /// A call for `__alignof__(X)`, with `sizeof(X)` as its argument.
    pub const ALIGNOF: &str = "__mc_alignof";
    /// The middle of `x ?: y`, and the one item of a compound literal that has none.
    pub const OMITTED: &str = "__mc_omitted";
    /// Starts a comma expression that stands for a `__label__` declaration.
    pub const LOCAL_LABELS: &str = "__mc_local_labels";
    /// A call for `&&label`, with the label as its argument.
    pub const LABEL_ADDRESS: &str = "__mc_label_address";
    /// Starts a comma expression that stands for `goto *`.
    pub const COMPUTED_GOTO: &str = "__mc_computed_goto";
    /// An expression for the body of a function that the parser cannot read.
    pub const UNREADABLE: &str = "__mc_unreadable";
    /// A call that initialises a nested function, with its body as a statement expression.
    pub const NESTED: &str = "__mc_nested";
    /// The whole text of an `asm goto`.
    pub const JUMP: &str = "__mc_jump";
    /// A declaration for assembly outside functions, which has the text as its label.
    pub const ASSEMBLY: &str = "__mc_assembly";
    /// A type whose width is 128 stands for `__int128`, and one whose width is 32 for `__auto_type`.
    pub const TYPE_FORMAT: lang_c::ast::TS18661FloatFormat = lang_c::ast::TS18661FloatFormat::DecimalExtended;
}

const ATTRIBUTE: &str = "__attribute__";

pub(super) struct Piece<'a> {
    /// The token as it was, in its usual spelling. Empty for a literal.
    pub word: &'a str,
    /// What the parser reads.
    pub text: Cow<'a, str>,
    pub written: Option<Written>,
    /// Set for a piece without text, which only gives the pragma its place.
    pub pragma: Option<Box<Pragma>>,
    pub token: Token<'a>,
    pack: Option<u8>,
}

/// What a bracket holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nest {
    File,
    Block,
    Other,
}

pub(super) fn rewrite<'a>(tokens: &[Token<'a>], written: impl Fn(usize) -> Option<Written>) -> Vec<Piece<'a>> {
    let (mut pieces, pragmas) = pieces(tokens, written);
    Rewriter::new(&mut pieces).operators();
    pieces.retain(|piece| !piece.text.is_empty());
    Rewriter::new(&mut pieces).attributes();
    pieces.retain(|piece| !piece.text.is_empty());
    Rewriter::new(&mut pieces).structure();
    pieces.retain(|piece| !piece.text.is_empty());
    if pragmas.is_empty() {
        return pieces;
    }
    pieces.into_iter().merge_by(pragmas, |piece, pragma| piece.token.start < pragma.token.start).collect()
}

/// The pieces of the parser's text, and those of the pragmas that matter.
fn pieces<'a>(tokens: &[Token<'a>], written: impl Fn(usize) -> Option<Written>) -> (Vec<Piece<'a>>, Vec<Piece<'a>>) {
    let mut settings = Settings::default();
    let (mut pieces, mut pragmas) = (Vec::with_capacity(tokens.len()), Vec::new());
    for (index, &token) in tokens.iter().enumerate() {
        let word = usual_spelling(std::str::from_utf8(token.bytes).unwrap_or("@"));
        let mut pragma = None;
        let (word, text) = match token.kind {
            Kind::Directive => match &token.operands()[..] {
                [Token { bytes: b"pragma", .. }, operands @ ..] => {
                    let Some(read) = settings.read(operands) else { continue };
                    pragma = Some(Box::new(read));
                    ("", "".into())
                }
                [] | [Token { bytes: b"line" | b"ident" | b"define" | b"undef" | [b'0'..=b'9', ..], .. }, ..] => {
                    continue;
                }
                _ => ("@", "@".into()),
            },
            Kind::Quoted => ("", literal::encode(token.bytes).into()),
            Kind::Word if word.as_bytes() == token.bytes => (word, literal::encode_name(token.bytes)),
            Kind::Number if word.contains('\'') => (word, word.replace('\'', "").into()),
            _ => (word, word.into()),
        };
        if token.bytes != b"__extension__" {
            let list = if pragma.is_some() { &mut pragmas } else { &mut pieces };
            list.push(Piece { word, text, written: written(index), pragma, token, pack: settings.pack });
        }
    }
    (pieces, pragmas)
}

fn usual_spelling(word: &str) -> &str {
    match word {
        "<:" => "[",
        ":>" => "]",
        "<%" => "{",
        "%>" => "}",
        "#" => "@",
        "__attribute" => ATTRIBUTE,
        "asm" | "__asm" => "__asm__",
        "typeof" | "__typeof__" => "__typeof",
        "__alignof" => "__alignof__",
        "__volatile" | "__volatile__" => "volatile",
        "__const" | "__const__" => "const",
        "__inline" | "__inline__" => "inline",
        "__signed" | "__signed__" => "signed",
        "__thread" => "_Thread_local",
        "__float128" => "_Float128",
        "__float80" => "_Float64x",
        "__int128" | "__int128_t" => "_Decimal128x",
        "__uint128_t" => "unsigned _Decimal128x",
        "__auto_type" => "_Decimal32x",
        // No program has these two types, so the checker takes the casts for the operators.
        "__real" | "__real__" => "* (_Complex signed unsigned)",
        "__imag" | "__imag__" => "* (_Complex signed unsigned short)",
        "__complex" | "__complex__" => "_Complex",
        "__mc_true" => "((_Bool) 1)",
        "__mc_false" => "((_Bool) 0)",
        "__mc_nullptr" => "((void *) 0)",
        "__mc_constexpr" => "const",
        _ => word,
    }
}

struct Rewriter<'p, 'a> {
    pieces: &'p mut [Piece<'a>],
    /// For an opening bracket, the index of the one that closes it; otherwise the token's own.
    closers: Vec<usize>,
}

impl<'p, 'a> Rewriter<'p, 'a> {
    fn new(pieces: &'p mut [Piece<'a>]) -> Self {
        let mut closers = (0..pieces.len()).collect_vec();
        let mut open = Vec::new();
        for (at, piece) in pieces.iter().enumerate() {
            match piece.word {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => open.pop().into_iter().for_each(|opener| closers[opener] = at),
                _ => {}
            }
        }
        Self { pieces, closers }
    }

    fn word(&self, at: usize) -> &'a str {
        self.pieces.get(at).map_or("", |piece| piece.word)
    }

    fn before(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or(";", |previous| self.word(previous))
    }

    fn is_name(&self, at: usize) -> bool {
        self.pieces.get(at).is_some_and(|piece| piece.token.kind == Kind::Word)
    }

    /// The closing parenthesis, if a pair opens here.
    fn parentheses(&self, at: usize) -> Option<usize> {
        (self.word(at) == "(" && self.closers[at] > at).then(|| self.closers[at])
    }

    /// The indices from `start` up to `end` that no bracket opened there encloses.
    fn outermost(&self, start: usize, end: usize) -> impl Iterator<Item = usize> {
        let within = move |at: usize| (at < end.min(self.pieces.len())).then_some(at);
        std::iter::successors(within(start), move |&at| within(self.closers[at] + 1))
    }

    fn set(&mut self, at: usize, text: impl Into<Cow<'a, str>>) {
        self.pieces[at].text = text.into();
    }

    fn append(&mut self, at: usize, text: &str) {
        self.pieces[at].text.to_mut().extend([" ", text]);
    }

    /// Removes the tokens from `first` to `last`, and returns their text.
    fn take(&mut self, first: usize, last: usize) -> String {
        self.pieces[first..=last].iter_mut().map(|piece| std::mem::take(&mut piece.text)).join(" ")
    }

    /// Rewrites keywords and operators. `sizeof(X)` is the one form that takes both a type and an expression.
    fn operators(&mut self) {
        for at in 0..self.pieces.len() {
            match (self.word(at), self.parentheses(at + 1)) {
                ("__typeof", Some(close)) => self.wrap(at, "__typeof ( ( sizeof", close, ") )"),
                ("__alignof__" | "_Alignof", Some(close)) => {
                    let is_gnu = u8::from(self.word(at) == "__alignof__");
                    self.wrap(at, format!("{} ( {is_gnu} , sizeof", marker::ALIGNOF), close, ")");
                }
                ("_Alignas", Some(close)) => {
                    self.wrap(at, format!("{ATTRIBUTE} (( {} ( sizeof", marker::ALIGNAS), close, ") ))");
                }
                ("sizeof", Some(close)) if self.word(close + 1) == "{" => {
                    self.wrap(at, "sizeof (", self.closers[close + 1], ")");
                }
                // lang-c remembers what it read in parentheses, and would otherwise read each level twice.
                ("sizeof", Some(close)) if !matches!(self.word(close + 1), "[" | "(" | "." | "->" | "++" | "--") => {
                    self.wrap(at, "( sizeof", close, ")");
                }
                ("__builtin_types_compatible_p", Some(close)) => {
                    let comma = self.outermost(at + 2, close).find(|&comma| self.word(comma) == ",");
                    comma.into_iter().for_each(|comma| self.set(comma, ") , sizeof ("));
                    self.wrap(at + 1, "( sizeof (", close, ")");
                }
                (_, Some(close)) if self.is_empty_literal(at + 1, close) => self.append(close + 1, marker::OMITTED),
                ("?", _) if self.word(at + 1) == ":" => self.append(at, marker::OMITTED),
                ("_Static_assert", Some(close))
                    if self.outermost(at + 2, close).all(|comma| self.word(comma) != ",") =>
                {
                    self.append(close - 1, ", \"\"");
                }
                ("__label__", _) => self.set(at, format!("{} ,", marker::LOCAL_LABELS)),
                ("goto", _) if self.word(at + 1) == "*" => {
                    self.set(at, marker::COMPUTED_GOTO);
                    self.set(at + 1, ",");
                }
                ("&&", _) if self.is_name(at + 1) && self.starts_operand(at) => {
                    self.wrap(at, format!("{} (", marker::LABEL_ADDRESS), at + 1, ")");
                }
                ("[", _) if self.word(at + 1) == "[" => self.standard_attribute(at),
                ("__asm__", _) => self.assembly(at),
                _ => {}
            }
        }
    }

    fn wrap(&mut self, at: usize, opening: impl Into<Cow<'a, str>>, close: usize, closing: &str) {
        self.set(at, opening);
        self.append(close, closing);
    }

    fn starts_operand(&self, at: usize) -> bool {
        // The parenthesis that ends a `sizeof` has had another appended.
        let follows_cast =
            self.before(at) == ")" && self.pieces[at - 1].text == ")" && matches!(self.before(at - 1), "*" | "long");
        follows_cast
            || matches!(self.before(at), "=" | "(" | "," | "{" | "?" | ":" | "-" | "+" | "==" | "!=" | "*" | "return")
    }

    /// Whether the parentheses hold the type of `(T){}`, and not the parameters or the condition before an empty block.
    fn is_empty_literal(&self, open: usize, close: usize) -> bool {
        let follows_declarator = self.is_name(open - 1) || matches!(self.before(open), ")" | "*");
        [self.word(close + 1), self.word(close + 2)] == ["{", "}"]
            && (!follows_declarator || self.before(open) == "return")
    }

    fn is_harmless_attribute(&self, name: usize) -> bool {
        let word = self.word(name).trim_matches('_');
        match (word, self.parentheses(name + 1)) {
            ("optimize" | "target" | "target_clones", Some(close)) => {
                let arguments = self.pieces[name + 2..close].iter().map(|piece| piece.token).collect_vec();
                harmless::are_options(word.trim_end_matches("_clones"), &arguments)
            }
            _ => harmless::is_attribute(word),
        }
    }

    /// Drops the harmless attributes in `[[…]]`, and respells those of GNU C. The parser refuses the others, and those
    /// that change a type, for which the two spellings have different rules.
    fn standard_attribute(&mut self, at: usize) {
        let close = self.closers[at];
        let is_name = |&name: &usize| self.is_name(name) && self.word(name + 1) != ":";
        let kept = self.outermost(at + 2, close - 1).filter(is_name).filter(|&name| !self.is_harmless_attribute(name));
        let kept = kept.collect_vec();
        let can_respell = |&name: &usize| match self.word(name).trim_matches('_') {
            "noreturn" | "Noreturn" => true,
            "aligned" | "packed" | "mode" | "vector_size" | "transparent_union" => false,
            _ => self.before(name) == ":" && self.before(name - 2).trim_matches('_') == "gnu",
        };
        if close > at + 2 && kept.iter().all(can_respell) {
            let text = self.take_list(kept).replace("_Noreturn", "noreturn");
            self.take(at, close);
            self.set(at, text);
            self.pieces[at].word = ATTRIBUTE;
        }
    }

    /// Removes the attributes with these names, and returns them as one list.
    fn take_list(&mut self, names: Vec<usize>) -> String {
        let list = names.into_iter().map(|name| self.take(name, self.parentheses(name + 1).unwrap_or(name))).join(",");
        if list.is_empty() { list } else { format!("{ATTRIBUTE} (( {list} ))") }
    }

    /// Drops the qualifiers of `asm`. Of `asm goto` it is enough to know that it does something.
    fn assembly(&mut self, at: usize) {
        let mut open = at + 1;
        let mut jumps = false;
        while matches!(self.word(open), "volatile" | "inline" | "goto") {
            jumps |= self.take(open, open) == "goto";
            open += 1;
        }
        if let Some(close) = self.parentheses(open).filter(|&close| jumps && close > open + 1) {
            self.take(open + 1, close - 1);
            self.append(open, &literal::encode(format!("\"{}\"", marker::JUMP).as_bytes()));
        }
    }

    /// Makes one token of each list of attributes, and drops the harmless ones.
    fn attributes(&mut self) {
        for at in 0..self.pieces.len() {
            if self.word(at) != ATTRIBUTE || self.pieces[at].text.is_empty() {
                continue;
            }
            let (Some(close), Some(inner)) = (self.parentheses(at + 1), self.parentheses(at + 2)) else { continue };
            let names = self.outermost(at + 3, inner).filter(|&name| self.is_name(name));
            let kept = self.take_list(names.filter(|&name| !self.is_harmless_attribute(name)).collect());
            self.take(at, close);
            self.set(at, kept);
        }
    }

    /// Rewrites what depends on where declarations and statements start.
    fn structure(&mut self) {
        let mut nests = vec![Nest::File];
        let mut tag_body = None;
        let mut after_label = None;
        let mut after_brackets = None;
        // Every name that a `typedef` mentions: no other can be a type.
        let mut type_names = FxHashSet::from_iter(["__builtin_va_list"]);
        for at in 0..self.pieces.len() {
            let nest = nests.last().copied().unwrap_or(Nest::File);
            let follows_item = matches!(self.before(at), ";" | "{" | "}") && after_brackets != Some(at);
            if nest != Nest::Other && (follows_item || after_label == Some(at)) {
                self.start_of_item(at, nest, &type_names);
                after_label = self.label(at).filter(|_| nest == Nest::Block).map(|colon| {
                    // An empty statement lets a declaration or a brace follow, and keeps runs of labels flat.
                    self.append(colon, ";");
                    colon + 1
                });
            }
            match self.word(at) {
                "struct" | "union" | "enum" => tag_body = self.tag(at),
                "typedef" => self.typedef(at, &mut type_names),
                "{" if tag_body != Some(at) && self.opens_block(at, nest) => nests.push(Nest::Block),
                "(" | "[" | "{" => nests.push(Nest::Other),
                ")" | "]" | "}" => after_brackets = (nests.pop() == Some(Nest::Other)).then_some(at + 1),
                _ => {}
            }
        }
    }

    fn opens_block(&self, at: usize, nest: Nest) -> bool {
        self.before(at) == "(" || (nest != Nest::Other && self.before(at) != "=")
    }

    fn typedef(&mut self, at: usize, type_names: &mut FxHashSet<&'a str>) {
        let mut end = at;
        while !matches!(self.word(end), ";" | "typedef") && end < self.pieces.len() || end == at {
            type_names.insert(self.word(end));
            end = if self.word(end) == "{" { self.closers[end] } else { end } + 1;
        }
        // Headers written for older compilers define the types that lang-c has built in.
        if self.word(end) == ";" && end > at + 2 && self.word(end - 1).starts_with("_Float") {
            self.take(at, end);
        }
    }

    /// Supplies an implicit `int`, and makes a declaration of assembly outside functions.
    fn start_of_item(&mut self, at: usize, nest: Nest, type_names: &FxHashSet<&str>) {
        if nest == Nest::File
            && self.word(at) == "__asm__"
            && self.parentheses(at + 1).is_some_and(|close| self.word(close + 1) == ";")
        {
            self.set(at, format!("int {} __asm__", marker::ASSEMBLY));
            return;
        }
        if let Some(open) = self.nested_body(at, type_names).filter(|_| nest == Nest::Block) {
            self.wrap(open, format!("= {} ( ( {{", marker::NESTED), self.closers[open], ") ) ;");
        }
        let name = at + (at..).take_while(|&at| is_specifier(self.word(at))).count();
        let starts_declaration =
            name > at || (nest == Nest::File && self.before(at) != "}") || self.defines_function(name);
        if starts_declaration
            && (nest == Nest::File || name > at)
            && self.is_name(name)
            && matches!(self.word(name + 1), "(" | ";" | "," | "=" | "[")
            && !type_names.contains(self.word(name))
            && !is_type_keyword(self.word(name))
        {
            self.set(name, format!("int {}", self.pieces[name].text));
        }
    }

    /// The brace that opens the body, if a function is defined here with a type or a specifier in front.
    fn nested_body(&self, at: usize, type_names: &FxHashSet<&str>) -> Option<usize> {
        let first = self.word(at);
        let is_type =
            is_type_keyword(first) || matches!(first, "struct" | "union" | "enum") || type_names.contains(first);
        let is_declarator = |at: usize| self.is_name(at) || matches!(self.word(at), "*" | "(" | "[");
        let mut parts = self.outermost(at, usize::MAX);
        let open = (self.is_name(at) && (is_type || is_specifier(first)))
            .then(|| parts.find(|&end| !is_declarator(end)))??;
        let parameters = self.outermost(at, open).last()?;
        let follows_name = parameters > at + 1 && (self.is_name(parameters - 1) || self.before(parameters) == ")");
        let is_statement = self.outermost(at, open).any(|word| is_statement_keyword(self.word(word)));
        (self.word(open) == "{" && self.word(parameters) == "(" && follows_name && !is_statement).then_some(open)
    }

    fn defines_function(&self, name: usize) -> bool {
        self.parentheses(name + 1).is_some_and(|close| self.word(close + 1) == "{" || self.is_name(close + 1))
    }

    /// The colon, if a label starts here.
    fn label(&self, at: usize) -> Option<usize> {
        if self.word(at) != "case" {
            return (self.is_name(at) && self.word(at + 1) == ":").then_some(at + 1);
        }
        let mut open_conditionals = 0;
        self.outermost(at, usize::MAX).take_while(|&end| self.word(end) != ";").find(|&end| {
            open_conditionals += i32::from(self.word(end) == "?") - i32::from(self.word(end) == ":");
            open_conditionals < 0
        })
    }

    /// Moves the attributes of a struct, union or enum into its body. Returns the brace that opens that.
    fn tag(&mut self, keyword: usize) -> Option<usize> {
        let mut attributes = self.take_attributes(keyword + 1);
        let name = keyword + 1 + attributes.len();
        let open = name + usize::from(self.is_name(name));
        if self.word(open) != "{" {
            return None;
        }
        let close = self.closers[open];
        attributes.extend(self.take_attributes(close + 1));
        let is_enum = self.word(keyword) == "enum";
        if let Some(pack) = self.pieces[close].pack.filter(|_| !is_enum) {
            attributes.push(format!("{ATTRIBUTE} (( {} ( {pack} ) ))", marker::PACK));
        }
        if !attributes.is_empty() {
            let (before, after) = if is_enum { ("", ",") } else { ("int", ";") };
            self.append(open, &format!("{before} {} {} {after}", marker::TAG, attributes.join(" ")));
        }
        if !is_enum && !matches!(self.before(close), ";" | "{") {
            self.append(close - 1, ";");
        }
        Some(open)
    }

    fn take_attributes(&mut self, from: usize) -> Vec<String> {
        let count = (from..).take_while(|&at| self.word(at) == ATTRIBUTE).count();
        (from..from + count).map(|at| self.take(at, at)).collect()
    }
}

/// Replaces the body of the function that holds the piece, so that the rest of the file can be read. Returns whether
/// there is such a body.
pub(super) fn give_up_body(pieces: &mut [Piece], at: usize) -> bool {
    let mut rewriter = Rewriter::new(pieces);
    let Some(open) = rewriter.outermost(0, at).last() else { return false };
    let close = rewriter.closers[open];
    let is_body = rewriter.word(open) == "{" && matches!(rewriter.before(open), ")" | ";") && at < close;
    if is_body {
        rewriter.take(open + 1, close - 1);
        rewriter.set(at, format!("{} ;", marker::UNREADABLE));
    }
    is_body
}

fn is_specifier(word: &str) -> bool {
    matches!(word, "static" | "extern" | "register" | "auto" | "const" | "volatile" | "inline")
}

fn is_statement_keyword(word: &str) -> bool {
    matches!(word, "if" | "else" | "while" | "for" | "do" | "switch" | "return" | "sizeof")
}

/// Whether a declaration can start with this word and go on with a bracket.
pub(super) fn is_type_keyword(word: &str) -> bool {
    matches!(word, "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned")
        || matches!(word, "_Bool" | "_Complex" | "_Atomic" | "_Alignas" | "_Static_assert" | "__typeof" | ATTRIBUTE)
        || word.starts_with("_Float")
        || word.contains("_Decimal")
}
