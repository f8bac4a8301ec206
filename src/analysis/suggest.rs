//! What to say of a name that matches nothing.

/// `no table "oders"; did you mean "orders"?`
pub fn nothing_matches(what: &str, name: &str, known: impl IntoIterator<Item = String>) -> String {
    const LISTED: usize = 8;
    let mut known: Vec<String> = known.into_iter().collect();
    known.sort_unstable();
    known.dedup();
    let likeness =
        |other: &String| strsim::jaro_winkler(name, other) + f64::from(other.contains(name));
    known.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    let quoted: Vec<String> = known
        .iter()
        .take(LISTED)
        .map(|name| format!("\"{name:.80}\""))
        .collect();
    match known.first() {
        Some(best) if likeness(best) > 0.7 => {
            format!("there is no {what} \"{name}\"; did you mean {}?", quoted[0])
        }
        Some(_) => format!(
            "there is no {what} \"{name}\"; there are {}{}",
            quoted.join(", "),
            if known.len() > LISTED {
                " and more"
            } else {
                ""
            }
        ),
        None => format!("there is no {what} \"{name}\""),
    }
}
