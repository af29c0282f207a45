//! Maps as Tiled and people really save them.

use glam::Vec2;
use hindsight::arena::{Item, Layout, Wall};
use hindsight::maps;

const SPAWN: &str = r#"<object id="1" class="Spawn" name="café" x="8" y="8"><point/></object>"#;
const CSV: &str = "<data encoding=\"csv\">\n0,0,0,0,\n0,1,1,0,\n0,1,1,0,\n0,0,0,1\n</data>";

fn tmx(data: &str, objects: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16">
 <tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="1" columns="1"><image source="t.png" width="16" height="16"/></tileset>
 <layer id="1" name="Murs" width="4" height="4">{data}</layer>
 <group id="3" name="g"><objectgroup id="2" name="things">{objects}</objectgroup></group>
</map>
"#
    )
}

fn load(text: &str) -> Result<Layout, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("château.tmx");
    std::fs::write(&path, text).unwrap();
    maps::load(path.to_str().unwrap()).map(|arena| Layout::from((*arena).clone())).map_err(|error| format!("{error:#}"))
}

#[test]
fn every_layer_encoding_and_line_end_reads_like_the_clean_file() {
    let clean = load(&tmx(CSV, SPAWN)).unwrap();
    let walls = [(2.0, 6.0), (6.0, 8.0)].map(|(min, max)| Wall { min: Vec2::splat(min), max: Vec2::splat(max) });
    assert_eq!((clean.name.as_str(), &clean.walls[..], &clean.spawns[..]), ("château", &walls[..], &[Vec2::ONE][..]));

    let elements = "0000011001100001".chars().map(|tile| if tile == '1' { "<tile gid=\"1\"/>\n" } else { "<tile/>\n" });
    let packed =
        |compression: &str, text: &str| format!("<data encoding=\"base64\"{compression}>\n   {text}\n  </data>");
    for data in [
        CSV.to_owned(),
        format!("<data>\n{}</data>", elements.collect::<String>()),
        packed("", "AAAAAAAAAAAAAAAAAAAAAAAAAAABAAAAAQAAAAAAAAAAAAAAAQAAAAEAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAA=="),
        packed(" compression=\"zlib\"", "eJxjYMAEjFCMi48sDgAAzAAG"),
        packed(" compression=\"gzip\"", "H4sIAAAAAAACA2NgwASMUIyLjywOAEw2zchAAAAA"),
        packed(" compression=\"zstd\"", "KLUv/QRYrQAAOAAAAQEAAAAFAICAmQgAgV12PYAF4BNv8g=="),
    ] {
        let text = tmx(&data, SPAWN);
        assert_eq!(load(&text).as_ref(), Ok(&clean), "{data}");
        assert_eq!(load(&format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"))).as_ref(), Ok(&clean), "{data}");
    }
}

#[test]
fn a_faulty_map_names_its_file_and_its_object() {
    for (object, words) in [
        (r#"type="helth" x="8" y="8"><point/>"#, "must be one of"),
        (r#"type="health" x="32" y="32"><point/>"#, "inside a wall"),
        (r#"type="spawn" x="800" y="8"><point/>"#, "outside the map"),
        (r#"x="0" y="0" width="4" height="4" rotation="30">"#, "rotated"),
        (r#"type="wall" x="0" y="0" width="4" height="4"><ellipse/>"#, "rectangle"),
    ] {
        let error = load(&tmx(CSV, &format!(r#"{SPAWN}<object id="7" name="odd" {object}</object>"#))).unwrap_err();
        assert!(
            ["château.tmx", r#"object 7 "odd" in layer "things""#, words].iter().all(|part| error.contains(part)),
            "{error}"
        );
    }
    for (text, words) in [
        (tmx(CSV, ""), "no spawn"),
        (tmx("<data encoding=\"csv\">0,1</data>", SPAWN), "Murs"),
        (tmx(CSV, SPAWN).replace("tilewidth=\"16\" tileheight=\"16\">", "tilewidth=\"0\" tileheight=\"0\">"), "tile"),
        (tmx(CSV, SPAWN).replacen("width=\"4\"", "width=\"4000\"", 1), "1024 tiles"),
        ("{\"json\": true}".into(), "TMX"),
    ] {
        assert!(load(&text).unwrap_err().contains(words), "{words}");
    }
}

#[test]
fn the_built_in_maps_have_room_at_every_spawn_and_every_kind_of_pickup() {
    for arena in maps::rotation() {
        assert!(
            arena
                .spawns
                .iter()
                .chain(arena.pickups.iter().map(|pickup| &pickup.position))
                .all(|&at| arena.has_room_at(at))
        );
        let weapons = hindsight::arena::Weapon::ALL[1..].iter().map(|&weapon| Item::Weapon(weapon));
        assert!(weapons.chain([Item::Health]).all(|item| arena.pickups.iter().any(|pickup| pickup.item == item)));
    }
    let open = maps::built_in("OPEN");
    assert!(maps::rotation().len() == 3 && open.walls.is_empty() && open.pickups.is_empty());
}
