//! Hands egui's triangles to SDL, and keeps the ground's tiles as textures, which egui-sdl2's painter cannot.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use anyhow::{Result, anyhow};
use egui::epaint::{ImageDelta, Primitive, WHITE_UV};
use egui::{ClippedPrimitive, Context, ImageData, Mesh, PaintCallback, TextureId, TexturesDelta};
use sdl2::pixels::{Color, PixelFormatEnum};
use sdl2::rect::{FPoint, Rect};
use sdl2::render::{BlendMode, Texture, Vertex, VertexIndices, WindowCanvas};

use super::draw::tiles::{TILE_SIZE, Tile};

#[derive(Default)]
pub struct Renderer {
    textures: HashMap<TextureId, Texture>,
    tiles: Vec<(Weak<Tile>, Texture)>,
    /// Kept from frame to frame, for its room.
    vertices: Vec<Vertex>,
}

impl Renderer {
    pub fn update_textures(&mut self, canvas: &WindowCanvas, mut changes: TexturesDelta) -> Result<()> {
        // Only the fonts have a texture, and it is never freed.
        changes.free.clear();
        for (id, deltas) in changes.set.drain() {
            for delta in deltas {
                self.update_texture(canvas, id, &delta)?;
            }
        }
        Ok(())
    }

    fn update_texture(&mut self, canvas: &WindowCanvas, id: TextureId, delta: &ImageDelta) -> Result<()> {
        let ImageData::Color(image) = &delta.image;
        let [width, height] = image.size.map(|side| side as u32);
        if delta.is_whole() {
            let mut texture = canvas.create_texture_streaming(PixelFormatEnum::RGBA32, width, height)?;
            texture.set_blend_mode(BlendMode::Blend);
            if let Some(old) = self.textures.insert(id, texture) {
                // SAFETY: the canvas that made it is alive.
                unsafe { old.destroy() };
            }
        }
        let [x, y] = delta.pos.unwrap_or_default();
        let pixels = Vec::from_iter(image.pixels.iter().map(|pixel| pixel.to_srgba_unmultiplied()));
        if let Some(texture) = self.textures.get_mut(&id) {
            texture.update(Rect::new(x as i32, y as i32, width, height), pixels.as_flattened(), 4 * image.width())?;
        }
        Ok(())
    }

    /// Draws each tile that is new into a texture, and frees those that have gone out of use.
    pub fn update_tiles(
        &mut self,
        canvas: &mut WindowCanvas,
        context: &Context,
        shapes: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        self.free_tiles(|tile| tile.strong_count() == 0);
        for shape in shapes {
            let Primitive::Callback(callback) = &shape.primitive else { continue };
            let Some(tile) = tile_of(callback).filter(|tile| self.texture_of(tile).is_none()) else { continue };
            let triangles = context.tessellate(tile.shapes.clone(), pixels_per_point);
            let mut texture = canvas.create_texture_target(None, TILE_SIZE, TILE_SIZE)?;
            let mut painted = Ok(());
            canvas.with_texture_canvas(&mut texture, |canvas| {
                painted = self.paint(canvas, &triangles, pixels_per_point);
            })?;
            self.tiles.push((Arc::downgrade(&tile), texture));
            painted?;
        }
        Ok(())
    }

    /// For when the system has lost their pixels, as Direct3D does on a change to full screen.
    pub fn forget_tiles(&mut self) {
        self.free_tiles(|_| true);
    }

    fn free_tiles(&mut self, is_freed: impl Fn(&Weak<Tile>) -> bool) {
        for (_, texture) in self.tiles.extract_if(.., |(tile, _)| is_freed(tile)) {
            // SAFETY: the canvas that made it is alive.
            unsafe { texture.destroy() };
        }
    }

    fn texture_of(&self, tile: &Arc<Tile>) -> Option<&Texture> {
        self.tiles.iter().find(|(kept, _)| kept.as_ptr() == Arc::as_ptr(tile)).map(|(_, texture)| texture)
    }

    pub fn paint(
        &mut self,
        canvas: &mut WindowCanvas,
        shapes: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        canvas.set_blend_mode(BlendMode::Blend);
        for ClippedPrimitive { clip_rect, primitive } in shapes {
            canvas.set_clip_rect(in_pixels(*clip_rect, pixels_per_point));
            match primitive {
                Primitive::Mesh(mesh) => self.paint_mesh(canvas, mesh, pixels_per_point)?,
                Primitive::Callback(callback) => {
                    let Some(texture) = tile_of(callback).and_then(|tile| self.texture_of(&tile)) else { continue };
                    let place = in_pixels(callback.rect, pixels_per_point);
                    canvas.copy(texture, None, place).map_err(|error| anyhow!(error))?;
                }
            }
        }
        canvas.set_clip_rect(None);
        Ok(())
    }

    /// Only text is drawn with the fonts' texture. Plain colours are quicker with none.
    fn paint_mesh(&mut self, canvas: &mut WindowCanvas, mesh: &Mesh, pixels_per_point: f32) -> Result<()> {
        let is_text = |triangle: &[u32; 3]| mesh.vertices[triangle[0] as usize].uv != WHITE_UV;
        let (triangles, _) = mesh.indices.as_chunks();
        for run in triangles.chunk_by(|a, b| is_text(a) == is_text(b)) {
            self.vertices.clear();
            let mut add = |triangle| self.vertices.extend_from_slice(&corners(mesh, triangle, pixels_per_point));
            let texture = if is_text(&run[0]) {
                // SDL's software renderer blurs a letter unless its two triangles meet from top left to bottom right.
                for &[[top_left, top_right, bottom_left], [_, _, bottom_right]] in run.as_chunks().0 {
                    add([top_left, top_right, bottom_right]);
                    add([top_left, bottom_right, bottom_left]);
                }
                self.textures.get(&mesh.texture_id)
            } else {
                run.iter().copied().for_each(add);
                None
            };
            canvas
                .render_geometry(&self.vertices, texture, VertexIndices::Sequential)
                .map_err(|error| anyhow!(error))?;
        }
        Ok(())
    }
}

fn tile_of(callback: &PaintCallback) -> Option<Arc<Tile>> {
    callback.callback.clone().downcast().ok()
}

fn in_pixels(rect: egui::Rect, pixels_per_point: f32) -> Rect {
    let corner = (rect.min * pixels_per_point).round();
    let size = (rect.max * pixels_per_point).round() - corner;
    Rect::new(corner.x as i32, corner.y as i32, size.x as u32, size.y as u32)
}

/// SDL's colours are not premultiplied. So a clear corner needs the hue of the others, or a soft edge fades through black.
fn corners(mesh: &Mesh, [a, b, c]: [u32; 3], pixels_per_point: f32) -> [Vertex; 3] {
    let [a, b, c] = [&mesh.vertices[a as usize], &mesh.vertices[b as usize], &mesh.vertices[c as usize]];
    let hue = [a.color, b.color, c.color].into_iter().find(|colour| colour.a() > 0).unwrap_or_default();
    let convert = |corner: &egui::epaint::Vertex| {
        let [red, green, blue, _] = if corner.color.a() == 0 { hue } else { corner.color }.to_srgba_unmultiplied();
        let position = corner.pos * pixels_per_point;
        // Letters lie on whole pixels but for rounding, for which SDL's software renderer would drop a row of them.
        let position = if corner.uv == WHITE_UV { position } else { position.round() };
        Vertex {
            position: FPoint::new(position.x, position.y),
            color: Color::RGBA(red, green, blue, corner.color.a()),
            tex_coord: FPoint::new(corner.uv.x, corner.uv.y),
        }
    };
    [convert(a), convert(b), convert(c)]
}

#[cfg(test)]
mod tests {
    use egui::{Color32, Pos2};

    use super::*;

    #[test]
    fn a_soft_edge_keeps_its_hue_to_the_end() {
        let mut mesh = Mesh::default();
        for colour in [Color32::RED.gamma_multiply(0.5), Color32::TRANSPARENT, Color32::BLUE] {
            mesh.colored_vertex(Pos2::ZERO, colour);
        }
        let colours = |triangle| corners(&mesh, triangle, 1.0).map(|corner| corner.color.rgba());
        assert_eq!(colours([0, 1, 1]), [(255, 0, 0, 128), (255, 0, 0, 0), (255, 0, 0, 0)]);
        assert_eq!(colours([0, 2, 2])[..2], [(255, 0, 0, 128), (0, 0, 255, 255)]);
    }
}
