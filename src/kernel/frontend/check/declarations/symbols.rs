//! Names with linkage: the symbol that each stands for, and which of several definitions the linker takes.

use std::hash::BuildHasher;

use lang_c::ast::{self, DeclarationSpecifier, DeclaratorKind, DerivedDeclarator, Extension, PointerQualifier};
use lang_c::span::{Node, Span};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::attributes::runs_unasked;
use super::declarators::Declared;
use crate::kernel::frontend::check::{Checked, Checker};
use crate::kernel::frontend::syntax::{Extent, Pragma, Unit, literal};
use crate::kernel::frontend::tree::{Binding, Duration, Entity, RoutineId};
use crate::kernel::frontend::types::Type;
use crate::kernel::frontend::{Fault, library};

/// What a unit says of its names. It holds for the whole unit, even if it is said after the definition.
#[derive(Default)]
pub(crate) struct Symbols {
    pub weak: FxHashSet<String>,
    /// The symbols that `asm` labels, `weakref` and `#pragma redefine_extname` give.
    pub labels: FxHashMap<String, String>,
    /// The functions that the unit defines, and the objects whose definition the linker has taken from it.
    pub defined: FxHashSet<Entity>,
    /// Each name that is defined as another, with the target's symbol.
    pub aliases: Vec<(String, String, Extent)>,
}

impl Symbols {
    pub fn of(unit: &Unit) -> Self {
        let mut symbols = Self::default();
        for item in &unit.tree.0 {
            let ast::ExternalDeclaration::Declaration(Node { node: declaration, .. }) = &item.node else { continue };
            let shared = declaration.specifiers.iter().flat_map(|specifier| match &specifier.node {
                DeclarationSpecifier::Extension(extensions) => &extensions[..],
                _ => &[],
            });
            for item in &declaration.declarators {
                let mut extensions = shared.clone().collect();
                if let Some(name) = declared_name(&item.node.declarator.node, &mut extensions) {
                    extensions.into_iter().for_each(|extension| symbols.note(name, &extension.node));
                }
            }
        }
        for (pragma, at) in &unit.pragmas {
            match pragma {
                Pragma::Weak { name, target } => {
                    symbols.weak.insert(name.clone());
                    symbols.aliases.extend(target.clone().map(|target| (name.clone(), target, *at)));
                }
                Pragma::Rename { name, symbol } => drop(symbols.labels.entry(name.clone()).or_insert(symbol.clone())),
                _ => {}
            }
        }
        symbols
    }

    fn note(&mut self, name: &str, extension: &Extension) {
        match extension {
            Extension::AsmLabel(label) => drop(self.labels.entry(name.into()).or_insert(literal::symbol(&label.node))),
            Extension::Attribute(attribute) if attribute.name.node.trim_matches('_') == "weak" => {
                self.weak.insert(name.into());
            }
            _ => {}
        }
    }

    /// glibc's headers choose a variant of a function by a label, such as `fopen64` or `__isoc99_scanf`. Such a function
    /// keeps its name, by which the models and the user's stubs know it.
    pub fn symbol<'a>(&'a self, name: &'a str) -> &'a str {
        let is_variant = |label: &str| {
            ["__isoc99_", "__isoc23_", "__xpg_"].iter().any(|prefix| label.strip_prefix(prefix) == Some(name))
                || (label.strip_suffix("64") == Some(name) && library::supplies(name))
        };
        self.labels.get(name).filter(|label| !is_variant(label)).map_or(name, String::as_str)
    }
}

/// Gives the name that a declarator declares, and collects its attributes and its `asm` label.
fn declared_name<'a>(declarator: &'a ast::Declarator, extensions: &mut Vec<&'a Node<Extension>>) -> Option<&'a str> {
    extensions.extend(&declarator.extensions);
    for part in &declarator.derived {
        let DerivedDeclarator::Pointer(qualifiers) = &part.node else { continue };
        for qualifier in qualifiers {
            if let PointerQualifier::Extension(list) = &qualifier.node {
                extensions.extend(list);
            }
        }
    }
    match &declarator.kind.node {
        DeclaratorKind::Abstract => None,
        DeclaratorKind::Identifier(name) => Some(&name.node.name),
        DeclaratorKind::Declarator(inner) => declared_name(&inner.node, extensions),
    }
}

impl Checker {
    /// What an earlier declaration made of the name, or else a new entity for its symbol.
    pub fn entity(
        &mut self,
        name: &str,
        is_internal: bool,
        create: impl FnOnce(&mut Self, String) -> Entity,
    ) -> Entity {
        let symbol = self.unit.symbols.symbol(name).to_owned();
        let is_external = !is_internal && !self.unit.is_model;
        let earlier =
            self.unit.linked.get(&symbol).or_else(|| self.externals.get(&symbol).filter(|_| is_external)).copied();
        let entity = earlier.unwrap_or_else(|| create(self, literal::decode_name(&symbol)));
        if earlier.is_none() && self.unit.is_model {
            self.tree.models.insert(symbol.clone(), entity);
        } else if earlier.is_none() && is_external {
            self.externals.insert(symbol.clone(), entity);
        }
        self.unit.linked.insert(symbol, entity);
        entity
    }

    /// Takes note of a label that the look ahead could not see: one in a block, or that of a `weakref`.
    pub(super) fn label_symbol(&mut self, name: &str, label: &str, at: Extent) -> Checked<()> {
        if !self.unit.symbols.labels.contains_key(name) {
            if label != name && self.unit.linked.contains_key(name) {
                return Err(Fault::gap(format!("a new symbol for `{name}` after its first declaration"), at));
            }
            self.unit.symbols.labels.insert(name.into(), label.into());
        }
        Ok(())
    }

    /// Makes the name stand for an earlier object in this file, if it is a new alias that no other file can replace.
    /// Other files cannot use the alias, because their compiler takes the two for different objects.
    pub(super) fn alias_object(&mut self, Declared { name, attributes, .. }: &Declared) -> bool {
        let Some(target) = attributes.alias.as_ref().filter(|_| !attributes.is_weak_reference) else { return false };
        let is_strong = |name| self.binding(name) == Binding::Strong;
        let is_new = !self.unit.linked.contains_key(name) && !self.unit.symbols.labels.contains_key(name);
        let is_defined =
            self.unit.linked.get(target).is_some_and(|entity| {
                matches!(entity, Entity::Object(_)) && self.unit.symbols.defined.contains(entity)
            });
        if !(is_new && is_defined && is_strong(name) && is_strong(target)) {
            return false;
        }
        self.refuse_alias(name);
        self.unit.symbols.labels.insert(name.clone(), target.clone());
        true
    }

    fn refuse_alias(&mut self, name: &str) {
        let create = |this: &mut Self, symbol| Entity::Object(this.add_object(symbol, Type::int(), Duration::External));
        let entity = self.entity(name, false, create);
        self.refuse(entity, format!("`{name}`, which is another name of an object"));
    }

    pub fn binding(&self, name: &str) -> Binding {
        if self.unit.symbols.weak.contains(name) { Binding::Weak } else { Binding::Strong }
    }

    /// The compiler may use an inline definition or the external one, so they must be the same text.
    pub(super) fn compare_bodies(&mut self, id: RoutineId, body: Span, is_inline: bool) {
        let text = FxBuildHasher.hash_one(self.unit.text[body.start..body.end].trim());
        let earlier = self.bodies.entry(id).or_default();
        let differs = earlier.iter().any(|&(other, was_inline)| other != text && (is_inline || was_inline));
        earlier.push((text, is_inline));
        if differs {
            let what = format!("`{}`, whose inline definition differs from another", self.tree.routines[id].name);
            self.refuse(Entity::Routine(id), what);
        }
    }

    /// Whether a new definition of the function replaces the one that it has, which is then dropped.
    pub(super) fn takes_over(&mut self, id: RoutineId, binding: Binding, at: Extent) -> bool {
        let routine = &mut self.tree.routines[id];
        if (routine.binding, binding) == (Some(Binding::Strong), Binding::Strong) {
            let name = routine.name.clone();
            self.defined_twice(&name, at);
            return false;
        }
        let wins = routine.binding < Some(binding);
        if wins {
            (routine.binding, routine.body, routine.substitute) = (Some(binding), None, None);
        }
        wins
    }

    pub(super) fn defined_twice(&mut self, name: &str, at: Extent) {
        let message = format!("`{}` is defined twice", literal::decode_name(name));
        self.link_error.get_or_insert(self.sources.diagnostic(&message, at));
    }

    /// An alias may come before its target, so they are defined when the unit ends.
    pub fn define_aliases(&mut self) -> Checked<()> {
        let aliases = std::mem::take(&mut self.unit.symbols.aliases);
        for (name, target, at) in &aliases {
            let next = |symbol: &&String| {
                aliases.iter().find(|alias| self.unit.symbols.symbol(&alias.0) == *symbol).map(|alias| &alias.1)
            };
            let target = std::iter::successors(Some(target), next).take(aliases.len() + 1).last().unwrap_or(target);
            match self.unit.linked.get(target).copied() {
                Some(Entity::Routine(target)) => {
                    let id = self.routine_named(name, &self.tree.routines[target].signature.clone(), false, *at)?;
                    if self.takes_over(id, self.binding(name), *at) {
                        self.tree.routines[id].substitute = Some(target);
                        self.aliases.push((id, self.unit.base..self.unit.base + self.unit.text.len() as u32));
                    }
                }
                Some(Entity::Object(_)) => self.refuse_alias(name),
                None => return Err(Fault::new(format!("an alias of `{target}`, which the file does not define"), *at)),
            }
        }
        Ok(())
    }

    /// Refuses what only all the units together show to be unsupported.
    pub fn finish_symbols(&mut self) {
        for (id, unit) in std::mem::take(&mut self.aliases) {
            let Some(target) = self.tree.routines[id].substitute.map(|target| &self.tree.routines[target]) else {
                continue;
            };
            // An alias stays with its own file's body when another file replaces that.
            let is_replaced = !target.body.as_ref().is_some_and(|body| unit.contains(&body.at.start));
            let replaced = is_replaced.then(|| format!("an alias of `{}`, which another file defines", target.name));
            if let Some(what) = replaced.or(target.unsupported.clone()) {
                self.refuse(Entity::Routine(id), what);
            }
        }
        for symbol in std::mem::take(&mut self.assembly_symbols) {
            if let Some(&entity) = self.externals.get(&symbol) {
                self.refuse(entity, format!("`{symbol}`, which assembly may define"));
            }
        }
    }

    /// Assembly acts without being reached if it defines a symbol or adds to the code that starts the program.
    pub fn note_assembly(&mut self, text: &str, at: Extent) {
        let is_outside = self.unit.function.is_none();
        let words = text.split(|character: char| !character.is_alphanumeric() && !"_.$".contains(character));
        let defines =
            is_outside || [".glob", ".weak", ".set", ".equ", ".symver"].iter().any(|word| text.contains(word));
        for word in words.filter(|word| !word.is_empty()) {
            if runs_unasked(word) || matches!(word, ".include" | ".macro") {
                self.tree.unsupported.push((format!("assembly that uses `{word}`"), at));
            } else if defines {
                self.assembly_symbols.push(word.into());
            }
        }
    }

    /// Makes every use of the function or object unsupported.
    pub fn refuse(&mut self, entity: Entity, what: String) {
        match entity {
            Entity::Object(id) => self.tree.objects[id].unsupported.get_or_insert(what),
            Entity::Routine(id) => self.tree.routines[id].unsupported.get_or_insert(what),
        };
    }
}
