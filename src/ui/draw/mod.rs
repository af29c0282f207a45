//! Draws a frame's world. The match, the kill cam and the lab all draw through this.

mod corrections;
pub mod fixtures;
mod fog;
pub mod ground;
mod marks;
pub mod mesh;
mod names;
pub mod objectives;
mod particles;
mod pen;
pub mod player;
mod skin;
mod stage;
pub mod tiles;
pub mod weapons;

pub use self::corrections::Corrections;
pub use self::pen::Pen;
pub use self::skin::Skin;
pub use self::stage::Stage;
