//! The `Code` attribute and its tables (JVMS 4.7.3, 4.7.12 to 4.7.14). The instructions are the verifier's to check.

use super::attributes::Seen;
use super::walk::{Result, Walk, require};
use crate::classfile::{AttributeKind, Code, Span, Version, tag};
use crate::fault::FormatRule::{self, *};

const MAX_CODE_LENGTH: u32 = 65_535;

/// A row of a table of local variables or of their generic types.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    /// What makes two rows the same variable: the range, the slot and, lowest, the index of the name.
    identity: u64,
    position: u32,
    has_generic_type: bool,
}

impl Walk<'_> {
    pub(super) fn code(&mut self, declared_length: u32, argument_slots: u16) -> Result<Code> {
        let (attribute, start) = (self.item, self.input.position);
        let is_narrow = self.file.version
            < Version {
                major: 45,
                minor: 3,
            }
            && self.dialect.reads_narrow_code_attribute();
        let (max_stack, max_locals, length) = if is_narrow {
            let [max_stack, max_locals] = self.u16()?.to_be_bytes();
            (max_stack.into(), max_locals.into(), self.u16()?.into())
        } else {
            let [max_stack, max_locals, high, low] = self.shorts()?;
            (
                max_stack,
                max_locals,
                u32::from(high) << 16 | u32::from(low),
            )
        };
        require!(self, argument_slots <= max_locals, ArgumentsExceedLocals);
        require!(
            self,
            (1..=MAX_CODE_LENGTH).contains(&length),
            BadCodeSize,
            length
        );
        let instructions = self.skip(length as usize)?;
        let length = length as u16;
        let handlers = self.handlers(length)?;

        let (mut stack_map, mut variables) = (None, None::<Span>);
        let mut seen = Seen::default();
        let attributes =
            self.attributes(BadCodeAttributeName, |walk, header| match header.kind {
                Some(kind @ AttributeKind::StackMapTable) => {
                    walk.once(&mut seen, kind)?;
                    stack_map =
                        Some(walk.skip(header.length as usize)?).filter(|body| body.length > 0);
                    Ok(())
                }
                Some(AttributeKind::LineNumberTable) if walk.is_strict() => {
                    walk.line_numbers(header.length, length)
                }
                Some(
                    kind @ (AttributeKind::LocalVariableTable
                    | AttributeKind::LocalVariableTypeTable),
                ) => {
                    let start = variables.map_or(walk.item, |earlier| earlier.start as usize);
                    if walk.is_strict() {
                        walk.variable_table(kind, header.length, length, max_locals)?;
                    } else {
                        walk.skip_body(header)?;
                    }
                    if kind == AttributeKind::LocalVariableTable {
                        variables = Some(walk.span_from(start));
                    }
                    Ok(())
                }
                _ => walk.skip_body(header),
            })?;
        self.item = attribute;
        require!(
            self,
            self.span_from(start).length == declared_length,
            CodeLength
        );
        Ok(Code {
            max_stack,
            max_locals,
            instructions,
            handlers,
            stack_map,
            variables: variables.unwrap_or_default(),
            attributes,
        })
    }

    fn handlers(&mut self, code_length: u16) -> Result<Span> {
        let count = self.u16()?;
        let table = self.input.position;
        let rows = self.rows(count)?;
        if self.is_strict() {
            for (position, [start, end, target, catch_type]) in rows {
                self.item = position;
                require!(self, start < end && end <= code_length, BadHandlerRange);
                require!(self, target < code_length, HandlerOutsideCode);
                require!(
                    self,
                    catch_type == 0 || self.is(catch_type, tag::CLASS),
                    BadCatchType
                );
            }
        }
        Ok(self.span_from(table))
    }

    fn line_numbers(&mut self, declared_length: u32, code_length: u16) -> Result {
        let count = self.u16()?;
        require!(
            self,
            declared_length == 2 + 4 * u32::from(count),
            LineNumbersLength
        );
        if let Some((position, _)) = self
            .rows(count)?
            .find(|&(_, [start, _line])| start >= code_length)
        {
            self.item = position;
            return Err(self.fault(LineOutsideCode, &[]));
        }
        Ok(())
    }

    fn variable_table(
        &mut self,
        kind: AttributeKind,
        declared_length: u32,
        code_length: u16,
        max_locals: u16,
    ) -> Result {
        let count = self.u16()?;
        require!(
            self,
            declared_length == 2 + 10 * u32::from(count),
            VariablesLength,
            kind
        );
        let is_generic = kind == AttributeKind::LocalVariableTypeTable;
        for (position, [start, length, name, descriptor, slot]) in self.rows(count)? {
            self.item = position;
            require!(
                self,
                start < code_length,
                VariableStartsOutsideCode,
                start,
                kind
            );
            require!(
                self,
                length <= code_length - start,
                VariableEndsOutsideCode,
                length,
                kind
            );
            require!(self, self.is(name, tag::UTF8), BadVariableName, name, kind);
            require!(
                self,
                self.is(descriptor, tag::UTF8),
                BadVariableType,
                descriptor,
                kind
            );
            self.check_field_name(name)?;
            if !is_generic {
                self.check_field_descriptor(name, descriptor)?;
            }
            let overhang =
                u32::from(!is_generic & matches!(self.entry(descriptor).lead, b'J' | b'D'));
            require!(
                self,
                u32::from(slot) + overhang < max_locals.into(),
                VariableOutsideLocals,
                slot,
                kind
            );
            let identity = [start, length, slot, name]
                .into_iter()
                .fold(0, |bits, part| bits << 16 | u64::from(part));
            let table = if is_generic {
                &mut self.variable_types
            } else {
                &mut self.variables
            };
            table.push(Variable {
                identity,
                position: position as u32,
                has_generic_type: false,
            });
        }
        Ok(())
    }

    /// Checks that no variable of the method is listed twice, and that each generic type has its variable.
    #[inline]
    pub(super) fn match_variables(&mut self) -> Result {
        // The JVM looks at generic types only if there are variables, and at neither before version 49.
        if !self.variables.is_empty()
            && self.major() >= 49
            && let Some((rule, variable)) =
                first_mismatch(&mut self.variables, &self.variable_types)
        {
            self.item = variable.position as usize;
            return Err(self.fault(rule, &[self.text(variable.identity as u16).into()]));
        }
        self.variables.clear();
        self.variable_types.clear();
        Ok(())
    }
}

fn first_mismatch(
    variables: &mut [Variable],
    types: &[Variable],
) -> Option<(FormatRule, Variable)> {
    let slots = variables.iter().fold(0_u64, |slots, variable| {
        slots | 1 << ((variable.identity >> 16) % 64)
    });
    if types.is_empty() && slots.count_ones() as usize == variables.len() {
        return None;
    }
    variables.sort_unstable_by_key(|variable| (variable.identity, variable.position));
    let repeats = variables
        .windows(2)
        .filter(|pair| pair[0].identity == pair[1].identity)
        .map(|pair| pair[1]);
    if let Some(variable) = repeats.min_by_key(|variable| variable.position) {
        return Some((DuplicateVariable, variable));
    }
    types.iter().find_map(|&generic| {
        let rule =
            match variables.binary_search_by_key(&generic.identity, |variable| variable.identity) {
                Ok(found) if std::mem::replace(&mut variables[found].has_generic_type, true) => {
                    DuplicateVariableType
                }
                Ok(_) => return None,
                Err(_) => VariableTypeWithoutVariable,
            };
        Some((rule, generic))
    })
}
