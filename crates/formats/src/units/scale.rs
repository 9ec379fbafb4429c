//! The units of time and of size, and how many seconds or bytes each is.

/// A fraction, since dividing by 10⁹ is exact where multiplying by 10⁻⁹ is not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    times: f64,
    over: f64,
}

impl Scale {
    pub const ONE: Self = Self { times: 1.0, over: 1.0 };

    pub fn apply(self, value: f64) -> f64 {
        value * self.times / self.over
    }

    #[must_use]
    pub fn per(self, other: Self) -> Self {
        Self { times: self.times * other.over, over: self.over * other.times }
    }
}

pub fn seconds(unit: &str) -> Option<Scale> {
    let unit = unit.to_lowercase();
    let (times, over) = match unit.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&unit)
    {
        "ps" | "picosecond" => (1.0, 1e12),
        "ns" | "nsec" | "nanosecond" | "nano" => (1.0, 1e9),
        "us" | "µs" | "μs" | "usec" | "microsecond" | "micro" => (1.0, 1e6),
        "ms" | "msec" | "millisecond" | "milli" => (1.0, 1e3),
        "s" | "sec" | "second" => (1.0, 1.0),
        "min" | "minute" => (60.0, 1.0),
        "h" | "hr" | "hour" => (3600.0, 1.0),
        "day" => (86400.0, 1.0),
        _ => return None,
    };
    Some(Scale { times, over })
}

pub fn bytes(unit: &str) -> Option<Scale> {
    // With a small b after a capital, as in Mb, they are bits.
    if unit.ends_with('b') && unit.starts_with(char::is_uppercase) {
        return None;
    }
    let times = match unit.to_lowercase().as_str() {
        "b" | "byte" | "bytes" => 1.0,
        "kb" => 1e3,
        "mb" => 1e6,
        "gb" => 1e9,
        "kib" => 1024.0,
        "mib" => 1_048_576.0,
        "gib" => 1_073_741_824.0,
        _ => return None,
    };
    Some(Scale { times, over: 1.0 })
}

/// `250ms` is `250`, in thousandths of a second. Without a unit of time, all of it is the number.
pub fn split_duration(text: &str) -> (&str, Scale) {
    let number = text.trim_end_matches(char::is_alphabetic);
    seconds(&text[number.len()..]).map_or((text, Scale::ONE), |scale| (number.trim_end(), scale))
}
