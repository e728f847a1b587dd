//! What a generated definition says about its bean, and what the bean's own annotations add.

use hashbrown::HashSet;

use crate::check::frameworks::Scope;
use crate::check::frameworks::reading::annotations::{self, Annotation, Value};
use crate::check::frameworks::reading::constants;
use crate::classfile::{ClassFile, Member};
use crate::names::{Name, descriptor};

const FACTORY: &[u8] = b"io/micronaut/context/annotation/Factory";
const CONFIGURATION: &[u8] = b"io/micronaut/context/annotation/Configuration";
/// It leaves a parameter as required as it was.
const NAMED: &[u8] = b"/inject/Named";

pub struct Definition {
    /// Of the generated class.
    pub name: Name,
    pub bean_type: Name,
    /// Whether it is the application's, and not a library's.
    pub is_own: bool,
    /// The bean's class, or its factory.
    pub declaring: Option<ClassFile>,
    /// The index there of the constructor or the method that makes it.
    pub maker: Option<usize>,
    /// Those of the maker, its class and the configurations of its packages, and those on them.
    pub annotations: Vec<Annotation>,
    /// The types that may be injected into it.
    pub dependencies: Vec<Name>,
    /// Those without which it cannot be made.
    pub needs: Vec<Name>,
}

impl Definition {
    /// `listed` is as `a.$Factory$Method0$Definition`, which releases before 4.1 follow with `$Reference`.
    pub fn read(scope: &Scope<'_>, listed: &str, is_own: bool) -> Option<Self> {
        let path = listed.trim_end_matches("$Reference").replace('.', "/");
        let file = scope.file(path.as_bytes())?;
        let declaring = declaring_class(scope, &path);
        let maker = declaring.as_ref().and_then(|it| maker(&file, it, &path));
        let bean_type = type_argument(&file).or_else(|| Some(declaring.as_ref()?.name()))?;
        let mut definition = Self {
            name: file.name().into(),
            bean_type: bean_type.into(),
            is_own,
            declaring: None,
            maker,
            annotations: Vec::new(),
            dependencies: Vec::new(),
            needs: Vec::new(),
        };
        if let Some(class) = &declaring {
            let maker = maker.map(|it| &class.methods[it]);
            definition.annotations = merged(scope, class, maker);
            definition.needs = maker.map(|it| needs(class, it)).unwrap_or_default();
            definition.dependencies = dependencies(scope, class, maker);
        }
        Some(Self {
            declaring,
            ..definition
        })
    }

    pub fn has(&self, kind: &[u8]) -> bool {
        self.annotations.iter().any(|it| *it.kind == *kind)
    }

    pub fn is_factory(&self) -> bool {
        self.has(FACTORY)
    }
}

/// The longest start of the definition's name that is a class's.
fn declaring_class(scope: &Scope<'_>, definition: &str) -> Option<ClassFile> {
    let (package, mut rest) = definition.split_once('$')?;
    // A proxy's definition may have a second `$` in front.
    rest = rest.trim_start_matches('$');
    loop {
        rest = rest.rsplit_once('$')?.0;
        // The adapter of a listener's method has the conditions of the listener.
        if !rest.ends_with("$Intercepted")
            && let Some(file) = scope.file(format!("{package}{rest}").as_bytes())
        {
            return Some(file);
        }
    }
}

/// The `X` of `extends AbstractInitializableBeanDefinition<X>`.
fn type_argument(definition: &ClassFile) -> Option<&[u8]> {
    let signature = definition.text_attribute(definition.attributes, "Signature")?;
    let argument = signature.split(|byte| b"<;".contains(byte)).nth(1)?;
    argument.strip_prefix(b"L")
}

/// The constructor that a definition calls, or the method that it is named after.
fn maker(definition: &ClassFile, class: &ClassFile, name: &str) -> Option<usize> {
    let last = name.trim_end_matches("$Definition").rsplit('$').next()?;
    let is_maker = |method: &[u8]| {
        let number = last.as_bytes().split_at_checked(method.len());
        method == b"<init>"
            || number.is_some_and(|(start, number)| {
                start.eq_ignore_ascii_case(method) && number.iter().all(u8::is_ascii_digit)
            })
    };
    let pool = definition.pool();
    let mut called = (1..pool.count()).filter_map(|index| pool.member(index));
    let called = called.find(|it| it.class == class.name() && is_maker(it.name))?;
    class.methods.iter().position(|it| {
        class.utf8(it.name) == called.name && class.utf8(it.descriptor) == called.descriptor
    })
}

fn merged(scope: &Scope<'_>, class: &ClassFile, maker: Option<&Member>) -> Vec<Annotation> {
    let mut all = annotations::read(class, class.attributes);
    all.extend(
        maker
            .into_iter()
            .flat_map(|it| annotations::read(class, it.attributes)),
    );
    let mut package = descriptor::package(class.name());
    while !package.is_empty() {
        if let Some(file) = scope.file(&[package, b"/package-info"].concat()) {
            let of_package = annotations::read(&file, file.attributes);
            if of_package.iter().any(|it| *it.kind == *CONFIGURATION) {
                all.extend(of_package);
            }
        }
        package = descriptor::package(package);
    }
    let (mut expanded, mut next) = (HashSet::new(), 0);
    while let Some(annotation) = all.get(next).cloned() {
        next += 1;
        for value in annotation.items("value") {
            if let Value::Annotation(repeated) = value {
                all.push(repeated.clone());
            }
        }
        if expanded.insert(annotation.kind.clone())
            && let Some(file) = scope.file(&annotation.kind)
        {
            all.extend(annotations::read(&file, file.attributes));
        }
    }
    all
}

/// The maker's parameters, what is marked with `@Inject`, and for a factory's bean or an adapter the class behind it.
fn dependencies(scope: &Scope<'_>, class: &ClassFile, maker: Option<&Member>) -> Vec<Name> {
    let mut types = maker
        .map(|it| constants::taken_types(class, it))
        .unwrap_or_default();
    if maker.is_none_or(|it| class.utf8(it.name) != b"<init>") {
        types.push(class.name().into());
        return types;
    }
    for file in scope.ancestry(class.name()) {
        for member in file.fields.iter().chain(&file.methods) {
            let all = annotations::read(&file, member.attributes);
            if all.iter().any(|it| it.kind.ends_with(b"/inject/Inject")) {
                types.extend(constants::taken_types(&file, member));
            }
        }
    }
    types
}

/// The parameters with no annotation that could make them optional, or give them a setting's value.
fn needs(class: &ClassFile, maker: &Member) -> Vec<Name> {
    if class
        .attribute(maker.attributes, "RuntimeVisibleTypeAnnotations")
        .is_some()
    {
        return Vec::new();
    }
    let annotations = annotations::of_parameters(class, maker.attributes);
    let is_plain = |position: usize| {
        let mut all = annotations.get(position).into_iter().flatten();
        all.all(|it| it.kind.ends_with(NAMED))
    };
    let parameters = descriptor::parameters(class.utf8(maker.descriptor)).enumerate();
    parameters
        .filter(|&(position, parameter)| is_plain(position) && parameter.starts_with(b"L"))
        .filter_map(|(_, parameter)| descriptor::class_name(parameter).map(Name::from))
        .collect()
}
