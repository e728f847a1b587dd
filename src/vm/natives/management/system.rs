//! The bean for the operating system.

use std::cell::Cell;

use rustix::process::{Resource, getrlimit};
use rustix::time::{ClockId, clock_gettime};

use crate::vm::Vm;
use crate::vm::natives::os::process::status::{Status, numbers, ticks};
use crate::vm::natives::{Class, native, no, nothing};

pub const CLASSES: &[Class] = &[
    (
        "com/sun/management/internal/OperatingSystemImpl",
        &[
            native("initialize0", nothing),
            native("getTotalMemorySize0", |_: &Vm| memory("MemTotal:")),
            native("getFreeMemorySize0", |_: &Vm| memory("MemFree:")),
            native("getTotalSwapSpaceSize0", |_: &Vm| memory("SwapTotal:")),
            native("getFreeSwapSpaceSize0", |_: &Vm| memory("SwapFree:")),
            native("getCommittedVirtualMemorySize0", |_: &Vm| {
                Status::of(std::process::id().into()).map_or(-1, |own| own.virtual_size)
            }),
            native("getMaxFileDescriptorCount0", |_: &Vm| {
                getrlimit(Resource::Nofile)
                    .current
                    .map_or(-1, |limit| limit as i64)
            }),
            // The listing has a descriptor of its own.
            native("getOpenFileDescriptorCount0", |_: &Vm| {
                std::fs::read_dir("/proc/self/fd").map_or(-1, |open| open.count() as i64 - 1)
            }),
            native("getProcessCpuTime0", |_: &Vm| processor_time()),
            native("getProcessCpuLoad0", |vm: &Vm| {
                load(&vm.native_state::<Samples>().process, |_| processor_time())
            }),
            native("getCpuLoad0", |vm: &Vm| {
                load(&vm.native_state::<Samples>().system, |busy| busy)
            }),
        ],
    ),
    // The VM does not size itself by the limits of a container.
    (
        "jdk/internal/platform/CgroupMetrics",
        &[native("isUseContainerSupport", no)],
    ),
];

/// At the last call, the nanoseconds that were used and those that all processors had.
#[derive(Default)]
struct Samples {
    process: Cell<(i64, i64)>,
    system: Cell<(i64, i64)>,
}

fn memory(label: &str) -> i64 {
    numbers("/proc/meminfo", label)
        .first()
        .map_or(-1, |&kilobytes| kilobytes as i64 * 1024)
}

fn processor_time() -> i64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

/// The share of all processors since the last call. `used` is given the time for which they have been busy.
fn load(last: &Cell<(i64, i64)>, used: fn(i64) -> i64) -> f64 {
    let [user, nice, system, idle, waiting, hard, soft, stolen, ..] =
        numbers("/proc/stat", "cpu")[..]
    else {
        return -1.0;
    };
    let [busy, spare] = [user + nice + system + hard + soft, idle + waiting + stolen]
        .map(|count| ticks(count).as_nanos() as i64);
    let now = (used(busy), busy + spare);
    let before = last.replace(now);
    if now.1 > before.1 {
        ((now.0 - before.0) as f64 / (now.1 - before.1) as f64).clamp(0.0, 1.0)
    } else {
        0.0
    }
}
