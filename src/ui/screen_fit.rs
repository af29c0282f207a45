//! Fitting frames to the display's rate, and the window to its size.

use hindsight_netcode::Seconds;

/// How late SDL's wait for an event may end. On Windows it uses a timer of 10 ms or more, which is up to 16 ms late.
pub const EVENT_WAIT_LATENESS: Seconds = if cfg!(windows) { 0.03 } else { 0.0 };
/// Events are looked for this often during a sleep, which the system times finely.
const SLICE: Seconds = 0.001;
/// For the title bar and the borders.
const FRAME: (u32, u32) = (16, 56);

/// The next part of a wait for a frame.
#[derive(Debug, PartialEq)]
pub enum Wait {
    Over,
    Sleep(Seconds),
    ForEvent { milliseconds: u32 },
}

impl Wait {
    pub fn next(time_left: Seconds, lateness: Seconds) -> Self {
        match (1000.0 * (time_left - lateness)) as u32 {
            _ if time_left <= 0.0 => Self::Over,
            0 => Self::Sleep(time_left.min(SLICE)),
            milliseconds => Self::ForEvent { milliseconds },
        }
    }
}

/// With no cap, a little under the display's: vsync then sets the pace, and this only steps in where it is missing.
pub fn frame_interval(cap: Option<u16>, display_hz: Option<i32>) -> Seconds {
    let display_hz = display_hz.filter(|&hz| hz > 0).unwrap_or(60);
    1.0 / cap.map_or(f64::from(display_hz + 2), f64::from)
}

/// The largest size of the same shape, up to `wanted`, that fits in `usable` with its frame.
pub fn window_size(wanted: (u32, u32), usable: (u32, u32)) -> (u32, u32) {
    let share = |wanted, usable: u32, frame| f64::from(usable.saturating_sub(frame)) / f64::from(wanted);
    let scale = share(wanted.0, usable.0, FRAME.0).min(share(wanted.1, usable.1, FRAME.1)).min(1.0);
    ((f64::from(wanted.0) * scale) as u32, (f64::from(wanted.1) * scale) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_the_timers_of_windows_every_frame_comes_on_time() {
        for hz in [5.0, 30.0, 60.0, 144.0, 240.0] {
            let mut now = 0.0;
            for due in (1..100).map(|frame| f64::from(frame) / hz) {
                loop {
                    now += match Wait::next(due - now, 0.03) {
                        Wait::Over => break,
                        Wait::Sleep(time) => time + 0.0005,
                        Wait::ForEvent { milliseconds } => f64::from(milliseconds.max(10) + 16) / 1000.0,
                    };
                }
                assert!((now - due).abs() < 0.001, "{hz} Hz: {}", now - due);
            }
        }
    }

    #[test]
    fn frames_keep_up_with_a_fast_display_unless_they_are_capped() {
        let cases = [(None, Some(144)), (Some(30), Some(144)), (None, Some(0)), (None, None)];
        assert_eq!(cases.map(|(cap, hz)| (1.0 / frame_interval(cap, hz)).round()), [146.0, 30.0, 62.0, 62.0]);
    }

    #[test]
    fn the_window_fits_a_1080p_laptop_at_150_percent_and_is_left_alone_on_a_larger_screen() {
        assert_eq!(window_size((1280, 720), (1280, 672)), (1095, 616));
        assert_eq!(window_size((1280, 720), (1920, 1040)), (1280, 720));
    }
}
