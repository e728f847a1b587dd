//! Breaking an attribute. The same few kinds of damage, done to each kind of attribute, reach most of their rules.

use std::ops::Range;

use arbitrary::{Error, Result};

use super::Draft;
use super::attributes::{Holder, Sample, Site};
use crate::classfile::AttributeKind;
use crate::classfile::model::{Attribute, Body};

const HEADER_LENGTH: usize = 6;

impl Draft<'_, '_> {
    /// Finds or adds an attribute like the sample, damages it, and gives the class file.
    pub(super) fn break_attribute(&mut self, sample: &Sample) -> Result<Vec<u8>> {
        let holder = self.pick(sample.holders)?;
        self.modernise(
            if holder == Holder::Component {
                AttributeKind::Record
            } else {
                sample.kind
            }
            .since(),
        )?;
        let site = self.site(holder)?;
        let mut position = self.find_or_add(site, sample)?;
        // Damage to a second copy shows whether the JVM objects to the copy or to the damage first.
        if self.u.ratio(1, 12)? {
            self.repeat(site, position)?;
            position = self.table(site)?.len() - 1;
        }
        match self.u.int_in_range(0..=11)? {
            0 => self.repeat(site, position)?,
            1 => self.misplace(site, position)?,
            2 => self.table(site)?[position].name = self.stray_index()?,
            3 => self.resize(site, position)?,
            4 => self.repeat_row(site, position)?,
            5 | 6 => return self.misstate_length(site, position),
            _ => return self.overwrite_number(site, position),
        }
        self.write()
    }

    fn repeat(&mut self, site: Site, position: usize) -> Result<()> {
        let table = self.table(site)?;
        table.push(table[position].clone());
        Ok(())
    }

    /// Copies it to any holder, where the JVM may or may not heed it.
    fn misplace(&mut self, site: Site, position: usize) -> Result<()> {
        let (bytes, body) = self.locate(site, position)?;
        let copy = Attribute {
            name: self.table(site)?[position].name,
            body: Body::Raw(bytes[body].to_vec()),
        };
        let holder = self.pick(&[
            Holder::Class,
            Holder::Field,
            Holder::Method,
            Holder::Code,
            Holder::Component,
        ])?;
        let other = self.site(holder)?;
        for _ in 0..self.u.int_in_range(1..=2)? {
            self.table(other)?.push(copy.clone());
        }
        Ok(())
    }

    /// Makes the body longer or shorter than its contents need, under a true length.
    fn resize(&mut self, site: Site, position: usize) -> Result<()> {
        let (bytes, body) = self.locate(site, position)?;
        let mut body = bytes[body].to_vec();
        body.resize(
            body.len()
                .saturating_add_signed(self.pick(&[1, 2, 4, 8, -1, -2, -4, -100])?),
            0,
        );
        self.table(site)?[position].body = Body::Raw(body);
        Ok(())
    }

    /// Adds copies of rows, some with a value taken from elsewhere in the table.
    fn repeat_row(&mut self, site: Site, position: usize) -> Result<()> {
        let mut rows = self.table(site)?[position]
            .rows_mut()
            .ok_or(Error::EmptyChoose)?
            .clone();
        for _ in 0..self.pick(&[1, 1, 2, 3])? {
            let mut row = self.u.choose(&rows)?.clone();
            if self.u.ratio(1, 3)? {
                let (column, other) = (self.u.choose_index(row.len())?, self.u.choose(&rows)?);
                let value = self.u.choose(other)?;
                if std::mem::discriminant(value) == std::mem::discriminant(&row[column]) {
                    row[column] = value.clone();
                }
            }
            rows.insert(self.u.int_in_range(0..=rows.len())?, row);
        }
        *self.table(site)?[position]
            .rows_mut()
            .ok_or(Error::EmptyChoose)? = rows;
        Ok(())
    }

    fn misstate_length(&mut self, site: Site, position: usize) -> Result<Vec<u8>> {
        let (mut bytes, body) = self.locate(site, position)?;
        let length = body.len() as u32;
        let lie = self.pick(&[
            length + 1,
            length + 2,
            length + 8,
            length.wrapping_sub(1),
            length / 2,
            0,
            1,
            1 << 31,
            u32::MAX,
        ])?;
        bytes[body.start - 4..body.start].copy_from_slice(&lie.to_be_bytes());
        Ok(bytes)
    }

    /// Changes one of the body's two-byte numbers, which may be a count, an index, an offset or flags.
    fn overwrite_number(&mut self, site: Site, position: usize) -> Result<Vec<u8>> {
        let stray = self.stray_index()?;
        let (mut bytes, body) = self.locate(site, position)?;
        let (numbers, _) = bytes[body].as_chunks_mut::<2>();
        let reach = numbers.len().min(self.pick(&[6, 6, 16, usize::MAX])?);
        let place = self.u.choose_index(reach)?;
        let old = u16::from_be_bytes(numbers[place]);
        let (neighbour, flipped) = (
            u16::from_be_bytes(self.pick(&numbers[..reach])?),
            self.flipped(old)?,
        );
        let new = self.pick(&[
            stray,
            stray,
            stray,
            neighbour,
            flipped,
            old.wrapping_add(1),
            old.wrapping_sub(1),
            0,
        ])?;
        numbers[place] = new.to_be_bytes();
        Ok(bytes)
    }

    /// The class file, and where the attribute's body lies in it.
    fn locate(&mut self, site: Site, position: usize) -> Result<(Vec<u8>, Range<usize>)> {
        // The first byte that changes with the attribute's name is its first byte.
        self.table(site)?[position].name ^= 0xFFFF;
        let marked = self.write()?;
        self.table(site)?[position].name ^= 0xFFFF;
        let bytes = self.write()?;
        let start = bytes
            .iter()
            .zip(marked)
            .position(|(&one, other)| one != other)
            .ok_or(Error::EmptyChoose)?
            + HEADER_LENGTH;
        let length = u32::from_be_bytes(*bytes[..start].last_chunk().ok_or(Error::EmptyChoose)?);
        Ok((bytes, start..start + length as usize))
    }
}
