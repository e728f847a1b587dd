//! `-verbose:class`.

use std::io::Write;
use std::time::Instant;

use super::Observer;
use crate::vm::{Klass, Vm};

/// Prints loads and unloads to standard output, in the form of HotSpot's log.
pub struct VerboseClasses(pub Instant);

impl VerboseClasses {
    fn log(&self, tag: &str, line: &str) {
        // The program's own writes will notice a closed pipe.
        let _ = writeln!(
            std::io::stdout(),
            "[{:.3}s][info][class,{tag}] {line}",
            self.0.elapsed().as_secs_f64()
        );
    }
}

impl Observer for VerboseClasses {
    fn defined(&self, _: &Vm, klass: Klass) {
        self.log(
            "load",
            &format!(
                "{} source: {}",
                klass.java_name(),
                klass
                    .data
                    .source
                    .as_deref()
                    .unwrap_or("__JVM_DefineClass__")
            ),
        );
    }

    fn unloading(&self, _: &Vm, klass: Klass) {
        if !klass.is_array() {
            self.log("unload", &format!("unloading class {}", klass.java_name()));
        }
    }
}
