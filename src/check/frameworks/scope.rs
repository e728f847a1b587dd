//! What a framework can see from one loader, and where it says what it does.

use std::sync::Arc;

use hashbrown::HashSet;

use super::reading::files;
use super::rule::Files;
use super::servlet::WebApplication;
use super::{Certainty, Usage, Use};
use crate::check::deployment::{Definer, Entry};
use crate::check::{Deployment, Parent};
use crate::classfile::{ClassFile, Member};
use crate::dialect::Dialect;
use crate::jdk::Launch;
use crate::link;
use crate::names::{Name, descriptor};
use crate::source::{Element, class_file_path};
use crate::static_host::{Class, Delegation};

pub struct Scope<'a> {
    pub deployment: &'a Deployment,
    pub loader: usize,
    /// The jars and folders of each loader.
    elements: Arc<[Vec<&'a Element>]>,
    /// Its entry points.
    pub entries: Vec<&'a Entry>,
    /// The classes that start the framework that is at work.
    pub starters: Arc<[Name]>,
    /// The classes that each framework has dealt with.
    handled: HashSet<(&'static str, Name)>,
    pub uses: Vec<Use>,
}

impl<'a> Scope<'a> {
    /// One for each loader.
    pub fn all(deployment: &'a Deployment) -> Vec<Self> {
        let count = deployment.topology.loaders.len();
        let mut elements = vec![Vec::new(); count];
        for (loader, _, element) in deployment.elements() {
            elements[loader].push(element);
        }
        let elements: Arc<[_]> = elements.into();
        let scope = |loader| Self {
            deployment,
            loader,
            elements: elements.clone(),
            entries: Vec::new(),
            starters: Arc::default(),
            handled: HashSet::new(),
            uses: Vec::new(),
        };
        let mut scopes: Vec<Self> = (0..count).map(scope).collect();
        for entry in &deployment.topology.entries {
            scopes[entry.loader().unwrap_or(0)].entries.push(entry);
        }
        for demand in &deployment.topology.demands {
            scopes[demand.loader].uses.push(demand.clone());
        }
        scopes
    }

    pub fn dialect(&self) -> Dialect {
        self.deployment.jdk.dialect()
    }

    pub fn launch(&self) -> &'a Launch {
        &self.deployment.topology.launch
    }

    pub fn web_application(&self) -> Option<&'a WebApplication> {
        let mut all = self.deployment.topology.web_applications.iter();
        all.find(|it| it.loader == self.loader)
    }

    pub fn is_web(&self) -> bool {
        self.deployment.topology.loaders[self.loader].delegation == Delegation::Web
            || self.web_application().is_some()
    }

    pub fn own_elements(&self) -> Vec<&'a Element> {
        match self.deployment.topology.loaders[self.loader].definer {
            // Spring Boot's build leaves the application's `META-INF` at the root of the jar.
            Definer::SpringBoot => self.visible_elements(),
            _ => self.elements[self.loader].clone(),
        }
    }

    /// Its own elements and those of its ancestors, in the order in which it searches them.
    pub fn visible_elements(&self) -> Vec<&'a Element> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let mut next = Parent::Loader(self.loader);
        while let Parent::Loader(loader) = next {
            let plan = &self.deployment.topology.loaders[loader];
            match plan.delegation {
                Delegation::ParentFirst => after.push(loader),
                _ => before.push(loader),
            }
            next = plan.parent;
        }
        let loaders = before.into_iter().chain(after.into_iter().rev());
        loaders
            .flat_map(|loader| self.elements[loader].iter().copied())
            .collect()
    }

    /// The first element that has a resource.
    pub fn holder(&self, path: &str) -> Option<&'a Element> {
        self.visible_elements()
            .into_iter()
            .find(|element| element.holds(path))
    }

    /// Those of its own elements, each with its path.
    pub fn resources(&self, files: &Files) -> Vec<(&'a Element, &'static str)> {
        let holders = |path: &'static str| {
            let elements = self.own_elements().into_iter();
            elements
                .filter(move |element| element.holds(path))
                .map(move |element| (element, path))
        };
        match *files {
            Files::Every(path) => holders(path).collect(),
            Files::First {
                unless_property, ..
            } if self.launch().property(unless_property).is_some() => Vec::new(),
            Files::First { paths, .. } => paths
                .iter()
                .flat_map(|path| holders(path))
                .take(1)
                .collect(),
        }
    }

    /// The class, if it exists and can be loaded.
    pub fn class(&self, name: &[u8]) -> Option<Class> {
        let booted = &self.deployment.booted;
        link::find(&booted.host, &booted.loaders[self.loader], name).ok()?
    }

    pub fn has_class(&self, name: &[u8]) -> bool {
        self.class(name).is_some()
    }

    /// The class that a name from source code stands for, which does not say where a package ends and an outer class
    /// begins.
    pub fn binary_name(&self, written: &Name) -> Name {
        let mut name = written.to_vec();
        while !self.has_class(&name) && self.holder(&class_file_path(&name)).is_none() {
            match name.iter().rposition(|&byte| byte == b'/') {
                Some(last) => name[last] = b'$',
                None => return written.clone(),
            }
        }
        name.into()
    }

    /// The file of a class that is not the JDK's, whether or not it can be loaded.
    pub fn file(&self, name: &[u8]) -> Option<ClassFile> {
        files::class(self.holder(&class_file_path(name))?, name, self.dialect())
    }

    /// The files of a class and of its superclasses that are not the JDK's.
    pub fn ancestry(&self, name: &[u8]) -> Vec<ClassFile> {
        match self.class(name) {
            Some(class) => class
                .ancestry()
                .map_while(|it| self.file(it.name()))
                .collect(),
            None => Vec::from_iter(self.file(name)),
        }
    }

    /// Whether a class is in or under the package of a main class, or in an element that is an entry point.
    pub fn is_applications(&self, name: &str) -> bool {
        let elements = self.deployment.topology.loaders[self.loader]
            .class_path
            .elements();
        self.entries.iter().any(|entry| match entry {
            Entry::Main { class, .. } => match descriptor::package(class) {
                [] => !name.contains('/'),
                package => name
                    .as_bytes()
                    .strip_prefix(package)
                    .is_some_and(|rest| rest.starts_with(b"/")),
            },
            Entry::Element { element, .. } => {
                elements[*element].holds(&class_file_path(name.as_bytes()))
            }
            _ => false,
        })
    }

    /// Whether an element holds some of the application's own classes.
    pub fn holds_application(&self, element: &Element) -> bool {
        element.class_names().any(|it| self.is_applications(it))
    }

    /// Whether this is the first time that `framework` asks about a class.
    pub fn is_new(&mut self, framework: &'static str, class: &[u8]) -> bool {
        self.handled.insert((framework, class.into()))
    }

    /// For saying what a framework does because of `origin`.
    pub fn by(&mut self, origin: &str, certainty: Certainty) -> Recorder<'_, 'a> {
        Recorder {
            once_loaded: self.starters.clone(),
            scope: self,
            origin: origin.into(),
            certainty,
        }
    }
}

pub struct Recorder<'s, 'a> {
    scope: &'s mut Scope<'a>,
    origin: Arc<str>,
    certainty: Certainty,
    once_loaded: Arc<[Name]>,
}

impl Recorder<'_, '_> {
    pub fn once_loaded(self, class: &[u8]) -> Self {
        Self {
            once_loaded: Arc::new([class.into()]),
            ..self
        }
    }

    pub fn add(&mut self, class: &[u8], usage: Usage) {
        self.scope.uses.push(Use {
            loader: self.scope.loader,
            class: class.into(),
            usage,
            certainty: self.certainty,
            origin: self.origin.clone(),
            once_loaded: self.once_loaded.clone(),
        });
    }

    pub fn instantiate(&mut self, class: &[u8]) {
        self.add(class, Usage::Instantiate);
    }

    pub fn call(&mut self, file: &ClassFile, method: &Member) {
        let [name, descriptor] = [method.name, method.descriptor].map(|it| file.utf8(it).into());
        self.add(file.name(), Usage::Call(name, descriptor));
    }

    /// Calls the methods of this name that a class has or inherits, if there is such a class.
    pub fn run(&mut self, class: &[u8], name: &[u8]) {
        for file in self.scope.ancestry(class) {
            for method in file.methods.iter().filter(|it| file.utf8(it.name) == name) {
                self.call(&file, method);
            }
        }
    }

    /// Instantiates a class, and [runs](Recorder::run) a method of it.
    pub fn start(&mut self, class: &[u8], name: &[u8]) {
        self.instantiate(class);
        self.run(class, name);
    }

    /// Instantiates a class, and calls each method of it that is not private.
    pub fn call_all(&mut self, class: &[u8]) {
        self.instantiate(class);
        if let Some(file) = self.scope.file(class) {
            for method in file.methods.iter().filter(|it| !it.access.is_private()) {
                self.call(&file, method);
            }
        }
    }

    /// As [`Recorder::call_all`], and introspects it too.
    pub fn component(&mut self, class: &[u8]) {
        self.call_all(class);
        self.add(class, Usage::Introspect);
    }

    pub fn lack(&mut self, class: &[u8], cause: String, hint: &'static str) {
        self.add(class, Usage::Lack { cause, hint });
    }
}
