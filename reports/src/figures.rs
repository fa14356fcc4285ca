//! Numbers as people read them, to about three digits.

/// `950`, `12.3 k`, `1.20 M`.
pub fn count(number: u64) -> String {
    scaled(number, 1000.0, &["", " k", " M", " G", " T"])
}

/// `1 allocation`, `12.3 k allocations`, for a noun whose plural ends in s.
pub fn count_of(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `48 B`, `1.50 KiB`, `338 MiB`.
pub fn bytes(number: u64) -> String {
    scaled(number, 1024.0, &[" B", " KiB", " MiB", " GiB", " TiB"])
}

fn scaled(number: u64, step: f64, units: &[&str]) -> String {
    let (mut value, mut unit) = (number as f64, 0);
    while value >= step - 0.5 && unit + 1 < units.len() {
        (value, unit) = (value / step, unit + 1);
    }
    let decimals = if unit == 0 { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
    format!("{value:.decimals$}{}", units[unit])
}

/// `31%`, `2.5%`, `<0.1%`. Only the whole is `100%`.
pub fn share(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        _ if part == 0 => "0%".to_owned(),
        percent if percent < 0.1 => "<0.1%".to_owned(),
        percent if percent < 9.95 => format!("{percent:.1}%"),
        percent if part < whole => format!("{:.0}%", percent.min(99.0)),
        percent => format!("{percent:.0}%"),
    }
}

/// `+100%`, `-2.5%`, `0%`, or `new` for growth from nothing.
pub fn change(before: u64, now: u64) -> String {
    match (before, now.abs_diff(before)) {
        (_, 0) => "0%".to_owned(),
        (0, _) => "new".to_owned(),
        (_, difference) => format!("{}{}", if now > before { '+' } else { '-' }, share(difference, before)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_shows_a_fourth_digit_or_hides_a_part() {
        assert_eq!([999, 1000, 99_960, 999_600].map(count), ["999", "1.00 k", "100 k", "1.00 M"]);
        assert_eq!([48, 1536].map(bytes), ["48 B", "1.50 KiB"]);
        assert_eq!([0, 1, 250, 9999, 10_000].map(|part| share(part, 10_000)), ["0%", "<0.1%", "2.5%", "99%", "100%"]);
        assert_eq!([(0, 1), (5, 5), (5, 10), (10, 5)].map(|(a, b)| change(a, b)), ["new", "0%", "+100%", "-50%"]);
    }
}
