//! The loaders as boxes, their jars as rows, and an arrow from each jar to what it needs in vain.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{Edge, Text};
use crate::finding::{Library, Report};
use crate::report::findings::words::counted;

/// In pixels.
const ROW: usize = 26;
const BOX_WIDTH: usize = 380;
const MARGIN: usize = 10;
/// How far apart the arrows' upright parts are, and how many arrows there is room for.
const LANE: usize = 12;
const MOST_ARROWS: usize = 24;
const LONGEST_LABEL: usize = 44;

/// A loader, or the things that no loader has.
struct Group<'a> {
    name: Option<&'a str>,
    title: String,
    rows: Vec<Row>,
}

struct Row {
    /// The location of a jar or folder, or the name of what is absent.
    key: String,
    /// The number of its worst edge.
    edge: Option<usize>,
    is_needed: bool,
}

/// The numbers of a group and of a row in it.
type Position = (usize, usize);

pub(super) fn write(out: &mut dyn Write, report: &Report, edges: &[Edge<'_>]) -> io::Result<()> {
    let mut groups = groups(report);
    let mut arrows = Vec::new();
    for (number, edge) in edges.iter().enumerate() {
        let user = edge.findings[0];
        let from = position(&mut groups, Some(&user.loader), &user.source);
        groups[from.0].rows[from.1].edge.get_or_insert(number);
        if arrows.len() < MOST_ARROWS
            && let Some(to) = target(&mut groups, edge, from)
        {
            groups[to.0].rows[to.1].is_needed = true;
            arrows.push((number, from, to));
        }
    }

    let mut boxes = Vec::new();
    let (mut middles, mut top) = (BTreeMap::new(), 1);
    for (index, group) in groups.iter().enumerate() {
        let order = group.order();
        for (place, &row) in order.iter().enumerate() {
            middles.insert((index, row), top + (place + 1) * ROW + ROW / 2);
        }
        write_group(&mut boxes, group, top, edges)?;
        top += group.height() + MARGIN;
    }
    let width = BOX_WIDTH + (arrows.len() + 3) * LANE;
    writeln!(
        out,
        r#"<svg width="{width}" height="{top}" viewBox="0 0 {width} {top}" aria-label="Loaders and jars">"#
    )?;
    out.write_all(&boxes)?;
    // The worst arrow is innermost, and is drawn last to be on top.
    for (lane, &(number, from, to)) in arrows.iter().enumerate().rev() {
        write_arrow(
            out,
            &edges[number],
            number,
            lane,
            [middles[&from] + 4, middles[&to] - 4],
        )?;
    }
    writeln!(out, "</svg>")?;
    if !edges.is_empty() {
        writeln!(
            out,
            r#"<p class="quiet">An arrow leads from a jar to what it needs in vain. Click one, or a coloured jar, for its findings.</p>"#
        )?;
    }
    Ok(())
}

fn groups(report: &Report) -> Vec<Group<'_>> {
    let groups = report.loaders.iter().map(|loader| Group {
        name: Some(&loader.name),
        title: match &loader.parent {
            Some(parent) => format!("loader {}, child of {parent}", loader.name),
            None => format!("loader {}", loader.name),
        },
        rows: loader
            .sources
            .iter()
            .map(|source| Row::new(source))
            .collect(),
    });
    groups.collect()
}

/// Where a row is. It is added if it is new, as a module is, or a thing that is absent.
fn position<'a>(groups: &mut Vec<Group<'a>>, name: Option<&'a str>, key: &str) -> Position {
    let group = groups
        .iter()
        .position(|group| group.name == name)
        .unwrap_or_else(|| {
            let title = name.map_or("not deployed".to_owned(), |name| format!("loader {name}"));
            groups.push(Group {
                name,
                title,
                rows: Vec::new(),
            });
            groups.len() - 1
        });
    let rows = &mut groups[group].rows;
    let row = rows
        .iter()
        .position(|row| row.key == key)
        .unwrap_or_else(|| {
            rows.push(Row::new(key));
            rows.len() - 1
        });
    (group, row)
}

/// The row that an edge leads to, if that is another than its own.
fn target(groups: &mut Vec<Group<'_>>, edge: &Edge<'_>, from: Position) -> Option<Position> {
    if let Some(absentee) = edge.cause.absentee() {
        return Some(position(groups, None, &absentee));
    }
    let source = edge.cause.unfit_source()?;
    let to = std::iter::once(from.0)
        .chain(0..groups.len())
        .find_map(|group| {
            let row = groups[group]
                .rows
                .iter()
                .position(|row| row.key == source)?;
            Some((group, row))
        });
    to.filter(|&to| to != from)
}

impl Row {
    fn new(key: &str) -> Self {
        Self {
            key: key.to_owned(),
            edge: None,
            is_needed: false,
        }
    }
}

impl Group<'_> {
    /// The rows that take part in something come first, so that the arrows are short.
    fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.rows.len()).collect();
        order.sort_by_key(|&index| self.rows[index].edge.is_none() && !self.rows[index].is_needed);
        order
    }

    fn height(&self) -> usize {
        (self.rows.len() + 1) * ROW + MARGIN / 2
    }
}

fn write_group(
    out: &mut dyn Write,
    group: &Group<'_>,
    top: usize,
    edges: &[Edge<'_>],
) -> io::Result<()> {
    let (class, height) = (
        if group.name.is_some() {
            "loader"
        } else {
            "absent"
        },
        group.height(),
    );
    writeln!(
        out,
        r#"<g class="{class}"><rect x="1" y="{top}" width="{BOX_WIDTH}" height="{height}" rx="6"/><text x="{MARGIN}" y="{}">{}</text></g>"#,
        top + 18,
        Text(&shortened(&group.title))
    )?;
    for (place, index) in group.order().into_iter().enumerate() {
        let (row, y) = (&group.rows[index], top + (place + 1) * ROW);
        let label = shortened(&Library::of(&row.key, None).to_string());
        let shape = format!(
            r#"<title>{}</title><rect x="{MARGIN}" y="{}" width="{}" height="{}" rx="4"/><text x="{}" y="{}">{}</text>"#,
            Text(&row.key),
            y + 2,
            BOX_WIDTH - 2 * MARGIN,
            ROW - 4,
            2 * MARGIN,
            y + 17,
            Text(&label)
        );
        match row.edge {
            Some(number) => {
                let severity = edges[number].findings[0].severity;
                writeln!(
                    out,
                    r##"<a class="jar {severity}" href="#edge-{number}">{shape}</a>"##
                )?;
            }
            None if row.is_needed => writeln!(out, r#"<g class="jar needed">{shape}</g>"#)?,
            None => writeln!(out, r#"<g class="jar">{shape}</g>"#)?,
        }
    }
    Ok(())
}

fn write_arrow(
    out: &mut dyn Write,
    edge: &Edge<'_>,
    number: usize,
    lane: usize,
    [from, to]: [usize; 2],
) -> io::Result<()> {
    let (side, bend) = (BOX_WIDTH - MARGIN, BOX_WIDTH + (lane + 2) * LANE);
    let line = format!("M{side} {from}H{bend}V{to}H{}", side + 8);
    let title = format!(
        "{}: {}",
        edge.findings[0].source,
        counted(edge.findings.len(), "finding", "s")
    );
    writeln!(
        out,
        r##"<a class="arrow {}" href="#edge-{number}"><title>{}</title><path class="grip" d="{line}"/><path class="line" d="{line}"/><path class="head" d="M{side} {to}l9 -5v10z"/></a>"##,
        edge.findings[0].severity,
        Text(&title)
    )
}

/// The end of a long text, which in a path tells most.
fn shortened(text: &str) -> String {
    match text.char_indices().nth_back(LONGEST_LABEL) {
        Some((start, _)) => format!("…{}", &text[start..]),
        None => text.to_owned(),
    }
}
