//! What a host needs to bring friends in: the addresses, and the way to the internet.

use std::net::SocketAddr;

use egui::Ui;

use crate::runtime::address::Reach;
use crate::runtime::router::Status;
use crate::transport::handshake;
use crate::ui::app::Shell;
use crate::ui::theme;

const MAX_SHOWN: usize = 5;

pub fn addresses(ui: &mut Ui, addresses: &[(Reach, SocketAddr)]) {
    egui::Grid::new("addresses").show(ui, |ui| {
        for (reach, address) in addresses.iter().take(MAX_SHOWN) {
            ui.weak(reach.to_string());
            ui.monospace(address.to_string());
            if ui.small_button("Copy").clicked() {
                ui.ctx().copy_text(address.to_string());
            }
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
    let password = &mut shell.launch.player.password;
    if password.is_empty() && status.is_some() {
        if ui.button(format!("Keep strangers out with the password {suggestion}")).clicked() {
            *password = suggestion.to_owned();
            hosting.server.with(|host, _| host.set_password(password));
        }
    } else if !password.is_empty() && ui.small_button("Copy the password").clicked() {
        ui.ctx().copy_text(password.clone());
    }
}
