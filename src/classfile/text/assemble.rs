//! Assembling a class, its members and their attributes.

use super::assemble_code::Labels;
use super::tokens::{self, Token, Tokens};
use super::{AssembleError, FORMAT_VERSION, Result, words};
use crate::classfile::model::shape::{self, ANY, FlagsOf, MAX_DEPTH, Place, Shape};
use crate::classfile::model::{Attribute, Body, Class, Damage, Member, Value};
use crate::classfile::{AttributeKind, Section, Version, tag};

/// The class file that a text describes.
pub fn assemble(text: &str) -> Result<Vec<u8>> {
    let mut assembler = Assembler {
        tokens: Tokens::new(text)?,
        class: Class::default(),
        labels: Labels::default(),
        depth: 0,
        lowest_numbered: None,
        kept: Vec::new(),
        statements: Vec::new(),
    };
    assembler.format_version()?;
    let listing = assembler.listed_pool()?;
    loop {
        assembler.tokens.skip_breaks();
        match listing {
            _ if *assembler.tokens.peek() == Token::End => {
                return assembler.finish(listing.is_some());
            }
            Some((start, end)) if start == assembler.tokens.position => {
                assembler.tokens.position = end
            }
            _ => assembler.statement()?,
        }
        assembler.tokens.end_statement()?;
    }
}

pub(super) struct Assembler<'a> {
    pub tokens: Tokens<'a>,
    pub class: Class,
    pub labels: Labels<'a>,
    depth: usize,
    /// The lowest index that the text gives as a number, with its line.
    pub lowest_numbered: Option<(u16, usize)>,
    /// The constants of `constant` statements.
    kept: Vec<u16>,
    /// The statements met so far among those that a text has only one of.
    statements: Vec<&'a str>,
}

impl<'a> Assembler<'a> {
    fn format_version(&mut self) -> Result {
        self.tokens.skip_breaks();
        if self.tokens.eat_word("classproof") && self.tokens.number::<u32>()? != FORMAT_VERSION {
            return Err(self.tokens.error(format!(
                "only version {FORMAT_VERSION} of the text form is supported"
            )));
        }
        Ok(())
    }

    /// Reads the `pool` statement ahead of all others, and gives where it starts and ends.
    fn listed_pool(&mut self) -> Result<Option<(usize, usize)>> {
        let Some(start) = self.tokens.find_statement("pool") else {
            return Ok(None);
        };
        let resume = std::mem::replace(&mut self.tokens.position, start + 1);
        self.block(Self::pool_entry)?;
        Ok(Some((
            start,
            std::mem::replace(&mut self.tokens.position, resume),
        )))
    }

    fn finish(mut self, pool_is_listed: bool) -> Result<Vec<u8>> {
        let last = self
            .class
            .damage
            .as_ref()
            .map_or(Section::Attributes, |damage| damage.section);
        for (statement, section) in [("version", Section::Version), ("class", Section::Class)] {
            if last >= section && !self.statements.contains(&statement) {
                return Err(self
                    .tokens
                    .error(format!("there is no `{statement}` statement")));
            }
        }
        let has_part_past_damage = [
            (Section::Pool, self.class.pool.count() > 1),
            (Section::Class, self.statements.contains(&"class")),
            (Section::Fields, !self.class.fields.is_empty()),
            (Section::Methods, !self.class.methods.is_empty()),
            (Section::Attributes, !self.class.attributes.is_empty()),
        ];
        if let Some((section, _)) = has_part_past_damage
            .into_iter()
            .find(|&(section, has)| has && section > last)
        {
            return Err(self.tokens.error(format!(
                "`damage after {last}` leaves no place for the {section}"
            )));
        }
        let count = self.class.pool.count();
        if !pool_is_listed && count <= usize::from(u16::MAX) {
            if let Some((index, line)) = self
                .lowest_numbered
                .filter(|&(index, _)| usize::from(index) < count)
            {
                return Err(AssembleError {
                    line,
                    message: format!("#{index} has no meaning without a `pool` statement"),
                });
            }
            self.class.compact_pool(&self.kept);
        }
        self.class.write().map_err(|error| self.tokens.error(error))
    }

    /// Braces around statements or rows.
    pub fn block<T>(&mut self, mut each: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (mut items, opened_on) = (Vec::new(), self.tokens.open()?);
        while self.tokens.continues(opened_on)? {
            items.push(self.nested(&mut each)?);
            self.tokens.end_statement()?;
        }
        Ok(items)
    }

    /// Bounds the depth of recursion.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > 3 * MAX_DEPTH {
            return Err(self.tokens.error("this is nested too deeply"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn statement(&mut self) -> Result {
        let keyword = self.tokens.peek_word();
        let read: fn(&mut Self) -> Result = match keyword {
            "magic" => |this| this.tokens.number().map(|magic| this.class.magic = magic),
            "version" => Self::version,
            "class" => Self::declaration,
            "field" => |this| {
                this.member(FlagsOf::Field, Place::Elsewhere)
                    .map(|field| this.class.fields.push(field))
            },
            "method" => |this| {
                this.member(FlagsOf::Method, Place::Method)
                    .map(|method| this.class.methods.push(method))
            },
            "constant" => |this| this.constant(ANY).map(|index| this.kept.push(index)),
            "trailing" => |this| this.damage(Section::Attributes, 0),
            "damage" => Self::damaged_section,
            _ => {
                let attribute = self.attribute(
                    Place::Elsewhere,
                    "a statement such as `class`, `field` or `method`",
                )?;
                self.class.attributes.push(attribute);
                return Ok(());
            }
        };
        if matches!(keyword, "magic" | "version" | "class") {
            if self.statements.contains(&keyword) {
                return Err(self
                    .tokens
                    .error(format!("there is a `{keyword}` statement already")));
            }
            self.statements.push(keyword);
        }
        self.tokens.advance();
        read(self)
    }

    fn version(&mut self) -> Result {
        let version = self.tokens.eat_with(|word| {
            let (major, minor) = word.split_once('.').unwrap_or((word, "0"));
            Some(Version {
                major: major.parse().ok()?,
                minor: minor.parse().ok()?,
            })
        });
        self.class.version =
            version.ok_or_else(|| self.tokens.expected("a version such as `52` or `45.3`"))?;
        Ok(())
    }

    fn declaration(&mut self) -> Result {
        self.class.access = self.flags(FlagsOf::Class);
        self.class.this_class = self.constant(tag::CLASS)?;
        self.class.super_class = if self.tokens.eat_word("extends") {
            self.constant(tag::CLASS)?
        } else {
            self.class.pool.class(words::DEFAULT_SUPERCLASS)
        };
        if self.tokens.eat_word("implements") {
            while !self.tokens.at_statement_end() {
                let interface = self.constant(tag::CLASS)?;
                self.class.interfaces.push(interface);
            }
        }
        Ok(())
    }

    fn damaged_section(&mut self) -> Result {
        self.tokens.expect_word("after")?;
        let section = self.tokens.eat_with(|word| word.parse().ok());
        let section = section.ok_or_else(|| {
            self.tokens
                .expected("start, version, pool, class, fields, methods or attributes")
        })?;
        self.tokens.expect_word("missing")?;
        let missing = self.tokens.number()?;
        self.damage(section, missing)
    }

    fn damage(&mut self, section: Section, missing: u16) -> Result {
        if self.class.damage.is_some() {
            return Err(self
                .tokens
                .error("there is a `damage` or `trailing` statement already"));
        }
        self.class.damage = Some(Damage {
            section,
            missing,
            rest: self.tokens.bytes()?,
        });
        Ok(())
    }

    fn flags(&mut self, of: FlagsOf) -> u16 {
        let flag = |word: &str| {
            if word.starts_with("0x") {
                tokens::integer(word)
            } else {
                words::meaning(words::flags(of), word)
            }
        };
        std::iter::from_fn(|| self.tokens.eat_with(flag)).fold(0, |flags, flag| flags | flag)
    }

    fn member(&mut self, of: FlagsOf, place: Place) -> Result<Member> {
        let (access, name, descriptor) = (
            self.flags(of),
            self.constant(tag::UTF8)?,
            self.constant(tag::UTF8)?,
        );
        let attributes = if self.tokens.at_statement_end() {
            Vec::new()
        } else if place == Place::Method && *self.tokens.peek() != Token::Open {
            vec![Attribute {
                name: self.class.pool.utf8(AttributeKind::Code.name()),
                body: self.code()?,
            }]
        } else {
            self.attributes(place)?
        };
        Ok(Member {
            access,
            name,
            descriptor,
            attributes,
        })
    }

    fn attributes(&mut self, place: Place) -> Result<Vec<Attribute>> {
        let expected = if place == Place::Method {
            "an attribute, or `stack` and `locals` before the code"
        } else {
            "an attribute"
        };
        self.block(|this| this.attribute(place, expected))
    }

    pub fn attribute(&mut self, place: Place, expected: &str) -> Result<Attribute> {
        if !self.tokens.eat_word("attribute")
            && AttributeKind::named(self.tokens.peek_word().as_bytes()).is_none()
        {
            return Err(self.tokens.expected(expected));
        }
        let name = self.constant(tag::UTF8)?;
        if *self.tokens.peek_ahead(1) == Token::Open && self.tokens.eat_word("bytes") {
            return Ok(Attribute {
                name,
                body: Body::Raw(self.tokens.bytes()?),
            });
        }
        let kind = self
            .class
            .pool
            .view()
            .utf8(name)
            .and_then(AttributeKind::named);
        let body = match (kind, place) {
            (Some(AttributeKind::Code), Place::Method) => self.code()?,
            (Some(AttributeKind::StackMapTable), Place::Code) => Body::Frames,
            _ => {
                let shapes = kind.and_then(|kind| shape::of(kind, place));
                Body::Values(self.row(shapes.ok_or_else(|| {
                    self.tokens
                        .expected("`bytes {`, as this attribute has no other form here")
                })?)?)
            }
        };
        Ok(Attribute { name, body })
    }

    fn row(&mut self, shapes: &[Shape]) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for &shape in shapes {
            let value = self.value(shape)?;
            let following = shape
                .following(&value)
                .ok_or_else(|| self.tokens.error("no type annotation has this target"))?;
            values.push(value);
            values.append(&mut self.row(following)?);
        }
        Ok(values)
    }

    fn value(&mut self, shape: Shape) -> Result<Value> {
        Ok(match shape {
            Shape::Byte | Shape::Target => Value::Byte(self.tokens.number()?),
            Shape::Element => {
                let tag = self.tokens.eat_one_of(words::ELEMENTS);
                Value::Byte(tag.ok_or_else(|| {
                    self.tokens
                        .expected("a kind of value, such as `int`, `string` or `array`")
                })?)
            }
            Shape::Number => Value::Number(self.tokens.number()?),
            Shape::Flags(of) => Value::Number(self.flags(of)),
            Shape::Index(tag) => Value::Index(self.constant(tag)?),
            Shape::Offset => Value::Offset(self.label()?),
            Shape::Range => Value::Range(self.label()?, self.label()?),
            Shape::Rows(row) => Value::Rows(self.block(|this| this.row(row))?),
            Shape::FewRows(row) => Value::FewRows(self.block(|this| this.row(row))?),
            Shape::Attributes => Value::Attributes(self.attributes(Place::Elsewhere)?),
        })
    }
}
