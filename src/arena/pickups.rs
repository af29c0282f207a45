//! Health and weapons that lie about the arena. Taking one is part of the shared step, so it is predicted.

use hindsight_netcode::{Tick, TickRate};

use super::tuning::{HEALTH_PICKUP, MAX_HEALTH, PICKUP_REACH, PICKUP_RETURN};
use super::{Item, PickupState, Player, Rules, World};

impl PickupState {
    pub fn is_back(self, tick: Tick, rate: TickRate) -> bool {
        tick - self.at >= rate.ticks(PICKUP_RETURN)
    }
}

impl Item {
    pub fn is_of_use_to(self, player: &Player) -> bool {
        match self {
            Self::Health => player.health < MAX_HEALTH,
            Self::Weapon(weapon) => player.carried != weapon || player.ammo < weapon.stats().ammo,
        }
    }
}

pub fn step(rules: &Rules, world: &mut World) {
    for (pickup, taken) in rules.arena.pickups.iter().zip(&mut world.pickups) {
        if !taken.is_back(world.tick, rules.tick_rate) {
            continue;
        }
        let is_near = |player: &Player| player.position.distance_squared(pickup.position) < PICKUP_REACH * PICKUP_REACH;
        let mut players = world.players.iter_mut();
        if let Some(player) = players.find(|p| is_near(p) && p.is_alive() && pickup.item.is_of_use_to(p)) {
            match pickup.item {
                Item::Health => player.health = (player.health + HEALTH_PICKUP).min(MAX_HEALTH),
                Item::Weapon(weapon) => {
                    player.carried = weapon;
                    player.ammo = weapon.stats().ammo;
                }
            }
            *taken = PickupState { at: world.tick, by: player.id };
        }
    }
}
