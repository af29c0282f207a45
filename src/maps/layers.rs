//! A map's layers, each with what it has from the groups that it is in.

use anyhow::{Result, ensure};
use glam::Vec2;

use super::meaning::{self, Meaning};
use super::report::quoted;
use super::xml::Element;

const MAX_LAYERS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub element: &'a Element,
    /// In pixels.
    pub offset: Vec2,
    /// By a class or a property.
    pub stated: Option<Meaning>,
    /// By a name, or by scrolling at a pace of its own.
    pub implied: Option<(Meaning, &'static str)>,
}

impl Layer<'_> {
    pub fn title(&self) -> String {
        format!("layer {}", quoted(self.element.name()))
    }
}

/// From the bottom up.
pub fn flatten(map: &Element) -> Result<Vec<Layer<'_>>> {
    let mut layers = Vec::new();
    add_children(Layer { element: map, offset: Vec2::ZERO, stated: None, implied: None }, &mut layers)?;
    Ok(layers)
}

fn add_children<'a>(group: Layer<'a>, layers: &mut Vec<Layer<'a>>) -> Result<()> {
    let is_layer = |child: &&Element| ["layer", "objectgroup", "imagelayer", "group"].contains(&child.tag.as_str());
    for element in group.element.children.iter().filter(is_layer) {
        let paces = [element.number("parallaxx")?, element.number("parallaxy")?];
        let has_parallax = paces.into_iter().flatten().any(|pace| pace != 1.0);
        let by_name = meaning::of_layer_name(element.name()).map(|meaning| (meaning, "the layer's name"));
        let by_group = group.implied.map(|(meaning, _)| (meaning, "its group"));
        let layer = Layer {
            element,
            offset: group.offset + element.pair("offsetx", "offsety")?,
            stated: meaning::stated(element).or(group.stated),
            implied: by_name.or(has_parallax.then_some((Meaning::Scenery, "its parallax"))).or(by_group),
        };
        if element.tag == "group" {
            add_children(layer, layers)?;
        } else {
            layers.push(layer);
            ensure!(layers.len() <= MAX_LAYERS, "it has over {MAX_LAYERS} layers");
        }
    }
    Ok(())
}
