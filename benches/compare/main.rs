//! Times every command, and the library, beside the JVM in the same run.
//!
//! ```text
//! benches/fetch-corpus.sh && tests/containers/run
//! cargo bench                     # every group but `tenfold`
//! cargo bench -- verify tenfold   # only these
//! ```
//!
//! The JDK is that of `JAVA_HOME`, else `PATH`. The corpus is in `CLASSPROOF_CORPUS`, else `target/corpus`.

mod inputs;
mod measure;
#[path = "../../tests/containers/programs.rs"]
mod programs;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use classproof::source::{Archive, Source};
use classproof::{Checker, Jdk, Memory, Verifier};
use inputs::Outcome;
use measure::{Contender, Cost, function, process, race};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ONE_CLASS: &str = "com/google/common/base/Preconditions.class";
/// Jars that are unlike guava.jar: a compiler's output for another language, old class files, and a small one.
const OTHER_JARS: [&str; 4] = ["scala-library", "clojure-1", "bcprov", "junit4"];

/// HotSpot is given each of these, and the faster counts. The first suits short runs, the second long ones.
const HOTSPOT_SETTINGS: [&str; 2] = [
    "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:MetaspaceSize=4g",
    "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:MetaspaceSize=4g -XX:+UseTransparentHugePages \
     -XX:+UnlockExperimentalVMOptions -XX:SymbolTableSize=4194304",
];

type Group = fn(&Bench) -> Outcome;

/// `library` comes last, since a child's peak memory starts from that of its parent.
const GROUPS: [(&str, Group); 7] = [
    ("verify", Bench::verify),
    ("check", Bench::check),
    ("diff", Bench::diff),
    ("run", Bench::run),
    ("containers", Bench::containers),
    ("tenfold", Bench::tenfold),
    ("library", Bench::library),
];
const MAKE_TENFOLD: &str = "--make-tenfold";

fn main() -> Outcome {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let bench = Bench::new()?;
    if arguments.iter().any(|argument| argument == MAKE_TENFOLD) {
        return inputs::tenfold(&bench.corpus, &bench.scratch.join("tenfold"));
    }
    let chosen: Vec<&String> = arguments
        .iter()
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    if let Some(unknown) = chosen
        .iter()
        .find(|name| GROUPS.iter().all(|(group, _)| group != *name))
    {
        return Err(format!(
            "there is no group {unknown}; choose from {:?}",
            GROUPS.map(|(name, _)| name)
        )
        .into());
    }
    bench.compile(
        &["javasrc/oracle/Linker.java", "benches/compare/LinkAll.java"]
            .map(|path| Path::new(ROOT).join(path)),
    )?;
    let cores = std::thread::available_parallelism()?;
    writeln!(
        io::stdout(),
        "JDK {}, {cores} cores; medians of wall time, with peak memory\n",
        bench.jdk.release()
    )?;
    writeln!(
        io::stdout(),
        "| Work | classproof | Compared with | Its cost | Speed-up | Memory |\n|---|---|---|---|---|---|"
    )?;
    for (name, group) in GROUPS {
        if chosen.iter().any(|chosen| *chosen == name) || chosen.is_empty() && name != "tenfold" {
            group(&bench)?;
        }
    }
    Ok(())
}

struct Bench {
    jdk: Jdk,
    corpus: Vec<PathBuf>,
    scratch: PathBuf,
}

type Rows<'a> = Vec<(String, Contender<'a>)>;

impl Bench {
    fn new() -> Outcome<Self> {
        let folder = env::var_os("CLASSPROOF_CORPUS")
            .map_or_else(|| Path::new(ROOT).join("target/corpus"), PathBuf::from);
        let corpus = inputs::jars(&folder).map_err(|_| {
            format!(
                "no corpus in {}: run benches/fetch-corpus.sh",
                folder.display()
            )
        })?;
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compare");
        fs::create_dir_all(scratch.join("classes"))?;
        Ok(Self {
            jdk: Jdk::find(None)?,
            corpus,
            scratch,
        })
    }

    fn compile(&self, sources: &[PathBuf]) -> Outcome {
        let status = Command::new(self.jdk.javac()?)
            .arg("-d")
            .arg(self.scratch.join("classes"))
            .args(sources)
            .status()?;
        if status.success() {
            Ok(())
        } else {
            Err("javac failed".into())
        }
    }

    /// The first jar of the corpus whose name starts so.
    fn jar(&self, prefix: &str) -> Outcome<Vec<PathBuf>> {
        let jar = self.corpus.iter().find(|jar| {
            jar.file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(prefix))
        });
        Ok(vec![
            jar.ok_or_else(|| format!("the corpus has no {prefix}"))?
                .clone(),
        ])
    }

    fn command(&self, words: &str, paths: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_classproof"));
        command
            .env("JAVA_HOME", self.jdk.home())
            .current_dir(&self.scratch)
            .args(words.split_whitespace())
            .args(paths);
        command
    }

    fn ours(&self, words: &str, paths: &[impl AsRef<OsStr>]) -> Contender<'static> {
        process(self.command(words, paths), 1)
    }

    fn java(&self, words: &str, paths: &[PathBuf]) -> Outcome<Contender<'static>> {
        let mut command = Command::new(self.jdk.java()?);
        command
            .current_dir(&self.scratch)
            .args(["-cp", "classes"])
            .args(words.split_whitespace())
            .args(paths);
        Ok(process(command, 0))
    }

    fn hotspot(&self, settings: &[&str], jars: &[PathBuf]) -> Outcome<Vec<Contender<'static>>> {
        let opens = if self.jdk.dialect().has_modules() {
            "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED"
        } else {
            ""
        };
        let link_all = |settings| {
            self.java(
                &format!("{settings} {opens} classproof.oracle.LinkAll"),
                jars,
            )
        };
        settings.iter().map(link_all).collect()
    }

    /// Prints a row for each of ours, beside the fastest of the rivals.
    fn compare<'a>(&self, ours: Rows<'a>, rival: &str, rivals: Vec<Contender<'a>>) -> Outcome {
        let (titles, mut contenders): (Vec<_>, Vec<_>) = ours.into_iter().unzip();
        contenders.extend(rivals);
        let costs = race(&mut contenders)?;
        let best = costs[titles.len()..]
            .iter()
            .min_by_key(|cost| cost.wall)
            .ok_or("there is no rival")?;
        let show = |cost: &Cost| {
            let memory = cost
                .memory
                .map(|memory| format!(", {memory:.0} MiB"))
                .unwrap_or_default();
            format!("{:.1} ms{memory}", cost.wall.as_secs_f64() * 1e3)
        };
        for (title, cost) in titles.iter().zip(&costs) {
            let speed_up = best.wall.as_secs_f64() / cost.wall.as_secs_f64();
            let memory = cost
                .memory
                .zip(best.memory)
                .map(|(ours, its)| format!("{:.0}%", 100.0 * ours / its))
                .unwrap_or_default();
            writeln!(
                io::stdout(),
                "| {title} | {} | {rival} | {} | {speed_up:.2}x | {memory} |",
                show(cost),
                show(best)
            )?;
        }
        Ok(())
    }

    fn verify_beside_hotspot(&self, title: &str, jars: &[PathBuf], formats: &[&str]) -> Outcome {
        // On the corpus, the setting for short runs is slower, and slows the run that follows it too.
        let settings = &HOTSPOT_SETTINGS[usize::from(jars.len() > 1)..];
        let row = |format| {
            (
                format!("`verify` {title}, {format}"),
                self.ours(&format!("verify --format {format}"), jars),
            )
        };
        self.compare(
            formats.iter().map(row).collect(),
            "HotSpot",
            self.hotspot(settings, jars)?,
        )
    }

    fn verify(&self) -> Outcome {
        let (guava, one) = (self.jar("guava.jar")?, [self.scratch.join("one.jar")]);
        inputs::extract(&guava[0], ONE_CLASS, &one[0])?;
        self.verify_beside_hotspot("one class", &one, &["text"])?;
        self.verify_beside_hotspot("guava.jar", &guava, &["text"])?;
        OTHER_JARS
            .iter()
            .try_for_each(|name| self.verify_beside_hotspot(name, &self.jar(name)?, &["text"]))?;
        self.verify_beside_hotspot("the corpus", &self.corpus, &["text", "json", "sarif"])
    }

    fn check(&self) -> Outcome {
        for (title, jars) in [
            ("guava.jar", &self.jar("guava.jar")?),
            ("the corpus", &self.corpus),
        ] {
            let class_path = [env::join_paths(jars)?];
            let variants = [
                "--format text",
                "--format json --all",
                "--format sarif",
                "--entry *",
            ];
            let row = |options| {
                (
                    format!("`check {options}` {title}"),
                    self.ours(&format!("check {options} -cp"), &class_path),
                )
            };
            self.compare(
                variants.iter().map(row).collect(),
                "`verify`",
                vec![self.ours("verify", jars)],
            )?;
        }
        Ok(())
    }

    fn diff(&self) -> Outcome {
        let guava = self.jar("guava.jar")?;
        let cold: Contender<'_> = Box::new(|| {
            let (cache, mut command) = (tempfile::tempdir()?, self.command("diff verify", &guava));
            command.env("XDG_CACHE_HOME", cache.path());
            process(command, 0)()
        });
        let rows = vec![
            ("`diff verify` guava.jar, cold oracle".to_owned(), cold),
            (
                "`diff verify` guava.jar, warm oracle".to_owned(),
                self.ours("diff verify", &guava),
            ),
            (
                "`diff check` guava.jar, warm oracle".to_owned(),
                self.ours("diff check -cp", &guava),
            ),
        ];
        self.compare(
            rows,
            "HotSpot, linking only",
            self.hotspot(&HOTSPOT_SETTINGS, &guava)?,
        )?;
        let rows = vec![(
            "`diff verify` the corpus".to_owned(),
            self.ours("diff verify", &self.corpus),
        )];
        self.compare(
            rows,
            "HotSpot, linking only",
            self.hotspot(&HOTSPOT_SETTINGS[1..], &self.corpus)?,
        )
    }

    /// Each program of `javasrc/benchmarks`: those that only start up beside `java`, the others beside `java -Xint`.
    fn run(&self) -> Outcome {
        let listing = fs::read_dir(Path::new(ROOT).join("javasrc/benchmarks"))?;
        let mut sources = listing
            .map(|entry| Ok(entry?.path()))
            .collect::<Outcome<Vec<_>>>()?;
        sources.sort();
        self.compile(&sources)?;
        for name in sources
            .iter()
            .filter_map(|source| source.file_stem()?.to_str())
        {
            let option = if matches!(name, "Hello" | "Modern") {
                ""
            } else {
                " -Xint"
            };
            let rows = vec![(
                format!("`run` {name}"),
                process(self.command("run -cp classes", &[name]), 0),
            )];
            self.compare(
                rows,
                &format!("`java{option}`"),
                vec![self.java(&format!("{option} {name}"), &[])?],
            )?;
        }
        let rows = vec![(
            "`diff run` Modern".to_owned(),
            self.ours("diff run -cp classes", &["Modern"]),
        )];
        self.compare(rows, "`java`", vec![self.java("Modern", &[])?])
    }

    /// The programs of `javasrc/containers`, and javac. Each run starts in an empty folder.
    fn containers(&self) -> Outcome {
        let jars = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("debian/usr/share/java");
        if !jars.exists() {
            return Err("the containers' jars are missing: run tests/containers/run".into());
        }
        let source = format!("{ROOT}/javasrc/benchmarks/Modern.java");
        let mut launches = vec![(
            "javac",
            [
                "-m",
                "jdk.compiler/com.sun.tools.javac.Main",
                "-d",
                ".",
                &source,
            ]
            .map(String::from)
            .to_vec(),
        )];
        let built = tempfile::tempdir()?;
        for program in [
            programs::TOMCAT,
            programs::EQUINOX,
            programs::H2,
            programs::BYTE_BUDDY,
        ] {
            let parts = built.path().join(program.name);
            fs::create_dir(&parts)?;
            launches.push((
                program.name,
                program.build(&self.jdk.java()?, &jars, &parts)?,
            ));
        }
        let (ours, java) = (
            Path::new(env!("CARGO_BIN_EXE_classproof")),
            self.jdk.java()?,
        );
        for (name, arguments) in &launches {
            let [ours, java] =
                [(ours, "run"), (&java, "-Xint")].map(|(executable, first)| -> Contender<'_> {
                    Box::new(move || {
                        let (folder, mut command) =
                            (tempfile::tempdir()?, Command::new(executable));
                        command
                            .env("JAVA_HOME", self.jdk.home())
                            .current_dir(&folder)
                            .arg(first)
                            .args(arguments);
                        process(command, 0)()
                    })
                });
            self.compare(
                vec![(format!("`run` {name}"), ours)],
                "`java -Xint`",
                vec![java],
            )?;
        }
        Ok(())
    }

    /// About 900,000 classes, for which the inputs take 2 GB of disk and HotSpot 8 GB of memory.
    fn tenfold(&self) -> Outcome {
        let folder = self.scratch.join("tenfold");
        if !folder.exists()
            && !Command::new(env::current_exe()?)
                .arg(MAKE_TENFOLD)
                .status()?
                .success()
        {
            return Err("cannot make ten copies of the corpus".into());
        }
        let jars = inputs::jars(&folder)?;
        let rows = vec![
            (
                "`verify` a tenth of the tenfold corpus".to_owned(),
                self.ours("verify", &jars[..jars.len() / 10]),
            ),
            (
                "`check` the tenfold corpus".to_owned(),
                self.ours("check -cp", &["tenfold/*"]),
            ),
        ];
        self.compare(
            rows,
            "`verify` on all of it",
            vec![self.ours("verify", &jars)],
        )?;
        let rows = vec![(
            "`verify` the tenfold corpus".to_owned(),
            self.ours("verify", &jars),
        )];
        self.compare(
            rows,
            "HotSpot",
            self.hotspot(&HOTSPOT_SETTINGS[1..], &jars)?,
        )
    }

    fn library(&self) -> Outcome {
        let guava = self.jar("guava.jar")?;
        let bytes = Archive::open(&guava[0])?
            .read(ONE_CLASS)?
            .unwrap_or_default();
        let verify = |verifier: Verifier| {
            function(move || verifier.run().map(drop).map_err(io::Error::other))
        };
        let in_memory =
            Verifier::new(&self.jdk).source(Memory::new("memory").with_resource(ONE_CLASS, bytes));
        let one = [self.scratch.join("one.jar")];
        inputs::extract(&guava[0], ONE_CLASS, &one[0])?;
        let rows = vec![(
            "`Verifier::run` one class in memory".to_owned(),
            verify(in_memory),
        )];
        self.compare(rows, "HotSpot", self.hotspot(&HOTSPOT_SETTINGS, &one)?)?;
        let checker = Checker::new(&self.jdk).application(&guava[0]);
        let rows = vec![
            (
                "`Verifier::run` guava.jar".to_owned(),
                verify(Verifier::new(&self.jdk).path(&guava[0])),
            ),
            (
                "`Checker::run` guava.jar".to_owned(),
                function(|| checker.run().map(drop).map_err(io::Error::other)),
            ),
        ];
        self.compare(
            rows,
            "HotSpot, linking only",
            self.hotspot(&HOTSPOT_SETTINGS, &guava)?,
        )
    }
}
