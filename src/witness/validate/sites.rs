//! The events of a program that a witness can wait for, and which of them a transition means.
//!
//! Verifiers cut C into operations in different ways and give places more or less exactly, so the closest fit wins.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::kernel::program::{
    Choice, Edge, EdgeId, FileId, FunctionId, LocId, Op, Position, Program, Role, Span, VarId,
};
use crate::witness::automaton::{Guard, SourceRange};
use crate::witness::landmarks::{Characters, Point, control, statement_starts, written_lvalue};

/// Sites that share an anchor are numbered in the order in which a run passes them.
pub(super) type SiteId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Anchor {
    Before(LocId),
    After(EdgeId),
}

#[derive(Clone, Debug)]
pub(super) struct Site {
    pub anchor: Anchor,
    pub event: Event,
    pub function: FunctionId,
    /// `None` for what happens in a library or at the end of a run.
    pub span: Option<Span>,
    statement: Option<Span>,
    /// Where names are looked up.
    pub point: Option<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Entry,
    Exit,
    LoopHead,
    /// The test of a `do` loop begins. The site has the span of the keyword.
    DoTest,
    Statement,
    Call(FunctionId),
    /// With the variable that holds the result.
    Returned(FunctionId, Option<VarId>),
    Input(VarId),
    Operation,
    Test {
        control: bool,
        decides: Option<(Span, bool)>,
    },
    Case {
        keyword: Span,
        value: Option<i128>,
    },
    Violation(EdgeId),
}

/// What a transition means.
#[derive(Clone, Debug, Default)]
pub(super) struct Match {
    pub sites: Vec<SiteId>,
    /// Whether it may mean just one of several sites.
    pub is_ambiguous: bool,
}

pub(super) struct Sites<'p> {
    pub program: &'p Program,
    pub all: Vec<Site>,
    main_file: FileId,
    characters: Characters,
    by_line: BTreeMap<(FileId, u32), Vec<SiteId>>,
    /// The `Entry` site of each function, which its `Exit` follows.
    entries: FxHashMap<&'p str, Vec<SiteId>>,
    placeless_violations: Vec<SiteId>,
}

impl<'p> Sites<'p> {
    pub fn of(program: &'p Program, main_file: FileId) -> Self {
        let mut sites = Self {
            program,
            all: Vec::new(),
            main_file,
            characters: Characters::of(program),
            by_line: BTreeMap::new(),
            entries: FxHashMap::default(),
            placeless_violations: Vec::new(),
        };
        sites.add_functions();
        sites.add_locations();
        program.edges.iter_enumerated().for_each(|(id, edge)| sites.add_edge(id, edge));
        sites
    }

    fn add_functions(&mut self) {
        let program = self.program;
        for (id, function) in program.functions.iter_enumerated() {
            let Some(span) = function.span else { continue };
            let head = program.files[span.file]
                .bytes
                .iter()
                .skip(span.start.offset as usize)
                .take_while(|&&byte| byte != b'{');
            let body = Point { file: span.file, offset: span.start.offset + head.count() as u32 };
            self.entries.entry(&function.name).or_default().push(self.all.len());
            for (location, event, point) in
                [(function.entry, Event::Entry, body), (function.exit, Event::Exit, Point::at_end(span))]
            {
                let anchor = Anchor::Before(location);
                self.all.push(Site { anchor, event, function: id, span: None, statement: None, point: Some(point) });
            }
        }
    }

    fn add_locations(&mut self) {
        let (program, statements) = (self.program, statement_starts(self.program));
        for (head, test) in program.tests_of_do_loops().into_iter().sorted() {
            let (span, function) = (program.locations[head].loop_keyword, program.locations[head].function);
            let (anchor, point) = (Anchor::Before(test), span.map(Point::before));
            self.add(Site { anchor, event: Event::DoTest, function, span, statement: span, point });
        }
        for (id, location) in program.locations.iter_enumerated() {
            let head =
                location.loop_keyword.map(|keyword| (Event::LoopHead, keyword, within_loop(program, id, keyword)));
            let statement = statements.get(&id).map(|&span| (Event::Statement, span, Point::before(span)));
            for (event, span, point) in head.into_iter().chain(statement) {
                let (anchor, span) = (Anchor::Before(id), Some(span));
                self.add(Site {
                    anchor,
                    event,
                    function: location.function,
                    span,
                    statement: span,
                    point: Some(point),
                });
            }
        }
    }

    fn add_edge(&mut self, id: EdgeId, edge: &Edge) {
        let (program, origin) = (self.program, edge.origin.as_ref());
        let function = program.locations[edge.from].function;
        let (before, after) = (Anchor::Before(edge.from), Anchor::After(id));
        let mut add = |anchor, event| {
            let (span, statement) = origin.map(|origin| (origin.span, origin.statement)).unzip();
            self.add(Site { anchor, event, function, span, statement, point: span.map(Point::at_end) });
        };
        match (&edge.op, origin) {
            (Op::Violation(_), _) => return add(before, Event::Violation(id)),
            (_, None) => return,
            (Op::Havoc { target, choice: Choice::Result(_) }, _) => add(after, Event::Input(*target)),
            // Verifiers initialise the globals in different orders, and nothing there is a choice.
            (op, _) if function == program.start && !matches!(op, Op::Havoc { .. }) => return,
            (Op::Call(call), _) => {
                add(before, Event::Call(call.callee));
                add(after, Event::Returned(call.callee, program.result_of(call)));
            }
            _ => {}
        }
        match origin.map(|origin| &origin.role) {
            Some(&Role::Test { outcome, decides }) => {
                add(after, Event::Test { control: control(program, id).unwrap_or(outcome), decides });
            }
            Some(&Role::Case { keyword, value }) => add(after, Event::Case { keyword, value }),
            Some(Role::Return) => add(after, Event::Operation),
            _ if written_lvalue(program, edge).is_some() => add(after, Event::Operation),
            _ => {}
        }
    }

    fn add(&mut self, site: Site) {
        let id = self.all.len();
        let marks =
            [site.span, site.statement, site.keyword()].into_iter().flatten().map(|span| (span.file, span.start.line));
        for line in marks.chain(site.span.map(|span| (span.file, span.end.line))).unique() {
            self.by_line.entry(line).or_default().push(id);
        }
        self.placeless_violations.extend(site.span.is_none().then_some(id));
        self.all.push(site);
    }

    /// A witness may name the program by another path, or by another name altogether.
    pub fn file(&self, place: &SourceRange) -> FileId {
        let Some(name) = place.file.as_deref() else { return self.main_file };
        let files = &self.program.files;
        let same_path = files.position(|file| file.name == name);
        let same_name = || files.position(|file| Path::new(&file.name).file_name() == Path::new(name).file_name());
        same_path.or_else(same_name).unwrap_or(self.main_file)
    }

    pub fn overlaps(&self, place: &SourceRange, span: Span) -> bool {
        let (start, end) = self.characters.offsets(span);
        let has_lines = span.start.line <= place.last_line && place.first_line <= span.end.line;
        has_lines && place.offsets.is_none_or(|(first, last)| start <= last && first <= end)
    }

    pub fn begins_at(&self, place: &SourceRange, span: Span) -> bool {
        let is_at_offset = place.offsets.is_some_and(|(first, _)| self.characters.offsets(span).0 == first);
        span.start.line == place.first_line && (is_at_offset || place.column == Some(span.start.column))
    }

    pub fn near(&self, place: &SourceRange) -> impl Iterator<Item = SiteId> {
        let file = self.file(place);
        let lines = self.by_line.range((file, place.first_line)..=(file, place.last_line.max(place.first_line)));
        lines.flat_map(|(_, sites)| sites).copied().sorted_unstable().dedup()
    }

    /// Where the loop with this head tests its condition.
    pub fn test_of(&self, head: SiteId) -> SiteId {
        let Some(keyword) = self.all[head].span else { return head };
        let mut near = self.by_line.get(&(keyword.file, keyword.start.line)).into_iter().flatten().copied();
        near.find(|&id| self.all[id].event == Event::DoTest && self.all[id].span == Some(keyword)).unwrap_or(head)
    }

    /// For a message: `at FILE:LINE`, or `in FUNCTION`.
    pub fn describe(&self, site: SiteId) -> String {
        match &self.all[site] {
            Site { span: Some(span), .. } => format!("at {}:{}", self.program.files[span.file].name, span.start.line),
            site => format!("in {}", self.program.functions[site.function].name),
        }
    }

    /// The `Entry` sites of the functions with this name.
    pub fn entries(&self, name: &str) -> Vec<SiteId> {
        self.entries.get(name).cloned().unwrap_or_default()
    }

    pub fn exits(&self, name: &str) -> Vec<SiteId> {
        self.entries(name).iter().map(|entry| entry + 1).collect()
    }

    /// `is_in_caller` asks for a return as the caller sees it.
    pub fn matching(&self, guard: &Guard, place: Option<&SourceRange>, is_in_caller: bool) -> Match {
        let is_named = |function: FunctionId, name: &str| self.program.functions[function].name == name;
        let exact = |sites| Match { sites, is_ambiguous: false };
        let spanned =
            |is_wanted: &dyn Fn(Event) -> bool| place.map(|place| self.by_span(place, is_wanted)).unwrap_or_default();
        let marked =
            |mark: &dyn Fn(&Site) -> Option<Position>| place.map(|place| self.by_mark(place, mark)).unwrap_or_default();
        match guard {
            Guard::Operation => spanned(&|event| event == Event::Operation),
            Guard::Control(way) => exact(place.map(|place| self.tests(place, *way)).unwrap_or_default()),
            Guard::Enter(name) => {
                let calls = spanned(&|event| matches!(event, Event::Call(callee) if is_named(callee, name))).sites;
                exact(if calls.is_empty() { self.entries(name) } else { calls })
            }
            Guard::Leave(name) => {
                let calls = spanned(&|event| {
                    is_in_caller && matches!(event, Event::Returned(callee, _) if is_named(callee, name))
                });
                exact(if calls.sites.is_empty() { self.exits(name) } else { calls.sites })
            }
            Guard::Result if place.is_some_and(|place| place.column.is_none()) => spanned(&Event::ends_call),
            Guard::Result => marked(&|site| site.span.filter(|_| site.event.ends_call()).map(|span| span.end)),
            Guard::Call => {
                marked(&|site| site.span.filter(|_| matches!(site.event, Event::Call(_))).map(|span| span.end))
            }
            Guard::Statement => {
                marked(&|site| site.span.filter(|_| site.event == Event::Statement).map(|span| span.start))
            }
            Guard::Loop | Guard::LoopTest => {
                marked(&|site| site.span.filter(|_| site.event == Event::LoopHead).map(|span| span.start))
            }
            Guard::Branching { way, is_taken } => {
                let mut branches = marked(&|site| site.keyword().map(|keyword| keyword.start)).sites;
                branches.retain(|&id| (self.all[id].event.way().as_ref() == Some(way)) == *is_taken);
                exact(branches)
            }
            Guard::Target => Match::default(),
        }
    }

    /// The violations in the statements at a place, and those that have no place.
    pub fn violations(&self, place: Option<&SourceRange>) -> Vec<SiteId> {
        let is_at = |site: &Site| {
            let on_lines = |place: &SourceRange| SourceRange { offsets: None, ..place.clone() };
            place.zip(site.statement).is_none_or(|(place, statement)| self.overlaps(&on_lines(place), statement))
        };
        let near = place.map_or_else(|| (0..self.all.len()).collect_vec(), |place| self.near(place).collect());
        let placed =
            near.into_iter().filter(|&id| matches!(self.all[id].event, Event::Violation(_)) && is_at(&self.all[id]));
        placed.chain(self.placeless_violations.iter().copied()).unique().collect()
    }

    /// The sites with just that span, or else those that overlap it.
    fn by_span(&self, place: &SourceRange, is_wanted: &dyn Fn(Event) -> bool) -> Match {
        let spans = self
            .near(place)
            .filter(|&id| is_wanted(self.all[id].event))
            .filter_map(|id| Some((id, self.all[id].span?)));
        let (same, others): (Vec<_>, Vec<_>) = spans
            .filter(|&(_, span)| self.overlaps(place, span))
            .partition(|&(_, span)| place.offsets == Some(self.characters.offsets(span)));
        let is_ambiguous = same.is_empty() && others.iter().map(|(_, span)| span).unique().count() > 1;
        Match {
            sites: if same.is_empty() { others } else { same }.into_iter().map(|(id, _)| id).collect(),
            is_ambiguous,
        }
    }

    /// The sites on the line whose mark is nearest to the column, or leftmost without one.
    fn by_mark(&self, place: &SourceRange, mark: &dyn Fn(&Site) -> Option<Position>) -> Match {
        let marks =
            self.near(place).filter_map(|id| Some((id, mark(&self.all[id]).filter(|at| at.line == place.first_line)?)));
        let nearest = marks.min_set_by_key(|(_, at)| at.column.abs_diff(place.column.unwrap_or(0)));
        Match { sites: nearest.into_iter().map(|(id, _)| id).collect(), is_ambiguous: false }
    }

    /// A place that covers several operands of `&&` and `||` speaks of the whole condition.
    fn tests(&self, place: &SourceRange, way: bool) -> Vec<SiteId> {
        let Match { mut sites, is_ambiguous } =
            self.by_span(place, &|event| matches!(event, Event::Test { .. } | Event::Case { .. }));
        sites.retain(|&id| match self.all[id].event {
            Event::Test { decides, .. } if is_ambiguous => decides.is_some_and(|(_, decided)| decided == way),
            Event::Test { control, .. } => control == way,
            _ => way,
        });
        sites
    }
}

impl Site {
    fn keyword(&self) -> Option<Span> {
        match self.event {
            Event::Test { decides, .. } => decides.map(|(keyword, _)| keyword),
            Event::Case { keyword, .. } => Some(keyword),
            _ => None,
        }
    }

    /// The variable that `\result` stands for.
    pub fn result(&self, program: &Program) -> Option<VarId> {
        match self.event {
            Event::Input(result) | Event::Returned(_, Some(result)) => Some(result),
            Event::Exit => program.functions[self.function].result(),
            _ => None,
        }
    }
}

impl Event {
    fn ends_call(self) -> bool {
        matches!(self, Self::Input(_) | Self::Returned(..))
    }

    /// As a `branching` waypoint writes it.
    fn way(self) -> Option<String> {
        match self {
            Self::Test { decides, .. } => decides.map(|(_, way)| way.to_string()),
            Self::Case { value, .. } => Some(value.map_or_else(|| "default".into(), |value| value.to_string())),
            _ => None,
        }
    }
}

/// A point that sees what a `for` declares, and nothing that the body does.
fn within_loop(program: &Program, head: LocId, keyword: Span) -> Point {
    let first = |location| program.outgoing(location).next().map(|(_, edge)| edge);
    let mut edges = std::iter::successors(first(head), |edge| first(edge.to)).take(8);
    match edges.find_map(|edge| edge.origin.as_ref()) {
        Some(origin) if origin.statement.start > keyword.start => Point::before(origin.statement),
        Some(origin) if origin.span.start > keyword.start => Point::before(origin.span),
        _ => Point::before(keyword),
    }
}
