//! Bytecode verification (JVMS 4.10): type checking against stack maps, and type inference for old classes.
//!
//! The two verifiers share the types, the decoded constant pool and the table of instruction effects. Each keeps its
//! own rules for assignment, since they differ in which classes they load, and loading is visible behaviour.

mod context;
mod hierarchy;
mod infer;
mod limits;
mod loaded;
mod names;
mod refusal;
mod slots;
mod switch;
mod typecheck;

use context::Context;
pub use hierarchy::Hierarchy;
use limits::Budget;
use loaded::{Classes, Loaded};
use refusal::Checked;

use crate::classfile::{ClassFile, Code, Member};
use crate::dialect::Dialect;
use crate::fault::{Rule, Verifier, VerifyDetails, VerifyFault};
use crate::names::Name;

/// The first version with stack maps, and the only one that falls back to type inference.
const STACK_MAP_VERSION: u16 = 50;

/// Why a class failed verification.
#[derive(Clone, Debug)]
pub enum Rejection<E> {
    /// The code breaks a rule.
    Fault(VerifyFault),
    /// The instruction at `offset` of the method with this index made the verifier load `class`, which failed.
    Load {
        method: usize,
        offset: Option<u16>,
        class: Name,
        error: E,
    },
}

/// Verifies a class as the JVM does, which stops at the first bad method.
pub fn verify<H: Hierarchy>(
    file: &ClassFile,
    hierarchy: &H,
    dialect: Dialect,
) -> Result<(), Rejection<H::Error>> {
    rejections(file, hierarchy, dialect, 1)
        .pop()
        .map_or(Ok(()), Err)
}

/// Verifies every method, and gives one rejection for each bad one. Any of them may be the one that the JVM throws.
pub fn verify_all<H: Hierarchy>(
    file: &ClassFile,
    hierarchy: &H,
    dialect: Dialect,
) -> Vec<Rejection<H::Error>> {
    rejections(file, hierarchy, dialect, usize::MAX)
}

/// The one check that the JVM makes even of a class that it does not verify: that it can follow the subroutines.
pub fn check_subroutines<H: Hierarchy>(
    file: &ClassFile,
    hierarchy: &H,
    dialect: Dialect,
) -> Result<(), VerifyFault> {
    let mut job = Job {
        file,
        classes: &mut Loaded::new(hierarchy),
        dialect,
        wanted: 1,
    };
    match job.each_method::<infer::CollectorCheck>().pop() {
        Some(Rejection::Fault(fault)) => Err(fault),
        _ => Ok(()),
    }
}

/// What depends on the order in which the JVM takes the methods of a class, which varies from run to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OrderDependence {
    /// Only which of several rejections is thrown, and what is loaded before it.
    Rejection,
    /// The loads too: the type checker gives up at its first bad method, though type inference then accepts the class.
    Loads,
    /// The verdict too: it may give up before it meets a method that would have thrown.
    Verdict,
}

/// How far the order of its methods matters to a class. It does to an accepted class only in version 50.
pub fn order_dependence<H: Hierarchy>(
    file: &ClassFile,
    hierarchy: &H,
    dialect: Dialect,
) -> OrderDependence {
    if file.version.major != STACK_MAP_VERSION
        || file
            .methods
            .iter()
            .filter(|method| method.code.is_some())
            .count()
            < 2
    {
        return OrderDependence::Rejection;
    }
    let mut job = Job {
        file,
        classes: &mut Loaded::new(hierarchy),
        dialect,
        wanted: usize::MAX,
    };
    let checked = job.each_method::<typecheck::TypeChecker>();
    if !checked.iter().any(allows_fallback) || !job.each_method::<infer::Inferrer>().is_empty() {
        OrderDependence::Rejection
    } else if checked.iter().all(allows_fallback) {
        OrderDependence::Loads
    } else {
        OrderDependence::Verdict
    }
}

fn rejections<H: Hierarchy>(
    file: &ClassFile,
    hierarchy: &H,
    dialect: Dialect,
    wanted: usize,
) -> Vec<Rejection<H::Error>> {
    let mut loaded = Loaded::new(hierarchy);
    let mut found = Job {
        file,
        classes: &mut loaded,
        dialect,
        wanted,
    }
    .run();
    let is_past_pool = |rejection: &_| matches!(rejection, Rejection::Fault(fault) if fault.broken.may_be_past_pool());
    if found.iter().any(is_past_pool)
        && let Some(file) = &hierarchy.with_added_constants(file)
    {
        found = Job {
            file,
            classes: &mut loaded,
            dialect,
            wanted,
        }
        .run();
    }
    let with_error = |rejection| match rejection {
        Rejection::Fault(fault) => Rejection::Fault(fault),
        Rejection::Load {
            method,
            offset,
            class,
            error,
        } => Rejection::Load {
            method,
            offset,
            class,
            error: loaded.take_error(error),
        },
    };
    found.into_iter().map(with_error).collect()
}

/// The verification of one class. Its rejections hold the numbers of load errors.
struct Job<'a> {
    file: &'a ClassFile,
    classes: &'a mut dyn Classes,
    dialect: Dialect,
    /// After how many rejections to stop.
    wanted: usize,
}

/// One of the two verifiers, whose buffers serve one method after another.
trait MethodVerifier<'a>: Sized {
    const KIND: Verifier;

    fn new(context: Context<'a>) -> Checked<Self>;
    fn context(&mut self) -> &mut Context<'a>;
    fn verify(&mut self, method: &Member, code: &Code) -> Checked;
}

impl Job<'_> {
    fn run(mut self) -> Vec<Rejection<usize>> {
        let (file, major) = (self.file, self.file.version.major);
        let mut code = file
            .methods
            .iter()
            .filter_map(|method| Some(file.slice(method.code?.instructions)));
        let (mut rejections, passes_inference) = if major < STACK_MAP_VERSION {
            let inferred = self.each_method::<infer::Inferrer>();
            let passes = inferred.is_empty();
            (inferred, passes)
        } else if code.clone().next().is_none() {
            return Vec::new();
        } else {
            let checked = self.each_method::<typecheck::TypeChecker>();
            if major > STACK_MAP_VERSION || !checked.iter().any(allows_fallback) {
                return checked;
            }
            let inferred = self.each_method::<infer::Inferrer>();
            let passes = inferred.is_empty();
            (after_fallback(checked, inferred, self.dialect), passes)
        };
        // The JVM may fall back before it meets the method for which the type checker would have thrown.
        if passes_inference && code.any(infer::has_subroutines) {
            rejections.extend(self.each_method::<infer::CollectorCheck>());
        }
        rejections
    }

    fn each_method<'j, V: MethodVerifier<'j>>(&'j mut self) -> Vec<Rejection<usize>> {
        let file = self.file;
        let mut verifier =
            match Context::new(file, self.classes, self.dialect, V::KIND).and_then(V::new) {
                Ok(verifier) => verifier,
                Err(refusal) => return vec![refusal.into_rejection(file, 0, V::KIND)],
            };
        let rejected = file
            .methods
            .iter()
            .enumerate()
            .filter_map(|(index, method)| {
                verifier.context().budget = Budget::FULL;
                Some(
                    verifier
                        .verify(method, method.code.as_ref()?)
                        .err()?
                        .into_rejection(file, index, V::KIND),
                )
            });
        rejected.take(self.wanted).collect()
    }
}

fn allows_fallback(rejection: &Rejection<usize>) -> bool {
    matches!(rejection, Rejection::Fault(fault) if !fault.broken.is_unreadable_stack_map() && !fault.is_limit())
}

/// What is left of the type checker's rejections once type inference has judged the class too.
fn after_fallback(
    checked: Vec<Rejection<usize>>,
    inferred: Vec<Rejection<usize>>,
    dialect: Dialect,
) -> Vec<Rejection<usize>> {
    let method_of = |rejection: &Rejection<usize>| match rejection {
        Rejection::Fault(fault) => fault.method,
        Rejection::Load { method, .. } => *method,
    };
    let (mut faults, mut rejections) = (Vec::new(), Vec::new());
    for rejection in inferred {
        match rejection {
            Rejection::Fault(fault) if !fault.is_limit() => faults.push(fault),
            thrown => rejections.push(thrown),
        }
    }
    // The JVM pairs the message of one bad method with the error class of another, and there are two such classes.
    let first_class = faults.first().map(|fault| fault.error_class(dialect));
    let (alike, unlike): (Vec<_>, _) = faults
        .into_iter()
        .partition(|fault| Some(fault.error_class(dialect)) == first_class);
    for rejection in checked {
        match &rejection {
            Rejection::Fault(fault) if allows_fallback(&rejection) => {
                rejections.extend([&alike, &unlike].into_iter().filter_map(|faults| {
                    let own =
                        faults.binary_search_by_key(&fault.method, |inferred| inferred.method);
                    let fallback = Some(faults.get(own.unwrap_or(0))?.clone());
                    Some(Rejection::Fault(VerifyFault(Box::new(VerifyDetails {
                        fallback,
                        ..(**fault).clone()
                    }))))
                }));
            }
            _ => rejections.push(rejection),
        }
    }
    rejections.sort_by_key(method_of);
    rejections
}
