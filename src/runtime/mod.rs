//! What a running program has: a thread for each end of a match, the console, the trace and signals.

pub mod console;
pub mod headless;
mod hosting;
pub mod input_lines;
mod lines;
mod minutes;
pub mod output;
mod playing;
mod stop;
pub mod succession;
mod trace;

pub use self::hosting::{BindAddress, Hosting};
pub use self::minutes::Minutes;
pub use self::playing::{PlayerOptions, PlayerThread};
pub use self::stop::Stop;
pub use self::trace::{Trace, technique_name};
