//! Making puzzles: scatter, solve, and keep or drop. It knows no rule of a route.

use std::fmt;
use std::ops::RangeInclusive;

use fastrand::Rng;
use foldhash::HashSet;

use super::goal::Goal;
use super::puzzle::Puzzle;
use super::terrain::{Captures, Terrain};
use crate::board::{Square, is_chess_piece};
use crate::solver::{Budget, Error, Lease, UnmetWish};

const MAX_SQUARES: u64 = 10_000;
/// The search for one more puzzle ends after this much work. It does not depend on the budget, so that the
/// puzzles do not.
const SEARCH_WORK: u64 = 2_000_000_000;
/// The work of one try apart from solving it, and of each thing that it places or copies.
const TRY_WORK: u64 = 600;
const PLACE_WORK: u64 = 80;

/// The puzzles that are wanted. The default is one target on a board with no more pieces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wish {
    /// The letters of the chess pieces to scatter, with capitals for White. No pawn is put on the first or
    /// the last rank.
    pub pieces: String,
    /// How many empty squares to make targets. With 0, the targets are all the pieces of
    /// [`Captures::Side`] or, without that, one empty square.
    pub target_count: usize,
    /// Whether the targets have an order.
    pub in_order: bool,
    /// How many moves a solution may have.
    pub moves: RangeInclusive<u64>,
    /// Whether there must be exactly one best solution.
    pub unique: bool,
    /// The puzzles depend on this, the other fields, the terrain and the release alone.
    pub seed: u64,
}

impl Default for Wish {
    fn default() -> Self {
        let (pieces, target_count, in_order, unique, seed) = Default::default();
        Self { pieces, target_count, in_order, moves: 1..=u64::MAX, unique, seed }
    }
}

/// The parts of a [`Puzzle`] that was made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MadePuzzle {
    /// It has the scattered pieces, and `N` on the start.
    pub terrain: Terrain,
    /// Where the knight stands.
    pub start: Square,
    /// Its targets.
    pub goal: Goal,
}

/// Makes puzzles that all differ.
///
/// ```
/// use knight_service::board::{Board, Colour};
/// use knight_service::solver::Budget;
/// use knight_service::solver::path::{Captures, Puzzle, PuzzleMaker, Rules, Terrain, Wish};
///
/// // Take a rook, a bishop and a pawn safely, in five moves and in one way only.
/// let (attacked_by, captures) = (Some(Colour::Black), Captures::Side(Colour::Black));
/// let terrain = Terrain::new(Board::default(), Rules { attacked_by, captures, ..Rules::default() })?;
/// let (wish, budget) = (Wish { pieces: "rbp".into(), moves: 5..=5, unique: true, ..Wish::default() }, Budget::default());
/// let made = PuzzleMaker::new(&terrain, wish, &budget)?.make()?;
/// let puzzle = Puzzle::new(&made.terrain, made.start, made.goal, &budget)?;
/// assert_eq!(puzzle.solve()?.unwrap().count()?, "1");
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
pub struct PuzzleMaker<'a> {
    terrain: &'a Terrain,
    wish: Wish,
    /// The empty squares. Each try moves those that it uses to the front.
    empty: Vec<Square>,
    random: Rng,
    /// The position, the start and the targets of each puzzle so far.
    made: HashSet<(String, Square, Vec<Square>)>,
    budget: &'a Budget,
    lease: Lease,
}

impl<'a> PuzzleMaker<'a> {
    /// The terrain's pieces stay, and its rules are those of the puzzles.
    ///
    /// # Errors
    /// If the board has over 10,000 squares, or the wish plainly cannot be met on it.
    pub fn new(terrain: &'a Terrain, wish: Wish, budget: &'a Budget) -> Result<Self, Error> {
        let board = terrain.board();
        let bounds =
            board.bounds().filter(|it| it.area() <= MAX_SQUARES).ok_or(UnmetWish::LargeBoard)?;
        budget.charge(20 * bounds.area() + wish.pieces.len() as u64)?;
        let lease = budget.lease(200 * bounds.area())?;
        let empty: Vec<_> = bounds.squares().filter(|&square| board.is_free(square)).collect();
        if let Some(letter) = wish.pieces.chars().find(|&letter| !is_chess_piece(letter)) {
            return Err(UnmetWish::UnknownPiece(letter).into());
        }
        if wish.moves.is_empty() {
            return Err(UnmetWish::EmptyRange.into());
        }
        let (random, made) = (Rng::with_seed(wish.seed), HashSet::default());
        let maker = Self { terrain, wish, empty, random, made, budget, lease };
        let pawn_squares = maker.empty.iter().filter(|&&square| maker.suits_pawn(square)).count();
        let (pieces, empty_targets) = (&maker.wish.pieces, maker.empty_targets());
        if pieces.chars().filter(|&letter| is_pawn(letter)).count() > pawn_squares
            || empty_targets.saturating_add(pieces.len()) >= maker.empty.len()
        {
            return Err(UnmetWish::NoRoom.into());
        }
        Ok(maker)
    }

    /// The next puzzle.
    ///
    /// # Errors
    /// If a search of about two seconds finds none, or the budget runs out.
    pub fn make(&mut self) -> Result<MadePuzzle, Error> {
        let (end, mut nearest) = (self.budget.spent() + SEARCH_WORK, UnmetWish::Unsolvable);
        while self.budget.spent() < end {
            let made = self.scatter()?;
            if let Some(miss) = self.test(&made)? {
                nearest = nearer(nearest, miss);
                continue;
            }
            let key =
                (made.terrain.position().to_string(), made.start, made.goal.targets().to_vec());
            let bytes = (200 + key.0.len() + size_of_val(&*key.2)) as u64;
            self.budget.charge(20 * bytes)?;
            if self.made.insert(key) {
                return self.lease.grow(bytes).map(|()| made);
            }
        }
        Err(if self.made.is_empty() { nearest } else { UnmetWish::Exhausted(self.made.len()) }
            .into())
    }

    fn empty_targets(&self) -> usize {
        let takes_pieces = matches!(self.terrain.rules().captures, Captures::Side(_));
        self.wish.target_count.max(usize::from(!takes_pieces))
    }

    fn suits_pawn(&self, square: Square) -> bool {
        self.terrain.board().bounds().is_some_and(|it| (1..it.rows() - 1).contains(&square.row))
    }

    /// Draws an empty square other than the first `used`, and counts it as used.
    fn draw(&mut self, used: &mut usize, is_for_pawn: bool) -> Result<Square, Error> {
        loop {
            self.budget.charge(PLACE_WORK)?;
            let drawn = self.random.u32(*used as u32..self.empty.len() as u32) as usize;
            if !is_for_pawn || self.suits_pawn(self.empty[drawn]) {
                self.empty.swap(*used, drawn);
                *used += 1;
                return Ok(self.empty[*used - 1]);
            }
        }
    }

    fn scatter(&mut self) -> Result<MadePuzzle, Error> {
        let (position, costs) = (self.terrain.position(), &self.terrain.rules().costs);
        let copied = position.pieces().len() + position.board().blocked_tiles().len();
        let costs = costs.as_ref().map_or(0, |costs| costs.values().len());
        self.budget.charge(TRY_WORK + PLACE_WORK * copied as u64 + costs as u64)?;
        let (mut terrain, mut used) = (self.terrain.clone(), 0);
        // The pawns go first, so that the other pieces cannot fill their ranks.
        let (pawns, others): (Vec<_>, Vec<_>) =
            self.wish.pieces.chars().partition(|&it| is_pawn(it));
        for letter in pawns.into_iter().chain(others) {
            terrain.position.put(self.draw(&mut used, is_pawn(letter))?, letter)?;
        }
        let start = self.draw(&mut used, false)?;
        let mut targets = match (self.empty_targets(), terrain.rules.captures) {
            (0, Captures::Side(side)) => terrain.position.pieces_of(side).map(|it| it.0).collect(),
            (count, _) => {
                (0..count).map(|_| self.draw(&mut used, false)).collect::<Result<Vec<_>, _>>()?
            }
        };
        if targets.is_empty() {
            return Err(UnmetWish::NothingToTake.into());
        }
        terrain.position.put(start, 'N')?;
        let goal = if self.wish.in_order {
            self.random.shuffle(&mut targets);
            Goal::InOrder(targets)
        } else {
            targets.sort_unstable();
            Goal::AnyOrder(targets)
        };
        Ok(MadePuzzle { terrain, start, goal })
    }

    /// The first test that a try fails.
    fn test(&self, made: &MadePuzzle) -> Result<Option<UnmetWish>, Error> {
        let puzzle = Puzzle::new(&made.terrain, made.start, made.goal.clone(), self.budget)?;
        let Some(mut routes) = puzzle.solve()? else { return Ok(Some(UnmetWish::Unsolvable)) };
        Ok(match routes.moves() {
            moves if moves < *self.wish.moves.start() => Some(UnmetWish::TooShort(moves)),
            moves if moves > *self.wish.moves.end() => Some(UnmetWish::TooLong(moves)),
            _ => (self.wish.unique && routes.count()? != "1").then_some(UnmetWish::NotUnique),
        })
    }
}

fn is_pawn(letter: char) -> bool {
    letter.eq_ignore_ascii_case(&'p')
}

/// Of two failed tries, the one that came nearer to the wish.
fn nearer(one: UnmetWish, other: UnmetWish) -> UnmetWish {
    std::cmp::max_by_key(one, other, |miss| match *miss {
        UnmetWish::TooShort(moves) => (1, moves),
        UnmetWish::TooLong(moves) => (2, u64::MAX - moves),
        UnmetWish::NotUnique => (3, 0),
        _ => (0, 0),
    })
}

impl fmt::Debug for PuzzleMaker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PuzzleMaker").field("wish", &self.wish).finish_non_exhaustive()
    }
}
