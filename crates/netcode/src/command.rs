//! One tick. The host, prediction and replay all advance a world through this one function.

use crate::{Game, PlayerId, Tick, View};

/// A press, on its way from a player to being judged.
#[derive(Clone)]
pub struct Action<G: Game> {
    pub player: PlayerId,
    /// A guest's presses are numbered from 0.
    pub number: u64,
    pub press: G::Press,
    /// The tick at which it was pressed. The world before that tick has the place that it was pressed from.
    pub tick: Tick,
    /// What was on screen. Once the host has checked that claim, `None` means that the press came too late to hit.
    pub view: Option<View>,
    /// Whether the player saw something older than the host is willing to go back to.
    pub is_beyond_bound: bool,
}

/// What everybody does in one tick.
#[derive(Clone)]
pub(crate) struct Commands<G: Game> {
    pub inputs: Vec<(PlayerId, G::Input)>,
    pub actions: Vec<Action<G>>,
}

impl<G: Game> Default for Commands<G> {
    fn default() -> Self {
        Self { inputs: Vec::new(), actions: Vec::new() }
    }
}

/// Advances `world` to `tick`, and returns what happened. The actions that the rules did not allow are removed.
pub(crate) fn advance<G: Game>(
    game: &G,
    world: &mut G::World,
    tick: Tick,
    commands: &mut Commands<G>,
) -> Vec<G::Event> {
    for &(player, input) in &commands.inputs {
        game.steer(world, player, input);
    }
    commands.actions.retain(|action| game.press(world, action.player, action.press, action.tick));
    let mut events = Vec::new();
    game.step(world, tick, &mut events);
    events
}

/// Advances `world` from one tick to another with no news: the best guess at a future that nobody has told us yet.
pub(crate) fn extrapolate<G: Game>(game: &G, world: &mut G::World, from: Tick, to: Tick) {
    for tick in from.0 + 1..=to.0 {
        advance(game, world, Tick(tick), &mut Commands::default());
    }
}
