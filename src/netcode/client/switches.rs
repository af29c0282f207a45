//! Each technique can be switched off, to bring back the fault that it cures.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Technique {
    /// Off, a correction is a hard snap.
    Smoothing,
    Prediction,
    InputReplay,
    Interpolation,
    Extrapolation,
    LagCompensation,
}

impl Technique {
    pub const ALL: [Self; 6] = [
        Self::Smoothing,
        Self::Prediction,
        Self::InputReplay,
        Self::Interpolation,
        Self::Extrapolation,
        Self::LagCompensation,
    ];

    /// As on the command line and in the trace.
    pub fn name(self) -> &'static str {
        match self {
            Self::Smoothing => "reconcile",
            Self::Prediction => "prediction",
            Self::InputReplay => "input-replay",
            Self::Interpolation => "interpolation",
            Self::Extrapolation => "extrapolation",
            Self::LagCompensation => "lag-compensation",
        }
    }

    pub fn value(self, on: bool) -> &'static str {
        match (self, on) {
            (Self::Smoothing, true) => "smooth",
            (Self::Smoothing, false) => "snap",
            (_, true) => "on",
            (_, false) => "off",
        }
    }
}

/// Which techniques one client uses. By default, all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Switches {
    off: [bool; Technique::ALL.len()],
}

impl Switches {
    pub fn is_on(self, technique: Technique) -> bool {
        !self.off[technique as usize]
    }

    pub fn with(mut self, technique: Technique, on: bool) -> Self {
        self.off[technique as usize] = !on;
        self
    }

    pub fn toggle(&mut self, technique: Technique) {
        self.off[technique as usize] ^= true;
    }
}
