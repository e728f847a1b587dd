//! Finding and calling `main` (JLS 12.1).

use crate::jdk::Main;
use crate::link::Call;
use crate::vm::{Throws, Value, Vm};

const HELPER: &str = "sun/launcher/LauncherHelper";

impl Vm {
    pub(super) fn call_main(&self) -> Throws<()> {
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
        let (is_static, takes_arguments) = self.main_form()?;

        self.initialise(klass)?;
        let descriptor = if takes_arguments {
            "([Ljava/lang/String;)V"
        } else {
            "()V"
        };
        let arguments = [Value::from(self.new_strings(&self.launch.arguments)?)];
        let arguments = &arguments[..usize::from(takes_arguments)];
        match is_static {
            true => self.invoke(
                self.find_method(klass, "main", descriptor, Call::Static)?,
                arguments,
            ),
            false => self.call_virtual(
                self.instantiate(klass, "()V", &[])?,
                "main",
                descriptor,
                arguments,
            ),
        }
        .map(drop)
    }

    /// Whether the `main` that the helper chose is static, and whether it takes arguments. A release that has
    /// only the classic form says neither.
    fn main_form(&self) -> Throws<(bool, bool)> {
        let helper = self.boot_class(HELPER)?;
        let read = |name| self.static_field(helper, name).map(Value::int);
        Ok(
            match (
                read("isStaticMain").zip(read("noArgMain")),
                read("mainType"),
            ) {
                (Some((is_static, no_arguments)), _) => (is_static != 0, no_arguments == 0),
                (None, Some(bits)) => (bits & 1 == 0, bits & 2 == 0),
                (None, None) => (true, true),
            },
        )
    }
}
