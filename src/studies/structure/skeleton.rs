//! Every position at which the bounds allow a node, and the BDD variables that say what is there.
//!
//! An instance has exactly one encoding: each position has a bit that says whether its node is present, and all the bits
//! of an absent node are 0. A node's wide fields stand between its subtrees, so the keys of a search tree come in
//! their own order, and the BDD need remember only the latest.

use biodivine_lib_bdd::{Bdd, BddVariable};
use itertools::Itertools;

use super::instance::{Content, Instance, Node};
use super::model::{Model, Role, StructId, count, nth};
use super::request::Request;
use super::sets::{ARGUMENTS, Kinds, Point, Set, Sets};
use crate::task::Diagnostic;

const MOST_POSITIONS: usize = 4096;
/// The BDD library numbers them with 16 bits.
const MOST_VARIABLES: usize = 60_000;
/// A field with no more values than this, such as a colour, comes before the subtrees.
const FEW_VALUES: usize = 2;

pub(super) struct Skeleton {
    /// The root first, and each node before those that it owns.
    pub positions: Vec<Position>,
    /// The variables of each operation's arguments.
    pub arguments: Vec<Vec<Digits>>,
    pub kinds: Vec<Kinds>,
    most_objects: Option<usize>,
}

pub(super) struct Position {
    pub ty: StructId,
    pub depth: usize,
    parent: Option<usize>,
    /// The variable that says whether the node is present. The root always is, and has none.
    presence: Option<usize>,
    /// One for each field.
    pub slots: Vec<Slot>,
}

#[derive(Clone)]
pub(super) enum Slot {
    Number(Digits),
    /// The position below, if the bounds allow one.
    Owner(Option<usize>),
    /// 0 is null, and the other numbers are the targets: positions, each with an offset.
    Link(Digits, Vec<(usize, u64)>),
    Ghost,
}

/// A number below `count`, highest bit first.
#[derive(Clone, Copy)]
pub(super) struct Digits {
    first: usize,
    pub count: usize,
}

impl Skeleton {
    pub fn new(model: &Model, request: &Request) -> Result<Self, Diagnostic> {
        let mut skeleton =
            Self { positions: Vec::new(), arguments: Vec::new(), kinds: Vec::new(), most_objects: request.objects };
        skeleton.grow(model, model.root, None, request.height())?;
        for operation in &model.operations {
            let digits = operation
                .parameters
                .iter()
                .map(|parameter| skeleton.digits(count(&parameter.range), ARGUMENTS))
                .collect();
            skeleton.arguments.push(digits);
        }
        skeleton.number(model, 0);
        if skeleton.kinds.len() > MOST_VARIABLES {
            return Err(Diagnostic::new(format!(
                "an instance within these bounds has more than {MOST_VARIABLES} bits"
            ))
            .with_help("lower --height, --objects or --values"));
        }
        Ok(skeleton)
    }

    fn grow(
        &mut self,
        model: &Model,
        ty: StructId,
        parent: Option<usize>,
        height: Option<usize>,
    ) -> Result<usize, Diagnostic> {
        let (position, layout) = (self.positions.len(), &model.layouts[&ty]);
        if position == MOST_POSITIONS {
            return Err(Diagnostic::new(format!("these bounds allow nodes at more than {MOST_POSITIONS} places"))
                .with_help("give a lower --height, and name each pointer that does not own its target with --link"));
        }
        let depth = parent.map_or(0, |parent| self.positions[parent].depth + 1);
        self.positions.push(Position {
            ty,
            depth,
            parent,
            presence: None,
            slots: vec![Slot::Ghost; layout.fields.len()],
        });
        for (index, _, target) in layout.owners() {
            let path = std::iter::successors(Some(position), |&position| self.positions[position].parent);
            let above = path.filter(|&position| self.positions[position].ty == target).count();
            let fits = height.is_none_or(|height| depth < height) && self.most_objects.is_none_or(|most| above < most);
            let below = fits.then(|| self.grow(model, target, Some(position), height)).transpose()?;
            self.positions[position].slots[index] = Slot::Owner(below);
        }
        Ok(position)
    }

    /// Gives variables to a position and to all below it.
    fn number(&mut self, model: &Model, position: usize) {
        self.positions[position].presence = (position > 0).then(|| self.digits(2, 0).first);
        let fields = &model.layouts[&self.positions[position].ty].fields;
        let children = self.positions[position].children().collect_vec();
        let is_wide = |index: &usize| matches!(&fields[*index].role, Role::Number(range) if count(range) > FEW_VALUES);
        // The index of an array's last element in use decides which elements matter, so it comes before them.
        let order = (0..fields.len()).sorted_by_key(|&index| fields[index].path.contains('['));
        let (wide, narrow): (Vec<_>, Vec<_>) =
            order.partition(|index| is_wide(index) && children.len() > 1 && position > 0);
        let (left, right) = children.split_at(children.len() / 2);
        for (indices, children) in [(narrow, left), (wide, right)] {
            for index in indices {
                let kind = 2 << (fields[index].member % 63);
                self.positions[position].slots[index] = match &fields[index].role {
                    Role::Number(range) => Slot::Number(self.digits(count(range), kind)),
                    &Role::Link(ty) => {
                        let targets = self.parts(model, ty);
                        Slot::Link(self.digits(targets.len() + 1, kind), targets)
                    }
                    Role::Owner(_) | Role::Ghost { .. } => continue,
                };
            }
            children.iter().for_each(|&child| self.number(model, child));
        }
    }

    fn parts(&self, model: &Model, ty: StructId) -> Vec<(usize, u64)> {
        let positions = self.positions.iter().enumerate();
        let parts = positions
            .flat_map(|(index, position)| model.layouts[&position.ty].parts.iter().map(move |part| (index, part)));
        parts.filter(|(_, part)| part.ty == ty).map(|(position, part)| (position, part.offset)).collect()
    }

    fn digits(&mut self, count: usize, kind: Kinds) -> Digits {
        let digits = Digits { first: self.kinds.len(), count };
        self.kinds.extend(digits.variables().map(|_| kind));
        digits
    }

    pub fn presence(&self, sets: &mut Sets, position: usize) -> Set {
        self.positions[position].presence.map_or(Set::ALL, |variable| sets.literal(variable, true))
    }

    /// The encodings of instances within the bounds, except that a link may lead to an absent node.
    pub fn candidates(&self, sets: &mut Sets) -> Set {
        let mut conditions = Vec::new();
        for (index, position) in self.positions.iter().enumerate() {
            let (present, parent) = (self.presence(sets, index), self.presence(sets, position.parent.unwrap_or(0)));
            conditions.push(sets.implies(present, parent));
            for slot in &position.slots {
                if let Slot::Number(digits) | Slot::Link(digits, _) = slot {
                    let zero = digits.equal(sets, 0);
                    conditions.extend([sets.or(present, zero), digits.in_range(sets)]);
                }
            }
        }
        if let Some(most) = self.most_objects {
            for ty in self.positions.iter().map(|position| position.ty).unique() {
                let counts = self.counts(sets, most, |position| position.ty == ty);
                conditions.push(sets.union(&counts));
            }
        }
        sets.intersection(&conditions)
    }

    /// For each number up to `most`, the instances that have so many nodes at the chosen positions.
    pub fn counts(&self, sets: &mut Sets, most: usize, is_chosen: impl Fn(&Position) -> bool) -> Vec<Set> {
        let mut counts = vec![Set::ALL];
        for position in self.positions.iter().positions(is_chosen).rev() {
            let present = self.presence(sets, position);
            let absent = sets.not(present);
            let without = counts.iter().copied().chain([Set::EMPTY]);
            let with = [Set::EMPTY].into_iter().chain(counts.iter().copied());
            let mut choose = |(with, without)| {
                let chosen = Bdd::if_then_else(sets.diagram(absent), sets.diagram(without), sets.diagram(with));
                sets.intern(chosen)
            };
            counts = with.zip(without).take(most.saturating_add(1)).map(&mut choose).collect();
        }
        counts
    }

    /// Its ghost fields are not computed yet.
    pub fn decode(&self, model: &Model, point: &Point) -> Instance {
        let is_present =
            |position: &Position| position.presence.is_none_or(|bit| point.value(BddVariable::from_index(bit)));
        let present = self.positions.iter().positions(is_present).collect_vec();
        let refer = |position, offset| {
            present.binary_search(&position).map_or(Content::Null, |node| Content::Node { node, offset })
        };
        let node = |(number, &position): (usize, &usize)| {
            let Position { ty, slots, .. } = &self.positions[position];
            let contents = slots.iter().zip(&model.layouts[ty].fields).map(|(slot, field)| match (slot, &field.role) {
                (Slot::Number(digits), Role::Number(range)) => {
                    Content::Number(nth(range, field.ty, digits.read(point)))
                }
                (Slot::Owner(below), _) => below.map_or(Content::Null, |below| refer(below, 0)),
                (Slot::Link(digits, targets), _) => digits
                    .read(point)
                    .checked_sub(1)
                    .map_or(Content::Null, |index| refer(targets[index].0, targets[index].1)),
                _ => Content::Uninitialised,
            });
            Node { number, ty: *ty, contents: contents.collect() }
        };
        Instance { nodes: present.iter().enumerate().map(node).collect() }
    }
}

impl Position {
    fn children(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().filter_map(|slot| if let Slot::Owner(below) = slot { *below } else { None })
    }
}

impl Digits {
    pub fn variables(self) -> std::ops::Range<usize> {
        self.first..self.first + self.count.next_power_of_two().ilog2() as usize
    }

    pub fn read(self, point: &Point) -> usize {
        self.variables().fold(0, |number, bit| number << 1 | usize::from(point.value(BddVariable::from_index(bit))))
    }

    pub fn write(self, point: &mut Point, number: usize) {
        for (shift, bit) in self.variables().rev().enumerate() {
            point.set_value(BddVariable::from_index(bit), number >> shift & 1 == 1);
        }
    }

    pub fn equal(self, sets: &mut Sets, number: usize) -> Set {
        self.variables().rev().enumerate().fold(Set::ALL, |lower, (shift, bit)| {
            let literal = sets.literal(bit, number >> shift & 1 == 1);
            sets.and(literal, lower)
        })
    }

    pub fn in_range(self, sets: &mut Sets) -> Set {
        self.variables().rev().enumerate().fold(Set::ALL, |lower, (shift, bit)| {
            let clear = sets.literal(bit, false);
            if (self.count - 1) >> shift & 1 == 1 { sets.or(clear, lower) } else { sets.and(clear, lower) }
        })
    }
}
