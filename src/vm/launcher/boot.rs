//! Bringing up the JDK's class library, in the order that it expects.

use std::io::{self, Write};

use crate::vm::{Exception, Location, Obj, Throws, Value, Vm};

const SYSTEM: &str = "java/lang/System";
const MAXIMUM_PRIORITY: i32 = 10;

impl Vm {
    /// Gives the main thread group.
    pub(super) fn boot(&self) -> Throws<Obj> {
        self.boot_class("java/lang/Class")?;
        self.initialise_all(&["java/lang/String", SYSTEM, "java/lang/Class"])?;
        self.describe_platform()?;
        let main_group = self.create_main_thread()?;
        self.initialise_all(&[
            "java/lang/Module",
            "java/lang/reflect/Method",
            "java/lang/ref/Finalizer",
        ])?;
        self.can_throw.set(true);
        // Properties and the standard streams.
        self.call_static(SYSTEM, "initPhase1", "()V", &[])?;
        // These are thrown when there is no room to load them.
        self.initialise_all(&["java/lang/OutOfMemoryError", "java/lang/StackOverflowError"])?;
        // Reflection runs on method handles once this says that they work.
        self.initialise_all(&["java/lang/invoke/MethodHandleNatives"])?;
        // The module system, which prints its own errors.
        if self
            .call_static(SYSTEM, "initPhase2", "(ZZ)I", &[false.into(), false.into()])?
            .int()
            != 0
        {
            self.halt(1);
        }
        // The security manager and the system class loader.
        if let Err(thrown) = self.call_static(SYSTEM, "initPhase3", "()V", &[]) {
            // Nowhere is left to report a failure to.
            let _ = writeln!(
                io::stdout(),
                "Error occurred during initialization of VM{}",
                trace_of(thrown)
            );
            self.halt(1);
        }
        Ok(main_group)
    }

    fn initialise_all(&self, classes: &[&str]) -> Throws<()> {
        classes
            .iter()
            .try_for_each(|class| self.initialised_class(class).map(drop))
    }

    fn describe_platform(&self) -> Throws<()> {
        let constants = self.initialised_class("jdk/internal/misc/UnsafeConstants")?;
        // SAFETY: `sysconf` takes no pointer.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as i32;
        let values: [(_, Value); 4] = [
            ("ADDRESS_SIZE0", (size_of::<usize>() as i32).into()),
            ("PAGE_SIZE", page_size.into()),
            ("BIG_ENDIAN", cfg!(target_endian = "big").into()),
            ("UNALIGNED_ACCESS", true.into()),
        ];
        values
            .into_iter()
            .for_each(|(name, value)| self.set_static_field(constants, name, value));
        Ok(())
    }

    fn create_main_thread(&self) -> Throws<Obj> {
        const GROUP: &str = "java/lang/ThreadGroup";
        let system = self.construct(GROUP, "()V", &[])?;
        let (parent, name) = (system.into(), self.new_string("main")?.into());
        // The public constructors need a current thread.
        let main = match self.dialect.threads_have_holders() {
            true => self.construct(
                GROUP,
                "(Ljava/lang/ThreadGroup;Ljava/lang/String;IZ)V",
                &[parent, name, MAXIMUM_PRIORITY.into(), false.into()],
            ),
            false => self.construct(
                GROUP,
                "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                &[Value::NULL, parent, name],
            ),
        }?;
        self.attach_thread(main, "main")?;
        Ok(self.keep_for_ever(main))
    }

    pub(super) fn abandon_boot(&self, thrown: Exception) -> ! {
        self.abandon(format!(
            "the class library did not start{}",
            trace_of(thrown)
        ))
    }
}

/// The class library may be in no state to print a stack trace. Each line follows a line break.
fn trace_of(thrown: Exception) -> String {
    let mut trace = String::new();
    for (depth, error) in std::iter::successors(Some(thrown), |error| error.cause())
        .take(8)
        .enumerate()
    {
        trace += &format!(
            "\n{}{}",
            if depth > 0 { "Caused by: " } else { "" },
            error.summary()
        );
        let frames = Location::all_of(error.0);
        frames
            .take(20)
            .for_each(|at| trace += &format!("\n\tat {at}"));
    }
    trace
}
