//! A top-down arena shooter whose netcode you can see, switch off and read.
//!
//! The netcode is a library of its own, [`hindsight_netcode`], and this is its first user. Each module here may use
//! only those in the rows below it.
//!
//! | Modules | Job |
//! |---|---|
//! | [`cli`] | The command line |
//! | `ui` | The window, and the only user of SDL |
//! | [`lab`] | Matches in virtual time, scenes, and measures of them |
//! | [`runtime`] | What a running program has: threads, the console, the trace and signals |
//! | [`reach`] | Addresses, invites, the LAN search and the router |
//! | [`session`] | A match, from both ends |
//! | [`maps`] | Tiled files to arenas |
//! | [`arena`] | The rules |
//! | [`text`] | Players' text |

pub mod arena;
pub mod cli;
pub mod lab;
pub mod maps;
pub mod reach;
pub mod runtime;
pub mod session;
pub mod text;
#[cfg(feature = "window")]
pub mod ui;
