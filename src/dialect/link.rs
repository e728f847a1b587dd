//! How releases differ in loading and linking (JVMS 5).

differences! {
    /// Extending a final class or overriding a final method is a VerifyError, not an IncompatibleClassChangeError.
    final_violations_are_verify_errors: [8, 11];
    /// Linkage errors name classes and members tersely, without their modules and loaders.
    terse_linkage_messages: [8];
    /// The platform loader may define classes in `java.*`.
    platform_loader_defines_java_packages: [11, 17, 21, 25];
    /// Only the JDK's own loaders may extend a class of `jdk.internal.reflect`.
    guards_reflection_superclasses: [11, 17, 21];
    /// Subclasses of `MagicAccessorImpl`, which reflection generates, are spared access checks.
    has_magic_accessors: [8, 11, 17, 21];
    /// An interface method that a class inherits with no implementation binds the class's loader to the interface's.
    constrains_throwing_stubs: [8];
    /// The constants that the JVM adds to a pool for unimplemented interface methods reuse equal ones that are there.
    stubs_reuse_constants: [25];
    /// Of several overriding methods that break a loader constraint, any is reported, not the one inherited from furthest up.
    binds_overrides_method_by_method: [8, 11];
    /// When loaders are bound for an interface's methods, private ones count, in the interface and in the class.
    interface_tables_see_private_methods: [8];
    /// The message for a class that a sealed type does not permit says which condition failed.
    explains_sealing_failures: [25];
    /// A class whose nest host is missing or disowns it fails private access with that error. Later releases make it its own host.
    nest_host_failures_throw: [11];
    /// NoSuchFieldError names the class and the field's type.
    describes_missing_fields: [21, 25];
    /// `invokestatic` and `invokespecial` accept a `Methodref` for an interface's method, and the reverse.
    ignores_method_reference_tags: [8];
    /// `invokeinterface` may call a private interface method.
    invokes_private_interface_methods: [11, 17, 21, 25];
    /// The message for a special call to an interface that is no direct superinterface calls that an indirect one.
    blames_indirect_superinterfaces: [8, 11, 17, 21];
    /// Conflicting default methods give AbstractMethodError through `invokeinterface`, not IncompatibleClassChangeError.
    interface_calls_hide_default_conflicts: [11, 17, 21];
}
