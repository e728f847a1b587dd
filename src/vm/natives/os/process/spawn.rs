//! `ProcessBuilder.start`.

use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::Access;
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, pipe_with};

use crate::vm::natives::os::errors::{IO_EXCEPTION, describe, errno};
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Obj, Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[(
    "java/lang/ProcessImpl",
    &[native("init", nothing), native("forkAndExec", start)],
)];

struct Request {
    program: OsString,
    arguments: Vec<OsString>,
    /// As `NAME=value`, unless it is inherited.
    environment: Option<Vec<OsString>>,
    folder: Option<OsString>,
}

/// The first `count` of the C strings in a `byte[]`.
fn strings(block: Obj, count: i32) -> Vec<OsString> {
    block
        .elements::<u8>()
        .to_vec()
        .split(|&byte| byte == 0)
        .take(count as usize)
        .map(|text| OsStr::from_bytes(text).into())
        .collect()
}

/// `streams` has the descriptors for the child's standard streams, with -1 for each that is to be a pipe. They are
/// replaced with our ends of the pipes, and -1 for the others.
#[allow(clippy::too_many_arguments, reason = "they are the method's")]
fn start(
    vm: &Vm,
    _: Obj,
    _mechanism: i32,
    _helper: Ref,
    program: Obj,
    arguments: Obj,
    argument_count: i32,
    environment: Ref,
    variable_count: i32,
    folder: Ref,
    streams: Obj,
    merges_errors: bool,
) -> Throws<i32> {
    let request = Request {
        program: strings(program, 1).remove(0),
        arguments: strings(arguments, argument_count),
        environment: environment.map(|block| strings(block, variable_count)),
        folder: folder.map(|folder| strings(folder, 1).remove(0)),
    };
    streams
        .elements()
        .lend(|streams| request.start(streams, merges_errors))
        .map_err(|error| {
            let (number, text) = (error.raw_os_error(), describe(error));
            let message = match vm.dialect.failed_processes_name_the_step() {
                true => format!("Exec failed, error: {number} ({text}) "),
                false => format!("error={number}, {text}"),
            };
            vm.throw(IO_EXCEPTION, &message)
        })
}

/// The child's end of a standard stream, and ours if it is a pipe.
fn connect(given: i32, is_input: bool) -> Result<(OwnedFd, Option<OwnedFd>), Errno> {
    if Fd(given) != Fd::CLOSED {
        return Ok((Fd(given).duplicate()?, None));
    }
    let (reader, writer) = pipe_with(PipeFlags::CLOEXEC)?;
    Ok(if is_input {
        (reader, Some(writer))
    } else {
        (writer, Some(reader))
    })
}

impl Request {
    fn start(&self, streams: &mut [i32], merges_errors: bool) -> Result<i32, Errno> {
        let ends = [
            connect(streams[0], true)?,
            connect(streams[1], false)?,
            connect(streams[2], false)?,
        ];
        let spawn = |command: &mut Command| {
            let end = |index: usize| ends[index].0.try_clone();
            command
                .stdin(end(0)?)
                .stdout(end(1)?)
                .stderr(end(if merges_errors { 1 } else { 2 })?);
            self.configure(command).spawn()
        };
        let file = self.locate()?;
        let child = match spawn(Command::new(&file).arg0(&self.program)).map_err(errno) {
            // A script needs no first line that names its shell.
            Err(Errno::NOEXEC) => spawn(Command::new("/bin/sh").arg(&file)).map_err(errno),
            child => child,
        }?;
        for (stream, (_, ours)) in streams.iter_mut().zip(ends) {
            *stream = ours.map_or(Fd::CLOSED, Fd::from).0;
        }
        Ok(child.id() as i32)
    }

    /// A bare name is looked for on our own `PATH`, whatever the child's is.
    fn locate(&self) -> Result<PathBuf, Errno> {
        if self.program.as_bytes().contains(&b'/') {
            return Ok(self.program.clone().into());
        }
        let path = std::env::var_os("PATH").unwrap_or_else(|| ":/bin:/usr/bin".into());
        let mut failure = Errno::NOENT;
        for file in std::env::split_paths(&path)
            .map(|folder| Path::new(".").join(folder).join(&self.program))
        {
            let from_here = Path::new(self.folder.as_deref().unwrap_or_default()).join(&file);
            match rustix::fs::access(&from_here, Access::EXEC_OK) {
                Ok(()) if from_here.is_file() => return Ok(file),
                Ok(()) | Err(Errno::ACCESS) if !self.program.is_empty() => failure = Errno::ACCESS,
                _ => {}
            }
        }
        Err(failure)
    }

    fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        if let Some(variables) = &self.environment {
            command
                .env_clear()
                .envs(variables.iter().filter_map(|variable| {
                    let mut parts = variable
                        .as_bytes()
                        .splitn(2, |&byte| byte == b'=')
                        .map(OsStr::from_bytes);
                    parts.next().zip(parts.next())
                }));
        }
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command.args(&self.arguments)
    }
}
