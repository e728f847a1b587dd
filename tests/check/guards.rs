//! Tests and handlers count as guards only where they prevent the failure, and the JDK makes demands of its own.

use crate::main_class;
use crate::project::Project;

const BUILT_AGAINST: [&str; 5] = [
    "package lib; public class Api { public static void open() {} public static void keep() {} }",
    "package lib; public class Base { public void describe() {} }",
    "package lib; public class Part extends Base {}",
    "package lib; public interface Task { void start(); static void run(Task task) {} }",
    "package lib; public class Gone {}",
];
const SHIPPED: [&str; 5] = [
    "package lib; public class Api { public static void keep() {} }",
    "package lib; public class Base { public void describe() {} }",
    "package lib; public class Part {}",
    "package lib; public interface Task { void start(); void stop(); static void run(Task task) { task.stop(); } }",
    "package lib; public class Maker {
        public static void serve(Runnable task) { try { task.run(); } catch (Throwable failure) { log(failure); } }
        static void log(Throwable failure) { failure.printStackTrace(); }
        public static Object make(String name) throws Exception {
        return Class.forName(name).getConstructor().newInstance(); } }",
];

/// Gives `judge` the arguments that start each body against the shipped library.
fn with_each(bodies: &[&str], judge: impl Fn(&Project, &str)) {
    let mains = bodies.iter().enumerate();
    let mains: Vec<String> = mains
        .map(|(number, body)| main_class(&format!("M{number}"), body))
        .collect();
    let sources = BUILT_AGAINST
        .into_iter()
        .chain([SHIPPED[4]])
        .chain(mains.iter().map(String::as_str));
    let project = Project::of(&sources.collect::<Vec<_>>());
    project.compile("new", "", &SHIPPED);
    (0..bodies.len()).for_each(|number| judge(&project, &format!("-cp app:new app.M{number}")));
}

#[test]
fn a_test_or_a_handler_that_lets_the_failure_happen_is_no_guard() {
    let bodies = [
        r#"if (!System.getProperty("java.version").startsWith("1.5")) lib.Api.open();"#,
        "try { lib.Api.open(); } catch (LinkageError failure) { failure.printStackTrace(); System.exit(1); }",
        "lib.Maker.serve(() -> lib.Api.open());",
        r#"try { Class.forName("lib.Gone"); } catch (Exception failure) { failure.printStackTrace(); }"#,
        "java.util.concurrent.CompletableFuture<Object> result = new java.util.concurrent.CompletableFuture<>();
         try { lib.Api.open(); } catch (LinkageError failure) { result.completeExceptionally(failure); } result.join();",
    ];
    with_each(&bodies, |project, arguments| {
        _ = project.predicts(arguments)
    });
}

#[test]
fn code_that_cannot_run_here_is_no_error() {
    let bodies = [
        r#"if (System.getProperty("java.version").startsWith("1.5")) lib.Api.open();"#,
        "try { lib.Api.keep(); } catch (NoSuchMethodError older) { lib.Api.open(); }",
        "Object nothing = null; System.out.println((lib.Gone) nothing);",
    ];
    with_each(&bodies, |project, arguments| _ = project.works(arguments));
}

#[test]
fn constants_are_followed_into_reflection() {
    let bodies = [
        r#"lib.Maker.make("lib.Gone");"#,
        r#"lib.Api.class.getMethod("open");"#,
        "class Bean { public void set(lib.Gone gone) {} } Bean.class.getDeclaredMethods();",
    ];
    with_each(&bodies, |project, arguments| {
        _ = project.predicts(arguments)
    });
}

#[test]
fn lambdas_fail_for_both_check_and_diff_check() {
    let bodies = [
        "lib.Task.run(() -> {});",
        "java.util.function.Consumer<lib.Part> describe = lib.Base::describe;",
    ];
    with_each(&bodies, |project, arguments| {
        let (ran, findings) = (
            project.java(arguments),
            project.findings(&format!("check {arguments}")),
        );
        let mut errors = findings.iter().filter(|it| it.starts_with("error"));
        let error = errors.next().and_then(|it| it.rsplit(' ').next());
        assert!(
            error.is_some_and(|it| ran.stderr.contains(it)),
            "{findings:?} {}",
            ran.stderr
        );
        let compared = project.classproof(&format!("diff check {arguments} --format json"));
        assert_eq!(compared.status, 0, "{}{}", compared.stdout, compared.stderr);
        let report: serde_json::Value = serde_json::from_str(&compared.stdout).unwrap();
        let count = |key: &str| report[key].as_u64().unwrap();
        assert_eq!(count("agree") - count("accepted"), 2, "{report:#}");
    });
}

/// Covers `service_loader_wraps_linkage_errors`.
#[test]
fn a_provider_that_does_not_link_gets_past_a_handler_as_on_the_jvm() {
    let body = "try { java.util.ServiceLoader.load(lib.Codec.class).iterator().next(); }
        catch (java.util.ServiceConfigurationError unusable) {}";
    let project = Project::of(&[
        "package opt; public class Failure extends RuntimeException {}",
        "package lib; public interface Codec {}",
        "package lib; public class Fancy implements Codec { void fail() { throw new opt.Failure(); } }",
        &main_class("Main", body),
    ]);
    project.write("lib/META-INF/services/lib.Codec", "lib.Fancy\n");
    let ran = project.java("-cp app:lib app.Main");
    let checked = project.classproof("check -cp app:lib app.Main");
    assert_eq!(
        ran.status, checked.status,
        "{}{}",
        ran.stderr, checked.stdout
    );
}
