//! Writing words in the two syntaxes that `java` reads, with slips.

use arbitrary::{Result, Unstructured};

use super::rarely;

const SPACES: [&str; 5] = [" ", "\n", "\r\n", "\t", "  "];

/// For an environment variable or `-XX:VMOptionsFile`.
pub fn for_jvm(u: &mut Unstructured<'_>, words: &[String]) -> Result<String> {
    let mut text = String::new();
    for word in words {
        let quote = if word.contains('"') { '\'' } else { '"' };
        if needs_quotes(word) || rarely(u, 4)? {
            let (bare, quoted) = split(u, word)?;
            text += &format!("{bare}{quote}{quoted}{quote}");
        } else {
            text += word;
        }
        text += u.choose(&SPACES)?;
    }
    slip(u, text)
}

/// For `@file`.
pub fn for_argument_file(u: &mut Unstructured<'_>, words: &[String]) -> Result<String> {
    let mut text = String::new();
    for word in words {
        if needs_quotes(word) || rarely(u, 3)? {
            let (bare, quoted) = split(u, word)?;
            let quote = *u.choose(&['"', '\''])?;
            let escaped = quoted
                .replace('\\', r"\\")
                .replace('\t', r"\t")
                .replace(quote, &format!("\\{quote}"));
            let continuation = if rarely(u, 5)? { "\\\r\n   " } else { "" };
            text += &format!("{bare}{quote}{continuation}{escaped}{quote}");
        } else {
            text += word;
        }
        text += if rarely(u, 8)? {
            u.choose(&[" # it's a comment\n", "#tight\n", "\x0C"])?
        } else {
            u.choose(&SPACES)?
        };
    }
    slip(u, text)
}

fn is_special(character: char) -> bool {
    character.is_whitespace() || "\"'#".contains(character)
}

fn needs_quotes(word: &str) -> bool {
    word.is_empty() || word.contains(is_special)
}

/// A start that needs no quotes, and the rest.
fn split<'w>(u: &mut Unstructured<'_>, word: &'w str) -> Result<(&'w str, &'w str)> {
    let plain = word.find(|it: char| is_special(it) || !it.is_ascii());
    Ok(word.split_at(u.int_in_range(0..=plain.unwrap_or(word.len()))?))
}

/// Often leaves out the last space. Now and then adds a stray character, or cuts the text short.
fn slip(u: &mut Unstructured<'_>, mut text: String) -> Result<String> {
    if rarely(u, 2)? {
        text.truncate(text.trim_end().len());
    }
    if rarely(u, 10)? {
        let places: Vec<usize> = (0..=text.len())
            .filter(|&at| text.is_char_boundary(at))
            .collect();
        let at = *u.choose(&places)?;
        match *u.choose(&["\"", "'", "\\", "#", "\n", ""])? {
            "" => text.truncate(at),
            stray => text.insert_str(at, stray),
        }
    }
    Ok(text)
}
