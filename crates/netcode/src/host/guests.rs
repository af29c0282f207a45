//! Guests coming and going, and the messages to and from them.

use super::remote::{Remote, Stage};
use super::{Host, HostEvent};
use crate::link::{Channel, LinkEvent, LinkStats, PeerId};
use crate::messages::{MAX_BROADCAST, MAX_WORLD, ToGuest, ToHost};
use crate::{Error, Game, PlayerId, Reason, Seconds, wire};

fn peer_of(player: PlayerId) -> Option<PeerId> {
    player.0.try_into().ok().map(PeerId)
}

impl<G: Game> Host<G> {
    /// Answers a [`HostEvent::Greeted`] with the game. [`HostEvent::Joined`] follows once the guest has it.
    pub fn admit(&mut self, player: PlayerId) {
        let Some(peer) = peer_of(player).filter(|&peer| self.transport.stats(peer).is_some()) else { return };
        let remote = self.remotes.entry(player).or_insert_with(|| Remote::new(&self.game, peer, self.tick));
        if remote.start(&self.encoded_game, &mut self.transport).is_err() {
            self.dismiss(player, Reason::FellBehind);
        }
    }

    /// Ends a guest's connection, and tells them why. [`Reason::Banned`] also keeps their address out. The goodbye
    /// carries the last kilobyte of messages: to send more, first wait for [`LinkStats::is_flushed`].
    pub fn dismiss(&mut self, player: PlayerId, reason: Reason) {
        if let Some(peer) = peer_of(player) {
            self.transport.disconnect(peer, reason);
        }
    }

    /// Messages arrive once, and in order. A guest whose link cannot keep up with them is dismissed.
    pub fn send(&mut self, player: PlayerId, message: &G::Message) -> Result<(), Error> {
        let bytes = Self::encode(None, message)?;
        self.send_bytes(player, &bytes)
    }

    /// Sends a message to every guest who has been admitted.
    pub fn broadcast(&mut self, message: &G::Message) -> Result<(), Error> {
        self.broadcast_from(None, message)
    }

    fn broadcast_from(&mut self, sender: Option<PlayerId>, message: &G::Message) -> Result<(), Error> {
        let bytes = Self::encode(sender, message)?;
        for player in self.players() {
            // One who has fallen behind is dismissed, and reported as `Left`.
            drop(self.send_bytes(player, &bytes));
        }
        Ok(())
    }

    fn encode(sender: Option<PlayerId>, message: &G::Message) -> Result<Vec<u8>, Error> {
        let bytes = wire::encode_checked("the message", message)?;
        Error::check_size("the message", bytes.len(), MAX_WORLD)?;
        Ok(wire::encode(&ToGuest::<G>::Message(sender, message.clone())))
    }

    fn send_bytes(&mut self, player: PlayerId, bytes: &[u8]) -> Result<(), Error> {
        let peer = self.remotes.get(&player).ok_or(Error::NotConnected)?.peer;
        self.transport.send(peer, Channel::Reliable, bytes).inspect_err(|_| self.dismiss(player, Reason::FellBehind))
    }

    /// The guests who have been admitted.
    pub fn players(&self) -> Vec<PlayerId> {
        self.remotes.keys().copied().collect()
    }

    /// The guests who have yet to answer their first snapshot of this game. A fair game does not harm them.
    pub fn still_blind(&self) -> Vec<PlayerId> {
        self.remotes.iter().filter(|(_, remote)| !remote.can_see).map(|(&player, _)| player).collect()
    }

    /// Whether a guest has the present game.
    pub fn is_playing(&self, player: PlayerId) -> bool {
        self.remotes.get(&player).is_some_and(|remote| remote.stage == Stage::Playing)
    }

    pub fn link_stats(&self, player: PlayerId) -> Option<LinkStats> {
        self.transport.stats(peer_of(player)?)
    }

    pub(super) fn handle_link_events(&mut self) {
        let due_at = self.next_batch_at();
        while let Some((peer, event)) = self.transport.poll_event() {
            let player = PlayerId(peer.0.into());
            match event {
                LinkEvent::Connected { greeting, household } => {
                    self.events.push(HostEvent::Greeted { player, greeting, household });
                    if !self.config.asks_before_admitting {
                        self.admit(player);
                    }
                }
                LinkEvent::Received { channel: Channel::Unreliable, bytes, at } => {
                    // If the host itself is running late, that is not the link's doing.
                    self.handle_inputs(player, &bytes, at.min(due_at));
                }
                LinkEvent::Received { channel: Channel::Reliable, bytes, .. } => self.handle_reliable(player, &bytes),
                LinkEvent::Ended(reason) => {
                    if self.remotes.remove(&player).is_some_and(|remote| remote.stage == Stage::Playing) {
                        self.game.leave(&mut self.world, player);
                    }
                    // The fault may be that no build could read this world.
                    if reason == Reason::OtherBuild
                        && let Err(error) = wire::encode_checked("the world", &self.world)
                    {
                        self.events.push(HostEvent::Failed(error));
                    }
                    self.events.push(HostEvent::Left(player, reason));
                }
            }
        }
    }

    fn handle_inputs(&mut self, player: PlayerId, bytes: &[u8], at: Seconds) {
        let Some(remote) = self.remotes.get_mut(&player) else { return };
        let Ok(message) = wire::decode(bytes) else { return self.dismiss(player, Reason::OtherBuild) };
        if remote.receive_inputs(&self.game, message, self.tick, at).is_err() {
            log::debug!("player {player} sent inputs that make no sense");
        }
    }

    fn handle_reliable(&mut self, player: PlayerId, bytes: &[u8]) {
        let Some(remote) = self.remotes.get_mut(&player) else { return };
        match (wire::decode::<ToHost<G>>(bytes), remote.stage) {
            (Ok(ToHost::Message(message)), _) => {
                self.events.push_message(HostEvent::Message(player, message), bytes.len())
            }
            (Ok(ToHost::Broadcast(message)), _) if !self.config.relays_broadcasts => {
                self.events.push_message(HostEvent::Message(player, message), bytes.len())
            }
            (Ok(ToHost::Broadcast(message)), _) => {
                let is_within_limits = bytes.len() <= MAX_BROADCAST && remote.broadcasts.allow(self.transport.now());
                if !is_within_limits || self.broadcast_from(Some(player), &message).is_err() {
                    self.dismiss(player, Reason::Misbehaved);
                }
            }
            (Ok(ToHost::Ready), Stage::Loading { is_outdated }) => {
                remote.stage = Stage::Playing;
                if is_outdated {
                    return self.admit(player);
                }
                self.game.join(&mut self.world, player);
                self.events.push(HostEvent::Joined(player));
            }
            (Ok(ToHost::Mismatch), _) if remote.replication.steps_baselines => {
                remote.replication.steps_baselines = false;
                remote.replication.baseline = None;
                self.events.push(HostEvent::Mismatch(player));
            }
            (Ok(_), _) => {}
            (Err(_), _) => self.dismiss(player, Reason::OtherBuild),
        }
    }
}
