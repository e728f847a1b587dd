//! The classes that a real run loaded, from the output of `-Xlog:class+load` or `-verbose:class`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::error::Error;
use crate::source::SourceError;
use crate::source::services::is_binary_name;

/// The program's own output may be in the log, and may have no line breaks.
const LONGEST_LINE: u64 = 1 << 18;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Provenance {
    Jdk,
    /// The jar or folder, as the run knew it.
    File(String),
    /// It was generated, or came from an archive of shared classes.
    Unknown,
}

#[derive(Default)]
pub struct Log {
    /// The files' names.
    pub location: String,
    /// By internal name.
    pub classes: HashMap<String, Provenance>,
    /// The folder of `rt.jar`, under which JDK 8 has its other jars too.
    jdk_folder: Option<String>,
}

impl Log {
    /// All the files as one, or `None` if there are none.
    pub fn read(paths: &[PathBuf]) -> Result<Option<Self>, Error> {
        let names: Vec<_> = paths.iter().map(|it| it.to_string_lossy()).collect();
        let mut log = Self {
            location: names.join(", "),
            ..Self::default()
        };
        for path in paths {
            let count = log.add_file(path);
            if count.map_err(|cause| SourceError::new(path, cause))? == 0 {
                return Err(Error::Malformed {
                    place: path.display().to_string(),
                    problem: "it is not the output of -Xlog:class+load or -verbose:class".into(),
                });
            }
        }
        Ok((!paths.is_empty()).then_some(log))
    }

    /// Gives the number of lines that tell of a class.
    fn add_file(&mut self, path: &Path) -> io::Result<usize> {
        let (mut file, mut line, mut count) = (BufReader::new(File::open(path)?), Vec::new(), 0);
        while file
            .by_ref()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)?
            > 0
        {
            // PowerShell redirects output as UTF-16.
            line.retain(|&byte| byte != 0);
            count += usize::from(self.add_line(String::from_utf8_lossy(&line).trim_end()));
            line.clear();
        }
        Ok(count)
    }

    fn add_line(&mut self, line: &str) -> bool {
        if let Some(jar) = line.strip_suffix("rt.jar]")
            && let Some((_, folder)) = jar.split_once("[Opened ")
            && folder.ends_with(['/', '\\'])
        {
            self.jdk_folder = Some(folder.replace('\\', "/"));
        }
        let Some((class, source)) = split(line).filter(|(class, _)| is_binary_name(class)) else {
            return false;
        };
        let (class, provenance) = (class.replace('.', "/"), self.provenance(source));
        let known = self.classes.entry(class).or_insert(Provenance::Unknown);
        if *known == Provenance::Unknown {
            *known = provenance;
        }
        true
    }

    fn provenance(&mut self, source: &str) -> Provenance {
        let is_file = ["file:", "jar:", "nested:", "vfs:", "/"]
            .iter()
            .any(|scheme| source.starts_with(scheme));
        if source.starts_with("jrt:") || source.ends_with("/lib/modules") {
            return Provenance::Jdk;
        } else if !is_file && !source.ends_with(".jar") {
            return Provenance::Unknown;
        }
        let path = decoded(source.trim_end_matches(['!', '/'])).replace('\\', "/");
        let path = ["jar:", "file:", "nested:"]
            .iter()
            .fold(&*path, |path, it| path.strip_prefix(it).unwrap_or(path));
        if path.ends_with("/lib/rt.jar") {
            self.jdk_folder = path.strip_suffix("rt.jar").map(str::to_owned);
        }
        match &self.jdk_folder {
            Some(folder) if path.contains(folder) => Provenance::Jdk,
            _ => Provenance::File(path.to_owned()),
        }
    }
}

/// The class and the source in `[Loaded a.B from SOURCE]` of JDK 8, or `[DECORATORS] a.B source: SOURCE`.
fn split(line: &str) -> Option<(&str, &str)> {
    if let Some((_, rest)) = line.split_once("[Loaded ") {
        let rest = rest.strip_suffix(']')?;
        return rest.split_once(" from ").or(Some((rest, "")));
    }
    let (head, source) = line.split_once(" source: ")?;
    let class = match head.rsplit_once("] ") {
        Some((_, class)) => class.trim(),
        None => head,
    };
    Some((class, source))
}

/// Without a URL's percent escapes.
fn decoded(url: &str) -> String {
    let mut pieces = url.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let escape = piece.split_at_checked(2);
        match escape.and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend([byte].iter().chain(rest.as_bytes())),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::{Log, Provenance};

    #[test]
    fn the_lines_of_every_release_are_read() {
        let file = |path: &str| Some(Provenance::File(path.to_owned()));
        for (line, expected) in [
            ("[Loaded a.B from file:/lib/b-1.jar]", file("/lib/b-1.jar")),
            ("[Loaded a.B from /j/lib/jsse.jar]", Some(Provenance::Jdk)),
            (
                "[Loaded a.B from file:/j/lib/ext/sunec.jar]",
                Some(Provenance::Jdk),
            ),
            ("[Loaded a.B]", Some(Provenance::Unknown)),
            (
                "[0.1s][info   ][class,load  ] a.B source: file:/my%20app/",
                file("/my app"),
            ),
            ("a.B source: jrt:/java.sql", Some(Provenance::Jdk)),
            (
                "[1ms] a.B source: jar:nested:/a.jar/!BOOT-INF/lib/b.jar!/",
                file("/a.jar/!BOOT-INF/lib/b.jar"),
            ),
            (
                "[1ms] a.B source: shared objects file (top)",
                Some(Provenance::Unknown),
            ),
            ("[1ms] a.B$$Lambda/0x0001 source: a.B", None),
            ("using data source: file:/a.jar", None),
        ] {
            let mut log = Log::default();
            log.add_line("[Opened /j/lib/rt.jar]");
            assert_eq!(log.add_line(line), expected.is_some(), "{line}");
            assert_eq!(log.classes.get("a/B"), expected.as_ref(), "{line}");
        }
    }
}
