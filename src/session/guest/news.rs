//! What the host has told us. A host is not trusted: its text is cleaned again, and its lists are bounded.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use hindsight_netcode::{Endpoint, PlayerId};

use super::{Effect, LocalPlayer};
use crate::arena::tuning::MAX_PLAYERS;
use crate::arena::{Award, Evidence, Positions, Score, Scores};
use crate::session::{
    BALLOT, COLOURS, CONSOLE_NAME, Claim, MAX_CHAT, MAX_NAME, Member, News, REPLAY_STEPS, Rendezvous, Replay, Results,
    Roster, Setup,
};
use crate::text;

const MAX_DEPARTED: usize = 2 * MAX_PLAYERS;

/// All of the match that is not in the world.
#[derive(Default)]
pub struct Bulletin {
    pub setup: Setup,
    pub roster: Arc<Roster>,
    pub scores: Arc<Scores>,
    pub rendezvous: Option<Rendezvous>,
    pub results: Arc<Results>,
    /// Those who have left or begun to watch in this round, kept in case the host goes.
    departed: BTreeMap<Claim, (Member, Score)>,
}

impl Bulletin {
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
        let bulletin = &mut self.bulletin;
        match news {
            News::Setup(setup) => bulletin.setup = setup,
            News::Roster(roster) => {
                let members = roster.into_iter().take(MAX_PLAYERS);
                bulletin.roster = Arc::new(members.map(|(id, member)| (id, clean(member))).collect());
            }
            News::Arrived(id, member) if bulletin.roster.len() < MAX_PLAYERS => {
                let member = clean(member);
                let notice = format!("{} joined", member.name);
                Arc::make_mut(&mut bulletin.roster).insert(id, member);
                self.show(Effect::Notice(notice));
            }
            News::Left(id) => {
                if let Some(member) = Arc::make_mut(&mut bulletin.roster).remove(&id) {
                    self.show(Effect::Notice(format!("{} left", member.name)));
                }
            }
            News::Scores(scores) => {
                bulletin.scores = Arc::new(Scores(scores.0.into_iter().take(MAX_PLAYERS).collect()));
                bulletin.departed.clear();
            }
            News::Score(id, score) => bulletin.set_score(id, score),
            News::Kill(kill) => {
                Arc::make_mut(&mut bulletin.scores).record_kill(kill);
                self.show(Effect::Kill(kill));
            }
            News::Pings(pings) => {
                for (id, ping) in pings {
                    Arc::make_mut(&mut bulletin.roster).entry(id).and_modify(|member| member.ping = ping);
                }
            }
            News::Chat(from, line) => self.show_chat(from, &line, false),
            News::TeamChat(from, line) => self.show_chat(Some(from), &line, true),
            News::Feat(feat) => {
                Arc::make_mut(&mut bulletin.scores).record_feat(feat);
                self.show(Effect::Feat(feat));
            }
            News::Changed(id, member) => {
                Arc::make_mut(&mut bulletin.roster).entry(id).and_modify(|known| *known = clean(member));
            }
            News::Results(Results { mut honours, ballot, last_kill }) => {
                honours.truncate(Award::ALL.len());
                let ballot = ballot.iter().take(BALLOT).map(|name| text::clean(name, MAX_NAME)).collect();
                bulletin.results = Arc::new(Results { honours, ballot, last_kill: last_kill.filter(is_playable) });
            }
            News::Evidence(evidence) if is_sane(&evidence) => self.recorder.evidence = Some(evidence),
            News::Password(password) => {
                self.transport_mut().set_password(&password);
                self.password = password;
            }
            News::Rendezvous(rendezvous) => bulletin.rendezvous = Some(rendezvous).filter(Rendezvous::is_sane),
            News::LinkTooSlow => {
                let limit = bulletin.setup.max_rewind_ms;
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
            News::Arrived(..) | News::Evidence(_) | News::ShotFromOutside(_) => {}
        }
    }

    fn show_chat(&mut self, from: Option<PlayerId>, line: &str, is_for_team: bool) {
        let name = from.and_then(|id| self.bulletin.roster.get(&id)).map_or(CONSOLE_NAME, |member| &member.name);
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

fn is_sane(evidence: &Evidence) -> bool {
    let mut places = evidence.seen.iter().map(|&(_, place)| place).chain(evidence.way.iter().copied());
    evidence.seen.len() <= MAX_PLAYERS
        && (2..=usize::from(evidence.weapon.stats().bounces) + 2).contains(&evidence.way.len())
        && (0.0..10.0).contains(&evidence.flight)
        && (-1.0..10.0).contains(&evidence.rewound)
        && places.all(is_near)
}
