//! What must hold of every run.

use std::path::Path;

use itertools::Itertools;

use super::{Diagnostic, Label, read_text, specification};

/// The names that [`Property::named`] knows.
const NAMES: [&str; 7] =
    ["default", "unreach-call", "unreach-label", "no-overflow", "valid-memsafety", "valid-memcleanup", "all"];

/// What must hold of every run. By default: no call of `reach_error` or `__VERIFIER_error`, and no failing `assert`.
///
/// ```
/// let property = mc::Property::parse("CHECK( init(main()), LTL(G ! overflow) )")?;
/// assert_eq!(property.name(), "no-overflow");
/// # Ok::<(), mc::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    requirements: Vec<Requirement>,
    /// The entry function and the exact text, for a property that was read in SV-COMP's notation.
    written: Option<(String, String)>,
}

/// One line of a property file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Requirement {
    NoCall(String),
    NoLabel(String),
    /// No violation of this kind, which is not one of the two above.
    No(Label),
    /// Something that `mc` does not check, by its name.
    Unchecked(String),
}

impl Default for Property {
    fn default() -> Self {
        let mut requirements = error_functions();
        requirements.push(Requirement::No(Label::Assertion));
        Self { requirements, written: None }
    }
}

impl Property {
    /// One of `default`, `unreach-call`, `unreach-label`, `no-overflow`, `valid-memsafety`, `valid-memcleanup`
    /// and `all`.
    pub fn named(name: &str) -> Option<Self> {
        let memory_safety = [Label::ValidFree, Label::ValidDeref, Label::ValidMemtrack].map(Requirement::No);
        let arithmetic = [Label::NoOverflow, Label::DivisionByZero, Label::ValidShift].map(Requirement::No);
        let requirements = match name {
            "default" => Self::default().requirements,
            "unreach-call" => error_functions(),
            "unreach-label" => vec![Requirement::NoLabel("ERROR".into())],
            "no-overflow" => vec![Requirement::No(Label::NoOverflow)],
            "valid-memsafety" => memory_safety.into(),
            "valid-memcleanup" => vec![Requirement::No(Label::ValidMemcleanup)],
            "all" => [&Self::default().requirements[..], &arithmetic, &memory_safety].concat(),
            _ => return None,
        };
        Some(Self { requirements, written: None })
    }

    /// Reads the text of an SV-COMP property file.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        Self::parse_file("the property", text)
    }

    /// Reads an SV-COMP property file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Self::parse_file(&path.as_ref().display().to_string(), &read_text(path.as_ref())?)
    }

    /// A name, or else the path of a file.
    pub(crate) fn from_argument(argument: &Path) -> Result<Self, Diagnostic> {
        match argument.to_str().and_then(Self::named) {
            Some(property) => Ok(property),
            None if argument.exists() => Self::read(argument),
            None => Err(Diagnostic::new(format!("{} is neither a property nor a file", argument.display()))
                .with_help(format!("give a .prp file, or one of {}", NAMES.join(", ")))),
        }
    }

    fn parse_file(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let (entry, requirements) = specification::parse(name, text)?;
        Ok(Self { requirements, written: Some((entry, text.trim().to_owned())) })
    }

    /// A name that [`Property::named`] knows if the kinds of violation are the same, and otherwise a list of them.
    pub fn name(&self) -> String {
        let kinds = |property: &Self| property.requirements.iter().map(Requirement::name).sorted().dedup().join(", ");
        let own = kinds(self);
        let known = NAMES.into_iter().find(|name| Self::named(name).is_some_and(|named| kinds(&named) == own));
        known.map_or(own, str::to_owned)
    }

    /// The property in SV-COMP's notation: its file's own text, if it came from one.
    pub(crate) fn specification(&self, entry: &str) -> String {
        match &self.written {
            Some((_, text)) => text.clone(),
            None => self.requirements.iter().map(|requirement| specification::line(entry, requirement)).join("\n"),
        }
    }

    /// The function that a property file names; `None` for a property that did not come from one.
    pub(crate) fn entry(&self) -> Option<&str> {
        self.written.as_ref().map(|(entry, _)| entry.as_str())
    }

    pub(crate) fn of(requirements: impl IntoIterator<Item = Requirement>) -> Self {
        Self { requirements: requirements.into_iter().collect(), written: None }
    }

    pub(crate) fn requirements(&self) -> &[Requirement] {
        &self.requirements
    }

    pub(crate) fn forbids(&self, label: Label) -> bool {
        self.requirements.iter().any(|requirement| requirement.label() == Some(label))
    }

    pub(crate) fn error_functions(&self) -> impl Iterator<Item = &str> {
        self.requirements.iter().filter_map(|requirement| match requirement {
            Requirement::NoCall(function) => Some(function.as_str()),
            _ => None,
        })
    }

    /// The name of a part that `mc` does not check.
    pub(crate) fn unchecked(&self) -> Option<String> {
        self.requirements.iter().find(|requirement| requirement.label().is_none()).map(Requirement::name)
    }
}

impl Requirement {
    fn label(&self) -> Option<Label> {
        match self {
            Self::NoCall(_) => Some(Label::UnreachCall),
            Self::NoLabel(_) => Some(Label::UnreachLabel),
            Self::No(label) => Some(*label),
            Self::Unchecked(_) => None,
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Unchecked(name) => name.clone(),
            checked => checked.label().iter().join(""),
        }
    }
}

fn error_functions() -> Vec<Requirement> {
    ["reach_error", "__VERIFIER_error"].map(|name| Requirement::NoCall(name.into())).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_named_property_survives_its_own_notation() {
        for name in NAMES {
            let named = Property::named(name).unwrap();
            let read = Property::parse(&named.specification("start")).unwrap();
            assert_eq!((read.name().as_str(), read.entry()), (name, Some("start")));
            assert_eq!(read.requirements, named.requirements);
        }
    }

    #[test]
    fn a_property_that_is_not_checked_says_so() {
        for (text, name) in [
            ("CHECK( init(main()), LTL(F end) )", "termination"),
            ("CHECK( init(main()), LTL(G ! data-race) )", "no-data-race"),
            ("CHECK( init(main()), LTL(G ! overflow) )\nCHECK( init(main()), LTL(G  (x > 0)) )", "G (x > 0)"),
            ("COVER( init(main()), FQL(COVER EDGES(@CALL(reach_error))) )", "COVER EDGES(@CALL(reach_error))"),
        ] {
            assert_eq!(Property::parse(text).unwrap().unchecked().as_deref(), Some(name));
        }
    }
}
