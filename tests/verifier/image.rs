//! The JDK's own classes, which the JVM trusts, through the strict parser and the verifier.

use std::collections::HashMap;
use std::sync::OnceLock;

use classproof::classfile::{self, ClassFile, Member, ParseOptions};
use classproof::names::{Access, descriptor};
use classproof::verify::{self, Hierarchy};

use crate::common::{dialect, jdk};

struct Class<'a> {
    file: ClassFile,
    /// The superclass, then the interfaces.
    supertypes: OnceLock<Vec<&'a Class<'a>>>,
}

impl PartialEq for Class<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<'a> Class<'a> {
    fn supertypes(&self) -> &[&'a Class<'a>] {
        self.supertypes
            .get()
            .expect("all classes are connected first")
    }

    fn declared(&self, members: &[Member], name: &[u8], descriptor: &[u8]) -> Option<Access> {
        let is_match = |member: &&Member| {
            self.file.utf8(member.name) == name && self.file.utf8(member.descriptor) == descriptor
        };
        members.iter().find(is_match).map(|member| member.access)
    }
}

/// Every class of the image, as if one loader had defined them all.
struct Library<'l, 'a> {
    classes: &'l HashMap<&'a [u8], &'a Class<'a>>,
    current: &'a Class<'a>,
}

impl<'a> Hierarchy for Library<'_, 'a> {
    type Class = &'a Class<'a>;
    type Error = ();

    fn current(&self) -> &Self::Class {
        &self.current
    }

    fn load(&self, name: &[u8]) -> Result<Self::Class, ()> {
        self.classes.get(name).copied().ok_or(())
    }

    fn name<'c>(&self, class: &'c Self::Class) -> &'c [u8] {
        class.file.name()
    }

    fn access(&self, class: &Self::Class) -> Access {
        class.file.access
    }

    fn superclass<'c>(&self, class: &'c Self::Class) -> Option<&'c Self::Class> {
        class.supertypes().first()
    }

    fn interfaces<'c>(&self, class: &'c Self::Class) -> &'c [Self::Class] {
        class.supertypes().get(1..).unwrap_or_default()
    }

    fn same_runtime_package(&self, one: &Self::Class, other: &Self::Class) -> bool {
        descriptor::package(one.file.name()) == descriptor::package(other.file.name())
    }

    fn declared_field(
        &self,
        class: &Self::Class,
        name: &[u8],
        descriptor: &[u8],
    ) -> Option<Access> {
        class.declared(&class.file.fields, name, descriptor)
    }

    fn declared_method(
        &self,
        class: &Self::Class,
        name: &[u8],
        descriptor: &[u8],
    ) -> Option<Access> {
        class.declared(&class.file.methods, name, descriptor)
    }
}

#[test]
fn every_class_of_the_image_is_accepted() {
    let options = ParseOptions {
        dialect: dialect().with_preview(true),
        expected_name: None,
        trusted: false,
    };
    let resources = jdk()
        .image()
        .expect("a JDK with modules")
        .resources()
        .map(|resource| (resource.path(), resource));
    let all: &[Class<'_>] = resources
        .filter(|(path, _)| path.ends_with(".class") && !path.ends_with("module-info.class"))
        .map(|(path, resource)| classfile::parse(resource.bytes().unwrap(), options).expect(&path))
        .map(|file| Class {
            file,
            supertypes: OnceLock::new(),
        })
        .collect::<Vec<_>>()
        .leak();
    assert!(all.len() > 5_000, "only {} classes", all.len());
    let classes: HashMap<_, _> = all.iter().map(|class| (class.file.name(), class)).collect();
    for Class { file, supertypes } in all {
        let interfaces = file
            .indices(file.interfaces)
            .map(|index| file.class_name(index));
        supertypes.get_or_init(|| {
            file.super_name()
                .into_iter()
                .chain(interfaces)
                .map(|name| classes[name])
                .collect()
        });
    }
    for current in all {
        let rejections = verify::verify_all(
            &current.file,
            &Library {
                classes: &classes,
                current,
            },
            dialect(),
        );
        assert!(
            rejections.is_empty(),
            "{}: {rejections:?}",
            String::from_utf8_lossy(current.file.name())
        );
    }
}
