//! The stacks of a profile in pprof's format: the fields that we use of its `profile.proto`, gzipped.

use super::names;
use crate::report::model;
use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use std::collections::HashMap;
use std::io::Write;

#[derive(Message)]
struct Profile {
    #[prost(message, repeated, tag = "1")]
    sample_type: Vec<ValueType>,
    #[prost(message, repeated, tag = "2")]
    sample: Vec<Sample>,
    #[prost(message, repeated, tag = "4")]
    location: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    function: Vec<Function>,
    #[prost(string, repeated, tag = "6")]
    string_table: Vec<String>,
    #[prost(uint64, tag = "10")]
    duration_nanos: u64,
}

#[derive(Message)]
struct ValueType {
    #[prost(uint64, tag = "1")]
    name: u64,
    #[prost(uint64, tag = "2")]
    unit: u64,
}

#[derive(Message)]
struct Sample {
    #[prost(uint64, repeated, tag = "1")]
    location_id: Vec<u64>,
    #[prost(uint64, repeated, tag = "2")]
    value: Vec<u64>,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, repeated, tag = "4")]
    line: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function_id: u64,
    #[prost(uint64, tag = "2")]
    line: u64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
    #[prost(uint64, tag = "3")]
    system_name: u64,
    #[prost(uint64, tag = "4")]
    filename: u64,
}

pub fn encode<'a>(source: &'a model::Profile) -> Result<Vec<u8>> {
    let (mut profile, mut known) = (Profile::default(), HashMap::new());
    let mut string = |text: &str| {
        *known.entry(text.to_owned()).or_insert_with(|| {
            profile.string_table.push(text.into());
            profile.string_table.len() as u64 - 1
        })
    };
    // The format wants the empty string first.
    string("");
    // These are the names in Go's heap profiles, which viewers know.
    for (name, unit) in [("alloc_objects", "count"), ("alloc_space", "bytes")] {
        profile.sample_type.push(ValueType { name: string(name), unit: string(unit) });
    }
    for (frame, id) in source.frames.iter().zip(1..) {
        let (file, line) = frame.place.as_ref().map_or(("", 0), |place| place.outside_mixins());
        let (name, system_name) = (string(&names::bare(&frame.function)), string(&frame.function));
        profile.function.push(Function { id, name, system_name, filename: string(file) });
        profile.location.push(Location { id, line: vec![Line { function_id: id, line: line as u64 }] });
    }
    // A function's own bytes include what it has the runtime allocate.
    let outside_runtime = |stack: &'a model::Stack| {
        &stack.frames[source.frames_of(stack).position(|frame| frame.owner != model::Owner::Runtime).unwrap_or(0)..]
    };
    profile.sample = Vec::from_iter(source.stacks.iter().map(|stack| Sample {
        location_id: outside_runtime(stack).iter().map(|&frame| frame as u64 + 1).collect(),
        value: vec![stack.cost.calls, stack.cost.bytes],
    }));
    profile.duration_nanos = source.run.as_ref().map_or(0, |run| (run.seconds * 1e9) as u64);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(&profile.encode_to_vec())?;
    Ok(gzip.finish()?)
}
