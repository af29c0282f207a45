//! Machines made of network namespaces, on networks of a test's own.

use std::io::Write;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::game::*;

/// A machine with a network to itself. Nothing that it sends can leave the test.
pub struct Machine(String);

impl Machine {
    fn new() -> Option<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("hindsight-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let made =
            Command::new("ip").args(["netns", "add", &name]).output().is_ok_and(|output| output.status.success());
        let machine = made.then(|| Self(name))?;
        machine.run("ip link set lo up");
        Some(machine)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new("ip");
        command.args(["netns", "exec", &self.0, program]);
        command
    }

    pub fn run(&self, script: &str) -> String {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn game(&self, args: &str) -> Game {
        Game::through(&mut self.command(EXECUTABLE), args)
    }

    /// Another machine, on a cable that ends here in the interface `port`.
    pub fn attach(&self, port: &str, address: &str) -> Self {
        let other = Self::new().unwrap();
        self.run(&format!("ip link add {port} type veth peer name eth0 netns {}; ip link set {port} up", other.0));
        other.run(&format!("ip addr add {address}/24 dev eth0; ip link set eth0 up"));
        other
    }

    /// Makes this a router's inside, with machines at 192.168.7.2 and up.
    pub fn lan<const N: usize>(&self) -> [Self; N] {
        self.run("ip link add name lan type bridge; ip addr add 192.168.7.1/24 dev lan; ip link set lan up");
        std::array::from_fn(|index| {
            let machine = self.attach(&format!("port{index}"), &format!("192.168.7.{}", index + 2));
            self.run(&format!("ip link set port{index} master lan"));
            machine.run("ip route add default via 192.168.7.1");
            machine
        })
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        drop(Command::new("ip").args(["netns", "delete", &self.0]).status());
    }
}

/// The first machine, or `None` after saying that the test is skipped. In CI a skip is a failure.
pub fn first_machine(tools: &[&str]) -> Option<Machine> {
    let has = |tool: &&str| Command::new(tool).arg("--version").output().is_ok();
    let machine = Machine::new().filter(|_| tools.iter().all(has));
    if machine.is_none() {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Straight to standard error, where the test runner does not hide it.
        let _ =
            writeln!(std::io::stderr(), "SKIPPED {test}: it needs root, network namespaces, ip {}", tools.join(" "));
        assert!(std::env::var_os("CI").is_none());
    }
    machine
}
