//! The constant pool (JVMS 4.4), which the JVM checks in three passes: its layout, its indices, and the strings that
//! they lead to.

use super::Section;
use super::groups::Groups;
use super::names::plain_roles;
use super::walk::{Mode, Result, Walk, require};
use crate::classfile::tag::*;
use crate::classfile::{Padded, PoolEntry};
use crate::fault::FormatRule::{self, *};

/// By a constant's tag, the tags that its two operands may lead to, as bits. All are set for one that is no index.
const OPERAND_TAGS: [[u32; 2]; PACKAGE as usize] = {
    let mut table = [[u32::MAX; 2]; PACKAGE as usize];
    let mut tag = 0;
    while tag < PACKAGE {
        table[tag as usize] = match tag {
            CLASS | STRING | METHOD_TYPE => [1 << UTF8, u32::MAX],
            FIELD | METHOD | INTERFACE_METHOD => [1 << CLASS, 1 << NAME_AND_TYPE],
            NAME_AND_TYPE => [1 << UTF8, 1 << UTF8],
            DYNAMIC | INVOKE_DYNAMIC => [u32::MAX, 1 << NAME_AND_TYPE],
            _ => [u32::MAX; 2],
        };
        tag += 1;
    }
    table
};

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn entry(&self, index: u16) -> &PoolEntry {
        self.file
            .pool_entries
            .get(usize::from(index))
            .unwrap_or(&PoolEntry::NONE)
    }

    #[inline]
    pub(super) fn is(&self, index: u16, tag: u8) -> bool {
        self.entry(index).tag == tag
    }

    /// The string at `index`; empty if there is none.
    #[inline]
    pub(super) fn text(&self, index: u16) -> &'a [u8] {
        self.padded(index).text()
    }

    #[inline]
    pub(super) fn padded(&self, index: u16) -> Padded<'a> {
        self.entry(index).string_in(self.bytes).unwrap_or_default()
    }

    /// The name of the class constant at `index`.
    #[inline]
    pub(super) fn class_name(&self, index: u16) -> &'a [u8] {
        self.text(self.entry(index).first)
    }

    pub(super) fn constants(&mut self) -> Result {
        self.begin_item();
        self.need(3)?;
        let count = self.u16()?;
        require!(self, count > 0, EmptyPool, count);
        // A short file that claims a large pool gets no large table.
        let capacity = usize::from(count).min(self.bytes.len());
        let (mut entries, mut groups) = (Vec::with_capacity(capacity + 1), Groups::new(capacity));
        entries.push(PoolEntry::NONE);
        let outcome = self.read_entries(count, &mut entries, &mut groups);
        self.reached(Section::Pool, count - entries.len() as u16);
        self.file.pool_entries = entries;
        outcome?;
        if self.is_strict() && self.module_tag.is_none() && self.check_groups(&groups).is_err() {
            // The fault that counts is the first in the JVM's order.
            self.check_each(Self::check_indices)?;
            self.check_each(Self::check_strings)?;
        }
        Ok(())
    }

    /// Reads constants until there are `count` entries, or one is not laid out as it should be.
    #[inline(never)]
    fn read_entries(
        &mut self,
        count: u16,
        entries: &mut Vec<PoolEntry>,
        groups: &mut Groups,
    ) -> Result {
        let mut add_to_group = groups.filler();
        while entries.len() < usize::from(count) {
            self.begin_item();
            let (index, rest) = (entries.len() as u16, self.input.rest());
            require!(self, !rest.is_empty(), Truncated);
            let mut entry = PoolEntry::at(self.bytes, self.input.position);
            let length = match entry.tag {
                UTF8 => 3 + usize::from(entry.first),
                CLASS | STRING => 3,
                INTEGER | FLOAT | FIELD..=NAME_AND_TYPE => 5,
                LONG | DOUBLE => {
                    require!(self, index < count - 1, WideConstantInLastSlot, index);
                    9
                }
                _ => self.admit_later_constant(entry)?,
            };
            // HotSpot makes sure of a byte more than each constant has, the next tag, before it goes on.
            require!(self, rest.len() > length, Truncated);
            if entry.tag != UTF8 {
                add_to_group(entry.tag, index);
            } else if self.is_strict() {
                let text = Padded {
                    rest: &rest[3..],
                    length: entry.first.into(),
                };
                let syntax = self.syntax();
                require!(
                    self,
                    text.is_plain_ascii() || syntax.is_modified_utf8(text.text()),
                    MalformedUtf8
                );
                entry.proven = plain_roles(syntax, text);
            }
            entries.push(entry);
            if matches!(entry.tag, LONG | DOUBLE) {
                entries.push(PoolEntry::NONE);
            }
            self.input.position += length;
        }
        Ok(())
    }

    /// Gives the length of a constant of a kind that old versions lack, if this version has it.
    #[inline(never)]
    fn admit_later_constant(&mut self, entry: PoolEntry) -> Result<usize> {
        let tag = entry.tag;
        let allows = |major| self.mode == Mode::Lenient || self.major() >= major;
        let (length, since) = match tag {
            METHOD_HANDLE => (4, 51),
            METHOD_TYPE => (3, 51),
            INVOKE_DYNAMIC => (5, 51),
            DYNAMIC if self.dialect.knows_dynamic_constants() => (5, 55),
            MODULE | PACKAGE if allows(53) => (3, 0),
            _ => return Err(self.fault(UnknownTag, &[u16::from(tag).into()])),
        };
        require!(self, allows(since), TagTooNew, u16::from(tag));
        match tag {
            DYNAMIC | INVOKE_DYNAMIC => {
                self.bootstraps_needed = self.bootstraps_needed.max(u32::from(entry.first) + 1)
            }
            MODULE | PACKAGE => self.module_tag = self.module_tag.or(Some(tag)),
            _ => {}
        }
        Ok(length)
    }

    /// Makes every check, in an order in which the processor can foresee the branches on the tags.
    #[inline(never)]
    fn check_groups(&mut self, groups: &Groups) -> Result {
        self.check_group::<CLASS>(groups)?;
        self.check_group::<NAME_AND_TYPE>(groups)?;
        self.check_group::<FIELD>(groups)?;
        self.check_group::<METHOD>(groups)?;
        self.check_group::<STRING>(groups)?;
        groups
            .of(DYNAMIC)
            .iter()
            .try_for_each(|&index| self.check_entry(index, *self.entry(index)))
    }

    #[inline(always)]
    fn check_group<const TAG: u8>(&mut self, groups: &Groups) -> Result {
        groups.of(TAG).iter().try_for_each(|&index| {
            self.check_entry(
                index,
                PoolEntry {
                    tag: TAG,
                    ..*self.entry(index)
                },
            )
        })
    }

    #[inline(always)]
    fn check_entry(&mut self, index: u16, entry: PoolEntry) -> Result {
        self.check_indices(index, entry)?;
        self.check_strings(index, entry)
    }

    #[cold]
    fn check_each(&mut self, check: fn(&mut Self, u16, PoolEntry) -> Result) -> Result {
        (0..self.file.pool_entries.len() as u16).try_for_each(|index| {
            let entry = *self.entry(index);
            check(self, index, entry).map_err(|fault| fault.at(entry.position as usize))
        })
    }

    #[inline(always)]
    fn check_indices(
        &mut self,
        index: u16,
        PoolEntry {
            tag, first, second, ..
        }: PoolEntry,
    ) -> Result {
        if tag == METHOD_HANDLE {
            return self.check_handle_kind(index, first as u8, second);
        }
        for (operand, allowed) in [first, second]
            .into_iter()
            .zip(OPERAND_TAGS[usize::from(tag)])
        {
            require!(
                self,
                allowed >> self.entry(operand).tag & 1 != 0,
                BadIndexInConstant,
                operand
            );
        }
        Ok(())
    }

    fn check_handle_kind(&self, index: u16, kind: u8, reference: u16) -> Result {
        require!(
            self,
            self.is_in_pool(reference),
            BadIndexInConstant,
            reference
        );
        let found = self.entry(reference).tag;
        let (fits, rule) = match kind {
            REF_GET_FIELD..=REF_PUT_STATIC => (found == FIELD, HandleNeedsField),
            REF_INVOKE_VIRTUAL | REF_NEW_INVOKE_SPECIAL => (found == METHOD, HandleNeedsMethod),
            REF_INVOKE_STATIC | REF_INVOKE_SPECIAL => (
                found == METHOD || (found == INTERFACE_METHOD && self.major() >= 52),
                HandleNeedsMethod,
            ),
            REF_INVOKE_INTERFACE => (found == INTERFACE_METHOD, HandleNeedsInterfaceMethod),
            _ => return Err(self.fault(BadHandleKind, &[index.into()])),
        };
        require!(self, fits, rule, reference);
        Ok(())
    }

    pub(super) fn is_in_pool(&self, index: u16) -> bool {
        (1..self.file.pool_entries.len()).contains(&usize::from(index))
    }

    #[inline(always)]
    fn check_strings(
        &mut self,
        _: u16,
        PoolEntry {
            tag, first, second, ..
        }: PoolEntry,
    ) -> Result {
        match tag {
            CLASS => self.check_class_name(first),
            NAME_AND_TYPE => self.check_name_and_type(first, second),
            METHOD_TYPE => self.check_method_descriptor(None, first).map(drop),
            METHOD_HANDLE => self.check_handle_name(first as u8, second),
            FIELD..=INTERFACE_METHOD | DYNAMIC | INVOKE_DYNAMIC => {
                let PoolEntry {
                    first: name,
                    second: descriptor,
                    ..
                } = *self.entry(second);
                self.check_reference(tag, name, descriptor)
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn check_name_and_type(&mut self, name: u16, descriptor: u16) -> Result {
        let checks_name = !self.dialect.checks_names_at_references();
        if !checks_name && self.major() < 51 {
            return Ok(());
        }
        require!(
            self,
            self.entry(descriptor).first > 0,
            EmptyNameOrDescriptor,
            descriptor
        );
        require!(
            self,
            self.entry(name).first > 0 || !checks_name,
            EmptyNameOrDescriptor,
            name
        );
        if self.entry(descriptor).lead != b'(' {
            if checks_name {
                self.check_field_name(name)?;
            }
            return self.check_field_descriptor(name, descriptor);
        }
        if checks_name {
            self.check_method_name(name)?;
        }
        if self.dialect.checks_initializer_in_name_and_type() {
            self.check_descriptor_for_method(name, descriptor).map(drop)
        } else {
            self.check_method_descriptor(Some(name), descriptor)
                .map(drop)
        }
    }

    /// Checks that a member reference or a dynamic constant has a name and a descriptor of its own sort.
    #[inline(always)]
    fn check_reference(&mut self, tag: u8, name: u16, descriptor: u16) -> Result {
        let rule: FormatRule = match tag {
            FIELD => IllegalFieldDescriptor,
            DYNAMIC => IllegalDynamicDescriptor,
            _ => IllegalMethodDescriptor,
        };
        let is_method = rule == IllegalMethodDescriptor;
        if self.dialect.checks_names_at_references() {
            self.check_referenced_member(is_method, name, descriptor)?;
        }
        let PoolEntry {
            first: length,
            lead,
            ..
        } = *self.entry(descriptor);
        let is_blank = length == 0 && self.dialect.refuses_empty_descriptor_at_reference();
        require!(
            self,
            !is_blank && (lead == b'(') == is_method,
            rule,
            self.text(name),
            self.text(descriptor)
        );
        if tag == METHOD && self.entry(name).lead == b'<' {
            let (name_text, descriptor_text) = (self.text(name), self.text(descriptor));
            require!(self, name_text == b"<init>", MisplacedInitializerName, name);
            let may_return_value = self.dialect.checks_initializer_in_name_and_type();
            require!(
                self,
                may_return_value || descriptor_text.ends_with(b"V"),
                rule,
                name_text,
                descriptor_text
            );
        }
        Ok(())
    }

    fn check_referenced_member(&mut self, is_method: bool, name: u16, descriptor: u16) -> Result {
        let checked_in_name_and_type = self.major() >= 51;
        if is_method {
            self.check_method_name(name)?;
            if !checked_in_name_and_type {
                self.check_descriptor_for_method(name, descriptor)?;
            }
        } else {
            self.check_field_name(name)?;
            if !checked_in_name_and_type {
                self.check_field_descriptor(name, descriptor)?;
            }
        }
        Ok(())
    }

    fn check_handle_name(&self, kind: u8, reference: u16) -> Result {
        let name = self.entry(self.entry(reference).second).first;
        let is_constructor = self.text(name) == b"<init>";
        match kind {
            REF_NEW_INVOKE_SPECIAL => {
                require!(self, is_constructor, HandleNeedsConstructor, name);
            }
            REF_INVOKE_VIRTUAL | REF_INVOKE_STATIC | REF_INVOKE_SPECIAL => {
                require!(self, !is_constructor, MisplacedInitializerName, name);
            }
            _ => {}
        }
        Ok(())
    }
}
