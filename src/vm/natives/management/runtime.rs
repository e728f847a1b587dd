//! The beans for the runtime, for class loading and for HotSpot's options.

use std::time::{SystemTime, UNIX_EPOCH};

use super::VM_MANAGEMENT;
use crate::vm::natives::{Class, native, no, nothing};
use crate::vm::{Throws, Value, Vm};

pub const CLASSES: &[Class] = &[
    (
        VM_MANAGEMENT,
        &[
            // The version of the interface between the JDK and the VM.
            native("getVersion0", |vm: &Vm| vm.new_string("4.0")),
            native("initOptionalSupportFields", declare_support),
            native("getProcessId", |_: &Vm| std::process::id() as i32),
            native("getVmArguments0", |vm: &Vm| {
                vm.new_strings(&vm.launch.vm_options)
            }),
            native("getStartupTime", start_time),
            native("getUptime0", |vm: &Vm| {
                vm.statistics.started.elapsed().as_millis() as i64
            }),
            native("getAvailableProcessors", processors),
            native("getTotalClassCount", total_classes),
            native("getUnloadedClassCount", |vm: &Vm| {
                vm.statistics.unloaded_classes.get() as i64
            }),
            native("getVerboseClass", |vm: &Vm| vm.launch.verbose_class),
            native("getVerboseGC", no),
            native("isThreadContentionMonitoringEnabled", no),
            native("isThreadCpuTimeEnabled", no),
            native("isThreadAllocatedMemoryEnabled", no),
        ],
    ),
    (
        "sun/management/ClassLoadingImpl",
        &[native("setVerboseClass", |vm: &Vm, is_on: bool| {
            match is_on == vm.launch.verbose_class {
                true => Ok(()),
                false => Err(vm.unsupported("switching -verbose:class while a program runs")),
            }
        })],
    ),
    (
        // This VM has none of HotSpot's options.
        "com/sun/management/internal/Flag",
        &[
            native("initialize", nothing),
            native("getInternalFlagCount", |_: &Vm| 0),
            native("getFlags", |_: &Vm| 0),
            native("getAllFlagNames", |vm: &Vm| vm.new_strings::<&str>([])),
        ],
    ),
];

fn declare_support(vm: &Vm) -> Throws<()> {
    let management = vm.boot_class(VM_MANAGEMENT)?;
    for feature in ["objectMonitorUsageSupport", "synchronizerUsageSupport"] {
        vm.set_static_field(management, feature, true.into());
    }
    Ok(())
}

/// The same on every call.
fn start_time(vm: &Vm) -> i64 {
    #[derive(Default)]
    struct StartTime(std::cell::OnceCell<i64>);

    *vm.native_state::<StartTime>().0.get_or_init(|| {
        let started = SystemTime::now() - vm.statistics.started.elapsed();
        started
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis() as i64
    })
}

fn processors(vm: &Vm) -> Throws<i32> {
    let runtime = vm
        .call_static(
            "java/lang/Runtime",
            "getRuntime",
            "()Ljava/lang/Runtime;",
            &[],
        )?
        .object();
    vm.call_virtual(
        runtime.ok_or_else(|| vm.null_pointer())?,
        "availableProcessors",
        "()I",
        &[],
    )
    .map(Value::int)
}

fn total_classes(vm: &Vm) -> i64 {
    vm.classes()
        .iter()
        .filter(|klass| !klass.is_array())
        .count() as i64
        + vm.statistics.unloaded_classes.get() as i64
}
