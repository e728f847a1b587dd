//! The findings of `verify` and `check`.
