//! The game, with its map, as it is sent to guests: compressed, and as a delta to those who have one much like it.

use std::sync::Arc;

use crate::messages::MAX_WORLD;
use crate::{Data, Error, Game, delta, wire};

pub struct EncodedGame {
    pub bytes: Arc<Vec<u8>>,
    whole: Vec<u8>,
    /// The game before this one, and the delta against it.
    delta: Option<(Arc<Vec<u8>>, Vec<u8>)>,
}

impl EncodedGame {
    /// Also checks that `world` can be sent.
    pub fn new<G: Game>(game: &G, world: &G::World, before: Option<&Self>) -> Result<Self, Error> {
        check("the world", world)?;
        let bytes = check("the game", game)?;
        if let Some(same) = before.filter(|before| *before.bytes == bytes) {
            let delta = Some((same.bytes.clone(), wire::compress(&delta::encode(&bytes, &bytes))));
            return Ok(Self { bytes: same.bytes.clone(), whole: same.whole.clone(), delta });
        }
        let delta = before.map(|before| (before.bytes.clone(), delta::encode(&before.bytes, &bytes)));
        let delta = delta.filter(|(_, delta)| delta.len() < bytes.len() / 8);
        let delta = delta.map(|(baseline, delta)| (baseline, wire::compress(&delta)));
        Ok(Self { whole: wire::compress(&bytes), bytes: Arc::new(bytes), delta })
    }

    /// What to send to a guest whose last game was `held`, and whether it is a delta.
    pub fn for_guest(&self, held: &Arc<Vec<u8>>) -> (&[u8], bool) {
        match &self.delta {
            Some((baseline, delta)) if baseline == held => (delta, true),
            _ => (&self.whole, false),
        }
    }
}

fn check(what: &'static str, value: &impl Data) -> Result<Vec<u8>, Error> {
    let bytes = wire::encode_checked(what, value)?;
    Error::check_size(what, bytes.len(), MAX_WORLD).map(|()| bytes)
}
