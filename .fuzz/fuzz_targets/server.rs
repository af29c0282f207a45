//! The server's receive path, before and after the encryption.
#![no_main]

#[path = "../../tests/virtual_time/garbage.rs"]
pub mod garbage;

libfuzzer_sys::fuzz_target!(|data: &[u8]| garbage::fuzz(garbage::Victim::Server, data));
