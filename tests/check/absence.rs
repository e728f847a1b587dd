//! When an absent library is an error.

use crate::main_class;
use crate::project::Project;

const LIBRARY: &str = r#"
package lib;
public class Printer {
    public static void always() { opt.Paint.use(); }
    public static void seldom(int level) { if (level > 0) second(level); }
    static void second(int level) { if (level > 1) third(level); }
    static void third(int level) { if (level > 2) fourth(level); }
    static void fourth(int level) { if (level > 3) fifth(level); }
    static void fifth(int level) { if (level > 4) opt.Paint.use(); }
    public static void often(int level) { if (level > 0) opt.Paint.use(); }
    public static void bySetting() { if (Boolean.getBoolean("lib.paint")) opt.Paint.use(); }
}"#;

fn project() -> Project {
    Project::of(&[
        "package opt; public class Paint { public static void use() {} }",
        LIBRARY,
        &main_class("Always", "lib.Printer.always();"),
        &main_class("Seldom", "lib.Printer.seldom(args.length);"),
        &main_class("Often", "lib.Printer.often(args.length);"),
        &main_class("BySetting", "lib.Printer.bySetting();"),
    ])
}

fn pom(more: &str) -> String {
    let dependency = format!("<groupId>org.demo</groupId><artifactId>opt</artifactId>{more}");
    format!("<project><dependencies><dependency>{dependency}</dependency></dependencies></project>")
}

/// Which of the programs have an error.
fn failing(project: &Project, library: &str) -> Vec<&'static str> {
    let fails = |main: &&str| {
        project
            .classproof(&format!("check -cp app:{library} app.{main}"))
            .status
            != 0
    };
    ["Always", "Often", "Seldom", "BySetting"]
        .into_iter()
        .filter(fails)
        .collect()
}

#[test]
fn a_setting_that_cannot_be_evaluated_is_no_guard() {
    let body = r#"if (!java.util.Objects.equals(System.getProperty("app.mode"), "plain")) lib.Printer.always();"#;
    let paint = "package opt; public class Paint { public static void use() {} }";
    Project::of(&[paint, LIBRARY, &main_class("Main", body)]).predicts("-cp app:lib app.Main");
}

#[test]
fn what_a_jar_declares_decides_how_direct_the_use_must_be() {
    let project = project();
    assert_eq!(failing(&project, "lib"), ["Always", "Often"]);
    project.predicts("-Dlib.paint=true -cp app:lib app.BySetting");

    project.jar(
        "bundle.jar",
        "Import-Package: opt;resolution:=optional\n",
        &["lib"],
    );
    assert_eq!(failing(&project, "bundle.jar"), ["Always"]);

    let path = "lib/META-INF/maven/org.demo/lib/pom.xml";
    project.write(path, pom("<optional>true</optional>"));
    assert_eq!(failing(&project, "lib"), ["Always"]);
    project.write(path, pom(""));
    assert_eq!(failing(&project, "lib"), ["Always", "Often", "Seldom"]);
}
