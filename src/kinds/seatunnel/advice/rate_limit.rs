//! The job's own limit on its rate.

use super::Candidate;
use super::situation::Situation;
use crate::diagnosis::{Advice, Limit};
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::config::Setting;
use crate::kinds::seatunnel::rates::unevenness;
use crate::language::{message, units};

const ROWS_PER_SECOND: &str = "read_limit.rows_per_second";
const BYTES_PER_SECOND: &str = "read_limit.bytes_per_second";
/// Someone set it to spare a database, so it is raised by one step and not removed.
const STEP: u64 = 2;
const SAVING: f64 = 1.0 - 1.0 / STEP as f64;

pub fn lift(situation: &Situation<'_, '_>) -> Option<Candidate> {
    let config = situation.config().filter(|config| config.limits_its_rate());
    match (situation.account.limit()?, config) {
        (Limit::Throttle, Some(config)) => {
            // With both set, the one on bytes holds the job back if it is well below the one on rows.
            let is_below = |limit: u64| {
                situation
                    .account
                    .load
                    .as_ref()
                    .is_some_and(|load| load.lane_rows_per_s < 0.9 * limit as f64)
            };
            let is_on_bytes = config.bytes_per_second != Setting::Unset
                && (config.rows_per_second == Setting::Unset
                    || config.rows_per_second.value().is_some_and(is_below));
            Some(
                Candidate::new(
                    raised(
                        if is_on_bytes {
                            BYTES_PER_SECOND
                        } else {
                            ROWS_PER_SECOND
                        },
                        config,
                    ),
                    SAVING,
                )
                .estimated(true),
            )
        }
        (Limit::Throttle, None) => Some(Candidate::new(
            Advice::for_key(ROWS_PER_SECOND, message!("advice-seen-rate-limit")),
            SAVING,
        )),
        // Samples would show the limiter.
        _ if situation.measured().is_some() => None,
        (Limit::Source | Limit::SourceOrTransform, Some(config)) => {
            config.bytes_per_second.value()?;
            Some(Candidate::new(raised(BYTES_PER_SECOND, config), SAVING))
        }
        (Limit::Source, None) if situation.config().is_none() => hidden(situation),
        _ => None,
    }
}

pub fn in_config(config: &JobConfig) -> impl Iterator<Item = Candidate> {
    let set = [ROWS_PER_SECOND, BYTES_PER_SECOND]
        .into_iter()
        .filter(|key| config.env.setting(key).value() > Some(0));
    set.map(|key| Candidate::new(raised(key, config), SAVING))
}

fn raised(key: &'static str, config: &JobConfig) -> Advice {
    let Some(limit) = config.env.setting(key).value() else {
        return Advice::for_key(key, message!("advice-variable-rate-limit", key = key));
    };
    let suggested = limit.saturating_mul(STEP);
    let text = message!(
        "advice-rate-limit",
        key = key,
        present = limit.to_string(),
        suggested = suggested.to_string()
    );
    Advice::changing(vec![config.env.change(key, suggested)], text)
}

/// No database reads at an even and round rate by chance.
fn hidden(situation: &Situation<'_, '_>) -> Option<Candidate> {
    let load = situation.account.load.as_ref().filter(|load| {
        !load
            .limiter_waits
            .is_some_and(|waits| waits.show_no_limit())
    })?;
    let rate = load.lane_rows_per_s;
    let unit = 10_f64.powf(rate.log10().floor()) / 2.0;
    let round_rate = (rate / unit).round() * unit;
    let is_even = unevenness(&situation.account.over_time()?.total)? < 0.005;
    let text = message!(
        "advice-hidden-rate-limit",
        rate = units::rough_count(round_rate)
    );
    (is_even && (rate / round_rate - 1.0).abs() < 0.03)
        .then(|| Candidate::new(Advice::for_key(ROWS_PER_SECOND, text), SAVING))
}
