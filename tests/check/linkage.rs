//! Each kind of version skew, with its cause and its cure.

use crate::project::Project;
use crate::{NONE, main_class};

const BUILT_AGAINST: &[&str] = &[
    "package lib; public class Api { public static int count; public int size; public int fixed; public static void open(int mode) {}
        public void close() {} public static void shared() {} public static void hidden() {} public int secret; public Api() {} public Api(int mode) {} }",
    "package lib; public class Gone {}",
    "package lib; public class Shape { public static void draw() {} public void area() {} }",
    "package lib; public class Base {}",
    "package lib; public class Internal {}",
    "package lib; public interface Task {}",
    "package lib; public interface Left { default void both() {} }",
    "package lib; public interface Right {}",
];

const SHIPPED: &[&str] = &[
    "package lib; public class Api { public int count; public final int fixed = 1; public static void open(long mode) {}
        public static void close() {} public void shared() {} private static void hidden() {} int secret; }",
    "package lib; public interface Shape { static void draw() {} void area(); }",
    "package lib; public abstract class Base {}",
    "package lib; class Internal {}",
    "package lib; public interface Task { void added(); static void run(Task task) { task.added(); } }",
    "package lib; public interface Left { default void both() {} }",
    "package lib; public interface Right { default void both() {} }",
];

/// Covers `wraps_errors_of_call_sites`, `describes_missing_fields` and `interface_calls_hide_default_conflicts`.
#[test]
fn every_kind_of_reference() {
    let bodies = [
        "new lib.Gone();",
        "Object array = new lib.Gone[1][1];",
        "Object type = lib.Gone.class;",
        "lib.Api.open(1);",
        "new lib.Api(1);",
        "new lib.Api().size++;",
        "lib.Api.count++;",
        "new lib.Api().fixed = 2;",
        "new lib.Api().close();",
        "lib.Api.shared();",
        "lib.Api.hidden();",
        "new lib.Api().secret++;",
        "((lib.Shape) null).area();",
        "new lib.Base();",
        "new lib.Internal();",
        "java.util.function.IntConsumer open = lib.Api::open;",
        "java.util.function.Supplier<Object> make = lib.Gone::new;",
        "class Both implements lib.Left, lib.Right {} ((lib.Left) new Both()).both();",
        "class Both implements lib.Left, lib.Right {} new Both().both();",
    ];
    let mains: Vec<String> = bodies
        .iter()
        .enumerate()
        .map(|(number, body)| main_class(&format!("M{number}"), body))
        .collect();
    let project = Project::of(
        &[
            BUILT_AGAINST,
            &mains.iter().map(String::as_str).collect::<Vec<_>>(),
        ]
        .concat(),
    );
    project.compile("new", "", SHIPPED).write(
        "new/META-INF/maven/org.demo/lib/pom.properties",
        "groupId=org.demo\r\nartifactId=lib\r\nversion=2.0\r\n",
    );
    project.jar("lib-2.0.jar", "", &["new"]);
    assert_eq!(project.findings("check -cp app:lib"), NONE);
    for (number, body) in bodies.iter().enumerate() {
        let finding = project.predicts(&format!("-cp app:lib-2.0.jar app.M{number}"));
        assert_eq!(
            finding["phase"],
            if body.contains("Both") {
                "invoke"
            } else {
                "resolve"
            },
            "{body}"
        );
    }
    project
        .classproof("check -cp app:lib-2.0.jar:lib app.M3")
        .says(&[
            "error: void lib.Api.open(int) is missing",
            "app.M3.main(String[])  M3.java:1, offset 1, in app",
            "lib.Api comes from lib-2.0.jar (org.demo:lib:2.0)",
            "the nearest that exists is void lib.Api.open(long)",
            "the lib.Api in lib has it, but is hidden",
        ]);
}

#[test]
fn an_unimplemented_method_is_an_error_once_it_is_called() {
    let project = Project::of(&[
        "package lib; public interface Task { static void run(Task task) {} }",
        "package impl; public class Old implements lib.Task {}",
        &main_class("Calls", "lib.Task.run(new impl.Old());"),
        &main_class("Makes", "new impl.Old();"),
    ]);
    project.compile("new", "", SHIPPED);
    let finding = project.predicts("-cp app:impl:new app.Calls");
    assert_eq!(
        (&finding["class"], &finding["phase"]),
        (&"impl.Old".into(), &"invoke".into())
    );
    let path: Vec<_> = finding["call_path"]
        .as_array()
        .unwrap()
        .iter()
        .map(|call| call["method"].as_str().unwrap())
        .collect();
    assert_eq!(path, ["main", "run"]);
    assert_eq!(project.works("-cp app:impl:new app.Makes"), NONE);
}

#[test]
fn service_files() {
    let project = Project::of(&[
        "package lib; public interface Codec { void encode(); }",
        "package lib; public class Fine implements Codec { public void encode() {} }",
        "package lib; public class Needy implements Codec { public void encode() { opt.Zip.pack(); } }",
        "package lib; public class Stranger {}",
        "package lib; public class Picky implements Codec { public Picky(int size) {} public void encode() {} }",
        "package opt; public class Zip { public static void pack() {} }",
        &main_class(
            "Main",
            "for (lib.Codec codec : java.util.ServiceLoader.load(lib.Codec.class)) codec.encode();",
        ),
    ]);
    let offering = |providers: &str| project.write("lib/META-INF/services/lib.Codec", providers);
    assert_eq!(
        offering("# A comment\r\n  lib.Fine # another\r\n\r\n").works("-cp app:lib app.Main"),
        NONE
    );
    for provider in ["lib.Absent", "lib.Stranger", "lib.Picky"] {
        assert_eq!(
            offering(provider).predicts("-cp app:lib app.Main")["class"],
            provider
        );
    }
    assert_eq!(
        offering("lib.Needy").predicts("-cp app:lib app.Main")["class"],
        "lib.Needy"
    );
    assert_ne!(
        offering("\u{FEFF}lib.Fine")
            .java("-cp app:lib app.Main")
            .status,
        0
    );
    project
        .classproof("check -cp app:lib")
        .says(&["Illegal provider-class name", "byte-order mark"]);
}

#[test]
fn seals_and_signatures() {
    let project = Project::of(&[
        "package db; public class Engine {}",
        "package db; public class Turbo {}",
        &main_class("Both", "new db.Engine(); new db.Turbo();"),
        &main_class("Reversed", "new db.Turbo(); new db.Engine();"),
        &main_class("One", "new db.Turbo();"),
    ]);
    project
        .rename("db/db/Turbo.class", "extra/db/Turbo.class")
        .jar("extra.jar", "", &["extra"]);
    project.jar("sealed.jar", "Sealed: true", &["db"]).jar(
        "section.jar",
        "\nName: db/\nSealed: true",
        &["db"],
    );
    assert_eq!(
        project.predicts("-cp app:sealed.jar:extra.jar app.Both")["class"],
        "db.Turbo"
    );
    assert_eq!(
        project.predicts("-cp app:section.jar:extra.jar app.Reversed")["class"],
        "db.Engine"
    );
    assert_eq!(project.works("-cp app:sealed.jar:extra.jar app.One"), NONE);

    project.tool(
        "keytool",
        "-genkeypair -keystore keys -storepass throwaway -keypass throwaway -alias demo -dname CN=demo -keyalg EC",
    );
    let sign = |jar: &str, folder| {
        project.jar(jar, "", &[folder]).tool(
            "jarsigner",
            &format!("-keystore keys -storepass throwaway {jar} demo"),
        )
    };
    sign("signed.jar", "db");
    sign("signed-extra.jar", "extra");
    assert_eq!(
        project.predicts("-cp app:signed.jar:extra.jar app.Both")["rule"],
        "mixed-signers"
    );
    assert_eq!(
        project.works("-cp app:signed.jar:signed-extra.jar app.Both"),
        NONE
    );

    project
        .write("shaded.jar", project.read("signed.jar"))
        .write("extra.mf", "Built-By: shade\n")
        .tool("jar", "ufm shaded.jar extra.mf");
    assert_eq!(
        project.predicts("-cp app:shaded.jar:extra.jar app.Both")["rule"],
        "broken-signature"
    );
    project
        .assemble("patch", "version 52, class public db/Engine")
        .tool("jar", "uf signed.jar -C patch db/Engine.class");
    assert_eq!(
        project.predicts("-cp app:signed.jar:signed-extra.jar app.Both")["rule"],
        "broken-signature"
    );
}

/// Covers `permits_illegal_access` and `launches_instance_main_methods`.
#[test]
fn what_the_launcher_allows() {
    let project = Project::new();
    let main = "method public static main ([Ljava/lang/String;)V stack 1 locals 1 { ldc @class sun/security/x509/X500Name, pop, return }";
    project.assemble("app", &format!("version 52, class public Internal, {main}"));
    project.assemble(
        "app",
        "version 52, class public Instance, method main ()V stack 0 locals 1 { return }
        method public <init> ()V stack 1 locals 1 { aload_0, invokespecial java/lang/Object <init> ()V, return }",
    );
    project.jar(
        "exported.jar",
        "Main-Class: Internal\nAdd-Exports: java.base/sun.security.x509",
        &["app"],
    );
    project.jar("lost.jar", "Main-Class: Lost", &["app"]);
    for arguments in [
        "-cp app Internal",
        "-cp app Instance",
        "-jar exported.jar",
        "-jar lost.jar",
    ] {
        assert_eq!(
            project.classproof(&format!("check {arguments}")).status,
            project.java(arguments).status,
            "{arguments}"
        );
    }
    project
        .jar("library.jar", "", &["app"])
        .refuses("check -jar library.jar", &["library.jar has no Main-Class"]);
}

/// Covers `ignores_method_reference_tags`, `invokes_private_interface_methods` and `nest_host_failures_throw`.
#[test]
fn references_that_javac_does_not_write() {
    let project = Project::new();
    let newest = crate::common::dialect().newest_class_version();
    let main = |code: &str| {
        format!(
            "method public static main ([Ljava/lang/String;)V stack 2 locals 1 {{ {code}, return }}"
        )
    };
    let constructor = "method <init> ()V stack 1 locals 1 { aload_0, invokespecial java/lang/Object <init> ()V, return }";
    let make = |class: &str| format!("new {class}, dup, invokespecial {class} <init> ()V");
    let classes = [
        "version 52, class interface abstract Top, method public static helper ()V stack 0 locals 0 { return }
         method public inherited ()V stack 0 locals 1 { return }, method private own ()V stack 0 locals 1 { return }
         method public viaOwn ()V stack 1 locals 1 { aload_0, invokeinterface Top own ()V, return }"
            .to_owned(),
        "version 52, class interface abstract Middle implements Top".to_owned(),
        format!("version 52, class Tag, {}", main("invokestatic Top helper ()V")),
        format!(
            "version 52, class Own implements Top, {constructor}, {}",
            main(&(make("Own") + ", invokeinterface Top viaOwn ()V"))
        ),
        format!(
            "version 52, class Far implements Middle, {constructor}, {}",
            main(&(make("Far") + ", invokespecial Top inherited ()V"))
        ),
        format!("version {newest}, class Secret, method private static hide ()V stack 0 locals 0 {{ return }}"),
        format!("version {newest}, class Orphan, {}, NestHost Absent", main("invokestatic Secret hide ()V")),
    ];
    classes
        .iter()
        .for_each(|class| _ = project.assemble("app", class));
    for arguments in ["Tag", "Own", "Far", "Orphan"].map(|class| format!("-cp app {class}")) {
        if project.java(&arguments).status == 0 {
            project.works(&arguments);
        } else {
            project.predicts(&arguments);
        }
    }
}
