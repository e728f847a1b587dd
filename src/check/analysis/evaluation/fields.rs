//! Fields that remember an answer.

use std::cell::RefCell;

use hashbrown::HashMap;

use super::Evaluator;
use super::interpreter::Interpreter;
use super::run::{Mode, Start};
use super::value::{Known, Value};
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;
use crate::check::analysis::summary::{Edge, EdgeKind, could_hold_answer};
use crate::classfile::MemberRef;
use crate::names::descriptor;

/// How many of the fields that a method writes are followed through it. Further ones are unknown.
const MOST_FIELDS: usize = 96;

/// What a field holds.
#[derive(Clone, Default)]
pub(super) struct Content {
    pub value: Value,
    pub depends_on_settings: bool,
}

#[derive(Default)]
pub(super) struct Memory {
    /// By the number of the class, the field's index, and whether the settings are the default ones.
    contents: RefCell<HashMap<(u32, u16, bool), Content>>,
    /// By unit, the methods that write each of its fields.
    writers: RefCell<HashMap<usize, HashMap<u16, Vec<usize>>>>,
}

fn is_write(edge: &Edge) -> bool {
    matches!(edge.kind, EdgeKind::PutStatic | EdgeKind::PutField)
}

/// What a field of this type holds before anything is written to it.
fn initial(field_type: &[u8]) -> Value {
    match field_type {
        b"Z" | b"I" => Known::Int(0).into(),
        [b'L' | b'[', ..] => Known::Null.into(),
        _ => Value::default(),
    }
}

impl Evaluator<'_, '_> {
    fn writers(&self, unit: usize, field: u16) -> Vec<Method> {
        let find = || {
            let mut writers = HashMap::<u16, Vec<usize>>::new();
            if let Some(summary) = self.program.outcomes[unit].summary() {
                for method in 0..summary.class.methods().len() {
                    let edges = summary.edges_of(method).iter();
                    for edge in
                        edges.filter(|it| is_write(it) && it.class == summary.class.data.number)
                    {
                        writers.entry(edge.member).or_default().push(method);
                    }
                }
            }
            writers
        };
        let mut known = self.fields.writers.borrow_mut();
        let methods = known.entry(unit).or_insert_with(find).get(&field);
        methods
            .into_iter()
            .flatten()
            .map(|&index| Method::new(unit, index))
            .collect()
    }

    /// What the field that `edge` reads holds, if an answer decides that.
    pub(super) fn content(&self, edge: &Edge, has_default_settings: bool) -> Content {
        let key = (edge.class, edge.member, has_default_settings);
        if let Some(content) = self.fields.contents.borrow().get(&key) {
            return content.clone();
        }
        // A writer that is being read cannot say yet, so nothing is remembered then.
        let Some(content) = self.join_writes(edge, has_default_settings) else {
            return Content::default();
        };
        self.fields
            .contents
            .borrow_mut()
            .insert(key, content.clone());
        content
    }

    fn join_writes(&self, edge: &Edge, has_default_settings: bool) -> Option<Content> {
        let unit = self.program.unit_numbered(edge.class)?;
        let class = self.program.class(edge.class);
        let field = class.fields().at(edge.member.into());
        let writers = self.writers(unit, edge.member);
        let mut is_of_interest = false;
        for &writer in &writers {
            is_of_interest |= self.interest_if_settled(writer)?;
        }
        if !is_of_interest {
            return Some(Content::default());
        }
        let mode = Mode {
            has_default_settings,
            ..Mode::default()
        };
        let (mut values, mut depends_on_settings, mut initialisers) = (Vec::new(), false, 0);
        let initialiser: &[u8] = if field.access.is_static() {
            b"<clinit>"
        } else {
            b"<init>"
        };
        for writer in writers {
            let run = self.run(writer, Start::Anyhow, mode)?;
            let stores = run
                .stores
                .iter()
                .filter(|it| it.0 == usize::from(edge.member));
            values.extend(stores.map(|it| it.1.clone()));
            depends_on_settings |= run.reads_settings;
            initialisers += usize::from(self.program.member(writer).name == initialiser);
            if run.returns.is_some() && run.stores.is_empty() && run.throws_unknown {
                values.push(Value::default());
            }
            if values.is_empty() && !run.failed_probes.is_empty() {
                values.push(Value::answer(
                    initial(field.descriptor).known,
                    run.failed_probes,
                ));
            }
        }
        if !field.access.is_final()
            && initialisers < class.methods().named(initialiser).count().max(1)
        {
            values.push(initial(field.descriptor));
        }
        let mut value = values.pop().unwrap_or_default();
        values
            .iter()
            .for_each(|other| _ = value.join(other, Errors::NONE));
        if !field.access.is_final() && self.program.is_written_from_outside(edge) {
            value.known = Known::Nothing;
        }
        // A framework may set a field by reflection, so one that no failed probe explains is unknown unless it is final.
        let is_trusted =
            field.access.is_final() || field.access.is_static() || !value.origins.doubt.is_empty();
        if !is_trusted || !value.tells() || !is_worth_keeping(&value, field.descriptor) {
            value = Value::default();
        }
        value.origins.parameter = false;
        let depends_on_settings = depends_on_settings && could_hold_answer(field.descriptor);
        Some(Content {
            value,
            depends_on_settings,
        })
    }
}

/// A logger, say, may well be chosen by a probe. A test of its level is no guard for all that.
fn is_worth_keeping(value: &Value, field_type: &[u8]) -> bool {
    match value.known {
        Known::This | Known::Builder(_) | Known::List(_) => false,
        Known::Null | Known::Providers(_) | Known::Version => true,
        _ => {
            could_hold_answer(field_type)
                || value.origins.doubt == Errors::PLATFORM && field_type.ends_with(b"Version;")
        }
    }
}

impl Interpreter<'_, '_, '_> {
    /// Gives frames a slot for each field of the class that the method writes.
    pub fn choose_fields(&mut self) {
        let (class, name) = (&self.body.summary.class, self.body.member().name);
        let edges = self.body.summary.edges_of(self.method.index()).iter();
        for edge in edges
            .filter(|it| is_write(it) && it.class == class.data.number)
            .take(MOST_FIELDS)
        {
            let field = class.fields().at(edge.member.into());
            let is_fresh = name
                == if field.access.is_static() {
                    &b"<clinit>"[..]
                } else {
                    b"<init>"
                };
            self.fields.push(edge.member.into());
            self.frame.fields.push(if is_fresh {
                initial(field.descriptor)
            } else {
                Value::default()
            });
        }
    }

    /// At the end of an initialiser, notes what it leaves in the fields that it starts off.
    pub fn keep_fields(&mut self) {
        for (slot, field) in self.fields.clone().into_iter().enumerate() {
            if self.starts_off(field) {
                self.note_store(field, self.frame.fields[slot].clone());
            }
        }
    }

    fn starts_off(&self, field: usize) -> bool {
        let is_static = self
            .body
            .summary
            .class
            .fields()
            .at(field)
            .access
            .is_static();
        self.body.member().name
            == if is_static {
                &b"<clinit>"[..]
            } else {
                b"<init>"
            }
    }

    fn note_store(&mut self, field: usize, value: Value) {
        let value = self.leaving(value);
        match self.run.stores.iter_mut().find(|it| it.0 == field) {
            Some((_, stored)) => _ = stored.join(&value, self.undecided),
            None => self.run.stores.push((field, value)),
        }
    }

    pub fn access_field(&mut self, instruction: Instruction<'_>) {
        let body = self.body;
        let Some(field) = body.file.pool().member(instruction.pool_index()) else {
            return;
        };
        let size = descriptor::slots(field.descriptor);
        let stored = match instruction.opcode {
            op::PUTSTATIC | op::PUTFIELD => Some(self.frame.pop(size)),
            _ => None,
        };
        let is_ours = match instruction.opcode {
            op::GETFIELD | op::PUTFIELD => self.frame.pop(1).known == Known::This,
            _ => true,
        };
        let edge = body.edges_of(instruction).first();
        let own = edge
            .filter(|it| it.class == body.summary.class.data.number)
            .map(|it| usize::from(it.member));
        let slot = self
            .fields
            .iter()
            .position(|&it| is_ours && Some(it) == own);
        let Some(stored) = stored else {
            let value = match edge {
                Some(edge) => self.read_field(edge, slot),
                None => constant_of_jdk(field).into(),
            };
            return self.frame.push(value, size);
        };
        self.lose_sight_of(&stored);
        if let Some(slot) = slot {
            self.frame.fields[slot] = stored.clone();
            if let Known::Builder(_) | Known::List(_) = stored.known {
                self.frame.fields[slot].known = Known::Object;
            }
        }
        if let Some(own) = own.filter(|&own| slot.is_none() || !self.starts_off(own)) {
            self.note_store(own, stored);
        }
    }

    fn read_field(&mut self, edge: &Edge, slot: Option<usize>) -> Value {
        if let Some(slot) = slot
            && self.evaluator.writers(self.method.unit(), edge.member) == [self.method]
        {
            return self.frame.fields[slot].clone();
        }
        let content = self.evaluator.content(edge, self.mode.has_default_settings);
        self.run.reads_settings |= content.depends_on_settings;
        content.value
    }
}

fn constant_of_jdk(field: MemberRef<'_>) -> Known {
    let class = field.class.strip_prefix(b"java/lang/").unwrap_or_default();
    match (class, field.name) {
        (b"Boolean", b"TRUE") => true.into(),
        (b"Boolean", b"FALSE") => false.into(),
        (b"Boolean", b"TYPE") => Known::Primitive(b'Z'),
        (b"Long", b"TYPE") => Known::Primitive(b'J'),
        // The other descriptors are the first letters of their boxes' names.
        (&[letter, ..], b"TYPE") => Known::Primitive(letter),
        _ => Known::Nothing,
    }
}
