//! Real windows under Xvfb, driven by real key presses.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use glam::Vec2;

use crate::game::*;

struct Desktop {
    xvfb: Process,
    display: String,
    config: tempfile::TempDir,
}

impl Desktop {
    fn new() -> Self {
        Self::of_size("2000x1000")
    }

    fn of_size(size: &str) -> Self {
        let args = format!("-displayfd 1 -noreset -nolisten tcp -screen 0 {size}x24");
        let mut xvfb = Command::new("Xvfb")
            .args(args.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb, which scripts/test installs");
        let number = BufReader::new(xvfb.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { xvfb: Process(xvfb), display: format!(":{number}"), config: tempfile::tempdir().unwrap() }
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).env("XDG_CONFIG_HOME", self.config.path()).env_remove("WAYLAND_DISPLAY");
        command
            .env("SDL_VIDEODRIVER", "x11")
            .env("SDL_AUDIODRIVER", "none at all")
            .env("RUST_LOG", "hindsight::ui=debug,info");
        command
    }

    fn xdotool(&self, args: &str) -> String {
        String::from_utf8(self.command("xdotool").args(args.split(' ')).output().unwrap().stdout)
            .unwrap()
            .trim()
            .to_owned()
    }

    /// Opens the game, and gives it the keyboard.
    fn open(&self, args: &str) -> (Game, String) {
        let game = Game::through(&mut self.command(EXECUTABLE), args);
        game.logged("movement keys");
        let window = self.window_of(&game.process, "Hindsight");
        self.xdotool(&format!("windowmove {window} 0 0 windowfocus --sync {window} sleep 0.5"));
        (game, window)
    }

    fn window_of(&self, process: &Process, title: &str) -> String {
        let search = format!("search --all --onlyvisible --pid {} --name {title}", process.0.id());
        wait_for(title, || Some(self.xdotool(&search)).filter(|window| !window.is_empty()))
    }
}

/// Waits for the local player to stand still, and says where.
fn at_rest(game: &Game) -> Vec2 {
    wait_for("the player at rest", || {
        let before = game.sees(&game.id());
        let frame = game.latest("frame")["frame"].as_u64()?;
        wait_for("more frames", || game.latest("frame")["frame"].as_u64().filter(|&now| now > frame + 10));
        before.filter(|&before| game.sees(&game.id()).is_some_and(|now| now.distance(before) < 1e-3))
    })
}

/// The key that leads from a place towards the middle of the map, along x.
fn inward_key(from: Vec2) -> &'static str {
    if from.x < 48.0 { "d" } else { "a" }
}

/// Widgets take up to a few frames to act on a key, however slow those are.
fn wait_for_frames(game: &Game) {
    let number = || game.latest("frame")["frame"].as_u64();
    let before = number().unwrap();
    wait_for("more frames", || number().filter(|&now| now > before + 4));
}

#[test]
fn a_host_moves_by_key_and_switches_with_m_and_the_joiner_sees_it() {
    let desktop = Desktop::new();
    let (host, window) = desktop.open(&format!("host {SERVER}"));
    let guest = Game::join(&host, "");
    let start = at_rest(&host);
    desktop.xdotool(&format!("keydown {}", inward_key(start)));
    wait_for("the host moving", || guest.sees(&host.id()).filter(|place| (place.x - start.x).abs() > 5.0));

    // R and X act only while the panel is open, and a click on it is no shot.
    desktop.xdotool("key m key r key x key p key i key l key m key F1 key r sleep 0.5");
    desktop.xdotool(&format!("mousemove --window {window} 1100 375 sleep 0.5 click 1"));
    let switches = wait_for("seven switches", || Some(host.all("switch")).filter(|switches| switches.len() == 7));
    let said = switches
        .iter()
        .map(|switch| format!("{} {}", switch["name"].as_str().unwrap(), switch["value"].as_str().unwrap()));
    assert_eq!(
        Vec::from_iter(said),
        [
            "reconcile snap",
            "prediction off",
            "interpolation off",
            "lag-compensation off",
            "reconcile smooth",
            "input-replay off",
            "extrapolation off"
        ]
    );
    assert!(host.all("shot").is_empty());
}

#[test]
fn the_player_stops_when_the_chat_opens_or_the_focus_goes_and_typing_switches_nothing() {
    let desktop = Desktop::new();
    let (_menu, elsewhere) = desktop.open("");
    let (host, window) = desktop.open(&format!("host {SERVER}"));
    for interruption in ["key Return".to_owned(), format!("windowfocus {elsewhere}")] {
        let start = at_rest(&host);
        let key = inward_key(start);
        desktop.xdotool(&format!("windowfocus --sync {window} sleep 0.3 keydown {key}"));
        wait_for("the move", || host.sees(&host.id()).filter(|at| at.distance(start) > 0.5));
        desktop.xdotool(&interruption);
        let stop = at_rest(&host);
        assert!((2.0..94.0).contains(&stop.x), "{interruption}: {stop}");
        desktop.xdotool(&format!("keyup {key} key m key p sleep 0.2 key Return"));
        assert!(host.logged("<Player>").ends_with("mp") && host.all("switch").is_empty());
    }
}

#[test]
fn on_azerty_the_keys_in_the_wasd_places_move_and_are_shown_by_their_letters() {
    let desktop = Desktop::new();
    assert!(desktop.command("setxkbmap").arg("fr").status().unwrap().success());
    let (host, _) = desktop.open(&format!("host {SERVER}"));
    assert!(host.logged("movement keys").ends_with("Z Q S D"));
    // X's codes for the places of W and A.
    desktop.xdotool("keydown 25 keydown 38");
    wait_for("the top left corner", || host.sees(&host.id()).filter(|place| place.max_element() < 1.1));
}

#[test]
fn on_a_german_keyboard_alt_gr_types_and_the_number_pad_s_enter_chats() {
    let desktop = Desktop::new();
    assert!(desktop.command("setxkbmap").arg("de").status().unwrap().success());
    let (host, _) = desktop.open(&format!("host {SERVER}"));
    at_rest(&host);
    for key in ["KP_Enter", "at", "ctrl+a", "End", "odiaeresis", "KP_Enter"] {
        desktop.xdotool(&format!("key {key}"));
        wait_for_frames(&host);
    }
    assert!(host.logged("<Player>").ends_with("@ö"));
}

#[test]
fn the_window_fits_a_small_screen_and_holds_the_pointer_in_play_but_not_in_a_menu() {
    let desktop = Desktop::of_size("1280x720");
    let (host, window) = desktop.open(&format!("host {SERVER}"));
    at_rest(&host);
    assert!(desktop.xdotool(&format!("getwindowgeometry {window}")).ends_with("1180x664"));
    let reaches_corner =
        || desktop.xdotool("mousemove 1270 710 sleep 0.1 getmouselocation").starts_with("x:1270 y:710");
    wait_for("the pointer held", || (!reaches_corner()).then_some(()));
    desktop.xdotool("key Escape");
    wait_for("the pointer free", || reaches_corner().then_some(()));
}

#[test]
fn in_a_window_of_another_shape_the_shot_goes_where_the_cursor_points() {
    let desktop = Desktop::new();
    let (host, window) = desktop.open(&format!("host {SERVER}"));
    at_rest(&host);
    // The arena and its margin are 97 wide, so this is 10 pixels to the unit. The bars leave its middle near y = 452.
    desktop.xdotool(&format!(
        "windowsize --sync {window} 970 900 sleep 1 mousemove --window {window} 685 552 sleep 0.3 click 1"
    ));
    let shot = host.latest("shot");
    let cursor = Vec2::new(68.0, 37.0);
    let direction = Vec2::from_angle(shot["angle"].as_f64().unwrap() as f32);
    assert!(
        direction.perp_dot(cursor - place(&shot)).abs() < 0.2 && direction.dot(cursor - place(&shot)) > 0.0,
        "{shot}"
    );
}

#[test]
fn a_frozen_window_holds_up_neither_the_server_nor_the_other_players() {
    let desktop = Desktop::new();
    let (host, _) = desktop.open(&format!("host {SERVER}"));
    let mut guest = Game::join(&host, "--input -");
    guest.id();
    desktop.xvfb.signal("STOP");
    let ticks = host.all("tick").len();
    wait_for("five seconds of ticks", || (host.all("tick").len() > ticks + 600).then_some(()));
    guest.type_line(r#"{"fire": true}"#);
    assert_eq!(host.latest("verdict")["player"], guest.id());
    let stamp = |event| host.latest(event)["t"].as_f64().unwrap();
    assert!(stamp("tick") - stamp("frame") > 3.0, "the window was not frozen");
    desktop.xvfb.signal("CONT");
    assert!(guest.sees(&host.id()).is_some() && host.all("left").is_empty());
}

#[test]
fn from_the_menu_to_a_match_and_back() {
    let desktop = Desktop::new();
    let (mut game, window) = desktop.open("");
    let click = |x, y| desktop.xdotool(&format!("mousemove --window {window} {x} {y} sleep 0.5 click 1 sleep 0.5"));
    click(640, 306);
    wait_for("three bots", || (game.latest("frame")["players"].as_array()?.len() == 4).then_some(()));
    for key in ["Escape", "Tab", "Tab", "Tab", "Return"] {
        wait_for_frames(&game);
        desktop.xdotool(&format!("key {key}"));
    }
    assert_eq!(game.latest("left")["reason"], "you left");
    click(640, 556);
    assert_eq!(game.exit_code(), 0);
}

#[test]
fn two_windows_of_football_share_a_goal_and_a_chat_over_a_bad_link() {
    let desktop = Desktop::new();
    let example = Path::new(EXECUTABLE).with_file_name("examples").join("football");
    let address = std::net::UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let [(_host, first), (_guest, second)] = ["host", "join"].map(|role| {
        let process = Process(desktop.command(&example).args([role, &address]).spawn().unwrap());
        let window = desktop.window_of(&process, "Football");
        (process, window)
    });
    let both_show = |words: &str| {
        let shows = |window: &&String| desktop.xdotool(&format!("getwindowname {window}")).contains(words);
        wait_for(words, || [&first, &second].iter().all(shows).then_some(()));
    };

    // The host's car stands in the way of a straight shot, so it turns aside first.
    desktop.xdotool(&format!("windowmove {first} 0 0 windowmove {second} 1000 0 windowfocus --sync {first} sleep 0.5"));
    desktop.xdotool("keydown Left sleep 0.45 keyup Left keydown Up sleep 0.8 keyup Up");
    desktop.xdotool(&format!("windowfocus --sync {second} sleep 0.5 key Tab key h key i key Return"));
    both_show("Car 2: hi");
    desktop.xdotool("keydown Up");
    both_show("Goal for orange");
}

#[test]
fn two_copies_of_the_online_example_play_together() {
    let desktop = Desktop::new();
    let example = Path::new(EXECUTABLE).with_file_name("examples").join("online");
    let port = std::net::UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let start = |args: &[&str]| {
        Process(desktop.command(&example).args(args).spawn().expect("the example, which a whole `cargo test` builds"))
    };
    let host = start(&["host", &port]);
    let first = desktop.window_of(&host, "Balls:.0");
    let guest = start(&["join", &format!("127.0.0.1:{port}"), "100"]);
    let second = desktop.window_of(&guest, "Balls:.0.to.0");
    let both_show = |score| {
        wait_for(score, || {
            [&first, &second]
                .iter()
                .all(|window| desktop.xdotool(&format!("getwindowname {window}")).ends_with(score))
                .then_some(())
        })
    };

    // The guest rolls over the coin, and then clicks on the host's ball.
    desktop.xdotool(&format!(
        "windowmove {first} 0 0 windowmove {second} 700 0 windowfocus --sync {second} sleep 0.5 keydown Right"
    ));
    both_show("0 to 1");
    desktop.xdotool(&format!("mousemove --window {second} 80 100 sleep 0.3 click 1"));
    both_show("0 to 2");
}
