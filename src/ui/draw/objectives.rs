//! What each mode puts in the arena: flags and their bases, the hill, the ring.

use std::f32::consts::{FRAC_PI_2, TAU};

use egui::Color32;
use glam::Vec2;

use super::Pen;
use super::mesh::MeshBuilder;
use crate::arena::modes::flags::{self, FlagState};
use crate::arena::modes::hill::{self, Holder};
use crate::arena::modes::survivor;
use crate::arena::{Mode, Team, Zone};
use crate::session::Frame;
use crate::ui::theme::{self, faded};

/// The next hill is shown for this long before the move.
const NOTICE: f64 = 6.0;

fn mode_of(frame: &Frame) -> Mode {
    if frame.world.round.is_warm_up { Mode::Ffa } else { frame.rules.terms.mode }
}

/// Where to look, with a colour and a word for each.
pub fn marks(frame: &Frame) -> Vec<(Vec2, Color32, &'static str)> {
    let rules = &frame.rules;
    let world = &frame.world;
    match mode_of(frame) {
        Mode::Flags => {
            let own = frame.team_of(frame.me);
            let word = |team| {
                if Some(team) == own {
                    "your flag"
                } else if team == Team::Blue {
                    "blue flag"
                } else {
                    "orange flag"
                }
            };
            Team::ALL.map(|team| (flags::place(&rules.arena, world, team), theme::team_colour(team), word(team))).into()
        }
        Mode::Hill => vec![(hill::zone(rules, &world.round, 0).centre, hill_colour(frame), "hill")],
        Mode::Survivor => vec![(world.round.bout.centre, theme::DANGER, "ring")],
        Mode::Ffa | Mode::Teams => Vec::new(),
    }
}

fn hill_colour(frame: &Frame) -> Color32 {
    match frame.world.round.holder {
        Holder::Nobody => theme::TEXT,
        Holder::Team(team) => theme::team_colour(team),
        Holder::Both => theme::WARNING,
    }
}

/// What lies under the players.
pub fn below(pen: &Pen, frame: &Frame) {
    let rules = &frame.rules;
    let round = &frame.world.round;
    match mode_of(frame) {
        Mode::Flags => {
            for team in Team::ALL {
                let base = flags::base(&rules.arena, team);
                let colour = theme::team_colour(team);
                MeshBuilder::draw(pen, |mesh| mesh.glow(base, 9.0, faded(colour, 0.3)));
                pen.dashed_ring(base, 2.6, 0.25, colour);
            }
        }
        Mode::Hill => {
            let Zone { centre, radius } = hill::zone(rules, round, 0);
            let colour = hill_colour(frame);
            let left = hill::moves_in(rules, round);
            pen.disc(centre, radius, faded(colour, 0.16));
            pen.ring(centre, radius, 0.12, faded(colour, 0.6));
            pen.arc(centre, radius, (-FRAC_PI_2, TAU * (left / hill::STAY) as f32), 0.4, colour);
            if left < NOTICE && rules.arena.hills.len() > 1 {
                let next = hill::zone(rules, round, 1);
                pen.dashed_ring(next.centre, next.radius, 0.22, faded(theme::TEXT, 0.7));
                pen.label(next.centre + Vec2::Y * 0.6, &format!("next in {:.0}", left.ceil()), theme::TEXT);
            }
        }
        _ => {}
    }
}

pub fn above(pen: &Pen, frame: &Frame) {
    match mode_of(frame) {
        Mode::Flags => Team::ALL.into_iter().for_each(|team| flag(pen, frame, team)),
        Mode::Survivor if frame.world.round.bout.began_at > 0 => ring(pen, frame),
        _ => {}
    }
}

fn flag(pen: &Pen, frame: &Frame, team: Team) {
    let round = &frame.world.round;
    let colour = theme::team_colour(team);
    let flag = round.flags[team as usize];
    let place = flags::place(&frame.rules.arena, &frame.world, team);
    let foot =
        if matches!(flag.state, FlagState::Carried(_)) { place + Vec2::new(0.9, -0.3) } else { place + Vec2::Y * 0.9 };
    let top = foot - Vec2::Y * 3.2;
    let wave = 0.18 * (7.0 * frame.now).sin() as f32;
    MeshBuilder::draw(pen, |mesh| mesh.glow(place, 4.0, faded(colour, 0.35)));
    pen.line(foot, top, 0.22, theme::TEXT);
    // A point for orange and a square for blue, as on their players.
    let cloth: &[[f32; 2]] = match team {
        Team::Orange => &[[0.0, 0.0], [2.5, 0.85], [0.0, 1.7]],
        Team::Blue => &[[0.0, 0.0], [2.0, 0.0], [2.0, 1.5], [0.0, 1.5]],
    };
    pen.polygon(&Vec::from_iter(cloth.iter().map(|&[x, y]| top + Vec2::new(x, y + wave * x / 2.0))), colour);
    if flag.state == FlagState::Dropped {
        let lain = frame.rules.tick_rate.seconds(round.elapsed.saturating_sub(flag.since).into());
        pen.arc(place, 2.0, (-FRAC_PI_2, TAU * (1.0 - lain / flags::RETURN_TIME).max(0.0) as f32), 0.2, colour);
    }
}

fn ring(pen: &Pen, frame: &Frame) {
    const SIDES: u8 = 72;
    let Zone { centre, radius } = survivor::ring(&frame.rules, &frame.world.round, 0.0);
    let rim = |side: u8, radius: f32| centre + Vec2::from_angle(TAU * f32::from(side) / f32::from(SIDES)) * radius;
    let hot = faded(theme::DANGER, 0.45);
    let burnt = faded(theme::DANGER, 0.17);
    let far = 2.0 * frame.rules.arena.size.length();
    let inside = pen.within(frame.rules.arena.size);
    MeshBuilder::draw(&inside, |mesh| {
        for side in 0..SIDES {
            for ((near, from), (out, to)) in
                [((radius, hot), (radius + 3.0, burnt)), ((radius + 3.0, burnt), (far, burnt))]
            {
                mesh.shaded([
                    (rim(side, near), from),
                    (rim(side + 1, near), from),
                    (rim(side + 1, out), to),
                    (rim(side, out), to),
                ]);
            }
        }
    });
    inside.ring(centre, radius, 0.3, theme::DANGER);
}
