//! The built-in maps, in long matches of bots.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{IVec2, Vec2};
use hindsight::arena::sight::Area;
use hindsight::arena::{Arena, Item, Layout, Mode, Player, Shape, World};
use hindsight::lab::sim::Sim;
use hindsight::maps;

use crate::common::*;

fn bots_on(arena: &Arc<Arena>, bots: u8, mode: Mode) -> Sim {
    let mut config = config();
    config.rules.arena = arena.clone();
    config.rules.terms.mode = mode;
    config.setup.bots = bots;
    config.setup.max_players = bots;
    Sim::new(config)
}

#[test]
fn eight_maps_with_colours_of_their_own_cover_every_size_of_match() {
    let all = maps::rotation();
    assert_eq!(BTreeSet::from_iter(all.iter().map(|arena| arena.palette.floor)).len(), 8);
    assert!((2..=32).all(|players| maps::next(None, Mode::Ffa, players)[0].misfit(players) == 0));
    assert!(all.iter().filter(|arena| arena.misfit(6) == 0).count() >= 4);
    assert!(all.iter().filter(|arena| arena.flag_bases.is_some()).count() >= 3);
    for (name, tiles) in [("duel", [32.0, 18.0]), ("arcade", [48.0, 27.0]), ("citadel", [80.0, 48.0])] {
        assert_eq!(maps::built_in(name).size, 2.0 * Vec2::from(tiles));
    }
    let open = maps::load("OPEN").unwrap();
    assert!(open.walls.is_empty() && open.pits.is_empty() && open.pickups.is_empty());
}

#[test]
fn the_rotation_goes_through_all_that_suit_the_players_and_no_other() {
    let played = std::iter::successors(Some(maps::first(Mode::Ffa, 6)), |last| {
        Some(maps::next(Some(last), Mode::Ffa, 6).remove(0))
    });
    let names = BTreeSet::from_iter(played.take(10).map(|arena| arena.name.clone()));
    assert_eq!(Vec::from_iter(names), ["arcade", "chasm", "orbit", "portals", "prism"]);
}

#[test]
fn every_place_has_room_can_be_walked_to_and_no_spawn_is_in_a_corner_of_the_screen() {
    for arena in maps::rotation() {
        let spawns = Vec::from_iter(arena.spawns.iter().map(|spawn| spawn.position));
        let name = &arena.name;
        let places = spawns.iter().copied().chain(arena.pickups.iter().map(|pickup| pickup.position));
        let places = places.chain(arena.hills.iter().map(|hill| hill.centre));
        for place in places.chain(arena.pads.iter().map(|pad| pad.landing())) {
            assert!(arena.has_room_at(place) && arena.pit_near(place).is_none(), "{name}: {}", place / 2.0);
            assert!(arena.paths().any_route(&arena, spawns[0], place).is_some(), "{name}: {}", place / 2.0);
        }
        // The kill feed, the chat and the minimap are there.
        let corner = arena.size.min(Vec2::new(96.0, 54.0)) * Vec2::new(0.2, 0.22);
        assert!(spawns.iter().all(|&spawn| spawn.min(arena.size - spawn).cmpgt(corner).any()), "{name}");
        assert!(Item::all().all(|item| arena.pickups.iter().any(|pickup| pickup.item == item)), "{name}");
    }
}

fn is_seen(arena: &Arena, world: &World, player: &Player, spot: Vec2) -> bool {
    let mut enemies = world.living().filter(|other| other.is_enemy_of(player)).map(|enemy| enemy.position);
    enemies.any(|eye| {
        eye.distance(spot) < 5.0 || (Area::screen(arena.size, eye).contains(spot) && !arena.hides(spot, eye))
    })
}

#[test]
fn nobody_is_stuck_few_fall_unaided_and_nobody_spawns_in_sight_while_a_spawn_is_hidden() {
    for arena in maps::rotation() {
        let mut sim = bots_on(&arena, arena.suits[0].midpoint(arena.suits[1]), Mode::Ffa);
        let mut anchors = BTreeMap::new();
        let mut spawns = 0;
        for _ in 0..180 * 120 {
            sim.run(1.0 / 120.0);
            let world = sim.host.world();
            for player in world.living() {
                let (anchor, since) = anchors.entry(player.id).or_insert((player.position, sim.now));
                if anchor.distance(player.position) > 5.0 || player.shot.tick == world.tick {
                    *anchor = player.position;
                    *since = sim.now;
                }
                assert!(sim.now - *since < 8.0, "{}: stuck at tile {}", arena.name, player.position / 2.0);
            }
            let mut newborn = world.living().filter(|player| player.spawned_at == world.tick);
            if let (Some(player), None) = (newborn.next(), newborn.next()) {
                let are_all_seen = || arena.spawns.iter().all(|spawn| is_seen(&arena, world, player, spawn.position));
                assert!(!is_seen(&arena, world, player, player.position) || are_all_seen(), "{}", arena.name);
                spawns += 1;
            }
        }
        let scores = sim.host.scores().0.values();
        let (kills, deaths) =
            scores.fold((0, 0), |(kills, deaths), score| (kills + score.kills, deaths + score.deaths));
        println!("{}: {kills} kills, {} falls with nobody to blame", arena.name, deaths - kills);
        assert!(spawns > 5 && 10 * (deaths - kills) <= deaths, "{}", arena.name);
    }
}

#[test]
fn no_side_of_a_team_map_gets_over_sixty_percent() {
    for arena in maps::rotation().iter().filter(|arena| arena.flag_bases.is_some()) {
        let mut orange = 0.0;
        let mut blue = 0.0;
        let mut sim = bots_on(arena, arena.suits[0].midpoint(arena.suits[1]).next_multiple_of(2), Mode::Teams);
        for _ in 0..10 {
            sim.run(120.0);
            orange += f32::from(sim.host.world().round.team_scores[0]);
            blue += f32::from(sim.host.world().round.team_scores[1]);
            sim.host.restart();
        }
        println!("{}: {orange} to {blue}", arena.name);
        assert!(orange + blue > 200.0 && orange.max(blue) <= 0.6 * (orange + blue), "{}", arena.name);
    }
}

/// Of the largest size, with one way between any two of its rooms.
fn maze() -> Layout {
    const ROOMS: i32 = 128;
    let mut dice = fastrand::Rng::with_seed(1);
    let mut path = vec![IVec2::ZERO];
    let mut doors = BTreeSet::new();
    let mut seen = BTreeSet::from([[0, 0]]);
    while let Some(&room) = path.last() {
        let beside = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| room + step).into_iter();
        let is_new =
            |next: &IVec2| next.min_element() >= 0 && next.max_element() < ROOMS && !seen.contains(&next.to_array());
        match dice.choice(Vec::from_iter(beside.filter(is_new))) {
            Some(next) => {
                seen.insert(next.to_array());
                doors.insert((room + next).to_array());
                path.push(next);
            }
            None => drop(path.pop()),
        }
    }
    let mut layout = Layout { size: Vec2::splat(2048.0), ..Layout::default() };
    for (room, step) in seen.iter().flat_map(|&room| [IVec2::X, IVec2::Y].map(|step| (IVec2::from(room), step))) {
        let max = (room + 1).as_vec2() * 16.0;
        if !doors.contains(&(2 * room + step).to_array()) {
            layout.walls.push(Shape::Box { min: max - 2.0 - 16.0 * (1 - step).as_vec2(), max });
        }
    }
    layout.spawns = (0..16).map(|place| (IVec2::new(place % 4, place / 4).as_vec2() * 512.0 + 263.0).into()).collect();
    layout
}

#[test]
fn in_the_largest_maze_no_bot_paces_one_spot() {
    let mut sim = bots_on(&Arc::new(maze().try_into().unwrap()), 16, Mode::Ffa);
    let mut visited = BTreeMap::<_, BTreeSet<_>>::new();
    for _ in 0..600 {
        sim.run(0.2);
        for player in sim.host.world().living() {
            visited.entry(player.id).or_default().insert((player.position / 16.0).as_ivec2().to_array());
        }
    }
    // Two minutes' run is 150 rooms.
    let rooms = Vec::from_iter(visited.values().map(BTreeSet::len));
    assert!(rooms.len() == 16 && rooms.iter().all(|&count| count > 100), "{rooms:?}");
}
