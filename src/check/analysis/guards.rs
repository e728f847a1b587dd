//! Handlers that make a linkage error harmless.

use std::ops::Range;

use super::errors::Errors;
use super::flow;
use crate::bytecode::flow::successors;
use crate::bytecode::instruction::Instruction;
use crate::classfile::{ClassFile, Code, Constant, Handler};
use crate::static_host::Class;

/// How many instructions of a catch-all to follow before taking it that the method goes on.
const LONGEST_RETHROW: usize = 200;

/// A stretch of a method in which some errors do no harm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guard {
    pub range: Range<usize>,
    pub errors: Errors,
}

/// The errors that do no harm at `offset`.
pub fn at(guards: &[Guard], offset: usize) -> Errors {
    guards
        .iter()
        .filter(|guard| guard.range.contains(&offset))
        .fold(Errors::NONE, |set, guard| set | guard.errors)
}

/// The guards that the handlers of a method amount to.
pub fn of_handlers(
    class: &Class,
    file: &ClassFile,
    method: usize,
    code: &Code,
) -> impl Iterator<Item = Guard> {
    file.handlers(code).filter_map(move |handler| {
        let catch_all = |errors| {
            let guards = !only_rethrows(file.slice(code.instructions), &handler)
                && !is_top_of_thread(class, file, method);
            if guards { errors } else { Errors::NONE }
        };
        let errors = match file
            .pool()
            .class_name(handler.catch_type)?
            .strip_prefix(b"java/lang/")?
        {
            b"Throwable" => catch_all(Errors::ALL),
            b"Error" => catch_all(Errors::LINKAGE),
            b"Exception" | b"RuntimeException" => catch_all(Errors::SECURITY),
            name => Errors::named(name),
        };
        (!errors.is_empty()).then(|| Guard {
            range: handler.start.into()..handler.end.into(),
            errors,
        })
    })
}

/// Whether every path from the handler ends in `athrow`, as that of a try-with-resources statement does.
fn only_rethrows(code: &[u8], handler: &Handler) -> bool {
    let mut found = vec![usize::from(handler.target)];
    let mut next = 0;
    while let Some(instruction) = found
        .get(next)
        .and_then(|&offset| Instruction::at(code, offset))
    {
        let tries_again = next > 0 && instruction.offset == usize::from(handler.start);
        if flow::is_return(instruction) || tries_again || found.len() > LONGEST_RETHROW {
            return false;
        }
        for offset in successors(instruction).take(LONGEST_RETHROW) {
            if !found.contains(&offset) {
                found.push(offset);
            }
        }
        next += 1;
    }
    true
}

/// Whether a catch-all in this method can only report that the program or a task has failed.
fn is_top_of_thread(class: &Class, file: &ClassFile, method: usize) -> bool {
    let member = class.methods().at(method);
    let implements = |name: &[u8]| {
        class
            .all_interfaces()
            .iter()
            .any(|interface| **interface.name() == *name)
    };
    match (member.name, member.descriptor) {
        (b"main", b"([Ljava/lang/String;)V" | b"()V") => true,
        (b"run", b"()V") if implements(RUNNABLE) => true,
        (b"call", [b'(', b')', ..]) if implements(CALLABLE) => true,
        (name, _) => task_bodies(file).any(|body| body == name),
    }
}

const RUNNABLE: &[u8] = b"java/lang/Runnable";
const CALLABLE: &[u8] = b"java/util/concurrent/Callable";

/// The names of the methods that a class's lambdas and method references make a Runnable or a Callable of.
fn task_bodies(file: &ClassFile) -> impl Iterator<Item = &[u8]> {
    let pool = file.pool();
    let indices = 1..if file.bootstrap_methods.is_empty() {
        0
    } else {
        pool.count()
    };
    indices.filter_map(move |index| {
        let Constant::InvokeDynamic {
            bootstrap,
            name_and_type,
        } = pool.get(index)?
        else {
            return None;
        };
        let made = crate::names::descriptor::return_type(pool.name_and_type(name_and_type)?.1);
        crate::names::descriptor::class_name(made)
            .filter(|made| matches!(*made, RUNNABLE | CALLABLE))?;
        let Constant::MethodHandle { reference, .. } =
            pool.get(file.bootstrap_method(bootstrap)?.1.nth(1)?)?
        else {
            return None;
        };
        pool.member(reference)
            .filter(|body| body.class == file.name())
            .map(|body| body.name)
    })
}
