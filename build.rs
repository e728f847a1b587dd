//! Compiles the agent that `diff run` loads into the JVM. The binary carries it, so using it takes only a JDK.

use std::env;
use std::path::Path;
use std::process::Command;

const ROOT: &str = "src/oracle/run/agent/library.rs";
const SOURCES: [&str; 3] = ["src/oracle/run/agent", "src/journal", "src/names"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_linux = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux");
    if is_linux && env::var_os("CARGO_FEATURE_HARNESS").is_some() {
        compile_agent();
    }
}

fn compile_agent() {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("Cargo sets {name}"));
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([
        ROOT,
        "--edition=2024",
        "--crate-type=cdylib",
        "--crate-name=agent",
        "--cap-lints=allow",
    ]);
    rustc.args([
        "-Copt-level=1",
        "-Cpanic=abort",
        "-Cstrip=symbols",
        "-Ctarget-feature=-crt-static",
    ]);
    rustc.arg("--target").arg(variable("TARGET"));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc
        .arg("-o")
        .arg(Path::new(&variable("OUT_DIR")).join("agent"));
    assert!(
        rustc.status().is_ok_and(|status| status.success()),
        "cannot compile {ROOT}"
    );
}
