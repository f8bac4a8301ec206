//! Leaf values, read loosely, so that a wrong one damages its own record and not the whole value around it.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess};
use staintrace_wire::spellings;

use crate::model::secrets;

/// A leaf value, bare or inside an `AnyValue` such as `{"intValue": "3"}`.
#[derive(Debug, Default, PartialEq)]
pub enum Scalar<'a> {
    #[default]
    Missing,
    Text(Cow<'a, str>),
    Integer(i64),
    Float(f64),
    Bool(bool),
    /// A list, or an object that holds no leaf value.
    Other,
}

impl Scalar<'_> {
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// OTLP writes 64-bit integers as strings or as numbers.
    pub fn as_integer(&self) -> Option<i64> {
        const LARGEST_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;
        match *self {
            Self::Text(ref text) => text.parse().ok(),
            Self::Integer(value) => Some(value),
            Self::Float(value) if value.fract() == 0.0 && value.abs() <= LARGEST_EXACT_FLOAT => {
                Some(value as i64)
            }
            _ => None,
        }
    }

    /// The specification wants an enum's number, and many producers write one of its `names`.
    pub fn as_number_in(&self, names: &[&str]) -> Option<i64> {
        self.as_integer()
            .or_else(|| spellings::number_in_enum(self.as_text()?, names))
    }

    /// Text, or a number that stands for an id.
    pub fn as_name(&self) -> Option<Cow<'_, str>> {
        self.as_text()
            .map(Cow::Borrowed)
            .or_else(|| Some(self.as_integer()?.to_string().into()))
    }
}

/// Only what can be a name counts.
impl std::hash::Hash for Scalar<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_name().hash(state);
    }
}

/// The value as a message shows it: short, whatever its length.
impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("missing"),
            Self::Text(text) => match secrets::mask(text) {
                text if text.chars().nth(40).is_some() => write!(f, "\"{text:.40}…\""),
                text => write!(f, "\"{text}\""),
            },
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:e}"),
            Self::Bool(_) | Self::Other => f.write_str("neither text nor a number"),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl<'de> de::Visitor<'de> for ScalarVisitor {
    type Value = Scalar<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.to_owned().into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Scalar::Integer(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(i64::try_from(value)
            .map_or_else(|_| Scalar::Text(value.to_string().into()), Scalar::Integer))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Scalar::Float(value))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Scalar::Bool(value))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Scalar::Missing)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| Scalar::Other)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut any_value: A) -> Result<Self::Value, A::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier, rename_all = "camelCase")]
        enum Key {
            #[serde(alias = "intValue", alias = "doubleValue")]
            #[serde(alias = "string_value", alias = "int_value", alias = "double_value")]
            StringValue,
            // The halves of a 64-bit integer, as JavaScript's `Long` has them.
            Low,
            High,
            #[serde(other)]
            Unused,
        }
        let mut scalar = Scalar::Missing;
        let (mut low, mut high) = (None, None);
        let mut has_other_keys = false;
        while let Some(key) = any_value.next_key()? {
            match key {
                Key::StringValue if scalar == Scalar::Missing => scalar = any_value.next_value()?,
                Key::Low => low = Some(any_value.next_value()?),
                Key::High => high = Some(any_value.next_value()?),
                _ => {
                    has_other_keys = true;
                    any_value.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(match (low, high) {
            (Some(low), Some(high)) => of_halves(&low, &high).unwrap_or(Scalar::Other),
            (None, None) if scalar != Scalar::Missing || !has_other_keys => scalar,
            _ => Scalar::Other,
        })
    }
}

/// Each half is 32 bits, written with or without a sign. The result is text, as OTLP has an integer that is exact.
#[cold]
fn of_halves(low: &Scalar<'_>, high: &Scalar<'_>) -> Option<Scalar<'static>> {
    let whole = spellings::of_halves(low.as_integer()?, high.as_integer()?)?;
    Some(Scalar::Text(whole.to_string().into()))
}
