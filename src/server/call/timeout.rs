//! The `grpc-timeout` header.

use std::time::Duration;

use http::HeaderValue;

use crate::api::Error;
use crate::board::excerpt;

/// Reads up to eight digits and a unit.
pub(super) fn parse(header: &HeaderValue) -> Result<Duration, Error> {
    let read = || {
        let (unit, digits) = header.as_bytes().split_last()?;
        let count: u32 = str::from_utf8(digits).ok().filter(|_| digits.len() <= 8)?.parse().ok()?;
        let unit = match unit {
            b'H' => Duration::from_hours(1),
            b'M' => Duration::from_mins(1),
            b'S' => Duration::from_secs(1),
            b'm' => Duration::from_millis(1),
            b'u' => Duration::from_micros(1),
            b'n' => Duration::from_nanos(1),
            _ => return None,
        };
        Some(unit * count)
    };
    read().ok_or_else(|| {
        let text = excerpt(&String::from_utf8_lossy(header.as_bytes()));
        let rule = "use up to 8 digits and one of the units H, M, S, m, u and n";
        Error::invalid("grpc-timeout", format!("{text:?} is not a timeout; {rule}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_are_read_in_every_unit() {
        let read = |text| parse(&HeaderValue::from_static(text)).ok().map(|time| time.as_nanos());
        let second = 1_000_000_000;
        let good = ["99999999H", "2M", "3S", "4m", "5u", "0n"].map(read);
        let nanos = [99_999_999 * 3600 * second, 120 * second, 3 * second, 4_000_000, 5_000, 0];
        assert_eq!(good, nanos.map(Some));
        assert_eq!(["", "S", "5", "5s", "-5S", "123456789n"].map(read), [None; 6]);
    }
}
