//! A sentence that has its figures, and not yet its language.

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

use super::Lang;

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

    pub fn text(&self, lang: Lang) -> String {
        let bundle = bundle(lang);
        let Some(pattern) = bundle
            .get_message(self.id)
            .and_then(|message| message.value())
        else {
            return self.id.to_owned();
        };
        let arguments: FluentArgs<'_> = self
            .arguments
            .iter()
            .map(|(name, argument)| (*name, argument.value(lang)))
            .collect();
        let mut errors = Vec::new();
        let text = bundle.format_pattern(pattern, Some(&arguments), &mut errors);
        debug_assert!(errors.is_empty(), "{}: {errors:?}", self.id);
        text.into_owned()
    }
}

impl Argument {
    fn value(&self, lang: Lang) -> FluentValue<'_> {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Count(count) => count.into(),
            Self::Message(message) => message.text(lang).into(),
        }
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
        .add_resource(resource)
        .expect("no message is defined twice");
    bundle
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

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

    #[test]
    fn no_message_is_missing_or_unused() {
        let mut used = BTreeSet::new();
        for directory in ["src", "templates"] {
            let entries =
                walkdir::WalkDir::new(format!("{}/{directory}", env!("CARGO_MANIFEST_DIR")));
            for entry in entries
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file())
            {
                if entry.path().ends_with(file!()) {
                    continue;
                }
                let source = std::fs::read_to_string(entry.path()).unwrap();
                let calls = source.split("message!(").skip(1);
                used.extend(calls.map(|call| word_at(&call.trim_start()[1..]).to_owned()));
            }
        }
        let defined: BTreeSet<String> = defined_in(ENGLISH).into_keys().map(String::from).collect();
        assert_eq!(
            Vec::from_iter(used.symmetric_difference(&defined)),
            Vec::<&String>::new()
        );
    }
}
