//! A few runs of the real executable, on real sockets. Each waits for what it expects, and none times anything.
#![cfg(target_os = "linux")]

mod command_line;
mod flood;
mod game;
#[cfg(feature = "invite")]
mod invites;
mod machines;
mod maps;
mod namespaces;
mod surroundings;
#[cfg(feature = "window")]
mod window;
