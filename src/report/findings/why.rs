//! What `why` answers, for people.

use std::io::{self, Write};

use super::words::{counted, frame, listed, trace};
use crate::check::why::{Answer, OfClass, OfJar, Place, User, Way};
use crate::finding::Library;
use crate::names::printable;

const MOST_USERS: usize = 20;

pub fn write(out: &mut dyn Write, answer: &Answer) -> io::Result<()> {
    let lines = match answer {
        Answer::Class(class) => of_class(class),
        Answer::Jars(jars) => Vec::from_iter(jars.iter().map(of_jar)).join(&String::new()),
    };
    (lines.iter()).try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn of_class(class: &OfClass) -> Vec<String> {
    let (name, mut lines) = (&class.name, Vec::new());
    for definition in &class.definitions {
        lines.push(format!("{name} comes from {}", place(&definition.place)));
        match &definition.way {
            Some(it) => lines.extend(way(it, "it")),
            None if definition.is_jdks => {}
            None => lines.push("  no entry point was seen to lead to it".to_owned()),
        }
    }
    if class.definitions.is_empty() {
        lines.push(format!("no loader has {name}"));
    }
    for copy in &class.hidden {
        let kind = if copy.is_identical {
            "an identical"
        } else {
            "a different"
        };
        lines.push(format!("it hides {kind} copy in {}", place(&copy.place)));
    }
    if let Some(finding) = &class.finding {
        lines.push(format!("{}: {}", finding.severity, finding.cause));
        lines.extend(trace(finding).iter().map(|line| format!("  {line}")));
    }
    if class.users.is_empty() {
        lines.push("nothing else names it".to_owned());
    } else {
        lines.push("it is named by".to_owned());
        lines.extend(users(&class.users, |user| user.example.clone()));
    }
    lines
}

fn of_jar(jar: &OfJar) -> Vec<String> {
    let mut counts = format!(
        "  {}, of which the entry points reach {}",
        counted(jar.classes, "class", "es"),
        jar.reached
    );
    if jar.hidden > 0 {
        counts += &format!(", and {} more that earlier jars hide", jar.hidden);
    }
    let mut lines = vec![place(&jar.place), counts];
    lines.extend(jar.way.iter().flat_map(|it| way(it, &it.arrival.class)));
    if !jar.provides.is_empty() {
        lines.push(format!("it provides {}", listed(&jar.provides)));
    }
    if !jar.users.is_empty() {
        lines.push("it is needed by".to_owned());
        let example = |user: &User| format!("{}, for {}", user.example, user.names);
        lines.extend(users(&jar.users, example));
    } else if jar.reached == 0 {
        lines.push("nothing was seen to need it".to_owned());
    } else {
        lines.push("no other jar names its classes".to_owned());
    }
    lines
}

fn place(place: &Place) -> String {
    let artifact = place.artifact.as_ref().map(|it| format!(" ({it})"));
    let Place { source, loader, .. } = place;
    format!(
        "{source}{}, in loader '{loader}'",
        artifact.unwrap_or_default()
    )
}

fn way(way: &Way, subject: &str) -> Vec<String> {
    let path = &way.arrival.call_path;
    let heading = match &way.entry_point {
        _ if !path.is_empty() => format!("  {subject} is reached"),
        Some(entry) => format!("  {subject} is an entry point from {}", entry.origin),
        None => {
            format!("  {subject} is loaded with an entry point, by a framework or as a provider")
        }
    };
    let calls = path
        .iter()
        .rev()
        .map(|it| format!("    at {}", frame(&it.class, &it.site)));
    [heading].into_iter().chain(calls).collect()
}

fn users(users: &[User], example: impl Fn(&User) -> String) -> Vec<String> {
    let line = |user: &User| {
        format!(
            "  {}: {}, {} reached, such as {}",
            Library::of(&user.place.source, user.place.artifact.as_deref()),
            counted(user.files, "file", "s"),
            user.reached,
            example(user)
        )
    };
    let mut lines: Vec<_> = users.iter().take(MOST_USERS).map(line).collect();
    if users.len() > MOST_USERS {
        let more = users.len() - MOST_USERS;
        lines.push(format!("  and {more} more, which `--format json` lists"));
    }
    lines
}
