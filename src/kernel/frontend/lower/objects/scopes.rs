//! The lifetimes of locals: what a block's end, a jump and a `return` release, and what a jump past declarations creates.

use rustc_hash::FxHashMap;

use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::graph::Graph;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, LabelId, ObjectId};
use crate::kernel::program::{LocId, Op, Role, Span};

/// A stack of live locals, as the index of its top in `Scopes::locals`. A later local has a greater index.
pub(in crate::kernel::frontend::lower) type Live = Option<usize>;

#[derive(Clone, Copy)]
enum Local<'t> {
    Object(ObjectId),
    Cleanup(&'t tree::Expr),
}

#[derive(Default)]
pub(crate) struct Scopes<'t> {
    pub live: Live,
    /// Each local, with the stack that was live before it.
    locals: Vec<(Local<'t>, Live)>,
    labels: FxHashMap<LabelId, (LocId, Live)>,
    jumps: Vec<Jump>,
    /// For each stack of live locals, where the edges start that release them and go to the exit.
    exits: FxHashMap<Live, LocId>,
    /// For a label and the locals that a jump shares with it, where the edges start that create the label's other
    /// locals.
    entries: FxHashMap<(LabelId, Live), LocId>,
}

struct Jump {
    from: LocId,
    live: Live,
    label: LabelId,
    at: Extent,
    statement: Option<Span>,
}

impl<'t> Scopes<'t> {
    pub fn add_object(&mut self, object: ObjectId) {
        self.add(Local::Object(object));
    }

    pub fn add_cleanup(&mut self, call: &'t tree::Expr) {
        self.add(Local::Cleanup(call));
    }

    pub fn has_cleanup(&self) -> bool {
        self.locals.iter().any(|(local, _)| matches!(local, Local::Cleanup(_)))
    }

    fn add(&mut self, local: Local<'t>) {
        self.locals.push((local, self.live));
        self.live = Some(self.locals.len() - 1);
    }
}

impl Lowering<'_> {
    /// Ends the last of the live locals, and gives the rest.
    fn end_local(&mut self, last: usize, at: Extent) -> Live {
        let (local, rest) = self.frame.scopes.locals[last];
        match local {
            Local::Object(object) if let Some(pointer) = self.handle(object) => self.emit(Op::Release { pointer }, at),
            Local::Object(_) => {}
            Local::Cleanup(call) => self.effects(call),
        }
        rest
    }

    pub fn end_locals_since(&mut self, outer: Live, at: Extent) {
        while let Some(last) = self.frame.scopes.live.filter(|&last| Some(last) > outer) {
            self.frame.scopes.live = self.end_local(last, at);
        }
    }

    /// All returns share the edges that end the locals they have in common, which belong to the function's last brace.
    pub fn go_to_exit(&mut self) {
        let at = self.frame.end;
        self.frame.statement = None;
        let mut live = self.frame.scopes.live;
        while let Some(last) = live.filter(|_| !self.frame.scopes.exits.contains_key(&live)) {
            self.frame.scopes.exits.insert(live, self.graph.here);
            live = self.end_local(last, at);
        }
        self.graph.jump(self.frame.scopes.exits.get(&live).copied().unwrap_or(Graph::EXIT));
    }

    pub fn place_label(&mut self, label: LabelId) {
        self.frame.scopes.labels.insert(label, (self.graph.here, self.frame.scopes.live));
    }

    /// The jump is made when the function's labels are all known.
    pub fn go_to(&mut self, label: LabelId, at: Extent) {
        let (from, live, statement) = (self.graph.here, self.frame.scopes.live, self.frame.statement);
        self.frame.scopes.jumps.push(Jump { from, live, label, at, statement });
        self.graph.leave();
    }

    pub fn make_jumps(&mut self) {
        for Jump { from, mut live, label, at, statement } in std::mem::take(&mut self.frame.scopes.jumps) {
            (self.graph.here, self.frame.statement) = (from, statement);
            let Some(&(to, mut wanted)) = self.frame.scopes.labels.get(&label) else {
                self.unsupported("a jump into an expression", at);
                continue;
            };
            let mut skipped = Vec::new();
            while let Some(last) = live.max(wanted).filter(|_| live != wanted) {
                if live > wanted {
                    live = self.end_local(last, at);
                } else {
                    skipped.push(last);
                    wanted = self.frame.scopes.locals[last].1;
                }
            }
            self.arrive(label, to, skipped);
        }
    }

    /// Creates the locals whose declarations a jump skips, given last first. Jumps to one label share these edges.
    fn arrive(&mut self, label: LabelId, to: LocId, skipped: Vec<usize>) {
        for index in skipped.into_iter().rev() {
            let (local, earlier) = self.frame.scopes.locals[index];
            if let Some(&shared) = self.frame.scopes.entries.get(&(label, earlier)) {
                return self.graph.jump(shared);
            }
            self.frame.scopes.entries.insert((label, earlier), self.graph.here);
            match local {
                Local::Object(object) => self.create(object, None, false, Extent::default(), Role::Plain),
                Local::Cleanup(_) => {}
            }
        }
        self.graph.jump(to);
    }
}
