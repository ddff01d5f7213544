//! The survival, the layers and the table of every start against each other, for any leaper and on
//! both sides of each step at which a method changes.

use fastrand::Rng;

use super::super::graph::Graph;
use super::super::region::is_stuck;
use super::super::simd::Stencil;
use super::far::{Case, QUINTILLION, layer_error};
use super::*;
use crate::board::Window;
use crate::solver::{Budget, Method};
use crate::testing::{blocked, leaper, open};

/// Legs up to 100, often a long and a short one, on a board that is cramped, wide or a strip for them.
fn any_case(random: &mut Rng) -> Case {
    let a = (libm::pow(120.0, random.f64()) as i64).min(100);
    let b = random.choice([0, 1, 1, 1, 1, 1, 2, 3, a - 1, a, a / 2 + 1]).unwrap().min(a);
    let span = a + b;
    let (rows, columns) = match random.u8(..5) {
        0 => (random.i64(a + 1..=2 * span + 2), random.i64(a + 1..=3 * span + 2)),
        1 => (random.i64(b + 1..=span + 4), random.i64(3 * span..=10 * span + 100)),
        2 => (random.i64(2 * span..=6 * span + 40), random.i64(2 * span..=6 * span + 40)),
        _ => (random.i64(4 * span - 1..=5 * span), random.i64(4 * span - 1..=5 * span)),
    };
    let squares = open(rows, columns).bounds().unwrap().squares();
    let share = [0.0, 0.0, 0.0, 0.002, 0.03, 0.2][random.usize(..6)];
    let board = blocked(open(rows, columns), squares.filter(|_| random.f64() < share));

    let within = |random: &mut Rng, side: i64| {
        Square::new(random.i64(0..side.min(rows)), random.i64(0..side.min(columns)))
    };
    let side = [1, a, a, i64::MAX][random.usize(..4)];
    let start = within(random, side);
    let (edge_rule, targets) = match random.u8(..10) {
        0 => (EdgeRule::LegalOnly, vec![]),
        1 => (EdgeRule::LegalOnly, vec![start]),
        2 => (EdgeRule::FallOff, vec![start, within(random, i64::MAX)]),
        _ => (EdgeRule::FallOff, vec![]),
    };
    Case { board, leaper: leaper(a as i32, b as i32), start, targets, edge_rule }
}

/// Whether a logarithm has grown by more than its rounding.
fn rises(before: f64, after: f64) -> bool {
    after > before && log10_error(after, before) > 1e-12
}

#[derive(Debug, Default)]
struct Tally {
    comparisons: u64,
    /// The changes of method that were found.
    seams: u64,
    /// Far steps that did not fit the work allowed.
    refusals: u64,
    worst_log10: f64,
    worst_layer: f64,
}

struct Check<'a> {
    case: &'a Case,
    /// About the most work for one answer.
    work: u64,
    tally: &'a mut Tally,
}

impl Check<'_> {
    #[track_caller]
    fn compare(&mut self, step: u64, found: f64, expected: f64) {
        let error = log10_error(found, expected);
        assert!(error <= 1e-9, "step {step}: {found} is not {expected}");
        self.tally.comparisons += 1;
        self.tally.worst_log10 = self.tally.worst_log10.max(error);
    }

    #[track_caller]
    fn compare_layers(
        &mut self,
        step: u64,
        found: &Layer,
        (layer, log10, _): &super::far::Expected,
    ) {
        self.compare(step, found.survival().log10(), *log10);
        let error = layer_error(found, layer);
        assert!(error <= 1e-9, "step {step}: the layer is off by {error}");
        self.tally.worst_layer = self.tally.worst_layer.max(error);
    }

    fn unless_refused<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        assert!(matches!(result, Ok(_) | Err(Error::Work(_))), "{:?}", result.err());
        self.tally.refusals += u64::from(result.is_err());
        result.ok()
    }

    fn walk(&self, steps: u64, budget: &Budget) -> Result<Walk, Error> {
        let Case { board, leaper, start, targets, .. } = self.case;
        Walk::with_targets(board, *leaper, *start, targets, steps, self.case.options(), budget)
    }

    fn has_survival(&self) -> bool {
        self.case.edge_rule == EdgeRule::FallOff && self.case.targets.is_empty()
    }

    /// Reads every step of a stream, and gives the logarithms of its survivals.
    fn stream(&mut self, last: u64) -> Vec<f64> {
        let (case, budget) = (self.case, Budget::unlimited());
        let (mut walk, window) = (self.walk(last, &budget).unwrap(), Window::around(case.start, 0));
        let (mut log10s, mut seam) = (Vec::<f64>::new(), None);
        for step in 0..=last {
            let log10 = walk.layer(step, window).unwrap().survival().log10();
            let before = log10s.last().copied().unwrap_or(0.0);
            assert!(!rises(before, log10), "step {step}: {log10} is more than {before}");
            log10s.push(log10);
            seam = seam.or((!budget.take_methods().is_empty()).then_some(step));
        }
        if seam.is_some() {
            self.tally.seams += 1;
            let layer = walk.layer(last, case.board.bounds().unwrap()).unwrap();
            self.compare_layers(last, &layer, &case.stepped(last));
        }

        // The table takes every step and drops nothing. A stream steps twice more after it settles.
        for step in
            [Some(1_001), seam.map(|step| last.min(step + 2)), Some(last)].into_iter().flatten()
        {
            let Case { board, leaper, targets, .. } = case;
            let table = map(board, *leaper, targets, Some(step), window, case.options(), &budget);
            let expected = table.unwrap().survivals.unwrap().log10(case.start).unwrap();
            self.compare(step, log10s[step as usize], expected);
        }
        log10s
    }

    /// Checks the survival after some steps, and gives its method.
    fn method_at(&mut self, step: u64, stream: &[f64]) -> Vec<Method> {
        let (Case { board, leaper, start, .. }, budget) = (self.case, Budget::default());
        let found = survival(board, *leaper, *start, step, &budget).unwrap();
        self.compare(step, found.log10(), stream[step as usize]);
        budget.take_methods()
    }

    /// Doubles the steps, and finds each change of method by bisection.
    fn survivals(&mut self, stream: &[f64]) {
        let (mut step, last) = (1_000, stream.len() as u64 - 1);
        let mut method = self.method_at(step, stream);
        while step < last {
            let next = if step == 1_000 { 1_001 } else { last.min(2 * step) };
            let next_method = self.method_at(next, stream);
            let (mut low, mut high) = (step, next);
            while next_method != method && high - low > 1 {
                let middle = low.midpoint(high);
                *if self.method_at(middle, stream) == method { &mut low } else { &mut high } =
                    middle;
            }
            self.tally.seams += u64::from(next_method != method);
            (step, method) = (next, next_method);
        }
    }

    /// Steps that cannot all be taken. Where the walk has few squares, squaring is the judge.
    fn far(&mut self, mut before: f64) {
        let (case, work) = (self.case, self.work);
        let limited = || Budget::new(2 * work, 1 << 29);
        let graph = Graph::new(&case.region(&limited()), u64::MAX, &limited()).unwrap();
        let can_square = 120 * graph.most_occupied().pow(3) <= work;
        let mut walk = self.unless_refused(self.walk(QUINTILLION, &limited()));
        for step in [1_000_001, 10_000_000_000, QUINTILLION] {
            let layer = walk.as_mut().map(|walk| walk.layer(step, case.board.bounds().unwrap()));
            let layer = layer.and_then(|layer| self.unless_refused(layer));
            walk = walk.filter(|_| layer.is_some());
            let mut answers = Vec::from_iter(layer.as_ref().map(|it| it.survival().log10()));
            if self.has_survival() {
                let found = survival(&case.board, case.leaper, case.start, step, &limited());
                answers.extend(self.unless_refused(found).map(Survival::log10));
            }
            if can_square {
                let squared = case.squared(step);
                layer.inspect(|layer| self.compare_layers(step, layer, &squared));
                answers.push(squared.1);
            }
            answers.windows(2).for_each(|pair| self.compare(step, pair[0], pair[1]));
            assert!(answers.iter().all(|&log10| !rises(before, log10)), "step {step} rises");
            before = answers.first().copied().unwrap_or(before);
        }
    }
}

/// Checks a case for each seed, on boards where `work` is enough for at least 2,500 steps.
fn check(seeds: std::ops::Range<u64>, work: u64) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        let mut random = Rng::with_seed(seed);
        let usable = |case: Case| {
            let Case { board, leaper, start, targets, edge_rule } = &case;
            let region = case.region(&Budget::default());
            let last = (work / Stencil::work(&region, *edge_rule, region.bounds)).min(work / 4_000);
            let is_free = targets.iter().chain([start]).all(|&square| board.is_free(square));
            (is_free && !is_stuck(board, *leaper, *start) && last >= 2_500).then_some((case, last))
        };
        let (case, last) =
            std::iter::repeat_with(|| any_case(&mut random)).find_map(usable).unwrap();
        println!("seed {seed}: {:?} from {} on {}", case.leaper.legs(), case.start, case.board);

        let mut check = Check { case: &case, work, tally: &mut tally };
        let stream = check.stream(last);
        if check.has_survival() {
            check.survivals(&stream);
        }
        check.far(stream[last as usize]);
    }
    println!("{tally:?}");
    tally
}

#[test]
fn the_methods_agree_where_they_meet() {
    let tally = check(0..30, 20_000_000);
    assert!(tally.seams >= 25 && tally.refusals < tally.comparisons / 10, "{tally:?}");
}

#[test]
#[ignore = "takes about ten minutes"]
fn the_methods_agree_on_larger_boards_too() {
    check(1_000..1_100, 250_000_000);
}
