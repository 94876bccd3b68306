//! Every record of a field, on one colour bar, as an animated PNG.

use super::canvas::Canvas;
use super::request::{Request, Time};
use super::scale::compact;
use super::slice::Slice;
use crate::error::{Error, Result};

const FRAMES_A_SECOND: u16 = 5;
const MOST_FRAMES: usize = 5000;

/// The file's bytes, and what it shows.
pub fn animate(
    request: &Request,
    read: impl Fn(Option<Time>) -> Result<Slice>,
    paint: impl Fn(&Slice, [f64; 2]) -> Result<Canvas>,
) -> Result<(Vec<u8>, String)> {
    let (name, frame) = (&request.variable, |record: usize| read(Some(Time::Record(record as i64))));
    let records = match frame(0)?.counts[0] {
        Some(records @ ..=MOST_FRAMES) => records,
        Some(records) => {
            return Err(Error::in_file(
                &request.file,
                format!("`{name}` has {records} records, and an animation at most {MOST_FRAMES}"),
            ));
        }
        None => return Err(Error::in_file(&request.file, format!("`{name}` has no axis of times"))),
    };
    let mut extremes: Option<[f64; 2]> = None;
    for record in 0..records {
        let known = extremes.into_iter().chain(frame(record)?.extremes());
        extremes = known.reduce(|[least, most], [low, high]| [least.min(low), most.max(high)]);
    }
    let extremes = extremes.unwrap_or_default();
    let draw = |record| paint(&frame(record)?, extremes);

    let (first, mut bytes) = (draw(0)?, Vec::new());
    let mut encoder = first.encoder(&mut bytes);
    let begun =
        encoder.set_animated(records as u32, 0).and_then(|()| encoder.set_frame_delay(1, FRAMES_A_SECOND));
    let mut writer =
        begun.and_then(|()| encoder.write_header()).expect("it has a frame, and is written to memory");
    for record in 0..records {
        writer.write_image_data(draw(record)?.bytes()).expect("every frame has the same size");
    }
    drop(writer);
    let [least, greatest] = extremes.map(|value| compact(value, 6));
    Ok((bytes, format!("{name}, {records} frames, min {least}, max {greatest}")))
}
