//! Invites between homes whose routers forward no port, through a real `iroh-relay`.

use std::cell::Cell;
use std::process::Stdio;

use crate::game::*;
use crate::machines::{Machine, first_machine};

const RELAY: &str = "198.51.100.1";
const RELAY_CONFIG: &str = r#"
enable_quic_addr_discovery = true
enable_metrics = false
[tls]
cert_mode = "Manual"
manual_cert_path = "relay.pem"
manual_key_path = "relay.key"
"#;
/// A home's router keeps a flow's port, and a carrier's picks another for each destination.
const PLAIN: &str = "masquerade";
const STRICT: &str = "masquerade fully-random";
const SERVE: &str = "serve --map open --invite";

struct Internet {
    relay: Option<Process>,
    folder: tempfile::TempDir,
    core: Machine,
    homes: Cell<u8>,
}

struct Home {
    inside: Machine,
    router: Machine,
    options: String,
}

impl Internet {
    fn new() -> Option<Self> {
        let core = first_machine(&["nft", "openssl", "iroh-relay"])?;
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("relay.toml"), RELAY_CONFIG).unwrap();
        core.run(&format!(
            "ip addr add {RELAY}/32 dev lo; echo 1 > /proc/sys/net/ipv4/ip_forward; cd {:?}
            openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=relay \
                -addext subjectAltName=IP:{RELAY} -addext basicConstraints=CA:FALSE -keyout relay.key -out relay.pem",
            folder.path()
        ));
        let mut internet = Self { relay: None, folder, core, homes: Cell::new(0) };
        internet.start_relay();
        Some(internet)
    }

    fn start_relay(&mut self) {
        let mut command = self.core.command("iroh-relay");
        command.args(["--config-path", "relay.toml"]).current_dir(&self.folder).stderr(Stdio::null());
        self.relay = Some(Process(command.stdout(Stdio::null()).spawn().unwrap()));
        wait_for("the relay", || self.core.run("ss -tln").contains(":443").then_some(()));
    }

    fn home(&self, nat: &str) -> Home {
        let number = self.homes.replace(self.homes.get() + 1);
        let router = self.core.attach(&format!("home{number}"), &format!("11.22.{number}.2"));
        self.core.run(&format!("ip addr add 11.22.{number}.1/24 dev home{number}"));
        let [inside] = router.lan();
        router.run(&format!(
            "ip route add default via 11.22.{number}.1; echo 1 > /proc/sys/net/ipv4/ip_forward
            nft 'add table ip t; add chain ip t out {{ type nat hook postrouting priority srcnat; }}
                add rule ip t out oifname eth0 {nat}
                add chain ip t in {{ type filter hook input priority 0; }}; add rule ip t in iifname eth0 drop'"
        ));
        Home { inside, router, options: format!("--relay-ca {}", self.folder.path().join("relay.pem").display()) }
    }
}

impl Home {
    fn host(&self, args: &str) -> Game {
        self.inside.game(&format!("{args} --relay {RELAY} {}", self.options))
    }

    fn join(&self, invite: &str, args: &str) -> Game {
        self.inside.game(&format!("join {invite} --headless --fps 10 {args} {}", self.options))
    }

    #[track_caller]
    fn is_refused(&self, invite: &str, args: &str, words: &str) {
        let mut guest = self.join(invite, args);
        assert_eq!(guest.exit_code(), 1);
        assert!(guest.log().concat().contains(words), "{:?}", guest.log());
        assert!(guest.latest("left")["reason"].as_str().unwrap().contains(words) && !mentions_invite(&guest));
    }
}

fn invite_of(host: &Game) -> String {
    host.latest("invite")["code"].as_str().unwrap().to_owned()
}

fn mentions_invite(game: &Game) -> bool {
    game.log().concat().to_lowercase().contains("hindsight-invite")
}

fn wait_for_route(guest: &Game, route: &str) {
    wait_for(route, || (guest.latest("route")["route"] == route).then_some(()));
}

/// Waits until the host has judged more of an autopilot's shots, which takes a connection that works.
fn is_in_touch(host: &Game, guest: &Game) {
    let shots = || host.all("verdict").iter().filter(|verdict| verdict["player"] == guest.id()).count();
    let before = shots();
    wait_for("more shots", || (shots() > before + 3).then_some(()));
    assert!(guest.all("left").is_empty());
}

#[test]
fn two_homes_talk_directly_and_play_on_without_the_relay() {
    let Some(mut internet) = Internet::new() else { return };
    let here = internet.home(PLAIN);
    let there = internet.home(PLAIN);
    let mut host = here.host(&format!("{SERVE} --practice --bots 1"));
    let invite = invite_of(&host).to_uppercase();
    let mut guest = there.join(&format!("{} {}", &invite[..50], &invite[50..]), "--autopilot");
    wait_for_route(&guest, "direct");
    internet.relay = None;
    host.logged("Nobody can join by invite");
    is_in_touch(&host, &guest);
    assert_eq!(here.inside.game("join localhost --headless").id(), 2);

    host.type_line("quit");
    guest.logged("The host ended the match");
    assert!(guest.exit_code() == 0 && !mentions_invite(&guest) && !mentions_invite(&host));
}

#[test]
fn strict_routers_leave_the_relay_and_so_does_a_direct_route_that_dies() {
    let Some(internet) = Internet::new() else { return };
    let here = internet.home(PLAIN);
    let strict = internet.home(STRICT);
    let plain = internet.home(PLAIN);
    let host = here.host(&format!("{SERVE} --practice --bots 1"));
    let [relayed, direct] = [&strict, &plain].map(|home| home.join(&invite_of(&host), "--autopilot"));
    wait_for_route(&direct, "direct");
    is_in_touch(&host, &direct);
    plain.router.run("ip route add blackhole 11.22.0.2");
    wait_for_route(&direct, "relayed");
    is_in_touch(&host, &direct);
    is_in_touch(&host, &relayed);
    wait_for_route(&relayed, "relayed");
    assert!(relayed.all("route").iter().all(|record| record["route"] == "relayed"));
}

#[test]
fn a_new_invite_stops_the_old_one_and_drops_nobody() {
    let Some(internet) = Internet::new() else { return };
    let here = internet.home(PLAIN);
    let there = internet.home(PLAIN);
    let mut host = here.host(&format!("{SERVE} --practice --bots 1"));
    let old = invite_of(&host);
    let guest = there.join(&old, "--autopilot");
    guest.id();
    host.type_line("invite new");
    let new = wait_for("a new invite", || Some(invite_of(&host)).filter(|new| *new != old));
    there.is_refused(&old, "", "withdrawn");
    assert_eq!(there.join(&new, "").id(), 2);
    is_in_touch(&host, &guest);
}

#[test]
fn the_first_in_line_who_has_missed_a_new_invite_is_told_so_and_does_not_take_over() {
    let Some(internet) = Internet::new() else { return };
    let here = internet.home(PLAIN);
    let there = internet.home(PLAIN);
    let mut host = here.host(SERVE);
    let mut guest = there.join(&invite_of(&host), "--takeover host");
    guest.id();
    internet.core.run("ip link set home1 down");
    host.type_line("invite new");
    guest.logged("Looking for the match");
    internet.core.run("sleep 4; ip link set home1 up");
    guest.logged("withdrawn");
    assert!(guest.exit_code() == 1 && guest.all("listening").is_empty());
}

#[test]
fn an_invited_guest_meets_the_password_the_limit_the_kick_and_the_ban() {
    let Some(internet) = Internet::new() else { return };
    let [here, there, elsewhere] = [PLAIN, STRICT, PLAIN].map(|nat| internet.home(nat));
    let mut host = here.host(&format!("{SERVE} --password sesame --max-players 1"));
    let invite = invite_of(&host);
    there.is_refused(&invite, "", "needs a password");
    there.is_refused(&invite, "--password guess", "wrong password");
    for (order, words) in [("kick", "kicked"), ("ban", "banned")] {
        let guest = there.join(&invite, "--password sesame --name Ada");
        guest.id();
        elsewhere.is_refused(&invite, "--password sesame", "full");
        host.type_line(&format!("{order} Ada"));
        guest.logged(words);
    }
    there.is_refused(&invite, "--password sesame --name Bo", "banned");

    elsewhere.router.run(
        "nft 'add chain ip t through { type filter hook forward priority 0; }; add rule ip t through ip protocol udp drop'",
    );
    let without_udp = elsewhere.join(&invite, "--password sesame --name Cy");
    without_udp.id();
    host.type_line("ban Cy");
    without_udp.logged("banned");
    elsewhere.is_refused(&invite, "--password sesame", "banned");
}

#[test]
fn a_failure_says_whether_it_is_the_host_the_relay_or_its_certificate() {
    let Some(mut internet) = Internet::new() else { return };
    let here = internet.home(PLAIN);
    let mut there = internet.home(PLAIN);
    let invite = invite_of(&here.host(SERVE));
    there.is_refused(&invite, "", "the host has gone");
    internet.relay = None;
    there.is_refused(&invite, "", "the relay at 198.51.100.1 could not be reached");

    let host = here.host("host --headless --map open --invite");
    assert!(host.id() == 1 && host.logged("could not be reached").contains(RELAY) && host.all("invite").is_empty());
    internet.start_relay();
    there.options.clear();
    there.is_refused(&invite, "", "--relay-ca");
    assert_ne!(invite_of(&host), invite);
}

#[test]
fn nothing_is_sent_until_somebody_invites_and_then_only_to_the_relay() {
    let Some(internet) = Internet::new() else { return };
    let here = internet.home(PLAIN);
    here.inside.run(&format!(
        "nft 'add table ip t; add counter ip t relay; add counter ip t other
            add chain ip t out {{ type filter hook output priority 0; }}; add rule ip t out oifname lo accept
            add rule ip t out ip daddr {RELAY} counter name relay accept; add rule ip t out counter name other'"
    ));
    let has_sent = |to: &str| !here.inside.run(&format!("nft list counter ip t {to}")).contains("packets 0 ");
    let mut host = here.host("serve --map open");
    let player = here.inside.game(&format!("join 127.0.0.1:{} --headless", host.port()));
    wait_for("two seconds of play", || (player.all("frame").len() > 120).then_some(()));
    assert!(!has_sent("relay") && !has_sent("other"));
    host.type_line("invite");
    invite_of(&host);
    assert!(has_sent("relay") && !has_sent("other"));
}

#[test]
fn invited_guests_follow_the_successor_even_one_who_came_by_address() {
    let Some(internet) = Internet::new() else { return };
    let [here, there, elsewhere] = [PLAIN, PLAIN, STRICT].map(|nat| internet.home(nat));
    let neighbour = here.router.attach("spare", "192.168.7.9");
    here.router.run("ip link set spare master lan");
    neighbour.run("ip route add default via 192.168.7.1");
    let mut host = here.host(SERVE);
    invite_of(&host);
    let heir = neighbour.game("join 192.168.7.2 --headless --fps 10 --takeover host");
    heir.id();
    let second = there.join(&invite_of(&host), "--takeover host");
    second.id();
    let third = elsewhere.join(&invite_of(&host), "--takeover rejoin");
    third.id();
    let is_among = |guest: &Game, joins: usize, count: usize| {
        let is_there = || guest.latest("frame")["players"].as_array().unwrap().len() == count;
        wait_for("the others", || (guest.all("joined").len() == joins && is_there()).then_some(()));
    };
    is_among(&heir, 1, 3);
    host.type_line("invite new");
    wait_for("the new invite", || (host.all("invite").len() == 2).then_some(()));
    let frames = third.all("frame").len();
    wait_for("a second for it to spread", || (third.all("frame").len() > frames + 10).then_some(()));
    host.type_line("quit");
    for guest in [&heir, &second, &third] {
        is_among(guest, 2, 3);
    }

    drop(heir);
    for guest in [&second, &third] {
        is_among(guest, 3, 2);
    }
    assert!(second.all("listening").len() == 1 && third.all("listening").is_empty());
}

#[test]
fn a_damaged_invite_and_a_bad_relay_option_are_named_before_anything_is_sent() {
    let Some(machine) = first_machine(&[]) else { return };
    for (args, code, words) in [
        ("join hindsight-invite-abcd --headless", 2, "the invite is damaged"),
        ("serve --invite --relay ftp://a", 2, "https://relay.example.org"),
        ("serve --invite --relay-ca /dev/null", 1, "BEGIN CERTIFICATE"),
        ("serve --invite --relay-ca /dev/zero", 1, "64 KiB"),
    ] {
        let mut game = machine.game(args);
        assert!(game.exit_code() == code && game.log().concat().contains(words), "{:?}", game.log());
        assert!(!mentions_invite(&game));
    }
}
