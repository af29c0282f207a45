//! The lab: two clients and their server in virtual time, scenes that show each fault, and measures of each cure.

pub mod feel;
mod recording;
mod scenes;
mod script;
mod setup;
pub mod sim;
mod table;

pub use self::recording::Recording;
pub use self::scenes::{Cure, Focus, Knob, Scene, TOUR};
pub use self::script::Script;
pub use self::setup::{A, ARENA, B, Lab};
pub use self::table::{Row, Table};
