//! Loader files, against real loaders that are wired the same way.

use crate::NONE;
use crate::project::Project;

/// Runs `addon.Addon` in a loader over `args[0]`, which is child-first if there is a second argument.
const HOST: &str = r#"
package app;
public class Host extends java.net.URLClassLoader {
    private final boolean childFirst;
    Host(java.net.URL url, boolean childFirst) { super(NAME new java.net.URL[] { url }, Host.class.getClassLoader()); this.childFirst = childFirst; }
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> known = findLoadedClass(name);
        if (known != null) return known;
        return childFirst && findResource(name.replace('.', '/') + ".class") != null ? findClass(name) : super.loadClass(name, resolve);
    }
    public static void main(String[] args) throws Exception {
        Host host = new Host(new java.io.File(args[0]).toURI().toURL(), args.length > 1);
        ((Runnable) host.loadClass(args[0] + ".Addon").getConstructor().newInstance()).run();
    }
}"#;

fn project() -> Project {
    let project = Project::of(&[
        &HOST.replace(
            "NAME",
            if crate::common::dialect().has_modules() {
                "\"plugin\","
            } else {
                ""
            },
        ),
        "package log; public class Sink { public String name() { return \"sink\"; } }",
        "package log; public class Sinks { public static Sink standard() { return new Sink(); } }",
        "package addon; public class Addon implements Runnable { public void run() { log.Sinks.standard().name(); } }",
        "package wire; public class Addon extends Frame implements Runnable { public void run() {} }",
        "package wire; class Frame {}",
    ]);
    project
        .write("addon/log/Sink.class", project.read("log/log/Sink.class"))
        .rename("wire/wire/Frame.class", "app/wire/Frame.class");
    project
}

fn plugin(path: &str, delegation: &str) -> String {
    format!(
        "version = 1\n[[loader]]\nname = \"plugin\"\npath = [\"{path}\"]\ndelegation = \"{delegation}\"\n"
    )
}

#[test]
fn constraints_split_packages_and_imports() {
    let project = project();
    let check = "-cp app:log --loaders loaders.toml";
    project.write("loaders.toml", plugin("addon", "parent-first"));
    assert_eq!(project.java("-cp app:log app.Host addon").status, 0);
    assert_eq!(project.findings(&format!("check {check}")), NONE);

    project.write("loaders.toml", plugin("addon", "child-first"));
    assert!(
        project
            .java("-cp app:log app.Host addon child-first")
            .stderr
            .contains("LinkageError: loader constraint violation")
    );
    assert_eq!(
        project.findings(&format!("check {check}")),
        ["error addon.Addon.run LinkageError"]
    );
    project.classproof(&format!("check {check}")).says(&[
        "two loaders disagree on log.Sink",
        "loader 'app' has a copy in log",
        "loader 'plugin' has a copy in addon",
        "addon.Addon of 'plugin' uses log.Sink log.Sinks.standard() of 'app'",
    ]);

    project.write(
        "loaders.toml",
        plugin("addon", "child-first") + "imports = { \"log\" = \"app\" }",
    );
    assert_eq!(project.findings(&format!("check {check}")), NONE);

    project.write("loaders.toml", plugin("wire", "parent-first"));
    let finding = project.predicts_of(check, "-cp app:log app.Host wire");
    assert_eq!(
        (&finding["class"], &finding["loader"]),
        (&"wire.Addon".into(), &"plugin".into())
    );
    assert!(
        finding["cause"]
            .as_str()
            .unwrap()
            .contains("package wire is split between loaders")
    );
}

#[test]
fn bundles_see_only_what_they_import() {
    let project = Project::new();
    project
        .assemble(
            "conf/user",
            "version 52, class public user/A extends api/sub/Base",
        )
        .assemble("conf/api", "version 52, class public api/sub/Base");
    let bundles = |imports: &str| {
        let bundle = |name| {
            format!(
                "[[loader]]\r\nname = \"{name}\"  \r\nparent = \"platform\"\r\npath = [\"{name}\"]\r\n"
            )
        };
        project.write(
            "conf/bündles.toml",
            format!(
                "\u{FEFF}version = 1\r\n{}{imports}\r\n{}",
                bundle("user"),
                bundle("api")
            ),
        )
    };
    assert_eq!(
        bundles("imports = { \"api.*\" = \"api\" }").findings("check --loaders conf/bündles.toml"),
        NONE
    );
    bundles("imports = { \"api\" = \"api\" }")
        .classproof("check --loaders conf/bündles.toml")
        .says(&["conf/api of loader 'api' is not visible"]);
}

#[test]
fn a_fault_in_a_loader_file_has_its_line() {
    let project = Project::new();
    project.assemble("classes", "version 52, class A");
    let good = plugin("classes", "child-first");
    let faults = [
        (
            good.replace("version = 1", "version = 2"),
            "line 1",
            "version = 1",
        ),
        (good.replace("version = 1", ""), "line 1", "version"),
        (good.replace("plugin", "platform"), "line 3", "is taken"),
        (
            good.replace("classes", "absent.jar"),
            "line 4",
            "No such file",
        ),
        (
            good.replace("child-first", "sideways"),
            "line 5",
            "parent-first",
        ),
        (
            good.clone() + "parent = \"plugin\"",
            "line 6",
            "no loader `plugin`",
        ),
        (
            good.clone() + "imports = { p = \"nobody\" }",
            "line 6",
            "no loader `nobody`",
        ),
        (good.clone() + "pth = []", "line 6", "pth"),
        (good.clone() + "entries = [\"Absent\"]", "line 6", "Absent"),
        (good.clone() + "\n= =", "line 7", ""),
    ];
    for (text, line, problem) in faults {
        project.write("loaders.toml", text).refuses(
            "check --loaders loaders.toml",
            &["loaders.toml", line, problem],
        );
    }
}
