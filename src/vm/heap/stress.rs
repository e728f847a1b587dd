//! When `--collect-always` collects.
//!
//! A missing root is a fault of one place in the code, so a collection at each place that allocates exposes it as
//! well as one at each allocation, in a fraction of the time.

use std::cell::RefCell;

use hashbrown::HashMap;

use crate::vm::{Klass, Thread};

/// The second visit finds a root that is lost between the turns of a loop, or on a path for what is already resolved.
const VISITS: u8 = 2;

/// The Java method and offset that is running, and the class that it allocates. The last tells apart the steps of a
/// native.
type Site = (Option<(u64, u16)>, Klass);

#[derive(Default)]
pub struct Stress(RefCell<HashMap<Site, u8>>);

impl Stress {
    /// Notes an allocation, and says whether to collect before it.
    pub fn is_due(&self, thread: &Thread, klass: Klass) -> bool {
        let top = thread.stack.locations().next();
        let site = (top.map(|at| (at.method.to_bits(), at.offset)), klass);
        let mut sites = self.0.borrow_mut();
        let visits = sites.entry(site).or_default();
        *visits = visits.saturating_add(1);
        *visits <= VISITS
    }
}
