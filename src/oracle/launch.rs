//! Starting a JDK's tools so that the environment cannot change them and they cannot outlive us.

use std::path::Path;
use std::process::Command;

use super::system;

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
    system::die_with_parent(&mut command);
    command
}
