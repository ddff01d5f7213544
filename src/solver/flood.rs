//! Breadth-first search, 64 squares at a time.
//!
//! Tiles are made as the search meets them, so memory follows the ground covered and the board may
//! be infinite.

use foldhash::HashMap;

use super::{Budget, Error, Lease};
use crate::board::tile::{self, Crossing, Tile};
use crate::board::{Board, Leaper, Square, Window};

/// Stands for every tile that has no free square.
const NOWHERE: u32 = 0;
/// Marks a patch whose neighbours have not been looked up.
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
    patches: Vec<Patch>,
    /// For each patch and crossing, the patch on the other side.
    links: Vec<u32>,
    frontier: Vec<(u32, u64)>,
    touched: Vec<u32>,
    depth: u64,
    budget: &'a Budget,
    lease: Lease,
}

/// What the search knows of one tile.
struct Patch {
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
        let nowhere = Patch {
            tile: Tile::of(Square::new(0, 0)),
            free: 0,
            seen: 0,
            arriving: 0,
            second_bit: 0,
        };
        Ok(Self {
            board,
            exempt: None,
            fence: None,
            places: HashMap::default(),
            patches: vec![nowhere],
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
            self.patches[place as usize].seen |= tile::bit(root);
        }
        self.frontier =
            (0..).zip(&self.patches).skip(1).map(|(place, patch)| (place, patch.seen)).collect();
        Ok(self)
    }

    /// About how many bytes the search holds for each tile, counting its vectors' spare room.
    pub(super) fn tile_bytes(&self) -> u64 {
        160 + 6 * self.crossings.len() as u64
    }

    /// Moves the frontier on by one move, and says whether any of it is left.
    pub(super) fn advance(&mut self) -> Result<bool, Error> {
        let ways = self.crossings.len();
        let tile_work = if self.is_knight { KNIGHT_WORK } else { CROSSING_WORK * ways as u64 };
        self.budget.charge(30 + tile_work * self.frontier.len() as u64)?;
        for at in 0..self.frontier.len() {
            let place = self.frontier[at].0 as usize;
            if self.links[place * ways] == UNLINKED {
                self.link(place)?;
            }
        }

        self.touched.resize(self.touched.len().max(ways * self.frontier.len()), NOWHERE);
        let mut touched = 0;
        // No branch: whether a crossing finds anything is too random to predict.
        let mut arrive = |link: u32, landings: u64| {
            let patch = &mut self.patches[link as usize];
            let fresh = landings & patch.free & !patch.seen;
            self.touched[touched] = link;
            touched += usize::from(patch.arriving == 0) & usize::from(fresh != 0);
            patch.arriving |= fresh;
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
            let patch = &mut self.patches[place as usize];
            let bits = std::mem::take(&mut patch.arriving);
            patch.seen |= bits;
            patch.second_bit |= bits & second_bit;
            (place, bits)
        }));
        Ok(touched > 0)
    }

    /// Spreads no further from the frontier's other tiles.
    pub(super) fn retain(&mut self, keeps: impl Fn(Tile) -> bool) {
        self.frontier.retain(|&(place, _)| keeps(self.patches[place as usize].tile));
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
    pub(super) fn into_region(mut self) -> Result<Region, Error> {
        self.fill(u64::MAX)?;
        Ok(Region { places: self.places, patches: self.patches, _lease: self.lease })
    }

    fn link(&mut self, place: usize) -> Result<(), Error> {
        let ways = self.crossings.len();
        self.budget.charge(LINK_WORK * ways as u64)?;
        for way in 0..ways {
            let tile = self.patches[place].tile.shifted(self.crossings[way].offset);
            self.links[place * ways + way] = match self.places.get(&tile) {
                Some(&link) => link,
                None => match self.free_bits(tile) {
                    0 => NOWHERE,
                    free => self.add(tile, free)?,
                },
            };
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
        let place = u32::try_from(self.patches.len())
            .map_err(|_| Error::Memory(self.tiles() * self.tile_bytes()))?;
        self.lease.cover(u64::from(place).next_multiple_of(64) * self.tile_bytes())?;
        self.places.insert(tile, place);
        self.patches.push(Patch { tile, free, seen: 0, arriving: 0, second_bit: 0 });
        self.links.resize(self.links.len() + self.crossings.len(), UNLINKED);
        Ok(place)
    }

    /// How many moves the frontier is from the roots.
    pub(super) fn depth(&self) -> u64 {
        self.depth
    }

    pub(super) fn tiles(&self) -> u64 {
        self.patches.len() as u64
    }

    /// The squares at the present depth, by tile.
    pub(super) fn frontier(&self) -> impl Iterator<Item = (Tile, u64)> {
        self.frontier.iter().map(|&(place, bits)| (self.patches[place as usize].tile, bits))
    }

    pub(super) fn has_seen(&self, square: Square) -> bool {
        self.patch(square).seen & tile::bit(square) != 0
    }

    /// Whether a square is at `depth`, given that it is at that depth, two deeper, or unseen.
    pub(super) fn is_at(&self, square: Square, depth: u64) -> bool {
        let patch = self.patch(square);
        let agreeing = if depth & 2 == 0 { !patch.second_bit } else { patch.second_bit };
        patch.seen & agreeing & tile::bit(square) != 0
    }

    fn patch(&self, square: Square) -> &Patch {
        &self.patches[self.places.get(&Tile::of(square)).copied().unwrap_or(NOWHERE) as usize]
    }
}

/// The squares that a finished flood reached.
pub(super) struct Region {
    places: HashMap<Tile, u32>,
    patches: Vec<Patch>,
    _lease: Lease,
}

impl Region {
    pub(super) fn contains(&self, square: Square) -> bool {
        self.places
            .get(&Tile::of(square))
            .is_some_and(|&place| self.patches[place as usize].seen & tile::bit(square) != 0)
    }

    pub(super) fn squares(&self) -> impl Iterator<Item = Square> {
        self.patches.iter().flat_map(|patch| patch.tile.squares(patch.seen))
    }
}

/// Whether a board is small enough, or so full of blocks, that work by its area is work by its description.
pub(super) fn is_compact(board: &Board) -> bool {
    board.bounds().is_some_and(|bounds| {
        bounds.area() <= (1 << 21).max(256 * board.blocked_tiles().len() as u64)
    })
}

/// How many tiles a flood needs to fill any pocket that the board's blocks could wall in, up to a
/// bound that keeps the attempt short.
pub(super) fn pocket_tiles(board: &Board, leaper: Leaper) -> u64 {
    let wall = board.blocked_count() * leaper.legs().0 as u64;
    (256 + wall.saturating_mul(wall) / 64).min(1 << 17)
}
