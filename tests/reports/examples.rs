//! The commands in `--help` and in the pages on reports, run as they stand.
//!
//! In a page, what follows `$ COMMAND` is its output, which `CLASSPROOF_UPDATE=1 cargo test --test reports` rewrites.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common;
use crate::project::{Project, Ran};
use crate::shop::{GOOD, MAIN, shop, with};
use crate::zip::zip;

const PAGES: [&str; 3] = ["gating.md", "reports.md", "ci.md"];
/// The pages show the output on this release.
const SHOWN_RELEASE: &str = "as on JDK 25";

/// The shop, with every file that an example names.
fn workplace() -> Project {
    let shop = shop();
    let libraries = GOOD[1..].join(" ");
    shop.tool("jar", "xf app.jar com shop.properties")
        .write(
            "classes/com/example/Main.class",
            shop.read("com/example/Main.class"),
        )
        .write("classes/shop.properties", shop.read("shop.properties"))
        .release("good", &GOOD.join(":"))
        .release("skewed", &with("core", &["other/core-1.0.jar"]))
        .release("older", &with("core", &["other/core-1.5.jar"]))
        .release("thinned", &with("console", &[]))
        .write("shop.war", zip(&shop.entries("good", "WEB-INF/lib/")));
    shop.jar("tomcat/bin/bootstrap.jar", "", &[])
        .jar("tomcat/bin/tomcat-juli.jar", "", &[])
        .write("tomcat/conf/catalina.properties", "common.loader=");
    let hello = "class Main { public static void main(String[] args) {} }";
    shop.write("Main.java", hello)
        .write("Hello.java", hello)
        .compile(".", "", &[hello])
        .compile("classes", "", &[&format!("package demo; public {hello}")])
        .assemble("build/classes", "version 52, class Generated")
        .assemble(".", "version 52, class Generated")
        .jar("other/json-3.1.jar", "", &["build/classes"])
        .write("Main.txt", "version 52, class Main");
    let manifest = format!(
        "Main-Class: {MAIN}\nClass-Path: {}\n",
        libraries.replace(' ', "\n  ")
    );
    for folder in [".", "released", "target"] {
        shop.release(&format!("{folder}/lib"), &GOOD[1..].join(":"))
            .jar(&format!("{folder}/app.jar"), &manifest, &["classes"]);
    }
    shop.write(
        "classes.log",
        shop.java("-verbose:class -jar app.jar").stdout,
    );
    shop
}

/// Runs a line in a shell. What is installed under `/opt` is stood in for, and campaigns are cut short.
fn run(project: &Project, line: &str) -> Ran {
    let home = common::jdk().home();
    let words = line.split(' ').map(|word| match word {
        _ if word.starts_with("/opt/jdk") => "\"$JAVA_HOME\"",
        "/opt/tomcat" => "tomcat",
        "10m" => "1s",
        "1000000" => "16",
        "--only-seeds" => "--cases 16 --only-seeds",
        _ => word,
    });
    let mut line = words.collect::<Vec<_>>().join(" ");
    if line.starts_with("classproof fuzz --jdk") {
        line += " --cases 16";
    }
    if let Some((command, values)) = line
        .strip_prefix("parallel ")
        .and_then(|it| it.split_once(" ::: "))
    {
        line = format!(
            "for it in {values}; do {}; done",
            command.replace("{}", "$it")
        );
    }
    let ours = Path::new(env!("CARGO_BIN_EXE_classproof")).with_file_name("");
    let others = std::env::var_os("PATH").unwrap();
    let folders = [ours, home.join("bin")]
        .into_iter()
        .chain(std::env::split_paths(&others));
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", &line])
        .env("PATH", std::env::join_paths(folders).unwrap())
        .env("JAVA_HOME", home)
        .env("NO_COLOR", "1")
        .env("GITHUB_STEP_SUMMARY", "summary.md");
    let ran = project.run(&mut shell, "");
    assert!(ran.status <= 1, "{line}: {}{}", ran.stdout, ran.stderr);
    ran
}

/// Runs the examples in the help of a command and of those under it, and counts them.
fn run_help(project: &Project, command: &str) -> usize {
    let help = project.classproof(&format!("{command} --help")).stdout;
    let section = |title: &'static str| {
        let lines = help.lines().skip_while(move |line| *line != title).skip(1);
        let lines = lines.take_while(|line| !line.is_empty());
        // A remark may follow, or have a line of its own.
        lines.filter_map(|line| {
            line.strip_prefix("  ")?
                .split("  ")
                .next()
                .filter(|it| !it.is_empty())
        })
    };
    let examples: Vec<_> = section("Examples:").collect();
    for line in &examples {
        run(project, line);
    }
    let others = section("Commands:").filter(|it| *it != "help");
    examples.len()
        + others
            .map(|it| run_help(project, &format!("{command} {it}")))
            .sum::<usize>()
}

#[test]
fn every_example_in_the_help_runs() {
    assert!(run_help(&workplace(), "") >= 30);
}

/// Runs a block of a page, and gives it with the output of today.
fn run_block(project: &Project, block: &str) -> String {
    let (language, body) = block.split_once('\n').unwrap();
    let lines = body.lines().map(|line| line.trim_start_matches([' ', '-']));
    match language {
        "text" if body.starts_with("$ ") => {
            let release = format!("as on JDK {}", common::jdk().release());
            let commands = lines.filter_map(|line| line.strip_prefix("$ "));
            let folder = project.path("").canonicalize().unwrap();
            let output = |line| {
                run(project, line)
                    .stdout
                    .replace(folder.to_str().unwrap(), "/srv/shop")
            };
            let transcript = commands.map(|it| format!("$ {it}\n{}", output(it)));
            return format!(
                "text\n{}",
                transcript
                    .collect::<String>()
                    .replace(&release, SHOWN_RELEASE)
            );
        }
        "toml" if let Some(name) = body.lines().next().and_then(|it| it.strip_prefix("# ")) => {
            project.write(name, body);
        }
        // `tests/recipes/run` has the build tools.
        "sh" if body.starts_with("mvn ") => {}
        "sh" => lines.for_each(|line| drop(run(project, line))),
        "yaml" => (lines.filter_map(|line| line.strip_prefix("run: ")))
            .for_each(|it| drop(run(project, it))),
        _ => {}
    }
    block.to_owned()
}

#[test]
fn every_command_in_the_pages_runs_and_prints_what_they_show() {
    let project = workplace();
    for name in PAGES {
        let path = PathBuf::from_iter([env!("CARGO_MANIFEST_DIR"), "docs", name]);
        let page = fs::read_to_string(&path).unwrap();
        let parts = page
            .split("```")
            .enumerate()
            .map(|(index, part)| match index % 2 {
                0 => part.to_owned(),
                _ => run_block(&project, part),
            });
        let expected = parts.collect::<Vec<_>>().join("```");
        if std::env::var_os("CLASSPROOF_UPDATE").is_some() {
            fs::write(&path, &expected).unwrap();
        } else {
            assert!(page == expected, "{name} should be:\n{expected}");
        }
    }
}
