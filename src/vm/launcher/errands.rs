//! What the launcher prints before a program, or in its place. The JDK's own classes word it.

use super::HELPER;
use crate::jdk::{Errand, Launch, Stream};
use crate::vm::{Throws, Value, Vm, warn};

/// Says which environment variables gave options, in `java`'s words.
pub(super) fn announce_variables(launch: &Launch) {
    for (name, text) in &launch.picked_up {
        let note = if *name == "JDK_JAVA_OPTIONS" {
            "NOTE: "
        } else {
            ""
        };
        warn(format_args!("{note}Picked up {name}: {text}"));
    }
}

impl Vm {
    pub(super) fn print_requested(&self) -> Throws<()> {
        let launch = &self.launch;
        if let Some(option) = &launch.show_settings {
            let size = |bytes: Option<u64>| Value::from(bytes.unwrap_or(0) as i64);
            let arguments = [
                true.into(),
                self.new_string(option)?.into(),
                size(launch.initial_heap),
                size(launch.max_heap),
                size(launch.stack_size),
            ];
            self.call_static(
                HELPER,
                "showSettings",
                "(ZLjava/lang/String;JJJ)V",
                &arguments,
            )?;
        }
        if launch.errand == Some(Errand::ListModules) {
            self.call_static(HELPER, "listModules", "()V", &[])?;
        } else if let Some(stream) = launch.show_version {
            let is_error = stream == Stream::Error;
            self.call_static(
                "java/lang/VersionProps",
                "print",
                "(Z)V",
                &[is_error.into()],
            )?;
        }
        Ok(())
    }
}
