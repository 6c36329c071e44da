//! Quantities for people to read: three digits and a unit.

fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals = if unit == 0 { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
    format!("{value:.decimals$}{}", units[unit])
}

pub fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, &[" B", " kB", " MB", " GB", " TB", " PB"])
}

pub fn count(count: u64) -> String {
    scaled(count as f64, &["", "k", "M", "G", "T"])
}

pub fn seconds(seconds: f64) -> String {
    scaled(seconds * 1e6, &[" µs", " ms", " s"])
}

/// `share` is between 0 and 1.
pub fn percent(share: f64) -> String {
    let decimals = usize::from(share < 0.0995);
    format!("{:.decimals$}%", share * 100.0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn rounding_never_adds_a_digit() {
        let sizes = [0, 999, 1000, 9996, 99_960, 999_600].map(super::bytes);
        assert_eq!(sizes, ["0 B", "999 B", "1.00 kB", "10.0 kB", "100 kB", "1.00 MB"]);
        assert_eq!([0.0123, 4321.0].map(super::seconds), ["12.3 ms", "4321 s"]);
        assert_eq!([0.012, 0.0999, 1.0].map(super::percent), ["1.2%", "10%", "100%"]);
    }
}
