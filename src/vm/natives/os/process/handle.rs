//! `ProcessHandle`. A process is known by its id and its start time, since ids are reused.

use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;

use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::process::{self, Pid, PidfdFlags, Signal, WaitId, WaitIdOptions};

use super::status::Status;
use crate::vm::natives::os::fs::users::user_name;
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::os::{blocking, text};
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Obj, Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        "java/lang/ProcessHandleImpl",
        &[
            native("initNative", nothing),
            native("getCurrentPid0", |_: &Vm| i64::from(std::process::id())),
            native("isAlive0", |_: &Vm, id| {
                Status::of(id).map_or(-1, |status| status.start_time)
            }),
            native("parent0", |_: &Vm, id, start_time| {
                same_process(id, start_time).map_or(-1, |status| status.parent)
            }),
            native("getProcessPids0", list),
            native("destroy0", destroy),
            native("waitForProcessExit0", await_exit),
        ],
    ),
    (
        "java/lang/ProcessHandleImpl$Info",
        &[native("initIDs", nothing), native("info0", describe)],
    ),
];

const NOT_A_CHILD: i32 = -2;
/// As in the shell, the status of a process that a signal ended is this plus the signal's number.
const SIGNALLED: i32 = 128;

fn pid(id: i64) -> Option<Pid> {
    Pid::from_raw(i32::try_from(id).ok().filter(|&id| id > 0)?)
}

/// A start time of zero is any.
fn same_process(id: i64, start_time: i64) -> Option<Status> {
    Status::of(id).filter(|status| start_time == 0 || status.start_time == start_time)
}

/// Fills the arrays with the children of `parent`, or for zero with all processes, and gives how many there are.
fn list(_: &Vm, parent: i64, ids: Ref, parents: Ref, start_times: Ref) -> i32 {
    let all = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let found = all
        .filter_map(|id| Some((id, Status::of(id)?)))
        .filter(|(_, status)| parent == 0 || status.parent == parent);
    let mut count = 0;
    for (id, status) in found {
        for (array, value) in [
            (ids, id),
            (parents, status.parent),
            (start_times, status.start_time),
        ] {
            if let Some(slot) = array.and_then(|array| array.element(count)) {
                slot.set(value);
            }
        }
        count += 1;
    }
    count
}

fn destroy(_: &Vm, id: i64, start_time: i64, is_forced: bool) -> bool {
    let target = same_process(id, start_time).and(pid(id));
    target.is_some_and(|target| {
        process::kill_process(
            target,
            if is_forced {
                Signal::KILL
            } else {
                Signal::TERM
            },
        )
        .is_ok()
    })
}

fn await_exit(vm: &Vm, id: i64, reaps: bool) -> i32 {
    let Some(child) = pid(id) else {
        return NOT_A_CHILD;
    };
    let keeps = if reaps {
        WaitIdOptions::empty()
    } else {
        WaitIdOptions::NOWAIT
    };
    let watcher = process::pidfd_open(child, PidfdFlags::empty());
    loop {
        match (
            process::waitid(
                WaitId::Pid(child),
                WaitIdOptions::EXITED | WaitIdOptions::NOHANG | keeps,
            ),
            &watcher,
        ) {
            (Ok(Some(end)), _) => {
                return end
                    .exit_status()
                    .or(end.terminating_signal().map(|signal| SIGNALLED + signal))
                    .unwrap_or(-1);
            }
            (Ok(None), Ok(watcher)) => {
                _ = blocking::poll(vm, Fd(watcher.as_raw_fd()), PollFlags::IN, None)
            }
            // Old kernels and some sandboxes have no descriptors for processes.
            (Ok(None), Err(_)) => blocking::pause(vm),
            (Err(Errno::CHILD), _) => return NOT_A_CHILD,
            (Err(_), _) => return -1,
        }
    }
}

fn describe(vm: &Vm, info: Obj, id: i64) -> Throws<()> {
    let Some(status) = Status::of(id) else {
        return Ok(());
    };
    info.set_field("startTime", status.start_time);
    info.set_field("totalTime", status.processor_time.as_nanos() as i64);
    let line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
    let mut words: Vec<_> = line
        .split(|&byte| byte == 0)
        .take_while(|word| !word.is_empty())
        .map(<[u8]>::to_vec)
        .collect();
    if let Ok(program) = fs::read_link(format!("/proc/{id}/exe")) {
        words.splice(..words.len().min(1), [program.into_os_string().into_vec()]);
    }
    let user = fs::metadata(format!("/proc/{id}"))
        .ok()
        .and_then(|folder| user_name(folder.uid()));
    info.set_field("user", user.map(|user| vm.new_string(&user)).transpose()?);
    let strings = words
        .iter()
        .map(|word| text::decode(vm, word).map(Some))
        .collect::<Throws<Vec<_>>>()?;
    if let Some((&command, arguments)) = strings.split_first() {
        info.set_field("command", command);
        info.set_field("commandLine", Some(text::decode(vm, &words.join(&b' '))?));
        if !arguments.is_empty() {
            info.set_field(
                "arguments",
                Some(vm.new_references("java/lang/String", arguments)?),
            );
        }
    }
    Ok(())
}
