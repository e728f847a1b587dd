//! Starting a JDK's tools so that the environment cannot change them and they cannot outlive us.

use std::path::Path;
use std::process::Command;

/// The variables from which the launcher, the JVM and javac take options.
const OPTION_VARIABLES: [&str; 6] = [
    "JAVA_TOOL_OPTIONS",
    "_JAVA_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "JDK_JAVAC_OPTIONS",
    "_JAVA_LAUNCHER_DEBUG",
    "CLASSPATH",
];

/// A command for `java` or `javac` that takes no options from the environment. On Linux its process is killed when
/// the *thread* that spawned it ends, even by SIGKILL, so that thread must wait for it.
pub fn isolated_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    for variable in OPTION_VARIABLES {
        command.env_remove(variable);
    }
    // In the C locale a JVM cannot open a path that is not ASCII.
    command.env("LC_ALL", "C.UTF-8");
    #[cfg(target_os = "linux")]
    die_with_parent(&mut command);
    command
}

#[cfg(target_os = "linux")]
fn die_with_parent(command: &mut Command) {
    use std::io;
    use std::os::unix::process::{CommandExt, parent_id};

    let parent = std::process::id();
    let arm = move || {
        // SAFETY: this request takes one signal number and touches no memory.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
        // The parent may have died just before.
        if parent_id() == parent {
            Ok(())
        } else {
            Err(io::ErrorKind::Interrupted.into())
        }
    };
    // SAFETY: between fork and exec, `arm` makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(arm) };
}
