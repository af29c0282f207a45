//! Everything that changes during a round, but for the [scores](super::Scores).
//!
//! There are no events: a shot, a hit or a death is a field that has changed, so a lost snapshot loses none of them.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Tick, TickRate};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::modes::flags::Flag;
use super::modes::hill::Holder;
use super::modes::survivor::Bout;
use super::tuning::SHIELD_TIME;
use super::{Angle, Steer};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub tick: Tick,
    /// In the order in which they joined.
    pub players: Vec<Player>,
    pub rockets: Vec<Rocket>,
    /// One for each of the arena's pickups.
    pub pickups: Vec<PickupState>,
    pub round: Round,
    #[serde(skip)]
    pub host_only: HostOnly,
}

/// What decides who is sent what. It is never sent itself.
#[derive(Debug, Clone, Default)]
pub struct HostOnly {
    /// Each who is watching somebody of their choice, and whom.
    pub follows: Vec<(PlayerId, PlayerId)>,
    /// In fog: those whom the other team sees, in order.
    pub spotted: Vec<PlayerId>,
}

/// Two worlds are the same to a guest whatever this holds.
impl PartialEq for HostOnly {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl World {
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.players.iter().find(|player| player.id == id)
    }

    pub fn player_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.players.iter_mut().find(|player| player.id == id)
    }

    /// [`World::player`], quicker when the caller knows the place that they had in a similar world.
    pub fn player_near(&self, place: usize, id: PlayerId) -> Option<&Player> {
        self.players.get(place).filter(|player| player.id == id).or_else(|| self.player(id))
    }

    pub fn living(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| player.is_alive())
    }

    pub fn positions(&self) -> Positions {
        self.living().map(|player| (player.id, player.position)).collect()
    }
}

/// Where each of the living is.
pub type Positions = Vec<(PlayerId, Vec2)>;

pub fn position_in(positions: &Positions, id: PlayerId) -> Option<Vec2> {
    positions.iter().find(|(other, _)| *other == id).map(|&(_, position)| position)
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub id: PlayerId,
    pub team: Option<Team>,
    pub position: Vec2,
    pub velocity: Vec2,
    pub steer: Steer,
    /// For looks alone. A shot carries its own, finer angle.
    pub aim: Angle,
    pub health: u8,
    /// What they have picked up. The beam needs no `ammo`, and is always there as well.
    pub carried: Weapon,
    pub ammo: u8,
    pub shot: Shot,
    pub dashed_at: Tick,
    /// Tells one life from the next, so that nobody is blended or shot across a respawn.
    pub spawned_at: Tick,
    pub died_at: Tick,
    /// Into a pit, by a pad, and through a teleporter.
    pub fell_at: Tick,
    pub thrown_at: Tick,
    pub warped_at: Tick,
    pub hurt_by: PlayerId,
    /// Wraps. Each step is one confirmed hit on somebody else.
    pub hits: u8,
}

impl Player {
    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub fn die(&mut self, killer: PlayerId, tick: Tick) {
        *self = Self { health: 0, hurt_by: killer, died_at: tick, velocity: Vec2::ZERO, ..*self };
    }

    /// Whether they can run, dash and fire.
    pub fn is_on_their_feet(&self) -> bool {
        self.is_alive() && !self.is_falling()
    }

    /// A player who respawns or teleports is a new body, and does not slide there.
    pub fn body_id(&self) -> (PlayerId, i64) {
        (self.id, self.spawned_at.max(self.warped_at).0)
    }

    pub fn is_enemy_of(&self, other: &Self) -> bool {
        self.id != other.id && (self.team.is_none() || self.team != other.team)
    }

    pub fn is_shielded(&self, tick: Tick, rate: TickRate) -> bool {
        self.shot.tick <= self.spawned_at && tick - self.spawned_at < rate.ticks(SHIELD_TIME)
    }
}

/// A player's latest shot, as exactly as others need to draw it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub tick: Tick,
    pub weapon: Weapon,
    pub angle: Angle,
    /// How far away it hit a player, or 0.
    pub reach: u8,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
pub enum Weapon {
    #[default]
    Beam,
    Scatter,
    Rocket,
    Rail,
    Grenade,
}

impl Weapon {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Team {
    Orange,
    Blue,
}

impl Team {
    pub const ALL: [Self; 2] = [Self::Orange, Self::Blue];

    pub fn name(self) -> &'static str {
        ["orange", "blue"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Orange", "Blue"][self as usize]
    }

    pub fn other(self) -> Self {
        Self::ALL[1 - self as usize]
    }
}

/// Or a grenade. Its place follows from its launch, so it costs nothing to send while it flies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Rocket {
    pub owner: PlayerId,
    pub weapon: Weapon,
    pub fired_at: Tick,
    pub origin: Vec2,
    pub angle: Angle,
    /// Where it went off. It lingers a moment after that, so that everybody sees the blast.
    pub burst: Option<Vec2>,
}

/// When a pickup was last taken, and by whom.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct PickupState {
    pub at: Tick,
    pub by: PlayerId,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// Ticks played. An empty server plays one a second.
    pub elapsed: u32,
    /// Ticks since the round ended. 0 while it is on.
    pub over_for: u32,
    pub team_scores: [u16; 2],
    /// Whom spectators follow.
    pub leader: PlayerId,
    /// The most who have played at once, which a default score limit goes by.
    pub crowd: u8,
    /// Nothing counts yet, and the mode's own rules are off.
    pub is_warm_up: bool,
    /// When the warm-up ends, on its own clock. 0 until all are ready.
    pub starts_at: u32,
    pub is_paused: bool,
    /// Each of these is for one mode.
    pub flags: [Flag; 2],
    pub holder: Holder,
    pub bout: Bout,
}

impl Round {
    pub fn is_over(&self) -> bool {
        self.over_for > 0
    }

    /// Whether what happens counts.
    pub fn is_live(&self) -> bool {
        !self.is_over() && !self.is_warm_up
    }

    pub fn score_for(&mut self, team: Team) {
        let score = &mut self.team_scores[team as usize];
        *score = score.saturating_add(1);
    }

    /// For another host to go on with. The players come back one by one, so a bout begins again.
    pub fn handed_over(mut self) -> Self {
        for flag in &mut self.flags {
            flag.let_go(self.elapsed);
        }
        Self { is_paused: false, starts_at: 0, bout: Bout::default(), ..self }
    }
}
