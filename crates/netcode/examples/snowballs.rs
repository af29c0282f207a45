//! The game that `docs/guide.md` builds.

use hindsight_netcode::{Action, Body, Endpoint, Error, Game, Guest, History, Host, Link, PlayerId, Tick};
use serde::{Deserialize, Serialize};

const SPEED: f32 = 0.2;
const FLAGS: [[f32; 2]; 3] = [[20.0, 0.0], [20.0, 20.0], [0.0, 10.0]];

/// -1, 0 or 1 on each axis.
type Walk = [i8; 2];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Kid {
    id: PlayerId,
    at: [f32; 2],
    walk: Walk,
    score: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Field {
    kids: Vec<Kid>,
    flags_taken: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum News {
    Flag { by: PlayerId },
    Hit { by: PlayerId },
}

fn is_near(a: [f32; 2], b: [f32; 2]) -> bool {
    (a[0] - b[0]).abs() < 1.0 && (a[1] - b[1]).abs() < 1.0
}

impl Field {
    fn flag(&self) -> [f32; 2] {
        FLAGS[self.flags_taken % FLAGS.len()]
    }

    fn kid(&mut self, id: PlayerId) -> Option<&mut Kid> {
        self.kids.iter_mut().find(|kid| kid.id == id)
    }

    fn play(&mut self, news: &mut Vec<News>) {
        for kid in &mut self.kids {
            kid.at = [0, 1].map(|axis| kid.at[axis] + SPEED * f32::from(kid.walk[axis]));
        }
        let flag = self.flag();
        if let Some(kid) = self.kids.iter_mut().find(|kid| is_near(kid.at, flag)) {
            kid.score += 1;
            self.flags_taken += 1;
            news.push(News::Flag { by: kid.id });
        }
    }
}

/// Whatever never changes during play, such as a map, would go in here. It is sent once, to whoever joins.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Snowballs;

impl Game for Snowballs {
    type World = Field;
    /// What is held.
    type Input = Walk;
    /// What happens once: a snowball at this place.
    type Press = [f32; 2];
    type Event = News;
    /// Chat.
    type Message = String;
    const NAME: &str = "snowballs";
    /// Nothing walks this far from one snapshot to the next, so a longer jump is not drawn as a slide.
    const TELEPORT: f32 = 10.0;

    fn is_legal(walk: Walk) -> bool {
        walk.iter().all(|part| (-1..=1).contains(part))
    }

    fn join(&self, field: &mut Field, id: PlayerId) {
        field.kids.push(Kid { id, at: [0.0, 5.0 * f32::from(id.0 % 5)], ..Kid::default() });
    }

    fn leave(&self, field: &mut Field, id: PlayerId) {
        field.kids.retain(|kid| kid.id != id);
    }

    fn steer(&self, field: &mut Field, id: PlayerId, walk: Walk) {
        if let Some(kid) = field.kid(id) {
            kid.walk = walk;
        }
    }

    fn step(&self, field: &mut Field, _: Tick, news: &mut Vec<News>) {
        field.play(news);
    }

    /// On the host alone. A throw is judged against what its thrower saw: that is lag compensation.
    fn judge(&self, field: &mut Field, throws: &[Action<Self>], history: &History<Self>, news: &mut Vec<News>) {
        for throw in throws {
            let is_struck = |kid: &Kid| kid.id != throw.player && is_near(kid.at, throw.press);
            let is_hit = history.seen(throw).is_some_and(|seen| seen.kids.iter().any(is_struck));
            if let Some(thrower) = field.kid(throw.player).filter(|_| is_hit) {
                thrower.score += 1;
                news.push(News::Hit { by: throw.player });
            }
        }
    }

    fn bodies(field: &mut Field) -> Vec<Body<'_>> {
        field.kids.iter_mut().map(|kid| Body::new(kid.id, &mut kid.at)).collect()
    }

    fn take_predicted(drawn: &mut Field, predicted: &Field, me: PlayerId) {
        drawn.kids.retain(|kid| kid.id != me);
        drawn.kids.extend(predicted.kids.iter().filter(|kid| kid.id == me).cloned());
        drawn.flags_taken = predicted.flags_taken;
    }
}

/// In place of a keyboard.
fn towards_the_flag(field: &Field, me: PlayerId) -> Walk {
    let Some(kid) = field.kids.iter().find(|kid| kid.id == me) else { return [0, 0] };
    [0, 1].map(|axis| (field.flag()[axis] - kid.at[axis]).round().clamp(-1.0, 1.0) as i8)
}

fn main() -> Result<(), Error> {
    let [role, address] = [1, 2].map(|place| std::env::args().nth(place).unwrap_or_default());
    // The hosting player joins like anybody else, so there is one path to get right.
    let _host = if role == "host" { Some(Host::start(Snowballs, Field::default(), &address)?) } else { None };
    let mut guest = Guest::<Snowballs>::new().connect(&address)?;
    guest.set_link(Link::WIFI); // To try a bad link. Leave it out in earnest.
    guest.broadcast(&"Hello!".to_owned())?;
    loop {
        guest.update()?;
        guest.confirmed().for_each(|news| println!("{news:?}"));
        guest.messages().for_each(|(from, line)| println!("{from:?} says {line:?}"));
        guest.events().iter().for_each(|event| eprintln!("{event:?}"));
        if let Some(picture) = guest.picture() {
            // Draw `picture.world` here.
            guest.set_input(towards_the_flag(&picture.world, picture.me))?;
        }
        std::thread::sleep(std::time::Duration::from_millis(8));
    }
}

#[test]
fn on_an_awful_link_a_flag_counts_once_and_a_true_throw_hits() -> Result<(), Box<dyn std::error::Error>> {
    let mut sim = hindsight_netcode::Sim::new(Host::new(Snowballs, Field::default())?, 1);
    let [runner, thrower] = [Link::AWFUL; 2].map(|link| sim.join(Guest::<Snowballs>::new(), link));
    while let Some(guest) = sim.next_frame(10.0) {
        if let Some(picture) = sim.guests[guest].picture().filter(|_| guest == runner) {
            sim.guests[runner].set_input(towards_the_flag(&picture.world, picture.me))?;
        }
    }

    let picture = sim.guests[thrower].picture().ok_or("the thrower has joined")?;
    let target = picture.world.kids.iter().find(|kid| kid.id != picture.me).ok_or("the runner is drawn")?;
    sim.guests[thrower].press(target.at)?;
    sim.guests[runner].set_input([0, 0])?;
    sim.check_determinism(3.0)?;

    let (flags, hits): (Vec<_>, Vec<_>) =
        sim.guests[runner].confirmed().partition(|it| matches!(it, News::Flag { .. }));
    assert!(flags.len() > 2 && flags.len() == sim.host.world().flags_taken);
    assert_eq!(hits, [News::Hit { by: picture.me }]);
    Ok(())
}
