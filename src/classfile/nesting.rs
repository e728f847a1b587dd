//! When HotSpot takes the rows of `InnerClasses` for nonsense. The JVMS has no such rule.

use hashbrown::HashMap;

use super::{ClassFile, counted_rows};

/// The inner class, the outer class, the simple name and the flags.
pub(super) type Row = [u16; 4];

/// HotSpot goes down the rows, and stops at the first of these that it meets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Oddity {
    /// From version 49 on this is a ClassFormatError. After the others the attribute is dropped without complaint.
    EqualRows,
    ClassListedAgain,
    Cycle,
}

impl ClassFile {
    /// The rows of `InnerClasses`, or none if the JVM drops the attribute.
    pub fn inner_classes(&self) -> Vec<[u16; 4]> {
        let table = self.attribute(self.attributes, "InnerClasses");
        let rows: Vec<Row> = counted_rows(table.unwrap_or_default()).collect();
        match first_oddity(&rows, |index| self.class_name(index)) {
            Some(_) => Vec::new(),
            None => rows,
        }
    }
}

pub(super) fn first_oddity<'a>(rows: &[Row], name_at: impl Fn(u16) -> &'a [u8]) -> Option<Oddity> {
    let mut next_for_class = HashMap::new();
    let mut first_row_named = HashMap::new();
    let (mut rows_reached, mut repetition) = (rows.len(), None);
    for (position, row @ &[inner, ..]) in rows.iter().enumerate().rev() {
        first_row_named.insert(name_at(inner), position);
        if let Some(next) = next_for_class.insert(inner, row) {
            rows_reached = position + 1;
            repetition = Some(if next == row {
                Oddity::EqualRows
            } else {
                Oddity::ClassListedAgain
            });
        }
    }

    // A class stands for the first row of its name. One without a row has no outer class, and gets a number past them.
    let mut class_of = |index: u16| {
        let unlisted = rows.len() + first_row_named.len();
        (index != 0).then(|| *first_row_named.entry(name_at(index)).or_insert(unlisted))
    };
    let (inners, outers): (Vec<_>, Vec<_>) = rows
        .iter()
        .map(|row| (class_of(row[0]), class_of(row[1])))
        .unzip();
    let outward = |class: Option<usize>| outers.get(class?).copied()?;
    let has_cycle = (0..rows_reached).any(|row| {
        // In a cycle, a walk at twice the pace catches up with the other, unless that one has taken another way
        // out. The JVM then never stops; we do, once the walk is longer than any without a cycle.
        let step = |&(slow, fast): &(_, _)| Some((outward(slow), outward(outward(fast))));
        let walk = std::iter::successors(Some((inners[row], outers[row])), step);
        let mut walk = walk.take_while(|(_, fast)| fast.is_some()).enumerate();
        walk.any(|(steps, (slow, fast))| slow == fast || steps > rows.len())
    });
    if has_cycle {
        Some(Oddity::Cycle)
    } else {
        repetition
    }
}
