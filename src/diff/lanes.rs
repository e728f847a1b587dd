//! Parallel work whose results arrive in order, so that a run is the same on any number of cores.

use std::sync::mpsc;
use std::thread;

/// How many results a lane may be ahead of the consumer.
const LEAD: usize = 8;

/// Gives each state a thread, and `work` the numbers 0, 1, 2... in turn among them, until it returns `None`.
/// `consume` gets the results in order, on this thread. The first error ends everything.
pub fn run<S: Send, T: Send, E: Send>(
    states: Vec<S>,
    work: impl Fn(&mut S, usize) -> Option<Result<T, E>> + Sync,
    mut consume: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let count = states.len();
    thread::scope(|scope| {
        let start = |(lane, mut state)| {
            let (sender, receiver) = mpsc::sync_channel(LEAD);
            let work = &work;
            scope.spawn(move || {
                let mut results = (lane..)
                    .step_by(count)
                    .map_while(|number| work(&mut state, number));
                // Sending fails when the consumer has given up.
                let _ = results.try_for_each(|result| sender.send(result));
            });
            receiver
        };
        let mut lanes: std::collections::VecDeque<_> =
            states.into_iter().enumerate().map(start).collect();
        while let Some(lane) = lanes.pop_front() {
            if let Ok(result) = lane.recv() {
                consume(result?)?;
                lanes.push_back(lane);
            }
        }
        Ok(())
    })
}
