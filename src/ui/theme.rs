//! One style: a dark arena, crisp shapes, bright players.

use egui::text::LayoutJob;
use egui::{Color32, CornerRadius, FontId, RichText, Stroke, TextStyle, Ui, vec2};

use crate::arena::Team;
use crate::session::COLOURS;

pub const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub const VOID: Color32 = rgb(0x080a10);
pub const FLOOR: Color32 = rgb(0x10141f);
pub const WALL: Color32 = rgb(0x2a3452);
pub const WALL_EDGE: Color32 = rgb(0x56679c);
pub const PANEL: Color32 = rgb(0x1a2031);
pub const TEXT: Color32 = rgb(0xeef2fb);
pub const DIM: Color32 = rgb(0x9aa6c4);
pub const ACCENT: Color32 = rgb(0x3fe0d0);
pub const GOOD: Color32 = rgb(0x6ee77a);
pub const WARNING: Color32 = rgb(0xffc857);
pub const DANGER: Color32 = rgb(0xff5d6c);

pub const PAD: Color32 = rgb(0xc6ff4a);
pub const TELEPORTERS: [Color32; 4] = [rgb(0x4be3ff), rgb(0xd678ff), rgb(0x5dffb0), rgb(0xffe066)];

pub const PLAYERS: [Color32; COLOURS as usize] = [
    ACCENT,
    rgb(0xff8a3d),
    rgb(0xff6fc4),
    rgb(0xf5e050),
    rgb(0x6ba3ff),
    rgb(0x9be564),
    rgb(0xb98cff),
    rgb(0xe8ecf5),
    rgb(0xff5148),
    rgb(0x21b86b),
    rgb(0xffc4a3),
    rgb(0xe646ff),
    rgb(0xb0e9ff),
    rgb(0xc9a227),
    rgb(0x7d78ff),
    rgb(0xc08a72),
];
/// For a bot, if people wear all of those.
pub const STEEL: Color32 = rgb(0x8e99ad);

pub fn team_colour(team: Team) -> Color32 {
    match team {
        Team::Orange => rgb(0xff9238),
        Team::Blue => rgb(0x5aa9ff),
    }
}

pub fn faded(colour: Color32, opacity: f32) -> Color32 {
    colour.gamma_multiply(opacity.clamp(0.0, 1.0))
}

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    // Those would come from the font's texture, which breaks SDL's batches.
    context.tessellation_options_mut(|options| options.prerasterized_discs = false);
    context.all_styles_mut(|style| {
        for (text, size) in
            [(TextStyle::Small, 13.0), (TextStyle::Body, 16.0), (TextStyle::Button, 16.0), (TextStyle::Heading, 26.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(14.0));
        style.spacing.item_spacing = vec2(10.0, 8.0);
        style.spacing.button_padding = vec2(12.0, 5.0);
        style.spacing.interact_size.y = 26.0;
        style.spacing.slider_width = 190.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        visuals.panel_fill = FLOOR;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = VOID;
        visuals.slider_trailing_fill = true;
        visuals.weak_text_color = Some(DIM);
        visuals.selection = egui::style::Selection { bg_fill: rgb(0x16756e), stroke: Stroke::new(1.0, TEXT) };
        visuals.text_cursor.blink = false;
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.noninteractive.bg_stroke.color = WALL;
        // Or an empty check box is hard to see.
        visuals.widgets.inactive.bg_stroke = Stroke::new(1.0, WALL_EDGE);
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.inactive, WALL),
            (&mut widgets.hovered, rgb(0x3b4a75)),
            (&mut widgets.active, WALL_EDGE),
            (&mut widgets.open, WALL),
        ] {
            widget.bg_fill = fill;
            widget.weak_bg_fill = fill;
            widget.corner_radius = CornerRadius::same(5);
            widget.fg_stroke.color = TEXT;
        }
    });
}

/// Pieces of text in a row, each with its colour.
pub fn job(size: f32, pieces: &[(&str, Color32)]) -> LayoutJob {
    let mut job = LayoutJob::default();
    for &(text, colour) in pieces {
        job.append(text, 0.0, egui::TextFormat::simple(FontId::proportional(size), colour));
    }
    job
}

/// A panel in the middle of the window, which scrolls if the window is too small for it.
pub fn card<T>(ui: &Ui, id: &str, width: f32, content: impl FnOnce(&mut Ui) -> T) -> T {
    let room = ui.ctx().content_rect().size() - vec2(60.0, 60.0);
    let area = egui::Area::new(egui::Id::new(id))
        .anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0])
        .default_size(room)
        .fade_in(false);
    let frame = egui::Frame::new().fill(PANEL).stroke(Stroke::new(1.0, WALL)).corner_radius(10).inner_margin(20);
    let shown = area.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.set_width(width.min(room.x));
            ui.set_max_height(room.y);
            egui::ScrollArea::vertical().max_height(room.y).show(ui, content).inner
        })
    });
    shown.inner.inner
}

/// Two columns, of which the left has this width.
pub fn beside(ui: &mut Ui, width: f32, content: impl FnOnce([&mut Ui; 2])) {
    let whole = ui.available_rect_before_wrap();
    let column = |ui: &mut Ui, rect| {
        ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(egui::Layout::top_down(egui::Align::Min)))
    };
    let mut left = column(ui, whole.with_max_x(whole.left() + width));
    let mut right = column(ui, whole.with_min_x(whole.left() + width + 20.0));
    content([&mut left, &mut right]);
    ui.advance_cursor_after_rect(left.min_rect().union(right.min_rect()));
}

/// The button that a screen is there for.
pub fn main_button(ui: &mut Ui, label: &str) -> bool {
    ui.add(egui::Button::new(RichText::new(label).color(VOID)).fill(ACCENT)).clicked()
}

pub fn problem(ui: &mut Ui, words: &str) {
    let mut letters = words.chars();
    ui.colored_label(
        WARNING,
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>(),
    );
}
