//! What a loader of jars checks as it defines a class: its signature, and its package's seal and signers.

use hashbrown::HashMap;

use super::errors::Errors;
use super::findings::{Collected, Writer};
use super::reach::{Link, Vertex};
use super::verdict;
use crate::check::Unit;
use crate::check::deployment::Definer;
use crate::fault::{ErrorClass, Phase};
use crate::finding::{Finding, Severity};
use crate::link::Host;
use crate::names::{Name, descriptor};
use crate::source::{Archive, Element, Seals, Signatures, class_file_path};
use crate::static_host::Origin;

/// What one jar or folder says about its classes.
#[derive(Default)]
struct Claims {
    seals: Seals,
    /// Whether its seals count against a package that is in use already.
    seals_late: bool,
    signatures: Option<Signatures>,
}

impl Claims {
    fn of(element: &Element, definer: Definer) -> Self {
        let Some((jar, manifest)) = element
            .archive()
            .zip(element.archive().and_then(Archive::package_manifest))
        else {
            return Self::default();
        };
        Self {
            seals: if definer.keeps_seals() {
                Seals::of(manifest)
            } else {
                Seals::default()
            },
            seals_late: definer.refuses_late_seal(element),
            signatures: Signatures::of(jar).filter(|_| definer.reads_signatures(element)),
        }
    }

    fn is_empty(&self) -> bool {
        self.seals.is_empty() && self.signatures.is_none()
    }

    fn signers(&self, unit: &Unit<'_>) -> Vec<&[u8]> {
        self.signatures
            .as_ref()
            .zip(stored_path(unit))
            .map(|(it, path)| it.signers(path))
            .unwrap_or_default()
    }

    fn entry_fault(&self, unit: &Unit<'_>) -> Option<String> {
        self.signatures.as_ref()?.entry_fault(
            stored_path(unit)?,
            &unit.element.source().class(unit.name.as_bytes()).ok()??,
        )
    }
}

fn stored_path<'a>(unit: &Unit<'a>) -> Option<&'a str> {
    unit.element
        .archive()?
        .stored_path(&class_file_path(unit.name.as_bytes()))
}

struct Refusal {
    rule: &'static str,
    message: String,
    cause: String,
    hint: &'static str,
}

/// The first class of a package that a loader defines settles its seal and its signers. Classes are taken in the
/// order in which the entry points load them.
pub fn check(writer: &Writer<'_, '_>, into: &mut Collected) {
    let (program, reach) = (writer.program, writer.reach);
    let loaders = program.deployment.topology.loaders.iter();
    let claims: Vec<Vec<Claims>> = loaders
        .map(|plan| {
            plan.class_path
                .elements()
                .iter()
                .map(|it| Claims::of(it, plan.definer))
                .collect()
        })
        .collect();
    if claims.iter().flatten().all(Claims::is_empty) {
        return;
    }
    let claims_of = |unit: &Unit<'_>| match unit.origin {
        Origin::ClassPath { element } => Some(&claims[unit.loader][element]),
        _ => None,
    };
    let unreached = (0..program.units.len()).filter(|&unit| reach.units[unit].loaded.is_empty());
    let mut founders: HashMap<(usize, &[u8]), &Unit<'_>> = HashMap::new();
    for position in reach.load_order.iter().copied().chain(unreached) {
        let (unit, state) = (&program.units[position], reach.units[position]);
        let Some(own) = claims_of(unit).filter(|_| program.outcomes[position].class().is_some())
        else {
            continue;
        };
        let founder = *founders
            .entry((unit.loader, descriptor::package(unit.name.as_bytes())))
            .or_insert(unit);
        let changed = own
            .signatures
            .as_ref()
            .and_then(Signatures::manifest_fault)
            .map(str::to_owned)
            .or_else(|| {
                if state.loaded.is_empty() {
                    None
                } else {
                    own.entry_fault(unit)
                }
            });
        let refusal = changed.map(|message| Refusal {
            rule: "broken-signature",
            message,
            cause: format!("{} changed after it was signed", unit.element.location()),
            hint: "when you shade or repack a signed jar, leave out META-INF/*.SF, *.RSA, *.DSA and *.EC",
        });
        let is_builtin = unit.loader == 0 && program.host.dialect().has_modules();
        let conflict = || conflict((unit, own), (founder, claims_of(founder)?), is_builtin);
        let Some(Refusal {
            rule,
            message,
            cause,
            hint,
        }) = refusal.or_else(conflict)
        else {
            continue;
        };
        let severity = match state.loaded {
            Errors::NONE => Severity::Note,
            _ => verdict::severity(
                reach,
                Link::Within(Vertex::Loaded(position as u32)),
                ErrorClass::SecurityException.name(),
            ),
        };
        writer.add(into, position, severity, state.loaded_at, || Finding {
            error: ErrorClass::SecurityException.name().to_owned(),
            message,
            hint: Some(hint.to_owned()),
            ..Finding::new(program.subject(position), Phase::Load, rule, cause)
        });
    }
}

/// Why a class cannot join the package that `founder` defined. `is_builtin` says which loader words the message.
fn conflict(
    (unit, own): (&Unit<'_>, &Claims),
    (founder, first): (&Unit<'_>, &Claims),
    is_builtin: bool,
) -> Option<Refusal> {
    if own.is_empty() && first.is_empty() {
        return None;
    }
    let path = unit
        .name
        .rsplit_once('/')
        .map_or("", |(package, _)| package);
    let (package, here, there) = (
        Name::from(path).dotted(),
        unit.element.location(),
        founder.element.location(),
    );
    let sealed = |message, by: &str, other: &str| Refusal {
        rule: "sealed-package",
        message: format!("sealing violation: {message}"),
        cause: format!("package {package} is sealed in {by}, and {other} adds to it"),
        hint: "a sealed package must come from one jar; remove the other, which is often another version of it",
    };
    if unit.origin != founder.origin && first.seals.cover(path) {
        Some(sealed(format!("package {package} is sealed"), there, here))
    } else if unit.origin != founder.origin && own.seals_late && own.seals.cover(path) {
        let state = if is_builtin { "defined" } else { "loaded" };
        Some(sealed(
            format!("can't seal package {package}: already {state}"),
            here,
            there,
        ))
    } else {
        (own.signers(unit) != first.signers(founder)).then(|| Refusal {
            rule: "mixed-signers",
            message: format!(
                "class \"{}\"'s signer information does not match signer information of other classes in the same package",
                unit.name.replace('/', ".")
            ),
            cause: format!("package {package} has different signers in {there} and {here}"),
            hint: "sign all of the package's classes with one key or with none, or remove one of the jars",
        })
    }
}
