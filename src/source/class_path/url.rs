//! The URLs in a manifest's `Class-Path`, as `java.net.URL` reads them, which is older than RFC 3986.

use std::path::{Component, Path, PathBuf};

use crate::dialect::Dialect;

/// What a URL stands for.
#[derive(Debug, PartialEq, Eq)]
pub enum Target {
    Jar(PathBuf),
    /// The URL ends in a slash.
    Folder(PathBuf),
    /// A file whose name has a `%` that starts no escape of UTF-8.
    BadEscape,
    /// No file of this machine. The JVM passes over it.
    Elsewhere,
    /// `java.net.URL` throws, and the JVM passes over the jar that names it.
    Malformed,
}

/// Resolves `url` against the jar that names it, by the path through which that jar was reached.
pub fn resolve(jar: &Path, url: &str, dialect: Dialect) -> Target {
    let url = url.trim_matches(|character| character <= ' ');
    let url = strip_prefix_in_any_case(url, "url:").unwrap_or(url);
    let url = url.split('#').next().unwrap_or_default();
    match split_scheme(url) {
        None => file(jar, url),
        Some((scheme, rest)) if scheme == "file" => file(jar, rest),
        Some((scheme, rest)) if is_well_formed(&scheme, rest, dialect) => Target::Elsewhere,
        Some(_) => Target::Malformed,
    }
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The scheme in lower case, and what follows its colon.
fn split_scheme(url: &str) -> Option<(String, &str)> {
    let (scheme, rest) = url.split_once(':')?;
    let is_scheme = scheme.starts_with(char::is_alphabetic)
        && scheme
            .chars()
            .all(|character| character.is_alphanumeric() || matches!(character, '.' | '+' | '-'));
    is_scheme.then(|| (scheme.to_lowercase(), rest))
}

/// Whether the JDK has a handler for `scheme` that accepts `rest`. A drive letter is a scheme without one.
fn is_well_formed(scheme: &str, rest: &str, dialect: Dialect) -> bool {
    match scheme {
        "file" | "http" | "https" | "ftp" => split_host(rest).is_some(),
        "jrt" | "jmod" => dialect.has_modules() && split_host(rest).is_some(),
        "netdoc" => !dialect.has_modules(),
        "mailto" => !rest.is_empty(),
        "jar" => match rest
            .rsplit_once("!/")
            .and_then(|(archive, _)| split_scheme(archive))
        {
            Some((scheme, rest)) => scheme != "jar" && is_well_formed(&scheme, rest, dialect),
            None => false,
        },
        _ => false,
    }
}

/// The host, if the URL has a place for one, and the rest. `None` if its port is no number.
fn split_host(url: &str) -> Option<(Option<&str>, &str)> {
    if !url.starts_with("//") || url.starts_with("////") {
        return Some((None, url));
    }
    let url = &url[2..];
    let (authority, rest) = url.split_at(url.find(['/', '?']).unwrap_or(url.len()));
    let address = authority.rsplit('@').next().unwrap_or_default();
    let (host, port) = match address.split_once(']') {
        Some((host, port)) if host.starts_with('[') => (host, port.trim_start_matches(':')),
        _ => address.split_once(':').unwrap_or((address, "")),
    };
    let has_sound_port = port.is_empty() || port.parse::<i32>().is_ok_and(|port| port >= -1);
    has_sound_port.then_some((Some(host), rest))
}

fn file(jar: &Path, url: &str) -> Target {
    let Some((host, rest)) = split_host(url) else {
        return Target::Malformed;
    };
    let is_local =
        host.is_none_or(|host| host.is_empty() || host.eq_ignore_ascii_case("localhost"));
    if rest.is_empty() || !is_local && !rest.ends_with('/') {
        return Target::Elsewhere;
    }
    // A query counts as part of the file's name.
    let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
    let (base, path) = if path.starts_with('/') {
        (PathBuf::new(), path.to_owned())
    } else {
        without_dots(jar.parent().unwrap_or(jar), path)
    };
    let encoded = path + query;
    let Some(name) = percent_decoded(&encoded) else {
        return Target::BadEscape;
    };
    let path = if base.as_os_str().is_empty() {
        absolute(&name)
    } else {
        base.join(name.trim_start_matches('/'))
    };
    // `java.io.File` drops a final slash that was escaped.
    let path = path.components().collect();
    if encoded.is_empty() || encoded.ends_with('/') {
        Target::Folder(path)
    } else {
        Target::Jar(path)
    }
}

/// On Windows, `/C:/lib` is `C:/lib`.
fn absolute(name: &str) -> PathBuf {
    let bare = Path::new(name.trim_start_matches('/'));
    if bare.is_absolute() {
        bare.to_owned()
    } else {
        PathBuf::from(name)
    }
}

/// A folder, and a path from there without `.` or `..`. As in any URL, `..` undoes the part before it, whether that
/// is a folder, a link or nothing at all.
fn without_dots(folder: &Path, relative: &str) -> (PathBuf, String) {
    let mut base = PathBuf::new();
    for part in folder.components() {
        match part {
            Component::ParentDir => _ = base.pop(),
            part => base.push(part),
        }
    }
    let mut parts = Vec::new();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." if parts.is_empty() => _ = base.pop(),
            ".." => _ = parts.pop(),
            part => parts.push(part),
        }
    }
    if matches!(relative.rsplit('/').next(), Some("." | "..")) {
        parts.push("");
    }
    (base, parts.join("/"))
}

fn percent_decoded(url: &str) -> Option<String> {
    let mut pieces = url.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}
