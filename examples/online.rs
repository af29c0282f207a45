//! `solo.rs` on a network: `cargo run --example online -- host [PORT]`, then `-- join ADDRESS [LAG_MS]`.

#[path = "ball/rules.rs"]
mod rules;
#[path = "ball/screen.rs"]
mod screen;

use anyhow::{Result, bail};
use glam::Vec2;
use hindsight_netcode::{Action, Body, Endpoint, Game, Guest, History, Host, Link, PlayerId, Tick, TickRate};
use rules::{Push, TICKS_A_SECOND, World};

const PORT: &str = "27600";

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Balls;

/// Step 1: tell the netcode about the game.
impl Game for Balls {
    type World = World;
    type Input = Push;
    /// A click.
    type Press = Vec2;
    type Event = ();
    type Message = ();
    const NAME: &str = "ballgame";
    const TELEPORT: f32 = 100.0;

    fn tick_rate(&self) -> TickRate {
        TickRate::new(TICKS_A_SECOND)
    }
    fn is_legal(push: Push) -> bool {
        push.iter().all(|part| (-1..=1).contains(part))
    }
    fn join(&self, world: &mut World, player: PlayerId) {
        world.add_ball(player.0);
    }
    fn leave(&self, world: &mut World, player: PlayerId) {
        world.balls.retain(|ball| ball.id != player.0);
    }
    fn steer(&self, world: &mut World, player: PlayerId, push: Push) {
        world.steer(player.0, push);
    }
    fn step(&self, world: &mut World, _: Tick, _: &mut Vec<()>) {
        world.step();
    }
    /// Each click is judged against what its player saw. That is lag compensation.
    fn judge(&self, world: &mut World, clicks: &[Action<Self>], history: &History<Self>, _: &mut Vec<()>) {
        for click in clicks {
            if history.seen(click).is_some_and(|seen| seen.is_tag(click.player.0, click.press)) {
                world.score(click.player.0);
            }
        }
    }
    fn bodies(world: &mut World) -> Vec<Body<'_>> {
        world.balls.iter_mut().map(|ball| Body::new(ball.id, ball.position.as_mut())).collect()
    }
    fn take_predicted(drawn: &mut World, predicted: &World, me: PlayerId) {
        if let (Some(drawn), Some(own)) = (drawn.ball(me.0), predicted.balls.iter().find(|ball| ball.id == me.0)) {
            *drawn = *own;
        }
    }
}

/// Step 2: the window hands over its input instead of stepping, and draws a picture instead of the world.
fn play(address: &str, lag_ms: f64) -> Result<()> {
    let mut guest = Guest::<Balls>::new().connect(address)?;
    guest.set_link(Link::new(lag_ms, 0.0, 0.0));
    let mut screen = screen::Screen::open()?;
    while let Some((push, clicks)) = screen.read() {
        guest.set_input(push)?;
        for click in clicks {
            guest.press(click)?;
        }
        guest.update()?;
        if let Some(picture) = guest.picture() {
            screen.draw(&picture.world, picture.me.0)?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let args = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(args.iter().map(String::as_str))[..] {
        // Step 3: the world moves to a host, which its own player joins like anybody else.
        ["host", ref port @ ..] => {
            let address = format!("0.0.0.0:{}", port.first().unwrap_or(&PORT));
            let _host = Host::start(Balls, World::default(), &address)?;
            play(&address, 0.0)
        }
        ["join", address, ref lag @ ..] => {
            let address = if address.contains(':') { address.to_owned() } else { format!("{address}:{PORT}") };
            play(&address, lag.first().map_or(Ok(0.0), |lag| lag.parse())?)
        }
        _ => bail!("say `host [PORT]`, or `join ADDRESS [LAG_MS]`"),
    }
}
