//! Signed jars: who signed each entry, and whether the digests still hold.
//!
//! The signatures themselves are taken on trust. What breaks deployments is a jar that changed after it was signed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use hashbrown::HashMap;
use sha2::Digest;

use super::{Archive, Manifest, Section};
use crate::source::Source;

const BLOCK_EXTENSIONS: [&str; 3] = ["RSA", "DSA", "EC"];

/// The signature files of one jar.
pub struct Signatures {
    manifest: Manifest,
    digests: HashMap<String, Section>,
    signers: Vec<Signer>,
}

struct Signer {
    certificates: Bytes,
    main: Section,
    entries: HashMap<String, Section>,
}

impl Signatures {
    /// `None` if the jar is not signed.
    pub fn of(jar: &Archive) -> Option<Self> {
        let manifest = jar.manifest()?;
        let read = |path: &str| jar.read(path).ok().flatten();
        let stems = jar.paths().filter_map(|path| path.strip_suffix(".SF"));
        let signer = |stem: &str| {
            stem.strip_prefix("META-INF/")
                .filter(|name| !name.contains('/'))?;
            let block = BLOCK_EXTENSIONS
                .iter()
                .find_map(|extension| read(&format!("{stem}.{extension}")))?;
            let file = Manifest::parse(read(&format!("{stem}.SF"))?);
            Some(Signer {
                certificates: block.slice_ref(certificates(&block)?),
                main: file.main().clone(),
                entries: file.sections(),
            })
        };
        let signers: Vec<Signer> = stems.filter_map(signer).collect();
        (!signers.is_empty()).then(|| Self {
            manifest: manifest.clone(),
            digests: manifest.sections(),
            signers,
        })
    }

    /// The certificates of each signer of the entry that is stored at `path`, sorted.
    pub fn signers(&self, path: &str) -> Vec<&[u8]> {
        let signers = self
            .signers
            .iter()
            .filter(|signer| signer.entries.contains_key(path) && self.digests.contains_key(path));
        let mut certificates: Vec<&[u8]> = signers.map(|signer| &*signer.certificates).collect();
        certificates.sort_unstable();
        certificates
    }

    /// The message of the SecurityException with which the JVM refuses every class of the jar, if it does.
    pub fn manifest_fault(&self) -> Option<&'static str> {
        let is_broken = |signer: &Signer| {
            mismatch(&signer.main, "-Digest-Manifest", self.manifest.text()).is_some()
                && mismatch(
                    &signer.main,
                    "-Digest-Manifest-Main-Attributes",
                    self.manifest.main_text(),
                )
                .is_some()
        };
        self.signers
            .iter()
            .any(is_broken)
            .then_some("Invalid signature file digest for Manifest main attributes")
    }

    /// The message of the SecurityException for the entry at `path`, if its content changed after it was signed.
    pub fn entry_fault(&self, path: &str, content: &[u8]) -> Option<String> {
        let digests = self
            .digests
            .get(path)
            .filter(|_| !self.signers(path).is_empty())?;
        Some(format!(
            "{} digest error for {path}",
            mismatch(digests, "-Digest", content)?
        ))
    }
}

/// The algorithm of a digest attribute ending in `suffix` that `content` does not have.
fn mismatch(section: &Section, suffix: &str, content: &[u8]) -> Option<&'static str> {
    // Recent JDKs take a jar that is signed with an older algorithm for an unsigned one.
    differs::<sha2::Sha256>(section, "SHA-256", suffix, content)
        .or_else(|| differs::<sha2::Sha384>(section, "SHA-384", suffix, content))
        .or_else(|| differs::<sha2::Sha512>(section, "SHA-512", suffix, content))
}

fn differs<D: Digest>(
    section: &Section,
    algorithm: &'static str,
    suffix: &str,
    content: &[u8],
) -> Option<&'static str> {
    (section.get(&format!("{algorithm}{suffix}"))?.trim() != STANDARD.encode(D::digest(content)))
        .then_some(algorithm)
}

/// The `certificates` field of a PKCS #7 `SignedData` (RFC 2315), or all of a block that is not in DER.
fn certificates(block: &[u8]) -> Option<&[u8]> {
    const FIRST_TAGGED_FIELD: u8 = 0xA0;
    let field = |content| {
        der_values(content)
            .find(|&(tag, _)| tag == FIRST_TAGGED_FIELD)
            .map(|(_, content)| content)
    };
    let Some((_, content_info)) = der_values(block).next() else {
        return Some(block);
    };
    let (_, signed_data) = der_values(field(content_info)?).next()?;
    field(signed_data)
}

/// The tag and the content of each value in `bytes`.
fn der_values(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let &[tag, first] = bytes.split_off(..2)? else {
            return None;
        };
        let length = match first {
            ..=0x7F => usize::from(first),
            0x81..=0x84 => bytes
                .split_off(..usize::from(first & 7))?
                .iter()
                .fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
            _ => return None,
        };
        Some((tag, bytes.split_off(..length)?))
    })
}
