//! What the host has told us. A host is not trusted: its text is cleaned again, and its lists are bounded.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use hindsight_netcode::{Endpoint, PlayerId};

use super::{Effect, LocalPlayer};
use crate::arena::tuning::MAX_PLAYERS;
use crate::arena::{Award, HitRecord, Positions, Score, Scores};
use crate::session::{
    BALLOT, COLOURS, CONSOLE_NAME, Claim, MAX_CHAT, MAX_NAME, Member, News, REPLAY_STEPS, Rendezvous, Replay, Results,
    Roster, Setup,
};
use crate::text;

const MAX_DEPARTED: usize = 2 * MAX_PLAYERS;

/// All of the match that is not in the world.
#[derive(Default)]
pub struct MatchInfo {
    pub setup: Setup,
    pub roster: Arc<Roster>,
    pub scores: Arc<Scores>,
    pub rendezvous: Option<Rendezvous>,
    pub results: Arc<Results>,
    /// Those who have left or begun to watch in this round, kept in case the host goes.
    departed: BTreeMap<Claim, (Member, Score)>,
}

impl MatchInfo {
    /// The best first.
    pub fn standings(&self) -> Vec<(Member, Score)> {
        let mut all = self.departed.clone();
        all.extend(self.scores.0.keys().filter_map(|&id| self.standing(id)));
        // A watcher may have won earlier rounds.
        for member in self.roster.values().filter(|member| member.wins > 0) {
            all.entry(member.claim).or_insert((member.clone(), Score::default()));
        }
        let mut ranked = Vec::from_iter(all.into_values());
        ranked.sort_by_key(|(_, score)| score.rank());
        ranked
    }

    fn standing(&self, id: PlayerId) -> Option<(Claim, (Member, Score))> {
        let member = self.roster.get(&id)?;
        Some((member.claim, (member.clone(), self.scores.of(id)?)))
    }

    fn set_score(&mut self, id: PlayerId, score: Option<Score>) {
        match score {
            Some(score) if self.roster.contains_key(&id) && self.scores.0.len() <= MAX_PLAYERS => {
                Arc::make_mut(&mut self.scores).0.insert(id, score);
            }
            Some(_) => {}
            None => {
                self.departed.extend(self.standing(id).filter(|_| self.departed.len() < MAX_DEPARTED));
                Arc::make_mut(&mut self.scores).0.remove(&id);
            }
        }
    }
}

impl LocalPlayer {
    pub(super) fn handle_news(&mut self, news: News) {
        let info = &mut self.info;
        match news {
            News::Setup(setup) => info.setup = setup,
            News::Roster(roster) => {
                let members = roster.into_iter().take(MAX_PLAYERS);
                info.roster = Arc::new(members.map(|(id, member)| (id, clean(member))).collect());
            }
            News::Arrived(id, member) if info.roster.len() < MAX_PLAYERS => {
                let member = clean(member);
                let notice = format!("{} joined", member.name);
                Arc::make_mut(&mut info.roster).insert(id, member);
                self.show(Effect::Notice(notice));
            }
            News::Left(id) => {
                if let Some(member) = Arc::make_mut(&mut info.roster).remove(&id) {
                    self.show(Effect::Notice(format!("{} left", member.name)));
                }
            }
            News::Scores(scores) => {
                info.scores = Arc::new(Scores(scores.0.into_iter().take(MAX_PLAYERS).collect()));
                info.departed.clear();
            }
            News::Score(id, score) => info.set_score(id, score),
            News::Kill(kill) => {
                Arc::make_mut(&mut info.scores).record_kill(kill);
                self.show(Effect::Kill(kill));
            }
            News::Pings(pings) => {
                for (id, ping) in pings {
                    Arc::make_mut(&mut info.roster).entry(id).and_modify(|member| member.ping = ping);
                }
            }
            News::Chat(from, line) => self.show_chat(from, &line, false),
            News::TeamChat(from, line) => self.show_chat(Some(from), &line, true),
            News::ModeEvent(mode_event) => {
                Arc::make_mut(&mut info.scores).record_mode_event(mode_event);
                self.show(Effect::ModeEvent(mode_event));
            }
            News::Changed(id, member) => {
                Arc::make_mut(&mut info.roster).entry(id).and_modify(|known| *known = clean(member));
            }
            News::Results(Results { mut award_winners, ballot, last_kill }) => {
                award_winners.truncate(Award::ALL.len());
                let ballot = ballot.iter().take(BALLOT).map(|name| text::clean(name, MAX_NAME)).collect();
                info.results = Arc::new(Results { award_winners, ballot, last_kill: last_kill.filter(is_playable) });
            }
            News::HitRecord(hit_record) if is_sane(&hit_record) => self.recorder.hit_record = Some(hit_record),
            News::Password(password) => {
                self.transport_mut().set_password(&password);
                self.password = password;
            }
            News::Rendezvous(rendezvous) => info.rendezvous = Some(rendezvous).filter(Rendezvous::is_sane),
            News::LinkTooSlow => {
                let limit = info.setup.max_rewind_ms;
                self.show(Effect::Notice(format!(
                    "Your link is too slow for full lag compensation (the limit is {limit} ms): lead your targets"
                )));
            }
            News::ShotFromOutside(shot) if is_sane(&shot) => {
                // Just outside the screen, the snapshots have the shooter and their shot after all.
                if self.drawn().is_some_and(|drawn| drawn.player(shot.shooter).is_none()) {
                    let by = shot.shooter;
                    let weapon = shot.weapon;
                    let origin = shot.origin();
                    self.show(Effect::Shot { by, weapon, origin, rays: vec![shot.way] });
                }
            }
            News::Arrived(..) | News::HitRecord(_) | News::ShotFromOutside(_) => {}
        }
    }

    fn show_chat(&mut self, from: Option<PlayerId>, line: &str, is_for_team: bool) {
        let name = from.and_then(|id| self.info.roster.get(&id)).map_or(CONSOLE_NAME, |member| &member.name);
        self.show(Effect::Chat { from, name: name.to_owned(), line: text::clean(line, MAX_CHAT), is_for_team });
    }
}

fn clean(member: Member) -> Member {
    Member { name: text::clean(&member.name, MAX_NAME), colour: member.colour % COLOURS, ..member }
}

fn is_playable(replay: &Replay) -> bool {
    let is_sane_moment =
        |moment: &Positions| moment.len() <= MAX_PLAYERS && moment.iter().all(|&(_, place)| is_near(place));
    replay.clip.len() == REPLAY_STEPS as usize + 1
        && replay.clip.iter().all(is_sane_moment)
        && replay.shot.iter().all(is_sane)
}

/// NaN is not.
fn is_near(place: Vec2) -> bool {
    place.abs().cmplt(Vec2::splat(1e4)).all()
}

fn is_sane(hit_record: &HitRecord) -> bool {
    let mut places = hit_record.seen.iter().map(|&(_, place)| place).chain(hit_record.way.iter().copied());
    hit_record.seen.len() <= MAX_PLAYERS
        && (2..=usize::from(hit_record.weapon.stats().bounces) + 2).contains(&hit_record.way.len())
        && (0.0..10.0).contains(&hit_record.flight)
        && (-1.0..10.0).contains(&hit_record.rewound)
        && places.all(is_near)
}
