//! Values of `Class-Path`. No URL names another machine, so the JVM has nothing to fetch.

use std::path::Path;

use arbitrary::{Result, Unstructured};

use super::{JARS, one_in};

const OTHER_TARGETS: [&str; 6] = [
    "alias.jar",
    "link/e.jar",
    "classes/",
    "classes",
    "absent.jar",
    "lib/*",
];

/// What people write that leads to no file.
const STRAYS: [&str; 21] = [
    "C:/lib/x.jar",
    "c:\\lib\\x.jar",
    "lib:other",
    "1:x.jar",
    "a/b:c.jar",
    ":x",
    "${lib}:x",
    "classpath:x.jar",
    "jrt:/x",
    "jmod:x",
    "mailto:",
    "jar:x.jar",
    "jar:file:absent.jar",
    "jar:C:/x.jar!/",
    "100%.jar",
    "%zz",
    "%C3/",
    "%00",
    "#x",
    "?x",
    "file:",
];

/// The URLs for the jar at `from`, which may be none.
pub fn class_path(u: &mut Unstructured<'_>, from: &str, root: &Path) -> Result<String> {
    let mut urls = String::new();
    for _ in 0..u.int_in_range(0..=3)? {
        if one_in(u, 12)? {
            urls += u.choose(&STRAYS)?;
        } else {
            urls += &url(u, from, root)?;
        }
        urls += u.choose(&[" ", " ", " ", "  ", "\t", "\x0C", "\x01 ", ","])?;
    }
    Ok(urls.trim_end_matches(' ').to_owned())
}

fn url(u: &mut Unstructured<'_>, from: &str, root: &Path) -> Result<String> {
    let target = if one_in(u, 2)? {
        u.choose(&OTHER_TARGETS)?
    } else {
        u.choose(&JARS)?
    };
    let target = if one_in(u, 16)? {
        target.to_string()
    } else {
        target.replace(' ', "%20")
    };
    // Through a link, a jar is at another depth than it really is.
    let depth = if one_in(u, 3)? {
        u.int_in_range(0..=2)?
    } else {
        from.matches('/').count()
    };
    let relative = "../".repeat(depth) + &target;
    let absolute = format!(
        "{}/{target}",
        root.display()
            .to_string()
            .replace('%', "%25")
            .replace(' ', "%20")
    );
    Ok(match u.choose_index(28)? {
        1 => format!("./{relative}"),
        2 => format!("absent/../{relative}"),
        3 => format!("absent//../../{relative}"),
        4 => format!("file:{relative}"),
        5 => format!("URL:File:{relative}"),
        6 => format!("{relative}#part"),
        7 => format!("{relative}?query"),
        8 => format!("{relative}/"),
        9 => format!("{relative}/."),
        10 => format!("{relative}/x/.."),
        11 => format!("{relative}%2F"),
        12 => relative.replace(".j", "%2e%6A"),
        13 => relative.replace('/', "\\"),
        14 => format!("file:{absolute}"),
        15 => format!("file://{absolute}"),
        16 => format!("file://localhost{absolute}"),
        17 => format!("file://localhost:port{absolute}"),
        18 => format!("///{absolute}"),
        19 => absolute,
        20 => format!(
            "{}/link/../b.jar",
            absolute
                .strip_suffix(&target)
                .unwrap_or_default()
                .trim_end_matches('/')
        ),
        21 => (*u.choose(&["b.jar", "../b.jar", "e.jar", ".", ".."])?).to_owned(),
        _ => relative,
    })
}
