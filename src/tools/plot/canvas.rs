//! Pixels, rectangles and text.

use std::ops::Range;

use ab_glyph::{Font, FontRef, ScaleFont, point};

pub type Colour = [u8; 3];

pub const INK: Colour = [32, 32, 32];
pub const PAPER: Colour = [255, 255, 255];

pub struct Canvas {
    width: usize,
    pixels: Vec<Colour>,
    font: FontRef<'static>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Self {
        let font = FontRef::try_from_slice(include_bytes!("../../../data/font/DejaVuSans-subset.ttf"));
        Self { width, pixels: vec![PAPER; width * height], font: font.expect("the built-in font is whole") }
    }

    /// Lays a colour over a pixel, if that is on the canvas.
    pub fn blend(&mut self, x: i64, y: i64, colour: Colour, opacity: f32) {
        let inside = (0..self.width as i64).contains(&x) && y >= 0;
        if inside && let Some(pixel) = self.pixels.get_mut(y as usize * self.width + x as usize) {
            let mix = |k: usize| f32::from(pixel[k]) * (1.0 - opacity) + f32::from(colour[k]) * opacity;
            *pixel = [0, 1, 2].map(|k| mix(k).round() as u8);
        }
    }

    pub fn fill(&mut self, columns: Range<i64>, rows: Range<i64>, colour: Colour, opacity: f32) {
        for y in rows {
            columns.clone().for_each(|x| self.blend(x, y, colour, opacity));
        }
    }

    /// A line of this thickness just outside a rectangle.
    pub fn frame(&mut self, columns: Range<i64>, rows: Range<i64>, line: i64) {
        let across = columns.start - line..columns.end + line;
        self.fill(across.clone(), rows.start - line..rows.start, INK, 1.0);
        self.fill(across, rows.end..rows.end + line, INK, 1.0);
        self.fill(columns.start - line..columns.start, rows.clone(), INK, 1.0);
        self.fill(columns.end..columns.end + line, rows, INK, 1.0);
    }

    pub fn text_width(&self, text: &str, size: f32) -> f32 {
        let font = self.font.as_scaled(size);
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }

    /// Writes text on a baseline. `anchor` is the fraction of its width that lies left of `x`.
    pub fn text(&mut self, text: &str, [x, baseline]: [i64; 2], anchor: f32, size: f32, colour: Colour) {
        let font = self.font.clone().into_scaled(size);
        let mut pen = x as f32 - anchor * self.text_width(text, size);
        for letter in text.chars() {
            let glyph = font.glyph_id(letter).with_scale_and_position(size, point(pen, baseline as f32));
            pen += font.h_advance(glyph.id);
            if let Some(description) = font.outline_glyph(glyph) {
                let corner = description.px_bounds().min;
                description.draw(|dx, dy, cover| {
                    self.blend(
                        corner.x as i64 + i64::from(dx),
                        corner.y as i64 + i64::from(dy),
                        colour,
                        cover.min(1.0),
                    );
                });
            }
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// For pictures of this size.
    pub fn encoder<'a>(&self, into: &'a mut Vec<u8>) -> png::Encoder<'static, &'a mut Vec<u8>> {
        let mut encoder = png::Encoder::new(into, self.width as u32, (self.pixels.len() / self.width) as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder
    }

    pub fn png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let written =
            self.encoder(&mut bytes).write_header().and_then(|mut png| png.write_image_data(self.bytes()));
        written.expect("the pixels fill the picture");
        bytes
    }
}
