//! What a servlet container does with a web application: Jakarta Servlet, chapters 8, 10 and 15.

mod components;
mod initialisers;
mod pages;

pub use components::{Component, Scan};
pub use pages::Pages;

use super::{Certainty, Framework, Rule, Scope, Usage};
use crate::error::Error;

pub(super) const FRAMEWORK: Framework = Framework {
    started_by: &[],
    rules: &[Rule::Once(deploy)],
};

/// Embedded Tomcat looks for `@PostConstruct` in each servlet and filter that it starts.
pub(super) const EMBEDDED_TOMCAT: Framework = Framework {
    started_by: &["org/apache/catalina/startup/Tomcat"],
    rules: &[Rule::Runs(
        "Tomcat",
        &[(
            "org/apache/catalina/core/DefaultInstanceManager",
            "findPostConstruct",
        )],
    )],
};

/// The first part of the packages of Jakarta EE, and of Java EE before it.
pub const APIS: [&str; 2] = ["jakarta", "javax"];

pub struct WebApplication {
    /// The position of its loader.
    pub loader: usize,
    /// The one of [`APIS`] that its container implements, if that is known.
    pub api: Option<&'static str>,
    /// Without any, its components are entry points already.
    pub has_own_code: bool,
    pub scan: Scan,
    pub pages: Pages,
}

impl WebApplication {
    /// For when the user says where execution starts.
    pub fn clear(&mut self) {
        (self.scan, self.pages) = Default::default();
    }
}

fn deploy(scope: &mut Scope<'_>) -> Result<(), Error> {
    let Some(application) = scope.web_application() else {
        return Ok(());
    };
    for component in &application.scan.components {
        if application.has_own_code {
            scope
                .by(&component.named_by, Certainty::Sure)
                .call_all(&component.class);
        }
        if !scope.has_class(&component.class) {
            continue;
        }
        check_api(scope, component, application.api);
        // The container looks for `@Resource` and `@PostConstruct`.
        if !application.scan.is_complete {
            let mut by = scope.by(&component.named_by, Certainty::Sure);
            by.add(&component.class, Usage::Introspect);
        }
    }
    initialisers::start(scope, application)?;
    application.pages.compile(scope)
}

/// A component of the other API loads if that is among the application's jars, and is then refused or ignored.
fn check_api(scope: &mut Scope<'_>, component: &Component, api: Option<&str>) {
    let Some((class, api)) = scope.class(&component.class).zip(api) else {
        return;
    };
    let implements = |api: &str| {
        let package = format!("{api}/servlet/");
        let mut interfaces = class.all_interfaces().iter();
        interfaces.any(|it| it.name().starts_with(package.as_bytes()))
    };
    if let Some(other) = APIS
        .into_iter()
        .find(|it| implements(it) && !implements(api))
    {
        let name = component.class.dotted();
        scope.by(&component.named_by, Certainty::Sure).lack(
            &component.class,
            format!("{name} is written for {other}.servlet, and the container implements {api}.servlet"),
            "Tomcat 9 is the last with javax.servlet; change the container, or the application and its libraries",
        );
    }
}
