//! The server under junk from strangers.

use std::net::UdpSocket;
use std::time::Duration;

use hindsight::session::protocol;
use hindsight_netcode::link::handshake::{REQUEST_SIZE, Step};

use crate::game::*;

fn resident_kib(game: &Game) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", game.process.0.id())).unwrap();
    status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn ten_thousand_junk_datagrams_a_second_cost_no_memory_no_log_and_no_shot() {
    let server = Game::start(&format!("serve {SERVER} --practice"));
    let mut shooter = Game::join(&server, "--input -");
    let target = Game::join(&server, "");
    let (from, to) = wait_for("both players", || shooter.sees(&shooter.id()).zip(shooter.sees(&target.id())));
    shooter.type_line(&format!(r#"{{"aim": {}, "fire": true}}"#, (to - from).to_angle()));
    let memory = resident_kib(&server);
    let lines = server.log().len();
    let port = server.port() as u16;

    let sockets = Vec::from_iter((0..500).map(|_| UdpSocket::bind("127.0.0.1:0").unwrap()));
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        for socket in &sockets {
            let noise = Vec::from_iter((0..dice.usize(..1400)).map(|_| dice.u8(..)));
            let junk = match dice.u8(..4) {
                0 => protocol().write(dice.u64(..).to_le_bytes(), &Step::Hello { padding: &[0; REQUEST_SIZE] }),
                1 => protocol().write([0; 8], &Step::Offer { cookie: dice.u128(..).to_le_bytes(), spake: &[65; 33] }),
                2 => [&[1][..], &noise].concat(),
                _ => noise,
            };
            socket.send_to(&junk, ("127.0.0.1", port)).unwrap();
        }
        std::thread::sleep(Duration::from_millis(45));
    }

    let was_answered =
        |socket: &UdpSocket| socket.set_nonblocking(true).and_then(|()| socket.recv(&mut [0; 1500])).is_ok();
    assert!(sockets.iter().any(was_answered), "the flood never reached the server");
    assert!(resident_kib(&server) < memory + (8 << 10) && server.log().len() <= lines + 2, "{:?}", server.log());
    let fired = shooter.all("shot").len();
    let verdicts = wait_for("every verdict", || Some(server.all("verdict")).filter(|verdicts| verdicts.len() >= fired));
    let victim = target.id();
    assert!(fired > 20 && verdicts.iter().all(|verdict| verdict["hit"] == victim) && target.all("left").is_empty());
}
