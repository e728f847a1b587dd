//! A [`Case`] as one text file: classes in the text form, between directives that start with `==`.
//!
//! ```text
//! == case 1
//! == loader common
//! == class demo/Base
//! ...
//! == loader web parent=common child-first import=api:common
//! == class demo/Page
//! ...
//! == link web demo/Page
//! ```
//!
//! Every directive is optional. The loader is then `app`, a class is found by its own name, and all are linked.

use std::fmt::Write;

use super::{Action, Case, Class, Delegation, Import, Loader, Step};
use crate::classfile::{self, text};
use crate::names::{Name, mutf8};

const VERSION: &str = "1";

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct CaseTextError {
    pub line: usize,
    pub problem: String,
}

impl Case {
    pub fn to_text(&self) -> String {
        let mut text = format!("== case {VERSION}\n");
        let name_of = |loader: usize| &self.loaders[loader].name;
        for loader in &self.loaders {
            let mut words = vec![loader.name.clone()];
            words.extend(
                loader
                    .parent
                    .map(|parent| format!("parent={}", name_of(parent))),
            );
            words.extend(
                (loader.delegation != Delegation::default()).then(|| loader.delegation.to_string()),
            );
            let imports = loader.imports.iter();
            words.extend(imports.map(|import| {
                format!(
                    "import={}:{}",
                    escape(&import.package),
                    name_of(import.from)
                )
            }));
            let _ = writeln!(text, "== loader {}", words.join(" "));
            for class in &loader.classes {
                let _ = writeln!(
                    text,
                    "== class {}\n{}",
                    escape(&class.name),
                    text::print(&class.bytes).trim_end()
                );
            }
        }
        for step in &self.steps {
            let _ = writeln!(
                text,
                "== {} {} {}",
                step.action,
                name_of(step.loader),
                escape(&step.class)
            );
        }
        text
    }

    pub fn from_text(text: &str) -> Result<Self, CaseTextError> {
        let sections = sections(text.trim_start_matches('\u{FEFF}'));
        let named = sections
            .iter()
            .filter_map(|section| match section.words[..] {
                ["loader", name, ..] => Some(name),
                _ => None,
            });
        let mut reader = Reader {
            case: Self::default(),
            names: named.collect(),
        };
        for section in &sections {
            reader
                .directive(&section.words)
                .map_err(|problem| CaseTextError {
                    line: section.line,
                    problem,
                })?;
            reader.class(section)?;
        }
        let Self { loaders, steps } = reader.case;
        Ok(if steps.is_empty() {
            Self::linking_all(loaders)
        } else {
            Self { loaders, steps }
        })
    }
}

/// A directive and the lines up to the next.
struct Section<'a> {
    /// The directive's line, or 0 for what comes before the first.
    line: usize,
    words: Vec<&'a str>,
    body: Vec<&'a str>,
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = vec![Section {
        line: 0,
        words: Vec::new(),
        body: Vec::new(),
    }];
    for (line, content) in (1..).zip(crate::classfile::text::lines(text)) {
        match content.trim_start().strip_prefix("==") {
            Some(words) => sections.push(Section {
                line,
                words: words.split_whitespace().collect(),
                body: Vec::new(),
            }),
            None => sections
                .last_mut()
                .into_iter()
                .for_each(|section| section.body.push(content)),
        }
    }
    sections
}

struct Reader<'a> {
    case: Case,
    /// All the loaders of the file, since an import may name a later one.
    names: Vec<&'a str>,
}

impl Reader<'_> {
    fn directive(&mut self, words: &[&str]) -> Result<(), String> {
        match *words {
            [] | ["case", VERSION] | ["class"] | ["class", _] => Ok(()),
            ["case", version] => Err(format!("the case has version {version}, and this classproof reads {VERSION}")),
            ["loader", name, ref options @ ..] => self.loader(name, options),
            [action, loader, class] if let Ok(action) = action.parse::<Action>() => {
                let step = Step { action, loader: self.index_of(loader)?, class: unescape(class)? };
                self.case.steps.push(step);
                Ok(())
            }
            _ => {
                Err("expected `loader NAME`, `class [NAME]`, or `define`, `load`, `link` or `run` with `LOADER CLASS`"
                    .into())
            }
        }
    }

    fn loader(&mut self, name: &str, options: &[&str]) -> Result<(), String> {
        if self.index_of(name)? != self.case.loaders.len() {
            return Err(format!("there is already a loader called `{name}`"));
        }
        let mut loader = Loader::new(name, Vec::new());
        for option in options {
            if let Some(parent) = option.strip_prefix("parent=") {
                let earlier =
                    Some(self.index_of(parent)?).filter(|&parent| parent < self.case.loaders.len());
                loader.parent = Some(earlier.ok_or("a parent must come before its child")?);
            } else if let Some((package, from)) = option
                .strip_prefix("import=")
                .and_then(|wire| wire.rsplit_once(':'))
            {
                loader.imports.push(Import {
                    package: unescape(package)?,
                    from: self.index_of(from)?,
                });
            } else {
                let unknown = |_| {
                    format!(
                        "`{option}` is not `parent=LOADER`, `child-first` or `import=PACKAGE:LOADER`"
                    )
                };
                loader.delegation = option.parse().map_err(unknown)?;
            }
        }
        self.case.loaders.push(loader);
        Ok(())
    }

    fn index_of(&self, loader: &str) -> Result<usize, String> {
        self.names
            .iter()
            .position(|&name| name == loader)
            .ok_or_else(|| format!("no loader is called `{loader}`"))
    }

    fn class(&mut self, section: &Section<'_>) -> Result<(), CaseTextError> {
        let at = |offset, problem| CaseTextError {
            line: section.line + offset,
            problem,
        };
        if section.words.first() != Some(&"class") && section.body.iter().all(|line| is_blank(line))
        {
            return Ok(());
        }
        let bytes = text::assemble(&section.body.join("\n"))
            .map_err(|error| at(error.line, error.message))?;
        let name = match section.words[..] {
            ["class", name] => unescape(name),
            _ => classfile::name_of(&bytes).ok_or("give this class a name: `== class NAME`".into()),
        };
        let class = Class::new(name.map_err(|problem| at(0, problem))?, bytes);
        if self.case.loaders.is_empty() {
            self.names.insert(0, "app");
            self.case.loaders.push(Loader::new("app", Vec::new()));
        }
        self.case
            .loaders
            .last_mut()
            .into_iter()
            .for_each(|loader| loader.classes.push(class.clone()));
        Ok(())
    }
}

fn is_blank(line: &str) -> bool {
    line.split("//")
        .next()
        .unwrap_or_default()
        .trim()
        .is_empty()
}

/// The word for an empty name.
const EMPTY: &str = "\"\"";

/// A name as one word, with `\uXXXX` for whatever is not plain ASCII.
fn escape(name: &[u8]) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_graphic() && !b"\\\"".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("\\u{unit:04x}"),
    };
    if name.is_empty() {
        EMPTY.to_owned()
    } else {
        mutf8::units(name).map(spell).collect()
    }
}

fn unescape(word: &str) -> Result<Name, String> {
    let mut pieces = word.strip_prefix(EMPTY).unwrap_or(word).split("\\u");
    let mut units: Vec<_> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let escape = piece
            .split_at_checked(4)
            .and_then(|(hex, rest)| Some((u16::from_str_radix(hex, 16).ok()?, rest)));
        let (unit, rest) =
            escape.ok_or_else(|| format!("`\\u` needs four hexadecimal digits in `{word}`"))?;
        units.extend(std::iter::once(unit).chain(rest.encode_utf16()));
    }
    Ok(mutf8::encode_units(units).into())
}
