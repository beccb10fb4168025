//! Options that come as text or as loose values, from a name, a TOML file or JavaScript.

use heck::{ToKebabCase as _, ToLowerCamelCase as _};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

/// A string, a number, or a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, a number, or a list of them")]
pub enum Words {
    Text(String),
    Number(f64),
    Many(Vec<Words>),
}

impl Words {
    /// A list's items, or a string's parts.
    pub fn parted_by(self, separator: char) -> Vec<String> {
        match self {
            Self::Text(text) => text.split(separator).map(|part| part.trim().to_owned()).collect(),
            Self::Number(number) => vec![number.to_string()],
            Self::Many(items) => items.into_iter().flat_map(|item| item.parted_by('\0')).collect(),
        }
    }
}

/// Takes a list, or its items in one string with commas between, as the command line does.
pub fn one_or_many<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    let items = Words::deserialize(from)?.parted_by(',');
    items.iter().map(|item| T::deserialize(item.as_str().into_deserializer())).collect()
}

/// An option that names any number of files. One is written as a string, and none as null.
pub mod files {
    use super::{Deserialize, Deserializer, Serialize, Words};

    pub fn serialize<S: serde::Serializer>(names: &[String], to: S) -> Result<S::Ok, S::Error> {
        if names.len() > 1 { names.serialize(to) } else { names.first().serialize(to) }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
        Ok(Option::<Words>::deserialize(from)?.map_or(Vec::new(), |names| names.parted_by('\0')))
    }
}

/// An item of a list on the command line, where a space may follow each comma.
#[cfg(feature = "clap")]
pub fn trimmed(item: &str) -> Result<String, std::convert::Infallible> {
    Ok(item.trim().to_owned())
}

/// A flag's name in camelCase.
pub fn key(flag: &str) -> String {
    flag.to_lower_camel_case()
}

/// The flag of an option in camelCase.
pub fn flag(key: &str) -> String {
    format!("--{}", key.to_kebab_case())
}

/// The fields of some options. Going by way of text spares the browser a second serialiser.
pub fn fields(options: &impl Serialize) -> Map<String, Value> {
    serde_json::to_vec(options).and_then(|text| serde_json::from_slice(&text)).unwrap_or_default()
}

/// A number or a truth value if the text is one, or else the text.
pub fn value(text: &str) -> Value {
    match serde_json::from_str(text) {
        Ok(scalar @ (Value::Number(_) | Value::Bool(_))) => scalar,
        _ => text.trim().into(),
    }
}

/// Options from a JSON object that has the flags' names in camelCase.
///
/// # Errors
/// [`Error::Usage`](crate::Error::Usage), if an option is unknown or of the wrong type.
pub fn from_json<T: Serialize + DeserializeOwned>(text: &str) -> crate::Result<T> {
    let fields = serde_json::from_slice(text.as_bytes()).map_err(|cause| cause.to_string());
    fields.and_then(parse).map_err(crate::Error::Usage)
}

/// Options from their fields. Serde lets unknown fields through flattened structs, and a misspelt
/// option would silently be left at its default.
pub fn parse<T: Serialize + DeserializeOwned>(fields: Map<String, Value>) -> Result<T, String> {
    let keys: Vec<_> = fields.keys().cloned().collect();
    let options: T = serde_json::from_value(fields.into()).map_err(|cause| cause.to_string())?;
    let known = self::fields(&options);
    match keys.iter().find(|&key| !known.contains_key(key)) {
        Some(key) => Err(format!("there is no option {key:?}")),
        None => Ok(options),
    }
}

/// Adds to a flag's help the default that the engine takes when the flag is absent.
#[cfg(feature = "clap")]
pub trait Usually {
    fn usually(self, default: impl std::fmt::Display) -> Self;
}

#[cfg(feature = "clap")]
impl Usually for clap::Arg {
    fn usually(self, default: impl std::fmt::Display) -> Self {
        let help = format!("{} [default: {default}]", self.get_help().cloned().unwrap_or_default());
        self.help(help)
    }
}
