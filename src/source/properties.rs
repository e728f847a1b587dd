//! The system properties that change how the JVM reads jars.

use super::{SourceError, damaged};
use crate::dialect::Dialect;

const VERSION: &str = "jdk.util.jar.version";
const MULTI_RELEASE: &str = "jdk.util.jar.enableMultiRelease";

/// `dialect` under the properties that `JarFile` documents for multi-release jars.
pub fn jar_dialect<'a>(
    dialect: Dialect,
    property: impl Fn(&str) -> Option<&'a str>,
) -> Result<Dialect, SourceError> {
    if !dialect.reads_multi_release_jars() {
        return Ok(dialect);
    }
    let release = match property(VERSION) {
        None => dialect.release(),
        Some(text) => {
            let version: i32 = text.parse().map_err(|_| SourceError {
                location: format!("-D{VERSION}={text}"),
                cause: damaged("it is no whole number, so the JVM can open no jar"),
            })?;
            version.clamp(0, dialect.release().into()) as u16
        }
    };
    Ok(match property(MULTI_RELEASE) {
        Some("false") => dialect.with_jar_release(None),
        _ => dialect.with_jar_release(Some(release)),
    })
}
