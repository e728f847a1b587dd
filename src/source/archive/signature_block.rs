//! A jar's signature block, which is a PKCS #7 `SignedData` (RFC 2315, section 9).

use super::signing::Algorithm;

const FIRST_TAGGED_FIELD: u8 = 0xA0;
/// 1.2.840.113549.1.9.4
const MESSAGE_DIGEST: &[u8] = b"\x2A\x86\x48\x86\xF7\x0D\x01\x09\x04";
/// 2.16.840.1.101.3.4.2, under which the SHA-2 algorithms are numbered.
const HASH_ALGORITHMS: &[u8] = b"\x60\x86\x48\x01\x65\x03\x04\x02";

pub struct SignatureBlock<'a> {
    /// The `certificates` field, or all of a block that is not in DER.
    pub certificates: &'a [u8],
    /// The digest that the signature file had when it was signed, which older tools leave out.
    pub signed_digest: Option<(Algorithm, &'a [u8])>,
}

impl<'a> SignatureBlock<'a> {
    pub fn parse(block: &'a [u8]) -> Option<Self> {
        let Some(content_info) = nth(block, 0) else {
            return Some(Self {
                certificates: block,
                signed_digest: None,
            });
        };
        let signed_data = nth(tagged_field(content_info)?, 0)?;
        Some(Self {
            certificates: tagged_field(signed_data)?,
            signed_digest: signed_digest(signed_data),
        })
    }
}

fn signed_digest(signed_data: &[u8]) -> Option<(Algorithm, &[u8])> {
    let (_, signers) = der_values(signed_data).last()?;
    let signer = nth(signers, 0)?;
    let algorithm = match nth(nth(signer, 2)?, 0)?.strip_prefix(HASH_ALGORITHMS)? {
        [1] => Algorithm::Sha256,
        [2] => Algorithm::Sha384,
        [3] => Algorithm::Sha512,
        _ => return None,
    };
    let (_, attribute) = der_values(tagged_field(signer)?)
        .find(|(_, attribute)| nth(attribute, 0) == Some(MESSAGE_DIGEST))?;
    Some((algorithm, nth(nth(attribute, 1)?, 0)?))
}

fn nth(values: &[u8], position: usize) -> Option<&[u8]> {
    der_values(values).nth(position).map(|(_, content)| content)
}

fn tagged_field(values: &[u8]) -> Option<&[u8]> {
    der_values(values)
        .find(|&(tag, _)| tag == FIRST_TAGGED_FIELD)
        .map(|(_, content)| content)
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
