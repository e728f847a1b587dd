//! Classes that the files of JPA, Logback, Log4j and Clojure name, and JDBC's drivers. The fixtures declare the few
//! names that `check` goes by; `tests/applications` holds the same rules against the libraries themselves.

use crate::project::Project;
use crate::{NONE, main_class};

const CHECK: &str = "-cp app:conf:fake app.Main";
const BROKEN: [&str; 1] = ["app.Part.<init> NoClassDefFoundError"];

/// A program that loads the class `starter`. Nothing in its code leads to `app.Part`, which cannot be made.
fn project(starter: &str) -> Project {
    let (package, name) = starter.rsplit_once('.').unwrap();
    let project = Project::of(&[
        &format!("package {package}; public class {name} {{}}"),
        &main_class("Main", &format!("new {starter}();")),
        "package app; public class Part { public Part() { gone.Tool.use(); } }",
        "package gone; public class Tool { public static void use() {} }",
    ]);
    project
        .rename(starter.split('.').next().unwrap(), "fake")
        .write("conf/readme", "");
    assert_eq!(project.errors(CHECK), NONE);
    project
}

#[test]
fn a_persistence_unit_names_its_classes_and_its_driver() {
    let project = project("jakarta.persistence.EntityManagerFactory");
    let unit = "<persistence-unit><class>app.Part</class>
        <property name='jakarta.persistence.jdbc.driver' value='a.Driver'/></persistence-unit>";
    let errors = |units: &str| {
        project
            .write(
                "conf/META-INF/persistence.xml",
                format!("<persistence>{units}</persistence>"),
            )
            .errors(CHECK)
    };
    assert_eq!(errors(unit), ["a.Driver ClassNotFoundException", BROKEN[0]]);
    assert_eq!(errors(&unit.repeat(2)), NONE);
}

#[test]
fn logback_makes_the_appenders_that_are_referred_to() {
    let project = project("ch.qos.logback.classic.LoggerContext");
    let errors = |root: &str| {
        let text =
            format!("<configuration><appender name='a' class='app.Part'/>{root}</configuration>");
        project.write("conf/logback.xml", text).errors(CHECK)
    };
    assert_eq!(errors("<root/>"), NONE);
    assert_eq!(errors("<root><appender-ref ref='a'/></root>"), BROKEN);
    assert_eq!(
        project.errors(&format!("-Dlogback.configurationFile=other.xml {CHECK}")),
        NONE
    );
}

#[test]
fn log4j_finds_its_plugins_in_an_index() {
    let project = project("org.apache.logging.log4j.core.impl.Log4jProvider");
    for class in [
        "impl/Log4jContextFactory",
        "config/xml/XmlConfigurationFactory",
    ] {
        project.assemble(
            "fake",
            &format!("version 52, class public org/apache/logging/log4j/core/{class}"),
        );
    }
    project.write(
        "conf/log4j2.xml",
        "<Configuration><Appenders><Queue/></Appenders></Configuration>",
    );
    assert_eq!(project.errors(CHECK), ["log4j2.xml framework-lacks"]);
    let path = "conf/META-INF/org/apache/logging/log4j/core/config/plugins/Log4j2Plugins.dat";
    let index = b"\0\0\0\x01\0\x04core\0\0\0\x01\0\x05queue\0\x08app.Part\0\x05Queue\0\0";
    assert_eq!(project.write(path, index).errors(CHECK), NONE);
    project
        .write(path, &index[..20])
        .refuses(&format!("check {CHECK}"), &["cut off"]);
}

#[test]
fn a_configuration_of_the_applications_needs_a_provider() {
    for (starter, file, service) in [
        (
            "org.slf4j.LoggerFactory",
            "logback.xml",
            "org.slf4j.spi.SLF4JServiceProvider",
        ),
        (
            "org.apache.logging.log4j.LogManager",
            "log4j2.xml",
            "org.apache.logging.log4j.spi.Provider",
        ),
        (
            "jakarta.persistence.Persistence",
            "META-INF/persistence.xml",
            "jakarta.persistence.spi.PersistenceProvider",
        ),
    ] {
        let project = project(starter);
        let lack = format!("{} framework-lacks", file.trim_start_matches("META-INF/"));
        assert_eq!(
            project.write(&format!("app/{file}"), "<a/>").errors(CHECK),
            [lack]
        );
        assert_eq!(
            project
                .write(&format!("conf/META-INF/services/{service}"), "")
                .errors(CHECK),
            NONE
        );
    }
}

#[test]
fn a_clojure_namespace_needs_what_it_requires_and_imports() {
    let project = project("clojure.lang.RT");
    project
        .compile(
            "app",
            "-cp fake",
            &[&main_class(
                "Main",
                "new clojure.lang.RT(); System.out.println(\"my-shop.core\");",
            )],
        )
        .write(
            "conf/my_shop/core.clj",
            "(ns my-shop.core (:require [my-shop.till :as till]))",
        );
    assert_eq!(project.errors(CHECK), ["my-shop.till framework-lacks"]);
    project.write(
        "conf/my_shop/till.cljc",
        "(ns my-shop.till (:import (app Part))) (Part.)",
    );
    assert_eq!(project.errors(CHECK), BROKEN);
}

#[test]
fn a_jdbc_url_needs_some_driver() {
    let project = Project::of(&[&main_class(
        "Main",
        "java.sql.DriverManager.getConnection(\"jdbc:shop:mem\");",
    )]);
    assert_eq!(
        project.errors("-cp app app.Main"),
        ["app.Main framework-lacks"]
    );
    assert_ne!(project.java("-cp app app.Main").status, 0);
    project.write("app/META-INF/services/java.sql.Driver", "");
    assert_eq!(project.errors("-cp app app.Main"), NONE);
}
