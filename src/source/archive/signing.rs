//! Signed jars: who signed each entry, and whether the digests still hold.
//!
//! The chain runs from a signature block to its `.SF` file, from there to the manifest's sections, and from those to
//! the entries. The signature itself is taken on trust. What breaks deployments is a jar that changed afterwards.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hashbrown::{HashMap, HashSet};
use sha2::Digest;

use super::signature_block::SignatureBlock;
use super::{Archive, Manifest, Section};
use crate::source::Source;

const BLOCK_EXTENSIONS: [&str; 3] = ["RSA", "DSA", "EC"];

/// The signature files of one jar.
pub struct Signatures {
    digests: HashMap<String, Section>,
    signers: Vec<Signer>,
    fault: Option<String>,
}

struct Signer {
    certificates: Vec<u8>,
    entries: HashSet<String>,
}

/// Recent JDKs take a jar that is signed with an older one for an unsigned jar.
#[derive(Clone, Copy)]
pub(super) enum Algorithm {
    Sha256,
    Sha384,
    Sha512,
}

impl Algorithm {
    const ALL: [Self; 3] = [Self::Sha256, Self::Sha384, Self::Sha512];

    fn name(self) -> &'static str {
        match self {
            Self::Sha256 => "SHA-256",
            Self::Sha384 => "SHA-384",
            Self::Sha512 => "SHA-512",
        }
    }

    fn digest(self, content: &[u8]) -> Vec<u8> {
        match self {
            Self::Sha256 => sha2::Sha256::digest(content).to_vec(),
            Self::Sha384 => sha2::Sha384::digest(content).to_vec(),
            Self::Sha512 => sha2::Sha512::digest(content).to_vec(),
        }
    }
}

impl Signatures {
    /// `None` if the jar is not signed. The JVM ignores the signatures of a jar that has two manifests.
    pub fn of(jar: &Archive) -> Option<Self> {
        let manifest = jar.manifest()?;
        let parts: Vec<_> = jar
            .paths()
            .filter_map(|path| Some((signature_part(path)?, path)))
            .collect();
        if parts.is_empty() || jar.manifest_names().count() > 1 {
            return None;
        }
        let read = |stem: &str, extensions: &[&str]| {
            let (_, path) = parts.iter().find(|((its_stem, extension), _)| {
                its_stem == stem && extensions.contains(&extension.as_str())
            })?;
            jar.read(path).ok()?
        };
        let (mut signers, mut fault) = (Vec::new(), None);
        for ((stem, _), _) in parts.iter().filter(|((_, extension), _)| extension == "SF") {
            let (Some(text), Some(block)) = (read(stem, &["SF"]), read(stem, &BLOCK_EXTENSIONS))
            else {
                continue;
            };
            let file = manifest.parse_alike(text);
            let Some(block) = SignatureBlock::parse(&block) else {
                continue;
            };
            if file.fault().is_some() || file.main().get("Signature-Version") != Some("1.0") {
                continue;
            }
            let entries = match block.signed_digest {
                Some((algorithm, digest)) if algorithm.digest(file.text()) != digest => {
                    Err(format!("cannot verify signature block file {stem}"))
                }
                _ => signed_entries(&file, manifest),
            };
            match entries {
                Ok(entries) => signers.push(Signer {
                    certificates: block.certificates.to_vec(),
                    entries,
                }),
                Err(message) => fault = fault.or(Some(message)),
            }
        }
        if signers.is_empty() && fault.is_none() {
            return None;
        }
        Some(Self {
            digests: manifest.sections(),
            signers,
            fault,
        })
    }

    /// The certificates of each signer of the entry that is stored at `path`, sorted.
    pub fn signers(&self, path: &str) -> Vec<&[u8]> {
        let signers = self
            .signers
            .iter()
            .filter(|signer| signer.entries.contains(path) && self.digests.contains_key(path));
        let mut certificates: Vec<&[u8]> = signers.map(|signer| &*signer.certificates).collect();
        certificates.sort_unstable();
        certificates
    }

    /// The message of the SecurityException with which the JVM refuses every class of the jar, if it does.
    pub fn manifest_fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// The message of the SecurityException for the entry at `path`, if its content changed after it was signed.
    pub fn entry_fault(&self, path: &str, content: &[u8]) -> Option<String> {
        if self.signers(path).is_empty() {
            return None;
        }
        let algorithm = mismatch(self.digests.get(path)?, "-Digest", content)?;
        Some(format!("{} digest error for {path}", algorithm.name()))
    }
}

/// Whether `path` is that of a signature file or block.
pub(super) fn is_signature_part(path: &str) -> bool {
    signature_part(path).is_some()
}

/// The path of a signature file or block without its extension, and the extension, both in upper case.
fn signature_part(path: &str) -> Option<(String, String)> {
    let (folder, name) = path.split_at_checked("META-INF/".len())?;
    if !folder.eq_ignore_ascii_case("META-INF/") || name.contains('/') {
        return None;
    }
    let path = path.to_uppercase();
    let (stem, extension) = path.rsplit_once('.')?;
    (extension == "SF" || BLOCK_EXTENSIONS.contains(&extension))
        .then(|| (stem.to_owned(), extension.to_owned()))
}

/// The entries that a signature `file` vouches for, or the message of the SecurityException. A manifest may gain
/// sections after it was signed, but those that it had must stay as they were.
fn signed_entries(file: &Manifest, manifest: &Manifest) -> Result<HashSet<String>, String> {
    let mut sections = file.sections();
    if digests(file.main(), "-Digest-Manifest", manifest.text()).any(|(_, holds)| holds) {
        return Ok(sections.into_keys().collect());
    } else if mismatch(
        file.main(),
        "-Digest-Manifest-Main-Attributes",
        manifest.main_text(),
    )
    .is_some()
    {
        return Err("Invalid signature file digest for Manifest main attributes".to_owned());
    }
    let mut texts: HashMap<String, Vec<u8>> = HashMap::new();
    for (name, text) in manifest.section_texts() {
        texts.entry(name).or_default().extend(text);
    }
    let mut entries = HashSet::new();
    for (name, _) in file.section_texts() {
        let Some(section) = sections.remove(&name) else {
            continue;
        };
        let Some(text) = texts.get(&name) else {
            return Err(format!(
                "no manifest section for signature file entry {name}"
            ));
        };
        if let Some(algorithm) = mismatch(&section, "-Digest", text) {
            return Err(format!(
                "invalid {} signature file digest for {name}",
                algorithm.name()
            ));
        } else if digests(&section, "-Digest", text).next().is_some() {
            entries.insert(name);
        }
    }
    Ok(entries)
}

/// For each digest attribute that ends in `suffix`, its algorithm and whether `content` has that digest.
fn digests(
    section: &Section,
    suffix: &str,
    content: &[u8],
) -> impl Iterator<Item = (Algorithm, bool)> {
    Algorithm::ALL.into_iter().filter_map(move |algorithm| {
        let stated = section.get(&format!("{}{suffix}", algorithm.name()))?;
        Some((
            algorithm,
            stated.trim() == STANDARD.encode(algorithm.digest(content)),
        ))
    })
}

/// The algorithm of a digest attribute ending in `suffix` that `content` does not have.
fn mismatch(section: &Section, suffix: &str, content: &[u8]) -> Option<Algorithm> {
    let (algorithm, _) = digests(section, suffix, content).find(|(_, holds)| !holds)?;
    Some(algorithm)
}
