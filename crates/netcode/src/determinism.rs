//! Finds out whether a game's step is a pure function of its world, and where it is not.

use std::collections::BTreeMap;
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
    let differs = |field: &str, first: &str, second: &str| Divergence {
        tick,
        field: field.to_owned(),
        first: first.to_owned(),
        second: second.to_owned(),
    };
    let as_received = |world: &G::World| wire::decode::<G::World>(&wire::try_encode("", world).ok()?).ok();
    let mut ends = match as_received(world) {
        Some(received) => [world.clone(), received],
        None => return Some(differs("the world", "whole", "unreadable for bincode")),
    };
    for end in &mut ends {
        advance(game, end, tick, &mut commands.clone());
    }
    let [first, second] = ends.each_ref().map(|end| wire::try_encode("", end).ok());
    if first == second {
        return None;
    }
    // By their paths, since two hash maps with the same entries are in different orders.
    let [first, second] = [as_received(&ends[0])?, as_received(&ends[1])?].map(|end| fields(&format!("{end:#?}")));
    let [on_host, on_guest] = [&first, &second].map(|fields| BTreeMap::from_iter(fields.iter().cloned()));
    let (field, _) = first.iter().chain(&second).find(|(field, _)| on_host.get(field) != on_guest.get(field))?;
    let [first, second] = [&on_host, &on_guest].map(|fields| fields.get(field).map_or("missing", String::as_str));
    Some(differs(field, first, second))
}

/// One level of a field's path.
struct Level {
    name: String,
    index: usize,
    /// Whether what is in it stands in braces, and so in no order.
    has_braces: bool,
}

/// Each line of `{:#?}` as the path of its field, and its value. The indentation gives the nesting.
fn fields(printed: &str) -> Vec<(String, String)> {
    let mut path: Vec<Level> = Vec::new();
    let mut fields = Vec::new();
    for line in printed.lines() {
        let text = line.trim().trim_end_matches(',');
        if text.starts_with([']', '}', ')']) {
            continue;
        }
        let depth = (line.len() - line.trim_start().len()) / 4;
        let index = path.get(depth).map_or(0, |before| before.index + 1);
        path.truncate(depth);
        let (name, value) = match (text.split_once(": "), path.last()) {
            (_, None) => (String::new(), text),
            (Some((name, value)), _) => (format!(".{name}"), value),
            (None, Some(set)) if set.has_braces => (format!(".{text}"), "there"),
            (None, Some(_)) => (format!("[{index}]"), text),
        };
        path.push(Level { name, index, has_braces: text.ends_with('{') });
        fields.push((join(&path), value.to_owned()));
    }
    fields
}

fn join(path: &[Level]) -> String {
    String::from_iter(path.iter().map(|level| level.name.as_str())).trim_start_matches('.').to_owned()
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
