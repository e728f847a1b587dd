//! A class under construction, and legal members for it.

use arbitrary::{Error, Result, Unstructured};

use crate::bytecode::op;
use crate::classfile::model::{Class, Code, Frame, Handler, Item, Label, Type};
use crate::dialect::Dialect;
use crate::names::{Access, descriptor};

pub const OBJECT: &str = "java/lang/Object";

pub struct Draft<'u, 'data> {
    pub u: &'u mut Unstructured<'data>,
    pub dialect: Dialect,
    pub class: Class,
}

/// A major version that the release loads, most often one at which some rule changes.
pub fn choose_major(u: &mut Unstructured<'_>, dialect: Dialect) -> Result<u16> {
    let newest = dialect.newest_class_version();
    let notable = [newest, 61, 61, 60, 55, 53, 52, 52, 51, 50, 49, 48, 47, 45];
    if u.ratio(1, 4)? {
        u.int_in_range(45..=newest)
    } else {
        Ok(newest.min(*u.choose(&notable)?))
    }
}

impl<'u, 'data> Draft<'u, 'data> {
    /// A class or an interface without members.
    pub fn new(u: &'u mut Unstructured<'data>, dialect: Dialect) -> Result<Self> {
        const INTERFACE: u16 = Access::INTERFACE | Access::ABSTRACT;
        let major = choose_major(u, dialect)?;
        let kind = *u.choose(&[
            Access::SUPER,
            Access::SUPER,
            0,
            Access::SUPER | Access::ABSTRACT,
            Access::SUPER | Access::FINAL,
            Access::SUPER | Access::ENUM,
            INTERFACE,
            INTERFACE | Access::ANNOTATION,
        ])?;
        let access = kind | u.choose(&[Access::PUBLIC, 0, Access::SYNTHETIC])?;
        let mut class = Class::new(
            major,
            access,
            u.choose(&["Sample", "p/Sample", "p/q/Sample$1"])?,
            OBJECT,
        );
        for interface in ["java/io/Serializable", "java/lang/Runnable"] {
            if u.ratio(1, 5)? {
                class.add_interface(interface);
            }
        }
        Ok(Self { u, dialect, class })
    }

    /// Fails for a file whose layout is damaged, since most changes to it would not be written.
    pub fn read(u: &'u mut Unstructured<'data>, dialect: Dialect, bytes: &[u8]) -> Result<Self> {
        let class = Class::read(bytes);
        if class.damage.is_some() {
            Err(Error::IncorrectFormat)
        } else {
            Ok(Self { u, dialect, class })
        }
    }

    pub fn write(&self) -> Result<Vec<u8>> {
        Ok(self.class.write()?)
    }

    pub fn major(&self) -> u16 {
        self.class.version.major
    }

    pub fn is_interface(&self) -> bool {
        Access(self.class.access).is_interface()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        self.u.choose(choices).copied()
    }

    /// Usually raises the version to one that has some feature, so that a mutator gets past that check.
    pub fn modernise(&mut self, major: u16) -> Result<()> {
        if self.major() < major
            && major <= self.dialect.newest_class_version()
            && self.u.ratio(7, 8)?
        {
            self.class.version = crate::classfile::Version { major, minor: 0 };
        }
        Ok(())
    }

    fn visibility(&mut self) -> Result<u16> {
        self.pick(&[Access::PUBLIC, Access::PROTECTED, 0, Access::PRIVATE])
    }

    /// Gives the field's position.
    pub fn add_field(&mut self) -> Result<usize> {
        let access = if self.is_interface() {
            Access::PUBLIC | Access::STATIC | Access::FINAL
        } else {
            let others = [
                0,
                Access::STATIC,
                Access::FINAL,
                Access::VOLATILE,
                Access::TRANSIENT,
                Access::ENUM,
            ];
            self.visibility()? | self.pick(&others)?
        };
        let (name, descriptor) = (
            self.unique_name(self.class.fields.len())?,
            self.field_type()?,
        );
        self.class.add_field(access, name, descriptor);
        Ok(self.class.fields.len() - 1)
    }

    /// Gives the method's position.
    pub fn add_method(&mut self) -> Result<usize> {
        let bodiless = match self.u.int_in_range(0..=5)? {
            _ if self.is_interface() && self.major() < 52 => Access::ABSTRACT,
            0 => Access::ABSTRACT,
            1 if !self.is_interface() => Access::NATIVE,
            _ => return self.add_method_with_code(),
        };
        let (name, descriptor) = (
            self.unique_name(self.class.methods.len())?,
            self.method_descriptor()?,
        );
        self.class
            .add_method(Access::PUBLIC | bodiless, name, descriptor, None);
        Ok(self.class.methods.len() - 1)
    }

    /// Gives the method's position. In an old interface, it is the initialiser.
    pub fn add_method_with_code(&mut self) -> Result<usize> {
        let mut name = self.unique_name(self.class.methods.len())?;
        let mut descriptor = self.method_descriptor()?;
        let mut access = if self.is_interface() {
            self.pick(&[Access::PUBLIC, Access::PRIVATE])?
                | self.pick(&[0, Access::STATIC, Access::VARARGS])?
        } else {
            let others = [
                0,
                Access::STATIC,
                Access::FINAL,
                Access::SYNCHRONIZED,
                Access::STRICT,
                Access::BRIDGE,
            ];
            self.visibility()? | self.pick(&others)?
        };
        let special: Option<(&[u8], u16)> = match self.u.int_in_range(0..=7)? {
            _ if self.is_interface() && self.major() < 52 => Some((b"<clinit>", Access::STATIC)),
            0 => Some((b"<clinit>", Access::STATIC)),
            1 if !self.is_interface() => Some((b"<init>", Access::PUBLIC)),
            _ => None,
        };
        if let Some((special_name, special_access)) = special {
            let pool = self.class.pool.view();
            let is_same = |method: &crate::classfile::model::Member| {
                pool.utf8(method.name) == Some(special_name)
            };
            if let Some(existing) = self.class.methods.iter().position(is_same) {
                return Ok(existing);
            }
            (name, descriptor, access) = (special_name.to_vec(), b"()V".to_vec(), special_access);
        }
        let catches = name != b"<init>" && self.u.ratio(1, 3)?;
        let code = self.throwing_code(&descriptor, catches)?;
        self.class.add_method(access, name, descriptor, Some(code));
        Ok(self.class.methods.len() - 1)
    }

    /// Code that suits any method, since it never returns.
    pub fn throwing_code(&mut self, descriptor: &[u8], catches: bool) -> Result<Code> {
        let locals = 1 + descriptor::parameters(descriptor)
            .map(descriptor::slots)
            .sum::<usize>();
        let [start, end] = [0, 1].map(Label);
        let items = vec![
            Item::Label(start),
            Item::op(op::ACONST_NULL),
            Item::op(op::ATHROW),
            Item::Label(end),
        ];
        let mut code = Code::new(1, locals as u16, items);
        if catches {
            let throwable = self.class.pool.class("java/lang/Throwable");
            let frame = Frame::Full {
                locals: Vec::new(),
                stack: vec![Type::Object(throwable)],
            };
            if self.major() >= 50 {
                code.items.push(Item::Frame(frame));
            }
            code.items.push(Item::op(op::ATHROW));
            code.handlers.push(Handler {
                start,
                end,
                target: end,
                catch_type: self.pick(&[0, throwable])?,
            });
        }
        Ok(code)
    }

    /// The position of an old field or a new one.
    pub fn some_field(&mut self) -> Result<usize> {
        let count = self.class.fields.len();
        if count > 0 && self.u.ratio(3, 4)? {
            self.u.choose_index(count)
        } else {
            self.add_field()
        }
    }

    /// The position of an old method or a new one.
    pub fn some_method(&mut self) -> Result<usize> {
        let count = self.class.methods.len();
        if count > 0 && self.u.ratio(3, 4)? {
            self.u.choose_index(count)
        } else {
            self.add_method()
        }
    }

    pub fn some_method_with_code(&mut self) -> Result<usize> {
        let method = self.some_method()?;
        if self.class.methods[method].code().is_some() {
            Ok(method)
        } else {
            self.add_method_with_code()
        }
    }

    pub fn code_of(&mut self, method: usize) -> Result<&mut Code> {
        self.class.methods[method]
            .code_mut()
            .ok_or(Error::EmptyChoose)
    }

    /// An index that is likely to be wrong wherever it goes: none, out of range, an array class, or any constant.
    pub fn stray_index(&mut self) -> Result<u16> {
        let count = self.class.pool.count() as u16;
        Ok(match self.u.int_in_range(0..=9)? {
            0 => 0,
            1 => self.pick(&[count, count.saturating_add(20), 0x8000, 0xFFFF])?,
            2 => self.class.pool.class("[I"),
            3 => self.add_constant()?,
            4 => {
                let text = self.odd_text()?;
                self.class.pool.utf8(text)
            }
            _ => self.u.int_in_range(0..=count)?,
        })
    }

    /// `flags` with a few bits turned over.
    pub fn flipped(&mut self, flags: u16) -> Result<u16> {
        (0..self.pick(&[1, 1, 1, 2, 3])?).try_fold(flags, |flags, _| {
            Ok(flags ^ 1 << self.u.int_in_range(0..=15)?)
        })
    }
}
