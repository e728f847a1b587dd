//! Fatal or harmless: what is reached, and what guards it.

use crate::project::Project;
use crate::{NONE, main_class};

const OPTIONAL: &str = "package opt; public class Paint { public static void use() {} }";
const HELPERS: &str = r#"
package lib;
public class Optional {
    public static final boolean PRESENT;
    static {
        boolean present;
        try { Class.forName("opt.Paint"); present = true; } catch (ClassNotFoundException absent) { present = false; }
        PRESENT = present;
    }
    public static final boolean ASKED = exists("opt.Paint");
    public final boolean perInstance = exists("opt.Paint");
    public static boolean isPresent() { return PRESENT; }
    public static boolean exists(String name) {
        try { return Class.forName(name) != null; } catch (ClassNotFoundException absent) { return false; }
    }
    public static void paint() { opt.Paint.use(); }
    public static void tolerate() { try { paint(); } catch (Throwable ignored) {} }
    public static void wrap() { try { paint(); } catch (Throwable failure) { throw new IllegalStateException(failure); } }
    public static class Adapter implements Runnable { public void run() { paint(); } }
}"#;

fn project(bodies: &[&str]) -> Project {
    let mains: Vec<String> = bodies
        .iter()
        .enumerate()
        .map(|(number, body)| main_class(&format!("M{number}"), body))
        .collect();
    Project::of(
        &[OPTIONAL, HELPERS]
            .into_iter()
            .chain(mains.iter().map(String::as_str))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn guarded_failures_are_warnings() {
    let bodies = [
        "try { opt.Paint.use(); } catch (NoClassDefFoundError absent) {}",
        "try { lib.Optional.paint(); } catch (LinkageError absent) {}",
        "lib.Optional.tolerate();",
        "try { Class.forName(\"opt.Paint\"); opt.Paint.use(); } catch (ClassNotFoundException absent) {}",
        "try { Class.forName(\"opt.Paint\"); } catch (ClassNotFoundException absent) { return; } opt.Paint.use();",
        "if (lib.Optional.PRESENT) opt.Paint.use();",
        "if (!lib.Optional.isPresent()) return; lib.Optional.paint();",
        "if (lib.Optional.ASKED && args != null) opt.Paint.use();",
        "if (new lib.Optional().perInstance) opt.Paint.use();",
        "boolean present = lib.Optional.exists(\"opt.Paint\"); System.gc(); if (present) opt.Paint.use();",
        "Runnable task = lib.Optional.PRESENT ? new lib.Optional.Adapter() : () -> {}; task.run();",
        "if (lib.Optional.class.getResource(\"/opt/Paint.class\") != null) opt.Paint.use();",
    ];
    let project = project(&bodies);
    for (number, body) in bodies.iter().enumerate() {
        let findings = project.works(&format!("-cp app:lib app.M{number}"));
        assert!(
            matches!(&findings[..], [only] if only.starts_with("warning") && only.ends_with("NoClassDefFoundError")),
            "{body}: {findings:?}"
        );
    }
}

#[test]
fn what_only_looks_like_a_guard() {
    let bodies = [
        "try { opt.Paint.use(); } catch (Throwable failure) { failure.printStackTrace(); }",
        "try { opt.Paint.use(); } catch (Exception | NoSuchMethodError other) {}",
        "try { lib.Optional.paint(); } finally { System.gc(); }",
        "lib.Optional.wrap();",
        "lib.Optional.tolerate(); lib.Optional.paint();",
        "if (lib.Optional.PRESENT) opt.Paint.use(); if (args != null) opt.Paint.use();",
        "if (lib.Optional.exists(\"java.lang.String\")) opt.Paint.use();",
        "new Thread(() -> { try { opt.Paint.use(); } catch (Throwable failure) { failure.printStackTrace(); } }).start();",
        "new Thread() { public void run() { try { opt.Paint.use(); } catch (Error failure) { failure.printStackTrace(); } } }.start();",
        "new Thread(new lib.Optional.Adapter()).start();",
        "((Runnable) Class.forName(\"lib.Optional$Adapter\").getConstructor().newInstance()).run();",
    ];
    let project = project(&bodies);
    (0..bodies.len())
        .for_each(|number| _ = project.predicts(&format!("-cp app:lib app.M{number}")));
}

#[test]
fn entry_points_decide_what_is_reached() {
    let project = Project::of(&[
        OPTIONAL,
        "package lib; public interface Sink { void write(); }",
        "package lib; public class Plain implements Sink { public void write() {} public void fancy() { opt.Paint.use(); } }",
        "package lib; public class Painted implements Sink { public void write() { opt.Paint.use(); } }",
        &main_class("Main", "lib.Sink sink = new lib.Plain(); sink.write();"),
    ]);
    assert_eq!(project.works("-cp app:lib app.Main"), NONE);
    assert_eq!(project.report("check -cp app:lib")["unlisted_notes"], 2);
    let [painted, fancy] = [
        "lib.Painted.write NoClassDefFoundError",
        "lib.Plain.fancy NoClassDefFoundError",
    ];
    assert_eq!(
        project.findings("check -cp app:lib --all"),
        [format!("note {painted}"), format!("note {fancy}")]
    );
    for arguments in [
        "-cp lib:app",
        "-cp app:lib --entry 'lib.*'",
        "--entry lib.Painted --entry lib.Plain.fancy -cp app:lib",
    ] {
        assert_eq!(
            project.findings(&format!("check {arguments}")),
            [format!("error {painted}"), format!("error {fancy}")]
        );
    }
    assert_eq!(project.findings("check -cp lib:app --entry app.Main"), NONE);
    project.refuses(
        "check -cp app:lib --entry app.Mian",
        &["app.Mian", "matches no class"],
    );
}

#[test]
fn an_adapter_that_its_own_jar_guards_is_no_entry_point() {
    let project = Project::of(&[
        OPTIONAL,
        "package app; public class Adapter extends opt.Paint { public static void install() {} }",
        "package app; public class Bridge { public static void paint() { opt.Paint.use(); } }",
        &main_class(
            "Main",
            "try { Bridge.paint(); Adapter.install(); } catch (NoClassDefFoundError absent) {}",
        ),
    ]);
    let expected = [
        "warning app.Adapter NoClassDefFoundError",
        "warning app.Bridge.paint NoClassDefFoundError",
    ];
    assert_eq!(project.works("-cp app app.Main"), expected);
    assert_eq!(project.findings("check -cp app"), expected);
}

#[test]
fn what_reflection_probably_reaches_is_a_warning() {
    let project = Project::of(&[
        OPTIONAL,
        "package lib; public interface Engine { void start(); }",
        "package lib; public class OnlyEngine implements Engine { public void start() { opt.Paint.use(); } }",
        &main_class(
            "Injected",
            "((lib.Engine) Class.forName(args[0]).getConstructor().newInstance()).start();",
        ),
        &main_class("Named", "Class.forName(\"opt.Paint\");"),
    ]);
    assert_eq!(
        project.findings("check -cp app:lib app.Injected"),
        ["warning lib.OnlyEngine.start NoClassDefFoundError"]
    );
    project.predicts("-cp app:lib app.Named");
}
