//! Guice, Sisu and Micronaut. The fixtures declare the few names that `check` goes by; `tests/applications` holds
//! the same rules against the frameworks themselves. `gone.Tool` is never deployed.

use crate::project::Project;
use crate::{KEPT, NONE, main_class};

const TOOL: &str = "package gone; public class Tool { public static void use() {} }";

#[test]
fn guice_makes_what_is_asked_for_and_what_that_depends_on() {
    let project = Project::of(&[
        TOOL,
        "package com.google.inject; public class Guice { public static Injector createInjector(Module module) { return new Injector(); } }",
        "package com.google.inject; public class Injector { public void getInstance(Class<?> type) {} }",
        "package com.google.inject; public interface Module {}",
        &format!("package com.google.inject; {KEPT} public @interface Inject {{}}"),
        &format!("package com.google.inject; {KEPT} public @interface Provides {{}}"),
        &main_class(
            "Main",
            "com.google.inject.Guice.createInjector(new Wiring()).getInstance(Shop.class);",
        ),
        "package app; public class Wiring implements com.google.inject.Module {
            @com.google.inject.Provides String name() { gone.Tool.use(); return null; } }",
        "package app; public class Shop { @com.google.inject.Inject Shop(java.util.function.Supplier<Till> till) {} }",
        "package app; public class Till { private gone.Tool never; }",
        "package app; public class Unasked { @com.google.inject.Inject Unasked() { gone.Tool.use(); } }",
    ]);
    assert_eq!(
        project.errors("-cp app:com app.Main"),
        [
            "app.Till NoClassDefFoundError",
            "app.Wiring.name NoClassDefFoundError"
        ]
    );
}

#[test]
fn sisu_makes_the_listed_components_of_a_type_that_is_used() {
    let project = Project::of(&[
        TOOL,
        "package org.eclipse.sisu.space; public class SpaceModule {}",
        &main_class(
            "Main",
            "new org.eclipse.sisu.space.SpaceModule(); System.out.println(Step.class);",
        ),
        "package app; public interface Step {}",
        "package app; public interface Unused {}",
        "package app; public class First implements Step { public First() { gone.Tool.use(); } }",
        "package app; public class Second implements Unused { public Second() { gone.Tool.use(); } }",
    ]);
    assert_eq!(project.errors("-cp app:org app.Main"), NONE);
    project.write(
        "app/META-INF/sisu/javax.inject.Named",
        "app.First\napp.Second\napp.Absent\n",
    );
    assert_eq!(
        project.errors("-cp app:org app.Main"),
        ["app.First.<init> NoClassDefFoundError"]
    );
}

#[test]
fn micronaut_makes_the_beans_that_are_needed_and_allowed() {
    let requires = "@io.micronaut.context.annotation.Requires";
    let definition = |package: &str, bean: &str, arguments: &str| {
        format!(
            "package {package}; public class ${bean}$Definition extends io.micronaut.context.Definition<{bean}> {{
                Object instantiate() {{ return new {bean}({arguments}); }} }}"
        )
    };
    let project = Project::of(&[
        TOOL,
        "package io.micronaut.context; public class ApplicationContext {}",
        "package io.micronaut.context; public class Definition<T> {}",
        &format!(
            "package io.micronaut.context.annotation; {KEPT} public @interface Requires {{
                Class<?>[] classes() default {{}}; String property() default \"\"; }}"
        ),
        &main_class("Main", "new io.micronaut.context.ApplicationContext();"),
        "package app; public class Shop { Shop(api.Store store) {} }",
        "package api; public interface Store {}",
        &format!(
            "package lib; {requires}(property = \"disk\") public class Disk implements api.Store {{ Disk() {{ gone.Tool.use(); }} }}"
        ),
        &format!(
            "package lib; {requires}(classes = gone.Tool.class) public class Cloud implements api.Store {{ Cloud() {{ gone.Tool.use(); }} }}"
        ),
        "package lib; public class Idle { Idle() { gone.Tool.use(); } }",
        &definition("app", "Shop", "null"),
        &definition("lib", "Disk", ""),
        &definition("lib", "Cloud", ""),
        &definition("lib", "Idle", ""),
    ]);
    for (package, bean) in [
        ("app", "Shop"),
        ("lib", "Disk"),
        ("lib", "Cloud"),
        ("lib", "Idle"),
    ] {
        let index = "META-INF/micronaut/io.micronaut.inject.BeanDefinitionReference";
        project.write(
            &format!("{package}/{index}/{package}.${bean}$Definition"),
            "",
        );
    }
    assert_eq!(project.errors("-cp app:api:io:lib app.Main"), NONE);
    assert_eq!(
        project.errors("-Ddisk.size=1 -cp app:api:io:lib app.Main"),
        ["lib.Disk.<init> NoClassDefFoundError"]
    );
    assert_eq!(
        project.errors("-cp app:api:io app.Main"),
        ["app.Shop framework-lacks"]
    );
}
