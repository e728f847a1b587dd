//! Any bytes as a jar: every entry is read, and every archive inside it.
#![no_main]

use classproof::dialect::Dialect;
use classproof::source::Archive;
use classproof::{Bytes, Source};
use libfuzzer_sys::fuzz_target;

/// Well under libFuzzer's limit on memory.
const NESTED_ARCHIVES_SIZE: usize = 64 << 20;

fuzz_target!(|data: &[u8]| {
    if let Ok(archive) = Archive::from_bytes("fuzz.jar", Bytes::copy_from_slice(data)) {
        read_all(archive, &mut { NESTED_ARCHIVES_SIZE });
    }
});

fn read_all(archive: Archive, allowance: &mut usize) {
    let Ok(jar) = archive.into_jar(Dialect::NEWEST) else {
        return;
    };
    if let Some(manifest) = jar.manifest() {
        let _ = (manifest.main().get("Class-Path"), manifest.sections());
    }
    for path in jar.paths() {
        assert!(
            !matches!(jar.read(path), Ok(None)),
            "{path:?} is listed and not found"
        );
        if let Ok(nested) = jar.nested(path, allowance) {
            read_all(nested, allowance);
        }
    }
}
