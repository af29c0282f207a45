//! The arena shooter. It does no I/O and reads no clock.
//!
//! [`Rules`] is the part that server and client both run. [`Referee`] is the part that only the server does.

mod bits;
pub mod blend;
mod bots;
pub mod codec;
mod combat;
mod controls;
pub mod layout;
pub mod movement;
mod pickups;
mod referee;
mod rules;
mod scores;
pub mod sight;
pub mod tuning;
mod units;
pub mod weapons;
mod world;

pub use self::bots::{Bot, Skill};
pub use self::combat::{Evidence, Verdict};
pub use self::controls::{Aim, Command, Controller, Controls, Fire, OnScreen};
pub use self::layout::{Arena, Item, Layout, Pickup, Wall};
pub use self::referee::{Referee, Rulings, Wound};
pub use self::rules::{Input, Mode, Press, Rules, Terms};
pub use self::scores::{Score, Scores};
pub use self::units::{Angle, Steer};
pub use self::world::{Player, Rocket, Round, Shot, Taken, Team, Weapon, World};
