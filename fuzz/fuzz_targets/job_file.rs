#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| staintrace::fuzzing::job_file(bytes));
