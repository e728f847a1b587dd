//! Summarising a linked class: every reference that its instructions use, and every method that it must answer.

use std::ops::Range;

use super::errors::Errors;
use super::guards::{self, Guard};
use super::resolver::{Resolver, Unresolved};
use super::summary::{BadReference, BadSelection, Edge, Summary};
use super::{flow, probes, reflection};
use crate::bytecode::instruction::Instruction;
use crate::bytecode::mark_starts;
use crate::bytecode::op::{self, Operands};
use crate::classfile::{ClassFile, Constant, counted_rows};
use crate::fault::Derivation;
use crate::link::{self, Call};
use crate::names::Access;
use crate::static_host::{Class, PredictedError, StaticHost};

/// The summary of a class. `gates` gives the guards that probes add to a method, or `None` to leave the method out.
pub fn summarise(
    host: &StaticHost,
    class: &Class,
    file: &ClassFile,
    gates: impl Fn(usize) -> Option<Vec<Guard>>,
) -> Summary {
    let mut scanner = Scanner {
        resolver: Resolver::new(host, class, file),
        file,
        uses: Vec::new(),
        failures: Vec::new(),
        edges: Vec::new(),
        references: Vec::new(),
        may_probe: false,
    };
    scanner
        .uses
        .resize(file.pool().count().into(), Use::default());
    let (mut marks, mut offsets) = (Vec::new(), Vec::new());
    let mut starts = Vec::with_capacity(file.methods.len() + 1);
    for (index, method) in file.methods.iter().enumerate() {
        starts.push(scanner.edges.len() as u32);
        let Some((code, mut guards)) = method.code.zip(gates(index)) else {
            continue;
        };
        guards.extend(guards::of_handlers(class, file, index, &code));
        scanner.may_probe |= guards.iter().any(probes::expects_linkage_error);
        let bytes = file.slice(code.instructions);
        for instruction in constant_users(bytes, &mut marks, &mut offsets) {
            scanner.instruction(index, bytes, instruction, &guards);
        }
        for handler in file
            .handlers(&code)
            .filter(|handler| handler.catch_type != 0)
        {
            scanner.operand(Place::new(
                index,
                handler.target.into(),
                None,
                handler.catch_type,
                &guards,
            ));
        }
    }
    starts.push(scanner.edges.len() as u32);
    Summary {
        class: class.clone(),
        selections: bad_selections(host, class),
        edges: scanner.edges[..].into(),
        starts: starts.into(),
        may_probe: scanner.may_probe
            || scanner
                .references
                .iter()
                .any(|it| it.guards.meets(Errors::LINKAGE)),
        references: scanner.references,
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
        use Operands::{DynamicCall, InterfaceCall, MultiArray, NarrowPool, Pool};
        let (mut table, mut opcode) = ([0; 256], 0);
        while opcode < table.len() {
            table[opcode] = matches!(
                op::operands(opcode as u8),
                Some(NarrowPool | Pool | InterfaceCall | DynamicCall | MultiArray)
            ) as u8;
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
    resolver: Resolver<'a>,
    file: &'a ClassFile,
    /// By pool index.
    uses: Vec<Use>,
    failures: Vec<Unresolved>,
    edges: Vec<Edge>,
    references: Vec<BadReference>,
    may_probe: bool,
}

/// The latest use of a constant, and what came of it.
#[derive(Clone, Default)]
struct Use {
    /// 0 until there is one.
    opcode: u8,
    method: u16,
    guards: Errors,
    /// Among the resolver's.
    targets: Range<u32>,
    /// Among the scanner's.
    failure: Option<u32>,
}

#[derive(Clone, Copy)]
struct Place {
    method: usize,
    offset: u16,
    opcode: Option<u8>,
    pool_index: u16,
    guards: Errors,
}

impl Place {
    fn new(
        method: usize,
        offset: usize,
        opcode: Option<u8>,
        pool_index: u16,
        guards: &[Guard],
    ) -> Self {
        Self {
            method,
            offset: offset as u16,
            opcode,
            pool_index,
            guards: guards::at(guards, offset),
        }
    }
}

impl Scanner<'_> {
    fn instruction(
        &mut self,
        method: usize,
        code: &[u8],
        instruction: Instruction<'_>,
        guards: &[Guard],
    ) {
        let place = Place::new(
            method,
            instruction.offset,
            Some(instruction.opcode),
            instruction.pool_index(),
            guards,
        );
        if !matches!(instruction.opcode, op::LDC | op::LDC_W) {
            return self.operand(place);
        }
        match self.file.pool().get(place.pool_index) {
            Some(Constant::String { .. }) => self.string(code, instruction, place),
            Some(Constant::Integer(_) | Constant::Float(_)) => {}
            _ => self.operand(place),
        }
    }

    fn operand(&mut self, place: Place) {
        let (opcode, index) = (
            place.opcode.unwrap_or(op::CHECKCAST),
            usize::from(place.pool_index),
        );
        let mut latest = self.uses[index].clone();
        let is_repeated = latest.opcode == opcode && usize::from(latest.method) == place.method;
        if is_repeated && place.opcode.is_some() && (latest.guards - place.guards).is_empty() {
            return;
        }
        // Whether a final field may be written depends on the method.
        if latest.opcode != opcode || matches!(opcode, op::PUTFIELD | op::PUTSTATIC) {
            let first = self.resolver.targets.len() as u32;
            let name = self.file.utf8(self.file.methods[place.method].name);
            latest.failure = self
                .resolver
                .resolve(opcode, place.pool_index, name)
                .err()
                .map(|failure| {
                    self.failures.push(failure);
                    self.failures.len() as u32 - 1
                });
            latest.targets = first..self.resolver.targets.len() as u32;
            self.may_probe = self.may_probe
                || opcode == op::INVOKEVIRTUAL
                    && self
                        .file
                        .pool()
                        .member(place.pool_index)
                        .is_some_and(|callee| probes::by_call(callee).is_some());
        }
        match latest.failure {
            Some(failure) => self.fail(place, self.failures[failure as usize].clone(), false),
            None => self.follow(
                place,
                latest.targets.start as usize..latest.targets.end as usize,
            ),
        }
        self.uses[index] = Use {
            opcode,
            method: place.method as u16,
            guards: place.guards,
            ..latest
        };
    }

    fn string(&mut self, code: &[u8], instruction: Instruction<'_>, place: Place) {
        self.may_probe |=
            reflection::string_of(self.file, instruction).is_some_and(probes::names_java_version);
        let Some(lookup) = reflection::lookup(self.file, code, instruction) else {
            return;
        };
        let first = self.resolver.targets.len();
        match self.resolver.look_up(&lookup) {
            Ok(true) => return self.follow(place, first..self.resolver.targets.len()),
            _ if lookup.kind == reflection::LookupKind::Asks => {}
            Err(failure) => self.fail(place, failure, true),
            Ok(false) if !self.has_handler(place.method, lookup.call) => {
                let absent = PredictedError::new(Derivation::ClassNotFound { name: lookup.class });
                // It may be meant for another loader, or be caught by a caller, so it is never more than a warning.
                self.fail(
                    Place {
                        guards: Errors::ALL,
                        ..place
                    },
                    absent.into(),
                    true,
                );
            }
            _ => {}
        }
        self.may_probe = true;
    }

    fn has_handler(&self, method: usize, offset: usize) -> bool {
        let mut handlers = self.file.methods[method]
            .code
            .iter()
            .flat_map(|code| self.file.handlers(code));
        handlers.any(|handler| handler.catch_type != 0 && flow::covers(&handler, offset))
    }

    fn follow(&mut self, Place { offset, guards, .. }: Place, targets: Range<usize>) {
        self.edges
            .extend(self.resolver.targets[targets].iter().map(|&target| Edge {
                offset,
                guards,
                ..target
            }));
    }

    fn fail(
        &mut self,
        place: Place,
        Unresolved {
            thrown,
            broken_class,
        }: Unresolved,
        is_reflective: bool,
    ) {
        let Place {
            method,
            offset,
            opcode,
            pool_index,
            guards,
        } = place;
        self.references.push(BadReference {
            method,
            offset,
            opcode,
            pool_index,
            thrown,
            broken_class,
            guards,
            is_reflective,
        });
    }
}

/// The calls that would fail on an instance of `class` (JVMS 5.4.6).
fn bad_selections(host: &StaticHost, class: &Class) -> Vec<BadSelection> {
    let mut bad: Vec<BadSelection> = Vec::new();
    if class.access().is_abstract() || class.is_interface() {
        return bad;
    }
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
                && !bad
                    .iter()
                    .any(|it| *it.name == *member.name && *it.descriptor == *member.descriptor)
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
    bad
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
