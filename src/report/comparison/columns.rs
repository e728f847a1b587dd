//! Two texts side by side, with what differs marked.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use similar::utils::diff_words;
use similar::{Algorithm, ChangeTag, capture_diff_slices};

/// The characters in a column.
const WIDTH: usize = 56;

const HEADING: Style = Style::new().underline();
const LEFT_ONLY: Style = AnsiColor::Red.on_default().bold();
const RIGHT_ONLY: Style = AnsiColor::Green.on_default().bold();

/// Characters, each with its style.
type Cell = Vec<(char, Style)>;

/// Writes the lines under their headings, with `|` between those that differ. They must be fit for a terminal.
pub fn side_by_side(
    out: &mut dyn Write,
    headings: &[String; 2],
    left: &[String],
    right: &[String],
) -> io::Result<()> {
    row(
        out,
        &styled(&headings[0], HEADING),
        ' ',
        &styled(&headings[1], HEADING),
    )?;
    for change in capture_diff_slices(Algorithm::Myers, left, right) {
        let (left, right) = (&left[change.old_range()], &right[change.new_range()]);
        for line in 0..left.len().max(right.len()) {
            let [left, right] =
                [left, right].map(|lines| lines.get(line).map_or("", String::as_str));
            let (mut left_cell, mut right_cell) = (Cell::new(), Cell::new());
            for (tag, words) in diff_words(Algorithm::Myers, left, right) {
                match tag {
                    ChangeTag::Delete => left_cell.extend(styled(words, LEFT_ONLY)),
                    ChangeTag::Insert => right_cell.extend(styled(words, RIGHT_ONLY)),
                    ChangeTag::Equal => {
                        left_cell.extend(styled(words, Style::new()));
                        right_cell.extend(styled(words, Style::new()));
                    }
                }
            }
            row(
                out,
                &left_cell,
                if left == right { ' ' } else { '|' },
                &right_cell,
            )?;
        }
    }
    Ok(())
}

fn styled(text: &str, style: Style) -> Cell {
    text.chars().map(|character| (character, style)).collect()
}

fn row(
    out: &mut dyn Write,
    mut left: &[(char, Style)],
    mark: char,
    mut right: &[(char, Style)],
) -> io::Result<()> {
    while !left.is_empty() || !right.is_empty() {
        let (left, right) = (take_line(&mut left), take_line(&mut right));
        let padding = WIDTH - left.len();
        writeln!(
            out,
            "{}",
            format!(
                "    {}{:padding$} {mark} {}",
                render(left),
                "",
                render(right)
            )
            .trim_end()
        )?;
    }
    Ok(())
}

/// Takes as many whole words as fit in a column.
fn take_line<'a>(cell: &mut &'a [(char, Style)]) -> &'a [(char, Style)] {
    let last_space = || {
        cell[..WIDTH]
            .iter()
            .rposition(|&(character, _)| character == ' ')
    };
    let length = if cell.len() <= WIDTH {
        cell.len()
    } else {
        last_space().map_or(WIDTH, |space| space + 1)
    };
    cell.split_off(..length).unwrap_or_default()
}

fn render(cell: &[(char, Style)]) -> String {
    let runs = cell.chunk_by(|one, other| one.1 == other.1);
    runs.map(|run| {
        format!(
            "{0}{1}{0:#}",
            run[0].1,
            String::from_iter(run.iter().map(|cell| cell.0))
        )
    })
    .collect()
}
