//! Asks whether a host is there, without joining it.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use hindsight_netcode::link::MAX_DATAGRAM;
use hindsight_netcode::link::handshake::{self, REQUEST_SIZE, Step};

use super::own_addresses::own_address_towards;
use crate::session::protocol;

const TRIES: usize = 2;
const WAIT: Duration = Duration::from_millis(400);

/// Takes under a second. It fails if this machine has no way there at all.
pub fn answers(host: SocketAddr) -> io::Result<bool> {
    let socket = UdpSocket::bind((own_address_towards(host)?, 0))?;
    socket.set_read_timeout(Some(WAIT))?;
    let attempt = handshake::random();
    let mut buffer = [0; MAX_DATAGRAM];
    for _ in 0..TRIES {
        socket.send_to(&protocol().write(attempt, &Step::Hello { padding: &[0; REQUEST_SIZE] }), host)?;
        let answer = socket.recv(&mut buffer).ok().and_then(|length| protocol().read(&buffer[..length]));
        if answer.is_some_and(|answer| answer.attempt == attempt) {
            return Ok(true);
        }
    }
    Ok(false)
}
