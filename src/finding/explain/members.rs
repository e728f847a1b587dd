//! Why a member is not what its user was compiled against, and where the expected one is.

use super::{Diagnosis, Explainer};
use crate::classfile::{self, ParseOptions};
use crate::fault::{ClassInfo, MemberInfo, Resolution};
use crate::link::{self, Host, LoaderKind};
use crate::names::{Name, descriptor};
use crate::source::class_file_path;
use crate::static_host::{Class, Origin};

pub const VERSION_SKEW: &str =
    "it was compiled against another version of that class; align the versions, or recompile";

impl Explainer<'_> {
    pub(super) fn diagnose_resolution(&self, fault: &Resolution, message: &str) -> Diagnosis {
        let skew = |cause: String, class: &ClassInfo| {
            self.blame(Diagnosis::of(cause), class, VERSION_SKEW)
        };
        match fault {
            Resolution::InaccessibleClass { accessor, class, denial } => self.diagnose_denial(accessor, class, *denial),
            Resolution::NoSuchField { field: member }
            | Resolution::NoSuchMethod { method: member }
            | Resolution::InheritedConstructor { method: member } => self.diagnose_absence(member),
            Resolution::InaccessibleField { accessor, field: member, .. }
            | Resolution::InaccessibleMethod { accessor, method: member, .. } => {
                let cause = || skew(format!("{} is not accessible", describe(member)), &member.class);
                if member.access.is_private() {
                    self.broken_nest(accessor, &member.class).unwrap_or_else(cause)
                } else {
                    self.split_package(accessor, &member.class).unwrap_or_else(cause)
                }
            }
            Resolution::FieldBreaksConstraint { clash, .. } | Resolution::MethodBreaksConstraint { clash, .. } => {
                self.diagnose_clash(&clash.name, [&clash.one, &clash.other])
            }
            Resolution::NotInstantiable { class } => skew(format!("{class} is abstract"), class),
            Resolution::ExpectedClass { interface } => skew(format!("{interface} is an interface"), interface),
            Resolution::ExpectedInterface { class } => skew(format!("{class} is not an interface"), class),
            Resolution::FieldStaticMismatch { field: member, .. }
            | Resolution::ExpectedStaticMethod { method: member }
            | Resolution::ExpectedInstanceMethod { method: member, .. } => skew(message.to_owned(), &member.class),
            Resolution::FinalWriteFromOtherClass { field, .. } => {
                skew(format!("{} is final", describe(field)), &field.class)
            }
            Resolution::FinalWriteOutsideInitialiser { field, .. } => Diagnosis::of(format!(
                "{} is final",
                describe(field)
            ))
            .hint(
                "from version 53 on, only an initialiser may write a final field; update the tool that made this class",
            ),
            Resolution::Unimplemented { resolved: method, .. } | Resolution::NoDefaultMethod { method } => {
                skew(format!("{} is not implemented", describe(method)), &method.class)
            }
            Resolution::ConflictingDefaults { .. } => Diagnosis::of(message)
                .hint("override the method in the class, and call the default that it should have"),
            _ => Diagnosis::of(message),
        }
    }

    /// The diagnosis for two classes of one outer class, if that cannot be loaded (JVMS 5.4.4).
    fn broken_nest(&self, one: &ClassInfo, other: &ClassInfo) -> Option<Diagnosis> {
        let outer = |class: &ClassInfo| class.name.split(|&it| it == b'$').next().map(Name::from);
        let host = outer(one).filter(|it| Some(it) == outer(other).as_ref())?;
        let is_loaded = matches!(
            link::find(self.host, self.class_of(one)?.loader(), &host),
            Ok(Some(_))
        );
        let cause = format!("{}, the host of a nest, cannot be loaded", host.dotted());
        let hint = "nested classes share private members through their outer class, so cure that class's failure";
        (!is_loaded).then(|| Diagnosis::of(cause).hint(hint))
    }

    fn diagnose_absence(&self, wanted: &MemberInfo) -> Diagnosis {
        let mut diagnosis = self.blame(
            Diagnosis::of(format!("{} is missing", describe(wanted))),
            &wanted.class,
            VERSION_SKEW,
        );
        let Some(class) = self.class_of(&wanted.class) else {
            return diagnosis;
        };
        if let Some(nearest) = nearest(&class, wanted) {
            diagnosis =
                diagnosis.fact(format!("the nearest that exists is {}", describe(&nearest)));
        }
        match self.shadowed_holder(&class, wanted) {
            Some((holder, source)) => diagnosis
                .fact(format!("the {holder} in {source} has it, but is hidden"))
                .hint("remove one of the two copies, or put the hidden one first"),
            None if matches!(class.data.origin, Origin::Image { .. }) || class.loader().kind() == LoaderKind::Boot => {
                diagnosis.hint("this JDK lacks it; compile with `--release` set to the oldest JDK that you deploy on")
            }
            None => diagnosis,
        }
    }

    /// A hidden copy of the class or of a supertype that declares the member: its name and where it is.
    fn shadowed_holder(&self, class: &Class, wanted: &MemberInfo) -> Option<(String, String)> {
        let options = ParseOptions {
            dialect: self.host.dialect(),
            expected_name: None,
            trusted: true,
        };
        class
            .ancestry()
            .chain(class.all_interfaces())
            .find_map(|holder| {
                let path = class_file_path(holder.name());
                let winner = self.host.location(holder.loader(), holder.data.origin);
                let (_, copy) = self
                    .copies(&path)
                    .filter(|(_, copy)| copy.location() != winner)
                    .find(|(_, copy)| {
                        let file = copy
                            .source()
                            .read(&path)
                            .ok()
                            .flatten()
                            .and_then(|it| classfile::parse(it, options).ok());
                        file.is_some_and(|file| {
                            let mut members = file.fields.iter().chain(&file.methods);
                            members.any(|it| {
                                *file.utf8(it.name) == *wanted.name
                                    && *file.utf8(it.descriptor) == *wanted.descriptor
                            })
                        })
                    })?;
                Some((holder.name().dotted(), self.describe_source(copy)))
            })
    }
}

/// A member as Java source would declare it, with its class.
pub fn describe(member: &MemberInfo) -> String {
    if member.descriptor.starts_with(b"(") {
        member.signature()
    } else {
        format!(
            "{} {}.{}",
            descriptor::source_name(&member.descriptor),
            member.class,
            member.name
        )
    }
}

/// The member that is most like `wanted`: one of its name with the most similar type, else one of its type with a
/// similar name.
fn nearest(class: &Class, wanted: &MemberInfo) -> Option<MemberInfo> {
    let is_method = wanted.descriptor.starts_with(b"(");
    let is_constructor = wanted.name.starts_with(b"<");
    let holders = class
        .ancestry()
        .chain(class.all_interfaces())
        .take(if is_constructor { 1 } else { usize::MAX });
    let members = holders.flat_map(|holder| {
        let declared = if is_method {
            holder.methods()
        } else {
            holder.fields()
        };
        declared.iter().map(move |member| (holder, member))
    });
    let scored = members.filter_map(|(holder, member)| {
        let score = if *member.name == *wanted.name {
            1.0 + likeness(member.descriptor, &wanted.descriptor)
        } else if *member.descriptor == *wanted.descriptor {
            Some(likeness(member.name, &wanted.name)).filter(|&likeness| likeness >= 0.5)?
        } else {
            return None;
        };
        Some((score, holder, member))
    });
    let (_, holder, member) =
        scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    let (name, descriptor) = (member.name.into(), member.descriptor.into());
    Some(MemberInfo {
        class: holder.info(),
        name,
        descriptor,
        access: member.access,
    })
}

/// The share of two texts that their common start and end make up.
fn likeness(one: &[u8], other: &[u8]) -> f32 {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let end = one[start..]
        .iter()
        .rev()
        .zip(other[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    2.0 * (start + end) as f32 / (one.len() + other.len()) as f32
}
