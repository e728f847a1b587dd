//! The `InnerClasses` attribute (JVMS 4.7.6).

use hashbrown::HashMap;

use super::flags::INNER_CLASS_FLAGS;
use super::walk::{Result, Walk, first_repeated, require};
use crate::classfile::tag;
use crate::fault::FormatRule::*;

/// The inner class, the outer class, the simple name and the flags.
type Row = [u16; 4];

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
        require!(
            self,
            !(has_equal_rows && self.finds_equal_rows(&rows)),
            DuplicateInnerClass
        );
        Ok(())
    }

    /// The JVM goes down the rows, and drops the attribute without complaint at the first that leads into a cycle of
    /// outer classes or whose class a different row lists next. So it finds equal rows only before that one.
    #[cold]
    fn finds_equal_rows(&self, rows: &[Row]) -> bool {
        let mut next_for_class = HashMap::new();
        let mut first_row_named = HashMap::new();
        let mut first_listed_again = None;
        for (position, row @ &[inner, ..]) in rows.iter().enumerate().rev() {
            first_row_named.insert(self.class_name(inner), position);
            if let Some(next) = next_for_class.insert(inner, row) {
                first_listed_again = Some((position, next == row));
            }
        }
        let Some((last_reached, true)) = first_listed_again else {
            return false;
        };

        // A class stands for the first row of its name. One without a row has no outer class, and gets a number past them.
        let mut class_of = |index: u16| {
            let unlisted = rows.len() + first_row_named.len();
            (index != 0).then(|| {
                *first_row_named
                    .entry(self.class_name(index))
                    .or_insert(unlisted)
            })
        };
        let (inners, outers): (Vec<_>, Vec<_>) = rows
            .iter()
            .map(|row| (class_of(row[0]), class_of(row[1])))
            .unzip();
        let outward = |class: Option<usize>| outers.get(class?).copied()?;
        (0..=last_reached).all(|row| {
            // In a cycle, a walk at twice the pace catches up with the other, unless that one has taken another way
            // out. The JVM then never stops; we do, once the walk is longer than any without a cycle.
            let step = |&(slow, fast): &(_, _)| Some((outward(slow), outward(outward(fast))));
            let walk = std::iter::successors(Some((inners[row], outers[row])), step);
            let mut walk = walk.take_while(|(_, fast)| fast.is_some()).enumerate();
            walk.all(|(steps, (slow, fast))| slow != fast && steps <= rows.len())
        })
    }
}
