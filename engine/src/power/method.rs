//! A method of a power study: any request about a trait, by a name such as `2lomb:rounds=1`.

use interloci_core::options::settings;
use serde_json::Map;

use crate::options::{PairTest, Request};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Method {
    pub name: String,
    pub request: Request,
    /// Whether only each SNP's own test counts.
    pub is_single: bool,
}

impl Method {
    /// Parses a method's name. The `shared` options apply unless the name sets them.
    pub fn parse(name: &str, shared: &[(&str, String)]) -> Result<Self> {
        let mut name = name.trim().to_owned();
        for (key, value) in shared {
            if !name.contains(&format!(":{key}=")) {
                name += &format!(":{key}={value}");
            }
        }
        let fault = |cause: String| Error::Usage(format!("the method {name}: {cause}"));
        let mut parts = name.split(':');
        let head = parts.next().unwrap_or_default();
        let is_single = head == "single";
        let is_test = PairTest::ALL.iter().any(|test| test.name() == head);
        let method = if is_single || is_test { "scan" } else { head };
        let mut fields = Map::from_iter([("method".into(), method.into())]);
        fields.extend(is_test.then(|| ("test".into(), head.into())));
        // Setting every SNP aside leaves the single tests, and no pair.
        fields.extend(is_single.then(|| ("marginalP".into(), 1.into())));
        for part in parts {
            let (key, value) = part.split_once('=').unwrap_or((part, "true"));
            fields.insert(settings::key(key), settings::value(value));
        }
        let request: Request = settings::parse(fields).map_err(fault)?;
        if !request.profile().needs_trait
            || !request.needs_input()
            || request.profile().marginal_filter.is_some()
            || request.files().next().is_some()
            || matches!(request, Request::Pair(_))
        {
            return Err(fault("it is no search of a whole study".into()));
        }
        request.validate().map_err(|error| fault(error.to_string()))?;
        Ok(Self { name, request, is_single })
    }
}
