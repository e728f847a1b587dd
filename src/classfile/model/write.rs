//! Writing the model as a class file.

use super::write_code::Layout;
use super::{Attribute, Body, Class, Label, Member, Value};
use crate::classfile::Section;

/// Why a model has no class file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WriteError {
    #[error("there are more {0} than a class file can count")]
    TooMany(&'static str),
    #[error("label {} is not defined", .0.0)]
    UndefinedLabel(Label),
    #[error("a branch or an offset is out of range")]
    OutOfRange,
    #[error("an instruction has two frames")]
    TwoFrames,
    #[error("a frame can chop or append one to three locals")]
    BadFrame,
}

/// A generator that made such a model has wasted its input.
#[cfg(feature = "harness")]
impl From<WriteError> for arbitrary::Error {
    fn from(_: WriteError) -> Self {
        Self::IncorrectFormat
    }
}

pub(super) type Result<T = ()> = std::result::Result<T, WriteError>;

#[derive(Default)]
pub(super) struct Writer {
    pub out: Vec<u8>,
}

impl Class {
    pub fn write(&self) -> Result<Vec<u8>> {
        let mut writer = Writer::default();
        let last = self
            .damage
            .as_ref()
            .map_or(Section::Attributes, |damage| damage.section);
        let sections = [
            Section::Version,
            Section::Pool,
            Section::Class,
            Section::Fields,
            Section::Methods,
            Section::Attributes,
        ];
        for section in sections.into_iter().take_while(|&section| section <= last) {
            let missing = match &self.damage {
                Some(damage) if section == last => damage.missing.into(),
                _ => 0,
            };
            writer.section(self, section, missing)?;
        }
        writer
            .out
            .extend(self.damage.iter().flat_map(|damage| &damage.rest));
        Ok(writer.out)
    }
}

impl Attribute {
    /// The bytes after the name and the length. An attribute of code that mentions labels has none on its own.
    pub fn write_body(&self) -> Result<Vec<u8>> {
        let mut writer = Writer::default();
        writer.body(&self.body, &Layout::default())?;
        Ok(writer.out)
    }
}

impl Writer {
    pub fn u16(&mut self, number: u16) {
        self.out.extend(number.to_be_bytes());
    }

    pub fn count(&mut self, count: usize, what: &'static str) -> Result {
        u16::try_from(count)
            .map(|count| self.u16(count))
            .map_err(|_| WriteError::TooMany(what))
    }

    /// Writes what `body` does, after its length in four bytes.
    pub fn sized(&mut self, body: impl FnOnce(&mut Self) -> Result) -> Result {
        self.out.extend([0; 4]);
        let start = self.out.len();
        body(self)?;
        let length =
            u32::try_from(self.out.len() - start).map_err(|_| WriteError::TooMany("bytes"))?;
        self.out[start - 4..start].copy_from_slice(&length.to_be_bytes());
        Ok(())
    }

    fn section(&mut self, class: &Class, section: Section, missing: usize) -> Result {
        match section {
            Section::Start => {}
            Section::Version => {
                self.out.extend(class.magic.to_be_bytes());
                self.u16(class.version.minor);
                self.u16(class.version.major);
            }
            Section::Pool => {
                self.count(class.pool.count() + missing, "constants")?;
                class
                    .pool
                    .iter()
                    .for_each(|(_, constant)| constant.encode(&mut self.out));
            }
            Section::Class => {
                [class.access, class.this_class, class.super_class]
                    .into_iter()
                    .for_each(|number| self.u16(number));
                self.count(class.interfaces.len() + missing, "interfaces")?;
                class.interfaces.iter().for_each(|&index| self.u16(index));
            }
            Section::Fields => self.members(&class.fields, missing)?,
            Section::Methods => self.members(&class.methods, missing)?,
            Section::Attributes => {
                self.attributes(&class.attributes, missing, &Layout::default())?
            }
        }
        Ok(())
    }

    fn members(&mut self, members: &[Member], missing: usize) -> Result {
        self.count(members.len() + missing, "members")?;
        members.iter().try_for_each(|member| {
            [member.access, member.name, member.descriptor]
                .into_iter()
                .for_each(|number| self.u16(number));
            self.attributes(&member.attributes, 0, &Layout::default())
        })
    }

    pub fn attributes(
        &mut self,
        attributes: &[Attribute],
        missing: usize,
        layout: &Layout<'_>,
    ) -> Result {
        self.count(attributes.len() + missing, "attributes")?;
        attributes.iter().try_for_each(|attribute| {
            self.u16(attribute.name);
            self.sized(|writer| writer.body(&attribute.body, layout))
        })
    }

    fn body(&mut self, body: &Body, layout: &Layout<'_>) -> Result {
        match body {
            Body::Raw(bytes) => {
                self.out.extend_from_slice(bytes);
                Ok(())
            }
            Body::Code(code) => self.code(code),
            Body::Frames => self.frames(layout),
            Body::Values(values) => self.values(values, layout),
        }
    }

    fn values(&mut self, values: &[Value], layout: &Layout<'_>) -> Result {
        for value in values {
            match value {
                &Value::Byte(byte) => self.out.push(byte),
                &(Value::Number(number) | Value::Index(number)) => self.u16(number),
                &Value::Offset(label) => self.offset(layout.offset(label)?)?,
                &Value::Range(start, end) => {
                    self.offset(layout.offset(start)?)?;
                    self.offset(layout.offset(end)? - layout.offset(start)?)?;
                }
                Value::Rows(rows) | Value::FewRows(rows) => {
                    if matches!(value, Value::Rows(_)) {
                        self.count(rows.len(), "rows")?;
                    } else {
                        self.out.push(
                            rows.len()
                                .try_into()
                                .map_err(|_| WriteError::TooMany("rows"))?,
                        );
                    }
                    rows.iter().try_for_each(|row| self.values(row, layout))?;
                }
                Value::Attributes(attributes) => self.attributes(attributes, 0, layout)?,
            }
        }
        Ok(())
    }

    pub fn offset(&mut self, offset: i64) -> Result {
        u16::try_from(offset)
            .map(|offset| self.u16(offset))
            .map_err(|_| WriteError::OutOfRange)
    }
}
