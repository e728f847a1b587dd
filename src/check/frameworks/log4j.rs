//! Log4j 2, whose configuration names plug-ins that an index in each jar maps to classes.

use hashbrown::HashMap;
use roxmltree::Node;

use super::reading::data::DataInput;
use super::reading::{annotations, files};
use super::rule::Files;
use super::{Certainty, Framework, Rule, Scope};
use crate::error::Error;
use crate::names::Name;

pub const FRAMEWORK: Framework = Framework {
    started_by: &["org/apache/logging/log4j/LogManager", CORE],
    rules: &[
        Rule::Runs("Log4j's provider", &[(BRIDGE, "getLogger")]),
        Rule::Once(configure),
    ],
};

const CORE: &str = "org/apache/logging/log4j/core/impl/Log4jProvider";
/// Of log4j-to-slf4j, which Log4j prefers to its own core.
const BRIDGE: &str = "org/apache/logging/slf4j/SLF4JLoggerContext";
const PROVIDERS: [&str; 2] = [
    "META-INF/services/org.apache.logging.log4j.spi.Provider",
    "META-INF/log4j-provider.properties",
];

const CONFIGURATION: Files = Files::First {
    paths: &["log4j2-test.xml", "log4j2.xml", "log4j2-spring.xml"],
    unless_property: "log4j2.configurationFile",
};

const INDEX: &str = "META-INF/org/apache/logging/log4j/core/config/plugins/Log4j2Plugins.dat";
/// The category of the index whose plug-ins are elements of a configuration.
const CATEGORY: &str = "core";

/// What reads the configuration and builds its plug-ins. Log4j makes both by reflection.
const BUILDERS: [&str; 2] = [
    "org/apache/logging/log4j/core/impl/Log4jContextFactory",
    "org/apache/logging/log4j/core/config/xml/XmlConfigurationFactory",
];

const FACTORIES: [&[u8]; 2] = [
    b"org/apache/logging/log4j/core/config/plugins/PluginFactory",
    b"org/apache/logging/log4j/core/config/plugins/PluginBuilderFactory",
];

fn configure(scope: &mut Scope<'_>) -> Result<(), Error> {
    let Some((element, path)) = scope.resources(&CONFIGURATION).pop() else {
        return Ok(());
    };
    if !scope.has_class(CORE.as_bytes()) || scope.file(BRIDGE.as_bytes()).is_some() {
        if scope.holds_application(element) && PROVIDERS.iter().all(|it| scope.holder(it).is_none())
        {
            scope.by(&files::location(element, path), Certainty::Sure).lack(
                path.as_bytes(),
                format!("the application has a {path}, and Log4j finds no provider, so only errors are logged"),
                "add log4j-core, or remove the file",
            );
        }
        return Ok(());
    }
    let Some(file) = files::xml(element, path)? else {
        return Ok(());
    };
    for class in BUILDERS {
        scope
            .by(&file.location, Certainty::Sure)
            .instantiate(class.as_bytes());
    }
    let (document, plugins) = (file.parse()?, plugins(scope)?);
    let scans_packages = document.root_element().has_attribute("packages");
    for node in document
        .root_element()
        .descendants()
        .filter(Node::is_element)
    {
        let name = node.tag_name().name();
        let is_conditional = node
            .ancestors()
            .map(|it| it.tag_name().name())
            .any(is_condition);
        let certainty = if is_conditional {
            Certainty::Possible
        } else {
            Certainty::Sure
        };
        if let Some(class) = plugins.get(&name.to_lowercase()) {
            build(scope, class, &file.location, certainty);
        } else if must_be_plugin(node) && !scans_packages {
            scope.by(&file.location, certainty).lack(
                path.as_bytes(),
                format!(
                    "no jar has the Log4j plug-in {name}, which {} names",
                    file.location
                ),
                "add its jar; if jars were shaded, their Log4j2Plugins.dat files must be merged",
            );
        }
    }
    Ok(())
}

fn is_condition(element: &str) -> bool {
    element.ends_with("Arbiter") || element == "SpringProfile"
}

/// Other elements may be attributes that are written out. In the strict form, `type` names the plug-in.
fn must_be_plugin(element: Node<'_, '_>) -> bool {
    let name = element.tag_name().name();
    let parent = element.parent_element().map(|it| it.tag_name().name());
    let is_appender = parent.is_some_and(|it| it.eq_ignore_ascii_case("Appenders"));
    let is_special = element.has_attribute("type")
        || element.tag_name().namespace()
            != element.document().root_element().tag_name().namespace();
    (is_appender || name.ends_with("Layout")) && !is_special && !is_condition(name)
}

fn build(scope: &mut Scope<'_>, class: &Name, origin: &str, certainty: Certainty) {
    let file = scope.file(class);
    let mut by = scope.by(origin, certainty);
    by.add(class, super::Usage::Introspect);
    let Some(file) = file else { return };
    for method in &file.methods {
        if annotations::read(&file, method.attributes)
            .iter()
            .any(|it| FACTORIES.contains(&&*it.kind))
        {
            by.call(&file, method);
        }
    }
}

/// The classes of the plug-ins, by their names in lower case. Of two, the first counts.
fn plugins(scope: &Scope<'_>) -> Result<HashMap<String, Name>, Error> {
    let mut plugins = HashMap::new();
    for element in scope.visible_elements() {
        if let Some(bytes) = files::resource(element, INDEX)?
            && read_index(DataInput(&bytes), &mut plugins).is_none()
        {
            return Err(Error::Malformed {
                place: files::location(element, INDEX),
                problem: "it is cut off".to_owned(),
            });
        }
    }
    Ok(plugins)
}

fn read_index(mut input: DataInput<'_>, plugins: &mut HashMap<String, Name>) -> Option<()> {
    for _ in 0..input.int()? {
        let category = input.text()?;
        for _ in 0..input.int()? {
            let (key, class, _name) = (input.text()?, input.text()?, input.text()?);
            let _flags = (input.boolean()?, input.boolean()?);
            if category.eq_ignore_ascii_case(CATEGORY) {
                plugins
                    .entry(key)
                    .or_insert_with(|| Name::from_dotted(&class));
            }
        }
    }
    Some(())
}
