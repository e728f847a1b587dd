//! The filters with which a bundle requires a capability: OSGi Core, 3.2.7.

use std::cmp::Ordering;

use super::headers::{Attribute, Version};

/// How deeply filters may nest. Tools stay far below it.
const DEEPEST: usize = 32;

/// `None` if the filter is malformed.
pub fn matches(filter: &str, attributes: &[Attribute]) -> Option<bool> {
    let mut rest = filter;
    let holds = evaluate(&mut rest, attributes, 0)?;
    rest.trim().is_empty().then_some(holds)
}

fn evaluate(rest: &mut &str, attributes: &[Attribute], depth: usize) -> Option<bool> {
    *rest = rest.trim_start().strip_prefix('(')?.trim_start();
    let operator = rest.chars().next().filter(|_| depth < DEEPEST)?;
    if !matches!(operator, '&' | '|' | '!') {
        let mut is_escaped = false;
        let (item, after) = rest.split_once(|c| {
            let ends = c == ')' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            ends
        })?;
        *rest = after;
        return compare(&item.replace('\\', ""), attributes);
    }
    *rest = &rest[1..];
    let mut operands = Vec::new();
    while rest.trim_start().starts_with('(') {
        operands.push(evaluate(rest, attributes, depth + 1)?);
    }
    *rest = rest.trim_start().strip_prefix(')')?;
    match (operator, &operands[..]) {
        ('&', _) => Some(!operands.contains(&false)),
        ('|', _) => Some(operands.contains(&true)),
        (_, [operand]) => Some(!operand),
        _ => None,
    }
}

fn compare(item: &str, attributes: &[Attribute]) -> Option<bool> {
    let (left, wanted) = item.split_once('=')?;
    let name = left.trim_end_matches(['<', '>', '~']);
    let holds = |kind: &str, value: &str| match &left[name.len()..] {
        "<" => order(kind, value, wanted).is_some_and(Ordering::is_le),
        ">" => order(kind, value, wanted).is_some_and(Ordering::is_ge),
        "~" => value.eq_ignore_ascii_case(wanted),
        _ if wanted.contains('*') => fits(wanted, value),
        _ => order(kind, value, wanted).is_some_and(Ordering::is_eq),
    };
    let mut named = attributes.iter().filter(|it| it.name == name.trim());
    Some(named.any(|Attribute { kind, value, .. }| {
        let mut values = value.split(|c| c == ',' && kind.starts_with("List"));
        values.any(|value| holds(kind, value.trim()))
    }))
}

fn order(kind: &str, value: &str, wanted: &str) -> Option<Ordering> {
    if kind.contains("Version") {
        Some(Version::parse(value)?.cmp(&Version::parse(wanted)?))
    } else if kind.contains("Long") || kind.contains("Double") {
        let number = |text: &str| text.trim().parse::<f64>().ok();
        number(value)?.partial_cmp(&number(wanted)?)
    } else {
        Some(value.cmp(wanted))
    }
}

/// Whether `text` fits a pattern in which `*` stands for anything.
pub fn fits(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let rest = text.strip_prefix(pieces.next().unwrap_or_default());
    let Some(last) = pieces.next_back() else {
        return rest == Some("");
    };
    let after =
        rest.and_then(|it| pieces.try_fold(it, |rest, piece| Some(rest.split_once(piece)?.1)));
    after.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    #[test]
    fn attributes_are_compared_by_their_types() {
        let clauses = super::super::headers::clauses(r#"n;n=JavaSE;v:List<Version>="1.8,11""#);
        for (filter, expected) in [
            ("(&(n=JavaSE)(v=1.8.0))", Some(true)),
            ("(&(v>=9)(!(v>=12)))", Some(true)),
            ("(|(n=J*x*)(other=*))", Some(false)),
            ("(n=J*a*E)", Some(true)),
            ("(&(n=JavaSE)", None),
            ("(n)", None),
        ] {
            assert_eq!(
                super::matches(filter, &clauses[0].attributes),
                expected,
                "{filter}"
            );
        }
    }
}
