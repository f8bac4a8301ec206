//! Masks passwords, tokens and signatures. Every name and message from the input passes here before it is kept, so
//! nothing later has to care.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Map;

const MASK: &str = "***";
/// Of a token that stands alone, with no key before it.
const SHORTEST_BARE_TOKEN: usize = 20;

/// In each alternative, the one group is the secret. An alternative with no group is a look-alike, and comes first.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let password = "(?:password|passwd|passphrase|pwd)";
    let key = format!(
        "(?:{password}|secret|token|credentials?|signature|(?:api|access|account|app|auth|license|private|secret|shared)[_.-]?key(?:[_.-]?id)?)"
    );
    // The closing quote may have been cut off.
    let quoted = r#"(?:\\?"((?:[^"\\]|\\[^"])+)|'([^']+)|\{([^}]+))"#;
    let bare = r#"([^\s&;"'<]*[^\s&;"'<,)\]}.])"#;
    let alternatives = [
        // A port, a parameter of a statement, and MySQL's "using password: YES".
        r"://[^\s/:@]*:\d+[/;?,]",
        &format!(r"{key}\s*[=:]\s*(?:\?|\$\d+|%s|yes|no|null)(?:[\s,;)]|$)"),
        // The user's part of an address, be it cut off.
        r#"://[^\s/:@]*:([^\s/"']+|[^\s"']+?)(?:@|…)"#,
        r"https?://([\w-]{20,})@",
        r"oracle:\w+:\w+/(\S+)@",
        r"\w:([^\s:]+)@(?:tcp|unix)\(",
        // Headers.
        &format!(
            r#"authorization\\?["']?\s*[=:]\s*[\["'\\]*(?:(?:basic|bearer|token|apikey)\s+)?{bare}"#
        ),
        r"cookie:\s*(\S+=[^\s;]+(?:; \S+=[^\s;]+)*)",
        r"\bbearer\s+([\w.~+/=-]{12,})",
        // A key and its value, as URLs, JSON, SQL, XML and command lines have them.
        &format!(r#"{key}\\?["']?\s*(?:=>?|:|%3D)\s*{quoted}"#),
        &format!(r#"(?:{key}|identified by)\s+(?:"(\w[^"]*)|'(\w[^']*))"#),
        &format!(
            r"(?:{key}(?:\s*=\s*|%3D|>)|--{key}\s+|{password}:\s*|[?&;](?:sig|key|pass|auth)=){bare}"
        ),
        // After a colon there are mostly words, as in "invalid token: expired".
        &format!(r"{key}:\s*((?:[a-z_-]*\d[\w.+/=-]{{5,}}|[a-z_-]{{5,}}\d[\w.+/=-]*|\w{{16,}}))"),
        // Those that are known by their form.
        r"\b((?-i:eyJ)[\w-]{8,}\.[\w.-]+)",
        r"\b((?-i:(?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[opsu]_|github_pat_|glpat-|xox[abps]-|sk_live_|sk-|AIza|dapi)[\w-]{24,}))",
        r"(?:hooks\.slack\.com/services/|api\.telegram\.org/bot)([\w:/-]+)",
        r"PRIVATE KEY-----([^-]+)",
    ];
    let mut pattern = RegexBuilder::new(&alternatives.join("|"));
    pattern.case_insensitive(true).unicode(false);
    pattern.build().expect("the pattern is valid")
});

pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, |_, _| MASK.into())
}

/// For the strings of a stored document. Names that differ only in a secret have figures of their own there, so a
/// number keeps them apart: `key=***`, `key=***2`.
pub fn mask_json(json: &str) -> Cow<'_, str> {
    let mut seen = Map::<String, Map<String, ()>>::default();
    let mut numbered = |key: &str, secret: &str| {
        let of_key = seen.entry(key.to_owned()).or_default();
        match of_key.insert_full(secret.to_owned(), ()) {
            (0, _) => MASK.into(),
            (index, _) => format!("{MASK}{}", index + 1).into(),
        }
    };
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)"(?:[^"\\]|\\.)*""#).expect("the pattern is valid"));
    let masked = STRING.find_iter(json.as_bytes()).filter_map(|found| {
        let text: String = serde_json::from_slice(found.as_bytes()).ok()?;
        match replace(&text, &mut numbered) {
            Cow::Owned(text) => Some((found.range(), serde_json::to_string(&text).ok()?.into())),
            Cow::Borrowed(_) => None,
        }
    });
    splice(json, masked)
}

/// `mask_of` gets what introduces a secret, and the secret.
fn replace(text: &str, mut mask_of: impl FnMut(&str, &str) -> Cow<'static, str>) -> Cow<'_, str> {
    // Most names end here, and most runs never compile the pattern.
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-/ ".contains(&byte);
    if text.len() < SHORTEST_BARE_TOKEN && text.bytes().all(is_plain) {
        return text.into();
    }
    let secrets = SECRET.captures_iter(text.as_bytes()).filter_map(|groups| {
        let start = groups.get(0)?.start();
        let place = groups.iter().skip(1).flatten().next()?.range();
        let secret = text
            .get(place.clone())
            .filter(|secret| !secret.starts_with(MASK))?;
        Some((place.clone(), mask_of(&text[start..place.start], secret)))
    });
    splice(text, secrets)
}

fn splice(
    text: &str,
    changes: impl Iterator<Item = (std::ops::Range<usize>, Cow<'static, str>)>,
) -> Cow<'_, str> {
    let mut changed = String::new();
    let mut kept_from = 0;
    for (place, new) in changes {
        changed.extend([&text[kept_from..place.start], &new]);
        kept_from = place.end;
    }
    if kept_from == 0 {
        text.into()
    } else {
        (changed + &text[kept_from..]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_and_the_text_around_it_stays() {
        let forms = [
            "No suitable driver found for jdbc:mysql://db:3306/shop?user=etl&password=§&ssl=true",
            "jdbc:sqlserver://db:1433;user=sa@corp;Password=§;encrypt=true",
            "Driver={x};Pwd={§};",
            "postgres://etl:§@db:5432/shop",
            "redis://:§@cache",
            "cannot reach mongodb://etl:§…",
            "jdbc:oracle:thin:scott/§@//db:1521/x",
            "etl:§@tcp(db:3306)/shop",
            "401 with Authorization: Bearer § from the proxy",
            "headers {'Authorization': 'Basic §'}",
            "X-Api-Key: §",
            "Cookie: §",
            "/c/f.csv?sv=2022&sig=§",
            "GET /o?X-Amz-Credential=§&X-Amz-Signature=§",
            "GET /v1/charge?api_key=§",
            "next=https%3A%2F%2Fx%3Faccess_token%3D§",
            "{user=etl, password=§, url=x}",
            r#"{"client_secret": "§", "id": 7}"#,
            r#"body "{\"token\":\"§\"}""#,
            "JaasModule required username=\"etl\" password=\"§\";",
            "CREATE USER etl IDENTIFIED BY '§'",
            "OPTIONS (password '§",
            "fs.s3a.secret.key=§",
            "<password>§</password>",
            "mysql --password § -h db",
            "密码错误 password: §",
        ];
        for form in forms {
            let secret = if form.starts_with("Cookie") {
                "id=k9; t=x"
            } else {
                "k9Xw/Qz+7é"
            };
            let secret = if form.starts_with("X-Api") {
                "k9XwQz7a"
            } else {
                secret
            };
            let masked = form.replace('§', MASK);
            assert_eq!(mask(&form.replace('§', secret)), masked);
            assert_eq!(mask(&masked), masked);
        }
        assert_eq!(mask("amqp://etl:p@ss@mq/a@b"), "amqp://etl:***@mq/a@b");
        assert_eq!(
            mask("expired: eyJhbGciOiJub25lIn0.e30.c2ln"),
            "expired: ***"
        );
    }

    #[test]
    fn look_alikes_stay() {
        for text in [
            "Access denied for user 'etl'@'10.0.0.7' (using password: YES)",
            "invalid token: expired",
            "auth: POST /token",
            "max_tokens=100",
            "SELECT id FROM users WHERE password = ? AND token = $1",
            "https://registry:443/@scope/package",
            "abfss://lake@account.dfs.core.windows.net",
            "s3://lake/events/dt=2026-03-02/key=7",
            "shop.password_resets",
            "Bearer token is missing",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn stored_names_that_differ_only_in_a_secret_stay_apart() {
        let json = r#"{"a?sig=one":"\"","a?sig=two":["s: a?sig=one","b\n?key=two"]}"#;
        let masked = r#"{"a?sig=***":"\"","a?sig=***2":["s: a?sig=***","b\n?key=***"]}"#;
        assert_eq!(mask_json(json), masked);
        assert_eq!(mask_json(masked), masked);
    }
}
