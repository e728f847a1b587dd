//! What Spring Boot adds to a context: auto-configuration, and the things without which it does not start.

use super::context::{Context, Route};
use crate::check::frameworks::reading::{files, properties};
use crate::check::frameworks::settings::Settings;
use crate::check::frameworks::{Certainty, Scope, Usage, jdbc};
use crate::error::Error;
use crate::names::Name;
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
        Ok(())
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
        let Some(controller) = &self.controller else {
            return;
        };
        let has = |bean: &[u8]| self.beans.contains_key(bean);
        // Controllers also handle messages, which need no server.
        let maps_requests = self.scope.file(controller).is_some_and(|file| {
            memchr::memmem::find(&file.bytes, b"Lorg/springframework/web/bind/annotation/")
                .is_some()
        });
        let lacking = if !maps_requests || WebType::setting(&self.settings).is_some() {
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
