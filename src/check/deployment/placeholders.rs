//! `${name}` in the settings of launchers and containers.

use crate::error::Error;

/// Replaces each `${name}` and `${name:default}` of `text`, which is from `place`. One that has no value is refused,
/// since the path that it stands for may hold anything.
pub fn expand<'v>(
    text: &str,
    place: &str,
    property: impl Fn(&str) -> Option<&'v str>,
) -> Result<String, Error> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((inside, after)) = after.split_once('}')
    {
        let (name, default) = match inside.split_once(':') {
            Some((name, default)) => (name, Some(default.trim_start_matches('-'))),
            None => (inside, (inside == "user.dir").then_some(".")),
        };
        expanded += before;
        expanded += property(name).or(default).ok_or_else(|| Error::Malformed {
            place: place.to_owned(),
            problem: format!("${{{name}}} has no value; give it with -D{name}=VALUE"),
        })?;
        rest = after;
    }
    Ok(expanded + rest)
}
