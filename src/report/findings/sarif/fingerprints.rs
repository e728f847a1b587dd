//! The one fingerprint by which GitHub follows an alert from commit to commit.

use std::collections::{HashMap, HashSet};

use super::repository::Spot;
use crate::finding::Finding;

/// How many characters from the start of a line its hash covers.
const WINDOW: usize = 100;

#[derive(Default)]
pub(super) struct Fingerprints {
    /// The lines that have lent their hash to a finding of a rule.
    taken: HashSet<(&'static str, String, usize)>,
    line_hashes: HashMap<String, Vec<String>>,
    repeats: HashMap<u32, usize>,
}

impl Fingerprints {
    /// A finding on a line of the repository gets the hash that GitHub's own action would compute. Findings that share
    /// a line, as those of a library do, would become one alert by that, and get a hash of their identities.
    pub(super) fn of(&mut self, finding: &Finding, own: Option<&Spot<'_>>) -> String {
        if let Some(Spot {
            path,
            line,
            file: Some(file),
        }) = own
            && self.taken.insert((finding.rule, path.clone(), *line))
        {
            let hashes = self.line_hashes.entry(path.clone());
            if let Some(hash) = hashes
                .or_insert_with(|| line_hashes(file.text()))
                .get(line - 1)
            {
                return hash.clone();
            }
        }
        let hash = crc32fast::hash(finding.identity().as_bytes());
        let repeats = self.repeats.entry(hash).or_default();
        *repeats += 1;
        format!("{hash:x}:{repeats}")
    }
}

/// For each line, a polynomial in 37 over the text from there on without its blanks, and a count of equal ones.
fn line_hashes(text: &str) -> Vec<String> {
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace([' ', '\t'], "");
    let units: Vec<u16> = text.encode_utf16().chain([u16::MAX]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut repeats = HashMap::<u64, usize>::new();
    let hashes = starts.map(|start| {
        let window = units[start..]
            .iter()
            .chain(std::iter::repeat(&0))
            .take(WINDOW);
        let hash = window.fold(0_u64, |hash, &unit| {
            hash.wrapping_mul(37).wrapping_add(unit.into())
        });
        let count = repeats.entry(hash).or_default();
        *count += 1;
        format!("{hash:x}:{count}")
    });
    hashes.collect()
}

#[cfg(test)]
mod tests {
    use super::line_hashes;

    #[test]
    fn lines_hash_as_in_the_tests_of_githubs_action() {
        assert_eq!(line_hashes(""), ["c129715d7a2bc9a3:1"]);
        let expected = [
            "271789c17abda88f:1",
            "54703d4cd895b18:1",
            "180aee12dab6264:1",
            "a23a3dc5e078b07b:1",
        ];
        assert_eq!(line_hashes(" a\nb\n  \t\tc\n d"), expected);
    }
}
