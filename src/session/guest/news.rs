//! What the host's notes have said. A host is not trusted: its text is cleaned again, and its lists are bounded.

use std::sync::Arc;

use super::{Effect, MatchGuest};
use crate::game::Evidence;
use crate::game::tuning::MAX_PLAYERS;
use crate::session::{COLOURS, CONSOLE_NAME, HostNote, MAX_CHAT, MAX_NAME, Member};
use crate::text;

impl MatchGuest {
    pub(super) fn handle_note(&mut self, note: HostNote) {
        let clean = |member: Member| Member {
            name: text::clean(&member.name, MAX_NAME),
            colour: member.colour % COLOURS,
            ..member
        };
        match note {
            HostNote::Setup(setup) => self.setup = setup,
            HostNote::Roster(roster) => {
                self.roster =
                    Arc::new(roster.into_iter().take(MAX_PLAYERS).map(|(id, member)| (id, clean(member))).collect());
            }
            HostNote::Arrived(id, member) if self.roster.len() < MAX_PLAYERS => {
                let member = clean(member);
                self.show(Effect::Notice(format!("{} joined", member.name)));
                Arc::make_mut(&mut self.roster).insert(id, member);
            }
            HostNote::Left(id) => {
                if let Some(member) = Arc::make_mut(&mut self.roster).remove(&id) {
                    self.show(Effect::Notice(format!("{} left", member.name)));
                }
            }
            HostNote::Chat(from, line) => {
                let name =
                    from.and_then(|id| self.roster.get(&id)).map_or(CONSOLE_NAME, |member| &member.name).to_owned();
                self.show(Effect::Chat { name, line: text::clean(&line, MAX_CHAT) });
            }
            HostNote::Killed(evidence) if is_sane(&evidence) => self.recorder.evidence = Some(evidence),
            HostNote::LinkTooSlow => self.show(Effect::Notice(format!(
                "Your link is too slow for full lag compensation (the limit is {} ms): lead your targets",
                self.setup.max_rewind_ms
            ))),
            HostNote::Arrived(..) | HostNote::Killed(_) => {}
        }
    }
}

fn is_sane(evidence: &Evidence) -> bool {
    let mut places = evidence.seen.iter().map(|&(_, place)| place).chain([evidence.origin, evidence.end]);
    evidence.seen.len() <= MAX_PLAYERS
        && (-1.0..10.0).contains(&evidence.rewound)
        && places.all(|place| place.abs().cmplt(glam::Vec2::splat(1e4)).all())
}
