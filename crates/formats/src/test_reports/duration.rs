//! The `time` attribute: seconds, spelled as the producer's locale had it.

use crate::{finite_number, units::split_duration};

/// What a comma before exactly three digits means in one report.
#[derive(Clone, Copy)]
pub enum Comma {
    Decimal,
    Thousands,
    Unknown,
}

impl Comma {
    /// `1,234` alone is ambiguous, but the report's other times usually settle it.
    pub fn in_use<'a>(times: impl Iterator<Item = &'a String>) -> Self {
        let (mut decimal, mut point) = (false, false);
        for time in times {
            decimal |= has_decimal_comma(time);
            point |= time.contains('.') && !has_decimal_comma(time);
        }
        match (decimal, point) {
            (true, false) => Self::Decimal,
            (false, true) => Self::Thousands,
            _ => Self::Unknown,
        }
    }
}

/// Whether the number has a comma that cannot be one between thousands.
fn has_decimal_comma(number: &str) -> bool {
    number.rsplit_once(',').is_some_and(|(whole, fraction)| {
        let could_be_a_group = fraction.len() == 3
            && !whole.starts_with('0')
            && !whole.contains('.')
            && (whole.len() <= 3 || whole.contains(','));
        !fraction.contains('.') && !could_be_a_group
    })
}

/// None for what is unreadable, ambiguous or negative.
pub fn seconds(time: &str, comma: Comma) -> Option<f64> {
    let (number, scale) = split_duration(time.trim());
    let value = match comma {
        _ if !number.contains(',') => finite_number(number),
        _ if has_decimal_comma(number) => finite_number(&number.replace('.', "").replace(',', ".")),
        _ if number.contains('.') => finite_number(&number.replace(',', "")),
        Comma::Decimal => finite_number(&number.replace(',', ".")),
        Comma::Thousands => finite_number(&number.replace(',', "")),
        Comma::Unknown => None,
    };
    value.filter(|value| *value >= 0.0).map(|value| scale.apply(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(times: &[&str]) -> Vec<Option<f64>> {
        let times: Vec<String> = times.iter().map(ToString::to_string).collect();
        let comma = Comma::in_use(times.iter());
        times.iter().map(|time| seconds(time, comma)).collect()
    }

    #[test]
    fn each_producers_spelling_reads_as_seconds() {
        for (time, expected) in [
            ("1,234.56", 1234.56),
            ("1.234,56", 1234.56),
            ("0,03", 0.03),
            ("0,123", 0.123),
            ("1.7e-05", 1.7e-5),
            ("250ms", 0.25),
            ("80us", 8e-5),
            ("3 µs", 3e-6),
            ("2 min", 120.0),
        ] {
            assert_eq!(read(&[time]), [Some(expected)], "{time}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_missing_and_not_zero() {
        assert_eq!(read(&["whatever", "-345", "NaN"]), [None; 3]);
    }

    #[test]
    fn the_other_times_settle_an_ambiguous_comma() {
        assert_eq!(read(&["1,234"]), [None]);
        assert_eq!(read(&["1,234", "0,5"])[0], Some(1.234));
        assert_eq!(read(&["1,234", "0.5"])[0], Some(1234.0));
    }
}
