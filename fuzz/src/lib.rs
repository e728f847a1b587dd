//! What the fuzz targets share.

use std::sync::LazyLock;

use classproof::Jdk;

/// The JDK of JAVA_HOME, else PATH.
pub static JDK: LazyLock<Jdk> =
    LazyLock::new(|| Jdk::find(None).unwrap_or_else(|error| panic!("{error}")));
