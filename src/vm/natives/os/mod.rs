//! Natives that stand for the JDK's C libraries: files, sockets, processes, compression and the platform's settings.

mod awt;
mod blocking;
mod channels;
mod errors;
mod fs;
mod handles;
mod io;
mod locale;
mod management;
mod net;
mod null_pointer;
mod process;
mod properties;
pub(super) mod raw;
mod signal;
mod text;
mod time_zone;
mod zip;

use super::Class;

pub const TABLES: &[&[Class]] = &[
    awt::CLASSES,
    channels::files::CLASSES,
    channels::locks::CLASSES,
    channels::mapping::CLASSES,
    channels::selectors::CLASSES,
    channels::transfer::CLASSES,
    fs::attributes::CLASSES,
    fs::files::CLASSES,
    fs::mounts::CLASSES,
    fs::users::CLASSES,
    fs::watch::CLASSES,
    io::console::CLASSES,
    io::descriptor::CLASSES,
    io::file_system::CLASSES,
    io::serialization::CLASSES,
    io::streams::CLASSES,
    management::memory::CLASSES,
    management::runtime::CLASSES,
    management::system::CLASSES,
    management::threads::CLASSES,
    net::datagrams::CLASSES,
    net::inherited::CLASSES,
    net::interfaces::CLASSES,
    net::names::CLASSES,
    net::options::CLASSES,
    net::sockets::CLASSES,
    net::unix::CLASSES,
    null_pointer::CLASSES,
    process::environment::CLASSES,
    process::handle::CLASSES,
    process::spawn::CLASSES,
    properties::CLASSES,
    signal::CLASSES,
    time_zone::CLASSES,
    zip::checksums::CLASSES,
    zip::compression::CLASSES,
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::TABLES;
    use crate::classfile::{ParseOptions, descriptor, parse};
    use crate::source::Jdk;
    use crate::vm::natives::lang;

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
        let all = || TABLES.iter().chain(lang::TABLES).copied().flatten();
        let mut missing = BTreeSet::new();
        for (class, _) in TABLES.iter().copied().flatten() {
            let module = image.module_of(descriptor::package(class.as_bytes()));
            let Some(resource) = module.and_then(|module| image.class(module, class.as_bytes()))
            else {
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
                let mut natives = all()
                    .filter(|(other, _)| other == class)
                    .flat_map(|(_, natives)| *natives);
                if !natives.any(|native| native.serves(name, descriptor, method.access.is_static()))
                {
                    missing.insert(format!("{class}.{}", String::from_utf8_lossy(name)));
                }
            }
        }
        missing.retain(|method| !LEFT_OUT.iter().any(|start| method.starts_with(start)));
        assert!(missing.is_empty(), "{missing:#?}");
    }
}
