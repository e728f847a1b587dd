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

/// How much a jar needs a library. Where two declarations disagree, the later of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Its POM requires an artifact that is not deployed, and whose name is that of the package.
    Required,
    /// There are signs that it cannot do without.
    Likely,
    Unknown,
    Optional,
}

/// The telling words of an artifact's coordinates, or of a module's name.
struct Words {
    group: Vec<String>,
    artifact: Vec<String>,
}

struct Dependency {
    words: Words,
    /// Those of its group, as [`makers`] gives them.
    makers: String,
    artifact: String,
    is_optional: bool,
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
    /// The internal names of the modules that it requires, as if they were packages.
    modules: Vec<(String, Need)>,
}

/// Without versions and plurals, in which packages and artifacts often differ.
fn words_of(name: &str) -> Vec<String> {
    let words = name.split(|it: char| !it.is_ascii_alphanumeric());
    let words = words.map(|it| {
        let word = it.trim_end_matches(|it: char| it.is_ascii_digit());
        word.strip_suffix('s').unwrap_or(word).to_ascii_lowercase()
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
        let requires = module.iter().flat_map(|it| &it.requires).map(|it| {
            let need = if it.is_static {
                Need::Optional
            } else {
                Need::Likely
            };
            (it.module.to_string().replace('.', "/"), need)
        });
        Self {
            poms: paths
                .filter_map(|path| Pom::parse(path, &read(path)?))
                .collect(),
            imports: imports.map(parse_imports).unwrap_or_default(),
            modules: requires.collect(),
        }
    }

    /// What the POM of the classes of `user` says of `package`. `is_deployed` tells whether an artifact is there.
    pub fn of_pom(
        &self,
        user: &str,
        package: &str,
        is_deployed: impl Fn(&str) -> bool,
    ) -> Option<Need> {
        let mut poms: Vec<&Pom> = self.poms.iter().collect();
        if poms.len() > 1 {
            poms = fittest(&poms, |it| &it.words, &words_of(user));
        }
        let words = words_of(package);
        let all = poms.iter().flat_map(|it| &it.dependencies);
        let (deployed, absent): (Vec<_>, Vec<_>) = all.partition(|it| is_deployed(&it.artifact));
        let is_exact = |it: &Dependency| it.words.fit(&words).is_some_and(|fit| fit.1 == 0);
        let need = |it: &&Dependency| match (it.is_optional, is_exact(it)) {
            (true, _) => Need::Optional,
            (false, true) => Need::Required,
            (false, false) => Need::Likely,
        };
        let by_name = fittest(&absent, |it| &it.words, &words)
            .iter()
            .map(need)
            .max();
        by_name.or_else(|| {
            let of_same_makers = absent.iter().filter(|it| it.makers == makers(package));
            // One that is there lacks a package of its own name only if it is another version.
            let other_versions = deployed
                .iter()
                .filter(|it| is_exact(it) && !it.words.artifact.is_empty());
            let needs = of_same_makers.chain(other_versions).map(need);
            needs.map(|need| need.max(Need::Likely)).min()
        })
    }

    /// What the module descriptor says of `package`.
    pub fn of_module(&self, package: &str) -> Option<Need> {
        let has_it = |module: &str| {
            let rest = package.strip_prefix(module);
            rest.is_some_and(|it| it.is_empty() || it.starts_with('/'))
        };
        let holders = self.modules.iter().filter(|it| has_it(&it.0));
        holders.max_by_key(|it| it.0.len()).map(|it| it.1)
    }

    /// What the OSGi manifest says of `package`. Tools import all that the code names, so a plain import means
    /// something only where others are marked as optional.
    pub fn of_bundle(&self, package: &str) -> Option<Need> {
        let need = self.imports.get(package).copied();
        need.filter(|_| self.imports.values().any(|&it| it == Need::Optional))
    }
}

/// The first two segments of a package, which stand for its makers.
pub fn makers(package: &str) -> &str {
    let end = package.match_indices('/').nth(1);
    end.map_or(package, |(end, _)| &package[..end])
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
            let is_optional = match (
                owner,
                field("scope").as_deref(),
                field("optional").as_deref(),
            ) {
                (Some("project"), None | Some("compile" | "runtime"), None | Some("false")) => {
                    false
                }
                (_, Some("test"), _) => continue,
                (Some("project" | "profile"), ..) => true,
                _ => continue,
            };
            let (Some(their_group), Some(artifact)) = (field("groupId"), field("artifactId"))
            else {
                continue;
            };
            let their_group = if their_group.starts_with("${") {
                group
            } else {
                &their_group
            };
            dependencies.push(Dependency {
                words: Words::new(their_group, &artifact),
                makers: makers(&their_group.replace('.', "/")).to_owned(),
                artifact,
                is_optional,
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
            Need::Likely
        };
        let names = clause.split(';').take_while(|it| !it.contains('='));
        imports.extend(names.map(|name| (name.replace('.', "/"), need)));
    }
    imports
}
