//! Classes named `A` whose one method is built to exhaust a verifier.

pub fn method(version: u16, locals: u16, code: &str) -> String {
    format!("version {version}, class A, method static f ()V stack 1 locals {locals} {{ {code} }}")
}

/// 64 KB of stores, with 65,535 local variables.
pub fn every_variable(version: u16) -> String {
    let code = format!(
        "iconst_0, istore 65534\n{}return",
        "iconst_0, istore_0, fconst_0, fstore_0\n".repeat(16_000)
    );
    method(version, u16::MAX, &code)
}

pub fn nested_subroutines(depth: u16) -> String {
    let nest = (0..depth).map(|level| {
        format!(
            "s{level}: astore {level}, jsr s{}, ret {level}\n",
            level + 1
        )
    });
    let code = format!(
        "jsr s0, return\n{}s{depth}: astore {depth}, ret {depth}",
        nest.collect::<String>()
    );
    method(49, depth + 1, &code)
}

pub fn alternating_frames() -> String {
    let frames = "frame chop 1, nop, frame append top, nop\n".repeat(30_000);
    method(
        52,
        u16::MAX,
        &format!(
            "nop, frame locals {}, nop\n{frames}return",
            "top ".repeat(65_000)
        ),
    )
}
