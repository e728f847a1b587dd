//! Splitting environment variables and the JVM's own files into words. A backslash is not special in them.

use super::LaunchError;

fn is_space(character: char) -> bool {
    character.is_ascii_whitespace() || character == '\x0B'
}

/// The words of a variable or of `-XX:VMOptionsFile`, in which quotes of either kind keep spaces.
pub fn split(text: &str, place: &str) -> Result<Vec<String>, LaunchError> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for character in text.chars() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None, '"' | '\'') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (None, _) if is_space(character) => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    if quote.is_some() {
        return Err(LaunchError::Unreadable {
            place: place.to_owned(),
            problem: "a quote is not closed".to_owned(),
        });
    }
    words.extend(word);
    Ok(words)
}

/// The words of `-XX:Flags`. A `#` where a word would start begins a comment, and a line's end closes a quote.
pub fn split_flags(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for line in text.split('\n') {
        let mut word: Option<String> = None;
        let mut quote = None;
        for character in line.chars() {
            match (quote, character) {
                (None, '#') if word.is_none() => break,
                (Some(open), _) if character == open => quote = None,
                (None, '"' | '\'') if word.is_some() => quote = Some(character),
                (None, _) if is_space(character) => words.extend(word.take()),
                _ => word.get_or_insert_default().push(character),
            }
        }
        words.extend(word);
    }
    words
}
