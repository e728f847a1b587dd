//! The few functions of JNI and JVMTI that the agent calls, by their places in the specifications' tables.

use std::ffi::{CStr, c_char, c_void};
use std::iter::successors;
use std::mem::transmute;
use std::ptr::{self, NonNull};

use crate::journal::{ClassState, Id, Inspector, Value};
use crate::names::mutf8;

/// Points to a table of functions, each of which takes it as its first argument.
pub type Table = *const *const *const c_void;

/// A `JNIEnv` or a `jvmtiEnv`. Only the JVM makes one, as an argument of a callback.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Env(pub(super) Table);

/// A local reference. Only the JVM makes one, and it lasts until the callback returns.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(pub(super) NonNull<c_void>);

/// A `jfieldID` or a `jmethodID`.
pub type Member = *mut c_void;

const JVMTI_VERSION_9: i32 = 0x3009_0000;
const CAN_TAG_OBJECTS: u32 = 1;
const CAN_ACCESS_LOCAL_VARIABLES: u32 = 1 << 14;
const CAN_MAINTAIN_ORIGINAL_METHOD_ORDER: u32 = 1 << 15;
const CAN_GENERATE_EXCEPTION_EVENTS: u32 = 1 << 17;
const CAN_GENERATE_BREAKPOINT_EVENTS: u32 = 1 << 19;
const FIRST_EVENT: i32 = 50;
const STATUS_PREPARED: i32 = 2;
const STATUS_INITIALIZED: i32 = 4;
const STATUS_ERROR: i32 = 8;
pub const ACC_STATIC: i32 = 8;

/// JNI's table, counted from 0. A getter's variants follow it in the order of `PRIMITIVES`.
pub mod jni {
    pub const GET_ENV: usize = 6;
    pub const FIND_CLASS: usize = 6;
    pub const TO_REFLECTED_METHOD: usize = 9;
    pub const GET_SUPERCLASS: usize = 10;
    pub const EXCEPTION_CLEAR: usize = 17;
    pub const PUSH_LOCAL_FRAME: usize = 19;
    pub const POP_LOCAL_FRAME: usize = 20;
    pub const ALLOC_OBJECT: usize = 27;
    pub const GET_OBJECT_CLASS: usize = 31;
    pub const GET_FIELD_ID: usize = 94;
    pub const GET_OBJECT_FIELD: usize = 95;
    pub const SET_OBJECT_FIELD: usize = 104;
    pub const SET_INT_FIELD: usize = 109;
    pub const GET_STATIC_METHOD_ID: usize = 113;
    pub const CALL_STATIC_OBJECT_METHOD_A: usize = 116;
    pub const GET_STATIC_OBJECT_FIELD: usize = 145;
    pub const GET_STRING_LENGTH: usize = 164;
    pub const NEW_STRING_UTF: usize = 167;
    pub const GET_ARRAY_LENGTH: usize = 171;
    pub const NEW_OBJECT_ARRAY: usize = 172;
    pub const GET_OBJECT_ARRAY_ELEMENT: usize = 173;
    pub const SET_OBJECT_ARRAY_ELEMENT: usize = 174;
    pub const GET_BOOLEAN_ARRAY_REGION: usize = 199;
    pub const REGISTER_NATIVES: usize = 215;
    pub const GET_STRING_REGION: usize = 220;
    pub const EXCEPTION_CHECK: usize = 228;
    pub const PRIMITIVES: &[u8] = b"ZBCSIJFD";
}

/// JVMTI's table, counted from 1.
pub mod tool {
    pub const SET_EVENT_NOTIFICATION_MODE: usize = 2;
    pub const GET_LOCAL_OBJECT: usize = 21;
    pub const SET_BREAKPOINT: usize = 38;
    pub const DEALLOCATE: usize = 47;
    pub const GET_CLASS_SIGNATURE: usize = 48;
    pub const GET_CLASS_STATUS: usize = 49;
    pub const GET_CLASS_METHODS: usize = 52;
    pub const GET_CLASS_FIELDS: usize = 53;
    pub const GET_CLASS_LOADER: usize = 57;
    pub const GET_FIELD_NAME: usize = 60;
    pub const GET_FIELD_MODIFIERS: usize = 62;
    pub const GET_METHOD_NAME: usize = 64;
    pub const GET_METHOD_MODIFIERS: usize = 66;
    pub const GET_LOADED_CLASSES: usize = 78;
    pub const GET_TAG: usize = 106;
    pub const SET_TAG: usize = 107;
    pub const FORCE_GARBAGE_COLLECTION: usize = 108;
    pub const SET_EVENT_CALLBACKS: usize = 122;
    pub const ADD_CAPABILITIES: usize = 142;
}

/// Calls a function of a table. Its parameters must be those that the specification gives the function.
macro_rules! call {
    ($table:expr, $index:expr, $($argument:expr => $type:ty),*; $result:ty) => {{
        let (table, index): (Table, usize) = ($table, $index);
        // SAFETY: the table is the JVM's, and each use below spells the function's type as its specification does.
        let function: extern "C" fn(Table $(, $type)*) -> $result = unsafe { transmute(*(*table).add(index)) };
        function(table $(, $argument)*)
    }};
}

/// Calls JVMTI. A call that fails leaves its results as they were, which is empty.
macro_rules! tool {
    ($env:expr, $function:ident $(, $argument:expr => $type:ty)*) => {
        call!($env.0, tool::$function - 1, $($argument => $type),*; i32)
    };
}

/// Asks for events, and gives 0 or an error's number.
///
/// # Safety
/// `vm` is a `JavaVM`, and each callback fits its event.
pub unsafe fn listen(vm: Table, callbacks: &[(i32, *const c_void)]) -> i32 {
    let mut env = Env(ptr::null());
    if call!(vm, jni::GET_ENV, &mut env => &mut Env, JVMTI_VERSION_9 => i32; i32) != 0 {
        return -1;
    }
    let events = CAN_GENERATE_EXCEPTION_EVENTS | CAN_GENERATE_BREAKPOINT_EVENTS;
    let capabilities = [
        CAN_TAG_OBJECTS | CAN_ACCESS_LOCAL_VARIABLES | CAN_MAINTAIN_ORIGINAL_METHOD_ORDER | events,
        0,
        0,
        0,
    ];
    let mut error = tool!(env, ADD_CAPABILITIES, &capabilities => &[u32; 4]);
    let mut table = [ptr::null(); 16];
    for &(event, callback) in callbacks {
        table[(event - FIRST_EVENT) as usize] = callback;
    }
    error |= tool!(env, SET_EVENT_CALLBACKS, table.as_ptr() => *const *const c_void, size_of_val(&table) as i32 => i32);
    // SAFETY: the function has this type. It is variadic, which `call!` cannot spell.
    let set_mode: extern "C" fn(Env, i32, i32, Option<Handle>, ...) -> i32 =
        unsafe { transmute(*(*env.0).add(tool::SET_EVENT_NOTIFICATION_MODE - 1)) };
    callbacks.iter().fold(error, |error, &(event, _)| {
        error | set_mode(env, 1, event, None)
    })
}

/// The number that the JVM's log gives the current thread.
#[cfg(not(target_os = "macos"))]
pub fn thread_number() -> u64 {
    unsafe extern "C" {
        safe fn gettid() -> i32;
    }
    gettid() as u64
}

#[cfg(target_os = "macos")]
pub fn thread_number() -> u64 {
    unsafe extern "C" {
        safe fn mach_thread_self() -> u32;
    }
    mach_thread_self().into()
}

/// The JVM, for the length of one callback.
pub struct Jvm {
    pub tool: Env,
    pub native: Env,
}

struct Field {
    id: Member,
    name: String,
    /// The first letter of its descriptor.
    kind: u8,
    is_static: bool,
}

impl Jvm {
    /// Asks for a breakpoint event at the start of each method of this name in a linked class.
    pub fn break_at(&self, class: Handle, method_name: &str) {
        for (method, _) in self.methods(class).filter(|(_, name)| name == method_name) {
            tool!(self.tool, SET_BREAKPOINT, method => Member, 0 => i64);
        }
    }

    /// The methods of a linked class with their names, in the order of its class file.
    pub(super) fn methods(&self, class: Handle) -> impl Iterator<Item = (Member, String)> {
        let (mut count, mut ids) = (0, ptr::null_mut());
        tool!(self.tool, GET_CLASS_METHODS, class => Handle, &mut count => &mut i32, &mut ids => &mut *mut Member);
        self.take(ids, count as usize).into_iter().map(|method| {
            let mut name = ptr::null_mut();
            tool!(self.tool, GET_METHOD_NAME, method => Member, &mut name => &mut *mut c_char, 0 => usize, 0 => usize);
            (method, self.take_text(name))
        })
    }

    /// A local variable of the current thread's innermost frame.
    pub fn local(&self, slot: i32) -> Option<Handle> {
        let mut object = None;
        tool!(self.tool, GET_LOCAL_OBJECT, None => Option<Handle>, 0 => i32, slot => i32,
            &mut object => &mut Option<Handle>);
        object
    }

    /// Copies and frees an array that JVMTI allocated.
    fn take<T: Copy>(&self, items: *mut T, count: usize) -> Vec<T> {
        if items.is_null() {
            return Vec::new();
        }
        // SAFETY: JVMTI has just written `count` items there.
        let copy = unsafe { std::slice::from_raw_parts(items, count) }.to_vec();
        tool!(self.tool, DEALLOCATE, items.cast() => *mut c_void);
        copy
    }

    fn take_text(&self, text: *mut c_char) -> String {
        let length = if text.is_null() {
            0
        } else {
            // SAFETY: JVMTI has just written a C string there.
            unsafe { CStr::from_ptr(text) }.count_bytes()
        };
        mutf8::decode(&self.take(text.cast::<u8>(), length)).into_owned()
    }

    /// Frees the local references that `action` makes, which would keep their objects alive.
    fn in_local_frame(&self, action: impl FnOnce()) {
        call!(self.native.0, jni::PUSH_LOCAL_FRAME, 16 => i32; i32);
        action();
        call!(self.native.0, jni::POP_LOCAL_FRAME, None => Option<Handle>; Option<Handle>);
    }

    /// JNI's own `GetFieldID` would initialise the class.
    fn fields(&self, class: Handle) -> impl Iterator<Item = Field> {
        let (mut count, mut ids) = (0, ptr::null_mut());
        tool!(self.tool, GET_CLASS_FIELDS, class => Handle, &mut count => &mut i32, &mut ids => &mut *mut Member);
        self.take(ids, count as usize).into_iter().map(move |id| {
            let (mut name, mut descriptor, mut flags) = (ptr::null_mut(), ptr::null_mut(), 0);
            tool!(self.tool, GET_FIELD_NAME, class => Handle, id => Member, &mut name => &mut *mut c_char,
                &mut descriptor => &mut *mut c_char, 0 => usize);
            tool!(self.tool, GET_FIELD_MODIFIERS, class => Handle, id => Member, &mut flags => &mut i32);
            let kind = self.take_text(descriptor).bytes().next().unwrap_or(b'L');
            Field { id, name: self.take_text(name), kind, is_static: flags & ACC_STATIC != 0 }
        })
    }

    /// `holder` is the class of a static field, and otherwise the object.
    fn read(&self, holder: Handle, field: &Field) -> Value<Handle> {
        let first = if field.is_static {
            jni::GET_STATIC_OBJECT_FIELD
        } else {
            jni::GET_OBJECT_FIELD
        };
        let getter = jni::PRIMITIVES
            .iter()
            .position(|&kind| kind == field.kind)
            .map_or(first, |at| first + 1 + at);
        macro_rules! get {
            ($type:ty) => {
                call!(self.native.0, getter, holder => Handle, field.id => Member; $type)
            };
        }
        match field.kind {
            b'Z' => Value::Boolean(get!(u8) != 0),
            b'B' => Value::Integer(get!(i8).into()),
            b'C' => Value::Char(get!(u16)),
            b'S' => Value::Integer(get!(i16).into()),
            b'I' => Value::Integer(get!(i32).into()),
            b'J' => Value::Integer(get!(i64)),
            b'F' => Value::Float(get!(f32)),
            b'D' => Value::Double(get!(f64)),
            _ => Value::Reference(get!(Option<Handle>)),
        }
    }

    fn signature(&self, class: Handle) -> String {
        let mut signature = ptr::null_mut();
        tool!(self.tool, GET_CLASS_SIGNATURE, class => Handle, &mut signature => &mut *mut c_char, 0 => usize);
        self.take_text(signature)
    }
}

impl Inspector for Jvm {
    type Object = Handle;

    fn thread_number(&self) -> u64 {
        thread_number()
    }

    /// `Throwable.backtrace` is a list of arrays. In each, one array holds classes, and a later one is the next.
    fn stack_trace(&self, throwable: Handle) -> Vec<Handle> {
        let objects = |array| {
            (0..self.length(array)).filter_map(move |index| self.element(array, index).object())
        };
        let lists = |chunk| {
            objects(chunk)
                .filter(|&part| self.signature(self.class_of(part)) == "[Ljava/lang/Object;")
        };
        let chunks = successors(self.field(throwable, "backtrace").object(), |&chunk| {
            lists(chunk).nth(1)
        });
        chunks
            .filter_map(|chunk| lists(chunk).next())
            .flat_map(objects)
            .collect()
    }

    fn tag(&self, object: Handle) -> Id {
        let mut tag = 0;
        tool!(self.tool, GET_TAG, object => Handle, &mut tag => &mut Id);
        tag
    }

    fn set_tag(&self, object: Handle, tag: Id) {
        tool!(self.tool, SET_TAG, object => Handle, tag => Id);
    }

    fn class_of(&self, object: Handle) -> Handle {
        call!(self.native.0, jni::GET_OBJECT_CLASS, object => Handle; Handle)
    }

    fn field(&self, object: Handle, name: &str) -> Value<Handle> {
        let ancestry: Vec<_> =
            successors(Some(self.class_of(object)), |&class| self.superclass(class)).collect();
        let mut fields = ancestry
            .into_iter()
            .rev()
            .flat_map(|class| self.fields(class));
        let field = fields.find(|field| !field.is_static && field.name == name);
        field.map_or(Value::Reference(None), |field| self.read(object, &field))
    }

    fn text(&self, string: Handle) -> String {
        let length = call!(self.native.0, jni::GET_STRING_LENGTH, string => Handle; i32);
        let mut units = vec![0; length as usize];
        call!(self.native.0, jni::GET_STRING_REGION, string => Handle, 0 => i32, length => i32,
            units.as_mut_ptr() => *mut u16; ());
        String::from_utf16_lossy(&units)
    }

    fn length(&self, array: Handle) -> usize {
        call!(self.native.0, jni::GET_ARRAY_LENGTH, array => Handle; i32) as usize
    }

    fn element(&self, array: Handle, index: usize) -> Value<Handle> {
        let (kind, index) = (
            self.signature(self.class_of(array)).as_bytes()[1],
            index as i32,
        );
        let Some(variant) = jni::PRIMITIVES
            .iter()
            .position(|&primitive| primitive == kind)
        else {
            let getter = jni::GET_OBJECT_ARRAY_ELEMENT;
            return Value::Reference(
                call!(self.native.0, getter, array => Handle, index => i32; Option<Handle>),
            );
        };
        macro_rules! get {
            ($type:ty) => {{
                let mut element = <$type>::default();
                call!(self.native.0, jni::GET_BOOLEAN_ARRAY_REGION + variant, array => Handle, index => i32, 1 => i32,
                    &mut element => &mut $type; ());
                element
            }};
        }
        match kind {
            b'Z' => Value::Boolean(get!(u8) != 0),
            b'B' => Value::Integer(get!(i8).into()),
            b'C' => Value::Char(get!(u16)),
            b'S' => Value::Integer(get!(i16).into()),
            b'I' => Value::Integer(get!(i32).into()),
            b'J' => Value::Integer(get!(i64)),
            b'F' => Value::Float(get!(f32)),
            _ => Value::Double(get!(f64)),
        }
    }

    fn name(&self, class: Handle) -> String {
        let signature = self.signature(class);
        if signature.len() == 1 {
            let keywords = [
                "boolean", "byte", "char", "short", "int", "long", "float", "double",
            ];
            let variant = jni::PRIMITIVES
                .iter()
                .position(|&kind| [kind] == signature.as_bytes());
            return variant
                .map_or("void", |variant| keywords[variant])
                .to_owned();
        }
        let name = signature
            .strip_prefix('L')
            .and_then(|name| name.strip_suffix(';'))
            .unwrap_or(&signature);
        // A dot in a signature stands before a hidden class's suffix.
        name.split('.')
            .map(|part| part.replace('/', "."))
            .collect::<Vec<_>>()
            .join("/")
    }

    fn superclass(&self, class: Handle) -> Option<Handle> {
        call!(self.native.0, jni::GET_SUPERCLASS, class => Handle; Option<Handle>)
    }

    fn loader(&self, class: Handle) -> Option<Handle> {
        let mut loader = None;
        tool!(self.tool, GET_CLASS_LOADER, class => Handle, &mut loader => &mut Option<Handle>);
        loader
    }

    fn state(&self, class: Handle) -> ClassState {
        let mut status = 0;
        tool!(self.tool, GET_CLASS_STATUS, class => Handle, &mut status => &mut i32);
        match status {
            _ if status & STATUS_ERROR != 0 => ClassState::Failed,
            _ if status & STATUS_INITIALIZED != 0 => ClassState::Initialised,
            _ if status & STATUS_PREPARED != 0 => ClassState::Linked,
            _ => ClassState::Loaded,
        }
    }

    fn statics(&self, class: Handle) -> Vec<(String, Value<Handle>)> {
        let statics = self.fields(class).filter(|field| field.is_static);
        statics
            .map(|field| (field.name.clone(), self.read(class, &field)))
            .collect()
    }

    fn for_each_class(&self, visit: &mut dyn FnMut(Handle)) {
        self.in_local_frame(|| {
            let (mut count, mut classes) = (0, ptr::null_mut());
            tool!(self.tool, GET_LOADED_CLASSES, &mut count => &mut i32, &mut classes => &mut *mut Handle);
            self.take(classes, count as usize).into_iter().for_each(visit);
        });
    }

    fn collect_garbage(&self) {
        tool!(self.tool, FORCE_GARBAGE_COLLECTION);
    }
}
