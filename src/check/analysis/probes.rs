//! Code that runs only if a test says that a class or a member exists.
//!
//! A probe is an instruction that puts such a question. Its answer is followed through locals, fields and methods
//! that return it, up to the branches that it decides. What lies on only one side of such a branch is guarded.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::errors::Errors;
use super::guards::{self, Guard};
use super::reflection::{self, LookupKind};
use super::resolver::could_hold_answer;
use super::summary::{EdgeKind, Fate, Summary};
use super::{Program, all_loaders, flow, scan};
use crate::bytecode::instruction::{Instruction, instructions};
use crate::bytecode::op;
use crate::classfile::{ClassFile, Code, Handler, MemberRef};
use crate::link::{self, Call};
use crate::names::{Name, descriptor};
use crate::static_host::StaticHost;

/// How many times an answer is followed into another class or method.
const ROUNDS: usize = 4;
/// The longest method that is taken to hand on an answer which it did not get from a probe of its own.
const LONGEST_GETTER: usize = 48;
/// How many branches of one method are worked out, since each costs a walk of the method.
const MOST_GATES: usize = 64;

/// The fields and methods that hold or give an answer, by class and name, with the errors that it rules out.
type Answers = HashMap<(Name, Name), Errors>;

/// The errors that the answer of a method of the JDK can rule out.
pub fn by_call(callee: MemberRef<'_>) -> Option<Errors> {
    match (callee.class, callee.name) {
        (
            b"java/lang/Class",
            b"getMethod" | b"getDeclaredMethod" | b"getField" | b"getDeclaredField",
        )
        | (b"java/lang/invoke/MethodHandles$Lookup", b"findVirtual" | b"findStatic") => {
            Some(Errors::MISSING_MEMBER)
        }
        (b"java/lang/Runtime$Version", b"feature" | b"major")
        | (b"java/lang/ModuleLayer", b"findModule") => Some(Errors::ALL),
        _ => None,
    }
}

pub fn names_java_version(text: &[u8]) -> bool {
    matches!(
        text,
        b"java.version" | b"java.specification.version" | b"java.class.version"
    )
}

/// Whether a guard is for a linkage error in particular, which shows that its author was testing for one.
pub fn expects_linkage_error(guard: &Guard) -> bool {
    guard.errors.meets(Errors::LINKAGE) && guard.errors != Errors::ALL
}

/// Adds to the summaries the guards that probes amount to.
pub fn apply(program: &mut Program<'_>) {
    let mut answers = Answers::new();
    let mut suspects = program.summaries_where(|summary| summary.may_probe);
    for round in 1..=ROUNDS {
        let study =
            |&unit: &usize| study_class(program.host, program.outcomes[unit].summary()?, &answers);
        let studies: Vec<_> = suspects.par_iter().map(study).collect();
        let mut fresh = Answers::new();
        for (unit, (guarded, found)) in suspects
            .into_iter()
            .zip(studies)
            .filter_map(|(unit, it)| Some((unit, it?)))
        {
            if let Some(summary) = guarded {
                program.outcomes[unit] = Fate::Linked(Box::new(summary));
            }
            fresh.extend(
                found
                    .into_iter()
                    .filter(|(member, _)| !answers.contains_key(member)),
            );
        }
        suspects = if round < ROUNDS {
            users_of(program, &fresh)
        } else {
            Vec::new()
        };
        answers.extend(fresh);
    }
}

/// The units with code that reads or calls one of `answers`.
fn users_of(program: &Program<'_>, answers: &Answers) -> Vec<usize> {
    if answers.is_empty() {
        return Vec::new();
    }
    // By class number, and small enough to stay in the cache: most edges are ruled out by it.
    let mut is_holder = vec![false; program.classes.len()];
    let mut members = HashSet::new();
    for (class, name) in answers.keys() {
        for holder in all_loaders(program.deployment).filter_map(|loader| loader.loaded(class)) {
            let number = holder.data.number;
            is_holder
                .get_mut(number as usize)
                .into_iter()
                .for_each(|flag| *flag = true);
            members.extend(
                holder
                    .fields()
                    .named(name)
                    .map(|(index, _)| (number, false, index as u16)),
            );
            members.extend(
                holder
                    .methods()
                    .named(name)
                    .map(|(index, _)| (number, true, index as u16)),
            );
        }
    }
    program.summaries_where(|summary| {
        let mut edges = summary
            .edges
            .iter()
            .filter(|edge| is_holder.get(edge.class as usize) == Some(&true));
        edges.any(|edge| match edge.kind {
            EdgeKind::GetStatic | EdgeKind::GetField => {
                members.contains(&(edge.class, false, edge.member))
            }
            EdgeKind::CallStatic | EdgeKind::Call | EdgeKind::Dispatch(_) => {
                members.contains(&(edge.class, true, edge.member))
            }
            _ => false,
        })
    })
}

/// The class's summary with its gates, if it has any, and the answers that it keeps or gives.
fn study_class(
    host: &StaticHost,
    summary: &Summary,
    known: &Answers,
) -> Option<(Option<Summary>, Answers)> {
    let file = host.file_of(&summary.class)?;
    let mut found = Answers::new();
    let mut gates = Vec::new();
    for (index, method) in file.methods.iter().enumerate() {
        let study = method
            .code
            .map(|code| Study::new(host, summary, &file, index, code, known));
        gates.push(
            study
                .map(|study| study.conclude(&mut found))
                .unwrap_or_default(),
        );
    }
    let has_gates = gates.iter().any(|guards| !guards.is_empty());
    Some((
        has_gates.then(|| {
            scan::summarise(host, &summary.class, &file, |method| {
                Some(gates[method].clone())
            })
        }),
        found,
    ))
}

/// One method's probes.
struct Study<'a> {
    file: &'a ClassFile,
    method: usize,
    code: &'a [u8],
    handlers: Vec<Handler>,
    /// The instructions that leave an answer on the stack, by offset.
    answering: HashMap<usize, Errors>,
    /// The probes that throw on this deployment.
    throwing: Vec<usize>,
    /// The `try` and `catch` blocks around probes, in which whatever is stored is an answer.
    attempts: Vec<Guard>,
    has_own_probe: bool,
}

impl<'a> Study<'a> {
    fn new(
        host: &StaticHost,
        summary: &Summary,
        file: &'a ClassFile,
        method: usize,
        code: Code,
        known: &Answers,
    ) -> Self {
        let (handlers, bytes) = (
            file.handlers(&code).collect(),
            file.slice(code.instructions),
        );
        let (answering, throwing, attempts) = Default::default();
        let mut study = Self {
            file,
            method,
            code: bytes,
            handlers,
            answering,
            throwing,
            attempts,
            has_own_probe: false,
        };
        for instruction in instructions(bytes) {
            match instruction.opcode {
                op::LDC | op::LDC_W => study.constant(host, summary, instruction),
                op::GETSTATIC | op::GETFIELD | op::INVOKEVIRTUAL..=op::INVOKEINTERFACE
                    if let Some(member) = file.pool().member(instruction.pool_index()) =>
                {
                    if let Some(errors) = by_call(member) {
                        study.probe(instruction.offset, errors);
                    } else if could_be_answer(member)
                        && let Some(&errors) =
                            known.get(&(Name::from(member.class), Name::from(member.name)))
                    {
                        study.answering.insert(instruction.offset, errors);
                    }
                }
                _ => {}
            }
        }
        for (_, failure) in summary.references_of(method) {
            if failure
                .guards
                .meets(Errors::of(crate::fault::Rule::error_class(
                    &failure.thrown,
                    link::Host::dialect(host),
                )))
            {
                study.attempt_around(failure.offset.into(), Errors::ALL);
            }
        }
        for guard in
            guards::of_handlers(&summary.class, file, method, &code).filter(expects_linkage_error)
        {
            study.attempt_around(guard.range.start, guard.errors);
        }
        study
    }

    fn constant(&mut self, host: &StaticHost, summary: &Summary, instruction: Instruction<'_>) {
        if reflection::string_of(self.file, instruction).is_some_and(names_java_version) {
            self.probe(instruction.offset, Errors::ALL);
        } else if let Some(lookup) = reflection::lookup(self.file, self.code, instruction)
            && !matches!(
                link::find(host, summary.class.loader(), &lookup.class),
                Ok(Some(_))
            )
        {
            self.probe(lookup.call, Errors::ALL);
            let returns_null = Instruction::at(self.code, lookup.call)
                .and_then(|call| self.file.pool().member(call.pool_index()));
            let returns_null = returns_null
                .is_some_and(|callee| callee.descriptor.starts_with(b"(Ljava/lang/Module;"));
            self.throwing
                .extend((lookup.kind != LookupKind::Asks && !returns_null).then_some(lookup.call));
        }
    }

    fn probe(&mut self, offset: usize, errors: Errors) {
        self.answering.insert(offset, errors);
        self.has_own_probe = true;
        self.attempt_around(offset, errors);
    }

    fn attempt_around(&mut self, offset: usize, errors: Errors) {
        for handler in self
            .handlers
            .iter()
            .filter(|it| flow::covers(it, offset) && it.catch_type != 0)
            .take(MOST_GATES)
        {
            // javac jumps from the end of a `try` block over its `catch` blocks.
            let jump =
                Instruction::at(self.code, handler.end.into()).filter(|it| it.opcode == op::GOTO);
            let end = jump.map_or(self.code.len(), |jump| {
                (jump.target() as usize).max(handler.target.into())
            });
            self.attempts.push(Guard {
                range: handler.start.into()..end,
                errors,
            });
            self.has_own_probe = true;
        }
    }

    /// Follows the answers through the method. It adds those that leave it to `found`, and gives the guards.
    fn conclude(self, found: &mut Answers) -> Vec<Guard> {
        if self.answering.is_empty() && self.attempts.is_empty() {
            return Vec::new();
        }
        let mut guards = Vec::new();
        let mut locals: HashMap<u16, Errors> = HashMap::new();
        let (mut on_stack, mut ruled_out, mut gates) = (Errors::NONE, Errors::NONE, 0);
        for instruction in instructions(self.code) {
            let stored = on_stack | guards::at(&self.attempts, instruction.offset);
            let given = self
                .answering
                .get(&instruction.offset)
                .copied()
                .unwrap_or_default();
            ruled_out |= stored | given;
            on_stack = match instruction.opcode {
                op::ILOAD..=op::ALOAD_3 => {
                    on_stack
                        | locals
                            .get(&instruction.local())
                            .copied()
                            .unwrap_or_default()
                }
                op::ISTORE..=op::ASTORE_3 => {
                    locals.insert(instruction.local(), stored);
                    Errors::NONE
                }
                op::PUTSTATIC | op::PUTFIELD => {
                    let field = self
                        .file
                        .pool()
                        .member(instruction.pool_index())
                        .filter(|&it| could_be_answer(it));
                    let stored = stored | guards::at(&guards, instruction.offset.saturating_sub(1));
                    found.extend(
                        field
                            .filter(|_| !stored.is_empty())
                            .map(|it| ((it.class.into(), it.name.into()), stored)),
                    );
                    Errors::NONE
                }
                _ if flow::is_conditional(instruction) => {
                    if !on_stack.is_empty() && gates < MOST_GATES {
                        gates += 1;
                        guards.extend(self.one_sided(instruction, on_stack));
                    }
                    Errors::NONE
                }
                op::POP | op::GOTO | op::IRETURN..=op::RETURN | op::ATHROW => Errors::NONE,
                _ if Call::of_opcode(instruction.opcode).is_some()
                    && self.returns_nothing(instruction) =>
                {
                    Errors::NONE
                }
                _ => on_stack | given,
            };
        }
        if !self.throwing.is_empty() {
            let is_live = flow::reachable(self.code, &self.handlers, 0, |offset| {
                !self.throwing.contains(&offset)
            });
            guards.extend(self.stretches(|offset| !is_live[offset], Errors::ALL));
        }
        let method = self.file.methods[self.method];
        let result = descriptor::return_type(self.file.utf8(method.descriptor));
        if is_answer_type(result) && (self.has_own_probe || self.code.len() <= LONGEST_GETTER) {
            found.insert(
                (self.file.name().into(), self.file.utf8(method.name).into()),
                ruled_out,
            );
        }
        guards
    }

    fn returns_nothing(&self, call: Instruction<'_>) -> bool {
        self.file
            .pool()
            .member(call.pool_index())
            .is_some_and(|callee| callee.descriptor.ends_with(b")V"))
    }

    /// The code that only one of a branch's two ways leads to. We cannot tell which way means that all is there.
    fn one_sided(&self, branch: Instruction<'_>, errors: Errors) -> Vec<Guard> {
        let [one, other] = [branch.end(), branch.target() as usize].map(|start| {
            flow::reachable(self.code, &self.handlers, start, |offset| {
                offset != branch.offset
            })
        });
        self.stretches(|offset| one[offset] != other[offset], errors)
    }

    fn stretches(&self, is_guarded: impl Fn(usize) -> bool, errors: Errors) -> Vec<Guard> {
        let mut guards: Vec<Guard> = Vec::new();
        for instruction in
            instructions(self.code).filter(|instruction| is_guarded(instruction.offset))
        {
            match guards.last_mut() {
                Some(guard) if guard.range.end == instruction.offset => {
                    guard.range.end = instruction.end()
                }
                _ => guards.push(Guard {
                    range: instruction.offset..instruction.end(),
                    errors,
                }),
            }
        }
        guards
    }
}

/// Whether a field's or a method's type is one that answers have.
fn could_be_answer(member: MemberRef<'_>) -> bool {
    let is_method = member.descriptor.starts_with(b"(");
    is_answer_type(if is_method {
        descriptor::return_type(member.descriptor)
    } else {
        member.descriptor
    })
}

/// An `int` may be the version of Java.
fn is_answer_type(field_type: &[u8]) -> bool {
    could_hold_answer(field_type) || field_type == b"I"
}
