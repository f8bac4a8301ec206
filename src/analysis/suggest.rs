//! What to say of a name that matches nothing.

const MOST_LISTED: usize = 8;
/// A name that is more like the wanted one than this is offered alone.
const LEAST_LIKENESS: f64 = 0.7;

/// `there is no table "oders"; did you mean "orders"?`
pub fn nothing_matches(what: &str, name: &str, known: impl IntoIterator<Item = String>) -> String {
    let mut known: Vec<String> = known.into_iter().collect();
    known.sort_unstable();
    known.dedup();
    known.sort_by(|left, right| likeness(name, right).total_cmp(&likeness(name, left)));

    let absence = format!("there is no {what} \"{name}\"");
    let Some(closest) = known.first() else {
        return absence;
    };
    if likeness(name, closest) > LEAST_LIKENESS {
        return format!("{absence}; did you mean {}?", quoted(closest));
    }
    let listed = known.iter().take(MOST_LISTED);
    let listed: Vec<String> = listed.map(|other| quoted(other)).collect();
    let mut sentence = format!("{absence}; there are {}", listed.join(", "));
    if known.len() > MOST_LISTED {
        sentence.push_str(" and more");
    }
    sentence
}

/// A name that contains the wanted one beats any that only resembles it.
fn likeness(wanted: &str, other: &str) -> f64 {
    strsim::jaro_winkler(wanted, other) + f64::from(other.contains(wanted))
}

fn quoted(name: &str) -> String {
    format!("\"{name:.80}\"")
}
