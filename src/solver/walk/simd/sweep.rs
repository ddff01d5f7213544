//! Several steps in one pass over the rows, on several threads.
//!
//! A row of one step needs only the nearby rows of the step before, so a pass takes each row through
//! all its steps while they are in cache. Each thread does that for a band of rows, stopping a
//! little further from the band's ends at every step, and the wedges left between the bands are
//! done last. Every cell is still the same sum of the same cells, so no bit depends on how.

use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use super::kernel::Run;
use super::stencil::{CellGrid, Stencil};
use super::tiers::TOP;
use crate::board::Window;
use crate::solver::Budget;
use crate::solver::walk::region::WalkRegion;

/// The rows that a pass is working on should fit the second-level cache of any server.
const CACHE_BYTES: usize = 192 << 10;
/// Rows of one step in a run, which find most of their sources in the first-level cache.
const RUN: i64 = 16;
/// Starting a thread costs about as much as this many cells.
const CELLS_PER_THREAD: u64 = 1 << 20;
/// The most work in one pass, so that a cancelled walk stops within milliseconds.
const PASS_WORK: u64 = 16_000_000;
/// The most steps whose sums fit a double before they are divided. Each can grow a cell eightfold.
const UNWEIGHED: i64 = (f64::MAX_EXP as i64 - 1 - TOP) / 3;

/// The most steps to take in one pass, given the work of each.
pub(crate) fn depth(stencil: &Stencil, region: &WalkRegion, step_work: u64) -> u64 {
    // The cells of targets are rewritten after each step.
    if !region.targets.is_empty() {
        return 1;
    }
    let cached = CACHE_BYTES / (2 * stencil.halo() as usize * stencil.row_bytes());
    (cached as u64).min(PASS_WORK / step_work).max(1)
}

/// Takes the `steps`, over a window outside which every cell stays zero. Step k is in `grids[k % 2]`.
pub(crate) fn pass(
    stencil: &Stencil,
    grids: &mut [CellGrid; 2],
    steps: Range<u64>,
    reach: Window,
    budget: &Budget,
) {
    let (first, end) = (reach.first().row, reach.last().row + 1);
    let (depth, halo) = (steps.end - steps.start, stencil.halo());
    let wedge = depth as i64 * halo;
    let bands =
        (reach.area() / 2 * depth / CELLS_PER_THREAD).min((reach.rows() / (8 * wedge)) as u64);
    let threads = budget.threads(bands as usize);
    let seams = seams(stencil, reach, steps.end - 1, threads.count(), 2 * wedge + 2);

    let [even, odd] = grids;
    let mut rest = Band { stencil, reach, grids: [even, odd], base: 0 };
    if seams.is_empty() {
        return rest.wave(steps, |_| first..end);
    }
    let mut bands: Vec<_> = seams.iter().map(|&seam| rest.split_off_before(seam)).collect();
    bands.push(rest);
    let bands = Mutex::new(bands.into_iter().enumerate());
    let next_band = || bands.lock().expect("taking a band cannot panic").next();
    let work = || {
        while let Some((index, mut band)) = next_band() {
            let (top, bottom) = (index.checked_sub(1).map(|above| seams[above]), seams.get(index));
            band.wave(steps.clone(), |taken| {
                top.map_or(first, |top| top + taken * halo)
                    ..bottom.map_or(end, |bottom| bottom - taken * halo - 1)
            });
        }
    };
    thread::scope(|scope| {
        // A thread that cannot start leaves its band to the others.
        for _ in &seams {
            _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    let [even, odd] = grids;
    let mut whole = Band { stencil, reach, grids: [even, odd], base: 0 };
    for seam in seams {
        whole.wave(steps.clone(), |taken| seam - taken * halo - 1..seam + taken * halo);
    }
}

/// The rows at which to divide `bands` bands of equal work, each at least `height` rows high.
fn seams(stencil: &Stencil, reach: Window, step: u64, bands: usize, height: i64) -> Vec<i64> {
    if bands < 2 {
        return Vec::new();
    }
    let rows = reach.first().row..reach.last().row + 1;
    let share = rows.clone().map(|row| stencil.span(row, step, reach).len()).sum::<usize>() / bands;
    let (mut seams, mut top, mut cells) = (Vec::new(), rows.start, 0);
    for row in rows.start..rows.end - height {
        if cells >= share && row >= top + height && seams.len() + 1 < bands {
            seams.push(row);
            (top, cells) = (row, 0);
        }
        cells += stencil.span(row, step, reach).len();
    }
    seams
}

/// The same rows of both grids.
struct Band<'a> {
    stencil: &'a Stencil,
    reach: Window,
    grids: [&'a mut [f64]; 2],
    /// The place of their first cell in a whole grid.
    base: usize,
}

impl Band<'_> {
    /// Gives the rows before `row`, and keeps the rest.
    fn split_off_before(&mut self, row: i64) -> Self {
        let (base, boundary) = (self.base, self.stencil.row_boundary(row));
        self.base = boundary;
        let grids = self
            .grids
            .each_mut()
            .map(|grid| grid.split_off_mut(..boundary - base).expect("the row lies in the band"));
        Self { stencil: self.stencil, reach: self.reach, grids, base }
    }

    /// Takes the `steps`, the first on `rows(1)`, the second on `rows(2)` and so on. Each step
    /// follows the one before at the distance of the halo, which is also just far enough behind to
    /// overwrite only rows that are no longer needed.
    fn wave(&mut self, steps: Range<u64>, rows: impl Fn(i64) -> Range<i64>) {
        let Self { stencil, reach, base, .. } = *self;
        let (depth, halo) = ((steps.end - steps.start) as i64, stencil.halo());
        let fronts = (rows(1).start + halo).min(rows(depth).start + depth * halo)
            ..(rows(1).end + halo).max(rows(depth).end + depth * halo);
        for front in fronts.step_by(RUN as usize) {
            for (taken, step) in (1..).zip(steps.clone()) {
                let (first, allowed) = (front - taken * halo, rows(taken));
                let [even, odd] = &mut self.grids;
                let (out, source) = if step % 2 == 0 { (even, odd) } else { (odd, even) };
                let rows = first.max(allowed.start)..(first + RUN).min(allowed.end);
                let share = stencil.share(moves_to_weigh(taken, depth));
                stencil.kernel.spread(
                    out,
                    source,
                    rows,
                    #[inline(always)]
                    |row| {
                        let run = stencil.run(row, step, stencil.span(row, step, reach), share);
                        let at = run.at - base;
                        Run { at, cells: at..run.cells.end - base, ..run }
                    },
                );
            }
        }
    }
}

/// For how many moves a step of a pass divides its sums. Most steps only add, and leave that to a
/// later one. The divisor is a power of two, so no bit changes. The last two layers are read.
fn moves_to_weigh(taken: i64, depth: i64) -> i64 {
    if taken == depth {
        1
    } else if taken == depth - 1 || taken % UNWEIGHED == 0 {
        (taken - 1) % UNWEIGHED + 1
    } else {
        0
    }
}
