//! Spring Boot's beans and conditions. The fixtures declare the few names of Spring's that `check` goes by;
//! `tests/applications` holds the same rules against Spring itself.

use crate::NONE;
use crate::project::Project;

const CONTEXT: &str = "org.springframework.context.annotation";
const BOOT: &str = "org.springframework.boot.autoconfigure";
const IMPORTS: &str =
    "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";

const MAIN: &str = "package app; @SpringBootApplication public class Main {
    public static void main(String[] args) { new org.springframework.boot.SpringApplication(); } }";

/// Compiles sources that may use Spring's annotations and the class `gone.Tool`, which is never deployed.
fn project(sources: &[&str]) -> Project {
    let annotation = |package: &str, declaration: &str| {
        format!(
            "package {package}; @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) {declaration}"
        )
    };
    let condition = format!("{BOOT}.condition");
    let mut all = vec![
        "package org.springframework.boot; public class SpringApplication {}".to_owned(),
        "package gone; public class Tool { public static void use() {} }".to_owned(),
        annotation(
            "org.springframework.stereotype",
            "public @interface Component {}",
        ),
        annotation(CONTEXT, "public @interface Bean {}"),
        annotation(CONTEXT, "public @interface ComponentScan {}"),
        annotation(CONTEXT, "public @interface Profile { String[] value(); }"),
        annotation(CONTEXT, "@Component public @interface Configuration {}"),
        annotation(BOOT, "public @interface EnableAutoConfiguration {}"),
        annotation(
            BOOT,
            "@Configuration @ComponentScan @EnableAutoConfiguration public @interface SpringBootApplication {}",
        ),
        annotation(
            &condition,
            "public @interface ConditionalOnClass { Class<?>[] value(); }",
        ),
        annotation(&condition, "public @interface ConditionalOnMissingBean {}"),
        annotation(
            &condition,
            "public @interface ConditionalOnProperty { String[] name(); }",
        ),
        MAIN.to_owned(),
    ];
    all.extend(sources.iter().map(|&it| it.to_owned()));
    let imports = format!(
        "; import org.springframework.stereotype.*; import {CONTEXT}.*; import {BOOT}.*; import {condition}.*;"
    );
    let all: Vec<String> = all.iter().map(|it| it.replacen(';', &imports, 1)).collect();
    Project::of(&all.iter().map(String::as_str).collect::<Vec<_>>())
}

fn errors(project: &Project, arguments: &str) -> Vec<String> {
    let findings = project.findings(&format!("check {arguments}"));
    let errors = findings.iter().filter_map(|it| it.strip_prefix("error "));
    errors
        .map(|it| it.replace(" NoClassDefFoundError", ""))
        .collect()
}

#[test]
fn a_scan_finds_components_in_any_jar_and_through_other_annotations() {
    let project = project(&[
        "package app; @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
         @Component public @interface Step {}",
        "package app.far; @app.Step public class Found { void work() { gone.Tool.use(); } }",
        "package app; @Component public class Listed { private void never(gone.Tool tool) {} }",
        "package app; public class Plain { void work() { gone.Tool.use(); } }",
        "package other; @Component public class Outside { void work() { gone.Tool.use(); } }",
    ]);
    project
        .rename("app/app/far", "far/app/far")
        .jar("far.jar", "", &["far", "other"]);
    assert_eq!(
        errors(&project, "-cp app:far.jar:org app.Main"),
        ["app.Listed", "app.far.Found.work"]
    );
}

#[test]
fn a_profile_or_a_property_decides_whether_a_component_counts() {
    let project = project(&[
        r#"package app; @Component @Profile("cloud") public class Cloud { void work() { gone.Tool.use(); } }"#,
        r#"package app; @Configuration public class Wiring {
            @Bean @ConditionalOnProperty(name = "shop.fast-lane") String fast() { gone.Tool.use(); return ""; } }"#,
    ]);
    assert_eq!(errors(&project, "-cp app:org app.Main"), NONE);
    assert_eq!(
        errors(
            &project,
            "-Dspring.profiles.active=cloud -cp app:org app.Main"
        ),
        ["app.Cloud.work"]
    );
    project.write("app/application.properties", "shop.fastLane=true");
    assert_eq!(
        errors(&project, "-cp app:org app.Main"),
        ["app.Wiring.fast"]
    );
}

#[test]
fn auto_configurations_follow_their_conditions() {
    let project = project(&[
        "package app; @Configuration public class Own { @Bean Runnable task() { return null; } }",
        "package auto; @Configuration @ConditionalOnClass(gone.Tool.class) public class Off {
            @Bean String tool() { gone.Tool.use(); return null; } }",
        "package auto; @Configuration @ConditionalOnClass(app.Main.class) public class On {
            @Bean @ConditionalOnMissingBean Runnable replaced() { gone.Tool.use(); return null; }
            @Bean @ConditionalOnMissingBean Thread wanted() { gone.Tool.use(); return null; } }",
    ]);
    project.write(
        &format!("auto/{IMPORTS}"),
        "auto.Off\n# a remark\nauto.On\n",
    );
    assert_eq!(
        errors(&project, "-cp app:auto:org app.Main"),
        ["auto.On.wanted"]
    );
    let excluded = "-Dspring.autoconfigure.exclude=auto.On -cp app:auto:org app.Main";
    assert_eq!(errors(&project, excluded), NONE);
}

#[test]
fn factories_may_name_a_member_class_as_source_code_does() {
    let project = project(&[
        "package org.springframework.boot; public class Maker { public static class Inner { public Inner() { gone.Tool.use(); } } }",
    ]);
    let line = "org.springframework.boot.SpringApplication=org.springframework.boot.Maker.Inner";
    project.write("app/META-INF/spring.factories", line);
    assert_eq!(
        errors(&project, "-cp app:org app.Main"),
        ["org.springframework.boot.Maker$Inner.<init>"]
    );
}

#[test]
fn an_application_needs_the_annotation_that_configures_it() {
    let project = project(&[]);
    project.rename("org/org/springframework/boot/autoconfigure", "lost");
    assert_eq!(
        errors(&project, "-cp app:org app.Main"),
        [format!(
            "{BOOT}.SpringBootApplication ClassNotFoundException"
        )]
    );
}

#[test]
fn a_well_known_bean_needs_its_auto_configuration() {
    let project = project(&[
        "package com.google.gson; public class Gson {}",
        "package app; @Component public class Printer { Printer(com.google.gson.Gson json) {} }",
        "package auto; @Configuration public class GsonAutoConfiguration { @Bean com.google.gson.Gson gson() { return null; } }",
    ]);
    project.write(&format!("auto/{IMPORTS}"), "auto.GsonAutoConfiguration");
    assert_eq!(errors(&project, "-cp app:auto:com:org app.Main"), NONE);
    assert_eq!(
        errors(&project, "-cp app:com:org app.Main"),
        ["app.Printer framework-lacks"]
    );
}
