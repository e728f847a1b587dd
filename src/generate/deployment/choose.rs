//! Drawing a plan. Each part has a fixed share of the choices, so zeroing one leaves the others as they were.
//!
//! A few combinations are never drawn, because what the JVM does with them is not the verdict that is wanted. Each
//! is named where it is avoided.

use arbitrary::{Result, Unstructured};
use strum::VariantArray;

use super::plan::{
    Caught, Change, Condition, Handler, Home, Library, LibraryId, Plan, Reaction, Route, Shadow,
    Step, Target, Test, Usage,
};

const MOST_STEPS: usize = 3;
const MOST_LAYERS: usize = 4;
const USE_CHOICES: usize = 8;
const LAYER_CHOICES: usize = 24;
const RELEASES: [u8; 6] = [9, 11, 17, 21, 25, 99];

/// Where a step stands.
#[derive(Clone, Copy)]
struct Place {
    home: Home,
    /// Whether it is directly in `main` or in a `Runnable`.
    is_top: bool,
    /// Whether it is under a condition that no analysis can decide.
    is_under_opaque_test: bool,
    /// Whether its class is being initialised.
    is_initialising: bool,
}

/// The use at the heart of a step.
#[derive(Clone, Copy)]
struct Subject {
    library: LibraryId,
    usage: Usage,
    is_absent: bool,
}

impl Plan {
    pub fn choose(u: &mut Unstructured<'_>) -> Result<Self> {
        let mut plan = Self::default();
        let mut whole = share(u, USE_CHOICES)?;
        plan.has_pom = whole.arbitrary()?;
        if one_in(&mut whole, 6)? {
            let catch_alls = [Caught::Throwable, Caught::Error, Caught::Exception];
            plan.catch_all = Some(*whole.choose(&catch_alls)?);
        }
        let main = Place {
            home: Home::Application,
            is_top: true,
            is_under_opaque_test: false,
            is_initialising: false,
        };
        for _ in 0..MOST_STEPS {
            let mut choices = share(u, USE_CHOICES + MOST_LAYERS * LAYER_CHOICES)?;
            if one_in(&mut choices, 2)? {
                let step = plan.new_step(&mut choices, main, MOST_LAYERS)?;
                plan.steps.push(step);
            }
        }
        if plan.steps.is_empty() {
            plan.steps = vec![plan.new_step(u, main, MOST_LAYERS)?];
        }
        Ok(plan)
    }

    /// A use of a new library, in up to `layers` layers.
    fn new_step(&mut self, u: &mut Unstructured<'_>, place: Place, layers: usize) -> Result<Step> {
        let subject = self.new_subject(&mut share(u, USE_CHOICES - 1)?, place)?;
        self.step(u, subject, place, layers)
    }

    fn new_subject(&mut self, u: &mut Unstructured<'_>, place: Place) -> Result<Subject> {
        let usage = any(u)?;
        let mut change = match u.int_in_range(0..=7)? {
            0 | 1 => Change::None,
            2 | 3 => Change::Absent,
            4 => any(u)?,
            _ => *u.choose(changes_that_break(usage))?,
        };
        // Under a condition of its own, a framework may well use a library that it does not need.
        if change == Change::Absent && place.is_under_opaque_test {
            change = Change::AllTypesRemoved;
        }
        // That gives a NullPointerException, which is no failure of linkage.
        if (usage, change) == (Usage::MethodByName, Change::StaticFlipped) {
            change = Change::MembersRemoved;
        }
        let shadow = match u.int_in_range(0..=15)? {
            14 if change != Change::Absent => Shadow::CompiledFirst,
            15 if change != Change::Absent => Shadow::DeployedFirst,
            _ => Shadow::None,
        };
        let id = LibraryId(self.libraries.len());
        self.libraries.push(Library {
            id,
            change,
            shadow,
            has_provider: usage == Usage::Service,
        });
        Ok(Subject {
            library: id,
            usage,
            is_absent: change == Change::Absent,
        })
    }

    fn step(
        &mut self,
        u: &mut Unstructured<'_>,
        subject: Subject,
        place: Place,
        layers: usize,
    ) -> Result<Step> {
        if layers == 0 {
            return Ok(Step::Use(subject.library, subject.usage));
        }
        let layer = &mut share(u, LAYER_CHOICES)?;
        let mut body =
            |plan: &mut Self, place| plan.step(u, subject, place, layers - 1).map(Box::new);
        let in_method = |is_top| Place { is_top, ..place };
        Ok(match layer.int_in_range(0..=23)? {
            0..=6 => *body(self, place)?,
            7..=12 => {
                let (route, place) = choose_route(layer, subject, place)?;
                Step::Via(route, place.home, body(self, place)?)
            }
            13..=15 => Step::Try(body(self, place)?, self.handler(layer, place)?),
            16 => {
                let helper = Place {
                    home: Home::Framework,
                    ..in_method(false)
                };
                Step::Callback(self.handler(layer, helper)?, body(self, in_method(true))?)
            }
            17 if layer.arbitrary()? => Step::MadeInTry(any(layer)?, body(self, in_method(true))?),
            17 => {
                let first = swallowed(layer, place)?;
                let second = [None, Some(swallowed(layer, place)?)][layer.choose_index(2)?];
                Step::Twice(first, second, body(self, in_method(false))?)
            }
            18 => Step::AfterLoading(subject.library, body(self, place)?),
            // A setting is no excuse for skew, nor for the application's own use of a library.
            19 if subject.is_absent && place.home == Home::Framework => {
                let setting = Condition {
                    test: Test::Setting,
                    keeper: any(layer)?,
                    is_negated: false,
                };
                let only_the_use = Step::Use(subject.library, subject.usage);
                Step::If(setting, Box::new(only_the_use), None)
            }
            19 => {
                let opaque = Condition {
                    test: Test::Opaque(any(layer)?),
                    keeper: any(layer)?,
                    is_negated: false,
                };
                let place = Place {
                    is_under_opaque_test: true,
                    ..place
                };
                Step::If(opaque, body(self, place)?, None)
            }
            _ => {
                let condition = choose_guard(layer, subject)?;
                let then = body(self, place)?;
                Step::If(condition, then, self.alternative(layer, place)?)
            }
        })
    }

    fn handler(&mut self, u: &mut Unstructured<'_>, place: Place) -> Result<Handler> {
        let reaction = if u.arbitrary()? {
            any(u)?
        } else {
            Reaction::Swallow
        };
        if !matches!(reaction, Reaction::Swallow | Reaction::Log) {
            return Ok(Handler {
                caught: any(u)?,
                reaction,
                fallback: None,
            });
        }
        Ok(Handler {
            caught: swallowed(u, place)?,
            reaction,
            fallback: self.alternative(u, place)?,
        })
    }

    fn alternative(&mut self, u: &mut Unstructured<'_>, place: Place) -> Result<Option<Box<Step>>> {
        if one_in(u, 3)? {
            Ok(Some(Box::new(self.new_step(u, place, 1)?)))
        } else {
            Ok(None)
        }
    }
}

fn choose_route(
    u: &mut Unstructured<'_>,
    subject: Subject,
    place: Place,
) -> Result<(Route, Place)> {
    use Route::*;
    let route = match any(u)? {
        // The thread would wait for the initialiser that waits for it.
        Thread if place.is_initialising => FutureTask,
        route => route,
    };
    let is_own_class = matches!(
        route,
        OwnMethod | Lambda | LambdaOfOwnInterface | LambdaCalledByJdk | Thread | FutureTask
    );
    // As in `new_subject`.
    let must_stay = is_own_class || subject.is_absent && place.is_under_opaque_test;
    let home = if !must_stay && u.arbitrary()? {
        Home::Framework
    } else {
        place.home
    };
    let is_top = matches!(
        route,
        Lambda
            | RunnableClass
            | Thread
            | FutureTask
            | InstanceByName
            | InstanceByNameInHelper
            | InstanceByLiteral
    );
    let place = Place {
        home,
        is_top,
        is_initialising: route == Initialiser || is_own_class && place.is_initialising,
        ..place
    };
    Ok((route, place))
}

fn choose_guard(u: &mut Unstructured<'_>, subject: Subject) -> Result<Condition> {
    let test = match u.int_in_range(0..=9)? {
        0..=4 => Test::Probe(any(u)?, Target::Library(subject.library)),
        5 => Test::Probe(any(u)?, Target::ClassOfJdk),
        6 => Test::Probe(any(u)?, Target::ClassOfNoJar),
        7 | 8 => Test::Release(any(u)?, *u.choose(&RELEASES)?),
        _ => Test::LegacyVersion,
    };
    Ok(Condition {
        test,
        keeper: any(u)?,
        is_negated: one_in(u, 4)?,
    })
}

/// What a handler that goes on may catch. At the top of a program or a task, a catch-all guards nothing by
/// definition, though the JVM survives it; [`Plan::catch_all`] stands for those.
fn swallowed(u: &mut Unstructured<'_>, place: Place) -> Result<Caught> {
    let caught: Caught = any(u)?;
    if place.is_top && caught.is_catch_all() {
        Ok(Caught::ReflectionOrLinkage)
    } else {
        Ok(caught)
    }
}

/// Changes that are likely to matter to a use. The JVM decides whether they do.
fn changes_that_break(usage: Usage) -> &'static [Change] {
    use Change::*;
    match usage {
        Usage::StaticCall
        | Usage::VirtualCall
        | Usage::Field
        | Usage::MethodReference
        | Usage::MethodByName => &[
            MembersRemoved,
            DescriptorsChanged,
            MembersPrivate,
            StaticFlipped,
            ClassBecameInterface,
            ClassRemoved,
        ],
        Usage::Upcast | Usage::InheritedMethodReference => &[SuperclassUnrelated, ClassRemoved],
        Usage::Subclass => &[ClassFinal, ClassBecameInterface, ConstructorRemoved],
        Usage::InstanceByName | Usage::Service => {
            &[ClassAbstract, ConstructorRemoved, ClassRemoved]
        }
        Usage::ListenerClass | Usage::ListenerLambda => {
            &[ListenerGrew, ListenerGrewUncalled, ListenerGrewDefault]
        }
        Usage::CatchType | Usage::UnusedProvider => &[AllTypesRemoved],
        Usage::ClassLiteral
        | Usage::InstanceOf
        | Usage::CastOfNull
        | Usage::ForName
        | Usage::ListedSignature
        | Usage::UnusedSignature => &[
            ClassRemoved,
            SuperclassRemoved,
            ClassNotPublic,
            ClassFileTooNew,
        ],
    }
}

fn share<'a>(u: &mut Unstructured<'a>, size: usize) -> Result<Unstructured<'a>> {
    u.bytes(size.min(u.len())).map(Unstructured::new)
}

fn any<T: VariantArray + Copy>(u: &mut Unstructured<'_>) -> Result<T> {
    u.choose(T::VARIANTS).copied()
}

/// False when the choices are zero.
fn one_in(u: &mut Unstructured<'_>, cases: u8) -> Result<bool> {
    Ok(u.int_in_range(1..=cases)? == cases)
}
