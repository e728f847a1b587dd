//! What `/proc` says of processes.

use std::sync::LazyLock;
use std::time::Duration;

pub struct Status {
    pub parent: i64,
    pub processor_time: Duration,
    /// In milliseconds since 1970.
    pub start_time: i64,
    pub virtual_size: i64,
}

/// In seconds since 1970.
static BOOT_TIME: LazyLock<u64> =
    LazyLock::new(|| numbers("/proc/stat", "btime").first().copied().unwrap_or(0));

/// The numbers on the line of a table that starts with `label`.
pub fn numbers(file: &str, label: &str) -> Vec<u64> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let line = text
        .lines()
        .find(|line| line.split_whitespace().next() == Some(label))
        .unwrap_or_default();
    line.split_whitespace()
        .filter_map(|word| word.parse().ok())
        .collect()
}

pub fn ticks(count: u64) -> Duration {
    Duration::from_millis(count * 1000 / rustix::param::clock_ticks_per_second())
}

impl Status {
    pub fn of(process: i64) -> Option<Self> {
        let line = std::fs::read(format!("/proc/{process}/stat")).ok()?;
        // The second field is the name in parentheses, which may hold any byte.
        let after_name = String::from_utf8_lossy(line.rsplit(|&byte| byte == b')').next()?);
        let field = |number: usize| {
            after_name
                .split_whitespace()
                .nth(number - 3)?
                .parse::<u64>()
                .ok()
        };
        Some(Self {
            parent: field(4)? as i64,
            processor_time: ticks(field(14)? + field(15)?),
            start_time: (Duration::from_secs(*BOOT_TIME) + ticks(field(22)?)).as_millis() as i64,
            virtual_size: field(23)? as i64,
        })
    }
}
