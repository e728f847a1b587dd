//! Timing whole processes.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Rounds go on until they have taken this long, within the bounds below.
const BUDGET: Duration = Duration::from_secs(6);
const MOST_ROUNDS: usize = 25;
const FEWEST_ROUNDS: usize = 7;
/// One round is enough of anything that takes this long.
const VERY_LONG: Duration = Duration::from_secs(60);

/// The median of some runs.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    /// The peak resident memory in MiB, where there is a process to ask.
    pub memory: Option<f64>,
}

/// Something to time.
pub type Contender<'a> = Box<dyn FnMut() -> io::Result<Cost> + 'a>;

/// Runs a command without output. It may exit with at most `worst_status`.
pub fn process(mut command: Command, worst_status: i32) -> Contender<'static> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    Box::new(move || {
        let start = Instant::now();
        let child = command.spawn()?.id() as libc::pid_t;
        let mut status = 0;
        // SAFETY: `rusage` is plain integers, for which zero is valid.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: both pointers are to live locals, and nothing else waits for this child.
        if unsafe { libc::wait4(child, &mut status, 0, &mut usage) } < 0 {
            return Err(io::Error::last_os_error());
        }
        let wall = start.elapsed();
        if !libc::WIFEXITED(status) || libc::WEXITSTATUS(status) > worst_status {
            return Err(io::Error::other(format!("this failed: {command:?}")));
        }
        let unit = if cfg!(target_os = "macos") {
            1 << 20
        } else {
            1 << 10
        };
        Ok(Cost {
            wall,
            memory: Some(usage.ru_maxrss as f64 / f64::from(unit)),
        })
    })
}

/// Runs a function in this process.
pub fn function<'a>(mut work: impl FnMut() -> io::Result<()> + 'a) -> Contender<'a> {
    Box::new(move || {
        let start = Instant::now();
        work()?;
        Ok(Cost {
            wall: start.elapsed(),
            memory: None,
        })
    })
}

/// The median cost of each contender. They take turns, so that a busy machine slows them alike.
pub fn race(contenders: &mut [Contender<'_>]) -> io::Result<Vec<Cost>> {
    let mut costs = vec![Vec::new(); contenders.len()];
    let start = Instant::now();
    for round in 1..=MOST_ROUNDS {
        for (contender, costs) in contenders.iter_mut().zip(&mut costs) {
            costs.push(contender()?);
        }
        if start.elapsed()
            > if round < FEWEST_ROUNDS {
                VERY_LONG
            } else {
                BUDGET
            }
        {
            break;
        }
    }
    let median = |mut costs: Vec<Cost>| {
        costs.sort_by_key(|cost| cost.wall);
        costs[(costs.len() - 1) / 2]
    };
    Ok(costs.into_iter().map(median).collect())
}
