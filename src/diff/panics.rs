//! Turning a panic of ours into an outcome.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::oracle::Loss;

thread_local! {
    /// `Some` while [`catch`] runs on this thread.
    static REPORT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `work`. A panic in it prints nothing and is returned as `FILE:LINE: MESSAGE`.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Loss> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if REPORT.with_borrow(Option::is_none) {
                return previous(panic);
            }
            let place = panic
                .location()
                .map(|place| format!("{}:{}", place.file(), place.line()));
            REPORT.set(Some(format!(
                "{}: {}",
                place.unwrap_or_default(),
                panic.payload_as_str().unwrap_or_default()
            )));
        }));
    });
    let outer = REPORT.replace(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let report = REPORT.replace(outer);
    result.map_err(|_| Loss::Panicked(report.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_reported_with_its_place() {
        let report = catch(|| catch(|| 1).map(|_| panic!("planted")))
            .unwrap_err()
            .to_string();
        assert!(
            report.contains("src/diff/panics.rs:") && report.ends_with(": planted"),
            "{report}"
        );
    }
}
