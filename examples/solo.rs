//! The ball game for one player: `cargo run --example solo`. `online.rs` is the same game on a network.

#[path = "ball/rules.rs"]
mod rules;
#[path = "ball/screen.rs"]
mod screen;

use std::time::{Duration, Instant};

use rules::{TICKS_A_SECOND, World};

const ME: u16 = 1;
const RIVAL: u16 = 2;

fn main() -> anyhow::Result<()> {
    let (mut screen, mut world, mut next_tick) = (screen::Screen::open()?, World::default(), Instant::now());
    world.add_ball(ME);
    world.add_ball(RIVAL);

    while let Some((push, clicks)) = screen.read() {
        for click in clicks {
            if world.is_tag(ME, click) {
                world.score(ME);
            }
        }
        while next_tick <= Instant::now() {
            next_tick += Duration::from_secs(1) / TICKS_A_SECOND.into();
            world.steer(ME, push);
            if fastrand::u8(..30) == 0 {
                world.steer(RIVAL, [fastrand::i8(-1..=1), fastrand::i8(-1..=1)]);
            }
            world.step();
        }
        screen.draw(&world, ME)?;
    }
    Ok(())
}
