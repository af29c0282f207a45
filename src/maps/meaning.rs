//! What a class, a property or a name says that something in a map is. `docs/maps.md` tells map makers the same.

use super::xml::Element;
use crate::arena::{Item, Team};

const SOLID: [&str; 6] = ["collides", "solid", "collide", "collision", "collidable", "collider"];
const WALL: &str = "wall pillar column obstacle block blocker barrier cover crate fence";
const COLLISION: &str = "collision collider collide solid";
const PIT: &str = "pit hole chasm abyss lava";
const SPAWN: &str = "spawn spawnpoint respawn";
/// A layer that is called so need not hold spawns.
const START: &str = "player playerstart start starting hero";
const SCENERY: &str = "scenery floor ground background bg backdrop decoration decor deco decal detail above below \
    over overlay overhead fringe foreground fg shadow shading light lighting sky cloud parallax grass path road carpet roof";
/// What other games put in maps as plain rectangles.
const FOREIGN: &str = "zombie enemy enemies monster mob npc boss character creature item coin gem key chest loot \
    pickup powerup ammo gun shotgun pistol weapon trigger exit goal finish checkpoint camera region event";
const PAD: &str = "pad bounce bouncer bouncepad jumppad spring";
const TELEPORTER: &str = "teleporter teleport portal warp";

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Meaning {
    #[default]
    Wall,
    Pit,
    Scenery,
    Spawn,
    Pickup(Item),
    Pad,
    Teleporter,
    Flag,
    Hill,
}

impl Meaning {
    fn all() -> impl Iterator<Item = Self> {
        let kinds = [Self::Wall, Self::Pit, Self::Scenery, Self::Spawn, Self::Pad, Self::Teleporter, Self::Flag];
        kinds.into_iter().chain([Self::Hill]).chain(Item::all().map(Self::Pickup))
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Wall => "wall",
            Self::Pit => "pit",
            Self::Scenery => "scenery",
            Self::Spawn => "spawn",
            Self::Pickup(item) => item.name(),
            Self::Pad => "pad",
            Self::Teleporter => "teleporter",
            Self::Flag => "flag",
            Self::Hill => "hill",
        }
    }

    /// Whether it is at a point, and has no outline.
    pub fn is_place(self) -> bool {
        !matches!(self, Self::Wall | Self::Pit | Self::Scenery)
    }
}

/// A name or a class, in lower case and without digits: "SpawnPoint_2" is "spawn" and "point".
struct Words(Vec<String>);

impl Words {
    fn of(name: &str) -> Self {
        let mut spaced = String::new();
        let mut follows_lower = false;
        for letter in name.chars().take(200) {
            if !letter.is_alphabetic() || (follows_lower && letter.is_uppercase()) {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
            follows_lower = letter.is_lowercase();
        }
        Self(spaced.split_whitespace().map(str::to_owned).collect())
    }

    /// Whether any is in the list, or is the plural of one that is.
    fn has(&self, list: &str) -> bool {
        let is_listed = |word: &str| list.split_whitespace().any(|listed| listed == word);
        self.0.iter().any(|word| is_listed(word) || word.strip_suffix('s').is_some_and(is_listed))
    }

    fn first_of(&self, choices: &[(&str, Meaning)]) -> Option<Meaning> {
        choices.iter().find(|(list, _)| self.has(list)).map(|&(_, meaning)| meaning)
    }

    fn place(&self) -> Option<Meaning> {
        let pickup = Item::all().find(|item| self.has(item.name())).map(Meaning::Pickup);
        let marks = [(TELEPORTER, Meaning::Teleporter), ("flag", Meaning::Flag), (SPAWN, Meaning::Spawn)];
        pickup.or(self.first_of(&marks)).or(self.first_of(&[(PAD, Meaning::Pad), ("hill", Meaning::Hill)]))
    }

    fn thing(&self) -> Option<Meaning> {
        let ground = self.first_of(&[(COLLISION, Meaning::Wall), (WALL, Meaning::Wall), (PIT, Meaning::Pit)]);
        ground.or(self.place()).or(self.first_of(&[(START, Meaning::Spawn), (SCENERY, Meaning::Scenery)]))
    }
}

/// What a tile, an object or a layer says outright, by its class or by a property such as `collides`.
pub fn stated(element: &Element) -> Option<Meaning> {
    let by_class = element.class().and_then(|class| Words::of(class).thing());
    let is_solid = element.property(&SOLID).map(|value| !["false", "0", "no"].contains(&&*value.to_lowercase()));
    match (by_class, is_solid) {
        (None | Some(Meaning::Wall | Meaning::Scenery), Some(true)) => Some(Meaning::Wall),
        (None | Some(Meaning::Wall), Some(false)) => Some(Meaning::Scenery),
        _ => by_class,
    }
}

/// What a tile and its layer say together. Either can make the other's wall scenery.
pub fn agreed(tile: Option<Meaning>, layer: Option<Meaning>) -> Option<Meaning> {
    match (tile, layer) {
        (Some(Meaning::Wall), Some(layer)) if !layer.is_place() => Some(layer),
        _ => tile.or(layer),
    }
}

pub fn of_object_name(name: &str) -> Option<Meaning> {
    let words = Words::of(name);
    words.thing().or(words.first_of(&[(FOREIGN, Meaning::Scenery)]))
}

pub fn of_layer_name(name: &str) -> Option<Meaning> {
    let (words, lower) = (Words::of(name), name.to_lowercase());
    if lower.starts_with("floor") || lower.ends_with("deco") || lower == "top" || lower == "bottom" {
        return Some(Meaning::Scenery);
    }
    let ground = [(COLLISION, Meaning::Wall), (SCENERY, Meaning::Scenery), (WALL, Meaning::Wall), (PIT, Meaning::Pit)];
    words.first_of(&ground).or(words.place()).or(words.first_of(&[(FOREIGN, Meaning::Scenery)]))
}

/// From a `team` property, a class or a name. Maps made for other games have red for orange.
pub fn team_in(text: &str) -> Option<Team> {
    let words = Words::of(text);
    [("orange red", Team::Orange), ("blue", Team::Blue)].into_iter().find(|(list, _)| words.has(list)).map(|it| it.1)
}

pub fn nearest_class(unknown: &str) -> &'static str {
    let unknown = String::from_iter(unknown.chars().take(40)).to_lowercase();
    let likeness = |class: &&str| (1000.0 * strsim::jaro_winkler(&unknown, class)) as u32;
    Meaning::all().map(Meaning::class).max_by_key(likeness).expect("there are classes")
}
