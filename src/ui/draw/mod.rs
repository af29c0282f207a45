//! Draws a frame's world. The match, the kill cam and the lab all draw through this.

mod arena;
mod corrections;
mod particles;
mod pen;
pub mod player;
mod stage;

pub use self::arena::arena;
pub use self::corrections::Corrections;
pub use self::pen::Pen;
pub use self::stage::Stage;
