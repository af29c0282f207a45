pub mod game;
pub mod maps;
pub mod text;
pub mod netcode;
pub mod online;
pub mod transport;
pub mod wire;

/// A moment on some machine's steady clock, or a length of time.
pub type Seconds = f64;
