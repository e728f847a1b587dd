//! `META-INF/services`, which `ServiceLoader` reads.

use super::{Element, SourceError};

const FOLDER: &str = "META-INF/services/";

/// The providers that one element offers for one service.
pub struct ServiceFile {
    /// A binary name.
    pub service: String,
    /// Each line that is not blank or a comment, with its number. It should be a binary name.
    pub providers: Vec<(usize, String)>,
}

/// The service files of a listed element.
pub fn files(element: &Element) -> Result<Vec<ServiceFile>, SourceError> {
    let services = element
        .paths()
        .filter_map(|path| Some((path, path.strip_prefix(FOLDER)?)));
    let read = |(path, service): (&str, &str)| {
        let unreadable = |cause| SourceError::new(format!("{}!/{path}", element.location()), cause);
        let bytes = element
            .source()
            .read(path)
            .map_err(unreadable)?
            .unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let names = text
            .split(['\n', '\r'])
            .map(|line| line.split('#').next().unwrap_or_default().trim_ascii());
        let providers = (1..).zip(names).filter(|(_, name)| !name.is_empty());
        Ok(ServiceFile {
            service: service.to_owned(),
            providers: providers.map(|(at, name)| (at, name.into())).collect(),
        })
    };
    services
        .filter(|(_, service)| is_binary_name(service))
        .map(read)
        .collect()
}

/// Whether `ServiceLoader` takes this for a class's name.
pub fn is_binary_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_numeric() && first != '.')
        && name
            .chars()
            .all(|character| character == '.' || is_identifier_part(character))
}

pub(crate) fn is_identifier_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}
