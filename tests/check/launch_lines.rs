//! A line of a start script means to `check` what it means to `java`.

use std::process::Command;

use super::{Project, common, main_class};

const EXPORT: &str = "--add-exports=java.base/sun.security.x509=ALL-UNNAMED";

/// `app.Main` works with `new` and not with `old`. `Internal` needs [`EXPORT`].
fn project() -> Project {
    let project = Project::new();
    let api = |parameter| {
        format!(
            "package lib; public class Api {{ public static void open({parameter} mode) {{}} }}"
        )
    };
    let internal = "version 52, class public Internal
        method public static main ([Ljava/lang/String;)V stack 1 locals 1 { ldc @class sun/security/x509/X500Name, pop, return }";
    project
        .compile("new", "", &[&api("int")])
        .compile("old", "", &[&api("long")])
        .compile("app", "-cp new", &[&main_class("Main", "lib.Api.open(1);")])
        .assemble("app", internal)
        .jar(
            "app.jar",
            "Main-Class: app.Main\nClass-Path: new/",
            &["app"],
        );
    project
}

impl Project {
    /// Asserts that `check` passes a line if and only if `java` runs it to its end, and tells which.
    #[track_caller]
    fn passes_in(&self, variables: &[(&str, &str)], line: &str) -> bool {
        let mut java = Command::new(common::jdk().java().unwrap());
        let ran = self.run(java.envs(variables.iter().copied()), line);
        let checked = self.run(
            common::classproof().envs(variables.iter().copied()),
            &format!("check java {line}"),
        );
        assert_eq!(
            checked.status == 0,
            ran.status == 0,
            "{variables:?} {line}\njava: {}{}\ncheck: {}{}",
            ran.stdout,
            ran.stderr,
            checked.stdout,
            checked.stderr
        );
        ran.status == 0
    }

    #[track_caller]
    fn passes(&self, line: &str) -> bool {
        self.passes_in(&[], line)
    }
}

#[test]
fn the_programs_arguments_are_its_own() {
    let project = project();
    assert!(project.passes("-cp app:new app.Main -cp app:old --help --jdk none @none"));
    assert!(project.passes("-jar -Xmx64m app.jar --format csv"));
    assert!(!project.passes("-cp app:old app.Main -cp app:new"));

    // Without `java`, classproof's own options may follow the program too.
    let checked = project.classproof("check -cp app:old app.Main --port=80 --format json --help");
    assert_eq!(checked.report()["findings"][0]["class"], "app.Main");
    assert!(
        checked.stderr.contains("--port --help"),
        "{}",
        checked.stderr
    );
    project
        .classproof("check -jar app.jar --format csv")
        .says(&["no errors"]);
}

#[test]
fn the_path_of_java_chooses_the_jdk() {
    let project = project();
    let java = common::jdk().java().unwrap();
    let line = format!("check --format json {} -jar app.jar", java.display());
    let checked = project.run(common::classproof().env("JAVA_HOME", "nowhere"), &line);
    assert_eq!(checked.report()["jdk"], common::jdk().release());

    let elsewhere = project.classproof("check /nowhere/bin/java -jar app.jar");
    assert_eq!(elsewhere.status, 0);
    assert!(elsewhere.stderr.contains("the default JDK is used"));
}

/// Covers `reads_launcher_options_variable`.
#[test]
fn options_come_from_the_environment_and_from_files() {
    let project = project();
    assert!(project.passes_in(
        &[("_JAVA_OPTIONS", "-Djava.class.path=app:new")],
        "-cp app:old app.Main"
    ));
    assert!(!project.passes_in(
        &[("JAVA_TOOL_OPTIONS", "-Djava.class.path=app:new")],
        "-cp app:old app.Main"
    ));
    assert!(!project.passes_in(&[("JAVA_TOOL_OPTIONS", "-cp app:new")], "-jar app.jar"));
    project.passes_in(&[("JDK_JAVA_OPTIONS", "-cp 'app:new'")], "app.Main");
    project.passes_in(&[("JDK_JAVA_OPTIONS", "app.Main")], "-jar app.jar");

    project
        .write("options", format!("-Da='b c'\n{EXPORT}\n"))
        .write(
            "flags",
            "# Old and new JDKs run this.\n+IgnoreUnrecognizedVMOptions\n",
        );
    project.passes("-cp app Internal");
    assert!(project.passes("-XX:Flags=flags -XX:VMOptionsFile=options -cp app Internal"));
    assert!(!project.passes("-XX:VMOptionsFile=absent -jar app.jar"));
}

/// Covers `knows_security_manager_keywords` and `refuses_security_managers`.
#[test]
fn options_that_the_release_refuses_are_refused() {
    let project = project();
    for options in [
        "-Djava.security.manager=allow",
        "-Djava.security.manager=disallow",
        "-XX:MaxPermSize=64m",
        "-XX:+UseBiasedLocking",
        "-XX:+IgnoreUnrecognizedVMOptions -XX:MaxPermSize=64m -bogus",
        "-XX:+UseSerialGC -XX:+UseParallelGC",
        "-Xms128m -Xmx64m",
        "--finalization=disabled",
        "-Djava.system.class.loader=Absent",
    ] {
        project.passes(&format!("{options} -jar app.jar"));
    }
    project.refuses(
        "check -XX:+Bogus -jar app.jar",
        &["does not start", "Bogus"],
    );
}

#[test]
fn judging_options_writes_no_file() {
    let project = project();
    project.write("gc.log", "of the real run");
    let line = "check -Xlog:gc:file=gc.log -Xloggc:gc.log -XX:+IgnoreUnrecognizedVMOptions -XX:ArchiveClassesAtExit=gc.log -jar app.jar";
    assert_eq!(project.classproof(line).status, 0);
    assert_eq!(project.read("gc.log"), b"of the real run");
}

#[test]
fn what_holds_no_classes_is_passed_over() {
    let project = project();
    project
        .write("parent.pom", "<project/>")
        .jar("new.zip", "", &["new"]);
    assert!(project.passes("-cp 'conf:app:parent.pom:nowhere/*:new.zip' app.Main"));
    assert!(!project.passes("-cp app:new/lib/Api.class app.Main"));
    assert!(!project.passes("-p new.zip -jar app.jar"));
    project.refuses("check -cp app:new:lost.jar app.Main", &["lost.jar"]);
}

/// Covers `agents_declare_public_methods`.
#[test]
fn an_agent_runs_before_the_program() {
    let project = project();
    let agents = "
        class Opens { public static void premain(String options) { lib.Api.open(1); } }
        class NotPublic { static void premain(String options) {} }
        class Inherits extends Opens {}
        class Quiet { public static void main(String[] args) {} }";
    project.compile("agents", "-cp new", &[agents]);
    for class in ["Opens", "NotPublic", "Inherits"] {
        project.jar(
            "agent.jar",
            &format!("Premain-Class: {class}"),
            &["agents", "new"],
        );
        project.passes("-XX:-CreateCoredumpOnCrash -javaagent:agent.jar=verbose -cp app app.Main");
    }
    project.jar("agent.jar", "Premain-Class: Opens", &["agents"]);
    assert_eq!(
        project.findings("check -javaagent:agent.jar -cp old Quiet"),
        ["error Opens.premain NoSuchMethodError"]
    );
    project.refuses("check -javaagent:app.jar -jar app.jar", &["Premain-Class"]);
}
