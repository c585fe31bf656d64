//! Numbers for reading, and the scale of a chart.

use serde_json::Value;

const MOST_STEPS: f64 = 5.0;

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// An integer or a decimal keeps every digit, and a float is rounded.
pub fn shown(value: &Value, is_rate: bool) -> String {
    match value.as_f64() {
        _ if value.is_null() => "–".into(),
        Some(rate) if is_rate => percentage(rate),
        Some(number) if value.is_f64() => rounded(number),
        _ => grouped(&text(value)),
    }
}

pub fn percentage(rate: f64) -> String {
    let sign = if rate > 0.0 { "+" } else { "" };
    format!("{sign}{}%", grouped(&format!("{:.1}", rate * 100.0 + 0.0)))
}

/// Rounds to two places, or to four significant digits if the number is below 10.
pub fn rounded(number: f64) -> String {
    let places =
        if number == 0.0 { 0.0 } else { (3.0 - number.abs().log10().floor()).clamp(2.0, 15.0) };
    let text = format!("{:.*}", places as usize, number + 0.0);
    grouped(if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        &text
    })
}

/// What is not a plain number is left alone.
fn grouped(text: &str) -> String {
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    if !digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return text.to_owned();
    }
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}{fraction}", groups.join(","))
}

/// Returns round numbers at even steps, from the lowest up. Their range includes zero and every
/// value.
pub fn ticks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let (low, high) =
        values.fold((0.0, 0.0), |(low, high): (f64, f64), value| (low.min(value), high.max(value)));
    let least = high / MOST_STEPS - low / MOST_STEPS;
    if !least.is_normal() {
        return vec![0.0, 1.0];
    }
    let power = 10f64.powf(least.log10().floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0) * power;
    ((low / step).floor() as i32..=(high / step).ceil() as i32)
        .map(|at| f64::from(at) * step)
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn exact_numbers_keep_their_digits_and_a_small_float_is_not_zero() {
        for (value, expected) in [
            (json!(9_007_199_254_740_993_i64), "9,007,199,254,740,993"),
            (json!("-123456.7890"), "-123,456.7890"),
            (json!(1234.5678), "1,234.57"),
            (json!(1200.0), "1,200"),
            (json!(0.000_012_346), "0.00001235"),
            (json!(-0.0), "0"),
            (json!("2027-01-04"), "2027-01-04"),
            (json!(null), "–"),
        ] {
            assert_eq!(shown(&value, false), expected);
        }
        assert_eq!([0.25, -0.5, 0.0].map(percentage), ["+25.0%", "-50.0%", "0.0%"]);
    }

    #[test]
    fn a_scale_takes_in_zero_and_every_value() {
        assert_eq!(ticks([130.0, 70.0].into_iter()), [0.0, 50.0, 100.0, 150.0]);
        assert_eq!(ticks([-3.0, 5.0].into_iter()), [-4.0, -2.0, 0.0, 2.0, 4.0, 6.0]);
        assert_eq!(ticks([0.0].into_iter()), [0.0, 1.0]);
    }
}
