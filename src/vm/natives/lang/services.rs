//! What the JDK asks of the VM about itself: its features, its image, its counters and its libraries.

use std::cell::{Cell, OnceCell, RefCell};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs::File;
use std::path::Path;
use std::rc::Rc;

use memmap2::{MmapOptions, MmapRaw};

use super::system::{nano_time, since_epoch};
use super::{Class, native, no, nothing, yes};
use crate::link::LoaderKind;
use crate::vm::{Obj, Ref, Throws, Vm};

pub const NATIVES: &[Class] = &[
    (
        "jdk/internal/misc/VM",
        &[
            native("initialize", nothing),
            native("latestUserDefinedLoader0", latest_user_loader),
            native("getNanoTimeAdjustment", nano_time_adjustment),
            native("getRuntimeArguments", |vm: &Vm| {
                vm.new_strings(&vm.launch.vm_options)
            }),
            native("getuid", |_: &Vm| identity(libc::getuid)),
            native("geteuid", |_: &Vm| identity(libc::geteuid)),
            native("getgid", |_: &Vm| identity(libc::getgid)),
            native("getegid", |_: &Vm| identity(libc::getegid)),
        ],
    ),
    // There is no archive of shared classes to read or to write.
    (
        "jdk/internal/misc/CDS",
        &[
            native("isDumpingClassList0", no),
            native("isDumpingArchive0", no),
            native("isSharingEnabled0", no),
            native("getCDSConfigStatus", |_: &Vm| 0),
            // It orders `Set.of` and `Map.of`, and so bears on the schedule. Zero leaves that to the clock.
            native("getRandomSeedForDumping", |vm: &Vm| {
                vm.seed.map_or(0, |seed| (seed << 1 | 1) as i64)
            }),
            native("initializeFromArchive", nothing),
            native("needsClassInitBarrier0", no),
        ],
    ),
    (
        "jdk/internal/misc/PreviewFeatures",
        &[native("isPreviewEnabled", |vm: &Vm| {
            vm.dialect.preview_enabled()
        })],
    ),
    (
        "jdk/internal/misc/ScopedMemoryAccess",
        &[
            native("registerNatives", nothing),
            native("closeScope0", close_scope),
            native("closeScope0", |vm: &Vm| _ = close_scope(vm)),
        ],
    ),
    (
        "jdk/internal/vm/ForeignLinkerSupport",
        &[native("isSupported0", no)],
    ),
    (
        "java/util/concurrent/atomic/AtomicLong",
        &[native("VMSupportsCS8", yes)],
    ),
    (
        "jdk/internal/jimage/NativeImageBuffer",
        &[native("getNativeMap", image_buffer)],
    ),
    (
        "jdk/internal/perf/Perf",
        &[
            native("registerNatives", nothing),
            native("createLong", new_counter),
            native("highResCounter", nano_time),
            native("highResFrequency", |_: &Vm| 1_000_000_000i64),
        ],
    ),
    (
        "jdk/internal/loader/NativeLibraries",
        &[
            native("findBuiltinLib", built_in_library),
            native("load", load_library),
            native("unload", nothing),
        ],
    ),
];

fn identity(get: unsafe extern "C" fn() -> u32) -> i64 {
    // SAFETY: the functions that give a process's user and group cannot fail.
    unsafe { get() }.into()
}

fn latest_user_loader(vm: &Vm) -> Ref {
    let classes = vm.thread().stack.locations().map(|at| at.method.klass);
    let mut users = classes.filter(|klass| {
        matches!(
            klass.loader().kind(),
            LoaderKind::Application | LoaderKind::Custom
        )
    });
    users.next()?.loader().data.object
}

/// The nanoseconds from `seconds` after the epoch until now, or -1 if that is too far off.
fn nano_time_adjustment(_: &Vm, seconds: i64) -> i64 {
    let now = since_epoch();
    let difference = (now.as_secs() as i64).saturating_sub(seconds);
    if difference.unsigned_abs() >= 1 << 32 {
        -1
    } else {
        difference * 1_000_000_000 + i64::from(now.subsec_nanos())
    }
}

/// Waits until no other thread is in the middle of an access to shared memory.
fn close_scope(vm: &Vm) -> bool {
    let is_accessing = |thread: &Rc<crate::vm::Thread>| {
        thread.id != vm.thread().id
            && thread.stack.locations().any(|at| {
                at.method
                    .klass
                    .is_boot_class("jdk/internal/misc/ScopedMemoryAccess")
                    && at.method.name().ends_with(b"Internal")
            })
    };
    while vm.threads().iter().any(is_accessing) {
        vm.yield_now();
    }
    true
}

impl Vm {
    /// A `ByteBuffer` over native memory.
    ///
    /// # Safety
    /// The memory stays valid as long as the VM.
    pub unsafe fn new_direct_buffer(&self, address: usize, length: usize) -> Throws<Obj> {
        let klass = self.boot_class("java/nio/DirectByteBuffer")?;
        let descriptor = if klass.methods().position(b"<init>", b"(JJ)V").is_some() {
            "(JJ)V"
        } else {
            "(JI)V"
        };
        self.instantiate(
            klass,
            descriptor,
            &[(address as i64).into(), (length as i64).into()],
        )
    }
}

#[derive(Default)]
struct ImageMapping(OnceCell<Option<MmapRaw>>);

/// The JDK's own image reader expects the VM to have mapped the whole file. Given null, it maps it itself.
fn image_buffer(vm: &Vm, path: String) -> Throws<Ref> {
    if Path::new(&path) != vm.image.path() {
        return Ok(None);
    }
    let map = || {
        MmapOptions::new()
            .map_raw_read_only(&File::open(&path).ok()?)
            .ok()
    };
    let state = vm.native_state::<ImageMapping>();
    let Some(mapping) = state.0.get_or_init(map) else {
        return Ok(None);
    };
    // SAFETY: the VM keeps the mapping until it ends, and the class library only reads it.
    unsafe { vm.new_direct_buffer(mapping.as_ptr().expose_provenance(), mapping.len()) }.map(Some)
}

#[derive(Default)]
struct Counters(RefCell<Vec<Rc<Cell<i64>>>>);

fn new_counter(
    vm: &Vm,
    _: Obj,
    _name: Ref,
    _variability: i32,
    _units: i32,
    value: i64,
) -> Throws<Obj> {
    let counter = Rc::new(Cell::new(value));
    vm.native_state::<Counters>()
        .0
        .borrow_mut()
        .push(counter.clone());
    // SAFETY: the VM keeps its counters.
    unsafe { vm.new_direct_buffer(counter.as_ptr().expose_provenance(), size_of::<i64>()) }
}

/// The JDK's own libraries count as built in, since their natives are here or fail by name.
fn built_in_library(vm: &Vm, file_name: String) -> Throws<Ref> {
    let name = file_name
        .strip_prefix(DLL_PREFIX)
        .and_then(|name| name.strip_suffix(DLL_SUFFIX));
    match name {
        Some(name) if vm.jdk.runtime_home().join("lib").join(&file_name).exists() => {
            vm.new_string(name).map(Some)
        }
        _ => Ok(None),
    }
}

fn load_library(vm: &Vm, _library: Obj, name: String, is_built_in: bool) -> Throws<bool> {
    if is_built_in {
        return Ok(true);
    }
    Err(vm.throw(
        "java/lang/UnsatisfiedLinkError",
        &format!("classproof does not support JNI libraries: {name}"),
    ))
}
