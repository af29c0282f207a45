//! Keeps an eye on the players' links: their pings, and whether the host's own uplink is the limit.

use hindsight_netcode::{Endpoint, PlayerId, Seconds};

use super::{HostReport, Match};
use crate::session::News;

const CHECK_INTERVAL: Seconds = 2.0;

#[derive(Default)]
pub struct LinkWatch {
    checked_at: Seconds,
    /// Those whose snapshots were being held back at the last check.
    paced: Vec<PlayerId>,
    warning: Option<String>,
}

impl Match {
    /// What the host should know, if the match has had to send less for a while.
    pub fn link_warning(&self) -> Option<&str> {
        self.links.warning.as_deref()
    }

    pub(super) fn check_links(&mut self) {
        if self.now() < self.links.checked_at + CHECK_INTERVAL {
            return;
        }
        self.links.checked_at = self.now();
        self.update_pings();

        let is_paced = |&id: &PlayerId| self.host.link_stats(id).is_some_and(|link| link.limit.is_some());
        let paced = Vec::from_iter(self.host.players().into_iter().filter(is_paced));
        let lasting = Vec::from_iter(paced.iter().copied().filter(|id| self.links.paced.contains(id)));
        self.links.paced = paced;
        // One of them may be the hosting player. With a single guest, nothing tells whose end is the narrow one.
        let guests = self.lobby.people().count().saturating_sub(1);
        let warning = match lasting[..] {
            [_, _, ..] if 2 * lasting.len() >= guests => Some("Your uplink is full, so players get fewer snapshots"),
            [_] if guests <= 1 => Some("Your uplink or your guest's link is full, so they get fewer snapshots"),
            _ => None,
        };
        if warning != self.link_warning() {
            self.links.warning = warning.map(str::to_owned);
            self.reports.push(HostReport::LinkWarning(self.links.warning.clone()));
        }
    }

    /// Only those that have changed enough to notice are sent.
    fn update_pings(&mut self) {
        let mut changed = Vec::new();
        for (&id, seat) in &mut self.lobby.seats {
            let ping = self.host.link_stats(id).map_or(0, |link| (1000.0 * link.round_trip).round() as u16);
            if ping.abs_diff(seat.member.ping) > 2 + ping / 10 {
                seat.member.ping = ping;
                changed.push((id, ping));
            }
        }
        if !changed.is_empty() {
            self.tell_all(News::Pings(changed));
        }
    }
}
