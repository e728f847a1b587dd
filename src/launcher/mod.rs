//! How `java` starts a main class (JLS 12.1.4), or why it refuses to.

mod agent;
mod reflection;

pub use agent::agent_method;
pub use reflection::{Reflection, ReflectionError};

use crate::classfile::counted_rows;
use crate::link::{self, ClassRef, Declared, Host};
use crate::names::{Access, descriptor};
use reflection::Visibility;

const JAVAFX_APPLICATION: &[u8] = b"javafx/application/Application";
const JAVAFX_LAUNCHER: &[u8] = b"com/sun/javafx/application/LauncherImpl";
const WITH_ARGUMENTS: &[u8] = b"([Ljava/lang/String;)";
const WITHOUT_ARGUMENTS: &[u8] = b"()";

/// What the launcher does with a main class.
pub enum Start<'a, H: Host> {
    /// It calls this method: if that is not static, on an instance made by the constructor without parameters.
    Main(Declared<'a, H>),
    /// It hands the class to JavaFX, which needs no main method.
    JavaFx,
}

/// Why the launcher does not start a class that it has loaded.
pub enum Refusal<'a, H: Host> {
    NoMainMethod,
    NotStatic,
    NotVoid,
    /// The main method needs an instance, and the class is abstract.
    Abstract,
    /// The main method needs an instance, and that needs an enclosing one.
    InnerClass,
    /// The main method needs an instance, and there is no constructor without parameters that is not private.
    NoConstructor,
    /// The class is a JavaFX application, and JavaFX is not where the launcher looks for it.
    NoJavaFx,
    Reflection(ReflectionError<'a, H>),
}

impl<'a, H: Host> From<ReflectionError<'a, H>> for Refusal<'a, H> {
    fn from(error: ReflectionError<'a, H>) -> Self {
        Self::Reflection(error)
    }
}

/// Decides as the launcher does, loading what it would load.
pub fn start<'a, H: Host>(
    reflection: &Reflection<'_, H>,
    class: &'a ClassRef<H>,
) -> Result<Start<'a, H>, Refusal<'a, H>> {
    let is_application = |it: &ClassRef<H>| **it.name() == *JAVAFX_APPLICATION;
    if class.ancestry().skip(1).any(is_application) {
        return if has_javafx(reflection.host, class) {
            Ok(Start::JavaFx)
        } else {
            Err(Refusal::NoJavaFx)
        };
    }

    let dialect = reflection.host.dialect();
    let method = if dialect.launches_instance_main_methods() {
        any_main(reflection, class)?
    } else if dialect.previews_instance_main_methods() && dialect.preview_enabled() {
        preview_main(reflection, class)?
    } else {
        classic_main(reflection, class)?
    };
    if !method.member.access.is_static() {
        check_instantiable(reflection, class)?;
    }
    if !returns_void(method) {
        return Err(Refusal::NotVoid);
    }
    Ok(Start::Main(method))
}

/// A copy of JavaFX on the class path does not count where there are modules.
fn has_javafx<H: Host>(host: &H, class: &ClassRef<H>) -> bool {
    let Ok(Some(launcher)) = link::find(host, class.loader(), JAVAFX_LAUNCHER) else {
        return false;
    };
    !host.dialect().has_modules() || launcher.module().name() == Some("javafx.graphics")
}

fn returns_void<H: Host>(method: Declared<'_, H>) -> bool {
    descriptor::return_type(method.member.descriptor) == b"V"
}

/// `public static main(String[])`, declared or inherited.
fn classic_main<'a, H: Host>(
    reflection: &Reflection<'_, H>,
    class: &'a ClassRef<H>,
) -> Result<Declared<'a, H>, Refusal<'a, H>> {
    match reflection.method(class, b"main", WITH_ARGUMENTS, Visibility::Public)? {
        Some(method) if method.member.access.is_static() => Ok(method),
        Some(_) => Err(Refusal::NotStatic),
        None => Err(Refusal::NoMainMethod),
    }
}

/// `main(String[])` or else `main()`, static or not, that is not private. The public methods are listed first, so a
/// classic main method loads no more than it used to.
fn any_main<'a, H: Host>(
    reflection: &Reflection<'_, H>,
    class: &'a ClassRef<H>,
) -> Result<Declared<'a, H>, Refusal<'a, H>> {
    let find = |parameters, visibility| reflection.method(class, b"main", parameters, visibility);
    let is_callable =
        |&method: &Declared<'a, H>| returns_void(method) && !method.member.access.is_private();

    let with_arguments = match find(WITH_ARGUMENTS, Visibility::Public)? {
        Some(method) => Some(method),
        None => find(WITH_ARGUMENTS, Visibility::Any)?,
    };
    if let Some(method) = with_arguments.filter(is_callable) {
        return Ok(method);
    }
    find(WITHOUT_ARGUMENTS, Visibility::Any)?
        .filter(is_callable)
        .ok_or(Refusal::NoMainMethod)
}

/// The preview's rule: the nearest class wins, then a static method, then one with arguments. Neither a static
/// method nor an interface's is inherited.
fn preview_main<'a, H: Host>(
    reflection: &Reflection<'_, H>,
    class: &'a ClassRef<H>,
) -> Result<Declared<'a, H>, Refusal<'a, H>> {
    let mut candidates = Vec::new();
    for (distance, holder) in class.ancestry().enumerate() {
        for method in reflection.declared_methods(holder, Visibility::Any)? {
            let (access, descriptor) = (method.member.access, method.member.descriptor);
            let lacks_arguments = descriptor.starts_with(WITHOUT_ARGUMENTS);
            if method.member.name == b"main"
                && (lacks_arguments || descriptor.starts_with(WITH_ARGUMENTS))
                && !access.is_private()
                && !access.is_synthetic()
                && (distance == 0 || !access.is_static())
            {
                candidates.push(((distance, !access.is_static(), lacks_arguments), method));
            }
        }
    }
    let best = candidates.into_iter().min_by_key(|&(rank, _)| rank);
    let (_, method) = best.ok_or(Refusal::NoMainMethod)?;
    // The launcher looks for the classic method too, to warn if it is not the one chosen.
    reflection.method(class, b"main", WITH_ARGUMENTS, Visibility::Public)?;
    Ok(method)
}

fn check_instantiable<'a, H: Host>(
    reflection: &Reflection<'_, H>,
    class: &'a ClassRef<H>,
) -> Result<(), Refusal<'a, H>> {
    if class.access().is_abstract() || class.is_interface() {
        return Err(Refusal::Abstract);
    }
    if is_inner_member(reflection, class) {
        return Err(Refusal::InnerClass);
    }
    let is_usable = |constructor: &Declared<'_, H>| {
        constructor.member.descriptor == b"()V" && !constructor.member.access.is_private()
    };
    if reflection.constructors(class)?.iter().any(is_usable) {
        Ok(())
    } else {
        Err(Refusal::NoConstructor)
    }
}

/// Whether a class is a member of another, and not static (JVMS 4.7.6).
fn is_inner_member<H: Host>(reflection: &Reflection<'_, H>, class: &ClassRef<H>) -> bool {
    let Some(file) = (reflection.file_of)(class) else {
        return false;
    };
    let table = file.attribute(file.attributes, "InnerClasses");
    let mut rows = table.into_iter().flat_map(counted_rows);
    rows.any(|[inner, outer, _, flags]| {
        file.class_name(inner) == file.name() && outer != 0 && !Access(flags).is_static()
    })
}
