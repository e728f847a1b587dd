//! What a generated deployment consists of. The first variant of each kind is the simplest.

use strum::VariantArray;

/// A program, and what has become of its libraries.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The body of `main`.
    pub(super) steps: Vec<Step>,
    /// A handler around all of `main`, which prints the failure.
    pub(super) catch_all: Option<Caught>,
    pub(super) libraries: Vec<Library>,
    /// Whether the framework has a POM, which calls every library optional.
    pub(super) has_pom: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// What the program was compiled against.
    Compiled,
    Deployed,
}

#[derive(Clone, Copy, Debug)]
pub struct Library {
    pub id: LibraryId,
    pub change: Change,
    pub shadow: Shadow,
    /// Whether it lists a provider of its own service.
    pub has_provider: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct LibraryId(pub usize);

/// How the deployed version differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Change {
    None,
    Absent,
    MembersRemoved,
    DescriptorsChanged,
    MembersPrivate,
    StaticFlipped,
    MembersMovedUp,
    ConstructorRemoved,
    ClassRemoved,
    AllTypesRemoved,
    SuperclassRemoved,
    SuperclassUnrelated,
    ClassNotPublic,
    ClassAbstract,
    ClassFinal,
    ClassBecameInterface,
    ClassFileTooNew,
    /// The listener has one more abstract method, which the library calls.
    ListenerGrew,
    ListenerGrewUncalled,
    ListenerGrewDefault,
}

/// Whether both versions are on the class path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    None,
    CompiledFirst,
    DeployedFirst,
}

/// The jar that code is in. The framework stands between the application and the libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Application,
    Framework,
}

#[derive(Clone, Debug)]
pub enum Step {
    Use(LibraryId, Usage),
    Via(Route, Home, Box<Step>),
    Try(Box<Step>, Handler),
    /// A lambda goes to a helper of the framework, which calls it under the handler.
    Callback(Handler, Box<Step>),
    /// A lambda is made under a handler, and called after it.
    MadeInTry(Caught, Box<Step>),
    /// One helper is called under a handler, and then under another or none.
    Twice(Caught, Option<Caught>, Box<Step>),
    If(Condition, Box<Step>, Option<Box<Step>>),
    /// `Class.forName` of the library's class comes first.
    AfterLoading(LibraryId, Box<Step>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Usage {
    StaticCall,
    VirtualCall,
    Field,
    ClassLiteral,
    InstanceOf,
    CastOfNull,
    /// Passes an object as its superclass, which the verifier checks.
    Upcast,
    CatchType,
    Subclass,
    ListenerClass,
    ListenerLambda,
    MethodReference,
    /// A reference to a method of the superclass, for receivers of the subclass.
    InheritedMethodReference,
    ForName,
    InstanceByName,
    MethodByName,
    /// Lists the methods of a class, one of which has a parameter from the library.
    ListedSignature,
    /// A public method of the class at hand has a parameter from the library, and is never called.
    UnusedSignature,
    Service,
    /// Offers a provider of the library's service, which nothing asks for.
    UnusedProvider,
}

/// How control gets to a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Route {
    OwnMethod,
    StaticMethod,
    VirtualMethod,
    InterfaceMethod,
    Constructor,
    Initialiser,
    Lambda,
    LambdaOfOwnInterface,
    LambdaCalledByJdk,
    RunnableClass,
    Thread,
    FutureTask,
    ProviderMethod,
    ProviderConstructor,
    InstanceByName,
    InstanceByNameInHelper,
    InstanceByLiteral,
    MethodByName,
    /// It is in a method that nothing calls.
    Never,
    /// It is in an implementation of an interface, of which only another is ever made.
    OtherImplementation,
}

#[derive(Clone, Debug)]
pub struct Handler {
    pub caught: Caught,
    pub reaction: Reaction,
    pub fallback: Option<Box<Step>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Caught {
    LinkageError,
    NoClassDefFoundError,
    NoSuchMethodError,
    IncompatibleClassChangeError,
    ClassNotFoundException,
    ReflectiveOperationException,
    ReflectionOrLinkage,
    ServiceConfigurationError,
    IllegalStateException,
    Exception,
    Error,
    Throwable,
}

impl Caught {
    pub fn is_catch_all(self) -> bool {
        matches!(self, Self::Exception | Self::Error | Self::Throwable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Reaction {
    Swallow,
    Log,
    Rethrow,
    /// Throws an IllegalStateException.
    Wrap,
    WrapInHelper,
    Exit,
    ExitInHelper,
    /// Completes a future with it, which is joined after the handler.
    Forward,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub test: Test,
    pub keeper: Keeper,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    Probe(Probe, Target),
    /// Whether the release of Java is at least this.
    Release(ReleaseSource, u8),
    /// Whether `java.version` starts with `1.`.
    LegacyVersion,
    /// A system property that is not set.
    Setting,
    /// It holds, for no reason that the code shows. Something else may be asked just before, and only printed.
    Opaque(Decoy),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Probe {
    ForName,
    ForNameUninitialised,
    LoadClass,
    ClassLiteral,
    Resource,
    /// An `isPresent(String)` that the whole program shares.
    SharedHelper,
    Method,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Library(LibraryId),
    ClassOfJdk,
    ClassOfNoJar,
}

#[derive(Clone, Copy, Debug, VariantArray)]
pub enum ReleaseSource {
    Runtime,
    Specification,
    ClassFormat,
}

#[derive(Clone, Copy, Debug, VariantArray)]
pub enum Decoy {
    None,
    Version,
    LookUp,
}

/// Where the answer of a test is kept until the branch.
#[derive(Clone, Copy, Debug, VariantArray)]
pub enum Keeper {
    Local,
    Method,
    StaticField,
    /// The constructor sets it, and a getter reads it.
    InstanceField,
}
