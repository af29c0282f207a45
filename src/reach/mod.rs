//! How players find and reach a host.

pub mod address;
mod destination;
mod gateway;
pub mod invite;
pub mod lan;
pub mod own_addresses;
pub mod password;
pub mod probe;
pub mod router;

pub use self::destination::{Destination, Way};

pub const DEFAULT_PORT: u16 = 27600;
