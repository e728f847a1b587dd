//! As much of Clojure's reader as an `ns` form needs.

/// How deeply forms may nest in an `ns` form.
const DEEPEST: usize = 32;

#[derive(Debug, PartialEq, Eq)]
pub enum Form<'a> {
    /// A symbol, a keyword or a literal.
    Atom(&'a str),
    /// A list, a vector, a map or a set.
    Group(Vec<Form<'a>>),
}

/// The tokens of a source file, without comments. A string is the one token `"`.
pub fn tokens(mut source: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            source = source.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            if !source.starts_with(';') {
                break;
            }
            source = source.split_once('\n').map_or("", |(_, rest)| rest);
        }
        let (token, rest) = source.split_at(token_length(source)?);
        source = rest;
        Some(if token.starts_with('"') { "\"" } else { token })
    })
}

fn token_length(source: &str) -> Option<usize> {
    let mut characters = source.char_indices();
    match characters.next()?.1 {
        '"' => {
            while let Some((position, character)) = characters.next() {
                match character {
                    '\\' => _ = characters.next(),
                    '"' => return Some(position + 1),
                    _ => {}
                }
            }
            return Some(source.len());
        }
        '#' => {
            let mut macros = ["#?@", "#?", "#_", "#^", "#"].into_iter();
            return macros.find(|it| source.starts_with(it)).map(str::len);
        }
        '(' | ')' | '[' | ']' | '{' | '}' | '^' | '\'' | '`' | '~' | '@' => return Some(1),
        '\\' => _ = characters.next(),
        _ => {}
    }
    let end = characters.find(|&(_, c)| c.is_whitespace() || ",;\"()[]{}".contains(c));
    Some(end.map_or(source.len(), |(position, _)| position))
}

/// The items of the first form of a source file.
pub fn first_form(source: &str) -> Vec<Form<'_>> {
    let mut forms = Vec::new();
    let mut tokens = tokens(source);
    while forms.is_empty() && read(&mut tokens, &mut forms, 0).is_some() {}
    match forms.pop() {
        Some(Form::Group(items)) => items,
        _ => Vec::new(),
    }
}

/// Adds what the next form stands for, which may be nothing or several. `None` is the end of the enclosing form.
fn read<'a>(
    tokens: &mut dyn Iterator<Item = &'a str>,
    into: &mut Vec<Form<'a>>,
    depth: usize,
) -> Option<()> {
    if depth > DEEPEST {
        return None;
    }
    let mut inner = Vec::new();
    match tokens.next()? {
        ")" | "]" | "}" => return None,
        "(" | "[" | "{" => {
            while read(tokens, &mut inner, depth + 1).is_some() {}
            into.push(Form::Group(inner));
        }
        "#_" | "^" | "#^" => read(tokens, &mut inner, depth + 1)?,
        "#" | "'" => {}
        conditional @ ("#?" | "#?@") => {
            read(tokens, &mut inner, depth + 1)?;
            match inner.pop().and_then(branch_for_the_jvm) {
                Some(Form::Group(items)) if conditional == "#?@" => into.extend(items),
                branch => into.extend(branch),
            }
        }
        atom => into.push(Form::Atom(atom)),
    }
    Some(())
}

fn branch_for_the_jvm(conditional: Form<'_>) -> Option<Form<'_>> {
    let Form::Group(items) = conditional else {
        return None;
    };
    let mut items = items.into_iter();
    items.find(|item| matches!(item, Form::Atom(":clj" | ":default")))?;
    items.next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metadata_comments_and_conditionals_are_read_away() {
        let source = r#"; (a)
            (ns ^{:doc "a \") b"} shop #_[old] (:require #?(:cljs js :clj jvm) #?@(:default [x y]) \)))"#;
        assert_eq!(
            first_form(source),
            first_form(r"(ns shop (:require jvm x y \)))")
        );
        assert_eq!(first_form(source).len(), 3);
    }
}
