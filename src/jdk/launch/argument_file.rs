//! `@file`, in the syntax of `java`'s launcher.

use std::iter::Peekable;
use std::mem;
use std::path::Path;
use std::str::Chars;

use crate::source::{SourceError, limits, read_text};

/// What an argument stands for: the arguments in a file for `@file`, `@text` for `@@text`, and otherwise itself.
/// A file's own arguments are not expanded again.
pub fn expand_argument(argument: &str) -> Result<Vec<String>, SourceError> {
    match argument.strip_prefix('@') {
        None | Some("") => Ok(vec![argument.to_owned()]),
        Some(text) if text.starts_with('@') => Ok(vec![text.to_owned()]),
        Some(path) => {
            let text = read_text(Path::new(path), limits::ARGUMENT_FILE_SIZE);
            Ok(split(&text.map_err(|cause| SourceError::new(path, cause))?))
        }
    }
}

fn split(text: &str) -> Vec<String> {
    let mut arguments = Vec::new();
    let mut current: Option<String> = None;
    // What the current argument has up to its last quote. A comment drops only what follows that.
    let mut settled = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '#' => {
                current = None;
                while characters.next_if(|&next| !is_line_end(next)).is_some() {}
            }
            '"' | '\'' => {
                settled.extend(current.replace(String::new()));
                if !read_quoted(character, &mut characters, &mut settled) {
                    return arguments;
                }
            }
            _ if character.is_ascii_whitespace() => {
                arguments.extend(current.take().map(|rest| mem::take(&mut settled) + &rest));
            }
            _ => current.get_or_insert_default().push(character),
        }
    }
    let last = current.map(|rest| settled + &rest);
    arguments.extend(last.filter(|last| !last.is_empty()));
    arguments
}

/// Reads up to the closing quote or the end of the line. Only here is a backslash special. False if the file ends
/// where that wants more, which loses the argument.
fn read_quoted(quote: char, characters: &mut Peekable<Chars<'_>>, argument: &mut String) -> bool {
    while let Some(character) = characters.next_if(|&next| !is_line_end(next)) {
        if character == quote {
            break;
        } else if character != '\\' {
            argument.push(character);
            continue;
        }
        match characters.next() {
            Some('\n' | '\r') => {
                while characters.next_if(char::is_ascii_whitespace).is_some() {}
                if characters.peek().is_none() {
                    return false;
                }
            }
            Some('n') => argument.push('\n'),
            Some('r') => argument.push('\r'),
            Some('t') => argument.push('\t'),
            Some('f') => argument.push('\x0C'),
            Some(other) => argument.push(other),
            None => return false,
        }
    }
    true
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}
