//! Signed jars that were changed afterwards, as `check` and the JVM judge them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use crate::project::{Project, class};
use crate::zip::{Entry, MANIFEST, zip};

const SIGNATURE_FILE: &str = "META-INF/DEMO.SF";
const BLOCK: &str = "META-INF/DEMO.EC";
const LIBRARY: &str = "lib/Library.class";

fn digest(content: impl AsRef<[u8]>) -> String {
    STANDARD.encode(Sha256::digest(content))
}

#[test]
fn each_link_of_the_chain_of_digests() {
    let project = Project::new();
    let library = class("version 52, class public lib/Library");
    let patched = class("version 52, class public lib/Library, field f I");
    project
        .write("signed.jar", zip(&[Entry::stored(LIBRARY, &library)]))
        .compile(
            "app",
            "-cp signed.jar",
            &["public class Main { public static void main(String[] a) { lib.Library.class.getName(); } }"],
        )
        .tool("keytool", "-genkeypair -keystore keys -storepass throwaway -keypass throwaway -alias demo -dname CN=demo -keyalg EC")
        .tool("jarsigner", "-keystore keys -storepass throwaway -digestalg SHA-256 signed.jar demo")
        .tool("jar", "xf signed.jar");
    let [manifest, file] =
        [MANIFEST, SIGNATURE_FILE].map(|path| String::from_utf8(project.read(path)).unwrap());
    let recomputed = manifest.replace(&digest(&library), &digest(&patched));
    let (main_section, _) = manifest.split_once("Name: ").unwrap();
    let extended = format!("{manifest}Name: other\r\nKey: value\r\n\r\n");
    let edited_file = file.replace("Created-By", "Changed-By");

    // The manifest, the signature file, its folder, the class, and how the JVM's message starts.
    for (manifest, file, folder, content, expected) in [
        (&*manifest, &file, "META-INF", &library, None),
        (&extended, &file, "META-INF", &library, None),
        (
            &manifest,
            &file,
            "META-INF",
            &patched,
            Some("SHA-256 digest error"),
        ),
        (
            &manifest,
            &file,
            "meta-inf",
            &patched,
            Some("SHA-256 digest error"),
        ),
        (
            &recomputed,
            &file,
            "META-INF",
            &patched,
            Some("invalid SHA-256 signature file digest"),
        ),
        (
            main_section,
            &file,
            "META-INF",
            &patched,
            Some("no manifest section"),
        ),
        (
            &manifest,
            &edited_file,
            "META-INF",
            &library,
            Some("cannot verify signature block"),
        ),
    ] {
        let entries = [
            Entry::stored(MANIFEST, manifest),
            Entry::stored(&SIGNATURE_FILE.replace("META-INF", folder), file),
            Entry::stored(&BLOCK.replace("META-INF", folder), project.read(BLOCK)),
            Entry::stored(LIBRARY, content),
        ];
        project.write("lib.jar", zip(&entries));
        let java = project.java("-cp app:lib.jar Main");
        let thrown = java
            .stderr
            .lines()
            .find_map(|line| Some(line.split_once("SecurityException: ")?.1));
        assert_eq!(
            thrown.is_some(),
            expected.is_some(),
            "{expected:?}: {}",
            java.stderr
        );
        assert!(
            thrown
                .unwrap_or_default()
                .starts_with(expected.unwrap_or_default()),
            "{thrown:?}"
        );
        assert_eq!(
            project.report("check -cp app:lib.jar Main")["findings"][0]["message"].as_str(),
            thrown
        );
    }
}
