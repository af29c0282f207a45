//! The orders that whoever runs `serve` can type.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use hindsight_netcode::{Endpoint, PlayerId, Reason};

use super::{Hosting, Stop, Trace, headless};
use crate::arena::{Arena, Scores};
use crate::reach::invite::{InviteOptions, InviteStatus};
use crate::session::{MAX_CHAT, Roster};
use crate::{maps, text};

pub const HELP: &str = "Commands: players, kick NAME|ID, ban NAME|ID, unban, map NAME|FILE, restart, shuffle, say TEXT, invite [new], quit";

/// Carries out one line, and returns what to say to it.
pub fn obey(line: &str, hosting: &mut Hosting, invites: &InviteOptions, stop: &Stop, trace: &Trace) -> Result<String> {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let (rest, server) = (rest.trim(), &hosting.server);
    let expel = |reason| server.with(|host| find(&host.roster(), rest).map(|id| host.expel(id, reason)));
    match word.to_lowercase().as_str() {
        "" => {}
        "unban" | "restart" | "shuffle" | "quit" | "exit" if !rest.is_empty() => bail!("{word} takes nothing after it"),
        "help" | "?" => return Ok(HELP.into()),
        "players" => return Ok(server.with(|host| list(&host.roster(), host.scores()))),
        "kick" => expel(Reason::Kicked)?,
        "ban" => expel(Reason::Banned)?,
        "unban" => return Ok(format!("Bans lifted: {}", server.with(|host| host.transport_mut().unban_all()))),
        "say" if rest.chars().count() > MAX_CHAT => bail!("a line of chat has at most {MAX_CHAT} characters"),
        "map" => load_map(rest, stop).map(|arena| server.with(|host| host.start_round(arena)))?,
        "restart" => server.with(|host| host.restart()),
        "shuffle" => server.with(|host| host.shuffle_teams()),
        "say" => server.with(|host| host.chat(None, rest)),
        "invite" => match (rest.to_lowercase().as_str(), hosting.invite_status()) {
            ("" | "new", None) => hosting.invite(invites, headless::invite_printer(trace))?,
            ("new", Some(_)) => hosting.renew_invite(),
            ("", Some(InviteStatus::Ready(rendezvous))) => return Ok(rendezvous.invite.code()),
            ("", Some(InviteStatus::Asking)) => return Ok("The relay has yet to answer".into()),
            ("", Some(InviteStatus::Failed(cause))) => bail!(cause),
            _ => bail!("`invite` shows the invite, and `invite new` withdraws it for another"),
        },
        "quit" | "exit" => stop.ask(),
        _ => bail!("there is no command {:?}. {HELP}", text::clean(word, 32)),
    }
    Ok(String::new())
}

/// On a thread of its own, since a file on a share that has stalled must not keep the program from ending.
fn load_map(pasted: &str, stop: &Stop) -> Result<Arc<Arena>> {
    let (pasted, (sender, loaded)) = (pasted.to_owned(), mpsc::channel());
    std::thread::spawn(move || sender.send(maps::load(&maps::as_pasted(&pasted))));
    loop {
        match loaded.recv_timeout(Duration::from_millis(200)) {
            Err(RecvTimeoutError::Timeout) if !stop.is_due() => {}
            outcome => return outcome.ok().context("the map was not read to its end")?,
        }
    }
}

/// A number is an id before it is a name, so that nobody can shield themself by taking another's id as a name.
fn find(roster: &Roster, wanted: &str) -> Result<PlayerId> {
    let by_id = roster.iter().find(|(id, _)| id.to_string() == wanted);
    let by_name = |name: &str| roster.iter().find(|(_, member)| member.name.to_lowercase() == name.to_lowercase());
    let found = by_id.or_else(|| by_name(wanted)).or_else(|| by_name(wanted.trim_matches(['"', '\''])));
    let (&id, member) = found.with_context(|| format!("nobody here is called {wanted:?}; `players` lists them"))?;
    if member.is_bot { bail!("{} is a bot, and leaves when a player needs the place", member.name) } else { Ok(id) }
}

fn list(roster: &Roster, scores: &Scores) -> String {
    let lines = roster.iter().map(|(&id, member)| match scores.of(id) {
        Some(score) if member.is_bot => format!("{id:>4}  {} (bot), {} kills", member.name, score.kills),
        Some(score) => format!("{id:>4}  {}, {} kills, {} ms", member.name, score.kills, member.ping),
        None => format!("{id:>4}  {}, watching", member.name),
    });
    if roster.is_empty() { "Nobody is here".into() } else { Vec::from_iter(lines).join("\n") }
}
