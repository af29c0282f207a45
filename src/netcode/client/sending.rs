//! Packs what the server has not played yet into one message, so that a lost packet needs no resend.

use super::prediction::Prediction;
use crate::netcode::messages::{InputMessage, MAX_REPEATED_TICKS, MAX_RUNS, PressMessage, ViewMessage};
use crate::netcode::{Game, Tick};

pub fn input_message<G: Game>(prediction: &Prediction<G>, acknowledged: Tick) -> InputMessage<G> {
    let tick = prediction.present.tick;
    let mut runs: Vec<(G::Input, u8)> = Vec::new();
    for &(_, input) in prediction.inputs.iter().rev().take(MAX_REPEATED_TICKS) {
        match runs.last_mut() {
            Some((newer, length)) if G::moves_alike(*newer, input) => *length += 1,
            _ => runs.push((input, 1)),
        }
    }
    runs.truncate(MAX_RUNS);

    let age = |ticks: i64| ticks.clamp(0, u16::MAX.into()) as u16;
    let presses = prediction.presses.iter().map(|pending| PressMessage {
        press: pending.press,
        age: age(tick - pending.tick),
        view: pending.view.map(|view| ViewMessage {
            from_age: age(acknowledged - view.from),
            to_age: age(acknowledged - view.to),
            progress: view.progress,
        }),
    });
    InputMessage {
        tick: tick.short(),
        acknowledged: acknowledged.short(),
        runs,
        first_press: prediction.presses_done as u8,
        presses: presses.collect(),
    }
}
