//! The classes that a loader has failed to define.
//!
//! Without this, each of a broken class's many users would read it and its supertypes again.

use std::thread::{self, ThreadId};

use hashbrown::HashMap;

use super::PredictedError;
use crate::fault::Derivation;
use crate::names::Name;

#[derive(Default)]
pub struct Failures {
    known: HashMap<Name, PredictedError>,
    /// The classes of a cycle that a thread has backed out of so far, by the one at which it entered.
    unwound: HashMap<(ThreadId, Name), Vec<Name>>,
}

impl Failures {
    pub fn get(&self, name: &[u8]) -> Option<&PredictedError> {
        self.known.get(name)
    }

    /// Records that defining `name` has failed, and gives the error to throw.
    ///
    /// ClassCircularityError names the class at which the cycle was entered. So that no verdict depends on which
    /// class was asked for first, the members of a cycle are recorded all at once, each with its own name.
    pub fn add(&mut self, name: &[u8], thrown: PredictedError) -> PredictedError {
        if let Some(Derivation::Circularity { name: entered }) = thrown.derivation()
            && !self.known.contains_key(entered)
        {
            let key = (thread::current().id(), entered.clone());
            if **entered != *name {
                self.unwound.entry(key).or_default().push(name.into());
                return thrown;
            }
            for member in self
                .unwound
                .remove(&key)
                .into_iter()
                .flatten()
                .chain([key.1])
            {
                self.known.insert(
                    member.clone(),
                    PredictedError::new(Derivation::Circularity { name: member }),
                );
            }
        }
        self.known.entry(name.into()).or_insert(thrown).clone()
    }
}
