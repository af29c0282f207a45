//! Finding a game, reaching it through a router, and outliving its host, each on a network of the test's own.

use std::process::Stdio;

use crate::game::*;
use crate::machines::{Machine, first_machine};

/// A home router with a real miniupnpd, one machine inside, and one outside.
struct Home {
    daemon: Process,
    _folder: tempfile::TempDir,
    router: Machine,
    inside: Machine,
    outside: Machine,
}

impl Home {
    /// `network` is the first three numbers of the router's outside address.
    fn new(network: &str, permission: &str) -> Option<Self> {
        let router = first_machine(&["nft", "miniupnpd"])?;
        let [inside] = router.lan();
        let outside = router.attach("wan", &format!("{network}.2"));
        router.run(&format!(
            "ip addr add {network}.1/24 dev wan; echo 1 > /proc/sys/net/ipv4/ip_forward
            nft 'add table inet filter; add chain inet filter miniupnpd
                add chain inet filter prerouting_miniupnpd; add chain inet filter postrouting_miniupnpd
                add chain inet filter pre {{ type nat hook prerouting priority -100; }}
                add chain inet filter post {{ type nat hook postrouting priority 100; }}
                add rule inet filter pre jump prerouting_miniupnpd; add rule inet filter post oifname wan masquerade'"
        ));
        let folder = tempfile::tempdir().unwrap();
        let config = folder.path().join("conf");
        let pid = folder.path().join("pid");
        std::fs::write(&config, format!("ext_ifname=wan\nlistening_ip=lan\nenable_natpmp=no\nipv6_disable=yes\nsecure_mode=yes\n{permission} 0-65535 0.0.0.0/0 0-65535\n")).unwrap();
        let daemon = router
            .command("miniupnpd")
            .arg("-d")
            .arg("-f")
            .arg(config)
            .arg("-P")
            .arg(pid)
            .stderr(Stdio::null())
            .stdout(Stdio::null())
            .spawn();
        let daemon = Process(daemon.unwrap());
        wait_for("miniupnpd", || router.run("ss -uln").contains(":1900").then_some(()));
        Some(Self { daemon, _folder: folder, router, inside, outside })
    }

    fn has_mapping(&self) -> bool {
        self.router.run("nft list chain inet filter prerouting_miniupnpd").contains("192.168.7.2")
    }
}

/// miniupnpd takes the ranges for documentation to be private, so this one has to look public.
const PUBLIC: &str = "11.22.33";

#[test]
fn a_search_finds_two_hosts_and_hosts_say_nothing_until_asked() {
    let Some(switch) = first_machine(&[]) else { return };
    let [first, second, seeker] = switch.lan();
    let hosts =
        [first.game("host --headless --name Ada --map duel --bots 2"), second.game("serve --port 5000 --password x")];
    assert!(hosts[0].logged("192.168.7.2:27600").contains("LAN") && hosts[0].id() == 1 && hosts[1].port() == 5000);
    wait_for("three seconds", || (hosts[0].all("tick").len() > 360).then_some(()));
    assert_eq!(second.run("awk '/^Udp: [0-9]/ { print $5 }' /proc/net/snmp").trim(), "0");

    first.run("ip addr add 10.9.0.1/24 dev eth0");
    let on_a_vpn = first.game("serve --bind 10.9.0.1 --port 6000");
    assert_eq!((on_a_vpn.port(), seeker.game("join 192.168.7.2:27599 --headless").exit_code()), (6000, 1));

    let found = seeker.run(&format!("{EXECUTABLE} search"));
    assert!(
        found.lines().count() == 2 && found.contains("192.168.7.2:27600  Ada's match, duel, 3/16 players"),
        "{found}"
    );
    assert!(found.lines().any(|line| line.starts_with("192.168.7.3:5000") && line.ends_with("password")), "{found}");
}

#[test]
fn a_player_outside_joins_through_the_port_that_the_router_opened_and_it_closes_afterwards() {
    let Some(home) = Home::new(PUBLIC, "allow") else { return };
    // Neither a proxy nor another adapter, even one that takes multicast, is the way to the router.
    let _container = home.inside.attach("docker0", "172.17.0.2");
    home.inside.run("ip addr add 172.17.0.1/24 dev docker0; ip route add 224.0.0.0/4 dev docker0");
    let mut command = home.inside.command(EXECUTABLE);
    let mut server = Game::through(command.env("http_proxy", "http://127.0.0.1:9"), "serve --open-port");
    server.logged(&format!("Open to the internet at {PUBLIC}.1:27600"));
    assert!(home.has_mapping() && home.outside.game(&format!("join {PUBLIC}.1 --headless")).id() == 1);
    server.process.signal("TERM");
    assert!(server.exit_code() == 0 && !home.has_mapping());
}

#[test]
fn with_a_vpn_on_the_router_is_sought_from_the_address_that_the_server_is_bound_to() {
    let Some(home) = Home::new(PUBLIC, "allow") else { return };
    let _tunnel = home.inside.attach("tun0", "10.8.0.1");
    home.inside.run("ip addr add 10.8.0.2/24 dev tun0; ip route replace default via 10.8.0.1");
    let server = home.inside.game("serve --open-port --bind 192.168.7.2");
    server.logged("Open to the internet");
    assert!(home.has_mapping());
}

#[test]
fn a_friend_behind_a_router_joins_by_the_host_s_second_address() {
    let Some(home) = Home::new(PUBLIC, "allow") else { return };
    home.outside.run(&format!("ip addr add {PUBLIC}.3/24 dev eth0"));
    // With IPv6 beside IPv4, and without.
    for options in ["--port 5000", "--port 5001 --bind 0.0.0.0"] {
        let server = home.outside.game(&format!("serve {options}"));
        assert_eq!(home.inside.game(&format!("join {PUBLIC}.3:{} --headless", server.port())).id(), 1);
    }
}

#[test]
fn the_default_route_s_address_is_offered_first_and_none_that_is_down_or_made_up() {
    let Some(switch) = first_machine(&[]) else { return };
    let [machine] = switch.lan();
    let _container = machine.attach("vEthernet", "172.17.0.2");
    machine.run(
        "ip addr add 172.17.0.1/24 dev vEthernet; ip addr add 198.18.0.1/24 dev vEthernet
        ip link add idle type veth peer name other; ip addr add 10.0.0.1/24 dev idle",
    );
    let server = machine.game("serve");
    server.logged("Commands");
    let offered = Vec::from_iter(server.log().into_iter().filter(|line| line.ends_with(":27600")));
    assert!(offered[0].contains("192.168.7.2"), "{offered:?}");
    assert!(offered[1..].iter().all(|line| line.contains("172.17.0.1")), "{offered:?}");
}

#[test]
fn a_router_that_refuses_is_silent_or_gives_no_address_is_named_and_play_goes_on() {
    for (network, permission, words) in [
        (PUBLIC, "deny", "router refused"),
        ("100.64.0", "allow", "no outside address"),
        (PUBLIC, "", "did not answer"),
    ] {
        let Some(home) = Home::new(network, if permission.is_empty() { "allow" } else { permission }) else { return };
        if permission.is_empty() {
            home.daemon.signal("STOP");
        }
        let host = home.inside.game("host --headless --open-port");
        assert!(host.id() == 1 && host.logged(words).contains("VPN") && !home.has_mapping());
    }
}

#[test]
fn three_players_finish_a_round_after_their_host_is_killed() {
    let Some(switch) = first_machine(&[]) else { return };
    let [home, machines @ ..] = switch.lan::<4>();
    let host = home.game("serve --map open --score-limit 0 --time-limit 0.3");
    host.port();
    let players = [("Ada", "host"), ("Bo", "rejoin"), ("Cy", "rejoin")].into_iter().zip(&machines);
    let players = Vec::from_iter(players.map(|((name, role), machine)| {
        machine.game(&format!("join 192.168.7.2 --headless --autopilot --name {name} --takeover {role}"))
    }));
    wait_for("a kill", || {
        let ticks = host.all("tick");
        let living = |tick: &serde_json::Value| tick["players"].as_array().unwrap().len();
        ticks.iter().skip_while(|tick| living(tick) < 3).skip_while(|tick| living(tick) == 3).nth(30).map(drop)
    });
    host.process.signal("KILL");

    let before = players[0].logged("Scores:");
    let after = players[0].logged("The round is over");
    let kills = |line: &str, name: &str| {
        line.rsplit(&format!("{name} ")).next().unwrap().split(',').next().unwrap().parse::<u32>().unwrap()
    };
    assert!(["Ada", "Bo", "Cy"].iter().any(|name| kills(&before, name) > 0));
    assert!(["Ada", "Bo", "Cy"].iter().all(|name| kills(&after, name) >= kills(&before, name)), "{before}\n{after}");
}

#[test]
fn of_several_who_would_take_over_one_does_even_if_the_first_in_line_has_gone_too() {
    for first_dies in [false, true] {
        let Some(switch) = first_machine(&[]) else { return };
        let [home, machines @ ..] = switch.lan::<4>();
        let host = home.game("serve --map open");
        host.port();
        let join = |machine: &Machine| machine.game("join 192.168.7.2 --headless --takeover host");
        let mut players = Vec::from_iter(machines.iter().map(join).inspect(|player| drop(player.id())));
        wait_for("all three", || (players[0].latest("frame")["players"].as_array()?.len() == 3).then_some(()));
        host.process.signal("KILL");
        if first_dies {
            players.remove(0);
        }
        let is_with_all = |player: &Game| {
            player.all("joined").len() == 2
                && player.latest("frame")["players"].as_array().unwrap().len() == players.len()
        };
        wait_for("one match", || players.iter().all(is_with_all).then_some(()));
        let hosts = Vec::from_iter(players.iter().map(|player| player.log().concat().contains("Hosting.")));
        assert!(hosts[0] && !hosts[1..].contains(&true), "{hosts:?}");
    }
}

#[test]
fn the_first_in_line_whose_own_link_is_down_does_not_take_over_and_comes_back() {
    let Some(switch) = first_machine(&[]) else { return };
    let [home, away] = switch.lan();
    let host = home.game("serve --map open");
    host.port();
    let guest = away.game("join 192.168.7.2 --headless --takeover host");
    guest.id();
    away.run("ip link set eth0 down");
    guest.logged("Looking for the match");
    away.run("sleep 3; ip link set eth0 up");
    wait_for("the return", || (guest.all("joined").len() == 2).then_some(()));
    assert!(guest.all("listening").is_empty());
}

#[test]
fn localhost_and_ipv6_addresses_join() {
    let Some(machine) = first_machine(&[]) else { return };
    let servers = [machine.game("serve"), machine.game("serve --bind 127.0.0.1 --port 5000")];
    assert_eq!(servers.each_ref().map(|server| server.port()), [27600, 5000]);
    for address in ["localhost:5000", "localhost", "::1", "[::1]:27600", " 127.0.0.1 "] {
        let command = format!("{EXECUTABLE} join '{address}' --headless --seconds 10 --trace - | grep -m 1 joined");
        assert!(machine.run(&command).contains("joined"), "{address}");
    }
}
