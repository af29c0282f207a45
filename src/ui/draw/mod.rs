//! Draws a frame's world. The match, the kill cam and the lab all draw through this.

mod corrections;
pub mod fixtures;
pub mod ground;
mod particles;
mod pen;
pub mod player;
pub mod sheet;
mod stage;

pub use self::corrections::Corrections;
pub use self::pen::Pen;
pub use self::stage::Stage;
