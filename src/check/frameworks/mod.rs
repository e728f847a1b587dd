//! What frameworks and containers load by name, by annotation or from a file, where no call leads.

#[expect(
    dead_code,
    reason = "only the kinds of annotations are asked for so far"
)]
pub(super) mod annotations;
pub(super) mod files;
pub(super) mod servlet;
pub(super) mod xml;
