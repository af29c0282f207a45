//! What a host needs to bring friends in: the addresses, and the way to the internet.

use std::net::SocketAddr;

use egui::Ui;
use hindsight_netcode::link::handshake;

use crate::reach::own_addresses::Reach;
use crate::reach::router::Status;
use crate::ui::app::Shell;
use crate::ui::theme;

const MAX_SHOWN: usize = 5;

pub fn addresses(ui: &mut Ui, addresses: &[(Reach, SocketAddr)]) {
    egui::Grid::new("addresses").show(ui, |ui| {
        for (reach, address) in addresses.iter().take(MAX_SHOWN) {
            copyable(ui, &reach.to_string(), &address.to_string());
            ui.end_row();
        }
    });
}

/// Easy to read out, and ample against guessing at one try a second.
pub fn suggest_password() -> String {
    let letter = |(place, byte): (usize, u8)| {
        let letters: &[u8] = if place % 2 == 0 { b"bdfghjkmnprstvwz" } else { b"aeou" };
        char::from(letters[usize::from(byte) % letters.len()])
    };
    handshake::random::<10>().into_iter().enumerate().map(letter).collect()
}

/// For a match that is running.
pub fn panel(ui: &mut Ui, shell: &mut Shell, suggestion: &str) {
    let Some(hosting) = shell.hosting.as_mut().filter(|hosting| hosting.is_reachable()) else { return };
    ui.label("Friends can join at");
    addresses(ui, &hosting.addresses());
    let status = hosting.router_status();
    match &status {
        Some(status @ (Status::Asking | Status::Open(_))) => drop(ui.label(status.to_string())),
        failed => {
            failed.iter().for_each(|status| theme::problem(ui, &status.to_string()));
            if ui
                .button("Open to the internet")
                .on_hover_text("Asks the router, by UPnP, to forward the port")
                .clicked()
            {
                hosting.open_port();
            }
        }
    }
    let password = hosting.server.with(|host| host.password().to_owned());
    if !password.is_empty() {
        ui.horizontal(|ui| copyable(ui, "password", &password));
    } else if status.is_some() && ui.button(format!("Keep strangers out with the password {suggestion}")).clicked() {
        hosting.server.with(|host| host.set_password(suggestion));
    }
}

fn copyable(ui: &mut Ui, label: &str, text: &str) {
    ui.weak(label);
    ui.monospace(text);
    if ui.small_button("Copy").clicked() {
        ui.ctx().copy_text(text.to_owned());
    }
}
