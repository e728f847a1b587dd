//! What both verifiers know of the class: its constant pool as types, each entry decoded at most once.

use smallvec::SmallVec;

use super::limits::Budget;
use super::loaded::{ClassId, Classes, Search};
use super::names::Names;
use super::refusal::Checked;
use super::slots::{Run, Slots};
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::{ClassFile, Member, Padded, Pool, tag};
use crate::dialect::Dialect;
use crate::fault::Verifier;

/// The first version in which `invokespecial` and `invokestatic` may name interface methods.
const INTERFACE_METHODS_VERSION: u16 = 52;

pub struct Context<'a> {
    pub file: &'a ClassFile,
    pub pool: Pool<'a>,
    pub dialect: Dialect,
    pub names: Names<'a>,
    pub budget: Budget,
    /// The class being verified.
    pub this: Type,
    /// Its direct superclass, or `Top`.
    pub superclass: Type,
    /// The element type of `boolean[]`.
    boolean: Type,
    /// By pool index: the type of a class, or the result of a descriptor with its parameters.
    decoded: Vec<Signature>,
    parameters: Slots,
}

/// A descriptor. A field's is all result.
#[derive(Clone, Copy, Default)]
pub struct Signature {
    pub result: Type,
    first_parameter: u32,
    pub parameter_slots: u32,
}

/// The pool indices behind a reference to a member. A call site has no class.
#[derive(Clone, Copy)]
pub struct Reference {
    pub class: u16,
    pub name: u16,
    pub descriptor: u16,
    pub is_interface_method: bool,
}

impl<'a> Context<'a> {
    pub fn new(
        file: &'a ClassFile,
        classes: &'a mut dyn Classes,
        dialect: Dialect,
        verifier: Verifier,
    ) -> Checked<Self> {
        let pool = file.pool();
        let entries = usize::from(pool.count());
        let conflates_booleans =
            verifier == Verifier::TypeInference && dialect.infers_boolean_arrays_as_byte_arrays();
        let mut names = Names::new(classes, verifier, entries / 4);
        let this = names.intern_current(file.name())?;
        let superclass = file
            .super_name()
            .map_or(Ok(Type::TOP), |name| names.intern(name))?;
        let decoded = vec![Signature::default(); entries];
        Ok(Self {
            file,
            pool,
            dialect,
            names,
            budget: Budget::FULL,
            this,
            superclass,
            boolean: if conflates_booleans {
                Type::BYTE
            } else {
                Type::BOOLEAN
            },
            decoded,
            parameters: Slots::new(),
        })
    }

    pub fn is_pool_index(&self, index: u16) -> bool {
        (1..self.pool.count()).contains(&index)
    }

    #[inline]
    pub fn is_class_index(&self, index: u16) -> bool {
        self.pool.tag(index) == Some(tag::CLASS)
    }

    /// The type of a `CONSTANT_Class`.
    #[inline]
    pub fn class(&mut self, index: u16) -> Checked<Type> {
        match self.decoded.get(usize::from(index)) {
            Some(known) if known.result != Type::TOP => Ok(known.result),
            _ => self.decode_class(index),
        }
    }

    #[inline(never)]
    fn decode_class(&mut self, index: u16) -> Checked<Type> {
        let name = self
            .pool
            .entry(index)
            .and_then(|class| self.pool.padded(class.first))
            .unwrap_or_default();
        let result = match name.text() {
            [b'[', ..] => self.field_type(name, &mut 0)?,
            name => self.names.intern(name)?,
        };
        self.remember(
            index,
            Signature {
                result,
                ..Signature::default()
            },
        );
        Ok(result)
    }

    /// The descriptor in a `CONSTANT_Utf8`.
    #[inline]
    pub fn signature(&mut self, index: u16) -> Checked<Signature> {
        match self.decoded.get(usize::from(index)) {
            Some(&known) if known.result != Type::TOP => Ok(known),
            _ => self.decode_signature(index),
        }
    }

    /// A descriptor whose result may be left undecoded, since mentioning a class can make type inference load it.
    pub fn signature_before_result(&mut self, index: u16) -> Checked<Signature> {
        match self.decoded.get(usize::from(index)) {
            Some(&known) if known.result != Type::TOP => Ok(known),
            _ => self.decode_parameters(self.pool.padded(index).unwrap_or_default(), &mut 0),
        }
    }

    #[inline(never)]
    fn decode_signature(&mut self, index: u16) -> Checked<Signature> {
        let (text, position) = (self.pool.padded(index).unwrap_or_default(), &mut 0);
        let mut signature = self.decode_parameters(text, position)?;
        signature.result = self.field_type(text, position)?;
        self.remember(index, signature);
        Ok(signature)
    }

    /// Leaves `position` at the result.
    #[inline(always)]
    fn decode_parameters(&mut self, text: Padded<'a>, position: &mut usize) -> Checked<Signature> {
        let first = self.parameters.len();
        if text.text().starts_with(b"(") {
            *position = 1;
            while text.text().get(*position).is_some_and(|&next| next != b')') {
                let parameter = self.field_type(text, position)?;
                self.parameters.push(parameter);
            }
            *position += 1;
        }
        let parameter_slots = (self.parameters.len() - first) as u32;
        Ok(Signature {
            result: Type::TOP,
            first_parameter: first as u32,
            parameter_slots,
        })
    }

    fn remember(&mut self, index: u16, signature: Signature) {
        if let Some(entry) = self.decoded.get_mut(usize::from(index)) {
            *entry = signature;
        }
    }

    /// Reads the type at `position`.
    #[inline(always)]
    fn field_type(&mut self, text: Padded<'a>, position: &mut usize) -> Checked<Type> {
        let (bytes, mut dimensions) = (text.text(), 0);
        loop {
            let letter = bytes.get(*position).copied().unwrap_or(0);
            *position += 1;
            let element = match letter {
                b'L' => {
                    let end = text.position_of(b';', *position);
                    let name = &bytes[std::mem::replace(position, end + 1)..end];
                    match *name {
                        // The oldest parser lets `[L[I;` through, and the type checker then takes it for `[[I`.
                        [b'[', letter] if self.names.verifier == Verifier::TypeChecking => {
                            Type::primitive(letter).array(1)
                        }
                        _ => self.names.intern(name)?,
                    }
                }
                b'[' => {
                    dimensions += 1;
                    continue;
                }
                _ => self.element(Type::primitive(letter)),
            };
            return Ok(element.array(dimensions).widened());
        }
    }

    /// A primitive type as arrays hold it.
    pub fn element(&self, primitive: Type) -> Type {
        if primitive == Type::BOOLEAN {
            self.boolean
        } else {
            primitive
        }
    }

    /// The parameters, with the second halves of the wide ones.
    #[inline(always)]
    pub fn parameter_slots(&self, signature: Signature) -> Run<'_> {
        let first = signature.first_parameter as usize;
        self.parameters
            .run(first..first + signature.parameter_slots as usize)
    }

    pub fn parameters(&self, signature: Signature) -> SmallVec<Type, 8> {
        self.parameter_slots(signature)
            .types()
            .iter()
            .copied()
            .filter(|slot| !slot.is_second_half())
            .collect()
    }

    /// The member at `index`, if it is of a kind that this opcode takes.
    #[inline(always)]
    pub fn reference(&self, opcode: u8, index: u16) -> Option<Reference> {
        let (kind, class, name_and_type) = self.pool.pair(index)?;
        let is_interface_method = kind == tag::INTERFACE_METHOD;
        let fits = match opcode {
            op::GETSTATIC..=op::PUTFIELD => kind == tag::FIELD,
            op::INVOKEVIRTUAL => kind == tag::METHOD,
            op::INVOKESPECIAL | op::INVOKESTATIC => {
                kind == tag::METHOD
                    || is_interface_method && self.file.version.major >= INTERFACE_METHODS_VERSION
            }
            op::INVOKEINTERFACE => is_interface_method,
            _ => kind == tag::INVOKE_DYNAMIC && opcode == op::INVOKEDYNAMIC,
        };
        if !fits {
            return None;
        }
        let (tag::NAME_AND_TYPE, name, descriptor) = self.pool.pair(name_and_type)? else {
            return None;
        };
        let class = if opcode == op::INVOKEDYNAMIC {
            0
        } else {
            class
        };
        Some(Reference {
            class,
            name,
            descriptor,
            is_interface_method,
        })
    }

    /// The type of the constant at `index`, if it is one that this opcode can load.
    #[inline]
    pub fn constant(&mut self, opcode: u8, index: u16) -> Checked<Option<Type>> {
        let value = match self.pool.tag(index).unwrap_or(0) {
            tag::STRING => Type::STRING,
            tag::INTEGER => Type::INT,
            tag::FLOAT => Type::FLOAT,
            tag::LONG => Type::LONG,
            tag::DOUBLE => Type::DOUBLE,
            tag::CLASS if self.file.version.major >= 49 => self.names.intern(b"java/lang/Class")?,
            tag::METHOD_HANDLE => self.names.intern(b"java/lang/invoke/MethodHandle")?,
            tag::METHOD_TYPE => self.names.intern(b"java/lang/invoke/MethodType")?,
            tag::DYNAMIC => match self
                .pool
                .pair(index)
                .and_then(|(_, _, name_and_type)| self.pool.pair(name_and_type))
            {
                Some((tag::NAME_AND_TYPE, _, descriptor)) => self.signature(descriptor)?.result,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let fits = value.is_wide() == (opcode == op::LDC2_W);
        Ok(if fits { Some(value) } else { None })
    }

    /// What a method's first local variable holds before its parameters, unless it is static.
    #[inline]
    pub fn receiver(&self, method: &Member) -> Option<Type> {
        if method.access.is_static() {
            None
        } else if self.is_constructor(method) && self.this != Type::OBJECT {
            Some(Type::UNINITIALIZED_THIS)
        } else {
            Some(self.this)
        }
    }

    pub fn is_constructor(&self, method: &Member) -> bool {
        self.file.utf8(method.name) == b"<init>"
    }

    /// Whether the current class declares the field, which a constructor may then set before it calls `super()`.
    pub fn is_own_field(&self, holder: Type, field: Reference) -> bool {
        let (name, descriptor) = (self.file.utf8(field.name), self.file.utf8(field.descriptor));
        holder == self.this && self.names.classes.declares_field(name, descriptor)
    }

    /// The class of `holder`, if it is a superclass of the current class.
    #[inline]
    pub fn as_superclass(&mut self, holder: Type) -> Checked<Option<ClassId>> {
        if !self.names.names_superclass(holder) {
            return Ok(None);
        }
        let class = self.names.class(holder)?;
        let is_superclass = self.names.classes.descends_from(ClassId::CURRENT, class);
        Ok(if is_superclass { Some(class) } else { None })
    }

    /// Whether a member may only be used on objects of the current class (JVMS 4.10.1.8).
    #[inline(always)]
    pub fn is_protected(
        &mut self,
        holder: Type,
        member: Reference,
        search: Search,
    ) -> Checked<bool> {
        Ok(self
            .as_superclass(holder)?
            .is_some_and(|class| self.is_protected_in(class, member, search)))
    }

    pub fn is_protected_in(&self, class: ClassId, member: Reference, search: Search) -> bool {
        let (name, descriptor) = (
            self.file.utf8(member.name),
            self.file.utf8(member.descriptor),
        );
        self.names
            .classes
            .is_protected_elsewhere(class, search, name, descriptor)
    }

    /// Whether it is a call of `clone` on an array, which counts as public.
    pub fn is_array_clone(&self, holder: Type, method: Reference, receiver: Type) -> bool {
        holder == Type::OBJECT && receiver.is_array() && self.file.utf8(method.name) == b"clone"
    }
}
