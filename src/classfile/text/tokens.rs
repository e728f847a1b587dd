//! Splitting the text into words, quoted strings, braces and breaks, and quoting names so that they are one word.

use std::fmt::Write;

use super::words::{self, Words};
use super::{AssembleError, Result};
use crate::names::mutf8;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    Quoted(Vec<u8>),
    Open,
    Close,
    /// A comma or the end of a line.
    Break,
    End,
}

pub struct Tokens<'a> {
    /// Each with its line. The last is `End`.
    tokens: Vec<(Token<'a>, usize)>,
    pub position: usize,
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || matches!(character, '{' | '}' | ',' | '"')
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut tokens = Vec::new();
        for (line, mut rest) in (1..).zip(super::lines(text.trim_start_matches('\u{FEFF}'))) {
            loop {
                rest = rest.trim_start();
                let token;
                (token, rest) = match rest.as_bytes() {
                    [] | [b'/', b'/', ..] => break,
                    [b'{', ..] => (Token::Open, &rest[1..]),
                    [b'}', ..] => (Token::Close, &rest[1..]),
                    [b',', ..] => (Token::Break, &rest[1..]),
                    [b'"', ..] => unquote(&rest[1..]).map_err(|message| AssembleError {
                        line,
                        message: message.into(),
                    })?,
                    _ => {
                        let (word, rest) =
                            rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
                        (Token::Word(word), rest)
                    }
                };
                tokens.push((token, line));
            }
            tokens.push((Token::Break, line));
        }
        tokens.push((Token::End, tokens.last().map_or(1, |&(_, line)| line)));
        Ok(Self {
            tokens,
            position: 0,
        })
    }

    pub fn peek(&self) -> &Token<'a> {
        self.peek_ahead(0)
    }

    pub fn peek_ahead(&self, distance: usize) -> &Token<'a> {
        self.tokens
            .get(self.position + distance)
            .map_or(&Token::End, |(token, _)| token)
    }

    /// The next token if it is a word, else nothing.
    pub fn peek_word(&self) -> &'a str {
        if let Token::Word(word) = self.peek() {
            word
        } else {
            ""
        }
    }

    pub fn advance(&mut self) {
        self.position = (self.position + 1).min(self.tokens.len() - 1);
    }

    pub fn line(&self) -> usize {
        self.tokens[self.position].1
    }

    pub fn error(&self, message: impl ToString) -> AssembleError {
        AssembleError {
            line: self.line(),
            message: message.to_string(),
        }
    }

    pub fn expected(&self, what: &str) -> AssembleError {
        let found = match self.peek() {
            Token::Word(word) => format!("`{}`", word.escape_debug()),
            Token::Quoted(_) => "a quoted string".to_owned(),
            Token::Open => "`{`".to_owned(),
            Token::Close => "`}`".to_owned(),
            Token::Break => "the end of the statement".to_owned(),
            Token::End => "the end of the text".to_owned(),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub fn eat(&mut self, token: &Token<'_>) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.eat(&Token::Word(word))
    }

    pub fn expect_word(&mut self, word: &str) -> Result {
        if self.eat_word(word) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{word}`")))
        }
    }

    /// Takes the next word if `read` makes something of it.
    pub fn eat_with<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let Token::Word(word) = *self.peek() else {
            return None;
        };
        read(word).inspect(|_| self.advance())
    }

    pub fn eat_one_of<T: Copy>(&mut self, words: Words<T>) -> Option<T> {
        self.eat_with(|word| words::meaning(words, word))
    }

    pub fn number<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let expected = || format!("a number that fits in {}", std::any::type_name::<T>());
        self.eat_with(integer)
            .ok_or_else(|| self.expected(&expected()))
    }

    /// A word or a quoted string, in modified UTF-8.
    pub fn text(&mut self) -> Result<Vec<u8>> {
        let text = match self.peek() {
            Token::Word(word) => mutf8::encode(word).into_owned(),
            Token::Quoted(text) => text.clone(),
            _ => return Err(self.expected("a name or a quoted string")),
        };
        if text.len() > usize::from(u16::MAX) {
            return Err(self.error("a string can have at most 65,535 bytes"));
        }
        self.advance();
        Ok(text)
    }

    pub fn at_statement_end(&self) -> bool {
        matches!(self.peek(), Token::Break | Token::Close | Token::End)
    }

    pub fn end_statement(&self) -> Result {
        if self.at_statement_end() {
            Ok(())
        } else {
            Err(self.expected("the end of the statement"))
        }
    }

    pub fn skip_breaks(&mut self) {
        while self.eat(&Token::Break) {}
    }

    /// Takes a `{`, and gives its line for [`Self::continues`].
    pub fn open(&mut self) -> Result<usize> {
        let line = self.line();
        if self.eat(&Token::Open) {
            Ok(line)
        } else {
            Err(self.expected("`{`"))
        }
    }

    /// Moves to the next statement of a block, or past its `}`.
    pub fn continues(&mut self, opened_on: usize) -> Result<bool> {
        self.skip_breaks();
        if *self.peek() == Token::End {
            return Err(AssembleError {
                line: opened_on,
                message: "this `{` is never closed".into(),
            });
        }
        Ok(!self.eat(&Token::Close))
    }

    /// Pairs of hexadecimal digits in braces.
    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        let (mut bytes, opened_on) = (Vec::new(), self.open()?);
        while self.continues(opened_on)? {
            let pairs = |word: &str| {
                word.as_bytes()
                    .chunks(2)
                    .map(|pair| hex(pair, 2))
                    .collect::<Option<Vec<_>>>()
            };
            let word = self
                .eat_with(pairs)
                .ok_or_else(|| self.expected("pairs of hexadecimal digits"))?;
            bytes.extend(word.into_iter().map(|byte| byte as u8));
        }
        Ok(bytes)
    }

    /// The position of the statement outside all braces that starts with `word`.
    pub fn find_statement(&self, word: &str) -> Option<usize> {
        let (mut depth, mut starts_statement) = (0, true);
        self.tokens.iter().position(|(token, _)| {
            let is_found = depth == 0 && starts_statement && *token == Token::Word(word);
            depth += i64::from(*token == Token::Open) - i64::from(*token == Token::Close);
            starts_statement = *token == Token::Break;
            is_found
        })
    }
}

/// A decimal number, or a hexadecimal one after `0x`.
pub fn integer<T: TryFrom<i64>>(word: &str) -> Option<T> {
    let number = word
        .strip_prefix("0x")
        .map_or_else(|| word.parse(), |digits| i64::from_str_radix(digits, 16));
    number.ok()?.try_into().ok()
}

/// The value of the first `count` bytes as hexadecimal digits.
fn hex(digits: &[u8], count: usize) -> Option<u16> {
    digits.get(..count)?.iter().try_fold(0, |value, &digit| {
        Some(value << 4 | char::from(digit).to_digit(16)? as u16)
    })
}

/// Reads up to the closing quote, and gives what follows it too.
fn unquote(mut rest: &str) -> std::result::Result<(Token<'_>, &str), &'static str> {
    let mut text = Vec::new();
    loop {
        let (plain, special) = rest.split_at(
            rest.find(['"', '\\'])
                .ok_or("this string is never closed")?,
        );
        text.extend_from_slice(&mutf8::encode(plain));
        let (bytes, length) = match special.as_bytes() {
            [b'"', ..] => return Ok((Token::Quoted(text), &special[1..])),
            [_, b'n', ..] => (vec![b'\n'], 2),
            [_, b'r', ..] => (vec![b'\r'], 2),
            [_, b't', ..] => (vec![b'\t'], 2),
            &[_, literal @ (b'"' | b'\\'), ..] => (vec![literal], 2),
            [_, b'x', digits @ ..] => (
                vec![hex(digits, 2).ok_or("`\\x` takes two hexadecimal digits")? as u8],
                4,
            ),
            [_, b'u', digits @ ..] => (
                mutf8::encode_units([hex(digits, 4).ok_or("`\\u` takes four hexadecimal digits")?]),
                6,
            ),
            _ => return Err("the escapes are \\n, \\r, \\t, \\\", \\\\, \\xHH and \\uHHHH"),
        };
        text.extend(bytes);
        rest = &special[length..];
    }
}

/// `text` as one token: bare if it cannot be mistaken, else quoted.
pub fn name(text: &[u8]) -> String {
    let starts_well = matches!(
        text,
        [
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'<' | b'(' | b'[',
            ..,
        ]
    );
    let is_plain = text
        .iter()
        .all(|&byte| byte.is_ascii_graphic() && !ends_word(byte.into()));
    match str::from_utf8(text) {
        Ok(word) if starts_well && is_plain && !words::is_reserved(word) => word.to_owned(),
        _ => quote(text),
    }
}

pub fn quote(text: &[u8]) -> String {
    let is_well_formed = mutf8::encode_units(mutf8::units(text)) == text;
    let units: Vec<u16> = if is_well_formed {
        mutf8::units(text).collect()
    } else {
        text.iter().map(|&byte| byte.into()).collect()
    };
    let mut quoted = String::from('"');
    for unit in units {
        // Writing to a `String` cannot fail.
        let _ = match char::from_u32(unit.into()) {
            Some('\n') => quoted.write_str("\\n"),
            Some('\r') => quoted.write_str("\\r"),
            Some('\t') => quoted.write_str("\\t"),
            Some(special @ ('"' | '\\')) => write!(quoted, "\\{special}"),
            Some(plain @ ' '..='~') => quoted.write_char(plain),
            _ if !is_well_formed => write!(quoted, "\\x{unit:02X}"),
            Some(letter) if letter.is_alphanumeric() => quoted.write_char(letter),
            _ => write!(quoted, "\\u{unit:04X}"),
        };
    }
    quoted + "\""
}
