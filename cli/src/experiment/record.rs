//! Reads what the probe wrote during one run. probe/record.d has the layout.

use anyhow::Result;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

pub const VARIABLE: &str = "DRTOPT_RECORD";
/// The file is sparse, so only what is written takes room.
const CAPACITY: u64 = 256 << 20;
const HEADER_WORDS: usize = 6;

pub struct Record {
    /// These two are known only if the program ran its exit handlers.
    pub gc_bytes: Option<u64>,
    pub peak_bytes: Option<u64>,
    pub collections: u64,
    pub collection_seconds: f64,
    pub entries: Vec<Entry>,
    /// Whether entries were dropped for want of room.
    pub is_full: bool,
}

pub enum Entry {
    /// The program itself has an empty path.
    Object {
        bias: u64,
        start: u64,
        end: u64,
        path: PathBuf,
    },
    Allocation {
        bytes: f64,
        calls: f64,
        return_addresses: Vec<u64>,
    },
    Tick {
        periods: u64,
        address: u64,
        leaf_return_address: u64,
    },
}

fn read_words(file: &mut File, count: u64) -> Result<Vec<u64>> {
    let mut bytes = Vec::new();
    file.take(count.saturating_mul(8)).read_to_end(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect())
}

/// `None` for an entry that the program did not live to finish.
fn entry(words: &[u64]) -> Option<Entry> {
    Some(match *words {
        [_, 1, bias, start, end, ref path @ ..] => {
            let path = OsString::from_vec(path.iter().map(|&byte| byte as u8).collect()).into();
            Entry::Object { bias, start, end, path }
        }
        [_, 2, bytes, calls, ref addresses @ ..] => {
            let (bytes, calls) = (f64::from_bits(bytes), f64::from_bits(calls));
            Entry::Allocation { bytes, calls, return_addresses: addresses.into() }
        }
        [_, 3, periods, address, leaf_return_address] => Entry::Tick { periods, address, leaf_return_address },
        _ => return None,
    })
}

impl Record {
    pub(super) fn prepare(path: &Path) -> Result<()> {
        Ok(File::create(path)?.set_len(CAPACITY)?)
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let [used, exited, gc_bytes, peak_bytes, collections, nanoseconds] =
            <[u64; HEADER_WORDS]>::try_from(&read_words(&mut file, HEADER_WORDS as u64)?[..])?;
        let words = read_words(&mut file, used)?;
        let (mut rest, mut entries) = (&words[..], Vec::new());
        while let Some(&length @ 1..) = rest.first()
            && let Some((first, others)) = rest.split_at_checked(length as usize)
        {
            entries.extend(entry(first));
            rest = others;
        }
        Ok(Self {
            gc_bytes: (exited != 0).then_some(gc_bytes),
            peak_bytes: (exited != 0).then_some(peak_bytes),
            collections,
            collection_seconds: nanoseconds as f64 / 1e9,
            entries,
            is_full: used > words.len() as u64,
        })
    }
}
