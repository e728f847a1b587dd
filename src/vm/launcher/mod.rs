//! What the `java` command does: bring up the class library, run `main`, and wait for the other threads.

mod boot;
mod errands;
mod main_method;
mod options;
mod properties;
mod source_file;

use std::io;

pub(super) use options::Flags;
pub use options::{refuse_unsupported, unreported};
pub(super) use properties::vm_properties;
pub use source_file::compile as compile_source_file;

use crate::jdk::{Jdk, JdkError, Launch, Main};
use crate::source::{Archive, SourceError};
use crate::vm::{Exit, Obj, Options, Throws, Vm};

const HELPER: &str = "sun/launcher/LauncherHelper";

/// Why a program could not be started.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(
        "`run` needs JDK 17, 21 or 25, and this is JDK {0}; choose another with --jdk or JAVA_HOME"
    )]
    Release(u16),
    #[error("could not reserve memory for the heap or the stack")]
    Memory(#[source] io::Error),
    #[error("{0} is not supported since JDK 9")]
    Obsolete(&'static str),
    #[error("`java`'s option {} is not supported", .0.escape_debug())]
    Option(String),
    #[error("could not compile the source file")]
    Compiler(#[source] io::Error),
    #[error(transparent)]
    Jdk(#[from] JdkError),
    #[error(transparent)]
    Source(#[from] SourceError),
}

/// Runs a program to its end, with this process's standard streams, folder and environment.
pub fn run(jdk: &Jdk, mut launch: Launch, options: &Options) -> Result<Exit, StartError> {
    if let Some(option) = launch.foreign_option(jdk.dialect())
        && jdk.dialect().has_modules()
    {
        return Err(StartError::Obsolete(option));
    }
    errands::announce_variables(&launch);
    let mut _compiled = None;
    if let Some(Main::SourceFile(path)) = launch.main.clone() {
        _compiled = source_file::compile(jdk, &path, &mut launch)?;
        if _compiled.is_none() {
            return Ok(Exit::Status(1));
        }
    }
    if let Some(Main::Jar(jar)) = &launch.main
        && Archive::open(jar).is_err()
    {
        let problem = if std::fs::File::open(jar).is_err() {
            "Unable to access"
        } else {
            "Invalid or corrupt"
        };
        super::warn(format_args!("Error: {problem} jarfile {}", jar.display()));
        return Ok(Exit::Status(1));
    }

    let vm = Box::new(Vm::new(jdk, launch, options)?);
    let collects_always = options.collects_always;
    let main = move |vm: &Vm| {
        let main_group = vm
            .scoped(|| vm.boot())
            .unwrap_or_else(|thrown| vm.abandon_boot(thrown));
        vm.collects_always.set(collects_always);
        // Once it has ended, neither the main thread nor what it threw may keep a loader alive.
        let has_failed = vm.scoped(|| {
            let outcome = vm.scoped(|| vm.print_requested().and_then(|()| vm.call_main()));
            vm.detach_thread(outcome.err());
            outcome.is_err()
        });
        if let Err(thrown) = vm.shut_down(main_group) {
            vm.abandon(thrown.summary());
        }
        vm.halt(has_failed.into())
    };
    vm.spawn(None, vm.stack_size, main)
        .map_err(StartError::Memory)?;
    let exit = vm.run_threads();
    if options.ends_process {
        std::mem::forget(vm);
    }
    Ok(exit)
}

impl Vm {
    /// Waits for the threads that are not daemons, then runs the shutdown hooks.
    fn shut_down(&self, main_group: Obj) -> Throws<()> {
        self.attach_thread(main_group, "DestroyJavaVM")?;
        self.await_other_threads();
        self.call_static("java/lang/Shutdown", "shutdown", "()V", &[])
            .map(drop)
    }
}
