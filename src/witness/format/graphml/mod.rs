//! GraphML witnesses, format 1.0.

mod reader;
mod writer;

pub(in crate::witness) use reader::{Data, Element, read};
pub(in crate::witness) use writer::{Graph, Values};

/// The elements that a key may be used on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Domain {
    Graph,
    Node,
    Edge,
}

macro_rules! keys {
    ($($key:ident: $id:literal, $name:literal, $domain:ident, $ty:literal;)*) => {
        /// The keys of the format that `mc` reads or writes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(in crate::witness) enum Key { $($key),* }

        const KEYS: &[KeyDeclaration] = &[
            $(KeyDeclaration { key: Key::$key, id: $id, name: $name, domain: Domain::$domain, ty: $ty }),*
        ];
    };
}

struct KeyDeclaration {
    key: Key,
    id: &'static str,
    name: &'static str,
    domain: Domain,
    ty: &'static str,
}

keys! {
    WitnessType: "witness-type", "witness-type", Graph, "string";
    Language: "sourcecodelang", "sourcecodeLanguage", Graph, "string";
    Producer: "producer", "producer", Graph, "string";
    Specification: "specification", "specification", Graph, "string";
    ProgramFile: "programfile", "programFile", Graph, "string";
    ProgramHash: "programhash", "programHash", Graph, "string";
    Architecture: "architecture", "architecture", Graph, "string";
    CreationTime: "creationtime", "creationTime", Graph, "string";
    Entry: "entry", "isEntryNode", Node, "boolean";
    Violation: "violation", "isViolationNode", Node, "boolean";
    Sink: "sink", "isSinkNode", Node, "boolean";
    CycleHead: "cyclehead", "isCycleHead", Node, "boolean";
    Invariant: "invariant", "invariant", Node, "string";
    InvariantScope: "invariant.scope", "invariant.scope", Node, "string";
    OriginFile: "originfile", "originFileName", Edge, "string";
    StartLine: "startline", "startline", Edge, "int";
    EndLine: "endline", "endline", Edge, "int";
    StartOffset: "startoffset", "startoffset", Edge, "int";
    EndOffset: "endoffset", "endoffset", Edge, "int";
    Control: "control", "control", Edge, "string";
    Assumption: "assumption", "assumption", Edge, "string";
    AssumptionScope: "assumption.scope", "assumption.scope", Edge, "string";
    ResultFunction: "assumption.resultfunction", "assumption.resultfunction", Edge, "string";
    EnterFunction: "enterFunction", "enterFunction", Edge, "string";
    ReturnFrom: "returnFrom", "returnFromFunction", Edge, "string";
    EnterLoopHead: "enterLoopHead", "enterLoopHead", Edge, "boolean";
    ThreadId: "threadId", "threadId", Edge, "string";
    CreateThread: "createThread", "createThread", Edge, "string";
}

impl Key {
    fn named(name: &str) -> Option<Self> {
        KEYS.iter().find(|declared| declared.id == name || declared.name == name).map(|declared| declared.key)
    }

    fn declaration(self) -> &'static KeyDeclaration {
        &KEYS[self as usize]
    }
}
