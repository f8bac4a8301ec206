//! Who made one side slower than the other. For an improvement, the sides are swapped.
//!
//! A rise in a queue is blamed on the work behind it, and one in calls on the service that is called. A fall in the rate is
//! blamed on the part whose time for a row rose most.

use super::Measure;
use super::growth::{Growth, Growths};
use super::snapshot::{Pace, Pool};
use crate::analysis::{Member, Owner, Work};
use crate::model::{Component, SECOND_NS};
use crate::summary::{Moments, separation};

/// Work that adds less than this share of the latency is not named for it.
const NOTABLE_SHARE: f64 = 0.05;
/// Work before a queue's consumer has slowed down when its mean has grown by more than this factor.
const SLOWED_FACTOR: f64 = 1.1;
/// In standard errors.
const TELLING_SEPARATION: f64 = 3.0;

#[derive(Clone, Debug)]
pub struct Cause {
    pub owner: Owner,
    pub member: Option<Member>,
    /// Where the time shows, which may be a wait for the owner.
    pub stage: Option<String>,
    /// The owner's time in a record that passes it, on the slow and the fast side. `None` where it cannot be seen.
    pub times_ns: Option<Times>,
    /// The share of the records that pass it.
    pub reach: f64,
    pub manner: Manner,
    /// For a change in the rate: each part's share of the time that a row takes, by which it was blamed.
    pub parts: Vec<(Component, Times)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub slow: f64,
    pub fast: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Manner {
    OwnWork,
    /// Only the slow side has it.
    New,
    /// Records wait for it in `stage`.
    WaitedFor,
    /// Most of the rise is in the calls to it, outside its own spans.
    CallsToIt,
    /// Its calls to this many services slowed, and those services did not.
    CallsFromIt {
        callees: usize,
    },
    /// It sets the rows a second.
    Limit,
    RateLimit,
    /// It is faster on the side with the longer latency, where it keeps a queue full.
    FillsTheQueue,
    FewerLanes {
        slow: usize,
        fast: usize,
    },
}

pub struct Sides<'a, 'b> {
    pub slow: &'b Pool<'a>,
    pub fast: &'b Pool<'a>,
    pub growths: Growths,
}

impl<'a, 'b> Sides<'a, 'b> {
    pub fn new(slow: &'b Pool<'a>, fast: &'b Pool<'a>, tolerance: f64) -> Self {
        Self {
            slow,
            fast,
            growths: Growths::of(slow, fast, tolerance),
        }
    }

    pub fn cause_of(&self, measure: Measure) -> Option<Cause> {
        if measure == Measure::Rate {
            return self.cause_of_rate();
        }
        if let Some(cause) = self.faster_part_fills_the_queue() {
            return Some(cause);
        }
        let stage = self.stage_behind(measure);
        let is_a_pipeline = self.slow.whole.stages.values().any(|stage| stage.is_wait);
        // Behind a queue, a small rise in work is a large one in waiting.
        if is_a_pipeline || measure.stage().is_some() {
            return self.cause_in_stage(stage?);
        }
        match self.largest_growth() {
            Some(growth) => Some(self.cause_of_growth(growth)),
            None => self.cause_in_stage(stage?),
        }
    }

    fn faster_part_fills_the_queue(&self) -> Option<Cause> {
        let (slow, fast) = (
            self.slow.whole.pace.as_ref()?,
            self.fast.whole.pace.as_ref()?,
        );
        let lane_rate = |side: &Pool<'_>, pace: &Pace| {
            Some(side.whole.figure(Measure::Rate)?.value / pace.lanes.max(1) as f64)
        };
        let moves_more_rows =
            lane_rate(self.slow, slow)? > SLOWED_FACTOR * lane_rate(self.fast, fast)?;
        let former_limit = fast.limit.filter(|&part| Some(part) != slow.limit)?;
        (moves_more_rows && slow.is_backed_up && !fast.is_backed_up).then(|| Cause {
            manner: Manner::FillsTheQueue,
            ..Cause::unseen(Owner::Component(former_limit))
        })
    }

    /// The measure's own, or the one that grew most in the records that decide it.
    pub fn stage_behind(&self, measure: Measure) -> Option<String> {
        if let Some(stage) = measure.stage() {
            return Some(stage.to_string());
        }
        let before_ns = self.fast.stage_means_ns(measure);
        let rise_ns =
            |&(stage, mean_ns): &(&str, f64)| mean_ns - before_ns.get(stage).unwrap_or(&0.0);
        let stages = self.slow.stage_means_ns(measure).into_iter();
        let (stage, _) = stages.max_by(|one, other| rise_ns(one).total_cmp(&rise_ns(other)))?;
        Some(stage.to_owned())
    }

    fn largest_growth(&self) -> Option<&Growth> {
        let growths = self.growths.all.iter();
        growths
            .filter(|growth| {
                growth.member.is_none()
                    && growth.is_telling()
                    && self.growths.matters(growth, NOTABLE_SHARE)
            })
            .max_by(|one, other| one.rise_ns().total_cmp(&other.rise_ns()))
    }

    /// Of a regression that only this growth shows. A larger one that is less certain is still the likelier cause.
    pub fn cause_of_regression(&self, growth: &Growth) -> Cause {
        let larger = self
            .largest_growth()
            .filter(|other| !other.is_new() && other.rise_ns() > growth.rise_ns());
        self.cause_of_growth(larger.unwrap_or(growth))
    }

    fn cause_of_growth(&self, growth: &Growth) -> Cause {
        let mut cause = self.cause_of_work(&growth.name);
        if growth.member.is_some() {
            cause.member = growth.member.clone();
            cause.times_ns = Some(Times::of(&growth.slow, &growth.fast));
            cause.reach = self.reach_of(&growth.slow);
        }
        match self.caller_behind(&growth.name) {
            Some(caller) if cause.manner == Manner::CallsToIt => caller,
            _ => cause,
        }
    }

    /// `name` is of some work of the slow side.
    fn cause_of_work(&self, name: &str) -> Cause {
        let slow = &self.slow.whole.work[name];
        let fast = self.fast.whole.work.get(name);
        let manner = match fast {
            None => Manner::New,
            Some(fast)
                if 2.0 * rise_ns(&slow.own, &fast.own) < rise_ns(&slow.times, &fast.times) =>
            {
                Manner::CallsToIt
            }
            Some(_) => Manner::OwnWork,
        };
        Cause {
            owner: slow.owner.clone(),
            member: fast
                .and_then(|fast| outstanding_member(slow, fast))
                .or_else(|| self.newly_blamed()),
            stage: match slow.owner {
                Owner::Service(_) => self.stage_of(&slow.owner),
                Owner::Component(_) | Owner::Stage(_) => Some(name.to_owned()),
            },
            times_ns: Some(Times::of(
                &slow.times,
                &fast.map(|fast| fast.times).unwrap_or_default(),
            )),
            reach: self.reach_of(&slow.times),
            manner,
            parts: Vec::new(),
        }
    }

    fn reach_of(&self, times: &Moments) -> f64 {
        times.count as f64 / self.slow.whole.counts.records.max(1) as f64
    }

    /// Of the owner's stages, the one that adds the most time to the slow side.
    fn stage_of(&self, owner: &Owner) -> Option<String> {
        let stages = self
            .slow
            .whole
            .stages
            .iter()
            .filter(|(_, stage)| stage.owner.as_ref() == Some(owner) && !stage.is_wait);
        let added = stages.map(|(name, stage)| {
            let before_ns = self
                .fast
                .whole
                .stages
                .get(name)
                .map_or(0.0, |before| before.mean_ns());
            (
                name,
                (stage.mean_ns() - before_ns) * stage.durations.count() as f64,
            )
        });
        let (name, _) = added.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
        Some(name.clone())
    }

    /// A service that is starved of CPU, or cut off, sees all its calls slow down, while nobody else's do.
    fn caller_behind(&self, callee: &str) -> Option<Cause> {
        let pairs = self
            .slow
            .whole
            .work
            .iter()
            .filter_map(|(name, slow)| Some((name, slow, self.fast.whole.work.get(name)?)));
        let added_ns = |slow: &Work, fast: &Work| {
            let calls = slow.calls.get(callee)?;
            Some(rise_ns(calls, fast.calls.get(callee)?) * calls.count as f64)
        };
        let callers =
            pairs.filter_map(|(name, slow, fast)| Some((name, slow, fast, added_ns(slow, fast)?)));
        let (caller, slow, fast, _) = callers.max_by(|one, other| one.3.total_cmp(&other.3))?;

        let calls = Vec::from_iter(
            slow.calls
                .iter()
                .filter_map(|(name, calls)| Some((calls, fast.calls.get(name)?))),
        );
        let slowed = calls
            .iter()
            .filter(|(slow, fast)| has_doubled(slow, fast))
            .count();
        (slowed >= 2 && 2 * slowed > calls.len()).then(|| {
            let with_calls_ns = |work: &Work| {
                let calls_ns: f64 = work.calls.values().map(Moments::sum_ns).sum();
                (work.times.sum_ns() + calls_ns) / work.times.count.max(1) as f64
            };
            Cause {
                times_ns: Some(Times {
                    slow: with_calls_ns(slow),
                    fast: with_calls_ns(fast),
                }),
                manner: Manner::CallsFromIt { callees: slowed },
                ..self.cause_of_work(caller)
            }
        })
    }

    pub fn cause_in_stage(&self, name: String) -> Option<Cause> {
        let Some(stage) = self.slow.whole.stages.get(&name) else {
            return self.cause_in_operator(name);
        };
        let work = match &stage.owner {
            // A longer wait is most likely for the work that has slowed down.
            _ if stage.is_wait => self.slowed_most_from(stage.segment),
            Some(Owner::Service(service)) => Some(service.as_str()),
            _ => Some(name.as_str()),
        };
        let mut cause = match work.filter(|&work| self.slow.whole.work.contains_key(work)) {
            Some(work) => self.cause_of_work(work),
            None => Cause {
                member: self.newly_blamed(),
                ..Cause::unseen(
                    stage
                        .owner
                        .clone()
                        .unwrap_or_else(|| Owner::Stage(name.clone())),
                )
            },
        };
        if stage.is_wait {
            cause.manner = Manner::WaitedFor;
        }
        cause.stage = Some(name);
        Some(cause)
    }

    fn cause_in_operator(&self, name: String) -> Option<Cause> {
        let operator = Member::Operator(name);
        let (stage, _) = self
            .slow
            .whole
            .work
            .iter()
            .find(|(_, work)| work.members.contains_key(&operator))?;
        Some(Cause {
            member: Some(operator),
            ..self.cause_of_work(stage)
        })
    }

    /// Among the work in this segment or a later one.
    fn slowed_most_from(&self, segment: usize) -> Option<&str> {
        let excess_ns =
            |growth: &&Growth| growth.slow.mean_ns() - SLOWED_FACTOR * growth.fast.mean_ns();
        let is_behind = |growth: &&Growth| {
            self.slow
                .whole
                .stages
                .get(&growth.name)
                .is_some_and(|stage| stage.segment >= segment)
        };
        let growths = self
            .growths
            .all
            .iter()
            .filter(|growth| growth.member.is_none());
        let slowed = growths
            .filter(is_behind)
            .filter(|growth| excess_ns(growth) > 0.0);
        let most = slowed.max_by(|one, other| excess_ns(one).total_cmp(&excess_ns(other)))?;
        Some(&most.name)
    }

    /// The engine's stamps hide a sink's work, so only the diagnosis from rates can see which table or lane is slow.
    fn newly_blamed(&self) -> Option<Member> {
        self.slow
            .whole
            .blamed
            .difference(&self.fast.whole.blamed)
            .next()
            .cloned()
    }

    fn cause_of_rate(&self) -> Option<Cause> {
        let slow = self.slow.whole.pace.as_ref()?;
        let fast = self.fast.whole.pace.as_ref()?;
        // The two accounts, for each row of a lane, subtracted.
        let row_s = |side: &Pool<'_>, pace: &Pace| {
            Some(pace.lanes.max(1) as f64 / side.whole.figure(Measure::Rate)?.value)
        };
        let (slow_s, fast_s) = (row_s(self.slow, slow)?, row_s(self.fast, fast)?);
        let rise_s = |part| slow.share_of(part) * slow_s - fast.share_of(part) * fast_s;
        let parts = [Component::Source, Component::Transform, Component::Sink];
        let most =
            (parts.into_iter()).max_by(|&one, &other| rise_s(one).total_cmp(&rise_s(other)))?;
        let component = match rise_s(most) >= (slow_s - fast_s) / 3.0 {
            _ if slow.lanes < fast.lanes && slow_s < SLOWED_FACTOR * fast_s => slow.limit?,
            true => most,
            // The rest is no part's, as an outage is.
            false => return None,
        };
        let owner = Owner::Component(component);
        let stage = self
            .stage_of(&owner)
            .filter(|_| component != Component::Source);
        let costs = slow
            .row_costs_ns
            .get(&component)
            .zip(fast.row_costs_ns.get(&component));
        // A mean over all lanes and tables is not the time of the one that is blamed.
        let times_ns = costs
            .filter(|_| self.newly_blamed().is_none())
            .map(|(&slow, &fast)| Times { slow, fast })
            .filter(|times| times.slow > SLOWED_FACTOR * times.fast);
        let manner = if slow.is_throttled {
            Manner::RateLimit
        } else if slow.lanes < fast.lanes && times_ns.is_none() {
            Manner::FewerLanes {
                slow: slow.lanes,
                fast: fast.lanes,
            }
        } else {
            Manner::Limit
        };
        // With fewer lanes each is as fast as before, and it is the job that takes longer for a row.
        let row_ns = |pace: &Pace, lane_s: f64, part| {
            let lanes = if slow.lanes == fast.lanes || rise_s(component) > 0.1 * slow_s {
                1
            } else {
                pace.lanes.max(1)
            };
            pace.share_of(part) * lane_s / lanes as f64 * SECOND_NS as f64
        };
        let parts = parts.map(|part| {
            (
                part,
                Times {
                    slow: row_ns(slow, slow_s, part),
                    fast: row_ns(fast, fast_s, part),
                },
            )
        });
        let of_work = stage
            .as_deref()
            .filter(|&stage| self.slow.whole.work.contains_key(stage));
        Some(Cause {
            member: self
                .newly_blamed()
                .or_else(|| self.cause_of_work(of_work?).member),
            stage,
            times_ns: times_ns
                .and(parts.iter().find(|(part, _)| *part == component))
                .map(|&(_, times)| times),
            parts: parts.to_vec(),
            manner,
            ..Cause::unseen(owner)
        })
    }
}

impl Cause {
    fn unseen(owner: Owner) -> Self {
        Self {
            owner,
            member: None,
            stage: None,
            times_ns: None,
            reach: 1.0,
            manner: Manner::OwnWork,
            parts: Vec::new(),
        }
    }
}

impl Times {
    fn of(slow: &Moments, fast: &Moments) -> Self {
        Self {
            slow: slow.mean_ns(),
            fast: fast.mean_ns(),
        }
    }
}

fn rise_ns(slow: &Moments, fast: &Moments) -> f64 {
    slow.mean_ns() - fast.mean_ns()
}

fn has_doubled(slow: &Moments, fast: &Moments) -> bool {
    slow.mean_ns() > 2.0 * fast.mean_ns() && separation(slow, fast) >= TELLING_SEPARATION
}

/// The member that has most of the rise, where the others together rose far less.
fn outstanding_member(slow: &Work, fast: &Work) -> Option<Member> {
    let whole_rise_ns = rise_ns(&slow.times, &fast.times);
    let outstanding = slow.members.iter().filter_map(|(member, times)| {
        // Instances get new names with every release, so a new one is compared with all that were before it.
        let before = fast.members.get(member).copied().unwrap_or(fast.times);
        let stands_out = match member {
            Member::Operator(_) => {
                fast.members.contains_key(member) && 2.0 * rise_ns(times, &before) > whole_rise_ns
            }
            _ => {
                let others = slow.times.without(times);
                let others_before = fast
                    .members
                    .get(member)
                    .map_or(fast.times, |known| fast.times.without(known));
                let others_rise_ns = rise_ns(&others, &others_before).max(0.0);
                others.count > 0
                    && others_before.count > 0
                    && rise_ns(times, &before) > 4.0 * others_rise_ns
            }
        };
        let is_sure = separation(times, &before) >= TELLING_SEPARATION;
        (stands_out && is_sure).then(|| (member, rise_ns(times, &before)))
    });
    let (member, _) = outstanding.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
    Some(member.clone())
}
