#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mc::fuzzing::graphml_witness(bytes));
