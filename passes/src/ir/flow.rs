//! A numbered snapshot of a function's control flow, and live ranges in it.

use llvm::{BasicBlock, Function, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The basic blocks that can run.
pub fn reverse_post_order(function: Function) -> Vec<BasicBlock> {
    let entry = function.entry();
    let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([entry]));
    let mut stack = vec![(entry, entry.successors())];
    while let Some((bb, successors)) = stack.last_mut() {
        match successors.find(|&next| seen.insert(next)) {
            Some(next) => stack.push((next, next.successors())),
            None => {
                order.push(*bb);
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
    /// The number of the basic block, in reverse post-order.
    pub bb: usize,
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
    pub order: Vec<BasicBlock>,
    pub successors: Vec<SmallVec<[usize; 2]>>,
    pub predecessors: Vec<SmallVec<[usize; 2]>>,
    numbers: FxHashMap<BasicBlock, usize>,
    instructions: Vec<Vec<Value>>,
    points: FxHashMap<Value, Point>,
    cyclic: Vec<bool>,
    /// No basic block with a lower number can be reached. Those of one cycle have the same.
    earliest_reached: Vec<usize>,
}

impl Flow {
    pub fn of(function: Function) -> Flow {
        let order = reverse_post_order(function);
        let numbers: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
        let successors: Vec<SmallVec<[usize; 2]>> =
            order.iter().map(|bb| bb.successors().map(|next| numbers[&next]).collect()).collect();
        let edges = || successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| (from, to)));
        let mut predecessors: Vec<SmallVec<[usize; 2]>> = vec![SmallVec::new(); order.len()];
        edges().for_each(|(from, to)| predecessors[to].push(from));
        let (mut cyclic, mut earliest_reached) = (vec![false; order.len()], vec![0; order.len()]);
        for members in super::components(order.len(), edges()) {
            let first = members.iter().copied().min().unwrap_or_default();
            for &bb in &members {
                cyclic[bb] = members.len() > 1 || successors[bb].contains(&bb);
                earliest_reached[bb] = first;
            }
        }
        let instructions: Vec<Vec<_>> = order.iter().map(|bb| bb.instructions().collect()).collect();
        let mut points = FxHashMap::default();
        for (bb, all) in instructions.iter().enumerate() {
            points.extend(all.iter().zip(0..).map(|(&at, index)| (at, Point { bb, step: 2 * index + 1 })));
        }
        Flow { order, successors, predecessors, numbers, instructions, points, cyclic, earliest_reached }
    }

    /// `None` for an instruction that never runs, and for other values.
    pub fn point(&self, instruction: Value) -> Option<Point> {
        self.points.get(&instruction).copied()
    }

    /// Whether the instruction can run more than once in one call of its function.
    pub fn repeats(&self, instruction: Value) -> bool {
        self.point(instruction).is_some_and(|point| self.cyclic[point.bb])
    }

    /// The same number for all instructions of one outermost loop.
    pub fn cycle_of(&self, instruction: Value) -> Option<usize> {
        self.point(instruction).filter(|point| self.cyclic[point.bb]).map(|point| self.earliest_reached[point.bb])
    }

    /// A test of whether an instruction that is `wanted` can run at or after a given one.
    pub fn reaches(&self, wanted: impl Fn(Value) -> bool) -> impl Fn(Value) -> bool {
        let last: Vec<_> = self.instructions.iter().map(|all| all.iter().rposition(|&at| wanted(at))).collect();
        let mut later = vec![false; self.order.len()];
        let mut pending: Vec<_> = (0..last.len()).filter(|&bb| last[bb].is_some()).collect();
        while let Some(bb) = pending.pop() {
            pending.extend(self.predecessors[bb].iter().filter(|&&from| !std::mem::replace(&mut later[from], true)));
        }
        move |at| {
            self.point(at)
                .is_some_and(|at| later[at.bb] || last[at.bb].is_some_and(|last| last >= at.step as usize / 2))
        }
    }

    /// Where an SSA value is needed. A phi needs its operand at the end of the basic block that it comes from.
    pub fn range_of(&self, value: Value) -> LiveRange {
        let mut uses = Vec::new();
        for user in value.users() {
            if user.opcode() == Opcode::Phi {
                let from = user.incoming().filter(|&(incoming, _)| incoming == value);
                uses.extend(from.filter_map(|(_, from)| self.numbers.get(&from)).map(|&bb| Point { bb, step: END }));
            } else {
                uses.extend(self.point(user));
            }
        }
        self.range(self.point(value).unwrap_or(Point { bb: 0, step: 0 }), uses)
    }

    /// The points from which one of `uses` is reached without passing `start`.
    pub fn range(&self, start: Point, uses: impl IntoIterator<Item = Point>) -> LiveRange {
        let earliest = self.earliest_reached[start.bb];
        let mut range = LiveRange { start, uses: FxHashMap::default(), entered: FxHashSet::default() };
        let mut pending = Vec::new();
        for at in uses.into_iter().filter(|at| at.bb >= earliest) {
            range.uses.entry(at.bb).or_default().push(at.step);
            if at.bb != start.bb || at.step <= start.step {
                pending.push(at.bb);
            }
        }
        while let Some(bb) = pending.pop() {
            if range.entered.insert(bb) {
                pending.extend(self.predecessors[bb].iter().filter(|&&from| from != start.bb && from >= earliest));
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

    fn leaves(&self, flow: &Flow, bb: usize) -> bool {
        flow.successors[bb].iter().any(|next| self.entered.contains(next))
    }

    pub fn contains(&self, flow: &Flow, gap: Point) -> bool {
        let in_start = gap.bb == self.start.bb;
        let limit = if in_start && gap.step <= self.start.step { self.start.step } else { END };
        let used = self.uses.get(&gap.bb).is_some_and(|uses| uses.iter().any(|&at| gap.step <= at && at <= limit));
        used || (limit == END && (in_start || self.entered.contains(&gap.bb)) && self.leaves(flow, gap.bb))
    }

    pub fn enters(&self, flow: &Flow, bb: BasicBlock) -> bool {
        flow.numbers.get(&bb).is_some_and(|bb| self.entered.contains(bb))
    }

    /// Whether the instruction runs within the range, its last use included.
    pub fn covers(&self, flow: &Flow, instruction: Value) -> bool {
        flow.point(instruction).is_some_and(|at| self.contains(flow, at.gap_before()))
    }

    fn basic_blocks(&self) -> Vec<usize> {
        let mut all: Vec<_> = self.entered.iter().copied().chain([self.start.bb]).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// All that it [covers](Self::covers), in order. The instruction at its start is not among them.
    pub fn instructions<'a>(&'a self, flow: &'a Flow) -> impl Iterator<Item = Value> + 'a {
        self.basic_blocks().into_iter().flat_map(move |bb| {
            // What comes before the start in its basic block leaves a hole.
            let has_hole = bb == self.start.bb && self.entered.contains(&bb);
            let first = if self.entered.contains(&bb) { 0 } else { self.start.step as usize / 2 + 1 };
            let all = flow.instructions[bb][first..].iter().copied();
            all.take_while(move |&at| has_hole || self.covers(flow, at))
                .filter(move |&at| !has_hole || self.covers(flow, at))
        })
    }

    /// The instructions before which the range has just ended.
    pub fn ends(&self, flow: &Flow) -> Vec<Value> {
        let mut ends = indexmap::IndexSet::new();
        for bb in self.basic_blocks() {
            let uses = self.uses.get(&bb).into_iter().flatten().copied();
            let last = uses.chain((bb == self.start.bb).then_some(self.start.step)).max().unwrap_or(END);
            match flow.instructions[bb].get(last as usize / 2 + 1).filter(|_| !self.leaves(flow, bb)) {
                Some(&next) => _ = ends.insert(next),
                None => {
                    let outside = flow.successors[bb].iter().filter(|next| !self.entered.contains(next));
                    ends.extend(outside.map(|&next| flow.order[next].start()));
                }
            }
        }
        ends.into_iter().collect()
    }
}
