//! What a jar says about the libraries that it uses: in its POM, its OSGi manifest and its module descriptor.

use hashbrown::{HashMap, HashSet};

use crate::check::frameworks::reading::xml::{self, XmlFile};
use crate::classfile::module_info::ModuleInfo;
use crate::source::{Archive, Element};

/// The words of coordinates and packages that tell no library from another.
const COMMON_WORDS: [&str; 12] = [
    "org", "com", "net", "io", "java", "javax", "jakarta", "api", "core", "apache", "github",
    "google",
];

/// Where two declarations disagree, the later of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Undeclared,
    Required,
    Optional,
}

/// The telling words of an artifact's coordinates, or of a module's name.
struct Words {
    group: Vec<String>,
    artifact: Vec<String>,
}

struct Dependency {
    words: Words,
    artifact: String,
    need: Need,
}

struct Pom {
    words: Words,
    dependencies: Vec<Dependency>,
}

#[derive(Default)]
pub struct Declarations {
    /// A shaded jar has one for each jar that went into it.
    poms: Vec<Pom>,
    /// By the internal name of the package.
    imports: HashMap<String, Need>,
    /// The internal names of the modules that it can do without, as if they were packages.
    optional_modules: Vec<String>,
}

fn words_of(name: &str) -> Vec<String> {
    let words = name.split(|it: char| !it.is_ascii_alphanumeric());
    let words = words.map(|it| {
        it.trim_end_matches(|it: char| it.is_ascii_digit())
            .to_ascii_lowercase()
    });
    words
        .filter(|it| !it.is_empty() && !COMMON_WORDS.contains(&it.as_str()))
        .collect()
}

impl Words {
    fn new(group: &str, artifact: &str) -> Self {
        Self {
            group: words_of(group),
            artifact: words_of(artifact),
        }
    }

    /// How well they name a package: by the package's words that they have, then by their own that it lacks.
    fn fit(&self, package: &[String]) -> Option<(usize, isize)> {
        let joined = self.artifact.concat();
        let is_ours = |word: &&String| {
            self.group.contains(word) || self.artifact.contains(word) || **word == joined
        };
        let shared: HashSet<&String> = package.iter().filter(is_ours).collect();
        let lacking = self
            .artifact
            .iter()
            .filter(|it| !package.contains(it))
            .count();
        (!shared.is_empty()).then_some((shared.len(), -(lacking as isize)))
    }
}

/// Those of `all` that fit a package best.
fn fittest<'t, T>(all: &[&'t T], words: impl Fn(&T) -> &Words, package: &[String]) -> Vec<&'t T> {
    let best = all.iter().filter_map(|it| words(it).fit(package)).max();
    all.iter()
        .copied()
        .filter(|it| best.is_some() && words(it).fit(package) == best)
        .collect()
}

impl Declarations {
    /// What cannot be read declares nothing: the JVM never looks at it.
    pub fn of(element: &Element) -> Self {
        let read = |path: &str| element.source().read(path).ok().flatten();
        let paths = element
            .paths()
            .filter(|it| it.starts_with("META-INF/maven/") && it.ends_with("/pom.xml"));
        let manifest = element.archive().and_then(Archive::manifest);
        let imports = manifest.and_then(|it| it.main().get("Import-Package"));
        let module = read("module-info.class").and_then(|bytes| ModuleInfo::parse(bytes).ok());
        let requires = module
            .iter()
            .flat_map(|it| &it.requires)
            .filter(|it| it.is_static);
        Self {
            poms: paths
                .filter_map(|path| Pom::parse(path, &read(path)?))
                .collect(),
            imports: imports.map(parse_imports).unwrap_or_default(),
            optional_modules: requires
                .map(|it| it.module.to_string().replace('.', "/"))
                .collect(),
        }
    }

    /// Whether the classes of `user` need `package`. `is_deployed` tells whether an artifact is there.
    pub fn need(&self, user: &str, package: &str, is_deployed: impl Fn(&str) -> bool) -> Need {
        let is_in = |module: &String| {
            package
                .strip_prefix(module.as_str())
                .is_some_and(|it| it.is_empty() || it.starts_with('/'))
        };
        if self.optional_modules.iter().any(is_in) {
            return Need::Optional;
        }
        let mut poms: Vec<&Pom> = self.poms.iter().collect();
        if poms.len() > 1 {
            poms = fittest(&poms, |it| &it.words, &words_of(user));
        }
        let words = words_of(package);
        let dependencies: Vec<&Dependency> = poms.iter().flat_map(|it| &it.dependencies).collect();
        let mut fitting = fittest(&dependencies, |it| &it.words, &words);
        // One that is there lacks the package only if it is another version. More often it is a sibling's package.
        fitting.retain(|it| {
            !is_deployed(&it.artifact) || it.words.fit(&words).is_some_and(|fit| fit.1 == 0)
        });
        let needs = fitting
            .iter()
            .map(|it| it.need)
            .chain(self.imports.get(package).copied());
        needs.max().unwrap_or(Need::Undeclared)
    }
}

impl Pom {
    fn parse(path: &str, bytes: &[u8]) -> Option<Self> {
        let mut folders = path.split('/').skip(2);
        let (group, artifact) = (folders.next()?, folders.next()?);
        let file = XmlFile::decode(path.to_owned(), bytes).ok()?;
        let document = file.parse().ok()?;
        let mut dependencies = Vec::new();
        for node in xml::elements(document.root(), "dependency") {
            let field = |name: &str| {
                node.children()
                    .find(|it| it.tag_name().name() == name)
                    .map(xml::text)
            };
            let owner = node.ancestors().nth(2).map(|it| it.tag_name().name());
            let need = match (
                owner,
                field("scope").as_deref(),
                field("optional").as_deref(),
            ) {
                (Some("project"), None | Some("compile" | "runtime"), None | Some("false")) => {
                    Need::Required
                }
                (_, Some("test"), _) => continue,
                (Some("project" | "profile"), ..) => Need::Optional,
                _ => continue,
            };
            let (Some(their_group), Some(artifact)) = (field("groupId"), field("artifactId"))
            else {
                continue;
            };
            let words = Words::new(
                if their_group.starts_with("${") {
                    group
                } else {
                    &their_group
                },
                &artifact,
            );
            dependencies.push(Dependency {
                words,
                artifact,
                need,
            });
        }
        Some(Self {
            words: Words::new(group, artifact),
            dependencies,
        })
    }
}

/// OSGi Core 3.2.4: clauses of names and parameters, where a quoted value may hold commas.
fn parse_imports(header: &str) -> HashMap<String, Need> {
    let (mut imports, mut is_quoted) = (HashMap::new(), false);
    let ends_clause = |it: char| {
        is_quoted ^= it == '"';
        it == ',' && !is_quoted
    };
    for clause in header.split(ends_clause) {
        let clause = clause.replace(['"', ' '], "");
        let is_optional = clause.split(';').any(|it| it == "resolution:=optional");
        let need = if is_optional {
            Need::Optional
        } else {
            Need::Required
        };
        let names = clause.split(';').take_while(|it| !it.contains('='));
        imports.extend(names.map(|name| (name.replace('.', "/"), need)));
    }
    imports
}
