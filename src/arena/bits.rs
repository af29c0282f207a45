//! Writes and reads bits through one trait, so that [`codec`](super::codec) describes each field once, for both ways.

use bitstream_io::{BigEndian, BitRead, BitReader, BitWrite, BitWriter};
use glam::Vec2;
use hindsight_netcode::Tick;
use hindsight_netcode::wire::Malformed;

pub type Coded<T = ()> = Result<T, Malformed>;

/// A writer sends the value that it is given, and leaves it be. A reader overwrites it with the one that was sent.
pub trait Coder {
    const READS: bool;

    fn flag(&mut self, value: bool) -> Coded<bool>;

    /// In chunks of `BITS` bits, as many as it takes: the nearer to zero, the shorter.
    fn number<const BITS: u32>(&mut self, value: i64) -> Coded<i64>;

    /// In exactly `BITS` bits.
    fn bits<const BITS: u32>(&mut self, value: u8) -> Coded<u8>;

    /// Its distance from a guess.
    fn near<const BITS: u32, T: Copy + Into<i64> + TryFrom<i64>>(&mut self, value: &mut T, guess: T) -> Coded {
        let distance = self.number::<BITS>((*value).into() - guess.into())?;
        *value = guess.into().checked_add(distance).and_then(|sum| sum.try_into().ok()).ok_or(Malformed)?;
        Ok(())
    }

    /// For what seldom changes: one bit if the guess is right.
    fn rare<T: Copy + PartialEq + Into<i64> + TryFrom<i64>>(&mut self, value: &mut T, guess: T) -> Coded {
        if self.flag(*value != guess)? { self.near::<5, T>(value, guess) } else { Ok(()) }
    }

    /// A moment that is either as guessed or recent.
    fn moment(&mut self, value: &mut Tick, guess: Tick, now: Tick) -> Coded {
        if self.flag(*value != guess)? {
            let age = self.number::<3>(now - *value)?;
            *value = (0..=now - Tick::LONG_AGO).contains(&age).then(|| now - age).ok_or(Malformed)?;
        }
        Ok(())
    }

    /// A vector that is a whole number of `steps` to the unit, by its distance from a guess.
    fn vector(&mut self, value: &mut Vec2, guess: Vec2, steps: f32) -> Coded {
        for axis in 0..2 {
            let mut whole = (value[axis] * steps) as i32;
            self.near::<5, i32>(&mut whole, (guess[axis] * steps) as i32)?;
            value[axis] = whole as f32 / steps;
        }
        Ok(())
    }

    /// The top `significant` bits of an angle, by the shorter way round from a guess.
    fn turn(&mut self, value: &mut u16, guess: u16, significant: u32) -> Coded {
        let shift = u16::BITS - significant;
        let turn = self.number::<3>((value.wrapping_sub(guess) as i16 >> shift).into())?;
        *value = guess.wrapping_add((turn as u16) << shift);
        Ok(())
    }

    /// One of a few, by its place among them.
    fn choice<T: Copy + PartialEq>(&mut self, value: &mut T, choices: impl IntoIterator<Item = T>) -> Coded {
        for choice in choices {
            if self.flag(*value == choice)? {
                *value = choice;
                return Ok(());
            }
        }
        Err(Malformed)
    }
}

pub struct Writer(BitWriter<Vec<u8>, BigEndian>);

impl Writer {
    pub fn write(content: impl FnOnce(&mut Self) -> Coded) -> Vec<u8> {
        let mut writer = Self(BitWriter::new(Vec::with_capacity(128)));
        content(&mut writer).expect("the server's own world is within the codec's limits");
        writer.0.byte_align().expect("a vector takes any write");
        writer.0.into_writer()
    }
}

impl Coder for Writer {
    const READS: bool = false;

    fn flag(&mut self, value: bool) -> Coded<bool> {
        self.0.write_bit(value).map(|()| value).map_err(|_| Malformed)
    }

    fn bits<const BITS: u32>(&mut self, value: u8) -> Coded<u8> {
        self.0.write::<BITS, u8>(value).map(|()| value).map_err(|_| Malformed)
    }

    fn number<const BITS: u32>(&mut self, value: i64) -> Coded<i64> {
        self.0.write_signed_vbr::<BITS, i64>(value).map(|()| value).map_err(|_| Malformed)
    }
}

pub struct Reader<'a>(BitReader<&'a [u8], BigEndian>);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(BitReader::new(bytes))
    }
}

impl Coder for Reader<'_> {
    const READS: bool = true;

    fn flag(&mut self, _: bool) -> Coded<bool> {
        self.0.read_bit().map_err(|_| Malformed)
    }

    fn bits<const BITS: u32>(&mut self, _: u8) -> Coded<u8> {
        self.0.read::<BITS, u8>().map_err(|_| Malformed)
    }

    fn number<const BITS: u32>(&mut self, _: i64) -> Coded<i64> {
        self.0.read_signed_vbr::<BITS, i64>().map_err(|_| Malformed)
    }
}
