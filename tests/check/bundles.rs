//! Folders of OSGi bundles. `tests/applications` holds the same rules against Felix.

use crate::NONE;
use crate::project::Project;
use crate::zip::{Entry, MANIFEST, zip};

const CHECK: &str = "-cp framework.jar bundles";
const SKEW: [&str; 1] = ["app.Activator.start NoSuchMethodError"];
const UNSEEN: &str = "app.Activator.start NoClassDefFoundError";
const UNRESOLVED: &str = "shop framework-lacks";

/// The activator works with version 2 of the package `lib`, and fails with version 1.
fn project() -> Project {
    let project = Project::of(&[
        "package app; public class Activator { public void start() { lib.Tool.added(); } }",
        "package lib; public class Tool { public static void added() {} }",
        "package xml; public class Reader { public void start() { new javax.xml.namespace.QName(\"a\"); } }",
    ]);
    project
        .assemble("old", "version 52, class public lib/Tool")
        .assemble("rest", "version 52, class public lib/Rest")
        .write(
            "framework/META-INF/services/org.osgi.framework.launch.FrameworkFactory",
            "",
        )
        .jar(
            "framework.jar",
            "Bundle-SymbolicName: framework",
            &["framework"],
        );
    bundle(
        &project,
        "new",
        "Bundle-Version: 2\nExport-Package: lib;version=2",
        &["lib"],
    );
    bundle(
        &project,
        "old",
        "Bundle-Version: 1\nExport-Package: lib;version=1",
        &["old"],
    );
    project
}

fn bundle(project: &Project, name: &str, headers: &str, folders: &[&str]) {
    let headers = format!("Bundle-SymbolicName: {name}\n{headers}");
    project.jar(&format!("bundles/{name}.jar"), &headers, folders);
}

fn errors_with(project: &Project, headers: &str) -> Vec<String> {
    bundle(
        project,
        "shop",
        &format!("Bundle-Activator: app.Activator\n{headers}"),
        &["app"],
    );
    project.errors(CHECK)
}

#[test]
fn manifests_decide_where_a_package_comes_from() {
    let project = project();
    bundle(
        &project,
        "front",
        "Require-Bundle: new;visibility:=reexport",
        &[],
    );
    bundle(
        &project,
        "part",
        "Export-Package: lib;side=a;mandatory:=side;version=3",
        &["rest"],
    );
    for (headers, expected) in [
        ("", &[UNSEEN][..]),
        ("Import-Package: lib", &NONE),
        ("Import-Package: lib;version=\"[1,2)\"", &SKEW),
        ("Import-Package: lib;bundle-symbolic-name=old", &SKEW),
        ("Import-Package: lib;version=4", &[UNSEEN, UNRESOLVED]),
        ("Import-Package: lib,gone", &[UNRESOLVED]),
        ("Import-Package: lib,gone;resolution:=optional", &NONE),
        ("DynamicImport-Package: *", &NONE),
        ("Require-Bundle: old", &SKEW),
        ("Require-Bundle: front", &NONE),
        ("Require-Bundle: part,new", &NONE),
        ("Require-Bundle: new,old;bundle-version=2", &[UNRESOLVED]),
        (
            "Import-Package: lib\nRequire-Capability: osgi.ee;filter:=\"(&(osgi.ee=JavaSE)(version=1.8))\"",
            &NONE,
        ),
        (
            "Import-Package: lib\nRequire-Capability: osgi.ee;filter:=\"(version>=99)\"",
            &[UNRESOLVED],
        ),
    ] {
        assert_eq!(errors_with(&project, headers), expected, "{headers}");
    }
    bundle(&project, "patch", "Fragment-Host: shop", &["old"]);
    assert_eq!(errors_with(&project, ""), SKEW);
}

#[test]
fn a_bundle_sees_its_own_jars_and_the_jdk_that_it_imports() {
    let project = project();
    project.write(
        "xml/OSGI-INF/reader.xml",
        "<component><implementation class='xml.Reader'/></component>",
    );
    bundle(
        &project,
        "reader",
        "Service-Component: OSGI-INF/*.xml",
        &["xml"],
    );
    assert_eq!(
        project.errors(CHECK),
        ["xml.Reader.start NoClassDefFoundError"]
    );
    assert_eq!(
        project.errors(&format!(
            "-Dorg.osgi.framework.bootdelegation=javax.* {CHECK}"
        )),
        NONE
    );
    bundle(
        &project,
        "reader",
        "Service-Component: OSGI-INF/*.xml\nImport-Package: javax.xml.namespace",
        &["xml"],
    );
    assert_eq!(project.errors(CHECK), NONE);

    let headers = "Bundle-SymbolicName: shop\nBundle-Activator: app.Activator\nBundle-ClassPath: .,bundles/old.jar\n";
    let entries = [
        vec![Entry::stored(MANIFEST, headers)],
        project.entries("app", ""),
        project.nest("", &["bundles/old.jar"]),
    ];
    project.write("bundles/shop.jar", zip(&entries.concat()));
    assert_eq!(project.errors(CHECK), SKEW);
    assert_eq!(
        project
            .rename("framework.jar", "bundles/framework.jar")
            .errors("bundles"),
        SKEW
    );
}
