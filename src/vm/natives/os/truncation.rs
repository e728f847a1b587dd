//! Access to a mapped file past its end, which on HotSpot is an InternalError.
//!
//! The system raises SIGBUS. The handler moves the whole mapping aside and leaves zeros in its place, so the access
//! completes. The native that made it then calls [`check`], which moves the mapping back and throws.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{Ordering, compiler_fence};

use rustix::io::Errno;
use rustix::mm::{self, MapFlags, MremapFlags, ProtFlags};

use crate::vm::{Exception, Throws, Vm};

struct Mapping {
    length: usize,
    /// Where it is while zeros take its place.
    aside: Cell<Option<*mut c_void>>,
}

// A signal handler has no other way to them. A VM runs on one thread, which is also the one that gets the signal.
thread_local! {
    static MAPPINGS: RefCell<BTreeMap<*mut c_void, Mapping>> = const { RefCell::new(BTreeMap::new()) };
    static HAS_FAULTED: Cell<bool> = const { Cell::new(false) };
}

/// What SIGBUS did before.
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

/// # Safety
/// The range is a mapping of a file, and [`forget`] is called before it is unmapped.
pub unsafe fn watch(start: *mut c_void, length: usize) {
    // SAFETY: zeros are an empty action, and the handler has the form that `SA_SIGINFO` asks for.
    PREVIOUS.get_or_init(|| unsafe {
        let [mut action, mut previous]: [libc::sigaction; 2] = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &action, &mut previous);
        previous
    });
    let aside = Cell::new(None);
    MAPPINGS.with_borrow_mut(|mappings| mappings.insert(start, Mapping { length, aside }));
}

pub fn forget(start: *mut c_void) {
    MAPPINGS.with_borrow_mut(|mappings| mappings.remove(&start));
}

extern "C" fn on_bus_error(_: i32, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the system passes the details of the signal.
    let address = unsafe { (*info).si_addr() };
    let is_handled =
        MAPPINGS.with_borrow(|mappings| match mappings.range(..=address).next_back() {
            Some((&start, mapping)) if address < start.wrapping_byte_add(mapping.length) => {
                move_aside(start, mapping).is_ok()
            }
            _ => false,
        });
    if is_handled {
        HAS_FAULTED.set(true);
    } else if let Some(previous) = PREVIOUS.get() {
        // SAFETY: this was the action before. The access is tried again, and meets it.
        unsafe { libc::sigaction(libc::SIGBUS, previous, null_mut()) };
    }
}

fn move_aside(start: *mut c_void, mapping: &Mapping) -> Result<(), Errno> {
    let (length, flags) = (mapping.length, MapFlags::PRIVATE | MapFlags::NORESERVE);
    // SAFETY: the mapping moves to addresses that were just reserved, and the zeros replace nothing.
    unsafe {
        let aside = mm::mmap_anonymous(null_mut(), length, ProtFlags::empty(), flags)?;
        mm::mremap_fixed(start, length, length, MremapFlags::MAYMOVE, aside)?;
        mapping.aside.set(Some(aside));
        let access = ProtFlags::READ | ProtFlags::WRITE;
        mm::mmap_anonymous(start, length, access, flags | MapFlags::FIXED_NOREPLACE)?;
    }
    Ok(())
}

/// Must follow each access to memory whose address came from Java code.
#[inline(always)]
pub fn check(vm: &Vm) -> Throws<()> {
    // The access comes first, and may have run the handler.
    compiler_fence(Ordering::SeqCst);
    if HAS_FAULTED.get() {
        return Err(recover(vm));
    }
    Ok(())
}

#[cold]
fn recover(vm: &Vm) -> Exception {
    HAS_FAULTED.set(false);
    let restored = MAPPINGS.with_borrow(|mappings| {
        mappings.iter().try_for_each(|(&start, mapping)| {
            let (length, Some(aside)) = (mapping.length, mapping.aside.take()) else {
                return Ok(());
            };
            // SAFETY: it goes back to its own addresses, which hold only the zeros.
            unsafe { mm::mremap_fixed(aside, length, length, MremapFlags::MAYMOVE, start) }
                .map(drop)
        })
    });
    if let Err(error) = restored {
        vm.abandon(format!("could not map a truncated file again: {error}"));
    }
    vm.throw(
        "java/lang/InternalError",
        "a fault occurred in an unsafe memory access operation",
    )
}
