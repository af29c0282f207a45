//! What a host needs to bring friends in: the invite, the addresses, and the router's port.

use std::net::SocketAddr;

use egui::Ui;

use crate::reach::invite::{self, InviteOptions, InviteStatus};
use crate::reach::own_addresses::Reach;
use crate::reach::router::Status;
use crate::runtime::Hosting;
use crate::ui::shell::Shell;
use crate::ui::theme;

const MAX_SHOWN: usize = 5;
const COPIED_TIME: f64 = 1.5;

pub fn addresses(ui: &mut Ui, addresses: &[(Reach, SocketAddr)]) {
    egui::Grid::new("addresses").show(ui, |ui| {
        for (reach, address) in addresses.iter().take(MAX_SHOWN) {
            copyable(ui, &reach.to_string(), &address.to_string());
            ui.end_row();
        }
    });
}

/// For a match that is running.
pub fn panel(ui: &mut Ui, shell: &mut Shell, suggestion: &str) {
    let Some(hosting) = &mut shell.hosting else { return };
    if invite::IS_BUILT_IN {
        show_invite(ui, hosting, &shell.launch.player.invites);
        ui.separator();
    }
    if hosting.is_on_a_network() {
        show_port(ui, hosting);
    }
    let password = hosting.server.with(|host| host.password().to_owned());
    let is_open = hosting.router_status().is_some();
    if !password.is_empty() {
        ui.horizontal(|ui| copyable(ui, "password", &password));
    } else if is_open && ui.button(format!("Keep strangers out with the password {suggestion}")).clicked() {
        hosting.server.with(|host| host.set_password(suggestion));
    }
}

/// What stands beside "Invite friends".
pub fn relay_notice(ui: &mut Ui, options: &InviteOptions) {
    let notice = format!("For friends in other homes. It uses {}.", options.whose_relay());
    ui.add(egui::Label::new(egui::RichText::new(notice).small().weak()).wrap());
}

fn show_invite(ui: &mut Ui, hosting: &mut Hosting, options: &InviteOptions) {
    match hosting.invite_status() {
        None => {
            ui.horizontal(|ui| {
                if ui.button("Invite friends").clicked() {
                    hosting.invite(options, |_| {}).unwrap_or_else(|error| log::error!("{error:#}"));
                }
                relay_notice(ui, options);
            });
        }
        Some(InviteStatus::Asking) => drop(ui.horizontal(|ui| (ui.spinner(), ui.label("Making an invite")))),
        Some(InviteStatus::Failed(cause)) => {
            theme::problem(ui, &cause);
        }
        Some(InviteStatus::Ready(rendezvous)) => {
            let code = rendezvous.invite.code();
            let renewal = egui::Id::new("renewal");
            // The old one may be on the clipboard, and looks much the same.
            if ui.data_mut(|data| data.remove_temp::<bool>(renewal)).is_some() {
                copy(ui, &code);
            }
            ui.label("Paste this into a chat. Friends paste it under Join.");
            let mut job =
                egui::text::LayoutJob::simple(code.clone(), egui::FontId::monospace(12.0), theme::ACCENT, 0.0);
            job.wrap.break_anywhere = true;
            ui.add(egui::Label::new(job).wrap().selectable(true));
            ui.horizontal(|ui| {
                copy_button(ui, "Copy invite", &code, false);
                if ui
                    .button("New invite")
                    .on_hover_text("Copies a new one, and stops the old. Nobody is dropped.")
                    .clicked()
                {
                    hosting.renew_invite();
                    ui.data_mut(|data| data.insert_temp(renewal, true));
                }
            });
        }
    }
}

fn show_port(ui: &mut Ui, hosting: &mut Hosting) {
    ui.label("Friends can join at");
    addresses(ui, &hosting.addresses());
    match &hosting.router_status() {
        Some(status @ (Status::Asking | Status::Open(_))) => drop(ui.label(status.to_string())),
        failed => {
            if let Some(status) = &failed {
                theme::problem(ui, &status.to_string());
            }
            if ui
                .button("Open to the internet")
                .on_hover_text("Asks the router, by UPnP, to forward the port")
                .clicked()
            {
                hosting.open_port();
            }
        }
    }
}

fn copyable(ui: &mut Ui, label: &str, text: &str) {
    ui.weak(label);
    ui.monospace(text);
    copy_button(ui, "Copy", text, true);
}

/// For a moment after a click, it says that it has worked.
fn copy_button(ui: &mut Ui, label: &str, text: &str, is_small: bool) {
    let id = egui::Id::new(text);
    let now = ui.input(|input| input.time);
    let is_fresh = ui.data(|data| data.get_temp(id)).is_some_and(|copied_at: f64| now - copied_at < COPIED_TIME);
    let button = egui::Button::new(if is_fresh { "Copied" } else { label });
    let response = if is_small { ui.add(button.small()) } else { ui.add_sized([105.0, 28.0], button) };
    if response.clicked() {
        copy(ui, text);
    }
}

fn copy(ui: &Ui, text: &str) {
    let now = ui.input(|input| input.time);
    ui.ctx().copy_text(text.to_owned());
    ui.data_mut(|data| data.insert_temp(egui::Id::new(text), now));
    ui.ctx().request_repaint_after_secs(COPIED_TIME as f32);
}
