//! A numbered snapshot of a function's control flow, and live ranges in it.

use llvm::{Block, Function, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The blocks that can run.
pub fn reverse_post_order(function: Function) -> Vec<Block> {
    let entry = function.entry();
    let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([entry]));
    let mut stack = vec![(entry, entry.successors())];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.find(|&next| seen.insert(next)) {
            Some(next) => stack.push((next, next.successors())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Instructions have odd steps, and the gaps before them even ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub block: usize,
    pub step: u32,
}

impl Point {
    pub fn gap_before(self) -> Point {
        Point { step: self.step & !1, ..self }
    }

    pub fn gap_after(self) -> Point {
        Point { step: self.step + 1, ..self }
    }
}

pub struct Flow {
    pub blocks: Vec<Block>,
    pub successors: Vec<SmallVec<[usize; 2]>>,
    pub predecessors: Vec<SmallVec<[usize; 2]>>,
    numbers: FxHashMap<Block, usize>,
    instructions: Vec<Vec<Value>>,
    points: FxHashMap<Value, Point>,
    cyclic: Vec<bool>,
    /// No block before this one can be reached from the block.
    earliest_reached: Vec<usize>,
}

impl Flow {
    pub fn of(function: Function) -> Flow {
        let blocks = reverse_post_order(function);
        let numbers: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let successors: Vec<SmallVec<[usize; 2]>> =
            blocks.iter().map(|block| block.successors().map(|next| numbers[&next]).collect()).collect();
        let edges = || successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| (from, to)));
        let mut predecessors: Vec<SmallVec<[usize; 2]>> = vec![SmallVec::new(); blocks.len()];
        edges().for_each(|(from, to)| predecessors[to].push(from));
        let (mut cyclic, mut earliest_reached) = (vec![false; blocks.len()], vec![0; blocks.len()]);
        for members in super::components(blocks.len(), edges()) {
            let first = members.iter().copied().min().unwrap_or_default();
            for &block in &members {
                cyclic[block] = members.len() > 1 || successors[block].contains(&block);
                earliest_reached[block] = first;
            }
        }
        let instructions: Vec<Vec<_>> = blocks.iter().map(|block| block.instructions().collect()).collect();
        let mut points = FxHashMap::default();
        for (block, all) in instructions.iter().enumerate() {
            points.extend(all.iter().zip(0..).map(|(&at, index)| (at, Point { block, step: 2 * index + 1 })));
        }
        Flow { blocks, successors, predecessors, numbers, instructions, points, cyclic, earliest_reached }
    }

    /// `None` for an instruction that never runs, and for other values.
    pub fn point(&self, instruction: Value) -> Option<Point> {
        self.points.get(&instruction).copied()
    }

    /// Whether the instruction can run more than once in one call of its function.
    pub fn repeats(&self, instruction: Value) -> bool {
        self.point(instruction).is_some_and(|point| self.cyclic[point.block])
    }

    /// Where an SSA value is needed. A phi needs its operand at the end of the block that it comes from.
    pub fn range_of(&self, value: Value) -> LiveRange {
        let mut uses = Vec::new();
        for user in value.users() {
            if user.opcode() == Opcode::Phi {
                let from = user.incoming().filter(|&(incoming, _)| incoming == value);
                uses.extend(
                    from.filter_map(|(_, from)| self.numbers.get(&from)).map(|&block| Point { block, step: END }),
                );
            } else {
                uses.extend(self.point(user));
            }
        }
        self.range(self.point(value).unwrap_or(Point { block: 0, step: 0 }), uses)
    }

    /// The points from which one of `uses` is reached without passing `start`.
    pub fn range(&self, start: Point, uses: impl IntoIterator<Item = Point>) -> LiveRange {
        let earliest = self.earliest_reached[start.block];
        let mut range = LiveRange { start, uses: FxHashMap::default(), entered: FxHashSet::default() };
        let mut pending = Vec::new();
        for at in uses.into_iter().filter(|at| at.block >= earliest) {
            range.uses.entry(at.block).or_default().push(at.step);
            if at.block != start.block || at.step <= start.step {
                pending.push(at.block);
            }
        }
        while let Some(block) = pending.pop() {
            if range.entered.insert(block) {
                pending
                    .extend(self.predecessors[block].iter().filter(|&&from| from != start.block && from >= earliest));
            }
        }
        range
    }
}

const END: u32 = u32::MAX;

pub struct LiveRange {
    pub start: Point,
    uses: FxHashMap<usize, SmallVec<[u32; 4]>>,
    entered: FxHashSet<usize>,
}

impl LiveRange {
    /// A measure of the work that it took.
    pub fn size(&self) -> usize {
        self.entered.len() + self.uses.len()
    }

    fn leaves(&self, flow: &Flow, block: usize) -> bool {
        flow.successors[block].iter().any(|next| self.entered.contains(next))
    }

    pub fn contains(&self, flow: &Flow, gap: Point) -> bool {
        let in_start = gap.block == self.start.block;
        let limit = if in_start && gap.step <= self.start.step { self.start.step } else { END };
        let used = self.uses.get(&gap.block).is_some_and(|uses| uses.iter().any(|&at| gap.step <= at && at <= limit));
        used || (limit == END && (in_start || self.entered.contains(&gap.block)) && self.leaves(flow, gap.block))
    }

    pub fn enters(&self, flow: &Flow, block: Block) -> bool {
        flow.numbers.get(&block).is_some_and(|block| self.entered.contains(block))
    }

    /// The instructions before which the range has just ended.
    pub fn ends(&self, flow: &Flow) -> Vec<Value> {
        let mut blocks: Vec<_> = self.entered.iter().copied().chain([self.start.block]).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let mut ends = indexmap::IndexSet::new();
        for block in blocks {
            let uses = self.uses.get(&block).into_iter().flatten().copied();
            let last = uses.chain((block == self.start.block).then_some(self.start.step)).max().unwrap_or(END);
            match flow.instructions[block].get(last as usize / 2 + 1).filter(|_| !self.leaves(flow, block)) {
                Some(&next) => _ = ends.insert(next),
                None => {
                    let outside = flow.successors[block].iter().filter(|next| !self.entered.contains(next));
                    ends.extend(outside.map(|&next| flow.blocks[next].start()));
                }
            }
        }
        ends.into_iter().collect()
    }
}
