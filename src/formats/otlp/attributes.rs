//! Picks the few attributes that are used out of a list of them.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess};

use crate::formats::Scalar;

pub fn resource_attributes<'de, D: Deserializer<'de>>(list: D) -> Result<Picked<'de, 5>, D::Error> {
    pick(
        list,
        [
            "seatunnel.job_id",
            "service.name",
            "k8s.pod.name",
            "host.name",
            "service.instance.id",
        ],
    )
}

pub fn span_attributes<'de, D: Deserializer<'de>>(list: D) -> Result<Picked<'de, 3>, D::Error> {
    pick(
        list,
        [
            "seatunnel.table_id",
            "seatunnel.sink_task_id",
            "peer.service",
        ],
    )
}

pub fn event_attributes<'de, D: Deserializer<'de>>(list: D) -> Result<Picked<'de, 3>, D::Error> {
    pick(
        list,
        [
            "seatunnel.stage_code",
            "seatunnel.task_id",
            "exception.message",
        ],
    )
}

/// From a list of `{"key": …, "value": …}`, the values of these keys, in their order.
#[inline]
pub fn pick<'de, D: Deserializer<'de>, const N: usize>(
    list: D,
    keys: [&'static str; N],
) -> Result<Picked<'de, N>, D::Error> {
    list.deserialize_any(Picker(keys))
}

/// The values of a few attributes. The others cost no memory.
pub struct Picked<'a, const N: usize>(pub [Scalar<'a>; N]);

impl<const N: usize> Default for Picked<'_, N> {
    fn default() -> Self {
        Self([const { Scalar::Missing }; N])
    }
}

struct Picker<const N: usize>([&'static str; N]);

impl<'de, const N: usize> de::Visitor<'de> for Picker<N> {
    type Value = Picked<'de, N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of attributes")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Picked::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut picked = Picked::default();
        loop {
            let attribute = Attribute {
                wanted: &self.0,
                picked: &mut picked.0,
            };
            if list.next_element_seed(attribute)?.is_none() {
                return Ok(picked);
            }
        }
    }
}

/// Its value is passed over unread once its key is known not to be wanted.
struct Attribute<'p, 'a> {
    wanted: &'p [&'static str],
    picked: &'p mut [Scalar<'a>],
}

impl<'de> de::DeserializeSeed<'de> for Attribute<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Attribute<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an attribute")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut attribute: A) -> Result<(), A::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier, rename_all = "lowercase")]
        enum Field {
            Key,
            Value,
            #[serde(other)]
            Unused,
        }

        let mut position = None;
        let mut is_unwanted = false;
        let mut value = Scalar::Missing;
        while let Some(field) = attribute.next_key()? {
            match field {
                Field::Key => {
                    let key: Scalar<'de> = attribute.next_value()?;
                    position = self
                        .wanted
                        .iter()
                        .position(|&name| key.as_text() == Some(name));
                    is_unwanted = position.is_none();
                }
                Field::Value if !is_unwanted => value = attribute.next_value()?,
                _ => _ = attribute.next_value::<de::IgnoredAny>()?,
            }
        }
        // Of two attributes with one key, the first counts.
        if let Some(position) = position
            && matches!(self.picked[position], Scalar::Missing)
        {
            self.picked[position] = value;
        }
        Ok(())
    }
}
