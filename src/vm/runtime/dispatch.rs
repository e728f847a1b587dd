//! Virtual calls and subtype tests.
//!
//! There are no virtual-method tables. The linker answers each question once, and a direct-mapped cache repeats
//! the answer at about the cost of a table, so classes need no set-up and selection has one implementation.

use std::cell::Cell;

use crate::fault::Resolution;
use crate::link::{self, Call, Host};
use crate::vm::{Klass, Method, Throws, Vm};

const ENTRIES: usize = 4096;

/// A class, a question about it, and the answer.
type Entry = Cell<[u64; 4]>;

pub struct Dispatch(Box<[Entry; ENTRIES]>);

impl Default for Dispatch {
    fn default() -> Self {
        let entries = vec![Entry::default(); ENTRIES].into_boxed_slice();
        Self(
            entries
                .try_into()
                .unwrap_or_else(|_| unreachable!("the length is ENTRIES")),
        )
    }
}

impl Dispatch {
    #[inline(always)]
    fn entry(&self, klass: u64, question: u64) -> &Entry {
        &self.0[((klass >> 6) ^ (question >> 3)) as usize % ENTRIES]
    }

    #[inline(always)]
    fn get(&self, klass: Klass, question: u64) -> Option<u64> {
        let [cached_class, cached_question, answer, _] =
            self.entry(klass.to_bits(), question).get();
        (cached_class == klass.to_bits() && cached_question == question).then_some(answer)
    }

    fn insert(&self, klass: Klass, question: u64, answer: u64) {
        self.entry(klass.to_bits(), question)
            .set([klass.to_bits(), question, answer, 0]);
    }

    /// The method that was selected for a call's key.
    #[inline(always)]
    pub fn selected(&self, receiver: Klass, key: u64) -> Option<Method> {
        // SAFETY: `Vm::select` stored these bits, and the cache is cleared whenever a class is unloaded.
        self.get(receiver, key)
            .map(|bits| unsafe { Method::from_bits(bits) })
    }

    pub fn clear(&self) {
        self.0.iter().for_each(|entry| entry.set([0; 4]));
    }
}

impl Method {
    /// What stands for a call of this method that names the class which declares it.
    #[inline(always)]
    pub(in crate::vm) fn selection_key(self, call: Call) -> u64 {
        self.to_bits() | u64::from(call == Call::Interface)
    }
}

impl Vm {
    #[inline(always)]
    pub fn is_subtype(&self, klass: Klass, other: Klass) -> bool {
        klass == other
            || self
                .dispatch
                .get(klass, other.to_bits())
                .map_or_else(|| self.test_subtype(klass, other), |answer| answer != 0)
    }

    #[cold]
    fn test_subtype(&self, klass: Klass, other: Klass) -> bool {
        let answer = klass.is_subtype_of(&other);
        self.dispatch.insert(klass, other.to_bits(), answer.into());
        answer
    }

    /// The method to run on `receiver` for a call of `resolved` through the class `named`. It is cached under
    /// `key`, an address that stands for those three.
    #[cold]
    pub(in crate::vm) fn select(
        &self,
        key: u64,
        call: Call,
        named: Klass,
        resolved: Method,
        receiver: Klass,
    ) -> Throws<Method> {
        let known = receiver
            .selections
            .borrow()
            .get(&(call, named, resolved))
            .copied();
        let selected = match known {
            Some(method) => method,
            None if call == Call::Special && self.is_subtype(receiver, named) => resolved,
            None if call == Call::Special => {
                let fault = Resolution::ReceiverOutsideInterface {
                    receiver: receiver.info(),
                    interface: named.info(),
                };
                return Err(self.fail(fault.into()));
            }
            None => link::select_again(self, call, &named, resolved.declared(), &receiver)?.into(),
        };
        receiver
            .selections
            .borrow_mut()
            .entry((call, named, resolved))
            .or_insert(selected);
        self.dispatch.insert(receiver, key, selected.to_bits());
        Ok(selected)
    }

    /// Selects for the first use of a reference, which stays unresolved if this fails.
    pub(in crate::vm) fn select_first(
        &self,
        call: Call,
        named: Klass,
        resolved: Method,
        receiver: Klass,
    ) -> Throws<()> {
        let key = (
            call,
            if call == Call::Virtual {
                resolved.klass
            } else {
                named
            },
            resolved,
        );
        // Selecting a stub succeeds. It is the call that fails.
        let selects_stub =
            || link::is_stub(&receiver, resolved.declared()) && receiver.is_subtype_of(&named);
        if !receiver.selections.borrow().contains_key(&key) && !selects_stub() {
            let selected = link::select(self, call, &named, resolved.declared(), &receiver)?;
            receiver
                .selections
                .borrow_mut()
                .insert(key, selected.into());
        }
        Ok(())
    }

    /// The method to run on `receiver` for a call that names the class which declares `method`.
    #[inline]
    pub fn select_declared(&self, method: Method, call: Call, receiver: Klass) -> Throws<Method> {
        let key = method.selection_key(call);
        self.dispatch.selected(receiver, key).map_or_else(
            || self.select(key, call, method.klass, method, receiver),
            Ok,
        )
    }
}
