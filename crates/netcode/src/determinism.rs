//! Finds out whether a game's step is a pure function of its world, and where it is not.

use std::fmt::Debug;

use crate::command::{Commands, advance};
use crate::{Game, Tick, wire};

/// Two runs of one tick that ended differently.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("tick {} is not deterministic: `{field}` was {first} on the host, and {second} on a guest", .tick.0)]
pub struct Divergence {
    pub tick: Tick,
    /// Such as `cars[1].heading`.
    pub field: String,
    pub first: String,
    pub second: String,
}

pub(crate) type Check<G> = fn(&G, &<G as Game>::World, Tick, &Commands<G>) -> Option<Divergence>;

/// Runs a tick on the world itself, and again on the world as a guest would receive it.
pub(crate) fn check<G: Game<World: Debug>>(
    game: &G,
    world: &G::World,
    tick: Tick,
    commands: &Commands<G>,
) -> Option<Divergence> {
    let as_received = |world: &G::World| wire::decode::<G::World>(&wire::encode(world)).ok();
    let mut ends = [world.clone(), as_received(world)?];
    for end in &mut ends {
        advance(game, end, tick, &mut commands.clone());
    }
    if wire::encode(&ends[0]) == wire::encode(&ends[1]) {
        return None;
    }
    let [first, second] = [as_received(&ends[0])?, as_received(&ends[1])?].map(|end| format!("{end:#?}"));
    let (first, second) = fields(&first).into_iter().zip(fields(&second)).find(|(first, second)| first != second)?;
    Some(Divergence { tick, field: first.0, first: first.1, second: second.1 })
}

/// Each line of `{:#?}` as the path of its field, and its value. The indentation gives the nesting.
fn fields(printed: &str) -> Vec<(String, String)> {
    let mut path: Vec<(String, usize)> = Vec::new();
    let lines = printed.lines().skip(1).map(|line| {
        let (text, depth) = (line.trim().trim_end_matches(','), (line.len() - line.trim_start().len()) / 4);
        if text.starts_with([']', '}', ')']) {
            path.truncate(depth);
            return (join(&path), "at its end".to_owned());
        }
        let index = path.get(depth.saturating_sub(1)).map_or(0, |(_, index)| index + 1);
        let (name, value) =
            text.split_once(": ").map_or((format!("[{index}]"), text), |(name, value)| (format!(".{name}"), value));
        path.truncate(depth.saturating_sub(1));
        path.push((name, index));
        (join(&path), value.to_owned())
    });
    lines.collect()
}

fn join(path: &[(String, usize)]) -> String {
    String::from_iter(path.iter().map(|(name, _)| name.as_str())).trim_start_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use crate::toy::*;

    #[test]
    fn a_pure_step_passes_and_one_that_rolls_dice_is_named_with_its_tick_and_field() {
        assert_eq!(two_guests(Toy, SLOW).check_determinism(2.0), Ok(()));

        let mut sim = two_guests(Toy, SLOW);
        sim.host.world_mut().runner(SECOND).is_drunk = true;
        let next_tick = sim.host.tick() + 1;
        let divergence = sim.check_determinism(2.0).unwrap_err();
        assert_eq!((divergence.tick, divergence.field.as_str()), (next_tick, "runners[1].x"));
    }
}
