//! Fields and methods (JVMS 4.5, 4.6).

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::Section;
use super::attributes::{Header, Holder, Seen};
use super::walk::{Mode, Result, Walk, first_repeated, require};
use crate::classfile::{AttributeKind, Member, tag};
use crate::fault::FormatRule::{self, *};
use crate::names::Access;

/// The flags, the name, the descriptor and the count of attributes.
const HEADER_LENGTH: usize = 8;
const MAX_ARGUMENT_SLOTS: u16 = 255;

impl Walk<'_> {
    pub(super) fn fields(&mut self) -> Result {
        let mut fields = Vec::new();
        let outcome = self.members(Section::Fields, &mut fields, Self::field, DuplicateField);
        self.file.fields = fields;
        outcome
    }

    pub(super) fn methods(&mut self) -> Result {
        let mut methods = Vec::new();
        let outcome = self.members(
            Section::Methods,
            &mut methods,
            Self::method,
            DuplicateMethod,
        );
        self.file.methods = methods;
        outcome
    }

    fn members(
        &mut self,
        section: Section,
        members: &mut Vec<Member>,
        read_rest: impl Fn(&mut Self, &mut Member) -> Result,
        duplicate: FormatRule,
    ) -> Result {
        self.begin_item();
        let count = self.u16()?;
        self.reached(section, count);
        members.reserve_exact(usize::from(count).min(self.input.rest().len() / HEADER_LENGTH));
        for missing in (0..count).rev() {
            self.begin_item();
            self.need(HEADER_LENGTH)?;
            let [access, name, descriptor] = self.shorts()?;
            let mut member = Member {
                access: Access(access),
                name,
                descriptor,
                ..Member::default()
            };
            if self.mode == Mode::Lenient {
                member.attributes = self.attributes(Truncated, Self::skip_body)?;
            } else {
                read_rest(self, &mut member)?;
            }
            members.push(member);
            self.reached(section, missing);
        }
        let identities = members
            .iter()
            .map(|member| (self.text(member.name), self.text(member.descriptor)));
        if self.is_strict()
            && members.len() > 1
            && self.may_repeat(members)
            && let Some((position, (name, descriptor))) = first_repeated(identities)
        {
            self.item = members[position].attributes.start as usize - HEADER_LENGTH;
            let dotted: Vec<_> = descriptor
                .iter()
                .map(|&byte| if byte == b'/' { b'.' } else { byte })
                .collect();
            return Err(self.fault(duplicate, &[name.into(), dotted.as_slice().into()]));
        }
        Ok(())
    }

    /// False if the members differ in their lengths or at their ends, which is far cheaper to tell.
    fn may_repeat(&self, members: &[Member]) -> bool {
        const BITS: usize = 4096;
        let (mut keys, mut seen) = (Vec::with_capacity(members.len()), [0_u64; BITS / 64]);
        members.len() > BITS / 4
            || members.iter().any(|member| {
                let key = FixedState::default()
                    .hash_one((self.outline(member.name), self.outline(member.descriptor)))
                    as u32;
                let (word, bit) = (&mut seen[key as usize % BITS / 64], 1 << (key % 64));
                let is_repeated =
                    std::mem::replace(word, *word | bit) & bit != 0 && keys.contains(&key);
                keys.push(key);
                is_repeated
            })
    }

    /// The length of the string at `index`, mixed with its first and last bytes.
    #[inline]
    fn outline(&self, index: u16) -> u64 {
        let (start, length) = (
            self.entry(index).text_start(),
            usize::from(self.entry(index).first),
        );
        // The file's header and the constant's come before it, so there are always eight bytes.
        let word = |end: usize| {
            self.bytes[..start + end]
                .last_chunk()
                .map_or(0, |&word| u64::from_le_bytes(word))
        };
        let foreign_bits = 8 * (8 - length.clamp(1, 8));
        ((word(length.min(8)) >> foreign_bits).rotate_left(29) ^ word(length) >> foreign_bits)
            .wrapping_add(length as u64)
    }

    fn field(&mut self, field: &mut Member) -> Result {
        field.access = self.field_flags(field.access.0)?;
        if self.is_strict() {
            self.check_variable(
                field.name,
                field.descriptor,
                [BadFieldName, BadFieldDescriptor],
            )?;
        }
        let mut seen = Seen::default();
        field.attributes = self.attributes(BadFieldAttributeName, |walk, header| {
            if header.kind != Some(AttributeKind::ConstantValue) || !field.access.is_static() {
                return walk.shared_attribute(Holder::Field, header, &mut seen);
            }
            require!(walk, field.constant_value == 0, RepeatedConstantValue);
            require!(walk, header.length == 2, ConstantValueLength, header.length);
            field.constant_value = walk.u16()?;
            if walk.is_strict() {
                walk.check_constant_value(field)
            } else {
                Ok(())
            }
        })?;
        Ok(())
    }

    /// Checks the name and the descriptor of a field or a record component.
    pub(super) fn check_variable(
        &mut self,
        name: u16,
        descriptor: u16,
        rules: [FormatRule; 2],
    ) -> Result {
        let [bad_name, bad_descriptor] = rules;
        require!(self, self.is(name, tag::UTF8), bad_name, name);
        self.check_field_name(name)?;
        require!(
            self,
            self.is(descriptor, tag::UTF8),
            bad_descriptor,
            descriptor
        );
        self.check_field_descriptor(name, descriptor)
    }

    fn check_constant_value(&self, field: &Member) -> Result {
        let index = field.constant_value;
        require!(self, self.is_in_pool(index), BadConstantValue, index);
        let (tag, rule) = match self.text(field.descriptor) {
            b"J" => (Some(tag::LONG), ConstantValueOfOtherType),
            b"F" => (Some(tag::FLOAT), ConstantValueOfOtherType),
            b"D" => (Some(tag::DOUBLE), ConstantValueOfOtherType),
            b"Ljava/lang/String;" => (Some(tag::STRING), ConstantValueOfObject),
            [b'L', ..] => (None, ConstantValueOfObject),
            [b'[', ..] => (None, ConstantValueOfArray),
            _ => (Some(tag::INTEGER), ConstantValueOfOtherType),
        };
        require!(
            self,
            tag.is_some_and(|tag| self.is(index, tag)),
            rule,
            index
        );
        Ok(())
    }

    fn method(&mut self, method: &mut Member) -> Result {
        let start = self.item;
        let argument_slots = self.method_header(method)?;
        let has_no_body = method.access.is_native() || method.access.is_abstract();
        let mut seen = Seen::default();
        method.attributes =
            self.attributes(BadMethodAttributeName, |walk, header| match header.kind {
                Some(kind @ AttributeKind::Code) => {
                    require!(walk, !has_no_body, UnexpectedCode);
                    walk.once(&mut seen, kind)?;
                    method.code = Some(walk.code(header.length, argument_slots)?);
                    Ok(())
                }
                Some(kind @ AttributeKind::Exceptions) if walk.is_strict() => {
                    walk.once(&mut seen, kind)?;
                    let classes = walk.class_list(BadThrownClass)?;
                    require!(walk, header.length == 2 + classes.length, ExceptionsLength);
                    Ok(())
                }
                Some(kind @ AttributeKind::MethodParameters) if walk.is_strict() => {
                    walk.once(&mut seen, kind)?;
                    walk.method_parameters(header)
                }
                _ => walk.shared_attribute(Holder::Method, header, &mut seen),
            })?;
        self.item = start;
        require!(self, has_no_body || method.code.is_some(), MissingCode);
        self.match_variables()
    }

    /// Gives the number of local variables that the arguments fill, if that is to be checked.
    fn method_header(&mut self, method: &mut Member) -> Result<u16> {
        let name = self.text(method.name);
        if !self.is_strict() {
            method.access = self.method_flags(method.access.0, name)?;
            return Ok(0);
        }
        require!(
            self,
            self.is(method.name, tag::UTF8),
            BadMethodName,
            method.name
        );
        self.check_method_name(method.name)?;
        require!(
            self,
            self.is(method.descriptor, tag::UTF8),
            BadMethodDescriptor,
            method.descriptor
        );
        method.access = self.method_flags(method.access.0, name)?;
        let parameter_slots = self.check_descriptor_for_method(method.name, method.descriptor)?;
        let slots = parameter_slots.saturating_add((!method.access.is_static()).into());
        require!(self, slots <= MAX_ARGUMENT_SLOTS, TooManyArguments);
        Ok(slots)
    }

    fn method_parameters(&mut self, header: Header) -> Result {
        let count = self.input.rest().first();
        let length_fits = count.is_none_or(|&count| header.length == 1 + 4 * u32::from(count));
        require!(self, length_fits, MethodParametersLength, header.length);
        require!(
            self,
            count.is_some() && self.input.take(header.length as usize).is_some(),
            TruncatedParameters
        );
        Ok(())
    }
}
