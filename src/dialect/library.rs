//! How releases differ in the class library and its loaders.

differences! {
    /// The class library is divided into modules, in `lib/modules`, with a platform loader. Otherwise it is
    /// `rt.jar` and its neighbours, with an extension loader over `lib/ext`.
    has_modules: [11, 17, 21, 25];
    /// Code on the class path may use the JDK's internal packages that JDK 8 had, unless `--illegal-access=deny`.
    permits_illegal_access: [11];
    /// `ServiceLoader` wraps the failure to link a provider in a ServiceConfigurationError.
    service_loader_wraps_linkage_errors: [8, 11, 17, 21];
    /// The launcher accepts a `main` method that is not static, or that has no parameters.
    launches_instance_main_methods: [25];
    /// With `--enable-preview`, the launcher accepts such methods by an earlier rule.
    previews_instance_main_methods: [21];
    /// `Class.getMethod` lists no interface's methods once a superclass has the method.
    reflection_stops_at_first_method: [8];
    /// The launcher takes options from `JDK_JAVA_OPTIONS`.
    reads_launcher_options_variable: [11, 17, 21, 25];
    /// An agent's `premain` has to be public, and cannot be inherited.
    agents_declare_public_methods: [17, 21, 25];
    /// `allow` and `disallow` are no class names to `-Djava.security.manager`.
    knows_security_manager_keywords: [8, 17, 21, 25];
    /// The JVM does not start with `-Djava.security.manager`, unless that is `disallow`.
    refuses_security_managers: [25];
    /// A linkage error in resolving an `invokedynamic` call site is wrapped in a BootstrapMethodError.
    wraps_errors_of_call_sites: [8];
    /// A jar whose manifest says `Multi-Release: true` serves classes from `META-INF/versions`.
    reads_multi_release_jars: [11, 17, 21, 25];
    /// A multi-release jar's `META-INF/versions/8` counts too.
    reads_version_8_of_jars: [17, 21, 25];
    /// A jar's `META-INF/INDEX.LIST` takes the place of its manifest's `Class-Path`.
    follows_jar_index: [8, 11, 17];
    /// A jar is refused whole if the name of any entry is not UTF-8.
    refuses_malformed_entry_names: [11, 17, 21, 25];
}
