//! Launch lines: arguments, environment variables and files of options, well formed and damaged.

mod options;
mod quoting;
pub mod world;
#[allow(dead_code)]
use std::fmt;

use arbitrary::{Result, Unstructured};
use options::Words;

/// All that `java` is given, in a folder that holds the [`world`].
#[derive(Debug, Default)]
pub struct LaunchLine {
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    /// The files of options, by name.
    pub files: Vec<(String, String)>,
}

impl LaunchLine {
    pub fn generate(u: &mut Unstructured<'_>) -> Result<Self> {
        let mut line = Self::default();
        let (mut groups, program) = options::program(u)?;
        for _ in 0..u.int_in_range(0..=2)? {
            let position = u.int_in_range(0..=groups.len())?;
            groups.insert(position, line.option(u)?);
        }
        let mut words = [groups.concat(), program].concat();
        for _ in 0..u.int_in_range(0..=3)? {
            words.push(options::program_argument(u)?);
        }
        if rarely(u, 8)? {
            damage(u, &mut words)?;
        }
        if rarely(u, 3)? {
            line.move_to_argument_file(u, &mut words)?;
        }
        line.arguments = words;
        line.set_variables(u)?;
        Ok(line)
    }

    /// An option, or now and then a file of them.
    fn option(&mut self, u: &mut Unstructured<'_>) -> Result<Words> {
        const FLAGS: [&str; 5] = [
            "+UseSerialGC",
            "# all comment\nMaxHeapSize=32m\t+UseParallelGC\r\n",
            "+IgnoreUnrecognizedVMOptions",
            "MaxHeapSize=\"64m\" # for tests",
            "-XX:+UseSerialGC",
        ];
        match u.int_in_range(0..=15)? {
            0..=12 => options::option(u),
            13 => {
                let file = self.add_file((*u.choose(&FLAGS)?).to_owned());
                Ok(vec![format!("-XX:Flags={file}")])
            }
            _ => {
                let words = self.some_options(u)?;
                let file = self.add_file(quoting::for_jvm(u, &words)?);
                Ok(vec![format!("-XX:VMOptionsFile={file}")])
            }
        }
    }

    fn some_options(&mut self, u: &mut Unstructured<'_>) -> Result<Words> {
        let mut words = Vec::new();
        for _ in 0..u.int_in_range(1..=2)? {
            words.extend(self.option(u)?);
        }
        if rarely(u, 12)? {
            damage(u, &mut words)?;
        }
        Ok(words)
    }

    fn set_variables(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        if rarely(u, 5)? {
            self.variables.push(("CLASSPATH", options::class_path(u)?));
        }
        for name in ["JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"] {
            if rarely(u, 7)? {
                let mut words = self.some_options(u)?;
                if rarely(u, 10)? {
                    words.push((*u.choose(&["app.Main", "-jar", "-version"])?).to_owned());
                }
                if rarely(u, 6)? {
                    self.move_to_argument_file(u, &mut words)?;
                }
                self.variables.push((name, quoting::for_jvm(u, &words)?));
            }
        }
        Ok(())
    }

    /// Replaces a run of words by `@file`.
    fn move_to_argument_file(&mut self, u: &mut Unstructured<'_>, words: &mut Words) -> Result<()> {
        let start = u.int_in_range(0..=words.len() / 2)?;
        let end = u.int_in_range(start..=words.len())?;
        let file = self.add_file(quoting::for_argument_file(u, &words[start..end])?);
        words.splice(start..end, [format!("@{file}")]);
        Ok(())
    }

    fn add_file(&mut self, text: String) -> String {
        let name = format!("options-{}", self.files.len());
        self.files.push((name.clone(), text));
        name
    }
}

/// True one time in `times`, and never when the choices have run out.
fn rarely(u: &mut Unstructured<'_>, times: u8) -> Result<bool> {
    Ok(u.int_in_range(1..=times)? == times)
}

/// The slips of someone who edits a script.
fn damage(u: &mut Unstructured<'_>, words: &mut Words) -> Result<()> {
    let (at, other) = (u.choose_index(words.len())?, u.choose_index(words.len())?);
    match u.int_in_range(0..=5)? {
        0 => drop(words.remove(at)),
        1 => words.insert(at, words[other].clone()),
        2 => words.swap(at, other),
        3 => words.insert(at, String::new()),
        4 => words[at].insert(0, '-'),
        _ => drop(words[at].pop()),
    }
    Ok(())
}

/// As a shell would take it, followed by the files.
impl fmt::Display for LaunchLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |word: &str| format!("'{}'", word.replace('\'', r"'\''"));
        for (name, value) in &self.variables {
            write!(f, "{name}={} ", quoted(value))?;
        }
        write!(f, "java")?;
        for argument in &self.arguments {
            write!(f, " {}", quoted(argument))?;
        }
        for (name, text) in &self.files {
            write!(f, "\n{name}: {text:?}")?;
        }
        Ok(())
    }
}
