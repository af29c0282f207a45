//! `hindsight map`, and files that are made to cost too much.

use std::io::Write;
use std::process::Command;

use crate::game::*;

const MAP: &str = r#"<map orientation="orthogonal" tilewidth="8" tileheight="8""#;

/// With 200 MB of memory, and 20 seconds of the processor.
fn print_map(name: &str) -> (Option<i32>, String) {
    let script = r#"ulimit -d 200000; ulimit -t 20; exec "$0" map "$1" 2>&1"#;
    let output = Command::new("sh").args(["-c", script, EXECUTABLE, name]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn packed_layer(side: usize, mebibytes: usize) -> String {
    let mut packer = zstd::Encoder::new(Vec::new(), 1).unwrap();
    for _ in 0..mebibytes {
        packer.write_all(&[0; 1 << 20]).unwrap();
    }
    let data = data_encoding::BASE64.encode(&packer.finish().unwrap());
    format!(r#"<layer width="{side}" height="{side}"><data encoding="base64" compression="zstd">{data}</data></layer>"#)
}

#[test]
fn a_map_is_printed_as_rows_of_tiles_then_an_empty_line_then_its_layers() {
    let (code, text) = print_map("duel");
    let (rows, report) = text.split_once("\n\n").unwrap();
    assert!(code == Some(0) && rows.lines().count() == 18 && rows.lines().all(|row| row.len() == 32));
    assert!(rows.contains("####") && rows.contains("~~") && report.contains(r#"Layer "walls": "#));
}

#[test]
fn a_file_that_would_cost_too_much_is_refused_within_a_cap_and_a_running_match_goes_on() {
    let small = format!(r#"{MAP} width="8" height="8">"#);
    let large = format!(r#"{MAP} width="1024" height="1024">"#);
    let chequers = "1,0,".repeat(512) + &"0,1,".repeat(512);
    let zigzag =
        Vec::from_iter((0..998).map(|step| format!("{},{}", 1 + step % 2, -1 - step))).join(" ") + " 0,-999 0,-1";
    let polygon = format!(r#"<object><polygon points="{zigzag}"/></object>"#);
    let long_class = format!(
        r#"<tileset tilewidth="8" tileheight="8"><tile id="0" type="spawn {}"/></tileset>"#,
        "a".repeat(1 << 20)
    );
    let far_object = r#"<object gid="1" x="900" y="900"/>"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("self.tx"), r#"<template><object template="self.tx"/></template>"#).unwrap();
    let mut server = Game::start(&format!("serve {SERVER}"));
    for (content, words) in [
        (format!("{small}{}", packed_layer(8, 256)), "more tiles than its size"),
        (format!("{large}{}", packed_layer(1024, 4).repeat(100)), "tiles in all"),
        (format!(r#"{small}<objectgroup><object template="self.tx"/></objectgroup>"#), "names a template itself"),
        (format!("{small}{}", "<properties><property>".repeat(20_000)), "nested"),
        (format!(r#"{small}<tileset firstgid="1" tilecount="400000000"/>"#), "400000000 tiles"),
        (format!(r#"{small}<tileset source="/dev/zero"/>"#), "cannot find the tileset"),
        (
            format!("{small}<objectgroup>{}", r#"<object x="1" y="1" width="1" height="1"/>"#.repeat(200_000)),
            "elements",
        ),
        (format!("{small}<objectgroup>{}</objectgroup>", polygon.repeat(100)), "too many points"),
        (
            format!(r#"{large}<layer width="1024" height="1024"><data>{}</data></layer>"#, chequers.repeat(512)),
            "over 20000 walls",
        ),
        (format!("{small}{}", " ".repeat(33 << 20)), "32 MiB"),
    ] {
        let path = folder.path().join("map.tmx");
        std::fs::write(&path, content + "</map>").unwrap();
        let (code, text) = print_map(path.to_str().unwrap());
        assert!(code == Some(1) && text.contains(words), "{words}: {code:?} {text}");
        server.type_line(&format!("map {}", path.display()));
        server.logged(words);
    }
    assert_eq!(Game::join(&server, "").id(), 1);

    let path = folder.path().join("map.tmx");
    let objects = far_object.repeat(3000);
    std::fs::write(&path, format!("{small}{long_class}<objectgroup>{objects}</objectgroup></map>")).unwrap();
    let (code, text) = print_map(path.to_str().unwrap());
    assert!(code == Some(0) && text.contains("3000 × object left out") && text.len() < 2000, "{text}");
}
