//! Structs that are saved as JSON arrays. A summary holds thousands of each, and keys would outweigh the values.

/// Declares a struct that is written as an array of its fields, so their order is part of the format. Reading needs
/// nothing special: serde's derive fills a struct from an array.
macro_rules! stored_as_array {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field:ident: $type:ty,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(serde::Deserialize)]
        $visibility struct $name {
            $($(#[$field_attribute])* $field: $type,)+
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serde::Serialize::serialize(&($(&self.$field,)+), serializer)
            }
        }
    };
}

pub(super) use stored_as_array;
