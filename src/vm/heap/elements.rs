//! Checked access to runs of elements: those of an array, and the class library's native buffers.

use std::ops::Range;

use super::{ARRAY_DATA, Obj, Plain};

/// A view of elements that Java code may change at any time, and that other views may overlap. So it hands out
/// copies, and a slice only to code that can reach nothing else.
#[derive(Clone, Copy)]
pub struct Elements<T> {
    start: *mut T,
    length: usize,
}

impl<T: Plain> Elements<T> {
    /// # Safety
    /// `start` is aligned, and has `length` values that stay allocated while the view is in use.
    pub(in crate::vm) unsafe fn from_raw(start: *mut T, length: usize) -> Self {
        Self { start, length }
    }

    pub fn len(self) -> usize {
        self.length
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    pub(in crate::vm) fn as_ptr(self) -> *mut T {
        self.start
    }

    /// A part of the view, if the range is within it.
    pub fn part(self, range: Range<usize>) -> Option<Self> {
        if range.start > range.end || range.end > self.length {
            return None;
        }
        Some(Self {
            start: self.start.wrapping_add(range.start),
            length: range.len(),
        })
    }

    #[inline]
    fn pointer(self, index: usize) -> *mut T {
        assert!(index < self.length, "an index out of range");
        self.start.wrapping_add(index)
    }

    #[inline]
    pub fn get(self, index: usize) -> T {
        // SAFETY: `pointer` checks the index.
        unsafe { self.pointer(index).read() }
    }

    #[inline]
    pub fn set(self, index: usize, value: T) {
        // SAFETY: `pointer` checks the index.
        unsafe { self.pointer(index).write(value) }
    }

    /// Reads each element when its turn comes.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        (0..self.length).map(move |index| self.get(index))
    }

    pub fn to_vec(self) -> Vec<T> {
        // SAFETY: nothing else runs while the slice is copied.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }.to_vec()
    }

    /// Overwrites all the elements.
    pub fn copy_from_slice(self, values: &[T]) {
        assert_eq!(values.len(), self.length, "another number of elements");
        // SAFETY: both have that length.
        unsafe { self.start.copy_from(values.as_ptr(), self.length) }
    }

    /// Lends the elements as a slice. Neither the VM nor an object nor a view is `Send`, so `action` can't hold one,
    /// and so can't run Java code or make a second slice.
    #[inline]
    pub fn lend<R>(self, action: impl FnOnce(&mut [T]) -> R + Send) -> R {
        // SAFETY: nothing else can reach the elements until `action` returns.
        action(unsafe { std::slice::from_raw_parts_mut(self.start, self.length) })
    }
}

impl Elements<u8> {
    /// Whether the two views have the same contents.
    pub fn has_bytes_of(self, other: Self) -> bool {
        // SAFETY: both are only read, and nothing else runs meanwhile.
        let [own, other] =
            [self, other].map(|it| unsafe { std::slice::from_raw_parts(it.start, it.length) });
        own == other
    }
}

impl<T: Plain> Default for Elements<T> {
    fn default() -> Self {
        Self {
            start: std::ptr::dangling_mut(),
            length: 0,
        }
    }
}

impl Obj {
    /// The elements of an array of this type.
    #[inline]
    pub fn elements<T: Plain>(self) -> Elements<T> {
        assert!(
            T::stands_for(self.klass().element_letter),
            "an array of another type"
        );
        Elements {
            start: self.pointer(ARRAY_DATA as usize),
            length: self.length(),
        }
    }
}
