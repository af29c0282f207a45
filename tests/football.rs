//! The football example at a round trip of 150 ms with 5% loss: what its few lines of glue buy.

#[allow(dead_code)]
#[path = "../examples/football/main.rs"]
mod football;

use football::rules::*;
use hindsight_netcode::*;

/// What a guest drew, and the moment of the host's timeline that this stands for.
type Drawn = Vec<(Seconds, Pitch)>;

struct Played {
    /// The host's world at each tick.
    truth: Vec<(Seconds, Pitch)>,
    drawn: Drawn,
    /// For the first guest.
    goals: usize,
    bytes_down_a_second: f64,
}

/// Drives at the ball from behind it.
fn chase(pitch: &Pitch, me: PlayerId) -> Option<Controls> {
    let car = pitch.cars.iter().find(|car| car.id == me.0)?;
    let goal = glam::Vec2::new(if car.team() == 0 { FIELD.x } else { 0.0 }, FIELD.y / 2.0);
    let behind = (pitch.ball.at - goal).normalize_or_zero() * (0.4 * car.at.distance(pitch.ball.at)).min(90.0);
    let turn = glam::Vec2::from_angle(car.heading).angle_to(pitch.ball.at + behind - car.at);
    Some(Controls {
        throttle: i8::from(turn.abs() < 1.0),
        wheel: if turn.abs() < 0.08 { 0 } else { turn.signum() as i8 },
    })
}

/// Cars play until there have been eight goals.
fn play(cars: usize, seed: u64) -> Played {
    let mut sim = Sim::new(Host::new(FOOTBALL, Pitch::default()).unwrap(), seed);
    for _ in 0..cars {
        _ = sim.join(Guest::<Football>::new(), Link::new(150.0, 10.0, 5.0));
    }
    sim.run(3.0);
    let mut truth = Drawn::new();
    let mut drawn = Drawn::new();
    while sim.host.world().score.iter().sum::<u8>() < 8 {
        let guest = sim.next_frame(1000.0).expect("eight goals are scored in time");
        let picture = sim.guests[guest].picture().unwrap();
        sim.guests[guest].set_input(chase(&picture.world, picture.me).unwrap()).unwrap();
        if picture.me == PlayerId(1) {
            drawn.push((picture.own_time, picture.world));
        }
        let time = FOOTBALL.tick_rate().time_of(sim.host.tick());
        if truth.last().is_none_or(|(last, _)| *last < time) {
            truth.push((time, sim.host.world().clone()));
        }
    }
    for guest in &mut sim.guests {
        guest.set_input(Controls::default()).unwrap();
    }
    sim.run(0.5);
    let bytes_down_a_second = sim.guests[0].link_stats().bytes_in as f64 / sim.now;
    Played { truth, drawn, goals: sim.guests[0].confirmed().count(), bytes_down_a_second }
}

fn car(pitch: &Pitch, id: u16) -> &Car {
    pitch.cars.iter().find(|car| car.id == id).unwrap()
}

fn percentile(mut values: Vec<f32>, share: f32) -> f32 {
    values.sort_by(f32::total_cmp);
    values[((values.len() - 1) as f32 * share) as usize]
}

impl Played {
    /// For each tick of the host, its world and the frame that is nearest to it.
    fn pairs(&self) -> impl Iterator<Item = (&Pitch, &Pitch)> {
        self.truth.iter().filter_map(|(time, truth)| {
            let (drawn_time, drawn) = self.drawn.get(self.drawn.partition_point(|(at, _)| *at < time - 0.0042))?;
            (drawn_time - time < 0.005).then_some((truth, drawn))
        })
    }

    /// In degrees.
    fn heading_lags(&self) -> Vec<f32> {
        self.pairs().map(|(truth, drawn)| (car(truth, 1).heading - car(drawn, 1).heading).abs().to_degrees()).collect()
    }

    /// In ball radii, whenever a car touches the ball on the host.
    fn gaps(&self, id: u16) -> Vec<f32> {
        let gap =
            |pitch: &Pitch| (car(pitch, id).at.distance(pitch.ball.at) - CAR_RADIUS - BALL_RADIUS).abs() / BALL_RADIUS;
        self.pairs().filter(|(truth, _)| gap(truth) < 1e-3).map(|(_, drawn)| gap(drawn)).collect()
    }
}

#[test]
fn the_own_car_faces_true_touches_the_ball_and_each_goal_is_told_once_for_few_bytes() {
    assert!(wire::encode(&Pitch::default()).len() > 1800);
    for cars in [1, 2] {
        let matches = Vec::from_iter((1..=5).map(|seed| play(cars, seed)));
        let p95 = |figure: &dyn Fn(&Played) -> Vec<f32>| percentile(matches.iter().flat_map(figure).collect(), 0.95);
        let lag = p95(&Played::heading_lags);
        let gap = p95(&|it| it.gaps(1));
        let rival_gap = p95(&|it| it.gaps(cars as u16));
        let bytes = matches.iter().map(|played| played.bytes_down_a_second).fold(0.0, f64::max);
        let touches: usize = matches.iter().map(|played| played.gaps(1).len()).sum();
        println!(
            "{cars} cars: heading {lag:.2}°, gap {gap:.2} in {touches} touches, a rival's {rival_gap:.2}, {bytes:.0} B/s"
        );
        assert!(lag <= 2.0 && gap <= 0.25 && touches > 100 && bytes <= 7000.0);
        assert!(matches.iter().all(|played| played.goals == 8));
    }
}

#[test]
fn the_glue_and_its_test_are_at_most_60_lines_of_code() {
    let lines = include_str!("../examples/football/main.rs").lines().map(str::trim);
    assert!(lines.filter(|line| !line.is_empty() && !line.starts_with("//")).count() <= 60);
}
