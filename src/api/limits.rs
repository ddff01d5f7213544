//! What one call may ask for: each limit's default, flag and unit.

use bytesize::ByteSize;
use clap::value_parser;

use crate::solver::Budget;

/// The heading of these flags in the help.
pub(crate) const HEADING: &str = "Limits of one call";

// The flags of `knight serve`, and of the commands that answer in their own process.
#[derive(clap::Args, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// The most work for one call, in operations; each takes about a nanosecond
    #[arg(long = Limit::Work.long(), env = "KNIGHT_MAX_WORK", value_name = "N", help_heading = HEADING)]
    #[arg(default_value_t = Limits::DEFAULT.work, value_parser = value_parser!(u64).range(1..))]
    pub(crate) work: u64,

    /// The most memory for one call
    #[arg(long = Limit::Memory.long(), env = "KNIGHT_MAX_CALL_MEMORY", value_name = "SIZE")]
    #[arg(default_value = size_text(Limits::DEFAULT.memory), value_parser = byte_size, help_heading = HEADING)]
    pub(crate) memory: u64,

    /// The largest request, after decompression
    #[arg(long = Limit::RequestBytes.long(), env = "KNIGHT_MAX_REQUEST_BYTES", value_name = "SIZE")]
    #[arg(default_value = size_text(Limits::DEFAULT.request_bytes), value_parser = byte_size, help_heading = HEADING)]
    pub(crate) request_bytes: u64,

    /// The largest response message
    #[arg(long = Limit::ResponseBytes.long(), env = "KNIGHT_MAX_RESPONSE_BYTES", value_name = "SIZE")]
    #[arg(default_value = size_text(Limits::DEFAULT.response_bytes), value_parser = byte_size, help_heading = HEADING)]
    pub(crate) response_bytes: u64,

    /// The most queries in one batch
    #[arg(long = Limit::Queries.long(), env = "KNIGHT_MAX_QUERIES", value_name = "N")]
    #[arg(default_value_t = Limits::DEFAULT.queries, help_heading = HEADING)]
    pub(crate) queries: u64,

    /// The most squares in one list, such as the blocked squares
    #[arg(long = Limit::Squares.long(), env = "KNIGHT_MAX_LIST_SQUARES", value_name = "N")]
    #[arg(id = "max_list_squares", default_value_t = Limits::DEFAULT.squares, help_heading = HEADING)]
    pub(crate) squares: u64,

    /// The most alternative routes that one call may ask for
    #[arg(long = Limit::Alternatives.long(), env = "KNIGHT_MAX_ALTERNATIVES", value_name = "N")]
    #[arg(id = "max_alternatives", default_value_t = Limits::DEFAULT.alternatives, help_heading = HEADING)]
    pub(crate) alternatives: u64,
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Work,
    Memory,
    RequestBytes,
    ResponseBytes,
    Queries,
    Squares,
    Alternatives,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        work: Budget::DEFAULT_WORK,
        memory: Budget::DEFAULT_MEMORY,
        request_bytes: 4 << 20,
        response_bytes: 64 << 20,
        queries: 100_000,
        squares: 100_000,
        alternatives: 1_000,
    };

    pub(crate) const fn get(&self, limit: Limit) -> u64 {
        match limit {
            Limit::Work => self.work,
            Limit::Memory => self.memory,
            Limit::RequestBytes => self.request_bytes,
            Limit::ResponseBytes => self.response_bytes,
            Limit::Queries => self.queries,
            Limit::Squares => self.squares,
            Limit::Alternatives => self.alternatives,
        }
    }
}

impl Limit {
    /// The flag that sets it, and the unit that it counts.
    const fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Work => ("--max-work", "operations"),
            Self::Memory => ("--max-call-memory", "bytes of memory"),
            Self::RequestBytes => ("--max-request-bytes", "bytes"),
            Self::ResponseBytes => ("--max-response-bytes", "bytes"),
            Self::Queries => ("--max-queries", "queries"),
            Self::Squares => ("--max-list-squares", "squares"),
            Self::Alternatives => ("--max-alternatives", "alternatives"),
        }
    }

    pub(crate) const fn flag(self) -> &'static str {
        self.words().0
    }

    /// The flag without its dashes.
    pub(crate) fn long(self) -> &'static str {
        &self.flag()[2..]
    }

    /// Says how far over the limit a request is, given the least that it is known to need.
    pub(super) fn excess(self, needed: u64, allowed: u64) -> String {
        let subject = match self {
            Self::Work | Self::Memory | Self::ResponseBytes => "the answer needs".into(),
            Self::RequestBytes => "it has".into(),
            Self::Queries | Self::Squares | Self::Alternatives => format!("{needed} is"),
        };
        let excess = match needed / allowed.max(1) {
            // A search that just ran out knows no more than that it needs more.
            0 | 1 => "more than".into(),
            times @ ..1_000 => format!("at least {times} times"),
            times => format!("at least 10^{} times", times.ilog10()),
        };
        format!("{subject} {excess} the limit of {allowed} {}", self.words().1)
    }

    /// The limit on the length of a list of the proto's messages of this name, if there is one.
    pub(crate) fn on_list_of(message: &str) -> Option<Self> {
        match message {
            "Query" => Some(Self::Queries),
            "Square" => Some(Self::Squares),
            _ => None,
        }
    }
}

/// Reads the value of a flag that gives a number of bytes.
pub(crate) fn byte_size(text: &str) -> Result<u64, &'static str> {
    let size = text.parse().map(|size: ByteSize| size.as_u64()).ok().filter(|&size| size > 0);
    size.ok_or("give a size above 0, such as 65536, 512MiB or 2GB")
}

fn size_text(bytes: u64) -> String {
    ByteSize(bytes).to_string()
}
