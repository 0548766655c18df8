//! A software model checker for C. Search is untrusted; every verdict rests on checked evidence.
#![allow(dead_code, unused_imports)]

mod analysis;
mod cfa;
mod cli;
mod coverage;
mod cpa;
mod engine;
mod evidence;
mod exec;
mod formula;
mod frontend;
mod instrument;
mod refine;
mod report;
mod smt;
mod task;
mod term;
mod verify;
mod witness;
