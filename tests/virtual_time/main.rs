//! Whole matches in seeded virtual time, through the shipped client, server, cipher and laminar.

mod bandwidth;
mod bots;
mod bump;
mod cheating;
mod common;
mod connections;
mod decoders;
mod feel;
mod garbage;
mod handover;
mod lab;
mod maps;
mod rounds;
mod shots;
mod soak;
mod strangers;
mod switches;
mod time;
