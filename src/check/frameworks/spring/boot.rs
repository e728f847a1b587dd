//! What Spring Boot adds to a context: auto-configuration, and the things without which it does not start.

use std::rc::Rc;

use super::context::{Context, Route};
use crate::check::frameworks::reading::annotations::{self, Annotation};
use crate::check::frameworks::reading::{files, properties};
use crate::check::frameworks::settings::Settings;
use crate::check::frameworks::{Certainty, Scope, Usage, jdbc};
use crate::classfile::ClassFile;
use crate::error::Error;
use crate::names::{Name, mutf8};
use crate::source::services::is_binary_name;

const IMPORTS: &str =
    "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";
/// The key under which releases before 3 take auto-configurations from `spring.factories` too.
const FACTORIES_KEY: &str = "org.springframework.boot.autoconfigure.EnableAutoConfiguration";
/// A class that only those releases have.
const BEFORE_3: &[u8] = b"org/springframework/boot/context/config/ConfigFileApplicationListener";

const YAML_PARSER: &[u8] = b"org/yaml/snakeyaml/Yaml";
const DRIVER_SETTING: &str = "spring.datasource.driver-class-name";
const POOLS: [&[u8]; 3] = [
    b"com/zaxxer/hikari/HikariDataSource",
    b"org/apache/tomcat/jdbc/pool/DataSource",
    b"org/apache/commons/dbcp2/BasicDataSource",
];

const WEB_SERVER: &[u8] = b"org/springframework/boot/web/server/WebServerFactory";
const MVC: &[u8] = b"org/springframework/web/servlet/DispatcherServlet";
const WEBFLUX: &[u8] = b"org/springframework/web/reactive/DispatcherHandler";
const JERSEY: &[u8] = b"org/glassfish/jersey/servlet/ServletContainer";

/// Types that applications have injected, each with the start of the name of its auto-configuration.
const AUTO_CONFIGURED: [(&str, &str); 12] = [
    ("com/google/gson/Gson", "Gson"),
    (
        "org/springframework/amqp/rabbit/core/RabbitTemplate",
        "Rabbit",
    ),
    ("org/springframework/jdbc/core/JdbcTemplate", "JdbcTemplate"),
    (
        "org/springframework/jdbc/core/namedparam/NamedParameterJdbcTemplate",
        "JdbcTemplate",
    ),
    (
        "org/springframework/jdbc/core/simple/JdbcClient",
        "JdbcClient",
    ),
    ("org/springframework/kafka/core/KafkaTemplate", "Kafka"),
    (
        "org/springframework/mail/javamail/JavaMailSender",
        "MailSender",
    ),
    (
        "org/springframework/web/client/RestClient$Builder",
        "RestClient",
    ),
    (
        "org/springframework/web/reactive/function/client/WebClient$Builder",
        "WebClient",
    ),
    (
        "org/springframework/data/redis/core/StringRedisTemplate",
        "Redis",
    ),
    ("tools/jackson/databind/ObjectMapper", "Jackson"),
    ("tools/jackson/databind/json/JsonMapper", "Jackson"),
];

const WEB_ANNOTATIONS: &str = "org/springframework/web/bind/annotation/";
/// A class of each library that Spring, or a converter that the library brings, writes objects with.
const CONVERTERS: [&[u8]; 12] = [
    b"com/fasterxml/jackson/databind/ObjectMapper",
    b"tools/jackson/databind/ObjectMapper",
    b"com/google/gson/Gson",
    b"jakarta/json/bind/Jsonb",
    b"javax/json/bind/Jsonb",
    b"kotlinx/serialization/json/Json",
    b"jakarta/xml/bind/Binder",
    b"javax/xml/bind/Binder",
    b"com/google/protobuf/Message",
    b"com/alibaba/fastjson/JSON",
    b"com/alibaba/fastjson2/JSON",
    b"com/squareup/moshi/Moshi",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WebType {
    None,
    Servlet,
    Reactive,
}

impl WebType {
    /// As `WebApplicationType` does, unless a setting says.
    pub fn deduce(scope: &Scope<'_>, settings: &Settings) -> Self {
        let has_servlets = scope.has_class(b"jakarta/servlet/Servlet")
            || scope.has_class(b"javax/servlet/Servlet");
        match Self::setting(settings).as_deref() {
            Some("servlet") => Self::Servlet,
            Some("reactive") => Self::Reactive,
            Some(_) => Self::None,
            None if scope.has_class(WEBFLUX)
                && !scope.has_class(MVC)
                && !scope.has_class(JERSEY) =>
            {
                Self::Reactive
            }
            None if has_servlets
                && scope.has_class(
                    b"org/springframework/web/context/ConfigurableWebApplicationContext",
                ) =>
            {
                Self::Servlet
            }
            None => Self::None,
        }
    }

    fn setting(settings: &Settings) -> Option<String> {
        settings
            .get("spring.main.web-application-type")
            .map(str::to_lowercase)
    }
}

impl Context<'_, '_> {
    /// Auto-configurations come after all of the application's own beans, so that those take their place.
    pub fn auto_configure(&mut self) -> Result<(), Error> {
        let Some(annotations) = &self.auto_configuration else {
            return Ok(());
        };
        let mut excluded: Vec<Name> = Vec::new();
        for role in ["SpringBootApplication", "EnableAutoConfiguration"] {
            excluded.extend(annotations.classes(role, "exclude"));
            excluded.extend(annotations.classes(role, "excludeName"));
        }
        let setting = self
            .settings
            .get("spring.autoconfigure.exclude")
            .unwrap_or_default();
        excluded.extend(properties::items(setting).map(Name::from_dotted));

        let mut candidates = self.candidates()?;
        let listed: Vec<Name> = candidates.iter().map(|(class, _)| class.clone()).collect();
        candidates.retain(|(class, _)| !excluded.contains(class));
        candidates.sort();
        let route = |location: String| Route {
            origin: location.into(),
            certainty: Certainty::Sure,
            is_own: false,
        };
        self.consider(
            candidates
                .into_iter()
                .map(|(class, location)| (class, route(location))),
        );
        self.check_modules(&listed);
        Ok(())
    }

    /// From 4 on, each auto-configuration is in a module of its own, which a library does not bring with it.
    fn check_modules(&mut self, listed: &[Name]) {
        for (user, wanted) in std::mem::take(&mut self.wanted) {
            let Some((_, source)) = AUTO_CONFIGURED
                .iter()
                .find(|(it, _)| *wanted == *it.as_bytes())
            else {
                continue;
            };
            let source = format!("{source}AutoConfiguration");
            if !self.beans.contains_key(&wanted)
                && !listed.iter().any(|it| it.ends_with(source.as_bytes()))
            {
                let cause = format!(
                    "{} needs a bean of type {}, and no jar has {source}",
                    user.dotted(),
                    wanted.dotted()
                );
                let hint = "add the Spring Boot starter for that library, or define the bean";
                self.scope
                    .by("Spring Boot's auto-configuration", Certainty::Sure)
                    .lack(&user, cause, hint);
            }
        }
    }

    /// Each with the location of the file that lists it.
    fn candidates(&self) -> Result<Vec<(Name, String)>, Error> {
        let elements = self.scope.visible_elements();
        let mut found = Vec::new();
        for element in &elements {
            let list = files::resource(element, IMPORTS)?.unwrap_or_default();
            let classes = properties::lines(&list)
                .into_iter()
                .map(|it| Name::from_dotted(&it));
            found.extend(classes.map(|class| (class, files::location(element, IMPORTS))));
        }
        if self.scope.has_class(BEFORE_3) {
            let listed = super::factories(&elements)?
                .into_iter()
                .filter(|(_, key, _)| key == FACTORIES_KEY);
            found.extend(listed.map(|(location, _, class)| (class, location)));
        }
        Ok(found)
    }

    /// An auto-configuration whose library is absent steps back in silence, and what relies on it then fails.
    pub fn check_needs(&mut self) {
        if self.auto_configuration.is_none() {
            return;
        }
        if let Some(file) = &self.settings.yaml_file {
            self.scope
                .by(file, Certainty::Sure)
                .add(YAML_PARSER, Usage::Load);
        }
        self.check_driver();
        self.check_web_server();
        self.check_converter();
    }

    /// With no library to write an object out, the server starts and then answers 406 or 500.
    fn check_converter(&mut self) {
        let is_web = |annotation: &Annotation, ending: &str| {
            annotation.kind.starts_with(WEB_ANNOTATIONS.as_bytes())
                && annotation.kind.ends_with(ending.as_bytes())
        };
        let answers_with_object = |file: &&Rc<ClassFile>| {
            let has = |table, ending| {
                annotations::read(file, table)
                    .iter()
                    .any(|it| is_web(it, ending))
            };
            file.methods.iter().any(|method| {
                let signature = file.text_attribute(method.attributes, "Signature");
                let signature = signature.unwrap_or(file.utf8(method.descriptor));
                let returned = signature
                    .rsplit(|&byte| byte == b')')
                    .next()
                    .unwrap_or_default();
                let mut classes = returned
                    .split(|byte| b"<;^".contains(byte))
                    .filter_map(|it| it.strip_prefix(b"L"));
                has(method.attributes, "Mapping")
                    && (has(file.attributes, "/RestController")
                        || has(method.attributes, "/ResponseBody"))
                    && classes.any(|it| self.scope.is_applications(&mutf8::decode(it)))
            })
        };
        if !CONVERTERS.iter().any(|it| self.scope.has_class(it))
            && let Some(file) = self.controllers.iter().find(answers_with_object)
        {
            let name = Name::from(file.name()).dotted();
            self.scope
                .by("Spring's message converters", Certainty::Sure)
                .lack(
                    file.name(),
                    format!(
                        "{name} answers with an object, and Spring finds no library to write it"
                    ),
                    "add the whole of Jackson, or Gson or JSON-B",
                );
        }
    }

    fn check_driver(&mut self) {
        let Some(pool) = POOLS
            .into_iter()
            .find(|pool| self.beans.contains_key(*pool))
        else {
            return;
        };
        let has_driver = jdbc::has_driver(self.scope);
        let mut by = self.scope.by("Spring Boot's data source", Certainty::Sure);
        match self.settings.get(DRIVER_SETTING) {
            Some(driver) if is_binary_name(driver) => by.instantiate(&Name::from_dotted(driver)),
            None if !has_driver => {
                let cause = "Spring Boot sets up a data source, and there is no JDBC driver";
                by.lack(pool, cause.to_owned(), jdbc::HINT);
            }
            _ => {}
        }
    }

    fn check_web_server(&mut self) {
        // Controllers also handle messages, which need no server.
        let maps_requests = |file: &&Rc<ClassFile>| {
            memchr::memmem::find(&file.bytes, WEB_ANNOTATIONS.as_bytes()).is_some()
        };
        let Some(file) = self.controllers.iter().find(maps_requests) else {
            return;
        };
        let controller = &Name::from(file.name());
        let has = |bean: &[u8]| self.beans.contains_key(bean);
        let lacking = if WebType::setting(&self.settings).is_some() {
            return;
        } else if !has(WEB_SERVER) && !self.scope.is_web() {
            "no web server"
        } else if !has(MVC) && !has(WEBFLUX) {
            "neither Spring MVC nor WebFlux"
        } else {
            return;
        };
        let cause = format!(
            "{} handles requests, and Spring Boot finds {lacking}",
            controller.dotted()
        );
        let hint = "add the whole of a web starter, or set spring.main.web-application-type";
        self.scope
            .by("Spring Boot's web server", Certainty::Sure)
            .lack(controller, cause, hint);
    }
}
