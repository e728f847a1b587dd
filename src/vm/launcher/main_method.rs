//! Finding and calling `main` (JLS 12.1).

use super::HELPER;
use crate::jdk::{Errand, Main};
use crate::launcher::{self, Reflection, Start};
use crate::link::Call;
use crate::vm::{Throws, Value, Vm};

impl Vm {
    pub(super) fn call_main(&self) -> Throws<()> {
        if let Some(Errand::Version | Errand::ListModules) = self.launch.errand {
            return Ok(());
        }
        // The helper's modes. It prints its own errors, and exits.
        let (mode, what) = match &self.launch.main {
            Some(Main::Class(class)) => (1, class.clone()),
            Some(Main::Jar(jar)) => (2, jar.to_string_lossy().into_owned()),
            Some(Main::Module {
                module,
                class: None,
            }) => (3, module.clone()),
            Some(Main::Module {
                module,
                class: Some(class),
            }) => (3, format!("{module}/{class}")),
            Some(Main::SourceFile(_)) | None => return Ok(()),
        };
        let arguments = [true.into(), mode.into(), self.new_string(&what)?.into()];
        let mirror = self.call_static(
            HELPER,
            "checkAndLoadMain",
            "(ZILjava/lang/String;)Ljava/lang/Class;",
            &arguments,
        )?;
        let klass = mirror
            .object()
            .and_then(|mirror| mirror.mirrored().klass())
            .ok_or_else(|| self.null_pointer())?;
        if self.launch.errand == Some(Errand::DryRun) {
            return Ok(());
        }
        let reflection = Reflection {
            host: self,
            file_of: &|class| class.file(),
        };
        // The helper has exited if it refused the class, and stands in for a JavaFX application.
        let Ok(Start::Main(main)) = launcher::start(&reflection, &klass) else {
            self.abandon("the launcher accepted a main class that classproof cannot start".into());
        };

        self.initialise(klass)?;
        let (descriptor, arguments) = if main.member.descriptor == b"()V" {
            ("()V", Vec::new())
        } else {
            let arguments = self.new_strings(&self.launch.arguments)?;
            ("([Ljava/lang/String;)V", vec![Value::from(arguments)])
        };
        if main.member.access.is_static() {
            let method = self.find_method(klass, "main", descriptor, Call::Static)?;
            self.invoke(method, &arguments)?;
        } else {
            let instance = self.instantiate(klass, "()V", &[])?;
            self.call_virtual(instance, "main", descriptor, &arguments)?;
        }
        Ok(())
    }
}
