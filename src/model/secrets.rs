//! Masks passwords, tokens and signatures. Every name and message from the input passes here before it is kept, so
//! nothing later has to care. A summary is masked as it is read, too, since its release may not have done so.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Map;

const MASK: &str = "***";
/// Tokens that are known by their form: how each starts, and the pattern of the rest.
const FORMS: [(&str, &str); 15] = [
    ("eyJ", r"[\w-]{8,}\.[\w.-]+"),
    ("AKIA", "[A-Z0-9]{16}"),
    ("ASIA", "[A-Z0-9]{16}"),
    ("AIza", r"[\w-]{35}"),
    ("dapi", "[0-9a-f]{32}"),
    ("ghp_", "[A-Za-z0-9]{24,}"),
    ("gho_", "[A-Za-z0-9]{24,}"),
    ("ghs_", "[A-Za-z0-9]{24,}"),
    ("ghu_", "[A-Za-z0-9]{24,}"),
    ("github_pat_", r"\w{40,}"),
    ("glpat-", r"[\w-]{20,}"),
    ("xox", r"[abps]-\d[\w-]{20,}"),
    ("sk_live_", "[A-Za-z0-9]{24,}"),
    ("sk-", "[A-Za-z0-9]{32,}"),
    ("sk-", r"(?:proj|ant|svcacct)-[\w-]{60,}"),
];
/// Addresses whose path is the secret.
const HOOKS: [&str; 3] = [
    "hooks.slack.com/services/",
    "api.telegram.org/bot",
    "/open-apis/bot/v2/hook/",
];

/// In each alternative, the groups are the secrets. An alternative with no group is a look-alike, and comes first.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    // The crate is built without its tables of Unicode, though tests have them. So no other script may ignore case.
    let password = "(?:password|passwd|passphrase|pwd|[_.]pass|(?u-i:密码))";
    let key = format!(
        r"(?:{password}|secret|token|credentials?|signature|auth\.user\.info|account\.key\.[\w.-]+|(?:api|access|account|app|auth|license|private|secret|shared)[ _.-]?key(?:[_.-]?id)?)"
    );
    // The closing quote may have been cut off.
    let quoted = r#"(?:\\?"((?:[^"\\]|\\[^"])+)|b?'((?:[^']|'')+)|\{([^}]+))"#;
    let bare = r#"([^\s&;"'<]*[^\s&;"'<,)\]}.])"#;
    // Outside a URL, an ampersand does not end a value.
    let word = r#"([^\s;"'<]*[^\s;"'<,)\]}.])"#;
    // After a colon there are mostly words, as in "invalid token: expired".
    let no_word = r"((?:[a-z_-]*\d[\w.+/=-]{5,}|[a-z_-]{5,}\d[\w.+/=-]*|\w{16,}))";
    let forms = FORMS.map(|(start, rest)| format!("{start}{rest}"));
    let alternatives = [
        // A port, a parameter of a statement, MySQL's "using password: YES", and a sentence.
        r"://[^\s/:@]*:\d+(?:[/;?]|,[\w.-]+[:/])",
        &format!(r"{key}\s*[=:]\s*(?:\?|\$\d+|%s|yes|no|null)(?:[\s,;)]|$)"),
        r"(?:(?-i:[a-z]Password)|authorization): (?:password|failed|denied|required|missing|invalid|not|the)\b",
        // The user's part of an address, be it cut off.
        r#"://[^\s/:@]*:([^\s/"']+|[^\s"']+?)(?:@|…)"#,
        r"https?://([\w-]{8,})@git(?:hub|lab)|https?://([\w-]{20,})@",
        r"(?:oracle:\w+:|sqlplus (?:-\w+ )*)\w+/(\S+)@",
        r"\w:([^\s:]+)@(?:tcp|unix)\(",
        // Headers.
        &format!(
            r#"authorization\\?["']?\s*[=:]\s*[\["'\\]*(?:(?:basic|bearer|token|apikey)\s+)?{bare}"#
        ),
        r"cookie:\s*(\S+=[^\s;]+(?:; \S+=[^\s;]+)*)",
        r"\bbearer\s+([\w.~+/=-]{12,})",
        // A key and its value, as URLs, JSON, SQL, XML, maps and command lines have them.
        &format!(r#"{key}\\?["']?\s*(?:=>?|->|:|%3D)\s*{quoted}"#),
        &format!(r#"{key}\\?":\s*(\d{{4,}})"#),
        &format!(r#"(?:--|\(')[\w.-]*{key}',\s*{quoted}"#),
        &format!(r#"(?:{key}|identified by)\s+(?:"(\w[^"]*)|'(\w[^']*))"#),
        &format!(r"(?:[?&][\w.-]*{key}=|{key}%3D|[?&;](?:sig|sign|key|pass|auth)=){bare}"),
        &format!(
            r"(?:{key}(?:\s*(?:=>|=|->)\s*|>|</name>\s*<value>)|--{key}\s+|(?:{password}|secret_key)(?::|(?u-i:：))\s*){word}"
        ),
        &format!(r"(?:{key}:\s*|[?&]code=){no_word}"),
        // Programs that take one after a short flag. Python prints a command as a list.
        r#"\bmysql\w*\b[^\n]*?[ '"](?-i:-p)([^\s'"]+)"#,
        r#"\b(?:(?:beeline|sshpass)\b[^\n]*?[ '](?-i:-p)|redis-cli\b[^\n]*?[ ']-a)(?:', '| )([^\s'"]+)"#,
        r#"\bcurl\b[^\n]*?[ '](?:-u|--user)(?:', '| )[^\s:]+:([^\s'"]+)"#,
        // AWS's secret follows its key's id.
        r"'((?-i:AKIA|ASIA)\w{16})',\s*'([^']+)",
        &format!(r"\b((?-i:{}))", forms.join("|")),
        &format!(r"(?:{})([\w:/-]+)", HOOKS.join("|")),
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
    if is_plain_name(text) {
        return text.into();
    }
    let mut secrets = Vec::new();
    for groups in SECRET.captures_iter(text.as_bytes()) {
        let start = groups.get_match().start();
        for place in groups.iter().skip(1).flatten().map(|group| group.range()) {
            let secret = text.get(place.clone());
            if let Some(secret) = secret.filter(|secret| !secret.starts_with(MASK)) {
                secrets.push((place.clone(), mask_of(&text[start..place.start], secret)));
            }
        }
    }
    splice(text, secrets.into_iter())
}

/// Most names and paths are, so most runs never spend the milliseconds that the pattern takes to compile.
fn is_plain_name(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-/".contains(&byte);
    let mut starts = FORMS.iter().map(|&(start, _)| start).chain(HOOKS);
    text.bytes().all(is_plain) && !starts.any(|start| text.contains(start))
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
            "密码：§",
            "password => § and sfPassword -> §",
            "DB_PASS=§ password=b'§'",
            "Command '['sqoop', '--password', '§']' returned non-zero exit status 1",
            "[('user', 'etl'), ('password', '§')]",
            "fs.azure.account.key.lake.dfs.core.windows.net=§",
            "<name>fs.s3a.secret.key</name><value>§</value>",
            "basic.auth.user.info=§",
            "secret_key: §",
            "/robot/send?access_token=§&sign=§",
            "mysqldump -u etl -p§ shop",
            "['mysql', '-p§']",
            "beeline -n etl -p §",
            "redis-cli -h cache -a § ping",
            "curl -s -u etl:§ https://x",
            "sqlplus -s scott/§@orcl",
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
        for (text, masked) in [
            ("amqp://etl:p@ss@mq/a@b", "amqp://etl:***@mq/a@b"),
            ("pg://etl:1234,abc@db", "pg://etl:***@db"),
            ("expired: eyJhbGciOiJub25lIn0.e30.c2ln", "expired: ***"),
            ("t/sk-0123456789abcdef0123456789abcdef", "t/***"),
            ("password=a&b host=x", "password=*** host=x"),
            ("password='it''s' host=x", "password='***' host=x"),
            (r#"{"password": 12345678}"#, r#"{"password": ***}"#),
            ("s3('u','AKIA0123456789ABCDEF','k9')", "s3('u','***','***')"),
        ] {
            assert_eq!(mask(text), masked);
        }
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
            "orders-sk-kosice-warehouse-daily-load-of-all-shops",
            "dapi_orders_ingest_pipeline_production",
            "Authorization: failed for table orders",
            "InvalidPassword: password authentication failed",
            "columns ['password', 'name'] are missing",
            "kafka://a:9092,b:9092/orders@v2",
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
