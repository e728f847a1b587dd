//! Reading the class files and resources of a class path's elements.

use bytes::Bytes;
use rayon::prelude::*;

use super::xml::XmlFile;
use crate::classfile::{self, ClassFile, ParseOptions};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::source::{Element, SourceError};

/// Where reports say that a resource is.
pub fn location(element: &Element, path: &str) -> String {
    format!("{}!/{path}", element.location())
}

pub fn resource(element: &Element, path: &str) -> Result<Option<Bytes>, SourceError> {
    let content = element.source().read(path);
    content.map_err(|cause| SourceError::new(location(element, path), cause))
}

pub fn xml(element: &Element, path: &str) -> Result<Option<XmlFile>, Error> {
    resource(element, path)?
        .map(|bytes| XmlFile::decode(location(element, path), &bytes))
        .transpose()
}

/// A class file, unless it is unreadable or malformed, which the analysis reports.
pub fn class(element: &Element, name: &[u8], dialect: Dialect) -> Option<ClassFile> {
    let options = ParseOptions {
        dialect,
        expected_name: Some(name),
        trusted: false,
    };
    classfile::parse(element.source().class(name).ok()??, options).ok()
}

/// What `examine` makes of each class of an element, in order.
pub fn scan<T: Send>(
    element: &Element,
    dialect: Dialect,
    examine: impl Fn(&ClassFile) -> Option<T> + Sync,
) -> Vec<T> {
    scan_where(element, dialect, |_| true, examine)
}

/// As [`scan`], for the classes with the chosen names.
pub fn scan_where<T: Send>(
    element: &Element,
    dialect: Dialect,
    is_chosen: impl Fn(&str) -> bool,
    examine: impl Fn(&ClassFile) -> Option<T> + Sync,
) -> Vec<T> {
    let names: Vec<&str> = element.class_names().filter(|it| is_chosen(it)).collect();
    names
        .par_iter()
        .with_min_len(64)
        .filter_map(|name| examine(&class(element, name.as_bytes(), dialect)?))
        .collect()
}
