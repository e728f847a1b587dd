//! The run-time constant pool (JVMS 5.1): each entry is resolved on first use, and the outcome stays.
//!
//! The linker decides what a reference means. The JDK's `MethodHandleNatives` then makes the objects for method
//! types, method handles and call sites, and runs bootstrap methods.

use super::number;
use crate::classfile::{ClassFile, Constant, MemberRef};
use crate::link::{self, Call, ClassRef, FieldUse, Reference};
use crate::names::descriptor;
use crate::vm::{Exception, Klass, Method, Obj, Ref, Throws, Value, Vm};

const UPCALLS: &str = "java/lang/invoke/MethodHandleNatives";
const INVOKE_VIRTUAL: i32 = 5;

#[derive(Clone, Copy)]
pub enum Resolved {
    Class(Klass),
    Value(Value),
}

/// What a call site runs: an adapter that takes the site's arguments, then the appendix if there is one.
#[derive(Clone, Copy)]
pub struct Adapter {
    pub method: Method,
    pub appendix: Ref,
}

impl Vm {
    /// The class that the entry at `index` of `klass`'s pool names.
    pub fn class_at(&self, klass: Klass, index: u16) -> Throws<Klass> {
        if let Some(&Resolved::Class(class)) = klass.resolved.borrow().get(&index) {
            return Ok(class);
        }
        // No loader knows a hidden class by name.
        if index == klass.file.this_class {
            return Ok(klass);
        }
        let name = klass.file.class_name(index);
        let class = Klass::of(&link::sticky(self, &klass, index.into(), || {
            link::resolve_class(self, &klass, name)
        })?);
        klass
            .resolved
            .borrow_mut()
            .insert(index, Resolved::Class(class));
        Ok(class)
    }

    /// The member reference at `index` of `klass`'s pool, with its class resolved.
    pub fn member_at<'a>(&self, klass: &'a Klass, index: u16) -> Throws<(Klass, MemberRef<'a>)> {
        let member = klass
            .file
            .pool()
            .member(index)
            .ok_or_else(|| self.bad_entry(index))?;
        Ok((self.class_at(*klass, member.class_index)?, member))
    }

    /// Only code that was spared verification can get here.
    fn bad_entry(&self, index: u16) -> Exception {
        self.throw(
            "java/lang/VerifyError",
            &format!("Illegal constant pool index {index}"),
        )
    }

    /// The value that `ldc` pushes, and how its type's descriptor starts.
    pub fn constant_at(&self, klass: Klass, index: u16) -> Throws<(Value, u8)> {
        let pool = klass.file.pool();
        let constant = pool.get(index).ok_or_else(|| self.bad_entry(index))?;
        let letter = constant_letter(&klass.file, index);
        if let Constant::Class { .. } = constant {
            return Ok((self.class_at(klass, index)?.mirror().into(), letter));
        }
        if let Some(value) = number(constant) {
            return Ok((value, letter));
        }
        let known = || match klass.resolved.borrow().get(&index) {
            Some(&Resolved::Value(value)) => Some((value, letter)),
            _ => None,
        };
        if let Some(known) = known() {
            return Ok(known);
        }
        let resolved = link::sticky(self, &klass, index.into(), || match constant {
            Constant::String { text } => self.intern_text(klass.file.utf8(text)).map(Value::from),
            Constant::MethodType { descriptor } => self
                .type_object(klass, klass.file.utf8(descriptor))
                .map(Value::from),
            Constant::MethodHandle { kind, reference } => {
                self.method_handle(klass, index, kind, reference)
            }
            Constant::Dynamic { .. } => self.dynamic_constant(klass, index, letter),
            _ => Err(self.bad_entry(index)),
        });
        // If another thread finished first, its value stands.
        known().map(Ok).unwrap_or_else(|| {
            let value = resolved?;
            klass.held.borrow_mut().extend(value.object());
            klass
                .resolved
                .borrow_mut()
                .insert(index, Resolved::Value(value));
            Ok((value, letter))
        })
    }

    /// The `MethodType` for a method descriptor, or the `Class` for a field descriptor.
    fn type_object(&self, klass: Klass, text: &[u8]) -> Throws<Obj> {
        // HotSpot asks no other loader as long as a method's types are public ones of `java.lang` and `java.lang.invoke`.
        let mut is_universal = text.starts_with(b"(");
        let types = link::types(text).map(|field_type| {
            let Some(name) = descriptor::class_name(field_type) else {
                return self.primitive_mirror(field_type[0]).map(Some);
            };
            let universal = if is_universal {
                self.universal_class(name)?
            } else {
                None
            };
            is_universal = universal.is_some();
            let class = universal.map_or_else(|| link::resolve_class(self, &klass, name), Ok)?;
            Ok(Some(Klass::of(&class).mirror()))
        });
        let mut mirrors = types.collect::<Throws<Vec<_>>>()?;
        let mut result = mirrors.pop().flatten();
        if text.starts_with(b"(") {
            let parameters = self.new_references("java/lang/Class", &mirrors)?;
            result = self
                .upcall("findMethodHandleType", &[result.into(), parameters.into()])?
                .object();
        }
        result.ok_or_else(|| self.null_pointer())
    }

    fn universal_class(&self, name: &[u8]) -> Throws<Option<ClassRef<Self>>> {
        let element = name.rsplit(|&byte| byte == b'[').next().unwrap_or(name);
        let element = if name.starts_with(b"[") {
            descriptor::class_name(element)
        } else {
            Some(name)
        };
        if element.is_some_and(|element| {
            !matches!(
                descriptor::package(element),
                b"java/lang" | b"java/lang/invoke"
            )
        }) {
            return Ok(None);
        }
        Ok(link::find(self, &self.boot_loader, name)?.filter(|class| class.access().is_public()))
    }

    /// Calls a method of `MethodHandleNatives`, none of which is overloaded.
    fn upcall(&self, name: &str, arguments: &[Value]) -> Throws<Value> {
        // The first of these classes to be initialised must not be the one that the others need.
        self.initialised_class("java/lang/invoke/MethodHandle")?;
        let klass = self.initialised_class(UPCALLS)?;
        match klass
            .methods()
            .iter()
            .position(|method| method.name == name.as_bytes())
        {
            Some(index) => self.invoke(klass.method(index), arguments),
            None => Err(self.throw("java/lang/NoSuchMethodError", name)),
        }
    }

    /// JVMS 5.4.3.5.
    fn method_handle(
        &self,
        klass: Klass,
        index: u16,
        kind: u8,
        member_index: u16,
    ) -> Throws<Value> {
        let (named, member) = self.member_at(&klass, member_index)?;
        let MemberRef {
            name,
            descriptor,
            is_interface,
            ..
        } = member;
        let reference = Reference {
            accessor: Some(&klass.class),
            class: &named,
            name,
            descriptor,
            is_interface,
        };
        link::check_handle_kind(self, &reference, index)?;
        link::link(self, &named)?;
        match Call::of_handle(kind) {
            Some(call) => drop(link::resolve_handle_call(self, &reference, call)?),
            None => drop(link::resolve_field(self, &reference, FieldUse::Lookup)?),
        }
        // The types in the descriptor are loaded only once the member is found.
        let is_plain = matches!(descriptor, b"Ljava/lang/Object;" | b"Ljava/lang/String;");
        let universal = match descriptor::class_name(descriptor) {
            Some(name) if is_plain || !self.dialect.field_handles_ask_for_core_types() => {
                self.universal_class(name)?
            }
            _ => None,
        };
        let member_type = match universal {
            Some(class) => Klass::of(&class).mirror(),
            None => self.type_object(klass, descriptor)?,
        };
        let (caller, name) = (klass.mirror().into(), self.intern_text(name)?.into());
        self.upcall(
            "linkMethodHandleConstant",
            &[
                caller,
                i32::from(kind).into(),
                named.mirror().into(),
                name,
                member_type.into(),
            ],
        )
    }

    /// Resolves a bootstrap specifier and hands it to the upcall `name` (JVMS 5.4.3.6).
    fn bootstrap(&self, name: &str, klass: Klass, index: u16, appendix: Ref) -> Throws<Value> {
        self.check_native_stack()?;
        let pool = klass.file.pool();
        let Some(
            Constant::Dynamic {
                bootstrap,
                name_and_type,
            }
            | Constant::InvokeDynamic {
                bootstrap,
                name_and_type,
            },
        ) = pool.get(index)
        else {
            return Err(self.bad_entry(index));
        };
        let specifier = klass
            .file
            .bootstrap_method(bootstrap)
            .zip(pool.name_and_type(name_and_type));
        let ((handle, statics), (member_name, descriptor)) =
            specifier.ok_or_else(|| self.bad_entry(index))?;

        let mut arguments = vec![klass.mirror().into()];
        if self.dialect.bootstrap_upcalls_take_pool_index() {
            arguments.push(i32::from(index).into());
        }
        arguments.push(self.constant_at(klass, handle)?.0);
        arguments.push(self.intern_text(member_name)?.into());
        arguments.push(self.type_object(klass, descriptor)?.into());
        let statics = statics.map(|index| {
            self.constant_at(klass, index)
                .and_then(|(value, letter)| self.boxed(letter, value))
        });
        arguments.push(match statics.collect::<Throws<Vec<_>>>()?[..] {
            [] => Value::NULL,
            [Some(only)] if !only.klass().is_array() => only.into(),
            ref several => self.new_references("java/lang/Object", several)?.into(),
        });
        arguments.extend(appendix.map(Value::from));
        self.upcall(name, &arguments)
    }

    fn as_bootstrap_failure(&self, thrown: Exception) -> Exception {
        if thrown.is("java/lang/Error") {
            thrown
        } else {
            self.wrap("java/lang/BootstrapMethodError", thrown)
        }
    }

    fn dynamic_constant(&self, klass: Klass, index: u16, letter: u8) -> Throws<Value> {
        let value = self
            .bootstrap("linkDynamicConstant", klass, index, None)
            .map_err(|thrown| self.as_bootstrap_failure(thrown))?;
        match letter {
            b'L' | b'[' => Ok(value),
            _ => Ok(value
                .object()
                .and_then(Obj::unboxed)
                .ok_or_else(|| self.null_pointer())?
                .1),
        }
    }

    /// Links the `invokedynamic` at `offset` of `method`, whose operand is `index`.
    pub(in crate::vm) fn link_call_site(
        &self,
        method: Method,
        offset: u16,
        index: u16,
    ) -> Throws<Adapter> {
        let site = super::remembered::CALL_SITE | (method.index as u64) << 16 | u64::from(offset);
        link::sticky(self, &method.klass, site, || {
            self.link_adapter(method.klass, |appendix| {
                self.bootstrap("linkCallSite", method.klass, index, Some(appendix))
            })
            .map_err(|thrown| self.as_bootstrap_failure(thrown))
        })
    }

    /// Links a call in `klass` of a public signature-polymorphic method, such as `invokeExact`.
    pub(in crate::vm) fn link_polymorphic(
        &self,
        klass: Klass,
        method: Method,
        descriptor: &[u8],
    ) -> Throws<Adapter> {
        let method_type = self.type_object(klass, descriptor)?;
        let name = self.intern_text(method.name())?;
        self.link_adapter(klass, |appendix| {
            let [caller, holder, name, method_type, appendix] = [
                klass.mirror(),
                method.klass.mirror(),
                name,
                method_type,
                appendix,
            ]
            .map(Value::from);
            self.upcall(
                "linkMethod",
                &[
                    caller,
                    INVOKE_VIRTUAL.into(),
                    holder,
                    name,
                    method_type,
                    appendix,
                ],
            )
        })
    }

    fn link_adapter(
        &self,
        klass: Klass,
        link: impl FnOnce(Obj) -> Throws<Value>,
    ) -> Throws<Adapter> {
        let appendix_box = self.new_references("java/lang/Object", &[None])?;
        let member = link(appendix_box)?.object();
        let method = member
            .and_then(Method::of_member_name)
            .ok_or_else(|| self.null_pointer())?;
        let appendix = appendix_box.elements::<Ref>().get(0);
        self.initialise(method.klass)?;
        klass
            .held
            .borrow_mut()
            .extend(appendix.into_iter().chain([method.klass.mirror()]));
        Ok(Adapter { method, appendix })
    }
}

/// How the descriptor of a loadable constant's type starts.
pub(in crate::vm) fn constant_letter(file: &ClassFile, index: u16) -> u8 {
    match file.pool().get(index) {
        Some(Constant::Integer(_)) => b'I',
        Some(Constant::Float(_)) => b'F',
        Some(Constant::Long(_)) => b'J',
        Some(Constant::Double(_)) => b'D',
        Some(Constant::Dynamic { name_and_type, .. }) => file
            .pool()
            .name_and_type(name_and_type)
            .map_or(b'L', |(_, field_type)| field_type[0]),
        _ => b'L',
    }
}
