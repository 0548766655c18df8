//! What the program's calls of the C library did in a run, as far as a harness must make them do it again.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;
use rangemap::RangeSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::exec::{Input, ObjectId, Pointer, Request, State, Value};
use crate::kernel::frontend::ERRNO;
use crate::kernel::program::build::BYTE;
use crate::kernel::program::{EdgeId, Program, Storage, Ty};

/// Their results follow from what earlier calls chose.
const WITH_MEMORY: [&str; 14] = [
    "feof",
    "ferror",
    "fileno",
    "getenv",
    "secure_getenv",
    "getpid",
    "getuid",
    "geteuid",
    "getgid",
    "getegid",
    "localtime",
    "localtime_r",
    "mktime",
    "ctime",
];
const STREAM_MAKERS: [&str; 4] = ["fopen", "fdopen", "tmpfile", "popen"];
/// The model's object for the standard streams.
const STANDARD_STREAMS: &str = "__mc_streams";
/// A harness with more cases takes gcc too long.
const MOST_REPLAYS: usize = 50_000;
/// Of a longer write, only the bytes that the run goes on to read are known.
const LONGEST_COPIED_WRITE: u64 = 1 << 16;

/// An address as a harness can name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::witness) enum Address {
    Argument {
        index: usize,
        offset: i64,
    },
    /// In an object of the library's, by its position in [`Library::blocks`].
    Block {
        index: usize,
        offset: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::witness) enum Outcome {
    Plain(Value),
    Address(Address),
    Stream,
}

/// The bytes that are not listed are never read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::witness) struct Write {
    pub at: Address,
    pub size: u64,
    pub bytes: BTreeMap<u64, u8>,
    pub pointers: Vec<(u64, Address)>,
}

/// What one call does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::witness) struct Replay {
    /// The blocks that it makes.
    pub blocks: Range<usize>,
    /// Positions in [`Library::writes`].
    pub writes: Range<usize>,
    pub errno: Option<Value>,
    pub result: Option<Outcome>,
    /// The invalid access at which the run ends within the call.
    pub fault: Option<Address>,
}

#[derive(Debug, Default)]
pub(in crate::witness) struct Calls {
    count: u64,
    /// By the numbers of the calls. The real function serves for the others.
    pub replays: Vec<(Range<u64>, Replay)>,
}

#[derive(Debug)]
pub(in crate::witness) struct Block {
    pub size: u64,
    /// The bytes that it began with, as far as the run reads them.
    pub bytes: BTreeMap<u64, u8>,
}

#[derive(Debug, Default)]
pub(in crate::witness) struct Library {
    pub functions: IndexMap<String, Calls>,
    pub blocks: IndexMap<ObjectId, Block>,
    pub writes: Vec<Write>,
    /// The functions with a call that chose something and cannot be replayed.
    pub unforced: IndexMap<String, EdgeId>,
    open: Vec<OpenCall>,
    streams: FxHashSet<ObjectId>,
    /// For each execution of an arbitrary fill within a call, the writes of that call, with their objects and starts.
    fills: FxHashMap<(EdgeId, u64), Vec<(usize, Pointer)>>,
    replay_count: usize,
}

#[derive(Debug)]
struct OpenCall {
    function: String,
    number: u64,
    edge: EdgeId,
    arguments: Vec<Option<Pointer>>,
    has_chosen: bool,
    has_called_back: bool,
    /// Each object that it made, with the bytes that it began with.
    made: FxHashMap<ObjectId, BTreeMap<u64, u8>>,
    written: IndexMap<ObjectId, RangeSet<u64>>,
    fills: Vec<(EdgeId, u64)>,
}

impl Library {
    pub(super) fn is_running(&self) -> bool {
        !self.open.is_empty()
    }

    pub(super) fn begin(&mut self, function: &str, edge: EdgeId, arguments: impl Iterator<Item = Option<Value>>) {
        if !self.functions.contains_key(function) {
            self.functions.insert(function.into(), Calls::default());
        }
        let number = self.functions[function].count;
        self.functions[function].count += 1;
        self.open.push(OpenCall {
            function: function.into(),
            number,
            edge,
            arguments: arguments.map(|value| value?.as_pointer()).collect(),
            has_chosen: WITH_MEMORY.contains(&function),
            has_called_back: false,
            made: FxHashMap::default(),
            written: IndexMap::new(),
            fills: Vec::new(),
        });
    }

    pub(super) fn note_choice(&mut self) {
        self.open.last_mut().into_iter().for_each(|call| call.has_chosen = true);
    }

    pub(super) fn note_callback(&mut self) {
        self.open.last_mut().into_iter().for_each(|call| call.has_called_back = true);
    }

    pub(super) fn note_object(&mut self, object: ObjectId) {
        self.open.last_mut().into_iter().for_each(|call| call.made.extend([(object, BTreeMap::new())]));
    }

    pub(super) fn note_fill(&mut self, edge: EdgeId, occurrence: u64) {
        self.open.last_mut().into_iter().for_each(|call| call.fills.push((edge, occurrence)));
        self.note_choice();
    }

    pub(super) fn note_write(&mut self, object: ObjectId, bytes: Range<u64>) {
        if let Some(call) = self.open.last_mut().filter(|_| !bytes.is_empty()) {
            call.written.entry(object).or_default().insert(bytes);
        }
    }

    /// Whether the input is a byte that a call left for the run to read.
    pub(super) fn takes_byte(&mut self, input: Input) -> bool {
        let byte = input.value.bits as u8;
        match input.request {
            Request::InitialByte { object, offset } => {
                let made = self.open.last_mut().and_then(|call| call.made.get_mut(&object));
                let bytes = self.blocks.get_mut(&object).map(|block| &mut block.bytes).or(made);
                bytes.map(|bytes| bytes.insert(offset, byte)).is_some()
            }
            Request::FilledByte { edge, occurrence, object, offset } => {
                for &(index, start) in self.fills.get(&(edge, occurrence)).into_iter().flatten() {
                    let (write, within) = (&mut self.writes[index], offset.wrapping_sub(start.offset));
                    if start.object == Some(object) && within < write.size {
                        write.bytes.insert(within, byte);
                        return true;
                    }
                }
                self.open.last().is_some_and(|call| call.fills.contains(&(edge, occurrence)))
            }
            _ => false,
        }
    }

    /// The innermost call returns.
    pub(super) fn end(&mut self, program: &Program, result: Option<Value>, state: &State) {
        self.close(program, state, |library, call, replay| {
            replay.result = match result.map(|value| (value, value.as_pointer())) {
                Some((_, Some(Pointer { object: Some(stream), .. }))) if STREAM_MAKERS.contains(&&*call.function) => {
                    library.streams.insert(stream);
                    Some(Outcome::Stream)
                }
                Some((_, Some(pointer @ Pointer { object: Some(_), .. }))) => {
                    Some(Outcome::Address(library.address(program, call, pointer, state)?))
                }
                plain => plain.map(|(value, _)| Outcome::Plain(value)),
            };
            Some(())
        });
    }

    /// The run ends within the innermost call. Unless it is by this invalid access, the real function shows the fault.
    pub(super) fn fail(&mut self, program: &Program, access: Option<Pointer>, state: &State) {
        let is_argument = |pointer: &Pointer| self.open.last().is_some_and(|call| call.argument(*pointer).is_some());
        if let Some(pointer) = access.filter(is_argument) {
            let size = pointer.object.and_then(|object| state.size_of(object));
            let first_invalid = Pointer { offset: pointer.offset.max(size.unwrap_or(0)), ..pointer };
            self.close(program, state, |_, call, replay| {
                replay.fault = call.argument(first_invalid);
                Some(())
            });
        }
    }

    fn close(
        &mut self,
        program: &Program,
        state: &State,
        finish: impl FnOnce(&mut Self, &mut OpenCall, &mut Replay) -> Option<()>,
    ) {
        let Some(mut call) = self.open.pop().filter(|call| call.has_chosen) else { return };
        let (first_block, first_write, mut replay) = (self.blocks.len(), self.writes.len(), Replay::default());
        let is_replayable = !call.has_called_back
            && self.replay_count < MOST_REPLAYS
            && finish(self, &mut call, &mut replay).is_some()
            && self.copy_writes(program, &mut call, &mut replay, state).is_some();
        if !is_replayable {
            self.blocks.truncate(first_block);
            self.unforced.entry(call.function).or_insert(call.edge);
            return;
        }
        let since = |start, end| if start == end { 0..0 } else { start..end };
        (replay.blocks, replay.writes) = (since(first_block, self.blocks.len()), since(first_write, self.writes.len()));
        let replays = &mut self.functions[&call.function].replays;
        match replays.last_mut() {
            Some((numbers, last)) if numbers.end == call.number && *last == replay => numbers.end += 1,
            _ => {
                replays.push((call.number..call.number + 1, replay));
                self.replay_count += 1;
            }
        }
    }

    /// `None` if the call wrote to an object of the program's that no argument points into.
    fn copy_writes(
        &mut self,
        program: &Program,
        call: &mut OpenCall,
        replay: &mut Replay,
        state: &State,
    ) -> Option<()> {
        let (mut pending, mut starts) = (std::mem::take(&mut call.written), Vec::new());
        pending.retain(|&object, _| {
            let name = &program.sites[object.site].name;
            if name == ERRNO {
                replay.errno = state.peek_memory(start_of(object), Ty::Int { bits: 32, signed: true });
            }
            name != ERRNO
                && name != STANDARD_STREAMS
                && !self.streams.contains(&object)
                && state.size_of(object).is_some()
        });
        // A written pointer may lead to a further block.
        while let Some(index) = pending.keys().position(|&object| self.known_address(call, start_of(object)).is_some())
        {
            let (object, ranges) = pending.shift_remove_index(index)?;
            for range in ranges {
                let start = Pointer { object: Some(object), offset: range.start };
                let write = self.copy(program, call, start, range.end - range.start, state)?;
                starts.push((self.writes.len(), start));
                self.writes.push(write);
            }
        }
        self.fills.extend(call.fills.iter().map(|&fill| (fill, starts.clone())));
        pending.keys().all(|&object| is_the_librarys(program, object)).then_some(())
    }

    fn copy(
        &mut self,
        program: &Program,
        call: &mut OpenCall,
        start: Pointer,
        size: u64,
        state: &State,
    ) -> Option<Write> {
        let mut write =
            Write { at: self.known_address(call, start)?, size, bytes: BTreeMap::new(), pointers: Vec::new() };
        for index in 0..size.min(LONGEST_COPIED_WRITE) {
            let place = Pointer { offset: start.offset + index, ..start };
            if let Some(byte) = state.peek_memory(place, BYTE) {
                write.bytes.insert(index, byte.bits as u8);
            } else if let Some(target) = state.peek_memory(place, Ty::Pointer).and_then(Value::as_pointer) {
                write.pointers.push((index, self.address(program, call, target, state)?));
            }
        }
        Some(write)
    }

    fn known_address(&self, call: &OpenCall, pointer: Pointer) -> Option<Address> {
        let block = || self.blocks.get_index_of(&pointer.object?);
        call.argument(pointer).or_else(|| Some(Address::Block { index: block()?, offset: pointer.offset as i64 }))
    }

    /// An object of the library's becomes a block when the program first gets hold of it.
    fn address(&mut self, program: &Program, call: &mut OpenCall, pointer: Pointer, state: &State) -> Option<Address> {
        let object = pointer.object?;
        if self.known_address(call, pointer).is_none()
            && (call.made.contains_key(&object) || is_the_librarys(program, object))
        {
            let mut bytes = call.made.remove(&object).unwrap_or_default();
            if let Storage::Static { bytes: initial, .. } = &program.sites[object.site].storage {
                bytes.extend((0..).zip(initial.iter().copied()));
            }
            self.blocks.insert(object, Block { size: state.size_of(object)?, bytes });
        }
        self.known_address(call, pointer)
    }
}

impl OpenCall {
    fn argument(&self, pointer: Pointer) -> Option<Address> {
        let (index, base) = self.arguments.iter().enumerate().find_map(|(index, argument)| {
            Some((index, argument.filter(|argument| argument.object.is_some() && argument.object == pointer.object)?))
        })?;
        Some(Address::Argument { index, offset: pointer.offset.wrapping_sub(base.offset) as i64 })
    }
}

fn start_of(object: ObjectId) -> Pointer {
    Pointer { object: Some(object), offset: 0 }
}

fn is_the_librarys(program: &Program, object: ObjectId) -> bool {
    let site = &program.sites[object.site];
    site.declaration.is_none() && site.storage != Storage::Heap
}
