//! Starting a main class as the launcher does, and the findings for one that it refuses.

use super::Program;
use super::entries::construct;
use super::errors::Errors;
use super::reach::{Node, Reach};
use crate::fault::Phase;
use crate::finding::Finding;
use crate::finding::explain::{Explainer, code};
use crate::jdk::Main;
use crate::launcher::{self, Reflection, ReflectionError, Refusal, Start};
use crate::link::{self, Call, Declared};
use crate::static_host::{Class, StaticHost};

/// The methods that JavaFX calls on an application.
const JAVAFX_CALLBACKS: [(&[u8], &[u8]); 4] = [
    (b"main", b"([Ljava/lang/String;)V"),
    (b"init", b"()V"),
    (b"start", b"(Ljavafx/stage/Stage;)V"),
    (b"stop", b"()V"),
];

/// As [`launch`], for the class that a command line or a manifest names. With `-m` it has to be in that module.
pub fn launch_program(
    program: &Program<'_>,
    reach: &mut Reach<'_, '_>,
    unit: usize,
) -> Result<(), Box<Finding>> {
    if let Some(Main::Module { module, .. }) = &program.deployment.topology.launch.main
        && let Some(class) = program.outcomes[unit].class()
        && program.units[unit].loader == 0
        && class.module().name() != Some(module)
    {
        let cause = format!("{} is not in module {module}", class.name().dotted());
        let finding = Finding::new(
            program.subject(unit),
            Phase::Load,
            "entry-point-not-found",
            cause,
        );
        return Err(Box::new(finding));
    }
    launch(program, reach, unit)
}

/// Enters what the launcher would run of a unit, or says why it would refuse to. A class that cannot be loaded or
/// linked is no refusal: it has a finding of its own, which this makes an error.
pub fn launch(
    program: &Program<'_>,
    reach: &mut Reach<'_, '_>,
    unit: usize,
) -> Result<(), Box<Finding>> {
    reach.enter(Node::Initialised(unit), Errors::UNGUARDED, None);
    let Some(summary) = program.outcomes[unit].summary() else {
        return Ok(());
    };
    let class = &summary.class;
    let reflection = Reflection {
        host: program.host,
        file_of: &|class| program.host.file_of(class),
    };
    match launcher::start(&reflection, class) {
        Ok(Start::Main(method)) if method.member.access.is_static() => {
            enter(program, reach, method);
        }
        Ok(Start::Main(method)) => {
            construct(reach, unit, class);
            let selected = link::select(program.host, Call::Virtual, class, method, class);
            enter(program, reach, selected.unwrap_or(method));
        }
        Ok(Start::JavaFx) => {
            construct(reach, unit, class);
            for (name, descriptor) in JAVAFX_CALLBACKS {
                let mut holders = class.ancestry();
                if let Some(method) = holders.find_map(|it| it.declared_method(name, descriptor)) {
                    enter(program, reach, method);
                }
            }
        }
        Err(refusal) => return Err(Box::new(finding(program, unit, class, refusal))),
    }
    Ok(())
}

/// Enters the method called `name` that starts an agent, or says why there is none.
pub fn start_agent(
    program: &Program<'_>,
    reach: &mut Reach<'_, '_>,
    unit: usize,
    name: &str,
) -> Result<(), Box<Finding>> {
    reach.enter(Node::Initialised(unit), Errors::UNGUARDED, None);
    let Some(summary) = program.outcomes[unit].summary() else {
        return Ok(());
    };
    let reflection = Reflection {
        host: program.host,
        file_of: &|class| program.host.file_of(class),
    };
    let finding = match launcher::agent_method(&reflection, &summary.class, name.as_bytes()) {
        Ok(Some(method)) => {
            enter(program, reach, method);
            return Ok(());
        }
        Ok(None) => {
            let class = summary.class.name().dotted();
            let cause = format!("the agent {class} has no {name} method that the JVM can call");
            Finding {
                hint: Some(format!(
                    "declare `public static void {name}(String options)`"
                )),
                ..Finding::new(
                    program.subject(unit),
                    Phase::Resolve,
                    "no-agent-method",
                    cause,
                )
            }
        }
        Err(error) => reflection_finding(program, unit, error),
    };
    Err(Box::new(finding))
}

fn enter(program: &Program<'_>, reach: &mut Reach<'_, '_>, method: Declared<'_, StaticHost>) {
    if let Some(holder) = program.unit_of(method.class) {
        reach.enter(Node::Method(holder, method.index), Errors::UNGUARDED, None);
    }
}

fn finding(
    program: &Program<'_>,
    unit: usize,
    class: &Class,
    refusal: Refusal<'_, StaticHost>,
) -> Finding {
    const DECLARE_MAIN: &str = "declare `public static void main(String[] args)`";
    let (rule, problem, hint) = match refusal {
        Refusal::Reflection(error) => return reflection_finding(program, unit, error),
        Refusal::NoMainMethod => (
            "no-main-method",
            "has no main method that the launcher can call",
            DECLARE_MAIN,
        ),
        Refusal::NotStatic => (
            "no-main-method",
            "has a main method that is not static",
            DECLARE_MAIN,
        ),
        Refusal::NotVoid => (
            "no-main-method",
            "has a main method that returns a value",
            DECLARE_MAIN,
        ),
        Refusal::Abstract => (
            "main-class-not-instantiable",
            "is abstract, and its main method needs an instance",
            "make the main method static",
        ),
        Refusal::InnerClass => (
            "main-class-not-instantiable",
            "is an inner class, and its main method needs an instance",
            "make the class or its main method static",
        ),
        Refusal::NoConstructor => (
            "main-class-not-instantiable",
            "has no constructor that the launcher can call, and its main method needs an instance",
            "add a constructor without parameters that is not private",
        ),
        Refusal::NoJavaFx => (
            "javafx-runtime-missing",
            "is a JavaFX application, and the launcher cannot find the JavaFX runtime",
            "put JavaFX on the module path and add its modules, or start from a class that does not extend Application",
        ),
    };
    let cause = format!("{} {problem}", class.name().dotted());
    let mut finding = Finding::new(program.subject(unit), Phase::Resolve, rule, cause);
    finding.hint = Some(hint.to_owned());
    if rule == "no-main-method" {
        finding.error = "java.lang.NoSuchMethodError".to_owned();
        finding.message = "main".to_owned();
    }
    finding
}

fn reflection_finding(
    program: &Program<'_>,
    unit: usize,
    error: ReflectionError<'_, StaticHost>,
) -> Finding {
    let explainer = Explainer::new(program.host, &program.deployment.booted.loaders);
    let subject = program.subject(unit);
    let (method, thrown) = match error {
        ReflectionError::NotLinked(thrown) => {
            return explainer.finding(subject, Phase::Link, &thrown);
        }
        ReflectionError::Signature(method, thrown) => (method, thrown),
    };
    let mut finding = explainer.finding(subject, Phase::Resolve, &thrown);
    let file = program.host.file_of(method.class);
    let site = file.map(|file| code::site(&file, method.index, None));
    let name = site.map(|site| site.method).unwrap_or_default();
    let holder = method.class.name().dotted();
    finding.explanation.insert(
        0,
        format!("the launcher lists methods by reflection, which loads every type in the signature of {holder}.{name}"),
    );
    finding
}
