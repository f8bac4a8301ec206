//! The style sheets and scripts in `assets/`, joined at compile time.

use std::sync::LazyLock;

use base64::Engine;
use serde::Serialize;
use sha2::{Digest, Sha256};

macro_rules! joined {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../../assets/", $name))),*) };
}

pub const STYLE: &str = joined!(
    "theme.css",
    "page.css",
    "verdict.css",
    "charts.css",
    "explorer.css",
    "lineage.css",
    "phone.css"
);
/// They share one scope, and the last starts the others.
pub const SCRIPT: &str = joined!(
    "common.js",
    "address.js",
    "units.js",
    "tooltip.js",
    "tables.js",
    "charts.js",
    "region.js",
    "heatmap.js",
    "story.js",
    "unpack.js",
    "download.js",
    "spans.js",
    "record.js",
    "filters.js",
    "filter-form.js",
    "explorer.js",
    "graph.js",
    "lineage-drawing.js",
    "lineage-node.js",
    "lineage.js",
    "theme.js",
    "main.js"
);

/// Lets the content security policy allow this one script and no other.
pub fn script_hash() -> &'static str {
    // A browser hashes the script after turning its line endings into line feeds.
    static HASH: LazyLock<String> = LazyLock::new(|| {
        base64::prelude::BASE64_STANDARD.encode(Sha256::digest(SCRIPT.replace("\r\n", "\n")))
    });
    &HASH
}

/// JSON that can stand inside a `<script>` element, which ends at the first `</script` whatever quotes it is in.
pub fn embedded_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    if json.contains('<') {
        json.replace('<', "\\u003c")
    } else {
        json
    }
}

/// An address in the record explorer. An empty value is left out.
pub fn records_link(parameters: &[(&str, &str)]) -> String {
    let encoded = |value: &str| {
        askama::filters::urlencode_strict(value)
            .map(|encoded| encoded.to_string())
            .unwrap_or_default()
    };
    let pairs = parameters
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(key, value)| format!("{key}={}", encoded(value)));
    format!("#records?{}", pairs.collect::<Vec<_>>().join("&"))
}
