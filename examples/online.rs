//! `solo.rs` on a network: `cargo run --example online -- host [PORT]`, then `-- join ADDRESS [LAG_MS]`.

#[path = "ball/rules.rs"]
mod rules;
#[path = "ball/screen.rs"]
mod screen;

use std::sync::mpsc;

use anyhow::{Error, Result, bail};
use glam::Vec2;
use hindsight::netcode::server::{Config, Server};
use hindsight::netcode::{Command, Game, PlayerId, Snapshot, Tick, TickRate};
use hindsight::online::{Guest, Host, HostEvent};
use hindsight::runtime::{DEFAULT_PORT, Running, address::Address, clock};
use hindsight::transport::{Dialer, Link, Listener, Protocol, Socket};
use hindsight::wire::{self, Malformed};
use rules::{Push, TICKS_A_SECOND, World};

const PROTOCOL: Protocol = Protocol { game: *b"ballgame", version: 1 };

/// Step 1: tell the netcode how the game steps, blends and travels.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Balls;

impl Game for Balls {
    type World = World;
    type Input = Push;
    type Press = Vec2;
    const SNAP_DISTANCE: f32 = 100.0;

    fn tick_rate(&self) -> TickRate {
        TICKS_A_SECOND.try_into().expect("it is from 20 to 240")
    }
    fn steer(&self, world: &mut World, player: PlayerId, push: Option<Push>) {
        world.steer(player.0, push.unwrap_or_default());
    }
    fn press(&self, _: &mut World, _: PlayerId, _: Vec2, _: Tick) -> bool {
        true
    }
    fn step(&self, world: &mut World, _: Tick) {
        world.step();
    }
    fn position(world: &World, player: PlayerId) -> Option<Vec2> {
        world.balls.iter().find(|ball| ball.id == player.0).map(|ball| ball.position)
    }
    fn blend(&self, from: &World, to: &World, share: f32) -> World {
        let mut world = from.clone();
        for ball in &mut world.balls {
            ball.position = ball.position.lerp(Self::position(to, PlayerId(ball.id)).unwrap_or(ball.position), share);
        }
        world
    }
    fn encode(&self, world: &World, _: &Snapshot<Self>) -> Vec<u8> {
        wire::encode(world)
    }
    fn decode(&self, bytes: &[u8], _: &Snapshot<Self>) -> Result<World, Malformed> {
        wire::decode(bytes)
    }
}

/// Step 2: the world moves to a server, which judges each click against what the clicker saw.
fn host(port: u16) -> Result<Running<Host<Balls>>> {
    let server = Server::new(Balls, World::default(), Config::default(), clock::now());
    let host = Host::new(server, Listener::new(PROTOCOL, "", 16));
    Ok(Running::spawn(host, Socket::bind(None, port)?, |host, now| {
        while let Some((player, event)) = host.poll_event() {
            match event {
                HostEvent::Knocked { .. } => host.admit(player, now),
                HostEvent::Joined => host.server.world_mut().add_ball(player.0),
                HostEvent::Left(_) => host.server.world_mut().balls.retain(|ball| ball.id != player.0),
                HostEvent::Note(_) => {}
            }
        }
        while host.is_tick_due(now) {
            host.tick(now, Vec::new(), |world, clicks, history| {
                let tags =
                    clicks.iter().filter(|c| history.seen(c).is_some_and(|seen| seen.is_tag(c.player.0, c.press)));
                tags.for_each(|tag| world.score(tag.player.0));
            });
        }
    }))
}

/// Step 3: the window sends commands instead of stepping, and draws a picture instead of the world.
fn play(address: &str, lag_ms: f64) -> Result<()> {
    let hosts = address.parse::<Address>().map_err(Error::msg)?.resolve()?;
    let (socket, mut dialer) = (Socket::towards(&hosts)?, Dialer::new(PROTOCOL, hosts, "", Vec::new()));
    dialer.set_link(Link::new(lag_ms, 0.0, 0.0));
    let ((commands, from_window), mut input) = (mpsc::channel::<Command<Balls>>(), Push::default());
    let client = Running::spawn(Guest::<Balls>::new(dialer), socket, move |guest, now| {
        while guest.poll_event().is_some() {}
        while guest.is_tick_due(now) {
            let presses = from_window.try_iter().inspect(|new| input = new.input).flat_map(|new| new.presses).collect();
            guest.play(Command { input, presses }, now);
        }
    });

    let (mut screen, mut on_screen) = (screen::Screen::open()?, None);
    while let Some((input, clicks)) = screen.read() {
        commands.send(Command { input, presses: clicks.into_iter().map(|click| (click, on_screen)).collect() })?;
        let (picture, ended) = client.with(|guest, now| (guest.picture(now), guest.dialer.ended()));
        ended.map_or(Ok(()), Err)?;
        let (mut world, me) = picture.as_ref().map(|picture| (picture.world.clone(), picture.me.0)).unwrap_or_default();
        if let Some((picture, ball)) = picture.zip(world.ball(me)) {
            (ball.position, on_screen) = (picture.own_position.unwrap_or(ball.position), Some(picture.view));
        }
        screen.draw(&world, me)?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let args = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["host", ref port @ ..] => {
            let port = port.first().map_or(Ok(DEFAULT_PORT), |port| port.parse())?;
            let _server = host(port)?;
            play(&format!("127.0.0.1:{port}"), 0.0)
        }
        ["join", address, ref lag @ ..] => play(address, lag.first().map_or(Ok(0.0), |lag| lag.parse())?),
        _ => bail!("say `host [PORT]`, or `join ADDRESS [LAG_MS]`"),
    }
}
