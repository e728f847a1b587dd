//! No option that names an output replaces a file of another kind.

use crate::project::Project;

const PROGRAM: &str = "version 52, class public A
    method public static main ([Ljava/lang/String;)V stack 0 locals 1 { return }";

fn project() -> Project {
    let project = Project::new();
    project
        .assemble("classes", PROGRAM)
        .assemble("classes", "version 52, class B");
    project.write("A.txt", PROGRAM);
    project
}

#[test]
fn a_file_of_another_kind_stays() {
    let project = project();
    project
        .write("A.java", "class A {}")
        .write("list.json", "[\n{\"name\": \"mine\"}]");
    for command in [
        "run --trace-file FILE -cp classes A",
        "run --journal FILE -cp classes A",
        "check -cp classes A --write-baseline FILE",
        "show A.txt --assemble FILE",
    ] {
        for file in ["A.java", "A.txt", "list.json", "classes/B.class"] {
            let before = project.read(file);
            project.refuses(&command.replace("FILE", file), &[file, "it exists"]);
            assert_eq!(project.read(file), before, "{command}");
        }
    }
}

#[test]
fn an_earlier_output_is_replaced() {
    let project = project();
    for command in [
        "run --trace-file trace.json -cp classes A",
        "check -cp classes A --write-baseline known.toml",
        "show A.txt --assemble classes/A.class",
    ] {
        for _ in 0..2 {
            let ran = project.classproof(command);
            assert_eq!(ran.status, 0, "{command}: {}", ran.stderr);
        }
    }
}

#[test]
fn a_shard_replaces_only_a_summary() {
    let project = project();
    let (command, summary) = (
        "fuzz --seed 1 --cases 2 --shard 1/1 --out out",
        "out/summary-1-1-of-1.json",
    );
    for _ in 0..2 {
        assert_eq!(project.classproof(command).status, 0);
    }
    project.write(summary, "my notes");
    project.refuses(command, &[summary, "it exists"]);
    assert_eq!(project.read(summary), b"my notes");
}

#[test]
fn a_case_runs_its_code_only_when_asked_to() {
    let project = project();
    let case = "version 52, class public A
        method public static run ()Ljava/lang/String; stack 1 locals 0 { ldc \"done\", areturn }\n== run app A";
    project.write("case.txt", case);
    project.refuses("diff case case.txt", &["--run"]);
    let ran = project.classproof("diff case --run case.txt");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
}
