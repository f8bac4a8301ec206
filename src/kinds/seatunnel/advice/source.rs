//! Advice for a job whose source, or its rate limit, is the limit.

use super::{Advice, Situation, described};
use crate::kinds::seatunnel::job_files::{Plugin, Setting};
use crate::kinds::seatunnel::rates::unevenness;
use crate::kinds::seatunnel::{Limit, connectors};
use crate::language::{message, units};

const ROWS_PER_SECOND: &str = "read_limit.rows_per_second";
const BYTES_PER_SECOND: &str = "read_limit.bytes_per_second";
pub const LARGE_FETCH_ROWS: u64 = 1_000;
const SMALL_FETCH_ROWS: u64 = 250;

pub fn rate_limit(situation: &Situation<'_>) -> Option<Advice> {
    if situation.limit != Some(Limit::Throttle) {
        return None;
    }
    let Some(config) = situation
        .files
        .config
        .filter(|config| config.limits_its_rate())
    else {
        let rate = units::rough_count(situation.load?.lane_rows_per_s);
        return Some(Advice::for_key(
            ROWS_PER_SECOND,
            message!("advice-seen-rate-limit", rate = rate),
        ));
    };
    // With both set, the one on bytes holds the job back if it is well below the one on rows.
    let is_below_rows_limit = |limit: u64| {
        situation
            .load
            .is_some_and(|load| load.lane_rows_per_s < 0.9 * limit as f64)
    };
    Some(match config.rows_per_second {
        Setting::Unset => raised(BYTES_PER_SECOND, config.bytes_per_second),
        Setting::Is(limit) if is_below_rows_limit(limit) => {
            raised(BYTES_PER_SECOND, config.bytes_per_second)
        }
        setting => raised(ROWS_PER_SECOND, setting),
    })
}

fn raised(key: &'static str, setting: Setting) -> Advice {
    let Some(limit) = setting.value() else {
        return Advice::for_key(key, message!("advice-variable-rate-limit", key = key));
    };
    let suggested = limit.saturating_mul(2);
    let text = message!(
        "advice-rate-limit",
        key = key,
        present = limit.to_string(),
        suggested = suggested.to_string()
    );
    Advice::for_key(key, text).changing(Some(limit), suggested)
}

pub fn cheaper_reads(situation: &Situation<'_>) -> Vec<Advice> {
    let Some(config) = situation.files.config else {
        return hidden_rate_limit(situation).into_iter().collect();
    };
    let mut advice: Vec<Advice> = config.sources.iter().filter_map(small_fetch).collect();
    if let Some(limit) = config.bytes_per_second.value() {
        let text = message!("advice-possible-bytes-limit", present = limit.to_string());
        advice.push(
            Advice::for_key(BYTES_PER_SECOND, text).changing(Some(limit), limit.saturating_mul(2)),
        );
    }
    advice
}

fn small_fetch(source: &Plugin) -> Option<Advice> {
    let key = connectors::fetch_key(&source.name)?;
    let setting = source.setting(key.key);
    let rows = setting
        .or_default_of(key.default)
        .filter(|rows| (1..=SMALL_FETCH_ROWS).contains(rows))?;
    let suggested = key.default.max(LARGE_FETCH_ROWS);
    let text = message!(
        "advice-fetch",
        key = key.key,
        source = source.name.as_str(),
        present = described(Some(setting), Some(key.default)),
        suggested = suggested.to_string(),
        rows = rows as usize,
    );
    Some(Advice::for_key(key.key, text).changing(setting.value(), suggested))
}

/// No database reads at an even and round rate by chance.
fn hidden_rate_limit(situation: &Situation<'_>) -> Option<Advice> {
    let load = situation.load?;
    if load
        .limiter_waits
        .is_some_and(|waits| waits.show_no_limit())
    {
        return None;
    }
    let rate = load.lane_rows_per_s;
    let unit = 10_f64.powf(rate.log10().floor()) / 2.0;
    let round_rate = (rate / unit).round() * unit;
    let is_even = unevenness(&situation.throughput?.over_time.total)? < 0.005;
    let text = message!(
        "advice-hidden-rate-limit",
        rate = units::rough_count(round_rate)
    );
    (is_even && (rate / round_rate - 1.0).abs() < 0.03)
        .then(|| Advice::for_key(ROWS_PER_SECOND, text))
}
