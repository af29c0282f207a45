//! Runs the executable, and reads its trace and its log.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use glam::Vec2;
use serde_json::Value;

pub const EXECUTABLE: &str = env!("CARGO_BIN_EXE_hindsight");
pub const SERVER: &str = "--bind 127.0.0.1 --port 0 --map open --bots 0";

/// Generous, so that a busy machine fails nothing.
#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let give_up = Instant::now() + Duration::from_secs(45);
    while Instant::now() < give_up {
        if let Some(found) = look() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("never saw {what}");
}

/// A process that ends with the test.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

pub struct Game {
    pub process: Process,
    records: Arc<Mutex<Vec<Value>>>,
    log: Arc<Mutex<Vec<String>>>,
    readers: Vec<JoinHandle<()>>,
}

impl Game {
    pub fn start(args: &str) -> Self {
        Self::through(Command::new(EXECUTABLE).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), args)
    }

    /// `command` leads up to the executable's own arguments.
    pub fn through(command: &mut Command, args: &str) -> Self {
        command
            .args(["--trace", "-", "--seconds", "120"])
            .args(args.split_whitespace())
            .env_remove("HINDSIGHT_PASSWORD")
            .env_remove("HINDSIGHT_RELAY")
            .env_remove("HINDSIGHT_RELAY_CA");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let records = Arc::default();
        let log = Arc::default();
        let readers = vec![
            collect(child.stdout.take().unwrap(), &records, |line| serde_json::from_str(&line).unwrap()),
            collect(child.stderr.take().unwrap(), &log, |line| line),
        ];
        Self { process: Process(child), records, log, readers }
    }

    pub fn join(host: &Self, args: &str) -> Self {
        Self::start(&format!("join 127.0.0.1:{} --headless {args}", host.port()))
    }

    pub fn all(&self, event: &str) -> Vec<Value> {
        self.records.lock().unwrap().iter().filter(|record| record["event"] == event).cloned().collect()
    }

    #[track_caller]
    pub fn latest(&self, event: &str) -> Value {
        wait_for(event, || self.records.lock().unwrap().iter().rfind(|record| record["event"] == event).cloned())
    }

    pub fn port(&self) -> u64 {
        self.latest("listening")["port"].as_u64().unwrap()
    }

    pub fn id(&self) -> Value {
        self.latest("joined")["player"].clone()
    }

    /// Where the newest frame draws a player.
    pub fn sees(&self, id: &Value) -> Option<Vec2> {
        self.latest("frame")["players"].as_array()?.iter().find(|player| player["id"] == *id).map(place)
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.process.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn log(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn logged(&self, words: &str) -> String {
        wait_for(words, || self.log().into_iter().find(|line| line.contains(words)))
    }

    pub fn exit_code(&mut self) -> i32 {
        let status = wait_for("the exit", || self.process.0.try_wait().unwrap());
        for reader in self.readers.drain(..) {
            reader.join().unwrap();
        }
        status.code().unwrap()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log().join("\n"));
        }
    }
}

pub fn place(record: &Value) -> Vec2 {
    Vec2::from(["x", "y"].map(|axis| record[axis].as_f64().unwrap() as f32))
}

fn collect<T: Send + 'static>(
    pipe: impl Read + Send + 'static,
    into: &Arc<Mutex<Vec<T>>>,
    parse: fn(String) -> T,
) -> JoinHandle<()> {
    let into = into.clone();
    std::thread::spawn(move || {
        BufReader::new(pipe).lines().map_while(Result::ok).map(parse).for_each(|item| into.lock().unwrap().push(item))
    })
}
