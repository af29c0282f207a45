//! The netcode's switches: their keys, their states, and a line on what each has just changed.

use egui::Ui;

use super::hud;
use crate::Seconds;
use crate::netcode::client::Technique;
use crate::runtime::{Hosting, Joining};
use crate::session::Frame;
use crate::transport::Link;
use crate::ui::keys::{Action, Keys};
use crate::ui::theme;

const LINKS: [(&str, Link); 4] =
    [("as it is", Link::PERFECT), ("far", Link::FAR), ("awful", Link::AWFUL), ("Wi-Fi", Link::WIFI)];
const SNAPSHOT_RATES: [u16; 4] = [15, 20, 60, 120];
const EXPLANATION_TIME: Seconds = 9.0;
/// Below this round trip, most faults are too small to see.
const SLOW_ENOUGH: Seconds = 0.07;

#[derive(Default)]
pub struct Switchboard {
    pub shows_ghosts: bool,
    pub shows_graph: bool,
    said: Option<(Seconds, String)>,
}

impl Switchboard {
    pub fn press(&mut self, action: Action, joining: &Joining, hosting: Option<&Hosting>, keys: &Keys, frame: &Frame) {
        let words = match (action, action.technique()) {
            (_, Some(technique)) => {
                let on = joining.client.with(|guest, now| {
                    let on = !guest.guest.switches.is_on(technique);
                    guest.switch(technique, on, now);
                    on
                });
                format!("{} {}", what_changed(technique, on), how_to_see(technique, keys, frame, hosting.is_some()))
            }
            (Action::Ghosts, _) => {
                self.shows_ghosts ^= true;
                ["Ghosts off.", "Ghosts on: rings show where the newest snapshot has everybody."]
                    [usize::from(self.shows_ghosts)]
                .into()
            }
            (Action::Graph, _) => return self.shows_graph ^= true,
            (Action::Link, _) => next_link(joining),
            (Action::SnapshotRate, _) => {
                hosting.map_or("Only the host can change the snapshot rate.".into(), next_snapshot_rate)
            }
            _ => return,
        };
        self.said = Some((frame.now, words));
    }

    pub fn explanation(&self, frame: &Frame) -> Option<&str> {
        self.said.as_ref().filter(|(at, _)| frame.now - at < EXPLANATION_TIME).map(|(_, words)| words.as_str())
    }

    pub fn show_bar(&self, ui: &mut Ui, frame: &Frame, keys: &Keys) {
        let techniques = Technique::ALL.map(|technique| {
            let on = frame.switches.is_on(technique);
            (Action::switching(technique), technique.value(on).to_owned(), if on { theme::GOOD } else { theme::DANGER })
        });
        let shown = |on: bool| ["off", "on"][usize::from(on)].to_owned();
        let link = LINKS.iter().find(|(_, link)| *link == frame.net.link).map_or("custom", |(name, _)| name);
        let aids = [
            (Action::Link, link.to_owned(), if frame.net.link == Link::PERFECT { theme::TEXT } else { theme::WARNING }),
            (Action::SnapshotRate, format!("{}/s", frame.setup.snapshot_rate), theme::TEXT),
            (Action::Ghosts, shown(self.shows_ghosts), theme::TEXT),
            (Action::Graph, shown(self.shows_graph), theme::TEXT),
        ];
        let entries = techniques.into_iter().chain(aids).map(|(action, state, colour)| {
            let (key, title) = (format!("{}  ", keys.label(action)), format!("{} ", action.title()));
            ui.painter().layout_job(hud::job(13.0, &[(&key, theme::ACCENT), (&title, theme::DIM), (&state, colour)]))
        });
        // Equal rows, as few as the window's width allows.
        let entries = Vec::from_iter(entries);
        let per_row = if ui.available_width() >= 1270.0 { entries.len() } else { entries.len().div_ceil(2) };
        let height = 8.0 + 18.0 * entries.len().div_ceil(per_row) as f32;
        let bar = egui::Panel::bottom("switches").exact_size(height).frame(egui::Frame::new().fill(theme::VOID));
        bar.show_separator_line(false).show(ui, |ui| {
            let rect = ui.max_rect().shrink2(egui::vec2(12.0, 5.0));
            for (row, entries) in entries.chunks(per_row).enumerate() {
                let gap = (rect.width() - entries.iter().map(|entry| entry.size().x).sum::<f32>())
                    / (entries.len() - 1) as f32;
                entries.iter().fold(rect.left(), |x, entry| {
                    ui.painter().galley(egui::pos2(x, rect.top() + 18.0 * row as f32), entry.clone(), theme::TEXT);
                    x + entry.size().x + gap
                });
            }
        });
    }
}

fn what_changed(technique: Technique, on: bool) -> &'static str {
    match (technique, on) {
        (Technique::Smoothing, true) => "Smooth: after a correction you glide to the right place.",
        (Technique::Smoothing, false) => "Snap: after a correction you jump to the right place.",
        (Technique::Prediction, true) => "Prediction on: you move at once.",
        (Technique::Prediction, false) => "Prediction off: each key waits for the server.",
        (Technique::InputReplay, true) => "Input replay on: snapshots are brought up to the present.",
        (Technique::InputReplay, false) => "Input replay off: each snapshot tugs you back.",
        (Technique::Interpolation, true) => "Interpolation on: others glide between snapshots.",
        (Technique::Interpolation, false) => "Interpolation off: others jump from snapshot to snapshot.",
        (Technique::Extrapolation, true) => "Extrapolation on: others carry on through a gap.",
        (Technique::Extrapolation, false) => "Extrapolation off: others freeze when snapshots run out.",
        (Technique::LagCompensation, true) => "Lag compensation on: you hit what you see.",
        (Technique::LagCompensation, false) => "Lag compensation off: shots land behind a runner.",
    }
}

/// Names the key that makes the fault large enough to see, unless it is already.
fn how_to_see(technique: Technique, keys: &Keys, frame: &Frame, is_host: bool) -> String {
    let (link, rate) = (keys.label(Action::Link), keys.label(Action::SnapshotRate));
    let to_do = match technique {
        Technique::Smoothing => "get shot or bump into somebody: yellow marks show each correction",
        Technique::Prediction | Technique::InputReplay => "start, stop and turn",
        Technique::Interpolation | Technique::Extrapolation => "watch somebody run",
        Technique::LagCompensation => "shoot at somebody who is running past",
    };
    match technique {
        Technique::Interpolation if frame.setup.snapshot_rate <= 20 => format!("To see it, {to_do}."),
        Technique::Interpolation if is_host => {
            format!("To see it, press {rate} until there are 15 snapshots a second, and {to_do}.")
        }
        Technique::Interpolation | Technique::Extrapolation if frame.net.traffic.loss < 0.05 => {
            format!("To see it, press {link} until the link is awful, and {to_do}.")
        }
        _ if frame.net.timing.round_trip < SLOW_ENOUGH => {
            format!("To see it, press {link} for a slow link, and {to_do}.")
        }
        _ => format!("To see it, {to_do}."),
    }
}

fn next_link(joining: &Joining) -> String {
    let (name, link) = joining.client.with(|guest, _| {
        let place = LINKS.iter().position(|(_, link)| *link == guest.guest.dialer.link());
        let next = LINKS[place.map_or(1, |place| (place + 1) % LINKS.len())];
        guest.guest.dialer.set_link(next.1);
        next
    });
    let (lag, jitter, loss) = (1000.0 * link.lag, 1000.0 * link.jitter, 100.0 * link.loss);
    if link == Link::PERFECT {
        "Link: nothing added.".into()
    } else {
        format!("Link: {name}. It adds {lag:.0} ms of round trip, ±{jitter:.0} ms of jitter and {loss:.0}% loss.")
    }
}

fn next_snapshot_rate(hosting: &Hosting) -> String {
    let hz = hosting.server.with(|host, _| {
        let (current, most) = (host.setup().snapshot_rate, host.rules().tick_rate.hz());
        let next =
            SNAPSHOT_RATES.map(|hz| hz.min(most)).into_iter().find(|&hz| hz > current).unwrap_or(SNAPSHOT_RATES[0]);
        host.set_snapshot_rate(next);
        next
    });
    format!("The host now sends {hz} snapshots a second.")
}
