//! Service providers: those that are there, and `ServiceLoader`'s errors for those that are missing or unfit.

use super::Program;
use super::errors::Errors;
use super::reach::{Inquiry, Link, Provider, Reach, Tracer, Vertex};
use crate::error::Error;
use crate::fault::Phase;
use crate::finding::{Finding, Severity, Subject};
use crate::link::{self, Host};
use crate::names::Name;
use crate::source::services::{self, is_binary_name};
use crate::static_host::{Class, Loader, Origin};

/// Services that only a compiler loads.
const COMPILE_TIME: [&str; 2] = [
    "javax.annotation.processing.Processor",
    "com.sun.source.util.Plugin",
];

/// One provider, as a service file or a module declares it.
struct Declaration {
    service: String,
    provider: String,
    loader: usize,
    source: String,
    /// Its line in the service file; `None` in a module.
    line: Option<usize>,
}

/// A provider that `ServiceLoader` would refuse.
pub struct Refused {
    finding: Finding,
    /// The position of the service.
    service: u32,
    /// Whether its class is there. Other tools keep lists of classes in the same place, so that proves no mistake.
    exists: bool,
}

impl Refused {
    pub fn into_finding(self, tracer: &mut Tracer<'_, '_, '_>) -> Finding {
        let kind = if self.exists {
            Errors::SKEW | Errors::SURE
        } else {
            Errors::SKEW
        };
        let links = [Link::Within(Vertex::Service(self.service))];
        let severity = match tracer.escape(&links, &self.finding.error, Inquiry::any(kind)) {
            Some(_) => Severity::Error,
            None => Severity::Warning,
        };
        Finding {
            severity,
            ..self.finding
        }
    }
}

/// Makes every provider of a service that exists known.
pub fn offer(program: &Program<'_>, reach: &mut Reach<'_, '_>) -> Result<Vec<Refused>, Error> {
    let mut refused = Vec::new();
    for declaration in declarations(program)? {
        let loader = &program.deployment.booted.loaders[declaration.loader];
        if !COMPILE_TIME.contains(&declaration.service.as_str())
            && let Ok(Some(service)) = link::find(
                program.host,
                loader,
                &Name::from_dotted(&declaration.service),
            )
        {
            let provider = provider(program, loader, &service, &declaration);
            let service = reach.offer(&service, provider.ok().flatten());
            if let Err(problem) = provider {
                let finding = finding(program, declaration, problem);
                refused.push(Refused {
                    finding,
                    service,
                    exists: problem != Problem::Missing,
                });
            }
        }
    }
    Ok(refused)
}

fn declarations(program: &Program<'_>) -> Result<Vec<Declaration>, Error> {
    let mut declarations = Vec::new();
    for (loader, origin, element) in program.deployment.elements() {
        let mut declare = |service, provider, line| {
            declarations.push(Declaration {
                service,
                provider,
                loader,
                source: element.location().to_owned(),
                line,
            });
        };
        if let Origin::Module { module, element: 0 } = origin {
            for provides in &program.host.layer().modules()[module].declaration.provides {
                provides.with.iter().for_each(|provider| {
                    declare(provides.service.dotted(), provider.dotted(), None)
                });
            }
        } else if let Origin::ClassPath { .. } = origin {
            for file in services::files(element)? {
                file.providers
                    .into_iter()
                    .for_each(|(line, name)| declare(file.service.clone(), name, Some(line)));
            }
        }
    }
    Ok(declarations)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Problem {
    IllegalName,
    Missing,
    NotASubtype,
    NoConstructor,
    NotInstantiable,
}

/// `None` for one that is passed over.
fn provider(
    program: &Program<'_>,
    loader: &Loader,
    service: &Class,
    declaration: &Declaration,
) -> Result<Option<Provider>, Problem> {
    if !is_binary_name(&declaration.provider) {
        return Err(Problem::IllegalName);
    }
    let name = Name::from_dotted(&declaration.provider);
    let provider = match link::find(program.host, loader, &name) {
        Ok(provider) => provider.ok_or(Problem::Missing)?,
        Err(thrown) => {
            let unit = program
                .unloadable_unit(&name, &thrown)
                .ok_or(Problem::Missing)?;
            return Ok(Some(Provider::Unloadable(unit)));
        }
    };
    // `ServiceLoader` passes over a class of a named module in a service file.
    let is_in_module = declaration.line.is_none();
    let Some(unit) = program
        .unit_of(&provider)
        .filter(|_| is_in_module || provider.module().name().is_none())
    else {
        return Ok(None);
    };
    let is_factory = |it: link::Member<'_>| {
        it.name == b"provider" && it.access.is_static() && it.descriptor.starts_with(b"()")
    };
    if let Some(factory) = provider
        .methods()
        .iter()
        .position(is_factory)
        .filter(|_| is_in_module)
    {
        return Ok(Some(Provider::Factory(unit, factory)));
    }
    match provider
        .declared_method(b"<init>", b"()V")
        .filter(|it| it.member.access.is_public())
    {
        _ if !provider.is_subtype_of(service) => Err(Problem::NotASubtype),
        None => Err(Problem::NoConstructor),
        _ if provider.access().is_abstract() || !provider.access().is_public() && !is_in_module => {
            Err(Problem::NotInstantiable)
        }
        Some(constructor) => Ok(Some(Provider::Class(unit, constructor.index))),
    }
}

fn finding(program: &Program<'_>, declaration: Declaration, problem: Problem) -> Finding {
    let Declaration {
        service,
        provider,
        loader,
        source,
        line,
    } = declaration;
    let is_modular = program.host.dialect().has_modules();
    let (rule, fault, message) = match problem {
        Problem::IllegalName => (
            "illegal-provider-name",
            "is not a class's name",
            format!("Illegal provider-class name: {provider}"),
        ),
        Problem::Missing => (
            "provider-not-found",
            "is missing",
            format!("Provider {provider} not found"),
        ),
        Problem::NotASubtype => {
            let subject = if is_modular { "" } else { "Provider " };
            (
                "provider-not-a-subtype",
                "does not implement it",
                format!("{subject}{provider} not a subtype"),
            )
        }
        Problem::NoConstructor if is_modular => (
            "provider-not-instantiable",
            "has no public constructor without parameters",
            format!("{provider} Unable to get public no-arg constructor"),
        ),
        _ => (
            "provider-not-instantiable",
            "cannot be instantiated",
            format!("Provider {provider} could not be instantiated"),
        ),
    };
    let cause = format!("provider {provider} of {service} {fault}");
    let place =
        line.map(|line| format!("line {line} of META-INF/services/{service} in {source} names it"));
    let hint = match problem {
        Problem::IllegalName => Some(
            "save the file as UTF-8 without a byte-order mark, with one class name on each line",
        ),
        Problem::Missing => Some(
            "shading leaves such a file behind when it renames or drops the class, unless it is told to rewrite it",
        ),
        _ => None,
    };
    let subject = Subject {
        class: provider,
        loader: program.deployment.topology.loaders[loader].name.to_string(),
        source,
    };
    Finding {
        error: "java.util.ServiceConfigurationError".to_owned(),
        message: format!("{service}: {message}"),
        reference: Some(service),
        explanation: Vec::from_iter(place),
        hint: hint.map(str::to_owned),
        ..Finding::new(subject, Phase::Load, rule, cause)
    }
}
