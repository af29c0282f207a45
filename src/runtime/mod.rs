//! Where the rest meets the world: threads, sockets and files in real time, or a simulation in virtual time.

pub mod address;
pub mod clock;
pub mod console;
pub mod headless;
mod hosting;
pub mod input_lines;
mod joining;
pub mod lan;
pub mod router;
mod running;
pub mod sim;
mod stop;
mod trace;

pub use self::hosting::{Hosting, Place};
pub use self::joining::{Joining, PlayerOptions};
pub use self::running::Running;
pub use self::stop::Stop;
pub use self::trace::Trace;

pub const DEFAULT_PORT: u16 = 27600;
