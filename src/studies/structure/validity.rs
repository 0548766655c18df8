//! The invariant over sets of instances: it makes the search space, and it is established again for each class.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Subject;
use super::model::{Duty, Field, Role, StructId, nth};
use super::resolve::at_function;
use super::sets::Set;
use super::skeleton::{Digits, Skeleton, Slot};
use super::space::{Region, Space};
use super::symbolic::{
    Cell, Evaluation, Evaluator, Fault, MOST_STEPS, Memory, Object, Operator, Trouble, Value, pointer, target,
};
use crate::kernel::frontend::LoadError;
use crate::kernel::program::FunctionId;
use crate::task::{Diagnostic, Stop};

/// The state in which every operation starts.
pub(super) struct Start<'a> {
    subject: &'a Subject,
    pub memory: Memory,
    /// The object of the skeleton's first position. The other positions follow.
    pub root: usize,
    /// For each position, the owning pointer that leads to it, and the instances that have its node.
    owners: Vec<(Value, Set)>,
    /// The objects that each call of an invariant or of a ghost's function may look at.
    reads: FxHashMap<Question, Vec<usize>>,
    /// A place at which the invariant fails to return for some candidates, which therefore count as invalid.
    pub crash: Option<String>,
}

/// A function, and the object and offset that it is called for.
type Question = (FunctionId, usize, u64);

/// An object of the structure, and the instances in which it is one.
#[derive(Clone, Copy)]
struct Member {
    object: usize,
    ty: StructId,
    presence: Set,
}

/// What the invariants say of a structure.
#[derive(Default)]
struct Answers {
    /// Instances for which some invariant returns 0.
    refusals: Vec<Set>,
    faults: Vec<(FunctionId, Fault)>,
    reads: FxHashMap<Question, Vec<usize>>,
}

/// Instances of a class that an operation may leave invalid. The reason is for when a run does not bear that out.
pub(super) struct Doubt {
    pub set: Set,
    pub reason: Option<Fault>,
}

impl<'a> Start<'a> {
    /// Narrows the evaluator's space from the candidates to the valid instances.
    pub fn new(subject: &'a Subject, skeleton: &Skeleton, evaluator: &mut Evaluator) -> Result<Self, LoadError> {
        let memory = evaluator.start()?;
        let root = memory.len().max(1 + subject.program.sites.len());
        let mut start = Self { subject, memory, root, owners: Vec::new(), reads: FxHashMap::default(), crash: None };
        for position in 0..skeleton.positions.len() {
            let present = skeleton.presence(&mut evaluator.values.sets, position);
            let absent = evaluator.values.sets.not(present);
            let owner = evaluator.values.of_cases([(Some(0), absent), (Some(pointer(root + position, 0)), present)]);
            start.owners.push((owner, present));
        }
        start.add_nodes(skeleton, evaluator);
        let member = |(index, ty): (usize, _)| Member { object: root + index, ty, presence: start.owners[index].1 };
        let members = skeleton.positions.iter().map(|position| position.ty).enumerate().map(member).collect_vec();
        let mut memory = start.memory.clone();
        let answers = start.ask_invariants(evaluator, &members, &mut memory)?;
        start.memory = memory;
        start.restrict_space(skeleton, evaluator, answers)?;
        start.narrow_links(skeleton, evaluator);
        Ok(start)
    }

    fn add_nodes(&mut self, skeleton: &Skeleton, evaluator: &mut Evaluator) {
        for (index, position) in skeleton.positions.iter().enumerate() {
            let layout = &self.subject.model.layouts[&position.ty];
            self.memory.insert(self.root + index, Object::new(layout.size, true, None));
            for (slot, field) in position.slots.iter().zip(&layout.fields) {
                let value = match (slot, &field.role) {
                    (Slot::Number(digits), Role::Number(range)) => {
                        spell(evaluator, *digits, |index| nth(range, field.ty, index))
                    }
                    (Slot::Owner(below), _) => below.map_or(Value::Known(0), |below| self.owners[below].0),
                    (Slot::Link(digits, targets), _) => spell(evaluator, *digits, |number| {
                        number.checked_sub(1).map_or(0, |index| pointer(self.root + targets[index].0, targets[index].1))
                    }),
                    _ => Value::Unknown,
                };
                write(evaluator, &mut self.memory, self.root + index, field, value);
            }
        }
    }

    fn restrict_space(
        &mut self,
        skeleton: &Skeleton,
        evaluator: &mut Evaluator,
        answers: Answers,
    ) -> Result<(), LoadError> {
        let Answers { refusals, mut faults, reads } = answers;
        let (program, candidates) = (evaluator.program, evaluator.space.valid);
        faults.retain(|(_, fault)| meets(evaluator, fault.set));
        if let Some((function, fault)) = faults.iter().find(|(_, fault)| fault.trouble == Trouble::SideEffect) {
            let (name, place) = (&program.functions[*function].name, program.place(fault.edge));
            let diagnostic = Diagnostic::new(format!("`{name}` has a side effect at {place}"))
                .with_help("an invariant must leave the structure and the globals as they are: keep what it needs in local variables");
            return Err(at_function(diagnostic, program, *function).into());
        }
        let (crashes, gaps): (Vec<_>, Vec<_>) =
            faults.into_iter().map(|(_, fault)| fault).partition(|fault| fault.trouble == Trouble::Crash);
        self.crash = crashes.first().map(|fault| program.place(fault.edge));
        let sets = &mut evaluator.values.sets;
        let invalid = refusals.into_iter().chain(crashes.iter().map(|fault| fault.set)).collect_vec();
        let invalid = sets.union(&invalid);
        let valid = sets.intern(sets.diagram(candidates).and_not(sets.diagram(invalid)));
        // That a link leads to a node that is there is costly to say before the invariant has said where it leads.
        let links = skeleton.positions.iter().flat_map(|position| &position.slots).filter_map(|slot| match slot {
            Slot::Link(digits, targets) => Some((*digits, targets)),
            _ => None,
        });
        let kinds =
            links.clone().flat_map(|(digits, _)| digits.variables()).fold(0, |all, bit| all | skeleton.kinds[bit]);
        let outline = if kinds == 0 { Set::ALL } else { sets.project(valid, kinds) };
        let mut sound = sets.diagram(outline).clone();
        for (digits, targets) in links {
            for (number, &(position, _)) in (1..).zip(targets) {
                let (chosen, absent) = (digits.equal(sets, number), sets.not(self.owners[position].1));
                let dangling = sets.and(chosen, absent);
                sound = sound.and_not(sets.diagram(dangling));
            }
        }
        let sound = sets.intern(sound);
        let valid = if sound == outline { valid } else { sets.and(valid, sound) };
        (evaluator.space, self.reads) = (Space::new(sets, valid), reads);
        match gaps.into_iter().find(|fault| meets(evaluator, fault.set)) {
            Some(fault) => Err(fault.into_stop(program).into()),
            None => Ok(()),
        }
    }

    /// Most links, such as those to a parent, have one target in all valid instances.
    fn narrow_links(&mut self, skeleton: &Skeleton, evaluator: &mut Evaluator) {
        for (index, position) in skeleton.positions.iter().enumerate() {
            let fields = self.subject.model.layouts[&position.ty].fields.iter();
            for field in fields.filter(|field| matches!(field.role, Role::Link(_))) {
                let value = read(evaluator, &self.memory, self.root + index, field);
                let mut cases = evaluator.values.cases(value).to_vec();
                cases.retain(|&(_, set)| {
                    let set = evaluator.values.sets.and(set, self.owners[index].1);
                    !evaluator.rules_out(set)
                });
                let value = if cases.is_empty() { Value::Known(0) } else { evaluator.values.of_cases(cases) };
                write(evaluator, &mut self.memory, self.root + index, field, value);
            }
        }
    }

    /// Establishes the invariant for the memory that the guide's run has left, for its whole class.
    ///
    /// The class grows narrower where the shape of the result depends on the instance, and the guide is taken away.
    pub fn doubts(
        &self,
        evaluator: &mut Evaluator,
        mut memory: Memory,
        region: &Region,
    ) -> Result<(Vec<Set>, Vec<Doubt>), Stop> {
        let (members, mut flaws) = self.walk(evaluator, &memory);
        let conditions = evaluator.take_conditions();
        let sets = &mut evaluator.values.sets;
        evaluator.class = conditions.iter().fold(region.clone(), |class, &set| class.with(sets, set));
        flaws.extend(self.loose_ends(evaluator, &members, &memory));
        let Answers { refusals, faults, .. } = self.ask_invariants(evaluator, &members, &mut memory)?;
        let plain = flaws.into_iter().chain(refusals).map(|set| Doubt { set, reason: None });
        let mut doubts = plain
            .chain(faults.into_iter().map(|(_, fault)| Doubt { set: fault.set, reason: Some(fault) }))
            .collect_vec();
        doubts.retain(|doubt| doubt.set != Set::EMPTY && !evaluator.rules_out(doubt.set));
        Ok((conditions, doubts))
    }

    /// The nodes, each before those that it owns, and the instances in which the owning pointers form no tree.
    ///
    /// An operation has read the way to whatever it has changed. So within its class, a node that a first owning
    /// pointer leads to, wherever that is kept now, belongs to the result exactly if it was there at the start.
    fn walk(&self, evaluator: &mut Evaluator, memory: &Memory) -> (Vec<Member>, Vec<Set>) {
        let model = &self.subject.model;
        let (mut members, mut flaws, mut is_owned) = (Vec::new(), Vec::new(), vec![false; memory.len()]);
        let mut waiting = vec![Member { object: self.root, ty: model.root, presence: Set::ALL }];
        while let Some(member @ Member { object, ty, presence }) = waiting.pop() {
            let is_sound =
                |own: &Object| own.is_heap && own.is_live == Value::Known(1) && own.size >= model.layouts[&ty].size;
            if !memory.get(object).is_some_and(is_sound) || std::mem::replace(&mut is_owned[object], true) {
                flaws.push(presence);
                continue;
            }
            members.push(member);
            for (_, field, ty) in model.layouts[&ty].owners() {
                let value = read(evaluator, memory, object, field);
                let last = evaluator.values.cases(value).last().and_then(|case| target(case.0?));
                let first_owner = last.and_then(|(object, _)| self.owners.get(object.checked_sub(self.root)?));
                match (last, first_owner) {
                    (Some((object, _)), Some(&(owner, presence))) if owner == value => {
                        waiting.push(Member { object, ty, presence })
                    }
                    _ => match evaluator.outcome_for_guide(value) {
                        Some(0) => {}
                        Some(bits) if let Some((object, 0)) = target(bits) => {
                            waiting.push(Member { object, ty, presence })
                        }
                        _ => flaws.push(presence),
                    },
                }
            }
        }
        (members, flaws)
    }

    /// The instances in which a link leads out of the structure, or a block is lost.
    fn loose_ends(&self, evaluator: &mut Evaluator, members: &[Member], memory: &Memory) -> Vec<Set> {
        let (model, mut flaws) = (&self.subject.model, Vec::new());
        let types: FxHashMap<_, _> = members.iter().map(|member| (member.object, member.ty)).collect();
        for member in members {
            for field in &model.layouts[&member.ty].fields {
                let Role::Link(ty) = field.role else { continue };
                let is_part =
                    |(object, offset)| types.get(&object).is_some_and(|own| model.layouts[own].has_part(ty, offset));
                let value = read(evaluator, memory, member.object, field);
                for &(outcome, set) in evaluator.values.cases(value).iter() {
                    if outcome != Some(0) && !outcome.and_then(target).is_some_and(is_part) {
                        flaws.push(evaluator.values.sets.and(set, member.presence));
                    }
                }
            }
        }
        let is_block =
            |&object: &usize| memory.get(object).is_some_and(|own| own.is_heap && own.is_live != Value::Known(0));
        let lost =
            (0..memory.len()).filter(|object| model.forbids_leaks && is_block(object) && !types.contains_key(object));
        let presence = |object: usize| self.owners.get(object.checked_sub(self.root)?).map(|&(_, presence)| presence);
        flaws.extend(lost.map(|object| presence(object).unwrap_or(Set::ALL)));
        flaws
    }

    /// Computes the ghost fields, from the leaves up, and then calls the invariants.
    fn ask_invariants(
        &self,
        evaluator: &mut Evaluator,
        members: &[Member],
        memory: &mut Memory,
    ) -> Result<Answers, Stop> {
        let (model, mut answers) = (&self.subject.model, Answers::default());
        for member in members.iter().rev() {
            let layout = &model.layouts[&member.ty];
            for (index, duty) in &layout.ghosts {
                let (field, Some(ty)) = (&layout.fields[*index], duty.callee.result) else { continue };
                let value = match self.ask(evaluator, duty, member, memory, &mut answers)? {
                    Some(value) if field.role == (Role::Ghost { is_bool: true }) => {
                        evaluator.values.map(Operator::IsNonZero, value)
                    }
                    Some(value) => evaluator.values.map(Operator::Cast(ty, field.ty), value),
                    // The operation may have written to it.
                    None if self.is_original(member) => read(evaluator, &self.memory, member.object, field),
                    None => Value::Unknown,
                };
                if read(evaluator, memory, member.object, field) != value {
                    write(evaluator, memory, member.object, field, value);
                }
            }
        }
        let local = members
            .iter()
            .flat_map(|member| model.layouts[&member.ty].invariants.iter().map(move |duty| (duty, member)));
        for (duty, member) in local
            .chain(members.first().into_iter().flat_map(|root| model.invariants.iter().map(move |duty| (duty, root))))
        {
            if let Some(value) = self.ask(evaluator, duty, member, memory, &mut answers)? {
                let refused = evaluator.values.where_is(value, Some(0));
                answers.refusals.push(evaluator.values.sets.and(refused, member.presence));
            }
        }
        Ok(answers)
    }

    fn is_original(&self, member: &Member) -> bool {
        (self.root..self.root + self.owners.len()).contains(&member.object)
    }

    /// `None` if the function gives what it gave at the start, having nothing new to read, or if no instance returns.
    fn ask(
        &self,
        evaluator: &mut Evaluator,
        duty: &Duty,
        member: &Member,
        memory: &Memory,
        answers: &mut Answers,
    ) -> Result<Option<Value>, Stop> {
        let question = (duty.callee.id, member.object, duty.offset);
        let is_unchanged = |reads: &Vec<usize>| reads.iter().all(|&object| memory.shares(&self.memory, object));
        if self.reads.get(&question).is_some_and(is_unchanged) || evaluator.rules_out(member.presence) {
            return Ok(None);
        }
        let node = Value::Known(pointer(member.object, duty.offset));
        let Evaluation { returned, faults, reads } =
            evaluator.run(duty.callee.id, &[node], memory, member.presence, true, MOST_STEPS)?;
        answers.faults.extend(faults.into_iter().map(|fault| (duty.callee.id, fault)));
        answers.reads.insert(question, reads);
        Ok(returned.map(|(value, _)| value))
    }
}

/// The value that the digits stand for.
pub(super) fn spell(evaluator: &mut Evaluator, digits: Digits, meaning: impl Fn(usize) -> u128) -> Value {
    let case = |number| (Some(meaning(number)), digits.equal(&mut evaluator.values.sets, number));
    let cases = (0..digits.count).map(case).collect_vec();
    evaluator.values.of_cases(cases)
}

fn meets(evaluator: &mut Evaluator, set: Set) -> bool {
    let region = Region::default().with(&mut evaluator.values.sets, set);
    evaluator.space.pick(&mut evaluator.values.sets, &region).is_some()
}

fn read(evaluator: &mut Evaluator, memory: &Memory, object: usize, field: &Field) -> Value {
    let size = field.ty.bytes(evaluator.program.machine);
    memory.get(object).map_or(Value::Unknown, |object| object.read(&mut evaluator.values, field.offset, size, field.ty))
}

fn write(evaluator: &mut Evaluator, memory: &mut Memory, object: usize, field: &Field, value: Value) {
    let cell = Cell { offset: field.offset, size: field.ty.bytes(evaluator.program.machine), ty: field.ty, value };
    memory.get_mut(object).write(&mut evaluator.values, cell);
}
