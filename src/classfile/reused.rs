//! Buffers that serve one class after another.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::thread::LocalKey;

/// The size in bytes above which a buffer is freed, so that one huge class leaves nothing behind.
const LARGEST_KEPT: usize = 256 << 10;

/// A vector that goes back to its thread when it is dropped. It is still in the processor's cache for the next class,
/// which a new one is not.
pub struct Reused<T: 'static> {
    items: Vec<T>,
    home: &'static LocalKey<Cell<Vec<T>>>,
}

/// The [`Reused`] vector of this place in the code, with the items that its last user left in it.
macro_rules! reused {
    ($item:ty) => {{
        thread_local!(static HOME: std::cell::Cell<Vec<$item>> = const { std::cell::Cell::new(Vec::new()) });
        $crate::classfile::Reused::take(&HOME)
    }};
}
pub(crate) use reused;

impl<T> Reused<T> {
    #[inline]
    pub fn take(home: &'static LocalKey<Cell<Vec<T>>>) -> Self {
        Self {
            items: home.try_with(Cell::take).unwrap_or_default(),
            home,
        }
    }

    #[inline]
    pub fn emptied(mut self) -> Self {
        self.clear();
        self
    }
}

impl<T> Drop for Reused<T> {
    #[inline]
    fn drop(&mut self) {
        if self.items.capacity() * size_of::<T>() <= LARGEST_KEPT {
            // A thread that is ending has no use for it.
            let _ = self
                .home
                .try_with(|home| home.set(std::mem::take(&mut self.items)));
        }
    }
}

impl<T> Deref for Reused<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for Reused<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}
