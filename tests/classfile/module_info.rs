//! Reading a module's declaration.

use classproof::classfile::module_info::{Grant, ModuleInfo, ModuleInfoError, Provides, Requires};

use crate::class;

const HEADER: &str = "version 53, class module module-info extends none";

fn read(attributes: &str) -> Result<ModuleInfo, ModuleInfoError> {
    ModuleInfo::parse(class(&format!("{HEADER}, {attributes}")).into())
}

#[test]
fn reads_every_part() {
    let declaration = r#"Module m open "1.0" { java.sql transitive static none } { p { n } } { } { p/S } { p/S { q/T } }
        ModulePackages { p, q }, ModuleMainClass p/Main"#;
    let expected = ModuleInfo {
        name: "m".into(),
        is_open: true,
        version: Some("1.0".into()),
        requires: vec![Requires {
            module: "java.sql".into(),
            is_transitive: true,
            is_static: true,
        }],
        exports: vec![Grant {
            package: "p".into(),
            to: vec!["n".into()],
        }],
        uses: vec!["p/S".into()],
        provides: vec![Provides {
            service: "p/S".into(),
            with: vec!["q/T".into()],
        }],
        packages: Some(vec!["p".into(), "q".into()]),
        main_class: Some("p/Main".into()),
        ..ModuleInfo::default()
    };
    assert_eq!(read(declaration), Ok(expected));
}

#[test]
fn says_what_is_wrong() {
    assert_eq!(
        read("SourceFile module-info.java"),
        Err(ModuleInfoError::NoModule)
    );
    assert!(matches!(
        read("Module bytes { 00 }"),
        Err(ModuleInfoError::Malformed(_))
    ));
    assert!(matches!(
        read("damage after attributes missing 1 { }"),
        Err(ModuleInfoError::Damaged(_))
    ));
}
