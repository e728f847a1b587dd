//! Running generated programs in fresh loaders of one JVM.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::slice;
use std::sync::LazyLock;

use crate::classfile::{Constant, model, text};
use crate::diff::trial::TrialError;
use crate::generate::deployment::{Jar, MAIN};
use crate::jdk::Jdk;
use crate::oracle::{LoaderSpec, Oracle, Program, Script, Setup};

const LAUNCHER: &str = "classproof/deployment/Launcher";
const LAUNCHER_SOURCE: &str = include_str!("../../../../javasrc/oracle/deployment/Launcher.java");

/// What the oracle calls, in the program's loader.
static START: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let main = MAIN.replace('/', ".");
    let start = format!(
        r#"version 52
        class public super Start
        method public static run ()Ljava/lang/String; stack 2 locals 0 {{
            ldc @class Start, ldc "{main}"
            invokestatic {LAUNCHER} launch (Ljava/lang/Class;Ljava/lang/String;)Ljava/lang/String;
            areturn
        }}"#
    );
    text::assemble(&start).expect("the text is fixed")
});

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Works,
    /// With what the program printed about it. A generated program fails only in answer to a failure of linkage.
    Fails(String),
    Lost(String),
}

pub struct Runner {
    oracle: Oracle,
    _launcher: Program,
}

impl Runner {
    pub fn new(jdk: &Jdk) -> Result<Self, TrialError> {
        let launcher = Program::compiled(jdk, "launcher", &[("Launcher.java", LAUNCHER_SOURCE)])?;
        let mut option = OsString::from("-Xbootclasspath/a:");
        option.push(launcher.folder());
        let mut setup = Setup::new(jdk)?;
        // Most of the time of a short failing run would go into its stack traces.
        setup.options = vec![option, "-XX:-StackTraceInThrowable".into()];
        Ok(Self {
            oracle: Oracle::new(setup),
            _launcher: launcher,
        })
    }

    /// `paths` are where the jars have been written.
    pub fn run(&mut self, jars: &[Jar], paths: &[PathBuf]) -> Result<Ending, TrialError> {
        let mut classes = vec![("Start", START.clone())];
        for (name, class) in jars.iter().flat_map(|jar| &jar.classes) {
            let bytes = without_exit(class.clone()).write();
            classes.push((name, bytes.map_err(io::Error::other)?));
        }
        let classes = classes
            .iter()
            .map(|(name, bytes)| (name.as_bytes(), &bytes[..]));
        let mut script = Script::new_scene();
        script.add_loader(&LoaderSpec {
            name: "app",
            paths,
            classes: classes.collect(),
            ..LoaderSpec::default()
        });
        script.run(0, b"Start");

        let transcript = self.oracle.follow(slice::from_ref(&script))?.remove(0);
        let printed = transcript
            .steps
            .first()
            .and_then(|step| step.returned.clone());
        Ok(match printed {
            Some(printed) if printed.is_empty() => Ending::Works,
            Some(printed) => Ending::Fails(printed),
            None => Ending::Lost(format!("{transcript:?}")),
        })
    }
}

/// The class with its calls of `System.exit` turned to the launcher's.
fn without_exit(mut class: model::Class) -> model::Class {
    let pool = &mut class.pool;
    if pool.find(Constant::Utf8(b"exit")).is_some() {
        let call = pool.method("java/lang/System", "exit", "(I)V");
        let replacement = Constant::Method {
            class: pool.class(LAUNCHER),
            name_and_type: pool.name_and_type("exit", "(I)V"),
        };
        pool.set(call, replacement);
    }
    class
}
