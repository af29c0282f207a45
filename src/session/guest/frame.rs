//! The one plain view that a client yields each frame. The window, the trace and the lab read nothing else.

use std::sync::Arc;

use glam::Vec2;

use super::{Effect, KillCam};
use crate::Seconds;
use crate::game::{Angle, Player, Rules, Weapon, World};
use crate::netcode::client::clock::Timing;
use crate::netcode::client::{Switches, View};
use crate::netcode::{PlayerId, Tick};
use crate::session::{Roster, Setup};
use crate::transport::{Link, Traffic};

#[derive(Clone)]
pub struct Frame {
    pub number: u64,
    /// On the client's own clock.
    pub now: Seconds,
    pub rules: Rules,
    pub setup: Setup,
    pub roster: Arc<Roster>,
    pub me: PlayerId,
    /// Exactly what to draw: the local player as predicted, and everybody else as interpolated.
    pub world: World,
    pub view: View,
    /// The tick that the local player is living in, for their cooldowns.
    pub own_tick: Tick,
    pub weapon: Weapon,
    pub rockets: Vec<DrawnRocket>,
    /// Where the newest snapshot has everybody.
    pub ghosts: Vec<(PlayerId, Vec2)>,
    pub effects: Vec<Effect>,
    /// While the local player is dead.
    pub kill_cam: Option<Arc<KillCam>>,
    pub switches: Switches,
    pub net: NetStats,
}

impl Frame {
    /// `None` while watching.
    pub fn own(&self) -> Option<&Player> {
        self.world.player(self.me)
    }

    /// Where a player is drawn, if they are.
    pub fn position(&self, id: PlayerId) -> Option<Vec2> {
        self.world.player(id).filter(|player| player.is_alive()).map(|player| player.position)
    }

    pub fn name(&self, id: PlayerId) -> &str {
        self.roster.get(&id).map_or("", |member| &member.name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DrawnRocket {
    pub owner: PlayerId,
    pub position: Vec2,
    pub angle: Angle,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct NetStats {
    pub timing: Timing,
    pub traffic: Traffic,
    pub interpolation_delay: Seconds,
    pub unacknowledged_inputs: usize,
    pub corrections: u64,
    /// How long the host has been silent.
    pub silence: Seconds,
    pub link: Link,
}
