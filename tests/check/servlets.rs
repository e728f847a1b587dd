//! What a servlet container loads, and `--tomcat`. The fixtures declare the few names that `check` goes by;
//! `tests/applications` holds the same rules against Tomcat itself.

use crate::project::Project;
use crate::zip::{Entry, zip};
use crate::{KEPT, NONE};

const SKEW: [&str; 1] = ["app.Page.service NoSuchMethodError"];
const IN_TOMCAT: &str = "--tomcat home shop.war";

/// A Tomcat in `home`. `app.Page` works with `new.jar` and fails with `old.jar`.
fn project() -> Project {
    let project = Project::of(&[
        "package jakarta.servlet; public interface Servlet { void service(); }",
        "package jakarta.servlet; public interface ServletContainerInitializer { void onStartup(); }",
        &format!("package jakarta.servlet.annotation; {KEPT} public @interface HandlesTypes {{ Class<?>[] value(); }}"),
        "package javax.servlet; public interface Servlet {}",
        &format!("package javax.servlet.annotation; {KEPT} public @interface WebServlet {{}}"),
        "package app; public class Page implements jakarta.servlet.Servlet { public void service() { lib.Tool.added(); } }",
        "package lib; public class Tool { public static void added() {} }",
        "package plain; public class Nothing {}",
        "package legacy; @javax.servlet.annotation.WebServlet public class Page implements javax.servlet.Servlet {}",
        "package listed; public class Page implements jakarta.servlet.Servlet { public void service() {} private void never(lib.Tool tool) {} }",
        "package org.springframework.web; public interface WebApplicationInitializer { void onStartup(); }",
        "package org.springframework.web; @jakarta.servlet.annotation.HandlesTypes(WebApplicationInitializer.class)
         public class Starter implements jakarta.servlet.ServletContainerInitializer { public void onStartup() {} }",
        "package far; public class Start implements org.springframework.web.WebApplicationInitializer { public void onStartup() { lib.Tool.added(); } }",
        "package tags; public class Out { public Out() { lib.Tool.added(); } }",
    ]);
    project
        .assemble("old", "version 52, class public lib/Tool")
        .write("org/META-INF/services/jakarta.servlet.ServletContainerInitializer", "org.springframework.web.Starter")
        .write("tags/META-INF/c.tld", "<taglib><uri>urn:c</uri><tag><name>out</name><tag-class>tags.Out</tag-class></tag></taglib>")
        .write("home/conf/catalina.properties", r#"common.loader="${catalina.base}/lib","${catalina.home}/lib/*.jar""#)
        .jar("home/bin/bootstrap.jar", "", &[])
        .jar("home/bin/tomcat-juli.jar", "", &[])
        .jar("home/lib/servlet-api.jar", "", &["jakarta"])
        .jar("new.jar", "", &["lib"]);
    for name in ["old", "javax", "legacy", "org", "far", "tags"] {
        project.jar(&format!("{name}.jar"), "", &[name]);
    }
    project
}

fn pack<'p>(
    project: &'p Project,
    classes: &str,
    jars: &[&str],
    files: &[(&str, &str)],
) -> &'p Project {
    let mut entries = project.entries(classes, "WEB-INF/classes/");
    entries.extend(project.nest("WEB-INF/lib/", jars));
    entries.extend(files.iter().map(|(path, text)| Entry::stored(path, text)));
    project.write("shop.war", zip(&entries))
}

#[test]
fn tomcat_has_the_loaders_of_its_configuration() {
    let project = project();
    let lost = ["app.Page.service NoClassDefFoundError"];
    assert_eq!(
        pack(&project, "app", &["new.jar"], &[]).errors(IN_TOMCAT),
        NONE
    );
    project.write("A.JAR", project.read("new.jar"));
    assert_eq!(
        pack(&project, "app", &["A.JAR"], &[]).errors(IN_TOMCAT),
        lost
    );

    let based = format!("-Dcatalina.base=base {IN_TOMCAT}");
    let settings = |name: &str| {
        format!("common.loader=${{catalina.home}}/lib/*.jar\n{name}.loader=extra/*.jar")
    };
    project.write("base/extra/old.jar", project.read("old.jar"));
    assert_eq!(
        project
            .write("base/conf/catalina.properties", settings("server"))
            .errors(&based),
        lost
    );
    assert_eq!(
        project
            .write("base/conf/catalina.properties", settings("shared"))
            .errors(&based),
        SKEW
    );

    assert_eq!(
        pack(&project, "app", &["new.jar"], &[]).errors(&based),
        NONE
    );
    let delegating = [(
        "META-INF/context.xml",
        "<Context><Loader delegate='true'/></Context>",
    )];
    assert_eq!(
        pack(&project, "app", &["new.jar"], &delegating).errors(&based),
        SKEW
    );

    let context = "<Context><Valve className='a.Valve'/><Resources>
        <PostResources base='${catalina.base}/extra' webAppMount='/WEB-INF/lib'/></Resources></Context>";
    project
        .write("base/conf/catalina.properties", settings("server"))
        .write("base/conf/Catalina/localhost/shop.xml", context);
    assert_eq!(
        pack(&project, "app", &[], &[]).errors(&based),
        ["a.Valve ClassNotFoundException", SKEW[0]]
    );

    project.refuses(
        "check --tomcat base shop.war",
        &["has no bin/bootstrap.jar"],
    );
    project.refuses("check --tomcat home new.jar", &["only WARs"]);
    project
        .write(
            "home/conf/catalina.properties",
            "common.loader=${unset}/lib",
        )
        .refuses(&format!("check {IN_TOMCAT}"), &["-Dunset=VALUE"]);
}

#[test]
fn tomcat_takes_jars_in_any_order_and_ignores_seals() {
    let project = project();
    pack(&project, "app", &["new.jar", "old.jar"], &[]);
    assert_eq!(project.errors("-cp jakarta shop.war"), NONE);
    assert_eq!(project.errors(IN_TOMCAT), SKEW);

    project
        .assemble("more", "version 52, class public app/Other")
        .jar("sealed.jar", "Sealed: true", &["more"]);
    pack(&project, "app", &["new.jar", "sealed.jar"], &[]);
    assert_eq!(project.findings(&format!("check --all {IN_TOMCAT}")), NONE);
}

#[test]
fn a_component_must_fit_its_container() {
    let project = project();
    assert_eq!(
        pack(&project, "legacy", &["javax.jar"], &[]).errors(IN_TOMCAT),
        ["legacy.Page framework-lacks"]
    );
    assert_eq!(project.errors("-cp javax shop.war"), NONE);
    assert_eq!(
        pack(&project, "plain", &["legacy.jar"], &[]).errors(IN_TOMCAT),
        NONE
    );

    for (attribute, expected) in [
        ("", &["listed.Page NoClassDefFoundError"][..]),
        ("metadata-complete='true'", &NONE),
    ] {
        let descriptor =
            format!("<web-app {attribute}><servlet-class>listed.Page</servlet-class></web-app>");
        assert_eq!(
            pack(&project, "listed", &[], &[("WEB-INF/web.xml", &descriptor)]).errors(IN_TOMCAT),
            expected
        );
    }

    let jars = ["org.jar", "far.jar", "old.jar"];
    assert_eq!(
        pack(&project, "plain", &jars, &[]).errors(IN_TOMCAT),
        ["far.Start.onStartup NoSuchMethodError"]
    );
    let ordered = [("WEB-INF/web.xml", "<web-app><absolute-ordering/></web-app>")];
    assert_eq!(
        pack(&project, "plain", &jars, &ordered).errors(IN_TOMCAT),
        NONE
    );
}

#[test]
fn a_page_needs_its_imports_and_tag_libraries() {
    let project = project();
    let errors = |jars: &[&str], page: &str| {
        pack(&project, "plain", jars, &[("index.jsp", page)]).errors(IN_TOMCAT)
    };
    let page = "<%@ taglib uri = 'urn:c' prefix=\"c\" %><%@page import='java.util.*, java.util.Map.Entry, lib.Tool'%><c:out/>";
    assert_eq!(errors(&["tags.jar", "new.jar"], page), NONE);
    assert_eq!(
        errors(&["tags.jar", "old.jar"], page),
        ["tags.Out.<init> NoSuchMethodError"]
    );
    assert_eq!(
        errors(&[], page),
        [
            "index.jsp framework-lacks",
            "lib.Tool ClassNotFoundException"
        ]
    );
    assert_eq!(errors(&[], &format!("<%-- {page} --%><%@ taglib")), NONE);
}
