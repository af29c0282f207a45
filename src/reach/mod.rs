//! How players find and reach a host.

pub mod address;
mod gateway;
pub mod lan;
pub mod own_addresses;
pub mod probe;
pub mod router;

pub const DEFAULT_PORT: u16 = 27600;
