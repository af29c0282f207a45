//! Draws a frame's world. The match, the kill cam and the lab all draw through this.

mod corrections;
pub mod fixtures;
mod fog;
pub mod ground;
mod livery;
mod marks;
mod names;
pub mod objectives;
mod particles;
mod pen;
pub mod player;
pub mod sheet;
mod stage;
pub mod tiles;
pub mod weapons;

pub use self::corrections::Corrections;
pub use self::livery::Livery;
pub use self::pen::Pen;
pub use self::stage::Stage;
