//! A run's inputs, in a form that survives changes.
//!
//! Each source of inputs, a havoc or an allocation site, has its own stream of values. So a change of course early in a
//! run does not shift what the later inputs mean.

use fastrand::Rng;

use super::feedback::Comparison;
use super::schedule::Scheduler;
use super::values::{self, Constants, Style};
use crate::kernel::exec::{Oracle, Request, Threads};
use crate::kernel::program::{EdgeId, Op, Program, Ty};
use crate::tuning::{MOST_ANSWERS, MOST_DRAWS};

#[derive(Clone, Default)]
pub(super) struct Case {
    /// In the order in which a run took them.
    draws: Vec<Draw>,
    rest: Rest,
}

#[derive(Clone, Copy)]
struct Draw {
    source: usize,
    ty: Ty,
    value: u128,
}

/// Where the values come from that a case does not list.
#[derive(Clone, Copy)]
enum Rest {
    All(i128),
    /// Each value is drawn by itself.
    Mixed,
    /// Each source follows a style that the seed picks: the same one for all, or its own.
    Seeded {
        seed: u64,
        is_uniform: bool,
    },
}

impl Default for Rest {
    fn default() -> Self {
        Self::All(0)
    }
}

impl Rest {
    fn random(rng: &mut Rng) -> Self {
        Self::Seeded { seed: rng.u64(..), is_uniform: rng.u8(..3) == 0 }
    }
}

impl Case {
    const PLAIN_VALUES: [i128; 6] = [1, 0, 2, -1, i32::MAX as i128, i32::MIN as i128];
    pub const PLAIN_CASES: u64 = Self::PLAIN_VALUES.len() as u64;

    /// The first few give every input the same value, and the next one seldom gives two the same.
    pub fn fresh(number: u64, rng: &mut Rng) -> Self {
        let rest = match Self::PLAIN_VALUES.get(number as usize) {
            Some(&all) => Rest::All(all),
            None if number == Self::PLAIN_CASES => Rest::Mixed,
            None => Rest::random(rng),
        };
        Self { draws: Vec::new(), rest }
    }

    /// The values of these havocs, in order, and arbitrary ones after them.
    pub fn listing(havocs: impl Iterator<Item = (EdgeId, Ty, u128)>) -> Self {
        let draws = havocs.map(|(edge, ty, value)| Draw { source: edge.index(), ty, value }).collect();
        Self { draws, rest: Rest::Mixed }
    }

    pub fn len(&self) -> usize {
        self.draws.len()
    }

    pub fn simpler_at(&self, position: usize) -> Vec<Self> {
        let Draw { ty, value, .. } = self.draws[position];
        let plain = [0, 1].map(|number| values::from_number(ty, number));
        let simpler = plain.into_iter().take_while(|&plain| values::number(ty, plain) != values::number(ty, value));
        let replace = |value| {
            let mut case = self.clone();
            case.draws[position].value = value;
            case
        };
        simpler.map(replace).collect()
    }

    /// One random change. `comparisons` are some that this case's run made, and `other` is another case.
    pub fn mutate(&mut self, comparisons: &[Comparison], other: &Self, constants: &Constants, rng: &mut Rng) {
        let Some(position) = recent_position(self.draws.len(), rng) else { return self.rest = Rest::random(rng) };
        let Draw { source, ty, value } = self.draws[position];
        let end = self.draws.len().min(position + (1 << rng.u8(..5)));
        match rng.u8(..20) {
            0..=5 if !comparisons.is_empty() => self.approach(&comparisons[rng.usize(..comparisons.len())], rng),
            0..=8 => self.draws[position].value = constants.any(ty, rng),
            9..=11 => {
                let width = if let Ty::Int { bits, .. } = ty { bits } else { 56 };
                let step = if rng.bool() { rng.i128(1..=4) } else { 1 << rng.u8(..width.min(127)) };
                self.draws[position].value = value.wrapping_add_signed(if rng.bool() { step } else { -step });
            }
            12 if rng.bool() => {
                // Inputs that must be equal can only change together.
                let (fresh, changes_all) = (constants.any(ty, rng), rng.bool());
                let partner = (position + rng.usize(1..=4)) % self.draws.len();
                for (index, draw) in self.draws.iter_mut().enumerate() {
                    if draw.ty == ty && draw.value == value && (changes_all || index == position || index == partner) {
                        draw.value = fresh;
                    }
                }
            }
            12 => {
                let donor = self.draws[rng.usize(..self.draws.len())];
                self.draws[position].value = values::convert(donor.ty, ty, donor.value);
            }
            13 => {
                let style = Style::choose(ty, constants, rng);
                let stream = self.draws.iter_mut().filter(|draw| draw.source == source).enumerate();
                stream.for_each(|(index, draw)| draw.value = style.value(draw.ty, index, constants, rng));
            }
            14 => _ = self.draws.drain(position..end),
            15 => {
                let repeated = self.draws[position..end].repeat(1 << rng.u8(..3).max(rng.u8(..8) * rng.u8(..2)));
                self.draws.splice(position..position, repeated);
            }
            16 => _ = self.draws.splice(position.., other.draws[rng.usize(..=other.len())..].iter().copied()),
            17 => {
                // Values that have passed a source's assumptions are likely to pass them again.
                self.draws.truncate(position.max(1));
                let known = self.draws.len();
                (0..4 << rng.u8(..6)).for_each(|_| self.draws.push(self.draws[rng.usize(..known)]));
            }
            _ => {
                self.draws.truncate(position + rng.usize(..=1));
                self.rest = Rest::random(rng);
            }
        }
    }

    /// Changes an input that came before the comparison so as to close the gap between its operands.
    fn approach(&mut self, &Comparison { ty, left, right, inputs_before }: &Comparison, rng: &mut Rng) {
        let (from, to) = if rng.bool() { (left, right) } else { (right, left) };
        let earlier = self.draws.len().min(inputs_before);
        let is_operand = |draw: &Draw| values::number(draw.ty, draw.value) == values::number(ty, from);
        let searched = recent_position(earlier, rng).filter(|_| rng.bool()).map_or(earlier, |last| last + 1);
        let verbatim = self.draws[..searched].iter().rposition(is_operand).filter(|_| rng.u8(..4) > 0);
        let Some(position) = verbatim.or_else(|| recent_position(earlier, rng)) else { return };
        let draw = &mut self.draws[position];
        let gap = values::number(ty, to).wrapping_sub(values::number(ty, from));
        draw.value = match draw.ty {
            Ty::Float(_) => values::convert(ty, draw.ty, to),
            _ if verbatim.is_some() || rng.bool() => draw.value.wrapping_add_signed(gap),
            _ => draw.value.wrapping_add_signed(gap / rng.i128(2..=10)),
        }
        .wrapping_add_signed([0, 0, 1, -1][rng.usize(..4)]);
    }
}

/// A random position, most often one of the last, since the last inputs tend to decide where a run ends.
fn recent_position(length: usize, rng: &mut Rng) -> Option<usize> {
    let reach = if rng.bool() { length } else { length.min(1 << rng.u8(..4)) };
    (length > 0).then(|| length - 1 - rng.usize(..reach))
}

/// Answers a run's requests from a case, and notes what the run took.
pub(super) struct Player<'p> {
    program: &'p Program,
    constants: Constants,
    /// By source: first the edges, then the sites, and last the scheduler.
    streams: Vec<Stream>,
    used_sources: Vec<usize>,
    played: Case,
    /// `None` before any case is loaded.
    rng: Option<Rng>,
    answers: Vec<u128>,
    has_refused: bool,
    scheduler: Scheduler,
    /// The type of the load under way, and the bytes drawn for it that are still to be handed out.
    load: (Ty, Option<u128>),
}

#[derive(Clone, Default)]
struct Stream {
    listed: Vec<u128>,
    taken: usize,
    style: Option<Style>,
}

impl<'p> Player<'p> {
    pub fn new(program: &'p Program, constants: Constants) -> Self {
        Self {
            program,
            constants,
            streams: vec![Stream::default(); program.edges.len() + program.sites.len() + 1],
            used_sources: Vec::new(),
            played: Case::default(),
            rng: None,
            answers: Vec::new(),
            has_refused: false,
            scheduler: Scheduler::default(),
            load: (Ty::BOOL, None),
        }
    }

    pub fn load(&mut self, case: &Case) {
        for source in self.used_sources.drain(..) {
            let stream = &mut self.streams[source];
            stream.listed.clear();
            (stream.taken, stream.style) = (0, None);
        }
        for draw in case.draws.iter().take(MOST_DRAWS) {
            self.streams[draw.source].listed.push(draw.value);
            self.used_sources.push(draw.source);
        }
        self.played.draws.clear();
        self.played.rest = case.rest;
        self.rng = Some(Rng::with_seed(if let Rest::Seeded { seed, .. } = case.rest { seed } else { 0 }));
        self.answers.clear();
        self.scheduler.reset();
        self.has_refused = false;
    }

    pub fn constants(&self) -> &Constants {
        &self.constants
    }

    /// The case that lists what the run took.
    pub fn played(&self) -> Case {
        self.played.clone()
    }

    pub fn take_answers(&mut self) -> Vec<u128> {
        std::mem::take(&mut self.answers)
    }

    /// Whether the run asked for an input and got none.
    pub fn has_refused(&self) -> bool {
        self.has_refused
    }

    fn draw(&mut self, source: usize, ty: Ty) -> Option<u128> {
        self.draw_among(source, ty, None)
    }

    /// With `threads`, it is the choice of one of them.
    fn draw_among(&mut self, source: usize, ty: Ty, threads: Option<&Threads>) -> Option<u128> {
        let (stream, rng) = (&mut self.streams[source], self.rng.as_mut()?);
        if stream.taken == 0 {
            self.used_sources.push(source);
        }
        let value = stream.listed.get(stream.taken).copied().unwrap_or_else(|| match self.played.rest {
            Rest::All(number) => values::from_number(ty, number),
            Rest::Mixed => self.constants.any(ty, rng),
            Rest::Seeded { seed, .. } if let Some(threads) = threads => {
                self.scheduler.next_thread(seed, stream.taken, threads, rng)
            }
            Rest::Seeded { seed, is_uniform } => {
                let mut chooser = Rng::with_seed(if is_uniform { !seed } else { !seed ^ source as u64 });
                let style = stream.style.get_or_insert_with(|| Style::choose(ty, &self.constants, &mut chooser));
                style.value(ty, stream.taken, &self.constants, rng)
            }
        });
        let value = crate::kernel::program::scalar::truncate(value, ty.bits(self.program.machine));
        stream.taken += 1;
        if self.played.draws.len() < MOST_DRAWS {
            self.played.draws.push(Draw { source, ty, value });
        }
        Some(value)
    }

    fn next_byte(&mut self, source: usize) -> Option<u128> {
        let bytes = self.load.1.or_else(|| self.draw(source, self.load.0))?;
        self.load.1 = Some(bytes >> 8);
        Some(bytes & 0xff)
    }
}

impl Oracle for Player<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        let answer = match request {
            _ if self.answers.len() == MOST_ANSWERS => None,
            Request::Value { edge, .. } => {
                let Op::Havoc { target, .. } = self.program.edges[edge].op else { unreachable!("only a havoc asks") };
                self.draw(edge.index(), self.program.variables[target].ty)
            }
            Request::InitialByte { object, .. } => self.next_byte(self.program.edges.len() + object.site.index()),
            Request::FilledByte { edge, .. } => self.next_byte(edge.index()),
            Request::Address(_) => self.rng.as_ref().map(|_| 0),
        };
        self.answers.extend(answer);
        self.has_refused = answer.is_none();
        answer
    }

    fn interferes(&mut self, _: EdgeId, _: u64) -> Option<bool> {
        self.has_refused = self.rng.is_none();
        self.rng.as_ref().map(|_| false)
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        let choice = match threads.count() {
            _ if self.answers.len() == MOST_ANSWERS => None,
            1 => Some(0),
            _ => self.draw_among(self.streams.len() - 1, Ty::Int { bits: 16, signed: false }, Some(threads)),
        };
        self.answers.extend(choice);
        self.has_refused = choice.is_none();
        choice.map(|choice| choice as usize)
    }

    fn expect_load(&mut self, ty: Ty) {
        self.load = (ty, None);
    }
}
