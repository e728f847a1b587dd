//! A variation in which reflection lists methods and constructors in the order of the class file.
//!
//! HotSpot lists them by the addresses of their names. No program may rely on that, yet the JVM repeats it from run
//! to run, and with it the order in which the types of their parameters are loaded.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::jvmti::{ACC_STATIC, Env, Handle, Jvm, Member, Table, jni, tool};
use crate::journal::{ClassState, Inspector};

const ACC_PUBLIC: i32 = 1;
/// The flags of a `MemberName` for a static field.
const STATIC_FIELD: i32 = 2 << 24 | 1 << 18;
const RESOLVE: &CStr =
    c"(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;";

static TOOL: AtomicPtr<*const *const c_void> = AtomicPtr::new(ptr::null_mut());

/// `JNINativeMethod`.
#[repr(C)]
struct Native(
    *const c_char,
    *const c_char,
    extern "C" fn(Env, Handle, u8) -> Option<Handle>,
);

extern "C" fn methods(native: Env, class: Handle, only_public: u8) -> Option<Handle> {
    Jvm {
        tool: Env(TOOL.load(Ordering::Relaxed)),
        native,
    }
    .members(class, false, only_public != 0)
}

extern "C" fn constructors(native: Env, class: Handle, only_public: u8) -> Option<Handle> {
    Jvm {
        tool: Env(TOOL.load(Ordering::Relaxed)),
        native,
    }
    .members(class, true, only_public != 0)
}

/// `None` means that an exception is pending.
impl Jvm {
    /// Replaces the two natives of `Class`, on the releases in which [`Jvm::link`] works.
    pub fn list_members_in_file_order(&self) {
        TOOL.store(self.tool.0.cast_mut(), Ordering::Relaxed);
        let natives = [
            Native(
                c"getDeclaredMethods0".as_ptr(),
                c"(Z)[Ljava/lang/reflect/Method;".as_ptr(),
                methods,
            ),
            Native(
                c"getDeclaredConstructors0".as_ptr(),
                c"(Z)[Ljava/lang/reflect/Constructor;".as_ptr(),
                constructors,
            ),
        ];
        if let Some(class) = self
            .resolver()
            .and_then(|_| self.boot_class(c"java/lang/Class"))
        {
            call!(self.native.0, jni::REGISTER_NATIVES, class => Handle, &natives => &[Native; 2], 2 => i32; i32);
        }
        call!(self.native.0, jni::EXCEPTION_CLEAR, ; ());
    }

    fn boot_class(&self, name: &CStr) -> Option<Handle> {
        call!(self.native.0, jni::FIND_CLASS, name.as_ptr() => *const c_char; Option<Handle>)
    }

    /// `getter` is the JNI function for the kind of member.
    fn member(
        &self,
        getter: usize,
        class: Handle,
        name: &CStr,
        descriptor: &CStr,
    ) -> Option<Member> {
        let id = call!(self.native.0, getter, class => Handle, name.as_ptr() => *const c_char,
            descriptor.as_ptr() => *const c_char; Member);
        (!id.is_null()).then_some(id)
    }

    fn resolver(&self) -> Option<(Handle, Member)> {
        let class = self.boot_class(c"java/lang/invoke/MethodHandleNatives")?;
        Some((
            class,
            self.member(jni::GET_STATIC_METHOD_ID, class, c"resolve", RESOLVE)?,
        ))
    }

    /// Looks for a field that is not there, which links the class and neither initialises it nor loads another.
    fn link(&self, class: Handle) -> Option<()> {
        let (env, member_name) = (
            self.native.0,
            self.boot_class(c"java/lang/invoke/MemberName")?,
        );
        let wanted = call!(env, jni::ALLOC_OBJECT, member_name => Handle; Option<Handle>)?;
        let name = call!(env, jni::NEW_STRING_UTF, c"no such field".as_ptr() => *const c_char; Option<Handle>)?;
        let fields = [
            (c"clazz", c"Ljava/lang/Class;", class),
            (c"name", c"Ljava/lang/String;", name),
            (c"type", c"Ljava/lang/Object;", class),
        ];
        for (field, descriptor, value) in fields {
            let field = self.member(jni::GET_FIELD_ID, member_name, field, descriptor)?;
            call!(env, jni::SET_OBJECT_FIELD, wanted => Handle, field => Member, value => Handle; ());
        }
        let flags = self.member(jni::GET_FIELD_ID, member_name, c"flags", c"I")?;
        call!(env, jni::SET_INT_FIELD, wanted => Handle, flags => Member, STATIC_FIELD => i32; ());
        let (holder, resolve) = self.resolver()?;
        // No caller, no mode of lookup, and no error for a member that is missing.
        let arguments = [
            wanted.0.as_ptr().expose_provenance() as u64,
            0,
            0,
            u64::from_ne_bytes([1; 8]),
        ];
        call!(env, jni::CALL_STATIC_OBJECT_METHOD_A, holder => Handle, resolve => Member, &arguments => &[u64; 4];
            Option<Handle>);
        (call!(env, jni::EXCEPTION_CHECK, ; u8) == 0).then_some(())
    }

    fn members(
        &self,
        class: Handle,
        wants_constructors: bool,
        only_public: bool,
    ) -> Option<Handle> {
        if matches!(self.state(class), ClassState::Loaded) {
            self.link(class)?;
        }
        let flagged = self.methods(class).filter_map(|(method, name)| {
            let mut flags = 0;
            tool!(self.tool, GET_METHOD_MODIFIERS, method => Member, &mut flags => &mut i32);
            let is_wanted = if wants_constructors {
                name == "<init>"
            } else {
                !name.starts_with('<')
            };
            (is_wanted && (!only_public || flags & ACC_PUBLIC != 0))
                .then_some((method, flags & ACC_STATIC != 0))
        });
        let (env, chosen) = (self.native.0, flagged.collect::<Vec<_>>());
        let kind = self.boot_class(if wants_constructors {
            c"java/lang/reflect/Constructor"
        } else {
            c"java/lang/reflect/Method"
        })?;
        let array = call!(env, jni::NEW_OBJECT_ARRAY, chosen.len() as i32 => i32, kind => Handle,
            None => Option<Handle>; Option<Handle>)?;
        for (index, (method, is_static)) in chosen.into_iter().enumerate() {
            let member = call!(env, jni::TO_REFLECTED_METHOD, class => Handle, method => Member,
                is_static.into() => u8; Option<Handle>)?;
            call!(env, jni::SET_OBJECT_ARRAY_ELEMENT, array => Handle, index as i32 => i32, member => Handle; ());
        }
        Some(array)
    }
}
