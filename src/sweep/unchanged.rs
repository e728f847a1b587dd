//! Making sure that a verdict is about one version of each file.

use crate::jdk::Jdk;
use crate::link::Host;
use crate::source::{Element, SourceError};
use crate::static_host::StaticHost;

/// Fails if the image of `jdk`, or an archive of one of the built-in loaders, has changed since it was opened.
pub fn confirm_library_unchanged(jdk: &Jdk, host: &StaticHost) -> Result<(), SourceError> {
    if let Some(image) = jdk.image() {
        image.confirm_unchanged()?;
    }
    for loader in [
        host.boot_loader(),
        host.platform_loader(),
        host.application_loader(),
    ] {
        loader.data.class_path().confirm_unchanged()?;
    }
    let layer = host.layer();
    let mut elements = (0..layer.modules().len()).flat_map(|module| layer.elements(module));
    elements.try_for_each(Element::confirm_unchanged)
}
