//! Printing a class, its members and their attributes.

use std::fmt::{Display, Write};

use hashbrown::HashSet;

use super::{FORMAT_VERSION, words};
use crate::classfile::model::shape::{self, ANY, FlagsOf, Place, Shape};
use crate::classfile::model::{Attribute, Body, Class, Damage, Member, Value};
use crate::classfile::{AttributeKind, Constant, MAGIC, Pool, Section, tag};

/// Lists of short things go on to a new line after this many columns.
const WRAP_COLUMN: usize = 96;

/// A longer string is printed once, in the pool, so that thousands of uses cannot make gigabytes of a small file.
const LONGEST_SPELLED: usize = 1024;

/// The text form of any bytes, which assembles back to exactly those.
pub fn print(bytes: &[u8]) -> String {
    let class = Class::read(bytes);
    let mut printer = Printer::new(&class);
    printer.class(&class);

    let mut compacted = class.clone();
    let unused = compacted.unused_constants();
    compacted.compact_pool(&unused);
    // The assembler builds the same pool by itself if it is in the order of use and nothing is named by its number.
    let (before_constants, is_in_order) = (
        printer.out.len(),
        compacted.write().is_ok_and(|same| same == bytes),
    );
    if is_in_order {
        for index in unused {
            printer.line("constant");
            printer.typed_constant(index, ANY);
        }
    }
    if !is_in_order || printer.has_numbered_constant {
        printer.out.truncate(before_constants);
        printer.pool_listing(&class);
    }
    printer.out + "\n"
}

pub(super) struct Printer<'a> {
    out: String,
    depth: usize,
    pub pool: Pool<'a>,
    /// The indices that are printed as their constants. Of equal ones, the assembler finds only the first.
    pub findable: HashSet<u16>,
    pub has_numbered_constant: bool,
}

impl<'a> Printer<'a> {
    fn new(class: &'a Class) -> Self {
        let mut seen = HashSet::new();
        let is_short =
            |constant| !matches!(constant, Constant::Utf8(text) if text.len() > LONGEST_SPELLED);
        let findable = class
            .pool
            .iter()
            .filter(|&(_, constant)| is_short(constant) && seen.insert(constant));
        let findable = findable.map(|(index, _)| index).collect();
        let out = format!("classproof {FORMAT_VERSION}");
        Self {
            out,
            depth: 0,
            pool: class.pool.view(),
            findable,
            has_numbered_constant: false,
        }
    }

    /// Starts a line with `text`, which is outdented by `outdent` columns.
    pub fn outdented_line(&mut self, outdent: usize, text: impl Display) {
        let _ = write!(
            self.out,
            "\n{:indent$}{text}",
            "",
            indent = 4 * self.depth - outdent
        );
    }

    pub fn line(&mut self, text: impl Display) {
        self.outdented_line(0, text);
    }

    pub fn word(&mut self, word: impl Display) {
        let _ = write!(
            self.out,
            "{}{word}",
            if self.out.ends_with([' ', '\n']) {
                ""
            } else {
                " "
            }
        );
    }

    fn paragraph(&mut self) {
        self.out.push('\n');
    }

    /// Braces around lines of their own.
    pub fn block(&mut self, lines: impl FnOnce(&mut Self)) {
        self.word('{');
        self.depth += 1;
        lines(self);
        self.depth -= 1;
        self.line('}');
    }

    /// Braces around items that share a line while they fit.
    pub fn list<T>(&mut self, items: &[T], separator: &str, mut each: impl FnMut(&mut Self, &T)) {
        self.word('{');
        self.depth += 1;
        for (position, item) in items.iter().enumerate() {
            if position > 0 {
                self.out.push_str(separator);
                if self.out.len() - self.out.rfind('\n').unwrap_or(0) > WRAP_COLUMN {
                    self.line("");
                }
            }
            each(self, item);
        }
        self.depth -= 1;
        self.word('}');
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.list(bytes, "", |printer, byte| {
            printer.word(format_args!("{byte:02X}"))
        });
    }

    fn flags(&mut self, of: FlagsOf, mut flags: u16) {
        for &(word, flag) in words::flags(of) {
            if flags & flag != 0 {
                self.word(word);
                flags &= !flag;
            }
        }
        if flags != 0 {
            self.word(format_args!("0x{flags:04X}"));
        }
    }

    fn class(&mut self, class: &Class) {
        let has = |section| {
            class
                .damage
                .as_ref()
                .is_none_or(|damage| damage.section >= section)
        };
        if class.magic != MAGIC {
            self.line(format_args!("magic 0x{:08X}", class.magic));
        }
        match class.version.minor {
            _ if !has(Section::Version) => {}
            0 => self.line(format_args!("version {}", class.version.major)),
            minor => self.line(format_args!("version {}.{minor}", class.version.major)),
        }
        if has(Section::Class) {
            self.declaration(class);
        }
        class
            .fields
            .iter()
            .for_each(|field| self.member("field", FlagsOf::Field, field));
        for method in &class.methods {
            if class.methods.len() > 2 {
                self.paragraph();
            }
            self.member("method", FlagsOf::Method, method);
        }
        if class.methods.len() > 2 && !class.attributes.is_empty() {
            self.paragraph();
        }
        self.attribute_lines(&class.attributes, Place::Elsewhere);
        if let Some(damage) = &class.damage {
            self.damage(damage);
        }
    }

    fn declaration(&mut self, class: &Class) {
        self.line("class");
        self.flags(FlagsOf::Class, class.access);
        self.constant(class.this_class, tag::CLASS);
        let is_implied = self.pool.class_name(class.super_class) == Some(words::DEFAULT_SUPERCLASS)
            && self.is_wholly_findable(class.super_class);
        if !is_implied {
            self.word("extends");
            self.constant(class.super_class, tag::CLASS);
        }
        if !class.interfaces.is_empty() {
            self.word("implements");
            class
                .interfaces
                .iter()
                .for_each(|&interface| self.constant(interface, tag::CLASS));
        }
    }

    fn member(&mut self, keyword: &str, of: FlagsOf, member: &Member) {
        self.line(keyword);
        self.flags(of, member.access);
        self.constant(member.name, tag::UTF8);
        self.constant(member.descriptor, tag::UTF8);
        match member.attributes.as_slice() {
            [] => {}
            [
                Attribute {
                    name,
                    body: Body::Code(code),
                },
            ] if self.findable.contains(name) => self.code(code),
            attributes if of == FlagsOf::Field && attributes.len() == 1 => {
                self.attribute_list(attributes)
            }
            attributes => {
                self.block(|printer| printer.attribute_lines(attributes, Place::Elsewhere))
            }
        }
    }

    fn damage(&mut self, damage: &Damage) {
        if (damage.section, damage.missing) == (Section::Attributes, 0) {
            self.line("trailing");
        } else {
            self.line(format_args!(
                "damage after {} missing {}",
                damage.section, damage.missing
            ));
        }
        self.bytes(&damage.rest);
    }

    fn pool_listing(&mut self, class: &Class) {
        self.paragraph();
        self.line("pool");
        self.block(|printer| {
            class
                .pool
                .iter()
                .for_each(|(index, constant)| printer.pool_entry(index, constant))
        });
    }

    pub fn attribute_lines(&mut self, attributes: &[Attribute], place: Place) {
        for attribute in attributes {
            self.line("");
            self.attribute(attribute, place, true);
        }
    }

    fn attribute_list(&mut self, attributes: &[Attribute]) {
        self.list(attributes, ",", |printer, attribute| {
            printer.attribute(attribute, Place::Elsewhere, false)
        });
    }

    fn attribute(&mut self, attribute: &Attribute, place: Place, is_outermost: bool) {
        let kind = self
            .pool
            .utf8(attribute.name)
            .and_then(AttributeKind::named);
        if kind.is_none() || !self.findable.contains(&attribute.name) {
            self.word("attribute");
        }
        self.constant(attribute.name, tag::UTF8);
        match &attribute.body {
            Body::Raw(bytes) => {
                self.word("bytes");
                self.bytes(bytes);
            }
            Body::Code(code) => self.code(code),
            Body::Frames => {}
            Body::Values(values) => {
                let shapes = kind
                    .and_then(|kind| shape::of(kind, place))
                    .unwrap_or_default();
                self.values(
                    shapes,
                    &mut values.iter(),
                    is_outermost && kind != Some(AttributeKind::LineNumberTable),
                );
            }
        }
    }

    /// With `spreads`, tables of several rows get a line for each.
    fn values(
        &mut self,
        shapes: &[Shape],
        values: &mut std::slice::Iter<'_, Value>,
        spreads: bool,
    ) {
        for &shape in shapes {
            let Some(value) = values.next() else { return };
            match (shape, value) {
                (Shape::Element, &Value::Byte(tag)) => {
                    self.word(words::word_for(words::ELEMENTS, tag).unwrap_or(""))
                }
                (Shape::Flags(of), &Value::Number(flags)) => self.flags(of, flags),
                (Shape::Index(tag), &Value::Index(index)) => self.constant(index, tag),
                (
                    Shape::Rows(row) | Shape::FewRows(row),
                    Value::Rows(rows) | Value::FewRows(rows),
                ) => {
                    self.rows(row, rows, spreads);
                }
                (_, Value::Byte(number)) => self.word(number),
                (_, Value::Number(number)) => self.word(number),
                (_, &Value::Offset(label)) => self.label(label),
                (_, &Value::Range(start, end)) => {
                    [start, end].into_iter().for_each(|label| self.label(label))
                }
                (_, Value::Attributes(attributes)) => self.attribute_list(attributes),
                (_, Value::Index(_) | Value::Rows(_) | Value::FewRows(_)) => {
                    unreachable!("these values were read by these shapes")
                }
            }
            self.values(shape.following(value).unwrap_or_default(), values, false);
        }
    }

    fn rows(&mut self, shapes: &[Shape], rows: &[Vec<Value>], spreads: bool) {
        if spreads && rows.len() > 1 && shapes.len() > 1 {
            self.block(|printer| {
                for row in rows {
                    printer.line("");
                    printer.values(shapes, &mut row.iter(), false);
                }
            });
        } else {
            self.list(rows, ",", |printer, row| {
                printer.values(shapes, &mut row.iter(), false)
            });
        }
    }
}
