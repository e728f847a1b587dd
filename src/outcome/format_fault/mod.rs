//! The rules of the class file format (JVMS 4.8).

use super::{Dialect, ErrorClass, Rule};

#[derive(Clone, Debug, PartialEq)]
pub enum FormatFault {}

impl Rule for FormatFault {
    fn rule(&self) -> &'static str {
        match *self {}
    }

    fn error_class(&self, _: Dialect) -> ErrorClass {
        match *self {}
    }

    fn message(&self, _: Dialect) -> String {
        match *self {}
    }
}
