//! A comparison for a terminal.

use super::behaviour::{Aspect, Difference};
use super::speedup::FEWEST_PAIRS;
use super::{Comparison, Side};
use crate::units;
use std::io::{self, Write};

fn write_table(out: &mut impl Write, Comparison { without, with, .. }: &Comparison) -> io::Result<()> {
    let size = |bytes: Option<u64>| bytes.map_or("unknown".into(), units::bytes);
    let [without, with] = [without, with].map(|side: &Side| {
        [units::seconds(side.seconds), size(side.peak_bytes), size(side.gc_bytes), units::seconds(side.build_seconds)]
    });
    writeln!(out, "{:11}  {:>14}  {:>11}", "", "without drtopt", "with drtopt")?;
    for (row, name) in ["Run time", "Peak memory", "GC bytes", "Build time"].iter().enumerate() {
        writeln!(out, "{name:11}  {:>14}  {:>11}", without[row], with[row])?;
    }
    Ok(())
}

fn write_difference(out: &mut impl Write, difference: &Difference) -> io::Result<()> {
    let Difference { aspect, line, expected, found, .. } = difference;
    let at = if *aspect == Aspect::Status { String::new() } else { format!(", first at line {line}") };
    let labels = if difference.between_runs_without {
        let name = aspect.name();
        writeln!(out, "The program differs from itself between runs without drtopt, in its {name}{at}.")?;
        writeln!(out, "So that was not compared.")?;
        ["one run:", "another run:"]
    } else {
        writeln!(out, "With drtopt, the {} DIFFERS{at}.", aspect.name())?;
        ["without drtopt:", "with drtopt:"]
    };
    for (label, text) in labels.iter().zip([expected, found]) {
        writeln!(out, "  {label:<15} {}", text.as_deref().unwrap_or("(the output has ended)"))?;
    }
    Ok(())
}

pub fn write(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    let Comparison { speedup, runs, differences, without, .. } = comparison;
    write_table(out, comparison)?;
    let verdict = match speedup.within_noise {
        _ if *runs < FEWEST_PAIRS => format!(" It takes {FEWEST_PAIRS} runs to tell that from noise."),
        true => " That is within noise.".into(),
        false if speedup.ratio < 1.0 => " The program is slower with drtopt.".into(),
        false => String::new(),
    };
    let (ratio, low, high) = (speedup.ratio, speedup.low, speedup.high);
    writeln!(out, "\nSpeed-up: {ratio:.2}x ({low:.2}x to {high:.2}x, over {runs} runs of each).{verdict}")?;
    if differences.is_empty() {
        writeln!(out, "The outputs and the exit status are the same.")?;
    }
    if !without.succeeded {
        writeln!(out, "The program fails without drtopt ({}). Its arguments go after `--`.", without.status)?;
    }
    differences.iter().try_for_each(|difference| write_difference(out, difference))?;
    if let Some(bisect) = &comparison.bisect {
        writeln!(out, "To find the rewrite that causes it:\n  {bisect}")?;
    }
    Ok(())
}
