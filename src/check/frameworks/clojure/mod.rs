//! Clojure, which loads a namespace by its name: the class `NAME__init`, or else the source `NAME.clj` or `NAME.cljc`.

mod forms;

use forms::Form;

use super::reading::{constants, files};
use super::{Certainty, Framework, Rule, Scope, Usage};
use crate::classfile::ClassFile;
use crate::error::Error;
use crate::names::{Name, descriptor, mutf8};
use crate::source::Element;

pub const FRAMEWORK: Framework = Framework {
    started_by: &["clojure/lang/RT"],
    rules: &[Rule::Loaded {
        is_examined: |_, name| may_load_namespaces(name),
        apply,
    }],
};

const ORIGIN: &str = "Clojure's namespaces";
/// The classes through which Java and `gen-class` load a namespace.
const LOADERS: [&[u8]; 3] = [
    b"clojure/java/api/Clojure",
    b"clojure/lang/RT",
    b"clojure/lang/Util",
];
const COMPILER: &[u8] = b"clojure/lang/Compiler";
/// What the compiler checks macros with, in the releases whose compiler names them.
const SPECS: [&str; 2] = ["clojure/spec/alpha", "clojure/core/specs/alpha"];

/// Of Clojure's own runtime, only `RT` loads a namespace whatever the program does.
fn may_load_namespaces(class: &str) -> bool {
    !class.starts_with("clojure/lang/") || class == "clojure/lang/RT"
}

/// Compiled code has the names of the namespaces that it needs as constants.
fn apply(scope: &mut Scope<'_>, files: &[ClassFile]) -> Result<(), Error> {
    let elements = scope.visible_elements();
    for file in files
        .iter()
        .filter(|file| constants::classes(file).any(|it| LOADERS.contains(&it)))
    {
        let package = mutf8::decode(descriptor::package(file.name()));
        let names = constants::strings(file).filter(|it| it.contains(['.', '/', '_']));
        // `load` takes a path from the folder of the current namespace.
        let paths = names.flat_map(|name| [path_of(&name), format!("{package}/{name}")]);
        let mut pending: Vec<_> = paths.filter_map(|path| find(&elements, &path)).collect();
        while let Some(namespace) = pending.pop() {
            pending.extend(load(scope, &elements, &namespace, file.name())?);
        }
    }
    Ok(())
}

enum Namespace<'a> {
    Compiled(Name),
    Source(&'a Element, String),
}

fn path_of(namespace: &str) -> String {
    namespace
        .trim_start_matches('/')
        .replace('-', "_")
        .replace('.', "/")
}

fn find<'a>(elements: &[&'a Element], path: &str) -> Option<Namespace<'a>> {
    let holder = |file: &str| elements.iter().copied().find(|it| it.holds(file));
    if holder(&format!("{path}__init.class")).is_some() {
        return Some(Namespace::Compiled(format!("{path}__init").as_str().into()));
    }
    let mut sources = ["clj", "cljc"]
        .into_iter()
        .map(|extension| format!("{path}.{extension}"));
    sources.find_map(|file| Some(Namespace::Source(holder(&file)?, file)))
}

/// Gives the namespaces that it requires.
fn load<'a>(
    scope: &mut Scope<'_>,
    elements: &[&'a Element],
    namespace: &Namespace<'_>,
    trigger: &[u8],
) -> Result<Vec<Namespace<'a>>, Error> {
    let (element, path) = match namespace {
        Namespace::Compiled(class) if scope.is_new(ORIGIN, class) => {
            scope
                .by(ORIGIN, Certainty::Sure)
                .once_loaded(trigger)
                .add(class, Usage::Initialise);
            return Ok(Vec::new());
        }
        Namespace::Source(element, path) if scope.is_new(ORIGIN, path.as_bytes()) => {
            (element, path)
        }
        _ => return Ok(Vec::new()),
    };
    let bytes = files::resource(element, path)?.unwrap_or_default();
    let (source, location) = (
        String::from_utf8_lossy(&bytes),
        files::location(element, path),
    );
    let Clauses {
        mut required,
        imported,
    } = Clauses::of(&source);
    if let Some(compiler) = scope.file(COMPILER) {
        required.extend(
            constants::strings(&compiler)
                .filter(|it| SPECS.contains(&&**it))
                .map(|it| it.replace('/', ".")),
        );
    }
    let tokens: Vec<&str> = forms::tokens(&source).collect();
    for class in &imported {
        import(scope, class, &tokens, &location, trigger);
    }
    let mut found = Vec::new();
    for name in required {
        match find(elements, &path_of(&name)) {
            Some(namespace) => found.push(namespace),
            None => scope
                .by(&location, Certainty::Sure)
                .once_loaded(trigger)
                .lack(
                    name.as_bytes(),
                    format!("the Clojure namespace {name} is missing"),
                    "add the library that has it",
                ),
        }
    }
    Ok(found)
}

/// Loads a class, and calls the methods and constructors of it that the source names.
fn import(scope: &mut Scope<'_>, class: &str, tokens: &[&str], origin: &str, trigger: &[u8]) {
    let (name, simple) = (
        Name::from_dotted(class),
        class.rsplit('.').next().unwrap_or(class),
    );
    let file = scope.file(&name);
    let mut by = scope.by(origin, Certainty::Sure).once_loaded(trigger);
    by.add(&name, Usage::Load);
    let Some(file) = file else { return };
    let mut members: Vec<&str> = Vec::new();
    for token in tokens {
        match token.strip_prefix(simple) {
            Some(".") => {
                by.instantiate(&name);
                members.push("<init>");
            }
            Some(rest) => members.extend(rest.strip_prefix('/')),
            None => members.extend(token.strip_prefix('.')),
        }
    }
    for method in &file.methods {
        if members
            .iter()
            .any(|member| member.as_bytes() == file.utf8(method.name))
        {
            by.call(&file, method);
        }
    }
}

/// What an `ns` form asks for.
#[derive(Default)]
struct Clauses {
    required: Vec<String>,
    imported: Vec<String>,
}

impl Clauses {
    fn of(source: &str) -> Self {
        let mut clauses = Self::default();
        let form = forms::first_form(source);
        let [Form::Atom("ns"), items @ ..] = &form[..] else {
            return clauses;
        };
        for item in items {
            let Form::Group(clause) = item else { continue };
            match &clause[..] {
                [Form::Atom(":require" | ":use"), libraries @ ..] => {
                    libraries
                        .iter()
                        .for_each(|it| add_names("", it, &mut clauses.required));
                }
                [Form::Atom(":import"), classes @ ..] => {
                    classes
                        .iter()
                        .for_each(|it| add_names("", it, &mut clauses.imported));
                }
                _ => {}
            }
        }
        clauses
    }
}

/// A name stands alone, before its options, or in a list after a common prefix.
fn add_names(prefix: &str, form: &Form<'_>, names: &mut Vec<String>) {
    let is_keyword = |form: &Form<'_>| matches!(form, Form::Atom(atom) if atom.starts_with(':'));
    match form {
        Form::Atom(_) if is_keyword(form) => {}
        Form::Atom(name) => names.push(format!("{prefix}{name}")),
        Form::Group(items) => match &items[..] {
            // An alias alone loads nothing.
            [_, Form::Atom(":as-alias"), _] => {}
            [name] => add_names(prefix, name, names),
            [name, option, ..] if is_keyword(option) => add_names(prefix, name, names),
            [Form::Atom(package), members @ ..] => {
                let prefix = format!("{prefix}{package}.");
                members
                    .iter()
                    .for_each(|member| add_names(&prefix, member, names));
            }
            _ => {}
        },
    }
}
