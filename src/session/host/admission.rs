//! Who gets a seat. A newcomer may be a player who is seated already, behind a connection that has died.

use hindsight_netcode::{Endpoint, PlayerId, Reason, Seconds};

use super::Match;
use super::departed::{Identity, Loan};
use super::lobby::{Applicant, Occupant};
use crate::arena::Score;
use crate::session::{Claim, News};

/// A live client sends at least four times a second. One whose link stalls for longer than this gets its seat back
/// when it reconnects.
const SILENCE_OF_THE_DEAD: Seconds = 2.0;

impl Match {
    /// Seats or refuses each newcomer, unless it has yet to show whose seat they should have.
    pub(super) fn answer_applicants(&mut self) {
        for (id, applicant) in std::mem::take(&mut self.lobby.applicants) {
            let identity = Identity::new(&applicant.greeting, applicant.household);
            // The word of a kick may have been lost on the way.
            if applicant.greeting.is_automatic && self.lobby.departed.was_kicked(identity.claim) {
                self.host.dismiss(id, Reason::Kicked);
                continue;
            }
            let own_seat = self.lobby.people().find(|(_, seat)| seat.identity.claim == identity.claim);
            if let Some((earlier, _)) = own_seat {
                self.turn_out(earlier, Reason::Replaced);
            }
            self.call_in_loan(identity.claim);

            let mut displaced = Vec::new();
            if let Some((silent, since)) = self.silent_seat(&applicant, &identity) {
                if self.now() - since < SILENCE_OF_THE_DEAD {
                    self.lobby.applicants.insert(id, applicant);
                    continue;
                }
                let seat = &self.lobby.seats[&silent];
                displaced.extend(seat.kept.loans.iter().filter(|loan| loan.has_seat).map(|loan| loan.owner));
                displaced.push(seat.identity.claim);
                self.turn_out(silent, Reason::TimedOut);
            }
            if self.is_full() {
                self.host.dismiss(id, Reason::Full);
            } else {
                self.admit(id, &applicant, identity, displaced);
            }
        }
    }

    /// Bots are not counted: they make room.
    fn is_full(&self) -> bool {
        self.lobby.people().count() >= self.setup.max_players.into()
    }

    fn turn_out(&mut self, id: PlayerId, reason: Reason) {
        self.host.dismiss(id, reason);
        self.unseat(id, reason);
    }

    /// The seat that a restarted game may have left behind, and when it was last heard from.
    fn silent_seat(&self, applicant: &Applicant, identity: &Identity) -> Option<(PlayerId, Seconds)> {
        let candidates = self.lobby.people().filter_map(|(id, seat)| {
            let is_housemate = matches!(seat.occupant, Occupant::Person(household) if household == applicant.household);
            let is_namesake = seat.identity.is_namesake_of(identity);
            let last_heard = self.host.link_stats(id).map_or(f64::MIN, |link| link.last_heard);
            let may_be_theirs = is_namesake || (is_housemate && self.is_full());
            (may_be_theirs && last_heard <= applicant.at).then_some((!is_namesake, last_heard, id))
        });
        let (_, last_heard, id) = candidates.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        Some((id, last_heard))
    }

    /// Takes back whatever somebody else was given in `owner`'s name.
    fn call_in_loan(&mut self, owner: Claim) {
        let mut seats = self.lobby.seats.iter_mut();
        let lent = seats.find_map(|(&id, seat)| {
            let loan = seat.kept.loans.extract_if(.., |loan| loan.owner == owner).next()?;
            Some((id, loan, seat))
        });
        let Some((id, loan, seat)) = lent else { return };
        let score = self.referee.scores.0.get_mut(&id).unwrap_or(&mut seat.kept.score);
        score.kills = score.kills.saturating_sub(loan.score.kills);
        score.deaths = score.deaths.saturating_sub(loan.score.deaths);
        score.points = score.points.saturating_sub(loan.score.points);
        self.tell_all(News::Score(id, self.scores().of(id)));
        if loan.has_seat && self.is_full() {
            self.turn_out(id, Reason::Full);
        }
    }

    /// `displaced` are those who may come back for this seat.
    fn admit(&mut self, id: PlayerId, applicant: &Applicant, identity: Identity, displaced: Vec<Claim>) {
        self.lobby.seat(id, &applicant.greeting, identity, Occupant::Person(applicant.household));
        let seat = self.lobby.seats.get_mut(&id).expect("they have just been seated");
        // Whoever joins a round that is on has not come to wait.
        seat.member.is_ready = !self.host.world().round.is_warm_up;
        let member = seat.member.clone();
        let kept = &mut seat.kept;
        for owner in displaced {
            match kept.loans.iter_mut().find(|loan| loan.owner == owner) {
                Some(loan) => loan.has_seat = true,
                None => kept.add_loan(Loan { owner, score: Score::default(), has_seat: true }),
            }
        }
        self.balance_bots();
        self.announce(id, member);
        self.host.admit(id);
        self.tell(id, News::Setup(self.setup));
        self.tell(id, News::Roster(self.lobby.roster()));
        self.tell(id, News::Scores(self.referee.scores.clone()));
        if let Some(rendezvous) = self.rendezvous.clone() {
            self.tell(id, News::Rendezvous(rendezvous));
        }
        if let Some(results) = self.results.clone() {
            self.tell(id, News::Results(results));
        }
        self.start_playing(id);
    }
}
