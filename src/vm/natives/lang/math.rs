//! `Float`, `Double`, and the functions of `StrictMath` that were native until JDK 21.
//!
//! Those must give the bits of fdlibm 5.3, which its descendants in C libraries and crates do not. So they run the
//! JDK's own copy, in `libjava`.

use std::cell::OnceCell;
use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStringExt;

use super::{Class, native};
use crate::vm::{Throws, Vm};

macro_rules! functions {
    ($($name:ident($($parameter:ident),+),)*) => {
        &[
            native("sqrt", |_: &Vm, x: f64| x.sqrt()),
            $(native(stringify!($name), |vm: &Vm, $($parameter: f64),+| -> Throws<f64> {
                type Function = extern "C" fn(usize, usize, $($parameter: f64),+) -> f64;
                #[derive(Default)]
                struct Found(OnceCell<*mut c_void>);

                let address = symbol(vm, &vm.native_state::<Found>().0, stringify!($name))?;
                // SAFETY: that is the form which JNI gives it. It uses neither the environment nor the class.
                let function = unsafe { std::mem::transmute::<*mut c_void, Function>(address) };
                Ok(function(0, 0, $($parameter),+))
            })),*
        ]
    };
}

pub const NATIVES: &[Class] = &[
    (
        "java/lang/Float",
        &[
            native("floatToRawIntBits", |_: &Vm, value: f32| {
                value.to_bits() as i32
            }),
            native("intBitsToFloat", |_: &Vm, bits: i32| {
                f32::from_bits(bits as u32)
            }),
        ],
    ),
    (
        "java/lang/Double",
        &[
            native("doubleToRawLongBits", |_: &Vm, value: f64| {
                value.to_bits() as i64
            }),
            native("longBitsToDouble", |_: &Vm, bits: i64| {
                f64::from_bits(bits as u64)
            }),
        ],
    ),
    (
        "java/lang/StrictMath",
        functions! {
            sin(x),
            cos(x),
            tan(x),
            asin(x),
            acos(x),
            atan(x),
            log(x),
            log10(x),
            sinh(x),
            cosh(x),
            tanh(x),
            expm1(x),
            log1p(x),
            atan2(y, x),
            IEEEremainder(x, y),
        },
    ),
];

/// The address of a function of `StrictMath`, which `found` remembers.
fn symbol(vm: &Vm, found: &OnceCell<*mut c_void>, name: &str) -> Throws<*mut c_void> {
    if let Some(&address) = found.get() {
        return Ok(address);
    }
    let succeeded = |address: *mut c_void| {
        if !address.is_null() {
            return Ok(address);
        }
        // SAFETY: after a failure it gives a C string.
        let reason = unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy();
        Err(vm.throw(
            "java/lang/UnsatisfiedLinkError",
            &format!("StrictMath.{name}: {reason}"),
        ))
    };
    let open = |file: &str| {
        let path = vm
            .jdk
            .runtime_home()
            .join("lib")
            .join(file)
            .into_os_string();
        let path = CString::new(path.into_vec()).unwrap_or_default();
        // SAFETY: the JDK's libraries start nothing when they are loaded.
        succeeded(unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) })
    };
    // `libjava` links against this one, whose code is never called.
    open("server/libjvm.so")?;
    let library = open("libjava.so")?;
    let symbol = CString::new(format!("Java_java_lang_StrictMath_{name}")).unwrap_or_default();
    // SAFETY: the library is open, and is never closed.
    let address = succeeded(unsafe { libc::dlsym(library, symbol.as_ptr()) })?;
    Ok(*found.get_or_init(|| address))
}
