//! SV-COMP's notation for properties: lines of the form `CHECK( init(main()), LTL(FORMULA) )`.

use itertools::Itertools;

use super::{Diagnostic, Label, Requirement};

/// The formulas without a parameter. Only those for overflow, memory safety, races and termination are SV-COMP's.
const FORMULAS: [(&str, Label); 22] = [
    ("G assert", Label::Assertion),
    ("G ! overflow", Label::NoOverflow),
    ("G ! division-by-zero", Label::DivisionByZero),
    ("G valid-shift", Label::ValidShift),
    ("G valid-deref", Label::ValidDeref),
    ("G valid-free", Label::ValidFree),
    ("G valid-memtrack", Label::ValidMemtrack),
    ("G valid-memcleanup", Label::ValidMemcleanup),
    ("G initialised", Label::Initialised),
    ("G valid-pointer", Label::ValidPointer),
    ("G alignment", Label::Alignment),
    ("G valid-conversion", Label::ValidConversion),
    ("G valid-call", Label::ValidCall),
    ("G ! undefined-behaviour", Label::UndefinedBehaviour),
    ("G ! abort", Label::Abort),
    ("G ! data-race", Label::NoDataRace),
    ("G ! deadlock", Label::NoDeadlock),
    ("G contract", Label::Contract),
    ("G ! unsigned-overflow", Label::UnsignedOverflow),
    ("G ! lossy-conversion", Label::LossyConversion),
    ("G ! float-overflow", Label::FloatOverflow),
    ("F end", Label::Termination),
];

/// The entry function, and one requirement for each line.
pub(super) fn parse(file: &str, text: &str) -> Result<(String, Vec<Requirement>), Diagnostic> {
    let mut scanner = Scanner { rest: text };
    scanner.lines().map_err(|expected| {
        Diagnostic::new(format!("malformed property: expected {expected}"))
            .at(file, text.as_bytes(), text.trim_end().len().saturating_sub(scanner.rest.trim().len()))
            .with_help("each line reads like `CHECK( init(main()), LTL(G ! call(reach_error())) )`")
    })
}

pub(super) fn line(entry: &str, requirement: &Requirement) -> String {
    let formula = match requirement {
        Requirement::NoCall(function) => format!("G ! call({function}())"),
        Requirement::NoLabel(label) => format!("G ! label({label})"),
        Requirement::No(label) => FORMULAS.iter().filter(|(_, kind)| kind == label).map(|(text, _)| text).join(""),
        Requirement::Unchecked(name) => name.clone(),
    };
    format!("CHECK( init({entry}()), LTL({formula}) )")
}

/// An error says what was expected at `rest`.
struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    fn lines(&mut self) -> Result<(String, Vec<Requirement>), String> {
        let (mut entry, mut requirements) = (None, Vec::new());
        loop {
            let is_cover = self.accept(&["COVER"]);
            if !is_cover {
                self.expect(&["CHECK"])?;
            }
            self.expect(&["(", "init", "("])?;
            match entry {
                None => entry = Some(self.identifier()?),
                Some(entry) => self.expect(&[entry])?,
            }
            self.expect(&["(", ")", ")", ",", if is_cover { "FQL" } else { "LTL" }, "("])?;
            requirements.push(self.formula()?);
            self.expect(&[")", ")"])?;
            if self.rest.trim().is_empty() {
                return Ok((entry.unwrap_or_default().to_owned(), requirements));
            }
        }
    }

    fn formula(&mut self) -> Result<Requirement, String> {
        if self.accept(&["G", "!", "call", "("]) {
            let function = self.identifier()?;
            self.expect(&["(", ")", ")"])?;
            return Ok(Requirement::NoCall(function.to_owned()));
        }
        if self.accept(&["G", "!", "label", "("]) {
            let label = self.identifier()?;
            self.expect(&[")"])?;
            return Ok(Requirement::NoLabel(label.to_owned()));
        }
        let written = self.balanced()?;
        let is = |formula: &str| formula.split_whitespace().join("") == written.split_whitespace().join("");
        if let Some(&(_, label)) = FORMULAS.iter().find(|(formula, _)| is(formula)) {
            return Ok(Requirement::No(label));
        }
        let name = if is("G def-behavior") { "def-behavior" } else { written };
        Ok(Requirement::Unchecked(name.split_whitespace().join(" ")))
    }

    /// The text up to the first parenthesis that it does not open itself.
    fn balanced(&mut self) -> Result<&'a str, String> {
        let mut depth = 0;
        let end = self.rest.find(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth < 0
        });
        Some(self.take(end.unwrap_or(self.rest.len()))).filter(|text| !text.trim().is_empty()).ok_or("a formula".into())
    }

    fn identifier(&mut self) -> Result<&'a str, String> {
        self.rest = self.rest.trim_start();
        let end = self.rest.find(|letter: char| !(letter.is_alphanumeric() || "_$".contains(letter)));
        Some(self.take(end.unwrap_or(self.rest.len()))).filter(|name| !name.is_empty()).ok_or("a name".into())
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn expect(&mut self, tokens: &[&str]) -> Result<(), String> {
        for token in tokens {
            self.rest = self.rest.trim_start().strip_prefix(token).ok_or_else(|| format!("`{token}`"))?;
        }
        Ok(())
    }

    fn accept(&mut self, tokens: &[&str]) -> bool {
        let before = self.rest;
        self.expect(tokens).inspect_err(|_| self.rest = before).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_and_line_ends_do_not_matter() {
        let text = "CHECK(init(go()),LTL(G!call(fail())))\r\n\r\n\tCHECK ( init( go() ), LTL( G !overflow ) )";
        let expected = vec![Requirement::NoCall("fail".into()), Requirement::No(Label::NoOverflow)];
        assert_eq!(parse("p", text), Ok(("go".into(), expected)));
    }

    #[test]
    fn a_mistake_is_named_with_its_place() {
        for (text, expected, line, column) in [
            ("", "`CHECK`", 1, 1),
            ("CHECK( init(()), LTL(F end) )", "a name", 1, 13),
            ("CHECK( init(main()), LTL() )", "a formula", 1, 26),
            ("CHECK( init(main()), LTL(G ! call(f)) )", "`(`", 1, 36),
            ("CHECK( init(main()), LTL(G ! overflow)\n", "`)`", 1, 39),
            ("CHECK( init(main()), LTL(F end) )\nCHECK( init(other()), LTL(F end) )", "`main`", 2, 13),
        ] {
            let Diagnostic { message, excerpt, .. } = parse("p", text).unwrap_err();
            assert_eq!(message, format!("malformed property: expected {expected}"));
            assert_eq!(excerpt.map(|at| (at.line, at.column)), Some((line, column)), "{text}");
        }
    }
}
