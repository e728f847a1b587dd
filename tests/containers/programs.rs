//! The programs of `javasrc/containers`, which the tests and the benchmark both run.

use std::io;
use std::path::Path;
use std::process::Command;

pub struct Program {
    /// Its folder in `javasrc/containers`.
    pub name: &'static str,
    /// The jars that it is compiled against.
    libraries: &'static [&'static str],
    /// Whether it opens them itself, rather than finding them on the class path.
    loads_libraries: bool,
}

pub const TOMCAT: Program = Program {
    name: "tomcat",
    libraries: &[
        "tomcat10-annotations-api",
        "tomcat10-api",
        "tomcat10-catalina",
        "tomcat10-coyote",
        "tomcat10-jasper",
        "tomcat10-jasper-el",
        "tomcat10-jaspic-api",
        "tomcat10-jni",
        "tomcat10-juli",
        "tomcat10-servlet-api",
        "tomcat10-util",
        "tomcat10-util-scan",
    ],
    loads_libraries: false,
};
pub const EQUINOX: Program = Program {
    name: "equinox",
    libraries: &["eclipse-osgi"],
    loads_libraries: false,
};
pub const H2: Program = Program {
    name: "h2",
    libraries: &["h2"],
    loads_libraries: true,
};
pub const BYTE_BUDDY: Program = Program {
    name: "byte-buddy",
    libraries: &["byte-buddy"],
    loads_libraries: false,
};

impl Program {
    /// Builds it in `built` against Debian's `jars`, and gives the arguments with which `java` runs it.
    pub fn build(&self, java: &Path, jars: &Path, built: &Path) -> io::Result<Vec<String>> {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("javasrc/containers");
        let (jars, parts) = (jars.display(), built.display());
        let libraries: String = self
            .libraries
            .iter()
            .map(|name| format!("{jars}/{name}.jar:"))
            .collect();
        let mut command = Command::new(java);
        let output = command
            .arg(sources.join("Build.java"))
            .arg(sources.join(self.name))
            .arg(&libraries)
            .arg(built)
            .output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(
                &[output.stdout, output.stderr].concat(),
            )));
        }
        Ok(vec![
            format!("-Dparts={parts}"),
            format!("-Djars={jars}"),
            format!(
                "--class-path={}{parts}/main.jar",
                if self.loads_libraries { "" } else { &libraries }
            ),
            "Main".into(),
        ])
    }
}
