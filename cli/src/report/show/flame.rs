//! The stacks of a profile as a flame graph, in SVG.

use super::names;
use crate::report::model::{Frame, Owner, Profile};
use anyhow::Result;
use inferno::flamegraph::color::{BackgroundColor, Color, PaletteMap};
use inferno::flamegraph::{self, Direction, Options, TextTruncateDirection};

const USERS: Color = Color { r: 250, g: 178, b: 106 };
const OTHERS: Color = Color { r: 190, g: 205, b: 224 };
const BACKGROUND: Color = Color { r: 250, g: 250, b: 250 };

fn label(frame: &Frame) -> String {
    let name = names::bare(&frame.function);
    let label = match frame.place.as_ref().map(|place| place.outside_mixins()) {
        Some((file, line)) => format!("{name} ({}:{line})", file.rsplit('/').next().unwrap_or(file)),
        None => name,
    };
    // A semicolon separates frames, and XML has no control characters.
    label.replace(|it: char| it == ';' || it.is_control(), " ")
}

/// `None` if nothing was allocated.
pub fn render(profile: &Profile) -> Result<Option<String>> {
    let labels = Vec::from_iter(profile.frames.iter().map(label));
    let mut colours = PaletteMap::default();
    // The frame at the root has no name.
    colours.insert("", OTHERS);
    for (frame, label) in profile.frames.iter().zip(&labels) {
        colours.insert(label, if frame.owner == Owner::User { USERS } else { OTHERS });
    }
    let lines = Vec::from_iter(profile.stacks.iter().filter(|stack| stack.cost.bytes > 0).map(|stack| {
        // What calls `main` is the same in every program.
        let outermost = stack.frames.iter().rposition(|&frame| profile.frames[frame].owner == Owner::User);
        let frames = stack.frames[..=outermost.unwrap_or(stack.frames.len() - 1)].iter().rev();
        format!("{} {}", Vec::from_iter(frames.map(|&frame| labels[frame].as_str())).join(";"), stack.cost.bytes)
    }));
    if lines.is_empty() {
        return Ok(None);
    }
    let mut options = Options::default();
    options.title = "Bytes allocated, by call stack".into();
    options.count_name = "bytes".into();
    options.direction = Direction::Inverted;
    options.text_truncate_direction = TextTruncateDirection::Right;
    options.bgcolors = Some(BackgroundColor::Flat(BACKGROUND));
    options.palette_map = Some(&mut colours);
    options.min_width = 0.1;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)?;
    Ok(Some(String::from_utf8(svg)?))
}
