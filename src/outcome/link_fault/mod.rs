//! The rules of loading and linking (JVMS 5).

use super::{Dialect, ErrorClass, Rule};

#[derive(Clone, Debug, PartialEq)]
pub enum LinkFault {}

impl Rule for LinkFault {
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
