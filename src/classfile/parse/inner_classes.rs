//! The `InnerClasses` attribute (JVMS 4.7.6).

use super::flags::INNER_CLASS_FLAGS;
use super::walk::{Result, Walk, first_repeated, require};
use crate::classfile::nesting::{Oddity, Row, first_oddity};
use crate::classfile::tag;
use crate::fault::FormatRule::*;

impl Walk<'_> {
    pub(super) fn inner_classes(&mut self) -> Result {
        let count = self.u16()?;
        let mut rows = smallvec::SmallVec::<Row, 16>::new();
        for (position, [inner, outer, name, flags]) in self.rows(count)? {
            self.item = position;
            require!(self, self.is(inner, tag::CLASS), BadInnerClass, inner);
            require!(
                self,
                outer == 0 || self.is(outer, tag::CLASS),
                BadOuterClass,
                outer
            );
            require!(
                self,
                !self.class_name(outer).starts_with(b"["),
                OuterClassIsArray
            );
            require!(
                self,
                name == 0 || self.is(name, tag::UTF8),
                BadInnerName,
                name
            );
            require!(self, inner != outer, InnerClassIsOuterClass);
            rows.push([
                inner,
                outer,
                name,
                self.class_flags(flags, INNER_CLASS_FLAGS)?.0,
            ]);
        }
        let has_equal_rows = self.major() >= 49 && first_repeated(rows.iter().copied()).is_some();
        if has_equal_rows {
            let oddity = first_oddity(&rows, |index| self.class_name(index));
            require!(self, oddity != Some(Oddity::EqualRows), DuplicateInnerClass);
        }
        Ok(())
    }
}
