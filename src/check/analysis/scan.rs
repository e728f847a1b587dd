//! Summarising a linked class: every reference that its instructions use, and every method that it must answer.

use std::ops::Range;

use hashbrown::HashSet;

use super::lambdas::Lambda;
use super::resolver::{Resolver, Unresolved};
use super::summary::{BadReference, BadSelection, Edge, LambdaGap, Summary, Use, names_constant};
use crate::bytecode::instruction::Instruction;
use crate::bytecode::{mark_starts, op};
use crate::classfile::{ClassFile, Constant, counted_rows};
use crate::link::{self, Call};
use crate::names::{Access, descriptor};
use crate::static_host::{Class, StaticHost};

/// Which part of a class is summarised.
#[derive(Clone, Copy)]
pub enum Scope<'s> {
    Whole,
    /// The methods with these indices, loading no class that the JVM would not.
    Methods(&'s dyn Fn(usize) -> bool),
}

pub fn summarise(host: &StaticHost, class: &Class, file: &ClassFile, scope: Scope<'_>) -> Summary {
    let mut scanner = Scanner {
        host,
        class,
        file,
        resolver: Resolver::new(host, class, file),
        follows_names: matches!(scope, Scope::Whole),
        constants: vec![Resolved::default(); file.pool().count().into()],
        failures: Vec::new(),
        edges: Vec::new(),
        references: Vec::new(),
        unfit_lambdas: Vec::new(),
        lambda_gaps: Vec::new(),
        sets_properties: false,
    };
    let (mut marks, mut offsets, mut catchers) = (Vec::new(), Vec::new(), Vec::new());
    let mut starts = Vec::with_capacity(file.methods.len() + 1);
    for (index, method) in file.methods.iter().enumerate() {
        starts.push(scanner.edges.len() as u32);
        let is_left_out = matches!(scope, Scope::Methods(is_chosen) if !is_chosen(index));
        let Some(code) = method.code.filter(|_| !is_left_out) else {
            continue;
        };
        for instruction in constant_users(file.slice(code.instructions), &mut marks, &mut offsets) {
            let (opcode, constant) = (instruction.opcode, instruction.pool_index());
            scanner.add(
                index,
                Use {
                    opcode,
                    constant,
                    offset: instruction.offset as u16,
                },
            );
        }
        for handler in file.handlers(&code).filter(|it| it.catch_type != 0) {
            scanner.add(
                index,
                Use {
                    opcode: Use::CATCH,
                    constant: handler.catch_type,
                    offset: handler.target,
                },
            );
            catchers.push(index as u16);
        }
    }
    starts.push(scanner.edges.len() as u32);
    catchers.dedup();
    Summary {
        class: class.clone(),
        references: scanner.references,
        selections: bad_selections(host, class),
        unfit_lambdas: scanner.unfit_lambdas,
        lambda_gaps: scanner.lambda_gaps,
        edges: scanner.edges[..].into(),
        starts: starts.into(),
        catchers: catchers.into(),
        missing_names: scanner.resolver.missing_names,
        may_omit_methods: may_omit_methods(file),
        sets_properties: scanner.sets_properties,
        is_enclosed: is_enclosed(file),
    }
}

/// The instructions that name a constant, picked out without a branch on each of the others.
fn constant_users<'a>(
    code: &'a [u8],
    marks: &mut Vec<u8>,
    offsets: &mut Vec<u16>,
) -> impl Iterator<Item = Instruction<'a>> {
    static NAMES_CONSTANT: [u8; 256] = {
        let (mut table, mut opcode) = ([0; 256], 0);
        while opcode < table.len() {
            table[opcode] = names_constant(opcode as u8) as u8;
            opcode += 1;
        }
        table
    };
    if marks.len() < code.len() || offsets.len() < code.len() {
        marks.resize(code.len(), 0);
        offsets.resize(code.len(), 0);
    }
    // Code that was spared verification may be malformed from some point on.
    let marked = mark_starts(code, marks, |offset| {
        Some(Instruction::at(code, offset)?.bytes.len())
    });
    let (sound, mut count) = (&code[..marked.err().unwrap_or(code.len())], 0);
    for (offset, (&byte, &starts)) in sound.iter().zip(marks.iter()).enumerate() {
        offsets[count] = offset as u16;
        count += usize::from(starts & NAMES_CONSTANT[usize::from(byte)]);
    }
    offsets[..count]
        .iter()
        .filter_map(|&offset| Instruction::at(code, offset.into()))
}

struct Scanner<'a> {
    host: &'a StaticHost,
    class: &'a Class,
    file: &'a ClassFile,
    resolver: Resolver<'a>,
    follows_names: bool,
    /// By pool index.
    constants: Vec<Resolved>,
    failures: Vec<Unresolved>,
    edges: Vec<Edge>,
    references: Vec<BadReference>,
    unfit_lambdas: Vec<(u16, String)>,
    lambda_gaps: Vec<LambdaGap>,
    sets_properties: bool,
}

/// The latest use of a constant, and what came of it.
#[derive(Clone, Default)]
struct Resolved {
    opcode: Option<u8>,
    method: u16,
    /// The opcodes that this method has used it with, modulo 32. No two that fit one constant are alike in that.
    seen: u32,
    /// Among the resolver's.
    targets: Range<u32>,
    /// Among the scanner's.
    failure: Option<u32>,
}

impl Scanner<'_> {
    fn add(&mut self, method: usize, used: Use) {
        let (opcode, index) = (used.opcode, usize::from(used.constant));
        let Some(latest) = self.constants.get_mut(index) else {
            return;
        };
        if usize::from(latest.method) != method {
            (latest.method, latest.seen) = (method as u16, 0);
        }
        if opcode != Use::CATCH {
            let bit = 1 << (opcode % 32);
            if latest.seen & bit != 0 {
                return;
            }
            latest.seen |= bit;
        }
        // Whether a final field may be written depends on the method.
        if latest.opcode != Some(opcode) || matches!(opcode, op::PUTFIELD | op::PUTSTATIC) {
            let first = self.resolver.targets.len() as u32;
            let failure = self.resolve(method, used).err().map(|failure| {
                self.failures.push(failure);
                self.failures.len() as u32 - 1
            });
            let latest = &mut self.constants[index];
            (latest.opcode, latest.failure) = (Some(opcode), failure);
            latest.targets = first..self.resolver.targets.len() as u32;
        }
        let Resolved {
            targets, failure, ..
        } = &self.constants[index];
        if let Some(failure) = *failure {
            let Unresolved {
                thrown,
                broken_class,
            } = self.failures[failure as usize].clone();
            return self.references.push(BadReference {
                method,
                offset: used.offset,
                opcode: Some(opcode).filter(|&it| it != Use::CATCH),
                pool_index: used.constant,
                thrown,
                broken_class,
            });
        }
        let targets = &self.resolver.targets[targets.start as usize..targets.end as usize];
        self.edges
            .extend(targets.iter().map(|&target| Edge { used, ..target }));
    }

    fn resolve(&mut self, method: usize, used: Use) -> Result<(), Unresolved> {
        let file = self.file;
        match (used.opcode, file.pool().get(used.constant)) {
            (op::LDC | op::LDC_W, Some(Constant::String { text })) if self.follows_names => {
                self.resolver.string(file.utf8(text));
                return Ok(());
            }
            (
                op::LDC | op::LDC_W,
                Some(Constant::String { .. } | Constant::Integer(_) | Constant::Float(_)),
            ) => return Ok(()),
            (op::INVOKESTATIC, _) => {
                let callee = file.pool().member(used.constant);
                self.sets_properties |= callee
                    .is_some_and(|it| it.name == b"setProperty" && it.class == b"java/lang/System");
            }
            _ => {}
        }
        self.resolver.resolve(
            used.opcode,
            used.constant,
            file.utf8(file.methods[method].name),
        )?;
        if used.opcode == op::INVOKEDYNAMIC
            && let Some(lambda) = Lambda::at(file, used.constant)
        {
            self.lambda(method, used, &lambda);
        }
        Ok(())
    }

    fn lambda(&mut self, method: usize, used: Use, lambda: &Lambda<'_>) {
        if let Some(message) = lambda.misfit(self.host, self.class) {
            self.resolver.ask();
            return self.unfit_lambdas.push((used.constant, message));
        }
        let name = descriptor::class_name(descriptor::return_type(lambda.site_type));
        if let Some(Ok(interface)) =
            name.map(|name| link::resolve_class(self.host, self.class, name))
        {
            self.lambda_gaps
                .extend(lambda.gaps(&interface).into_iter().map(|member| LambdaGap {
                    method,
                    used,
                    interface: interface.clone(),
                    name: member.name.into(),
                    descriptor: member.descriptor.into(),
                }));
        }
    }
}

/// The calls that would fail on an instance of `class` (JVMS 5.4.6).
fn bad_selections(host: &StaticHost, class: &Class) -> Vec<BadSelection> {
    let mut bad: Vec<BadSelection> = Vec::new();
    if class.access().is_abstract() || class.is_interface() {
        return bad;
    }
    let mut seen = HashSet::new();
    let superclasses = class
        .ancestry()
        .filter(|holder| holder.superclass().is_some());
    for holder in superclasses.chain(class.all_interfaces()) {
        let call = if holder.is_interface() {
            Call::Interface
        } else {
            Call::Virtual
        };
        for method in (0..holder.methods().len()).map(|index| holder.method_at(index)) {
            let member = method.member;
            if (member.access.is_abstract() || call == Call::Interface && member.is_virtual())
                && let Err(thrown) = link::select(host, call, holder, method, class)
                && seen.insert((member.name, member.descriptor))
            {
                let (name, descriptor) = (member.name.into(), member.descriptor.into());
                bad.push(BadSelection {
                    name,
                    descriptor,
                    thrown,
                });
            }
        }
    }
    bad.sort_unstable_by(|a, b| (&*a.name, &*a.descriptor).cmp(&(&*b.name, &*b.descriptor)));
    bad
}

/// Clojure's `reify`, `deftype` and `defrecord` implement only the methods that they list.
fn may_omit_methods(file: &ClassFile) -> bool {
    let source = file.text_attribute(file.attributes, "SourceFile");
    source.is_some_and(|it| it.ends_with(b".clj") || it.ends_with(b".cljc"))
}

fn is_enclosed(file: &ClassFile) -> bool {
    let mut nested = file
        .attribute(file.attributes, "InnerClasses")
        .into_iter()
        .flat_map(counted_rows);
    nested.any(|[inner, outer, _, flags]| {
        inner == file.this_class && (outer == 0 || Access(flags).is_private())
    })
}
