//! All that takes `rules.rs` online: `cargo run --example football -- host 0.0.0.0:27600`, then `-- join ADDRESS:27600`.

pub mod rules;
mod screen;

use hindsight_netcode::*;
use rules::*;

impl Game for Football {
    type World = Pitch;
    type Input = Controls;
    type Press = ();
    type Event = Goal;
    type Message = String;
    const NAME: &str = "football";
    const TELEPORT: f32 = 200.0;

    fn is_legal(controls: Controls) -> bool {
        controls.throttle.unsigned_abs() <= 1 && controls.wheel.unsigned_abs() <= 1
    }
    fn join(&self, pitch: &mut Pitch, player: PlayerId) {
        pitch.add_car(player.0);
    }
    fn leave(&self, pitch: &mut Pitch, player: PlayerId) {
        pitch.cars.retain(|car| car.id != player.0);
    }
    fn steer(&self, pitch: &mut Pitch, player: PlayerId, controls: Controls) {
        pitch.drive(player.0, controls);
    }
    fn step(&self, pitch: &mut Pitch, _: Tick, goals: &mut Vec<Goal>) {
        goals.extend(self.play(pitch));
    }
    fn bodies(pitch: &mut Pitch) -> Vec<Body<'_>> {
        let cars = pitch.cars.iter_mut().map(|car| Body::new(car.id, car.at.as_mut()).heading(&mut car.heading));
        cars.chain([Body::new("ball", pitch.ball.at.as_mut())]).collect()
    }
    /// A car pushes the ball, the crates and the other cars, so only the score waits for the host.
    fn take_predicted(drawn: &mut Pitch, predicted: &Pitch, _: PlayerId) {
        *drawn = Pitch { score: drawn.score, ..predicted.clone() };
    }
}

fn main() -> anyhow::Result<()> {
    let [role, address] = [1, 2].map(|place| std::env::args().nth(place).unwrap_or_default());
    let _host = if role == "host" { Some(Host::start(FOOTBALL, Pitch::default(), &address)?) } else { None };
    let (mut guest, mut screen) = (Guest::<Football>::new().connect(&address)?, screen::Screen::open()?);
    while let Some(controls) = screen.read() {
        guest.set_link(if screen.wants_lag { Link::new(150.0, 10.0, 5.0) } else { Link::PERFECT });
        guest.set_input(controls)?;
        screen.send_chat(|line| guest.broadcast(line));
        guest.update()?;
        guest.confirmed().for_each(|goal| screen.cheer(goal));
        guest.messages().for_each(|(from, line)| screen.chat(from.unwrap_or_default().0, &line));
        guest.picture().map_or(Ok(()), |picture| screen.draw(&picture.world, picture.me.0))?;
    }
    Ok(())
}

#[test]
fn a_goal_counts_once_on_a_bad_link() {
    let mut sim = Sim::new(Host::new(FOOTBALL, Pitch::default()).unwrap(), 1);
    sim.join(Guest::<Football>::new(), Link::new(150.0, 10.0, 5.0));
    sim.guests[0].set_input(Controls { throttle: 1, wheel: 0 }).unwrap();
    sim.run(6.0);
    assert_eq!(Vec::from_iter(sim.guests[0].confirmed()), [Goal(0)]);
}
