//! A sentence that has its figures, and not yet its language.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

use super::{Lang, Voice, text, units};
use crate::model::StageId;

/// The id of a message in `locales/`, with the values of its arguments. Make one with [`message!`].
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    id: &'static str,
    arguments: Vec<(&'static str, Argument)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Text(String),
    /// A small count, which can choose a plural form.
    Count(usize),
    Stage(StageId),
    Message(Message),
}

/// `message!("limit-sink", busy = units::percent(share))`
macro_rules! message {
    ($id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::language::Message::new($id, vec![$((stringify!($name), $value.into())),*])
    };
}
pub(crate) use message;

impl Message {
    pub fn new(id: &'static str, arguments: Vec<(&'static str, Argument)>) -> Self {
        Self { id, arguments }
    }

    /// For text that is the same in every language, such as a name or a number.
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self::new("verbatim", vec![("text", Argument::Text(text.into()))])
    }

    pub fn stage(stage: StageId) -> Self {
        Self::new("verbatim", vec![("text", stage.into())])
    }

    /// `1 batch`, `2,600 records`
    pub fn records(count: u64) -> Self {
        message!(
            "counted-records",
            count = count.min(2) as usize,
            number = units::count(count)
        )
    }

    /// An error's message, to end a sentence.
    pub fn quoting(error: &str) -> Self {
        const MOST_CHARS: usize = 400;
        if error.is_empty() {
            message!("no-error-message")
        } else {
            message!("quotation", text = text::clipped(error, MOST_CHARS))
        }
    }

    /// A list of the first few, and how many more there are.
    pub fn first_few(items: impl IntoIterator<Item = Self>) -> Self {
        const NAMED: usize = 5;
        let mut items = items.into_iter();
        let named = items
            .by_ref()
            .take(NAMED)
            .reduce(|list, item| message!("list-and-item", list = list, item = item));
        let named = named.unwrap_or_else(|| Self::verbatim(""));
        match items.count() {
            0 => named,
            more => message!("list-and-more", list = named, more = more),
        }
    }

    /// Chinese puts no space between sentences.
    pub fn paragraph(sentences: impl IntoIterator<Item = Self>) -> Self {
        let joined = sentences
            .into_iter()
            .reduce(|before, sentence| message!("paragraph", before = before, sentence = sentence));
        joined.unwrap_or_else(|| Self::verbatim(""))
    }

    pub fn text(&self, voice: impl Into<Voice>) -> String {
        let voice = voice.into();
        let bundle = bundle(voice.lang);
        let pattern = bundle.get_message(self.id).and_then(|message| {
            let own_wording = message.get_attribute(voice.kind);
            own_wording
                .map(|attribute| attribute.value())
                .or(message.value())
        });
        let Some(pattern) = pattern else {
            return self.id.to_owned();
        };
        let arguments: FluentArgs<'_> = self
            .arguments
            .iter()
            .map(|(name, argument)| (*name, argument.value(voice)))
            .collect();
        let mut errors = Vec::new();
        let text = bundle.format_pattern(pattern, Some(&arguments), &mut errors);
        debug_assert!(errors.is_empty(), "{}: {errors:?}", self.id);
        text.into_owned()
    }
}

/// What a message with no arguments says for this kind alone, if it says anything.
pub(super) fn own_wording(id: &str, voice: Voice) -> Option<String> {
    let bundle = bundle(voice.lang);
    let attribute = bundle.get_message(id)?.get_attribute(voice.kind)?;
    Some(
        bundle
            .format_pattern(attribute.value(), None, &mut Vec::new())
            .into_owned(),
    )
}

/// The messages of the page's scripts, by id. Each argument is left as `{$name}` for the script to fill in, so
/// these messages cannot choose a plural form.
pub fn script_messages(voice: Voice) -> BTreeMap<&'static str, String> {
    let bundle = bundle(voice.lang);
    let unfilled = |id| {
        let message = bundle.get_message(id)?;
        let own_wording = message.get_attribute(voice.kind);
        let pattern = own_wording
            .map(|attribute| attribute.value())
            .or(message.value())?;
        let text = bundle.format_pattern(pattern, None, &mut Vec::new());
        Some((id, text.into_owned()))
    };
    ENGLISH
        .lines()
        .filter(|line| line.starts_with("script-"))
        .filter_map(|line| line.split(' ').next())
        .filter_map(unfilled)
        .collect()
}

impl Argument {
    fn value(&self, voice: Voice) -> FluentValue<'_> {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Count(count) => count.into(),
            Self::Stage(stage) => voice.stage_name(*stage).into(),
            Self::Message(message) => message.text(voice).into(),
        }
    }
}

impl From<StageId> for Argument {
    fn from(stage: StageId) -> Self {
        Self::Stage(stage)
    }
}

impl From<String> for Argument {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<usize> for Argument {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<Message> for Argument {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}

const ENGLISH: &str = include_str!("../../locales/en.ftl");
const CHINESE: &str = include_str!("../../locales/zh.ftl");

type Bundle = FluentBundle<FluentResource>;

fn bundle(lang: Lang) -> &'static Bundle {
    static IN_ENGLISH: LazyLock<Bundle> = LazyLock::new(|| load("en", ENGLISH));
    static IN_CHINESE: LazyLock<Bundle> = LazyLock::new(|| load("zh", CHINESE));
    match lang {
        Lang::English => &IN_ENGLISH,
        Lang::Chinese => &IN_CHINESE,
    }
}

fn load(language_tag: &str, source: &str) -> Bundle {
    let resource =
        FluentResource::try_new(source.to_owned()).expect("the tests parse every locale");
    let mut bundle = Bundle::new_concurrent(language_tag.parse().into_iter().collect());
    // The marks that isolate right-to-left text would end up in JSON and in terminals.
    bundle.set_use_isolating(false);
    bundle
        .add_function("CAPITALIZE", capitalize)
        .expect("no function is defined twice");
    bundle
        .add_resource(resource)
        .expect("no message is defined twice");
    bundle
}

fn capitalize<'a>(values: &[FluentValue<'a>], _: &FluentArgs<'_>) -> FluentValue<'a> {
    let [FluentValue::String(text)] = values else {
        return FluentValue::Error;
    };
    let mut text = text.to_string();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn word_at(text: &str) -> &str {
        text.split(|character: char| {
            !character.is_ascii_alphanumeric() && !"-_".contains(character)
        })
        .next()
        .unwrap()
    }

    /// The names of each message's arguments, by its id.
    fn defined_in(source: &str) -> BTreeMap<&str, BTreeSet<&str>> {
        let mut messages = BTreeMap::<_, BTreeSet<_>>::new();
        let mut id = "";
        for line in source
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            if !line.starts_with(' ') {
                id = word_at(line);
            }
            messages
                .entry(id)
                .or_default()
                .extend(line.split('$').skip(1).map(word_at));
        }
        messages
    }

    #[test]
    fn the_languages_have_the_same_messages_with_the_same_arguments() {
        assert_eq!(defined_in(ENGLISH), defined_in(CHINESE));
        assert!(
            bundle(Lang::English).has_message("rate") && bundle(Lang::Chinese).has_message("rate")
        );
    }

    /// The ids in `message!("id", ...)`, and in `say("id")` of the templates and the scripts.
    fn used_in(source: &str) -> Vec<String> {
        let calls = ["message!(", "say("]
            .into_iter()
            .flat_map(|call| source.split(call).skip(1));
        let ids = calls.filter_map(|arguments| arguments.trim_start().strip_prefix('"'));
        ids.map(|id| word_at(id).to_owned()).collect()
    }

    #[test]
    fn no_message_is_missing_or_unused() {
        let mut used = BTreeSet::from(["verbatim".to_owned()]);
        for directory in ["src", "templates", "assets"] {
            let root = format!("{}/{directory}", env!("CARGO_MANIFEST_DIR"));
            for entry in walkdir::WalkDir::new(root).into_iter().flatten() {
                if entry.file_type().is_file() {
                    let source = std::fs::read_to_string(entry.path()).unwrap();
                    let lines = source
                        .lines()
                        .filter(|line| !line.trim_start().starts_with("///"));
                    let code =
                        Vec::from_iter(lines.take_while(|&line| line != "mod tests {")).join("\n");
                    used.extend(used_in(&code));
                }
            }
        }
        // A stage's name is looked up by the stage.
        let ids = defined_in(ENGLISH)
            .into_keys()
            .filter(|id| !id.starts_with("stage-name-"));
        let defined: BTreeSet<String> = ids.map(String::from).collect();
        let mismatched: Vec<&String> = used.symmetric_difference(&defined).collect();
        assert!(mismatched.is_empty(), "{mismatched:?}");
    }
}
