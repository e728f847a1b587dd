//! The rules of the class file format (JVMS 4.8).

mod rules;

pub use rules::FormatRule;
use strum::VariantNames;

use super::{ErrorClass, Rule};
use crate::dialect::Dialect;
use crate::names::{Name, mutf8};

/// The JVM formats most of its messages in a buffer that holds this many bytes.
pub(crate) const MESSAGE_LIMIT: usize = 1023;

/// The first rule that a class file breaks, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{} (at byte {})", self.message(Dialect::NEWEST), self.offset())]
pub struct FormatFault(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    rule: FormatRule,
    offset: usize,
    class: Name,
    subjects: Vec<Subject>,
}

/// Something that a message mentions.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Number(u32),
    Flags(u16),
    Text(Name),
}

impl FormatFault {
    /// The name of every rule on which a JVM can agree with us, as [`Rule::rule`] gives it.
    pub const RULES: &[&str] = FormatRule::VARIANTS
        .split_at(FormatRule::TruncatedParameters as usize)
        .0;

    /// The one rule for which the JVM's message depends on the memory after the file.
    pub const RULE_WITH_ARBITRARY_MESSAGE: &str =
        FormatRule::VARIANTS[FormatRule::TruncatedParameters as usize];

    #[cold]
    pub(crate) fn new(
        rule: FormatRule,
        offset: usize,
        class: Name,
        subjects: Vec<Subject>,
    ) -> Self {
        Self(Box::new(Details {
            rule,
            offset,
            class,
            subjects,
        }))
    }

    #[cold]
    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset = offset;
        self
    }

    pub fn kind(&self) -> FormatRule {
        self.0.rule
    }

    /// The position in the file of the constant, member, attribute or row at fault.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The indices, names and flags that the message mentions. For [`FormatRule::WrongName`], the name in the file.
    pub fn subjects(&self) -> &[Subject] {
        &self.0.subjects
    }

    fn write_placeholder(&self, placeholder: &str, dialect: Dialect, message: &mut Vec<u8>) {
        let subject = placeholder
            .parse()
            .ok()
            .and_then(|position: usize| self.0.subjects.get(position));
        match subject {
            Some(Subject::Number(number)) => message.extend(number.to_string().bytes()),
            Some(Subject::Flags(flags)) => message.extend(format!("0x{flags:X}").bytes()),
            Some(Subject::Text(text)) => message.extend_from_slice(text),
            None if placeholder == "newest" => {
                message.extend(dialect.newest_class_version().to_string().bytes())
            }
            None => {
                if placeholder == "in file" {
                    message.extend(b"in class file ");
                }
                message.extend_from_slice(&self.0.class);
            }
        }
    }
}

impl Rule for FormatFault {
    fn rule(&self) -> &'static str {
        self.kind().into()
    }

    fn error_class(&self, _: Dialect) -> ErrorClass {
        self.kind().error_class()
    }

    fn message(&self, dialect: Dialect) -> String {
        let mut message = Vec::new();
        for (position, piece) in self.kind().wording(dialect).split(['{', '}']).enumerate() {
            if position % 2 == 0 {
                message.extend(piece.bytes());
            } else {
                self.write_placeholder(piece, dialect, &mut message);
            }
        }
        message.truncate(MESSAGE_LIMIT);
        mutf8::decode(&message).into_owned()
    }
}
