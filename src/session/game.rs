//! The arena shooter as the netcode sees it.

use hindsight_netcode::link::Protocol;
use hindsight_netcode::wire::Malformed;
use hindsight_netcode::{Body, Game, PlayerId, Seconds, Tick, TickRate};

use super::Message;
use crate::arena::modes::flags::FlagState;
use crate::arena::tuning::{RADIUS, RUN_SPEED};
use crate::arena::{Input, Press, Rules, World, blend, codec, sight};

pub fn protocol() -> Protocol {
    Protocol::new(Rules::NAME, Rules::VERSION)
}

impl Game for Rules {
    type World = World;
    type Input = Input;
    type Press = Press;
    /// A shot or a hit is a field of the world that has changed, which costs less to send.
    type Event = ();
    type Message = Message;

    const NAME: &str = "hindsght";
    const VERSION: u8 = 2;
    const TELEPORT: f32 = 5.0 * RADIUS;
    const STEPS_BASELINES: bool = true;

    fn tick_rate(&self) -> TickRate {
        self.tick_rate
    }

    fn is_legal(input: Input) -> bool {
        input.steer.is_legal()
    }

    fn steer(&self, world: &mut World, player: PlayerId, input: Input) {
        Rules::steer(self, world, player, input);
    }

    fn press(&self, world: &mut World, player: PlayerId, press: Press, tick: Tick) -> bool {
        Rules::press(self, world, player, press, tick)
    }

    fn step(&self, world: &mut World, tick: Tick, _: &mut Vec<()>) {
        Rules::step(self, world, tick);
    }

    fn bodies(world: &mut World) -> Vec<Body<'_>> {
        let living = world.players.iter_mut().filter(|player| player.is_alive());
        living.map(|player| Body::new(player.body_id(), player.position.as_mut())).collect()
    }

    /// The player, and what they have picked up.
    fn take_predicted(drawn: &mut World, predicted: &World, me: PlayerId) {
        if let (Some(drawn), Some(own)) = (drawn.player_mut(me), predicted.player(me)) {
            *drawn = *own;
        }
        for (drawn, taken) in drawn.pickups.iter_mut().zip(&predicted.pickups).filter(|(_, taken)| taken.by == me) {
            *drawn = *taken;
        }
        // From picking a flag up until the server has said what became of it.
        for (drawn, flag) in drawn.round.flags.iter_mut().zip(predicted.round.flags) {
            if flag.state == FlagState::Carried(me) || drawn.state == FlagState::Carried(me) {
                *drawn = flag;
            }
        }
    }

    fn visible(&self, world: &World, player: PlayerId, lookahead: Seconds) -> Option<World> {
        sight::visible(self, world, player, lookahead)
    }

    fn is_sane(&self, world: &World) -> bool {
        codec::is_sane(world, &self.arena)
    }

    fn blend(&self, from: &World, to: &World, share: f32) -> World {
        blend::blend(from, to, share, self.tick_rate)
    }

    fn narrow(world: &mut World, me: PlayerId, horizon: Seconds) {
        let centre = world.player(me).map(|player| player.position);
        // Two who run at each other, with room for a dash and for the ticks until the next snapshot.
        let reach = 2.0 * RUN_SPEED * horizon as f32 + 10.0 * RADIUS;
        world
            .players
            .retain(|other| centre.is_some_and(|centre| centre.distance_squared(other.position) < reach * reach));
    }

    fn moves_alike(a: Input, b: Input) -> bool {
        a.steer == b.steer
    }

    fn encode(&self, world: &World, guess: &World) -> Vec<u8> {
        codec::encode(world, guess, self.tick_rate)
    }

    fn decode(&self, bytes: &[u8], guess: &World) -> Result<World, Malformed> {
        codec::decode(bytes, guess, self.tick_rate)
    }
}
