//! `check` accepts a main class if and only if `java` starts it.

use super::{Project, common};

/// Each class is named after what is special about it. `Absent` is deleted once they are compiled.
const CLASSES: &str = "
class Absent extends Exception {}
class Classic { public static void main(String[] args) {} }
class Inherited extends Classic {}
class NotPublic { static void main(String[] args) {} }
class Private { private static void main(String[] args) {} }
class NotVoid { public static int main(String[] args) { return 0; } }
class Instance { public void main(String[] args) {} }
class NoArguments { void main() {} }
class PrivateThenNoArguments { private void main(String[] args) {} static void main() {} }
abstract class Abstract { void main() {} }
class PrivateConstructor { private PrivateConstructor() {} void main() {} }
class Outer { class Inner { void main() {} } }
interface Interface { static void main(String[] args) {} }
class StaticOfInterface implements Interface {}
interface WithDefault { default void main() {} }
class Default implements WithDefault {}
class PublicParameter { public void unused(Absent[] it) {} public static void main(String[] args) {} }
class PrivateParameter { private void unused(Absent it) {} public static void main(String[] args) {} }
class PublicThrows { public void unused() throws Absent {} public static void main(String[] args) {} }
class PrivateResult { private Absent unused() { return null; } static void main() {} }
class ConstructorParameter { ConstructorParameter() {} ConstructorParameter(Absent it) {} void main() {} }
class AboveMain extends PublicParameter { public static void main(String[] args) {} }
interface Unlistable { default void unused(Absent it) {} }
class BesideMain extends Classic implements Unlistable {}
class Window extends javafx.application.Application { public static void main(String[] args) {} }
";

const MAIN_CLASSES: &str = "Inherited NotPublic Private NotVoid Instance NoArguments PrivateThenNoArguments Abstract \
    PrivateConstructor Outer$Inner Interface StaticOfInterface Default PublicParameter PrivateParameter PublicThrows \
    PrivateResult ConstructorParameter AboveMain BesideMain Window";

fn project() -> Project {
    let project = Project::new();
    let javafx = "package javafx.application; public abstract class Application {}";
    project.compile("app", "", &[CLASSES, javafx]);
    std::fs::remove_file(project.path("app/Absent.class")).unwrap();
    project
}

/// Covers `previews_instance_main_methods` and `reflection_stops_at_first_method`.
#[test]
fn the_launcher_decides_which_classes_start() {
    let project = project();
    let mut options = vec![""];
    if common::dialect().previews_instance_main_methods() {
        options.push("--enable-preview");
    }
    for option in options {
        for class in MAIN_CLASSES.split_whitespace() {
            let arguments = format!("{option} -cp app '{class}'");
            let ran = project.java(&arguments);
            let checked = project.classproof(&format!("check {arguments}"));
            assert_eq!(
                checked.status, ran.status,
                "{arguments}\n{}{}",
                ran.stderr, checked.stdout
            );
        }
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let project = project();
    project
        .classproof("check -cp app PublicThrows")
        .says(&["Absent", "signature of PublicThrows.unused"]);
    project
        .classproof("check -cp app Window")
        .says(&["Window is a JavaFX application"]);
}
