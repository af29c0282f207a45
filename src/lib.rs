//! A top-down arena shooter whose netcode you can see, switch off and read.
//!
//! Start at [`netcode`] for the techniques, or at [`online`] to put a game of your own on them. Each module here may
//! use only those in the rows below it.
//!
//! | Modules | Job |
//! |---|---|
//! | [`cli`] | The command line |
//! | `ui` | The window, and the only user of SDL |
//! | [`lab`] | Scenes, and measures of them |
//! | [`runtime`] | Threads and real time, or virtual time |
//! | [`session`] | A match, from both ends |
//! | [`maps`] | Tiled files to arenas |
//! | [`game`], [`online`] | The arena shooter; any game over a network |
//! | [`netcode`], [`transport`] | The techniques; safe connections |
//! | [`wire`], [`text`] | Bytes; players' text |

pub mod cli;
pub mod game;
pub mod lab;
pub mod maps;
pub mod netcode;
pub mod online;
pub mod runtime;
pub mod session;
pub mod text;
pub mod transport;
#[cfg(feature = "window")]
pub mod ui;
pub mod wire;

/// A moment on some machine's steady clock, or a length of time.
pub type Seconds = f64;
