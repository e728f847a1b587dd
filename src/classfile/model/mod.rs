//! An editable class file. It can hold any bytes, however damaged, and writes back exactly what it read.
//!
//! References are pool indices, so that a wrong one can be expressed; positions in code are labels, so that
//! instructions can come and go.
//!
//! ```
//! use classproof::bytecode::op;
//! use classproof::classfile::model::{Class, Code, Item};
//! use classproof::names::Access;
//!
//! let mut class = Class::new(52, Access::PUBLIC, "Demo", "java/lang/Object");
//! let code = Code::new(0, 0, vec![Item::op(op::RETURN)]);
//! class.add_method(Access::STATIC, "nothing", "()V", Some(code));
//! let bytes = class.write()?;
//! assert_eq!(Class::read(&bytes).write()?, bytes);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attribute;
mod code;
mod compact;
mod constants;
mod read;
mod read_code;
pub(super) mod shape;
mod write;
mod write_code;

pub use attribute::{Attribute, Body, Value};
pub use code::{Code, Frame, Handler, Item, Label, Op, Operand, Switch, Type};
pub use constants::Constants;
pub use write::WriteError;

use super::{AttributeKind, MAGIC, Section, Version};

/// A whole class file. Fields of type `u16` are pool indices, the flags aside.
#[derive(Clone, Debug)]
pub struct Class {
    pub magic: u32,
    pub version: Version,
    pub pool: Constants,
    pub access: u16,
    pub this_class: u16,
    pub super_class: u16,
    pub interfaces: Vec<u16>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    pub attributes: Vec<Attribute>,
    pub damage: Option<Damage>,
}

/// A field or a method.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub access: u16,
    pub name: u16,
    pub descriptor: u16,
    pub attributes: Vec<Attribute>,
}

/// Where a file stops having the layout of a class file.
#[derive(Clone, Debug, PartialEq)]
pub struct Damage {
    /// The last section that is written.
    pub section: Section,
    /// How many more items than it has that section's count claims.
    pub missing: u16,
    /// The bytes that follow it.
    pub rest: Vec<u8>,
}

impl Default for Class {
    fn default() -> Self {
        Self {
            magic: MAGIC,
            version: Version::default(),
            pool: Constants::default(),
            access: 0,
            this_class: 0,
            super_class: 0,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            attributes: Vec::new(),
            damage: None,
        }
    }
}

impl Class {
    /// A class with no members. Version 45 gets the minor version 3, as compilers gave it.
    pub fn new(
        major: u16,
        access: u16,
        name: impl AsRef<[u8]>,
        super_name: impl AsRef<[u8]>,
    ) -> Self {
        let mut pool = Constants::default();
        let (this_class, super_class) = (pool.class(name), pool.class(super_name));
        let version = Version {
            major,
            minor: if major == 45 { 3 } else { 0 },
        };
        Self {
            version,
            pool,
            access,
            this_class,
            super_class,
            ..Self::default()
        }
    }

    pub fn name(&self) -> Option<&[u8]> {
        self.pool.view().class_name(self.this_class)
    }

    pub fn add_interface(&mut self, name: impl AsRef<[u8]>) {
        self.interfaces.push(self.pool.class(name));
    }

    pub fn add_field(
        &mut self,
        access: u16,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> &mut Member {
        let (name, descriptor) = (self.pool.utf8(name), self.pool.utf8(descriptor));
        self.fields.push_mut(Member {
            access,
            name,
            descriptor,
            attributes: Vec::new(),
        })
    }

    pub fn add_method(
        &mut self,
        access: u16,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
        code: Option<Code>,
    ) -> &mut Member {
        let (name, descriptor) = (self.pool.utf8(name), self.pool.utf8(descriptor));
        let attributes = code
            .map(|code| Attribute::code(&mut self.pool, code))
            .into_iter()
            .collect();
        self.methods.push_mut(Member {
            access,
            name,
            descriptor,
            attributes,
        })
    }

    pub fn add_attribute(&mut self, kind: AttributeKind, values: Vec<Value>) {
        self.attributes
            .push(Attribute::new(&mut self.pool, kind, values));
    }

    /// Adds a row to the class's table of this kind, which is made if there is none, and gives the row's number.
    pub fn add_row(&mut self, kind: AttributeKind, row: Vec<Value>) -> u16 {
        let pool = &self.pool;
        let mut tables = self
            .attributes
            .iter_mut()
            .filter(|attribute| attribute.kind(pool) == Some(kind));
        let Some(rows) = tables.find_map(Attribute::rows_mut) else {
            self.add_attribute(kind, vec![Value::Rows(vec![row])]);
            return 0;
        };
        rows.push(row);
        (rows.len() - 1) as u16
    }

    /// Adds a bootstrap method, and gives the number by which a dynamic constant or a call site names it.
    pub fn add_bootstrap(&mut self, handle: u16, arguments: &[u16]) -> u16 {
        self.add_row(
            AttributeKind::BootstrapMethods,
            vec![Value::Index(handle), Value::indices(arguments)],
        )
    }
}

impl Member {
    pub fn code(&self) -> Option<&Code> {
        self.attributes
            .iter()
            .find_map(|attribute| match &attribute.body {
                Body::Code(code) => Some(code),
                _ => None,
            })
    }

    pub fn code_mut(&mut self) -> Option<&mut Code> {
        self.attributes
            .iter_mut()
            .find_map(|attribute| match &mut attribute.body {
                Body::Code(code) => Some(code),
                _ => None,
            })
    }
}
