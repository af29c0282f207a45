//! Whole matches in seeded virtual time, through the shipped client, server, cipher and laminar.

mod bandwidth;
mod bots;
mod built_in_maps;
mod bump;
mod cheating;
mod common;
mod connections;
mod decoders;
mod fair_play;
mod feel;
mod garbage;
mod golden;
mod handover;
mod hazards;
mod lab;
mod maps;
mod narrow;
mod returning;
mod rounds;
mod shots;
mod sight;
mod soak;
mod strangers;
mod switches;
mod time;
