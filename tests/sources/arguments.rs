//! `java`'s own syntax: options, wildcards and argument files.

use classproof::jdk::{Grant, Launch, LaunchError, Main, expand_argument};
use classproof::source::expand_class_path;

use crate::project::Project;

const ECHO: &str = r#"
public class Echo {
    public static void main(String[] args) {
        System.out.print(args.length == 0 ? System.getProperty("java.class.path") : String.join("|", args));
    }
}"#;

fn parse(line: &str) -> Result<Launch, LaunchError> {
    Launch::parse(line.split(' '))
}

#[test]
fn argument_files_and_wildcards_expand_as_in_java() {
    let project = Project::new();
    project.compile("classes", "", &[ECHO]);
    for name in ["b.jar", "a.JAR", "c.Jar", "d.zip", "sub/e.jar", ".f.jar"] {
        project.write(&format!("lib/{name}"), "");
    }
    let class_path = format!(
        "{}:{}/*",
        project.path("classes").display(),
        project.path("lib").display()
    );
    let ours = std::env::join_paths(expand_class_path(&class_path).unwrap()).unwrap();
    assert_eq!(
        ours.to_str().unwrap(),
        project.java(&format!("-cp '{class_path}' Echo")).stdout
    );

    // The launcher of JDK 8 has no argument files.
    if crate::common::dialect().has_modules() {
        let text = "Echo plain\r\n# a comment\n\"two words\" 'it\"s' a\"b c\"d back\\slash \"tab\\there\" \"joi\\\n   ned\"\n\
                    \"open to the end\n\"\" @again \"#not\" last";
        let file = project.write("arguments", text).path("arguments");
        let ours = expand_argument(&format!("@{}", file.display())).unwrap();
        assert_eq!(
            ours[1..].join("|"),
            project.java("-cp classes @arguments").stdout
        );
    }
}

#[test]
fn an_argument_file_as_people_save_it() {
    let project = Project::new();
    project
        .assemble("bïn dir", "version 52, class A extends B")
        .assemble("lib", "version 52, class B");
    project
        .write("saved", "\u{FEFF}-cp lib  \r\n\"bïn dir\"\t\r\n")
        .write("utf-16", b"\xFF\xFEl\0i\0b\0");
    assert_eq!(
        project.report("verify @saved"),
        project.report("verify 'bïn dir' --class-path=lib")
    );
    assert_eq!(project.findings("verify @saved"), [""; 0]);
    project.refuses("verify @utf-16", &["utf-16", "UTF-8"]);
    project.refuses("verify @absent", &["absent", "No such file"]);
}

#[test]
fn the_program_ends_the_options() {
    let launch =
        parse("-Da=1 -Da=2=3 -Xmx2G -Xss512k -ea:p... -da:p.C -Xint --add-exports m/p=x,y -cp one Main -cp @two")
            .unwrap();
    assert_eq!(
        (launch.property("a"), launch.max_heap, launch.stack_size),
        (Some("2=3"), Some(2 << 30), Some(512 << 10))
    );
    assert_eq!(
        (launch.assertions.packages, launch.assertions.classes),
        (vec![("p".into(), true)], vec![("p.C".into(), false)])
    );
    assert_eq!(
        launch.add_exports[1],
        Grant {
            module: "m".into(),
            package: "p".into(),
            target: "y".into()
        }
    );
    assert_eq!(
        (launch.class_path.as_deref(), launch.main),
        (Some("one"), Some(Main::Class("Main".into())))
    );
    assert_eq!(launch.arguments, ["-cp", "@two"]);
    assert_eq!(
        parse("--module=m/p.C -x").unwrap().main,
        Some(Main::Module {
            module: "m".into(),
            class: Some("p.C".into())
        })
    );
    assert_eq!(parse("-jar a.jar -jar").unwrap().arguments, ["-jar"]);
    assert_eq!(
        parse("A.java").unwrap().main,
        Some(Main::SourceFile("A.java".into()))
    );
}

#[test]
fn options_that_cannot_be_followed_are_named() {
    let message = |line| parse(line).unwrap_err().to_string();
    assert!(message("--upgrade-module-path a Main").contains("is not supported"));
    assert!(message("-jar -Xmx1g").contains("-jar needs a value"));
    assert!(message("-bogus Main").contains("no option -bogus"));
    assert!(message("-cp").contains("-cp needs a value"));
    assert!(message("-Xmx9999999999t Main").contains("must be a size"));
    assert!(message("--add-opens java.base Main").contains("MODULE/PACKAGE=MODULE"));
    Project::new().refuses("verify --formt json x", &["--formt", "--format"]);
}
