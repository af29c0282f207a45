//! How players find and reach a host.

pub mod address;
pub mod lan;
pub mod router;

pub const DEFAULT_PORT: u16 = 27600;
