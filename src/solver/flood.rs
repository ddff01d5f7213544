//! Breadth-first search, 64 squares at a time.
//!
//! Tiles are made as the search meets them, so memory follows the ground covered and the board may
//! be infinite. A *tile* is 8x8 squares as one bitboard, and a *crossing* is all the moves that lead
//! from a tile to one other tile.

use foldhash::HashMap;

use super::{Budget, Error, Lease};
use crate::board::tile::{self, Crossing, Tile};
use crate::board::{Board, Leaper, Square, Window};

/// Stands for every tile that has no free square.
const NOWHERE: u32 = 0;
/// Marks a neighbour that has not been looked up.
const UNLINKED: u32 = u32::MAX;

/// The work of looking up or making one neighbouring tile.
const LINK_WORK: u64 = 40;
/// The work of one crossing from one tile of the frontier.
const CROSSING_WORK: u64 = 8;
/// The work of all the knight's crossings from one tile.
const KNIGHT_WORK: u64 = 30;

/// A search that spreads one move at a time.
pub(super) struct Flood<'a> {
    board: &'a Board,
    /// A square that counts as free even if it is blocked.
    exempt: Option<Square>,
    fence: Option<Window>,
    crossings: Vec<Crossing>,
    is_knight: bool,
    places: HashMap<Tile, u32>,
    states: Vec<TileState>,
    /// For each state and crossing, the state on the other side.
    links: Vec<u32>,
    frontier: Vec<(u32, u64)>,
    touched: Vec<u32>,
    depth: u64,
    budget: &'a Budget,
    lease: Lease,
}

/// What the search knows of one tile.
#[derive(Default)]
struct TileState {
    tile: Tile,
    free: u64,
    seen: u64,
    arriving: u64,
    /// The second bit of each seen square's depth. Neighbours' depths differ by exactly one, so
    /// this tells the closer from the farther.
    second_bit: u64,
}

impl<'a> Flood<'a> {
    /// A search with no roots yet.
    pub(super) fn new(board: &'a Board, leaper: Leaper, budget: &'a Budget) -> Result<Self, Error> {
        budget.charge(2_000)?;
        let crossings = Crossing::all(leaper);
        Ok(Self {
            board,
            exempt: None,
            fence: None,
            places: HashMap::default(),
            states: vec![TileState::default()],
            links: vec![NOWHERE; crossings.len()],
            crossings,
            is_knight: leaper == Leaper::KNIGHT,
            frontier: Vec::new(),
            touched: Vec::new(),
            depth: 0,
            budget,
            lease: budget.lease(0)?,
        })
    }

    /// Lets the search land on one square even if it is blocked.
    pub(super) fn exempting(self, square: Square) -> Self {
        Self { exempt: Some(square), ..self }
    }

    /// Keeps the search inside a window.
    pub(super) fn fenced(self, window: Window) -> Self {
        Self { fence: Some(window), ..self }
    }

    /// Starts from these squares, which count as free.
    pub(super) fn rooted(mut self, roots: impl IntoIterator<Item = Square>) -> Result<Self, Error> {
        for root in roots {
            self.budget.charge(LINK_WORK)?;
            let tile = Tile::of(root);
            let place = self
                .places
                .get(&tile)
                .copied()
                .map_or_else(|| self.add(tile, self.free_bits(tile)), Ok)?;
            self.states[place as usize].seen |= tile::bit(root);
        }
        self.frontier =
            (0..).zip(&self.states).skip(1).map(|(place, state)| (place, state.seen)).collect();
        Ok(self)
    }

    /// About how many bytes the search holds for each tile, counting its vectors' spare room.
    pub(super) fn tile_bytes(&self) -> u64 {
        tile_bytes(self.crossings.len() as u64)
    }

    /// Moves the frontier on by one move, and says whether any of it is left.
    pub(super) fn advance(&mut self) -> Result<bool, Error> {
        let ways = self.crossings.len();
        let tile_work = if self.is_knight { KNIGHT_WORK } else { CROSSING_WORK * ways as u64 };
        self.budget.charge(30 + tile_work * self.frontier.len() as u64)?;
        for at in 0..self.frontier.len() {
            let (place, bits) = self.frontier[at];
            if self.states[place as usize].seen == bits {
                self.link(place as usize)?;
            }
        }

        self.touched.resize(self.touched.len().max(ways * self.frontier.len()), NOWHERE);
        let mut touched = 0;
        // No branch: whether a crossing finds anything is too random to predict.
        let mut arrive = |link: u32, landings: u64| {
            let state = &mut self.states[link as usize];
            let fresh = landings & state.free & !state.seen;
            self.touched[touched] = link;
            touched += usize::from(state.arriving == 0) & usize::from(fresh != 0);
            state.arriving |= fresh;
        };
        for &(place, bits) in &self.frontier {
            let links = &self.links[place as usize * ways..][..ways];
            if self.is_knight {
                links[..9]
                    .iter()
                    .zip(tile::knight_landings(bits))
                    .for_each(|(&link, landings)| arrive(link, landings));
            } else {
                for (&link, crossing) in links.iter().zip(&self.crossings) {
                    arrive(link, crossing.landings(bits).fold(0, |all, some| all | some));
                }
            }
        }

        self.depth += 1;
        let second_bit = if self.depth & 2 == 0 { 0 } else { u64::MAX };
        self.frontier.clear();
        self.frontier.extend(self.touched[..touched].iter().map(|&place| {
            let state = &mut self.states[place as usize];
            let bits = std::mem::take(&mut state.arriving);
            state.seen |= bits;
            state.second_bit |= bits & second_bit;
            (place, bits)
        }));
        Ok(touched > 0)
    }

    /// Spreads no further from the frontier's other tiles, which no later call may keep.
    pub(super) fn retain(&mut self, keeps: impl Fn(Tile) -> bool) {
        self.frontier.retain(|&(place, _)| keeps(self.states[place as usize].tile));
    }

    /// Spreads until nothing is left or over `tiles` tiles are in use, and says whether it finished.
    pub(super) fn fill(&mut self, tiles: u64) -> Result<bool, Error> {
        while self.tiles() <= tiles {
            if !self.advance()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Spreads to the end, and keeps only which squares were reached.
    pub(super) fn into_component(mut self) -> Result<Component, Error> {
        self.fill(u64::MAX)?;
        Ok(Component { places: self.places, states: self.states, _lease: self.lease })
    }

    /// Finds the neighbours of a tile that the frontier has just entered. The crossings are in order,
    /// so the way back is the same distance from the list's other end.
    fn link(&mut self, place: usize) -> Result<(), Error> {
        let ways = self.crossings.len();
        self.budget.charge(LINK_WORK * ways as u64)?;
        for way in 0..ways {
            if self.links[place * ways + way] != UNLINKED {
                continue;
            }
            let tile = self.states[place].tile.shifted(self.crossings[way].offset);
            let link = match self.places.get(&tile) {
                Some(&link) => link,
                None => match self.free_bits(tile) {
                    0 => NOWHERE,
                    free => self.add(tile, free)?,
                },
            };
            self.links[place * ways + way] = link;
            self.links[link as usize * ways + ways - 1 - way] = place as u32;
        }
        Ok(())
    }

    fn free_bits(&self, tile: Tile) -> u64 {
        let present = self.board.present_bits(tile)
            & self.fence.map_or(u64::MAX, |fence| tile.bits_in(fence));
        if present == 0 {
            return 0;
        }
        let exempt = self.exempt.filter(|&square| Tile::of(square) == tile).map_or(0, tile::bit);
        present & !self.board.blocked_bits(tile) | exempt
    }

    fn add(&mut self, tile: Tile, free: u64) -> Result<u32, Error> {
        let place = u32::try_from(self.states.len()).map_err(|_| self.budget.out_of_memory())?;
        self.lease.cover(u64::from(place).next_multiple_of(64) * self.tile_bytes())?;
        self.places.insert(tile, place);
        self.states.push(TileState { tile, free, ..TileState::default() });
        self.links.resize(self.links.len() + self.crossings.len(), UNLINKED);
        Ok(place)
    }

    /// How many moves the frontier is from the roots.
    pub(super) fn depth(&self) -> u64 {
        self.depth
    }

    pub(super) fn tiles(&self) -> u64 {
        self.states.len() as u64
    }

    /// The squares at the present depth, by tile.
    pub(super) fn frontier(&self) -> impl Iterator<Item = (Tile, u64)> {
        self.frontier.iter().map(|&(place, bits)| (self.states[place as usize].tile, bits))
    }

    pub(super) fn has_seen(&self, square: Square) -> bool {
        self.state(square).seen & tile::bit(square) != 0
    }

    /// Whether a square is at `depth`, given that it is at that depth, two deeper, or unseen.
    pub(super) fn is_at(&self, square: Square, depth: u64) -> bool {
        let state = self.state(square);
        let agreeing = if depth & 2 == 0 { !state.second_bit } else { state.second_bit };
        state.seen & agreeing & tile::bit(square) != 0
    }

    fn state(&self, square: Square) -> &TileState {
        &self.states[self.places.get(&Tile::of(square)).copied().unwrap_or(NOWHERE) as usize]
    }
}

/// The squares that a finished flood reached.
pub(super) struct Component {
    places: HashMap<Tile, u32>,
    states: Vec<TileState>,
    _lease: Lease,
}

impl Component {
    pub(super) fn contains(&self, square: Square) -> bool {
        self.places
            .get(&Tile::of(square))
            .is_some_and(|&place| self.states[place as usize].seen & tile::bit(square) != 0)
    }

    pub(super) fn squares(&self) -> impl Iterator<Item = Square> {
        self.states.iter().flat_map(|state| state.tile.squares(state.seen))
    }
}

pub(super) fn tile_bytes(crossings: u64) -> u64 {
    160 + 6 * crossings
}

/// About how much work a flood does for each tile in all: it links it once, and the frontier takes
/// some moves to pass through it.
pub(super) fn tile_work(leaper: Leaper) -> u64 {
    if leaper == Leaper::KNIGHT {
        9 * LINK_WORK + 5 * KNIGHT_WORK
    } else {
        about_crossings(leaper) * (LINK_WORK + 8 * CROSSING_WORK)
    }
}

/// About how many crossings a leaper has, without the cost of listing them.
pub(super) fn about_crossings(leaper: Leaper) -> u64 {
    if leaper.legs().0 <= 8 { 9 } else { 3 * leaper.move_list().len() as u64 }
}

/// How many tiles a flood needs to fill any pocket: a part of the board that blocks wall in.
///
/// A block guards at most one leg's length of wall, and a wall of length w encloses at most w²
/// squares, which are w²/64 tiles. The 256 more cover a small pocket that lies across many tiles.
/// The cap of 2^17 tiles, about 28 MB and 60 ms, keeps the attempt short; a caller must allow for
/// a pocket that is larger.
pub(super) fn pocket_tiles(board: &Board, leaper: Leaper) -> u64 {
    let wall = board.blocked_count() * leaper.legs().0 as u64;
    (256 + wall.saturating_mul(wall) / 64).min(1 << 17)
}
