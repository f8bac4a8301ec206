//! Words among a function's arguments that look like columns and are none, such as the `day` of `DATEADD(day, 1, d)`.

use sqlparser::ast::{Expr, FunctionArg, Ident};

use crate::operands::argument;

/// As SQL Server, Snowflake, Redshift, BigQuery and Databricks spell them.
const DATE_PARTS: &str = "millennium millennia mil mils century centuries c cent cents decade decades dec decs \
    year years y yr yrs yy yyy yyyy isoyear yearofweek yearofweekiso quarter quarters q qq qtr qtrs \
    month months m mm mon mons week weeks w wk ww wy woy weekofyear isoweek iso_week isowk isoww weekiso week_iso \
    weekofyeariso weekofyear_iso day days d dd dayofmonth dayofyear yearday doy dy dayofweek weekday dow dw \
    dayofweekiso dayofweek_iso weekday_iso dow_iso dw_iso hour hours h hh hr hrs minute minutes mi min mins n \
    second seconds s ss sec secs millisecond milliseconds ms msec msecs millisec millisecs millisecon \
    microsecond microseconds mcs us usec usecs useconds microsec microsecs \
    nanosecond nanoseconds ns nsec nsecs nsecond nseconds nanosec nanosecs tzoffset tz timezone timezone_hour tzh \
    timezone_minute tzm epoch epoch_second epoch_seconds epoch_millisecond epoch_milliseconds epoch_microsecond \
    epoch_microseconds epoch_nanosecond epoch_nanoseconds";
/// These have a date part first, or in BigQuery last.
const WITH_A_PART_OF_TWO: &str = "date_part datepart datename datetrunc date_trunc time_trunc timestamp_trunc datetime_trunc last_day";
const WITH_A_PART_OF_THREE: &str = "dateadd date_add date_sub datediff date_diff datediff_big date_bucket timeadd timediff \
    time_diff timestampadd timestamp_add timestampdiff timestamp_diff datetime_diff";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const NORMAL_FORMS: &str = "nfc nfd nfkc nfkd";
/// What SQL Server and Redshift can `CONVERT` to.
const TYPES: &str = "bigint binary bit bool boolean char character date datetime datetime2 datetimeoffset decimal double \
    float float4 float8 image int int2 int4 int8 integer money nchar ntext numeric nvarchar real smalldatetime smallint \
    smallmoney sql_variant sysname text time timestamp timestamptz tinyint uniqueidentifier varbinary varchar xml";

/// `words` has spaces between them.
pub fn is_among(words: &str, word: &str) -> bool {
    words
        .split(' ')
        .any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_type(word: &str) -> bool {
    is_among(TYPES, word)
}

/// The position of the argument that is such a word. `function` is in lower case.
pub fn keyword_among(function: &str, arguments: &[FunctionArg]) -> Option<usize> {
    let is_at = |position: usize, words: &str| {
        let word = arguments.get(position).and_then(bare_word)?;
        is_among(words, word).then_some(position)
    };
    match function {
        "week" => is_at(0, WEEKDAYS),
        "normalize" | "normalize_and_casefold" => is_at(1, NORMAL_FORMS),
        "trunc" => is_at(1, DATE_PARTS),
        "get_format" | "try_convert" | "identity" => is_at(0, TYPES),
        _ if is_among(WITH_A_PART_OF_TWO, function) => date_part(arguments, 1),
        _ if is_among(WITH_A_PART_OF_THREE, function) => date_part(arguments, 2),
        _ => None,
    }
}

/// It is the first argument, or the one at `last`. Where both could be, as in `DATE_TRUNC(month, d)`, it is the longer.
fn date_part(arguments: &[FunctionArg], last: usize) -> Option<usize> {
    if arguments.len() <= last || arguments.iter().any(is_date_part_in_another_form) {
        return None;
    }
    let candidates = [last, 0].into_iter().filter_map(|position| {
        let word = bare_word(&arguments[position]).filter(|word| is_among(DATE_PARTS, word))?;
        Some((position, word.len()))
    });
    let (position, _) = candidates.max_by_key(|&(_, length)| length)?;
    Some(position)
}

/// `'day'`, or BigQuery's `WEEK(MONDAY)`.
fn is_date_part_in_another_form(written: &FunctionArg) -> bool {
    match argument(written) {
        Some(Expr::Value(literal)) => {
            let text = literal.value.clone().into_string();
            text.is_some_and(|text| is_among(DATE_PARTS, &text))
        }
        Some(Expr::Function(function)) => {
            function.name.to_string().eq_ignore_ascii_case("week")
                && is_among(WEEKDAYS, function.args.to_string().trim_matches(['(', ')']))
        }
        _ => false,
    }
}

fn bare_word(written: &FunctionArg) -> Option<&str> {
    match argument(written)? {
        Expr::Identifier(Ident {
            value,
            quote_style: None,
            ..
        }) => Some(value),
        _ => None,
    }
}
