//! The option `trace`: a line for each extension point, with the LTO phase as far as it can be known.

use llvm::pipeline::{Level, LtoPhase, Point};

/// LLVM tells the phase at three points, from version 20 on. Elsewhere it follows from the points that came before.
#[derive(Default)]
pub struct Trace {
    previous: Option<Point>,
    phase: Option<LtoPhase>,
}

impl Trace {
    pub fn print(&mut self, point: Point, level: Level, told: Option<LtoPhase>) {
        use Point::*;
        self.phase = told.or(match (self.previous.replace(point), point) {
            (_, PipelineStart) => None,
            (_, FullLTOEarly | FullLTOLast) => Some(LtoPhase::FullLTOPostLink),
            (Some(PipelineStart), EarlySimplification) => None,
            (_, EarlySimplification) => Some(LtoPhase::ThinLTOPostLink),
            // No other pipeline that optimises leaves out the vectoriser.
            (Some(OptimizerEarly), OptimizerLast) if level != Level::O0 => Some(LtoPhase::ThinLTOPreLink),
            _ => self.phase,
        });
        let phase = self.phase.map_or("NoLTO-or-PreLink".into(), |phase| format!("{phase:?}"));
        eprintln!("drtopt: extension point {point:?} {level:?} {phase}");
    }
}
