//! The descriptors of WARs and EARs, in the forms that XML allows.

use crate::NONE;
use crate::layouts::{SKEW, project};
use crate::project::Project;
use crate::zip::{Entry, MANIFEST, zip};

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// A WAR in which only `web.xml` or a jar's own metadata can lead to the broken `app.Main`.
fn war(project: &Project, jar: &str, web_xml: impl AsRef<[u8]>) -> Vec<u8> {
    let descriptor = vec![Entry::stored("WEB-INF/web.xml", web_xml.as_ref())];
    let classes = project.entries("start", "WEB-INF/classes/");
    zip(&[
        descriptor,
        classes,
        project.nest("WEB-INF/lib/", &[jar, "old.jar"]),
    ]
    .concat())
}

#[test]
fn web_xml_is_read_as_xml() {
    let project = project();
    let servlet = |class: &str| format!("<web-app><servlet>{class}</servlet></web-app>");
    let plain = servlet("<servlet-class>app.Main</servlet-class>");
    let declared = |encoding: &str| format!("<?xml version='1.0' encoding='{encoding}'?>{plain}");
    let forms: [Vec<u8>; 10] = [
        format!("\u{FEFF}{plain}").into(),
        utf16(&format!("\u{FEFF}{}", declared("UTF-16")), u16::to_le_bytes),
        utf16(&declared("UTF-16BE"), u16::to_be_bytes),
        [declared("ISO-8859-1").as_bytes(), b"<!-- caf\xE9 -->"].concat(),
        servlet("<servlet-class><![CDATA[app.Main]]></servlet-class>").into(),
        servlet("<servlet-class id='a'>\r\n app.<!-- was Old -->Main </servlet-class >").into(),
        servlet("<j:servlet-class xmlns:j='urn:j'>app&#46;Main</j:servlet-class>").into(),
        format!("<!DOCTYPE web-app PUBLIC 'Web Application' 'web-app_2_3.dtd'>{plain}").into(),
        format!(
            "<!DOCTYPE web-app [<!ENTITY m 'Main'>]>{}",
            plain.replace("Main", "&m;")
        )
        .into(),
        plain.replace("servlet-class", "listener-class").into(),
    ];
    for form in forms {
        project.write("shop.war", war(&project, "app.jar", &form));
        assert_eq!(
            project.findings("check shop.war"),
            SKEW,
            "{}",
            form.escape_ascii()
        );
    }
    let unreadable: [(&[u8], &str); 4] = [
        (b"", "not valid XML"),
        (b"<web-app><servlet></web-app>", "not valid XML"),
        (b"<web-app>\xE9</web-app>", "not valid UTF-8"),
        (
            b"<?xml version='1.0' encoding='none'?><web-app/>",
            "unknown encoding",
        ),
    ];
    for (form, problem) in unreadable {
        project
            .write("shop.war", war(&project, "app.jar", form))
            .refuses("check shop.war", &["shop.war!/WEB-INF/web.xml", problem]);
    }
}

#[test]
fn jars_declare_components_too() {
    let project = project();
    let listener = "<listener><listener-class>app.Main</listener-class></listener>";
    project
        .write("fragment/META-INF/web-fragment.xml", format!("<web-fragment><name>a</name>{listener}</web-fragment>"))
        .write("tags/META-INF/tags/shop.tld", format!("<taglib>{listener}</taglib>"))
        .compile("annotated", "-cp lib", &[
            "package jakarta.servlet.annotation; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) public @interface WebServlet { String[] value(); }",
            "package app; @jakarta.servlet.annotation.WebServlet(\"/\") public class Main { void main() { lib.Tool.added(); } }",
        ])
        .jar("fragment.jar", "", &["app", "fragment"])
        .jar("tags.jar", "", &["app", "tags"])
        .jar("annotated.jar", "", &["annotated"]);
    let complete = "<web-app metadata-complete='true'/>";
    let ordering =
        |names: &str| format!("<web-app><absolute-ordering>{names}</absolute-ordering></web-app>");
    for (jar, web_xml, expected) in [
        ("app.jar", "<web-app/>", &NONE[..]),
        ("fragment.jar", "<web-app/>", &SKEW),
        ("annotated.jar", "<web-app/>", &SKEW),
        ("tags.jar", complete, &SKEW),
        ("fragment.jar", complete, &NONE),
        ("annotated.jar", complete, &NONE),
        ("fragment.jar", &ordering("<name>a</name>"), &SKEW),
        ("fragment.jar", &ordering("<name>b</name>"), &NONE),
        ("annotated.jar", &ordering("<others/>"), &SKEW),
    ] {
        project.write("shop.war", war(&project, jar, web_xml));
        assert_eq!(
            project.findings("check shop.war"),
            expected,
            "{jar} {web_xml}"
        );
    }
}

#[test]
fn an_ear_has_the_class_path_that_its_descriptor_and_manifests_give() {
    let project = project();
    let missing = ["error app.Main.main NoClassDefFoundError"];
    let adapter = "<connector><resourceadapter-class>app.Main</resourceadapter-class></connector>";
    let web = [
        vec![Entry::stored(MANIFEST, "Class-Path: shared/old.jar\n")],
        project.entries("app", "WEB-INF/classes/"),
    ];
    let rar = [
        vec![Entry::stored("META-INF/ra.xml", adapter)],
        project.nest("", &["app.jar", "old.jar"]),
    ];
    project
        .jar("linked.jar", "Class-Path: ../shared/old.jar", &["app"])
        .write("web.war", zip(&web.concat()))
        .write("adapter.rar", zip(&rar.concat()));
    let contents = [
        project.nest("", &["app.jar", "new.jar", "web.war", "adapter.rar"]),
        project.nest("modules/", &["linked.jar"]),
        project.nest("shared/", &["old.jar"]),
    ];
    let ejb = "<module><ejb>app.jar</ejb></module>";
    for (modules, library, expected) in [
        (ejb.to_owned(), &["old.jar"][..], &SKEW),
        (ejb.to_owned(), &[], &missing),
        (format!("{ejb}<library-directory/>"), &["new.jar"], &missing),
        (
            format!("{ejb}<library-directory>/shared/</library-directory>"),
            &["new.jar"],
            &SKEW,
        ),
        (
            "<module><ejb>modules/linked.jar</ejb></module>".to_owned(),
            &[],
            &SKEW,
        ),
        (
            "<module><web><web-uri>web.war</web-uri></web></module>".to_owned(),
            &[],
            &SKEW,
        ),
        (
            "<module><connector>adapter.rar</connector></module>".to_owned(),
            &[],
            &SKEW,
        ),
    ] {
        let descriptor = utf16(
            &format!("\u{FEFF}<application>{modules}</application>"),
            u16::to_be_bytes,
        );
        let rest = [
            vec![Entry::stored("META-INF/application.xml", descriptor)],
            project.nest("lib/", library),
        ];
        project.write(
            "shop.ear",
            zip(&[contents.concat(), rest.concat()].concat()),
        );
        assert_eq!(project.findings("check shop.ear"), expected, "{modules}");
    }
}
