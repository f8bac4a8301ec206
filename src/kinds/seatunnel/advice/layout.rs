//! Work that is done in the wrong place: a filter after the read, a costly transform, a shuffle, a file for every few rows.

use super::situation::Situation;
use super::{Candidate, ODDS_OF_A_LEAD, lanes};
use crate::diagnosis::{Advice, Block, Limit};
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::config::Setting;
use crate::kinds::seatunnel::threads::Doing;
use crate::language::{Message, message, units};

const WHERE_CONDITION: &str = "where_condition";
/// It parses the whole document again for each column.
const JSON_PATH: &str = "JsonPath";

pub fn all(situation: &Situation<'_, '_>) -> impl Iterator<Item = Candidate> {
    [
        earlier_filter(situation),
        cheaper_transform(situation),
        no_shuffle(situation),
        fewer_partitions(situation),
    ]
    .into_iter()
    .flatten()
}

/// The transform keeps its filter, so the rows that arrive are the same.
fn earlier_filter(situation: &Situation<'_, '_>) -> Option<Candidate> {
    let dropped = 1.0
        - situation
            .account
            .rows_passed_on()
            .filter(|&share| share < 0.5)?;
    let config = situation
        .config()
        .filter(|config| !config.transforms.is_empty())?;
    let source = config
        .only_source()
        .filter(|source| source.jdbc.is_some())?;
    let (share, odds) = match situation.measured() {
        Some(_) => (
            situation.share_of(Limit::Source).0 + situation.share_of(Limit::Transform).0,
            1.0,
        ),
        None => (
            f64::from(situation.account.limit() != Some(Limit::Sink)),
            0.9,
        ),
    };
    let text = message!("advice-filter", dropped = units::whole_percent(dropped));
    let condition = config
        .movable_filter
        .as_ref()
        .filter(|_| source.setting(WHERE_CONDITION) == Setting::Unset);
    let advice = match (condition, lanes::trimmed_query(source)) {
        (Some(condition), Ok(ending)) => {
            let why = ending.as_ref().map(|_| message!("advice-query-ending"));
            let changes = [source.change(WHERE_CONDITION, format!("where {condition}"))]
                .into_iter()
                .chain(ending);
            Advice::changing(
                changes.collect(),
                Message::paragraph([text, message!("filter-stays")].into_iter().chain(why)),
            )
        }
        _ => Advice::from(text).adding(message!("filter-may-differ")),
    };
    Some(
        Candidate::new(advice, share * dropped)
            .at_odds(odds)
            .estimated(true),
    )
}

fn cheaper_transform(situation: &Situation<'_, '_>) -> Option<Candidate> {
    let (share, odds) = situation.share_of(Limit::Transform);
    let in_config = situation.config().and_then(|config| {
        config
            .transforms
            .first()
            .filter(|_| config.transforms.len() == 1)
    });
    let sampled = situation
        .measured()
        .and_then(|measured| measured.main_call(Some(Limit::Transform)));
    let name = sampled
        .and_then(|paced| paced.transform())
        .or(in_config.map(|transform| transform.name.as_str()));
    let transform = name.map_or_else(
        || Limit::Transform.noun(),
        |name| message!("the-named-transform", name = name),
    );
    let (text, is_known) = match sampled.map(|paced| paced.thread.stack.waits_on.is_some()) {
        _ if name.is_some_and(|name| name.eq_ignore_ascii_case(JSON_PATH)) => {
            (message!("advice-json-path"), true)
        }
        Some(true) => (
            message!("advice-transform-waits", transform = transform),
            false,
        ),
        Some(false) | None => (message!("advice-transform", transform = transform), false),
    };
    let own_odds = match situation.account.limit() {
        _ if is_known => 0.9,
        // No lane can be added, so nothing else is left to try.
        Some(Limit::Cpu) => 0.5,
        _ => 0.3,
    };
    Some(Candidate::new(text, sampled.map_or(share, |paced| paced.share)).at_odds(odds * own_odds))
}

fn no_shuffle(situation: &Situation<'_, '_>) -> Option<Candidate> {
    match situation.share_where(|paced| paced.doing == Doing::Shuffle) {
        Some(share) => Some(Candidate::new(message!("advice-shuffle"), share)),
        None => shuffle_in_config(situation.config()?),
    }
}

/// It moves rows to other folders, so it is left to the user.
fn fewer_partitions(situation: &Situation<'_, '_>) -> Option<Candidate> {
    let share = situation.share_where(|paced| paced.doing == Doing::OpensFile)?;
    let sinks = situation.suspects(Block::Sink);
    let sink = (sinks.iter()).find(|sink| sink.setting("have_partition") == Setting::Is(1))?;
    let text = message!(
        "advice-fewer-partitions",
        plugin = sink.noun(situation.config())
    );
    Some(Candidate::new(text, share).at_odds(ODDS_OF_A_LEAD))
}

pub fn shuffle_in_config(config: &JobConfig) -> Option<Candidate> {
    let has_several_sinks = config.sinks.len() > 1
        || config
            .sinks
            .first()?
            .connector
            .is_some_and(|connector| connector.takes_one_table);
    let has_shuffle = config.only_source()?.has_several_tables
        && has_several_sinks
        && config.transforms.is_empty();
    has_shuffle.then(|| Candidate::new(message!("advice-shuffle"), 0.6))
}

/// For a stream that stands still.
pub fn stopped_reader(situation: &Situation<'_, '_>) -> Option<Advice> {
    let sampled = situation.account.sampled.as_ref()?;
    let is_kafka = match situation.config() {
        Some(config) => config.only_source()?.name.eq_ignore_ascii_case("Kafka"),
        None => sampled.shows("KafkaSourceReader") || sampled.shows("KafkaPartitionSplitReader"),
    };
    (is_kafka && sampled.present.tally.share_of(Doing::NoSplit) > 0.5)
        .then(|| message!("advice-kafka-stops").into())
}
