//! The tiles of a layer, in each of Tiled's encodings.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use glam::IVec2;

use super::tileset;
use super::xml::Element;

/// zstd would otherwise set aside up to 128 MiB on a file's word.
const ZSTD_WINDOW_LOG: u32 = 24;

/// A whole layer, or on an infinite map, a piece of one.
pub struct Chunk<'a> {
    pub corner: IVec2,
    pub size: IVec2,
    format: &'a Element,
    text: &'a str,
}

pub fn chunks(layer: &Element) -> Result<Vec<Chunk<'_>>> {
    let Some(data) = layer.child("data") else { return Ok(Vec::new()) };
    let size_of = |sized: &Element| anyhow::Ok(sized.pair("width", "height")?.as_ivec2().max(IVec2::ZERO));
    if data.child("chunk").is_none() && !data.text.is_empty() {
        return Ok(vec![Chunk { corner: IVec2::ZERO, size: size_of(layer)?, format: data, text: &data.text }]);
    }
    let read = |chunk| Ok(Chunk { corner: corner_of(chunk)?, size: size_of(chunk)?, format: data, text: &chunk.text });
    data.all("chunk").map(read).collect()
}

fn corner_of(chunk: &Element) -> Result<IVec2> {
    Ok(chunk.pair("x", "y")?.as_ivec2())
}

impl Chunk<'_> {
    pub fn area(&self) -> u64 {
        self.size.x as u64 * self.size.y as u64
    }

    /// Each tile that is not empty, with its place.
    pub fn tiles(&self) -> Result<impl Iterator<Item = (IVec2, u32)> + use<>> {
        let gids = self.decode()?;
        let count = gids.len() as u64;
        let area = self.area();
        ensure!(count >= area, "its data has fewer tiles than its size says; save it again from Tiled");
        ensure!(count == area, "its data has more tiles than its size says; save it again from Tiled");
        let corner = self.corner;
        let width = self.size.x;
        let placed = (0..).zip(gids).map(move |(index, gid)| (corner + IVec2::new(index % width, index / width), gid));
        Ok(placed.filter(|&(_, gid)| !tileset::is_empty(gid)))
    }

    /// Never more than one tile beyond its size.
    fn decode(&self) -> Result<Vec<u32>> {
        let most = self.area() + 1;
        if self.format.get("encoding") != Some("base64") {
            let numbers = self.text.split(|letter: char| letter == ',' || letter.is_whitespace());
            let numbers = numbers.filter(|number| !number.is_empty()).take(most as usize);
            return numbers.map(|number| number.parse().context("a tile in it is not a number")).collect();
        }
        let letters = Vec::from_iter(self.text.bytes().filter(|byte| !byte.is_ascii_whitespace()));
        let packed = data_encoding::BASE64.decode(&letters).context("its data is not base 64")?;
        let unpacker: Box<dyn Read> = match self.format.get("compression").unwrap_or_default() {
            "" => Box::new(&packed[..]),
            "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
            "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
            "zstd" => {
                let mut decoder = zstd::Decoder::new(&packed[..])?;
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
            _ => bail!("its compression is unknown; choose CSV as the Tile Layer Format in Map Properties"),
        };
        let mut bytes = Vec::new();
        unpacker.take(4 * most).read_to_end(&mut bytes).context("its data cannot be unpacked")?;
        Ok(bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect())
    }
}
