//! `classproof why`.

use crate::shop::{GOOD, MAIN, shop};
use crate::zip::zip;

#[test]
fn a_class_comes_from_the_jar_that_the_jvm_takes_it_from() {
    let shop = shop();
    for (first, second, kind) in [
        ("2.1", "1.0", "a different"),
        ("1.5", "2.1", "an identical"),
    ] {
        let line = format!(
            "-cp app.jar:lib/text-2.0.jar:lib/euro-1.0.jar:other/core-{first}.jar:other/core-{second}.jar {MAIN}"
        );
        let log = shop.java(&format!("-verbose:class {line}")).stdout;
        let loaded = log
            .lines()
            .find(|it| it.contains("org.core.Strings "))
            .unwrap();
        assert!(loaded.contains(&format!("core-{first}.jar")), "{loaded}");
        shop.classproof(&format!("why org.core.Strings {line}"))
            .says(&[
                &format!("org.core.Strings comes from other/core-{first}.jar, in loader 'app'"),
                &format!("it hides {kind} copy in other/core-{second}.jar"),
                "at org.text.Table.row(Table.java:5)\n    at com.example.Main.main(Main.java:7)",
            ]);
    }
}

#[test]
fn each_loader_that_defines_a_class_is_named() {
    let shop = shop();
    shop.release("jars", &GOOD.join(":"));
    shop.write("shop.war", zip(&shop.entries("jars", "WEB-INF/lib/")));
    let why = format!("why org/core/Strings.class --entry {MAIN} -cp other/core-1.0.jar shop.war");
    shop.classproof(&why).says(&[
        "from other/core-1.0.jar, in loader 'app'",
        "from shop.war!/WEB-INF/lib/core-2.0.jar, in loader 'shop.war'",
    ]);
}

#[test]
fn classes_that_are_the_jdks_unreached_or_missing() {
    let shop = shop();
    for (class, status, words) in [
        ("java.util.Properties", 0, "comes from"),
        (MAIN, 0, "is an entry point from the command line"),
        ("org.euro.Euro", 0, "such as shop.properties"),
        ("org.osgi.Tracker", 1, "at org.text.Table.row"),
        (
            "a.Nobody",
            1,
            "no loader has a.Nobody\nnothing else names it",
        ),
    ] {
        let ran = shop.classproof(&format!("why {class} java -cp 'app.jar:lib/*' {MAIN}"));
        ran.says(&[words]);
        assert_eq!(ran.status, status, "{class}");
    }
}

#[test]
fn a_jar_is_needed_by_those_that_name_its_classes() {
    let shop = shop();
    shop.assemble("spare", "version 52, class a/Spare")
        .jar("spare-1.0.jar", "", &["spare"]);
    let why = |jar: &str| format!("why {jar} -cp 'app.jar:lib/*:spare-1.0.jar' {MAIN}");
    for name in ["core", "core-2.0.jar", "./lib/core-2.0.jar"] {
        let answer = shop.classproof(&(why(name) + " --format json")).stdout;
        let answer: serde_json::Value = serde_json::from_str(&answer).unwrap();
        assert_eq!(answer["jars"][0]["users"].as_array().unwrap().len(), 4);
    }
    shop.classproof(&why("console"))
        .says(&["it provides org.core.Sink"]);
    shop.classproof(&why("spare"))
        .says(&["nothing was seen to need it"]);
    shop.refuses(&why("gone-1.0.jar"), &["no jar gone-1.0.jar"]);
    shop.refuses("why -cp app.jar", &["Usage"]);
}
