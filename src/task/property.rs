//! What must hold of every run.

use std::path::Path;

use itertools::Itertools;

use super::{Diagnostic, Label, read_text, specification};

/// The names that stand for more than a label, or that SV-COMP uses.
const NAMES: [&str; 10] = [
    "default",
    "all",
    "assertions",
    "unreach-call",
    "unreach-label",
    "no-overflow",
    "valid-memsafety",
    "valid-memcleanup",
    "no-data-race",
    "termination",
];

/// What must hold of every run. By default: no failing assertion, no abnormal end, and no undefined behaviour.
///
/// ```
/// let property = mc::Property::parse("CHECK( init(main()), LTL(G ! overflow) )")?;
/// assert_eq!(property.name(), "no-overflow");
/// # Ok::<(), mc::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    requirements: Vec<Requirement>,
    rules: Rules,
    /// The names that it was asked for by; none for a property that was read.
    names: Vec<String>,
    /// The entry function and the exact text, for a property that was read in SV-COMP's notation.
    written: Option<(String, String)>,
}

/// What a run may do. Each allows the runs of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rules {
    /// SV-COMP's: allocation succeeds, and operands are evaluated in gcc's order.
    Competition,
    /// As [`Rules::Standard`], except that allocation succeeds.
    Assertions,
    /// All that C, POSIX and the target allow.
    #[default]
    Standard,
}

/// One line of a property file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
        Self::named("default").expect("it is one of the names")
    }
}

impl Property {
    /// One of `default`, `all`, `assertions`, `unreach-call`, `unreach-label`, `no-overflow`, `valid-memsafety`,
    /// `valid-memcleanup`, `no-data-race` and `termination`, the name of a [`Label`], or several of these with commas between them.
    pub fn named(names: &str) -> Option<Self> {
        let names = names.split(',').map(|name| name.trim().to_owned()).collect_vec();
        let lists = names.iter().map(|name| requirements_of(name)).collect::<Option<Vec<_>>>()?;
        let rules = names.iter().map(|name| match name.as_str() {
            "default" | "all" => Rules::Standard,
            name if name != "assertions" && NAMES.contains(&name) => Rules::Competition,
            _ => Rules::Assertions,
        });
        let (rules, requirements) = (rules.max()?, lists.into_iter().flatten().unique().collect());
        Some(Self { requirements, rules, names, written: None })
    }

    /// The same property, except that nothing violates the label.
    pub fn without(mut self, label: Label) -> Self {
        if self.forbids(label) {
            self.requirements.retain(|requirement| requirement.label() != Some(label));
            if let Some((entry, text)) = &mut self.written {
                *text = self.requirements.iter().map(|requirement| specification::line(entry, requirement)).join("\n");
            }
        }
        self
    }

    /// Takes the label out unless it was asked for by name or in a file.
    pub(crate) fn without_implied(self, label: Label) -> Self {
        let is_explicit = self.names.is_empty() || self.names.contains(&label.to_string());
        if is_explicit { self } else { self.without(label) }
    }

    /// The labels that a name stands for.
    pub(crate) fn labels_of(name: &str) -> Result<Vec<Label>, String> {
        let requirements =
            requirements_of(name).ok_or_else(|| format!("expected {}", Label::CHECKABLE.iter().join(", ")))?;
        Ok(requirements.iter().filter_map(Requirement::label).collect())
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
                .with_help(format!("give a .prp file, or a list of labels and of {}", NAMES.join(", ")))),
        }
    }

    fn parse_file(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let (entry, requirements) = specification::parse(name, text)?;
        // Only the notation of `default` and `all` has these two.
        let is_standard =
            [Label::Abort, Label::UndefinedBehaviour].map(Requirement::No).iter().any(|own| requirements.contains(own));
        let is_foreign = [
            Label::Initialised,
            Label::ValidPointer,
            Label::Alignment,
            Label::ValidConversion,
            Label::ValidCall,
            Label::NoDeadlock,
            Label::Contract,
            Label::UnsignedOverflow,
            Label::LossyConversion,
            Label::FloatOverflow,
        ]
        .map(Requirement::No)
        .iter()
        .any(|own| requirements.contains(own));
        let rules = if is_standard {
            Rules::Standard
        } else if is_foreign {
            Rules::Assertions
        } else {
            Rules::Competition
        };
        Ok(Self { requirements, rules, names: Vec::new(), written: Some((entry, text.trim().to_owned())) })
    }

    /// The names that it was asked for by. For a property that was read, a name that [`Property::named`] knows if the
    /// kinds of violation are the same, and otherwise a list of them.
    pub fn name(&self) -> String {
        if !self.names.is_empty() {
            return self.names.join(", ");
        }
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

    /// Other requirements under the same rules.
    pub(crate) fn with(&self, requirements: impl IntoIterator<Item = Requirement>) -> Self {
        Self { requirements: requirements.into_iter().collect(), rules: self.rules, names: Vec::new(), written: None }
    }

    pub(crate) fn rules(&self) -> Rules {
        self.rules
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

fn requirements_of(name: &str) -> Option<Vec<Requirement>> {
    let is_leak = |label: &Label| matches!(label, Label::ValidMemtrack | Label::ValidMemcleanup);
    let default = Label::CHECKABLE.into_iter().filter(|label| {
        !matches!(label, Label::UnreachLabel | Label::Termination)
            && !is_leak(label)
            && !Label::OPTIONAL.contains(label)
    });
    let labels = match name {
        "default" => default.collect(),
        "all" => default.chain([Label::ValidMemtrack]).collect(),
        "assertions" => vec![Label::UnreachCall, Label::Assertion],
        "valid-memsafety" => vec![Label::ValidFree, Label::ValidDeref, Label::ValidMemtrack],
        _ => vec![Label::named(name)?],
    };
    let requirements = |label| match label {
        Label::UnreachCall => ["reach_error", "__VERIFIER_error"].map(|name| Requirement::NoCall(name.into())).into(),
        Label::UnreachLabel => vec![Requirement::NoLabel("ERROR".into())],
        _ => vec![Requirement::No(label)],
    };
    Some(labels.into_iter().flat_map(requirements).collect())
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
    fn a_list_has_the_widest_rules_of_its_names() {
        for (names, rules) in [
            ("no-overflow,valid-memsafety", Rules::Competition),
            ("assertions, no-overflow", Rules::Assertions),
            ("initialised", Rules::Assertions),
            ("default,valid-memcleanup", Rules::Standard),
        ] {
            assert_eq!(Property::named(names).unwrap().rules(), rules, "{names}");
        }
        assert_eq!(Property::named("default,"), None);
    }

    #[test]
    fn a_property_that_is_not_checked_says_so() {
        for (text, name) in [
            ("CHECK( init(main()), LTL(G ! overflow) )\nCHECK( init(main()), LTL(G  (x > 0)) )", "G (x > 0)"),
            ("COVER( init(main()), FQL(COVER EDGES(@CALL(reach_error))) )", "COVER EDGES(@CALL(reach_error))"),
        ] {
            assert_eq!(Property::parse(text).unwrap().unchecked().as_deref(), Some(name));
        }
    }
}
