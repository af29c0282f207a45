//! What people wait for: `cargo bench`. Every match is played by bots, from a fixed seed.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use glam::Vec2;
use hindsight::arena::{Arena, Bot, Layout, Mode, Pickup, ScoreLimit, Skill, Spawn, Terms};
use hindsight::lab::sim::Sim;
use hindsight::maps;
use hindsight::session::{LocalPlayer, MatchConfig};
use hindsight::ui::Display;
use hindsight::ui::chat_log::ChatLog;
use hindsight::ui::play::view::{MatchView, Surroundings};
use hindsight::ui::settings::Settings;
use hindsight_netcode::{Endpoint, HOST_ADDRESS, Link, Machine, wire};

const SCREEN: egui::Rect = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1280.0, 720.0));

fn bot_match(arena: Arc<Arena>, players: u8) -> Sim {
    let mut config = MatchConfig::new(arena, 1);
    config.setup.bots = players;
    config.setup.max_players = players;
    config.rules.terms.score_limit = ScoreLimit::NONE;
    config.rules.terms.time_limit = 0;
    let mut sim = Sim::new(config);
    sim.run(3.0);
    sim
}

/// The largest built-in map, five across and two down.
fn tenfold() -> Layout {
    let one = Layout::from((*maps::built_in("citadel")).clone());
    let mut all = Layout { size: one.size * Vec2::new(5.0, 2.0), ..Layout::default() };
    for shift in (0..10).map(|copy| one.size * Vec2::new((copy % 5) as f32, (copy / 5) as f32)) {
        all.walls.extend(one.walls.iter().map(|wall| wall.shifted(shift)));
        all.pits.extend(one.pits.iter().map(|pit| pit.shifted(shift)));
        all.spawns.extend(one.spawns.iter().map(|spawn| Spawn::from(spawn.position + shift)));
        all.pickups.extend(one.pickups.iter().map(|pickup| Pickup { position: pickup.position + shift, ..*pickup }));
    }
    all
}

/// With two pixels to a tile, so that a pixel is a world unit. Every wall is a box, and every pickup health.
fn to_tmx(layout: &Layout) -> String {
    let object = |class, at: Vec2, size: Vec2| {
        format!(r#"<object type="{class}" x="{}" y="{}" width="{}" height="{}"/>"#, at.x, at.y, size.x, size.y)
    };
    let walls = layout.walls.iter().map(|wall| wall.bounds()).map(|(min, max)| object("wall", min, max - min));
    let spawns = layout.spawns.iter().map(|spawn| object("spawn", spawn.position, Vec2::ZERO));
    let pickups = layout.pickups.iter().map(|pickup| object("health", pickup.position, Vec2::ZERO));
    let objects = String::from_iter(walls.chain(spawns).chain(pickups));
    let [width, height] = (layout.size / 2.0).to_array();
    let size = format!(r#"width="{width}" height="{height}" tilewidth="2" tileheight="2""#);
    format!(r#"<map version="1.10" orientation="orthogonal" {size}><objectgroup>{objects}</objectgroup></map>"#)
}

/// A match at a 300 ms round trip, with its client taken out so that only its work is timed.
struct Bench {
    sim: Sim,
    client: Machine<LocalPlayer>,
    view: MatchView,
    chat: ChatLog,
    settings: Settings,
}

impl Bench {
    fn new(players: u8) -> Self {
        let mut sim = bot_match(maps::built_in("arcade"), players);
        sim.join("Bench", Link::new(300.0, 0.0, 0.0));
        sim.guests[0].autopilot = Some(Bot::new(Skill::Normal, 1));
        sim.run(4.0);
        let client = sim.guests.remove(0);
        Self { sim, client, view: MatchView::default(), chat: ChatLog::new(), settings: Settings::default() }
    }

    /// Plays a sixtieth of a second on the host, and returns what it sends.
    fn run_host(&mut self) -> Vec<Vec<u8>> {
        self.sim.now += 1.0 / 60.0;
        let now = self.sim.now;
        let host = &mut self.sim.host;
        host.transport_mut().set_time(now);
        self.client.transport_mut().set_time(now);
        while let Some((_, datagram)) = self.client.transport_mut().poll_datagram() {
            host.transport_mut().handle_datagram(self.client.address, &datagram, now);
        }
        host.advance();
        host.reports.clear();
        std::iter::from_fn(|| host.transport_mut().poll_datagram()).map(|(_, datagram)| datagram).collect()
    }

    /// All that the client does for one frame. `paint` takes the arena and the HUD from there.
    fn timed_frame(&mut self, paint: impl FnOnce(&mut dyn FnMut(&mut egui::Ui))) -> Duration {
        let arrived = self.run_host();
        let began = Instant::now();
        for datagram in arrived {
            self.client.transport_mut().handle_datagram(HOST_ADDRESS, &datagram, self.sim.now);
        }
        let frame = self.client.draw().expect("the client is in the match");
        self.view.absorb(&frame, &mut self.chat, None);
        let around = Surroundings {
            settings: &self.settings,
            chat: &self.chat,
            hosting: None,
            pointer: Some(SCREEN.center()),
            aims_by_stick: false,
            wants_scores: false,
            is_chatting: false,
            is_in_menu: false,
        };
        paint(&mut |ui| {
            self.view.draw(ui, &frame, &around);
        });
        began.elapsed()
    }
}

/// Up to the triangles that SDL is handed.
fn frames(criterion: &mut Criterion) {
    for players in [16, 128] {
        let mut bench = Bench::new(players);
        let context = egui::Context::default();
        hindsight::ui::theme::apply(&context);
        let tessellate = |show: &mut dyn FnMut(&mut egui::Ui)| {
            let mut output = context.run_ui(egui::RawInput { screen_rect: Some(SCREEN), ..Default::default() }, show);
            output.textures_delta.clear();
            black_box(context.tessellate(std::mem::take(&mut output.shapes), 1.0));
        };
        criterion.bench_function(&format!("prepare a frame, {players} players"), |bencher| {
            bencher.iter_custom(|count| (0..count).map(|_| bench.timed_frame(tessellate)).sum());
        });
    }
}

/// The same, drawn in a real window.
fn window(criterion: &mut Criterion) {
    let mut display = match Display::open() {
        Ok(display) => display,
        Err(error) => return println!("No frames are drawn: {error}"),
    };
    display.apply(&Settings::default(), Some(1000));
    for players in [16, 128] {
        let mut bench = Bench::new(players);
        let mut draw = |show: &mut dyn FnMut(&mut egui::Ui)| {
            display.draw(show).unwrap();
        };
        criterion.bench_function(&format!("draw a frame, {players} players"), |bencher| {
            bencher.iter_custom(|count| (0..count).map(|_| bench.timed_frame(&mut draw)).sum());
        });
    }
}

/// Also with people, since it is for them that the server works out who can be seen.
fn fog(criterion: &mut Criterion) {
    for (mode, people) in [(Mode::Ffa, 0), (Mode::Teams, 0), (Mode::Ffa, 16), (Mode::Teams, 16)] {
        let mut sim = bot_match(maps::built_in("citadel"), 128);
        let terms = Terms { mode, fog: true, ..sim.host.rules().terms };
        sim.host.set_terms(terms);
        for person in 0..people {
            sim.join("", Link::FAR);
            sim.guests[person].fps = 1.0;
        }
        sim.run(8.0);
        criterion.bench_function(&format!("tick, 128 in fog, {mode:?}, {people} people"), |bencher| {
            bencher.iter_custom(|count| (0..count).map(|_| timed_tick(&mut sim)).sum());
        });
    }
}

/// The host's share of the work is done first, so that the guests' is not timed.
fn timed_tick(sim: &mut Sim) -> Duration {
    let next = sim.now + 1.0 / 120.0;
    sim.host.transport_mut().set_time(next);
    let began = Instant::now();
    sim.host.advance();
    let took = began.elapsed();
    sim.run(1.0 / 120.0);
    sim.host.reports.clear();
    took
}

fn map_sizes(criterion: &mut Criterion) {
    let citadel = Layout::from((*maps::built_in("citadel")).clone());
    for (name, layout) in [("citadel", citadel), ("ten citadels", tenfold())] {
        let arena = Arc::new(Arena::try_from(layout.clone()).unwrap());
        let sent = wire::encode(&layout);
        println!("{name} is {} bytes on the wire", sent.len());
        criterion.bench_function(&format!("receive {name}"), |bencher| bencher.iter(|| wire::decode::<Arena>(&sent)));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, to_tmx(&layout)).unwrap();
        let path = file.path().to_str().unwrap();
        criterion.bench_function(&format!("load {name}"), |bencher| bencher.iter(|| maps::load(path).unwrap()));
        let mut sim = bot_match(arena, 128);
        criterion.bench_function(&format!("tick, 128 bots, {name}"), |bencher| {
            bencher.iter(|| {
                sim.run(1.0 / 120.0);
                sim.host.reports.clear();
            });
        });
    }
}

criterion_group! {
    name = costs;
    config = Criterion::default().warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    targets = frames, window, map_sizes, fog
}
criterion_main!(costs);
