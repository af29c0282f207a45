//! A match of bots behind the menus. It runs in virtual time, so it opens no socket, and stands still when nobody looks.

use egui::Ui;
use hindsight_netcode::{Link, Seconds, TickRate, clock};

use crate::arena::{Mode, ScoreLimit, Terms};
use crate::lab::sim::Sim;
use crate::maps;
use crate::session::{Greeting, LocalPlayer, MatchConfig};
use crate::ui::camera::Camera;
use crate::ui::draw::{Pen, Stage};

const FPS: u16 = 30;
const BOTS: u8 = 7;
/// It stops after this long with no input, so that a menu left open costs nothing.
const ATTENTION: f32 = 60.0;

pub struct Backdrop {
    sim: Sim,
    stage: Stage,
    drawn_at: Seconds,
}

impl Backdrop {
    pub fn new() -> Self {
        let mut maps = maps::next(None, Mode::Ffa, BOTS.into());
        maps.retain(|arena| arena.misfit(BOTS.into()) == 0);
        let mut config = MatchConfig::new(fastrand::choice(maps).expect("some map suits seven"), fastrand::u64(..));
        config.rules.terms = Terms { score_limit: ScoreLimit::NONE, time_limit: 0, ..Terms::default() };
        config.rules.tick_rate = TickRate::new(2 * FPS);
        config.setup.snapshot_rate = FPS;
        config.setup.bots = BOTS;
        let mut sim = Sim::new(config);
        let watcher = sim.add(LocalPlayer::new(&Greeting { watching: true, ..Greeting::new("") }, ""), Link::PERFECT);
        sim.guests[watcher].fps = 2.0 * f64::from(FPS);
        sim.run(2.0);
        Self { sim, stage: Stage::without_names(), drawn_at: clock::now() }
    }

    pub fn draw(&mut self, ui: &Ui) {
        let idle_for = ui.input(|input| input.pointer.time_since_last_movement().min(input.time as f32));
        let elapsed = (clock::now() - self.drawn_at).min(0.1);
        self.drawn_at = clock::now();
        if idle_for < ATTENTION && ui.input(|input| input.focused) {
            self.sim.run_with(elapsed, |sim, watcher| self.stage.absorb(sim.frame(watcher)));
            self.sim.host.reports.clear();
            // egui takes a frame's own time off the wait.
            ui.ctx().request_repaint_after_secs(1.0 / f32::from(FPS) + ui.input(|input| input.predicted_dt));
        }
        let Some(frame) = &self.sim.guests[0].last_frame else { return };
        let screen = ui.max_rect();
        let size = frame.rules.arena.size;
        let camera = Camera::new(screen, size / 2.0, (screen.width() / size.x).max(screen.height() / size.y));
        self.stage.draw(&Pen::new(ui.painter(), camera), frame, false);
    }
}
