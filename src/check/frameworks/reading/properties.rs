//! Files in the format of `java.util.Properties`, and lists with one name on each line.

use std::iter::Peekable;
use std::str::Chars;

const BLANKS: [char; 3] = [' ', '\t', '\x0C'];

/// The keys and values, in order. Of two equal keys, the later counts.
pub fn parse(bytes: &[u8]) -> Vec<(String, String)> {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    let mut lines = text
        .split(['\n', '\r'])
        .map(|line| line.trim_start_matches(BLANKS));
    let mut pairs = Vec::new();
    while let Some(first) = lines.next() {
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let (mut whole, mut line) = (first.to_owned(), first);
        while line.chars().rev().take_while(|&c| c == '\\').count() % 2 == 1 {
            whole.pop();
            line = lines.next().unwrap_or_default();
            whole += line;
        }
        pairs.push(pair(&whole));
    }
    pairs
}

fn pair(line: &str) -> (String, String) {
    let mut rest = line.chars().peekable();
    let key = unescaped(&mut rest, |c| matches!(c, '=' | ':') || BLANKS.contains(&c));
    while rest.next_if(|c| BLANKS.contains(c)).is_some() {}
    rest.next_if(|c| matches!(c, '=' | ':'));
    while rest.next_if(|c| BLANKS.contains(c)).is_some() {}
    (key, unescaped(&mut rest, |_| false))
}

fn unescaped(rest: &mut Peekable<Chars<'_>>, ends: impl Fn(char) -> bool) -> String {
    let mut text = String::new();
    while let Some(character) = rest.next_if(|&c| !ends(c)) {
        if character != '\\' {
            text.push(character);
            continue;
        }
        text.extend(match rest.next() {
            Some('t') => Some('\t'),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('f') => Some('\x0C'),
            Some('u') => {
                let digits: String = rest.take(4).collect();
                u32::from_str_radix(&digits, 16)
                    .ok()
                    .and_then(char::from_u32)
            }
            other => other,
        });
    }
    text
}

/// The items of a value that commas separate.
pub fn items(value: &str) -> impl Iterator<Item = &str> {
    value
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

/// The lines of a list, without blanks and without what follows `#`.
pub fn lines(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    let lines = text
        .split(['\n', '\r'])
        .filter_map(|line| line.split('#').next());
    lines
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn separators_escapes_and_continued_lines() {
        let text = b"# note\\\r\n a = b,\\\r\n    c\r\nd\\:e:\\u0041\\\\\nf g\nh";
        let expected = [("a", "b,c"), ("d:e", "A\\"), ("f", "g"), ("h", "")];
        assert_eq!(
            super::parse(text),
            expected.map(|(key, value)| (key.into(), value.into()))
        );
    }
}
