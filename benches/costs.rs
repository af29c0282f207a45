//! What people wait for: `cargo bench`. Every match is played by bots, from a fixed seed.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use glam::Vec2;
use hindsight::arena::{Arena, Bot, Layout, Mode, Pickup, Skill, Spawn, Terms};
use hindsight::lab::sim::Sim;
use hindsight::maps;
use hindsight::session::MatchConfig;
use hindsight::ui::play::chat::Chat;
use hindsight::ui::play::view::{MatchView, Surroundings};
use hindsight::ui::settings::Settings;
use hindsight_netcode::{Endpoint, HOST_ADDRESS, Link, wire};

fn bot_match(arena: Arc<Arena>, players: u8) -> Sim {
    let mut config = MatchConfig::new(arena, 1);
    (config.setup.bots, config.setup.max_players) = (players, players);
    (config.rules.terms.score_limit, config.rules.terms.time_limit) = (0, 0);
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
    let (objects, [width, height]) =
        (String::from_iter(walls.chain(spawns).chain(pickups)), (layout.size / 2.0).to_array());
    let size = format!(r#"width="{width}" height="{height}" tilewidth="2" tileheight="2""#);
    format!(r#"<map version="1.10" orientation="orthogonal" {size}><objectgroup>{objects}</objectgroup></map>"#)
}

/// All that a client does in a sixtieth of a second at a 300 ms round trip, HUD and all, up to the triangles that SDL is handed.
fn frames(criterion: &mut Criterion) {
    for players in [16, 128] {
        let mut sim = bot_match(maps::built_in("arcade"), players);
        sim.join("Bench", Link::new(300.0, 0.0, 0.0));
        sim.guests[0].autopilot = Some(Bot::new(Skill::Normal, 1));
        sim.run(4.0);
        let (mut client, context, mut view) = (sim.guests.remove(0), egui::Context::default(), MatchView::default());
        let (settings, mut chat) = (Settings::default(), Chat::new());
        hindsight::ui::theme::apply(&context);
        let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0));

        let mut one_frame = || {
            sim.now += 1.0 / 60.0;
            let now = sim.now;
            sim.host.transport_mut().set_time(now);
            client.transport_mut().set_time(now);
            while let Some((_, datagram)) = client.transport_mut().poll_datagram() {
                sim.host.transport_mut().handle_datagram(client.address, &datagram, now);
            }
            sim.host.advance();
            sim.host.reports.clear();
            let arrived = Vec::from_iter(std::iter::from_fn(|| sim.host.transport_mut().poll_datagram()));

            let began = Instant::now();
            arrived
                .iter()
                .for_each(|(_, datagram)| client.transport_mut().handle_datagram(HOST_ADDRESS, datagram, now));
            let frame = client.draw().expect("the client is in the match");
            view.absorb(&frame, &mut chat, None);
            let around = Surroundings {
                settings: &settings,
                chat: &chat,
                hosting: None,
                pointer: Some(screen.center()),
                aims_by_stick: false,
                wants_scores: false,
                is_chatting: false,
                is_in_menu: false,
            };
            let mut output = context.run_ui(egui::RawInput { screen_rect: Some(screen), ..Default::default() }, |ui| {
                view.draw(ui, &frame, &around);
            });
            output.textures_delta.clear();
            black_box(context.tessellate(std::mem::take(&mut output.shapes), 1.0));
            began.elapsed()
        };
        criterion.bench_function(&format!("frame, {players} players"), |bencher| {
            bencher.iter_custom(|count| (0..count).map(|_| one_frame()).sum());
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
        let (arena, sent) = (Arc::new(Arena::try_from(layout.clone()).unwrap()), wire::encode(&layout));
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
    targets = frames, map_sizes, fog
}
criterion_main!(costs);
