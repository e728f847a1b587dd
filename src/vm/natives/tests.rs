use std::collections::BTreeSet;

use super::{SUPPORT_TABLES, os, tables};
use crate::classfile::{ParseOptions, parse};
use crate::jdk::Jdk;
use crate::names::descriptor;

/// The JDK does not call these unless the VM has declared a feature, or a program reaches for HotSpot's internals.
/// Each is the start of the names of some methods.
const LEFT_OUT: &[&str] = &[
    "com/sun/management/internal/Flag.set",
    "com/sun/management/internal/OperatingSystemImpl.getHost",
    "com/sun/management/internal/OperatingSystemImpl.getSingleCpuLoad0",
    "jdk/internal/platform/CgroupMetrics.",
    "sun/management/MemoryPoolImpl.set",
    "sun/management/ThreadImpl.getThreadAllocatedMemory",
    "sun/management/ThreadImpl.getThreadTotalCpuTime",
    "sun/management/ThreadImpl.getThreadUserCpuTime",
    "sun/management/ThreadImpl.getTotalThreadAllocatedMemory",
    "sun/management/ThreadImpl.resetContentionTimes0",
    "sun/management/ThreadImpl.setThread",
    "sun/management/VMManagementImpl.get",
    "sun/net/spi/DefaultProxySelector.getSystemProxies",
    "sun/nio/ch/IOUtil.randomBytes",
];

/// An entry with the wrong kinds of parameters would otherwise fail only when a program first calls it.
#[test]
fn the_classes_that_are_served_have_all_their_natives() {
    let jdk = Jdk::find(None).unwrap_or_else(|error| panic!("{error}"));
    let image = jdk.image().expect("this test needs JDK 17 or later");
    let mut missing = BTreeSet::new();
    for (class, _) in os::TABLES.iter().chain(SUPPORT_TABLES).copied().flatten() {
        let module = image.module_of(descriptor::package(class.as_bytes()));
        let Some(resource) = module.and_then(|module| image.class(module, class.as_bytes())) else {
            continue;
        };
        let options = ParseOptions {
            dialect: jdk.dialect(),
            expected_name: None,
            trusted: true,
        };
        let file = parse(resource.bytes().unwrap(), options).unwrap();
        for method in file
            .methods
            .iter()
            .filter(|method| method.access.is_native())
        {
            let (name, descriptor) = (file.utf8(method.name), file.utf8(method.descriptor));
            let mut natives = tables()
                .filter(|(other, _)| other == class)
                .flat_map(|(_, natives)| *natives);
            if !natives.any(|native| native.serves(name, descriptor, method.access.is_static())) {
                missing.insert(format!("{class}.{}", String::from_utf8_lossy(name)));
            }
        }
    }
    missing.retain(|method| !LEFT_OUT.iter().any(|start| method.starts_with(start)));
    assert!(missing.is_empty(), "{missing:#?}");
}
