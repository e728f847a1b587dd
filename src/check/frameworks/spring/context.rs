//! The beans of an application context, found as Spring finds them: from configuration classes to their members,
//! scans, imports and `@Bean` methods.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::boot::WebType;
use super::conditions::Outcome;
use super::metadata::{self, Merged, Metadata};
use crate::check::frameworks::reading::{annotations, constants, files};
use crate::check::frameworks::settings::Settings;
use crate::check::frameworks::{Certainty, Scope, Usage};
use crate::classfile::{ClassFile, Member};
use crate::error::Error;
use crate::names::{Name, descriptor, mutf8};

const FRAMEWORK: &str = "Spring";
const SCAN: &str = "Spring's component scan";

/// The annotations that make a class a bean if a scan finds it.
const COMPONENTS: [&str; 3] = ["Component", "Named", "ManagedBean"];
/// Those that make a class define further beans.
const CONFIGURATIONS: [&str; 4] = [
    "Configuration",
    "ComponentScan",
    "EnableAutoConfiguration",
    "SpringBootApplication",
];
/// Those from other jars than the context's. If one is absent, Spring takes the class for a plain one.
const LOST_IN_SILENCE: [&str; 3] = ["SpringBootApplication", "EnableAutoConfiguration", "Named"];
/// What `@Import` asks for further classes.
const SELECTORS: [&[u8]; 2] = [
    b"org/springframework/context/annotation/ImportSelector",
    b"org/springframework/context/annotation/ImportBeanDefinitionRegistrar",
];

/// How a class or a method comes to be considered.
#[derive(Clone)]
pub struct Route {
    pub origin: Rc<str>,
    pub certainty: Certainty,
    /// Whether it is the application's, and not a library's that the application only enables.
    pub is_own: bool,
}

#[derive(Clone)]
enum Candidate {
    Class(Name),
    /// With the method's index.
    Method(Rc<ClassFile>, usize),
}

pub struct Context<'s, 'a> {
    pub scope: &'s mut Scope<'a>,
    pub metadata: Metadata,
    pub settings: Settings,
    pub web_type: WebType,
    /// The names of the beans, their types and all supertypes of those.
    pub beans: HashMap<Name, Certainty>,
    /// The annotations of the class that enables auto-configuration.
    pub auto_configuration: Option<Merged>,
    /// Those of the application that surely take part.
    pub controllers: Vec<Rc<ClassFile>>,
    /// Each of the application's classes with a type that it must have injected.
    pub wanted: Vec<(Name, Name)>,
    classes: HashMap<Name, Certainty>,
    scanned: HashSet<Name>,
    /// The next is the last.
    pending: Vec<(Candidate, Route)>,
    awaiting: Vec<(Candidate, Route)>,
}

impl From<Certainty> for Outcome {
    fn from(certainty: Certainty) -> Self {
        match certainty {
            Certainty::Possible => Self::Unknown,
            Certainty::Sure => Self::Holds,
        }
    }
}

impl<'s, 'a> Context<'s, 'a> {
    pub fn new(scope: &'s mut Scope<'a>) -> Self {
        Self {
            scope,
            metadata: Metadata::default(),
            settings: Settings::default(),
            web_type: WebType::None,
            beans: HashMap::new(),
            auto_configuration: None,
            controllers: Vec::new(),
            wanted: Vec::new(),
            classes: HashMap::new(),
            scanned: HashSet::new(),
            pending: Vec::new(),
            awaiting: Vec::new(),
        }
    }

    /// Whether it is a configuration class that no context has met, and not one that only a scan or an import finds.
    pub fn is_root(&mut self, class: &Name) -> bool {
        let Some(file) = self.metadata.file(self.scope, class) else {
            return false;
        };
        let annotations = self.metadata.merged(self.scope, &file, file.attributes);
        let is_configuration = CONFIGURATIONS.iter().any(|role| annotations.has(role));
        let is_given = self.scope.is_applications(&class.to_string())
            || annotations.has("EnableAutoConfiguration");
        is_configuration
            && is_given
            && !metadata::is_annotation(&file)
            && self.scope.is_new(FRAMEWORK, class)
    }

    pub fn refresh(&mut self, roots: &[Name]) -> Result<(), Error> {
        self.settings = Settings::read(self.scope)?;
        self.web_type = WebType::deduce(self.scope, &self.settings);
        let route = Route {
            origin: "Spring's configuration".into(),
            certainty: Certainty::Sure,
            is_own: true,
        };
        self.consider(roots.iter().map(|root| (root.clone(), route.clone())));
        self.auto_configure()?;
        // Nothing that we know of defines the beans that these wait for, but a registrar may.
        for (candidate, route) in std::mem::take(&mut self.awaiting) {
            if route.is_own {
                self.define(
                    &candidate,
                    &Route {
                        certainty: Certainty::Possible,
                        ..route
                    },
                );
                self.settle();
            }
        }
        self.check_needs();
        Ok(())
    }

    /// Works out all that these classes lead to.
    pub fn consider(&mut self, classes: impl DoubleEndedIterator<Item = (Name, Route)>) {
        self.pending.extend(
            classes
                .rev()
                .map(|(class, route)| (Candidate::Class(class), route)),
        );
        // Spring orders configurations so that each follows those whose beans it asks for.
        loop {
            let known = self.beans.len();
            self.settle();
            if self.beans.len() == known {
                return;
            }
            self.pending.extend(self.awaiting.drain(..).rev());
        }
    }

    fn settle(&mut self) {
        while let Some((candidate, mut route)) = self.pending.pop() {
            match self.outcome(&candidate) {
                Outcome::Holds => {}
                Outcome::Unknown => route.certainty = Certainty::Possible,
                Outcome::SwitchedOff if route.is_own => route.certainty = Certainty::Possible,
                Outcome::SwitchedOff | Outcome::Fails => continue,
                Outcome::AwaitsBean => {
                    self.awaiting.push((candidate, route));
                    continue;
                }
            }
            self.define(&candidate, &route);
        }
    }

    fn outcome(&mut self, candidate: &Candidate) -> Outcome {
        match candidate {
            Candidate::Class(class) => {
                let Some(file) = self.metadata.file(self.scope, class) else {
                    return Outcome::Holds;
                };
                self.scope.is_new(FRAMEWORK, class);
                let annotations = self.metadata.merged(self.scope, &file, file.attributes);
                self.evaluate(&annotations, None)
            }
            Candidate::Method(file, index) => {
                let method = &file.methods[*index];
                let annotations = self.metadata.merged(self.scope, file, method.attributes);
                self.evaluate(&annotations, made_by(file, method))
            }
        }
    }

    fn define(&mut self, candidate: &Candidate, route: &Route) {
        match candidate {
            Candidate::Class(class) if self.classes.get(class) >= Some(&route.certainty) => {}
            Candidate::Class(class) => {
                self.classes.insert(class.clone(), route.certainty);
                self.define_class(class, route);
            }
            Candidate::Method(file, index) => {
                self.define_method(file, &file.methods[*index], route)
            }
        }
    }

    fn define_class(&mut self, class: &Name, route: &Route) {
        self.scope
            .by(&route.origin, route.certainty)
            .instantiate(class);
        let mut next = Vec::new();
        if self.is_selector(class) {
            next.extend(self.selected_by(class, route));
        } else {
            self.add_bean(class, route);
            for file in self.scope.ancestry(class) {
                let mut constructors = file
                    .methods
                    .iter()
                    .filter(|it| file.utf8(it.name) == b"<init>");
                if let (Some(only), None) = (constructors.next(), constructors.next())
                    && *file.name() == **class
                {
                    self.note_parameters(&file, only, route);
                }
                next.extend(self.contents(&Rc::new(file), route));
            }
        }
        self.pending.extend(next.into_iter().rev());
    }

    /// What one class of a bean's ancestry leads to, in Spring's order.
    fn contents(&mut self, file: &Rc<ClassFile>, route: &Route) -> Vec<(Candidate, Route)> {
        let annotations = self.metadata.merged(self.scope, file, file.attributes);
        self.load_annotated(file, &annotations, route);
        let mut classes = metadata::member_classes(file);
        classes.retain(|member| self.has_role(member, &["Configuration", "Component", "Import"]));
        classes.extend(annotations.classes("Import", "value"));
        classes.extend(annotations.classes("EnableConfigurationProperties", "value"));
        let mut next: Vec<_> = classes
            .into_iter()
            .map(|it| (Candidate::Class(it), route.clone()))
            .collect();

        let (scanned, certainty) = self.scan(file, &annotations);
        let by_scan = Route {
            origin: SCAN.into(),
            certainty: certainty.min(route.certainty),
            is_own: route.is_own,
        };
        next.extend(
            scanned
                .into_iter()
                .map(|it| (Candidate::Class(it), by_scan.clone())),
        );

        // Requests, events and other beans may call any method of the application's components.
        let is_open = route.is_own && !annotations.has("Configuration");
        for (index, method) in file.methods.iter().enumerate() {
            let is_annotated = !annotations::read(file, method.attributes).is_empty();
            if is_annotated
                && self
                    .metadata
                    .merged(self.scope, file, method.attributes)
                    .has("Bean")
            {
                next.push((Candidate::Method(file.clone(), index), route.clone()));
            } else if is_annotated || is_open && !method.access.is_private() {
                self.scope
                    .by(&route.origin, route.certainty)
                    .call(file, method);
            }
        }
        if route.is_own && route.certainty == Certainty::Sure && annotations.has("Controller") {
            self.controllers.push(file.clone());
        }
        if annotations.has("EnableAutoConfiguration") {
            self.auto_configuration.get_or_insert(annotations);
        }
        next
    }

    /// The classes that Spring needs in order to make sense of a class's annotations.
    fn load_annotated(&mut self, file: &ClassFile, annotations: &Merged, route: &Route) {
        let mut by = self
            .scope
            .by(&Name::from(file.name()).dotted(), route.certainty);
        for annotation in &annotations.0 {
            match metadata::role(annotation) {
                role if route.is_own && LOST_IN_SILENCE.contains(&role) => {
                    by.add(&annotation.kind, Usage::Load)
                }
                // It reads all the values when it looks for the bean's name.
                "AutoConfiguration" => {
                    for class in
                        [annotation.classes("before"), annotation.classes("after")].concat()
                    {
                        by.add(&class, Usage::Load);
                    }
                }
                _ => {}
            }
        }
    }

    /// Notes what a constructor or a `@Bean` method of the application cannot do without.
    fn note_parameters(&mut self, file: &ClassFile, method: &Member, route: &Route) {
        let may_be_optional = [
            "RuntimeVisibleParameterAnnotations",
            "RuntimeVisibleTypeAnnotations",
        ]
        .iter()
        .any(|it| file.attribute(method.attributes, it).is_some());
        // Kotlin says in its own metadata that a parameter may be null.
        let is_kotlin = annotations::read(file, file.attributes)
            .iter()
            .any(|it| *it.kind == *b"kotlin/Metadata");
        if route.is_own && route.certainty == Certainty::Sure && !may_be_optional && !is_kotlin {
            let types = descriptor::parameters(file.utf8(method.descriptor))
                .filter_map(descriptor::class_name);
            self.wanted
                .extend(types.map(|it| (file.name().into(), it.into())));
        }
    }

    fn define_method(&mut self, file: &ClassFile, method: &Member, route: &Route) {
        self.scope
            .by(&route.origin, route.certainty)
            .call(file, method);
        let annotations = self.metadata.merged(self.scope, file, method.attributes);
        self.note_parameters(file, method, route);
        let given = annotations
            .with_role("Bean")
            .flat_map(|it| it.texts("name").chain(it.texts("value")));
        for name in given.map(Name::from).chain([file.utf8(method.name).into()]) {
            self.note_bean(name, route.certainty);
        }
        if let Some(class) = made_by(file, method) {
            self.add_bean(&class.into(), route);
        }
    }

    /// Spring lists the members of each bean's class, to find what to inject.
    fn add_bean(&mut self, class: &Name, route: &Route) {
        self.scope
            .by(&route.origin, route.certainty)
            .add(class, Usage::Introspect);
        self.note_bean(class.clone(), route.certainty);
        if let Some(class) = self.scope.class(class) {
            for supertype in class.ancestry().chain(class.all_interfaces()) {
                self.note_bean(supertype.name().clone(), route.certainty);
            }
        }
    }

    fn note_bean(&mut self, key: Name, certainty: Certainty) {
        let known = self.beans.entry(key).or_insert(certainty);
        *known = certainty.max(*known);
    }

    fn has_role(&mut self, class: &[u8], roles: &[&str]) -> bool {
        self.metadata.file(self.scope, class).is_some_and(|file| {
            let annotations = self.metadata.merged(self.scope, &file, file.attributes);
            !file.access.is_abstract() && roles.iter().any(|role| annotations.has(role))
        })
    }

    fn is_selector(&self, class: &Name) -> bool {
        let class = self.scope.class(class);
        class.is_some_and(|class| {
            class
                .all_interfaces()
                .iter()
                .any(|it| SELECTORS.contains(&&**it.name()))
        })
    }

    /// A selector's code chooses among the configuration classes that it mentions.
    fn selected_by(&mut self, selector: &Name, route: &Route) -> Vec<(Candidate, Route)> {
        let Some(file) = self.metadata.file(self.scope, selector) else {
            return Vec::new();
        };
        let route = Route {
            certainty: Certainty::Possible,
            ..route.clone()
        };
        let chosen =
            constants::class_literals(&file).filter(|it| self.has_role(it, &["Configuration"]));
        chosen
            .map(|it| (Candidate::Class(it.into()), route.clone()))
            .collect()
    }

    /// The components in any jar under the packages that a class scans.
    fn scan(&mut self, file: &ClassFile, annotations: &Merged) -> (Vec<Name>, Certainty) {
        let mut packages = scanned_packages(file, annotations);
        packages.retain(|package| self.scanned.insert(package.clone()));
        let mut found = Vec::new();
        for package in packages {
            let prefix = format!("{}/", mutf8::decode(&package));
            for element in self.scope.visible_elements() {
                let is_under = |name: &str| package.is_empty() || name.starts_with(&prefix);
                found.extend(files::scan_where(
                    element,
                    self.scope.dialect(),
                    is_under,
                    |file| {
                        file.attribute(file.attributes, "RuntimeVisibleAnnotations")?;
                        Some(Name::from(file.name()))
                    },
                ));
            }
        }
        // Packed and unpacked jars list their classes in different orders.
        found.sort_unstable();
        found.retain(|class| {
            self.has_role(class, &COMPONENTS) && !self.has_role(class, &["AutoConfiguration"])
        });
        (found, scan_certainty(annotations))
    }
}

fn made_by<'f>(file: &'f ClassFile, method: &Member) -> Option<&'f [u8]> {
    descriptor::class_name(descriptor::return_type(file.utf8(method.descriptor)))
}

fn scanned_packages(file: &ClassFile, annotations: &Merged) -> Vec<Name> {
    let scans = || {
        annotations.0.iter().filter(|it| {
            matches!(
                metadata::role(it),
                "ComponentScan" | "SpringBootApplication"
            )
        })
    };
    let mut packages = Vec::new();
    for scan in scans() {
        let texts = ["value", "basePackages", "scanBasePackages"]
            .into_iter()
            .flat_map(|it| scan.texts(it));
        let names = texts
            .flat_map(|it| it.split([',', ';', ' ', '\t', '\n']))
            .filter(|it| !it.is_empty());
        packages.extend(names.map(Name::from_dotted));
        let classes = [
            scan.classes("basePackageClasses"),
            scan.classes("scanBasePackageClasses"),
        ]
        .concat();
        packages.extend(classes.iter().map(|it| Name::from(descriptor::package(it))));
    }
    if packages.is_empty() && scans().next().is_some() {
        packages.push(descriptor::package(file.name()).into());
    }
    packages
}

/// A filter of the application's own may leave any component out. Those of Spring Boot only drop tests and
/// auto-configurations.
fn scan_certainty(annotations: &Merged) -> Certainty {
    let Some(scan) = annotations.with_role("ComponentScan").next() else {
        return Certainty::Sure;
    };
    let is_boots = |filter: &annotations::Value| matches!(filter, annotations::Value::Annotation(it) if it.classes("classes").iter().any(|class| class.starts_with(b"org/springframework/boot/")));
    if scan.items("excludeFilters").all(is_boots) && scan.flag("useDefaultFilters") != Some(false) {
        Certainty::Sure
    } else {
        Certainty::Possible
    }
}
