//! The rules of verification (JVMS 4.10).

use super::{Dialect, ErrorClass, Rule};

#[derive(Clone, Debug, PartialEq)]
pub enum VerifyFault {}

impl Rule for VerifyFault {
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
