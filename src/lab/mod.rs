//! The lab: two clients and their server in virtual time, scenes that show each fault, and measures of each cure.

mod bench;
pub mod feel;
mod recording;
mod scenes;
mod script;
pub mod sim;
mod table;

pub use self::bench::{A, ARENA, B, Lab};
pub use self::recording::Recording;
pub use self::scenes::{Cure, Focus, Knob, Scene, TOUR};
pub use self::script::Script;
pub use self::table::{Row, Table};
