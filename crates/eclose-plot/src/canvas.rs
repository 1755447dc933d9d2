//! Shapes and text on a page. This module and the linear ticks are all that know kuva.

use std::fmt::Write;

use kuva::backend::svg::SvgBackend;
pub(crate) use kuva::render::render::TextAnchor as Anchor;
use kuva::render::render::{PathData, Primitive, Scene};
pub(crate) use kuva::render::render_utils::compute_tick_step as tick_step;

pub(crate) const INK: &str = "#222222";
pub(crate) const GRID: &str = "#e6e6e6";
pub(crate) const FONT_SIZE: f64 = 12.0;

/// A position on the page, from its top left corner.
pub(crate) type Position = (f64, f64);

/// A rectangle on the page.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Area {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) right: f64,
    pub(crate) bottom: f64,
}

impl Area {
    pub(crate) fn corners(self) -> [Position; 4] {
        let Self { left, top, right, bottom } = self;
        [(left, top), (right, top), (right, bottom), (left, bottom)]
    }

    pub(crate) fn centre(self) -> Position {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }
}

pub(crate) struct Canvas(Scene);

impl Canvas {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        let mut scene = Scene::new(width.ceil(), height.ceil()).with_background(Some("white"));
        scene.font_family = Some("Helvetica, Arial, Liberation Sans, sans-serif".into());
        scene.text_color = Some(INK.into());
        Self(scene)
    }

    pub(crate) fn line(&mut self, points: &[Position], colour: &str, width: f64) {
        self.dashed(points, colour, width, None);
    }

    pub(crate) fn dashed(
        &mut self,
        points: &[Position],
        colour: &str,
        width: f64,
        dash: Option<&str>,
    ) {
        self.0.add(Primitive::Path(Box::new(PathData {
            d: path(points),
            fill: None,
            stroke: colour.into(),
            stroke_width: width,
            opacity: None,
            stroke_dasharray: dash.map(Into::into),
        })));
    }

    pub(crate) fn polygon(&mut self, points: &[Position], fill: &str, opacity: f64, edge: &str) {
        self.0.add(Primitive::Path(Box::new(PathData {
            d: path(points) + "Z",
            fill: Some(fill.into()),
            stroke: edge.into(),
            stroke_width: 1.0,
            opacity: Some(opacity),
            stroke_dasharray: None,
        })));
    }

    /// Writes text whose middle is at the position's height.
    pub(crate) fn text(&mut self, at: Position, text: &str, anchor: Anchor) {
        self.write((at.0, at.1 + 4.0), text, anchor, false, None);
    }

    pub(crate) fn heading(&mut self, at: Position, text: &str) {
        self.write((at.0, at.1 + 4.0), text, Anchor::Middle, true, None);
    }

    pub(crate) fn upright_text(&mut self, at: Position, text: &str) {
        self.write((at.0 + 4.0, at.1), text, Anchor::Middle, false, Some(-90.0));
    }

    fn write(&mut self, at: Position, text: &str, anchor: Anchor, bold: bool, rotate: Option<f64>) {
        // XML has no control characters, and kuva reads `$…$` as mathematics.
        let content = text.replace(char::is_control, " ").replace('$', "\\$");
        let (x, y, size) = (at.0.round(), at.1.round(), FONT_SIZE as u32);
        self.0.add(Primitive::Text { x, y, content, size, anchor, rotate, bold, color: None });
    }

    pub(crate) fn into_svg(self) -> String {
        let scalable = format!(r#"<svg viewBox="0 0 {} {}" "#, self.0.width, self.0.height);
        SvgBackend::new().with_pretty(true).render_scene(&self.0).replacen("<svg ", &scalable, 1)
    }
}

fn path(points: &[Position]) -> String {
    let mut tenths: Vec<_> =
        points.iter().map(|p| ((p.0 * 10.0).round(), (p.1 * 10.0).round())).collect();
    tenths.dedup();
    let mut path = String::new();
    for (x, y) in tenths {
        let command = if path.is_empty() { 'M' } else { 'L' };
        write!(path, "{command}{} {}", x / 10.0, y / 10.0).expect("a string can be written");
    }
    path
}

/// About how wide Helvetica sets a text. No font is read, so that every machine draws the same.
pub(crate) fn text_width(text: &str) -> f64 {
    let em = |character: char| match character {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | '.' | ',' | ':' | '(' | ')' | '-' | 'I' => 0.32,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2e80}'.. => 0.95,
        'A'..='Z' | '&' => 0.72,
        _ => 0.57,
    };
    text.chars().map(em).sum::<f64>() * FONT_SIZE
}

pub(crate) fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts.into_iter().map(|text| text_width(text)).fold(0.0, f64::max)
}

/// Breaks a text into lines of at most `width`, after spaces, commas and colons.
pub(crate) fn wrap(text: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_inclusive([' ', ',', ':', '/']) {
        match lines.last_mut() {
            Some(line) if text_width(line) + text_width(word) <= width => line.push_str(word),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
