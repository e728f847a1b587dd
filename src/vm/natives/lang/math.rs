//! `Float`, `Double`, and the functions of `StrictMath` that were native until JDK 21. `libm` follows fdlibm, as they must.

use super::{Class, native};
use crate::vm::Vm;

macro_rules! functions {
    ($($name:literal => $function:ident($($parameter:ident),+),)*) => {
        &[$(native($name, |_: &Vm, $($parameter: f64),+| libm::$function($($parameter),+))),*]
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
            "sin" => sin(x),
            "cos" => cos(x),
            "tan" => tan(x),
            "asin" => asin(x),
            "acos" => acos(x),
            "atan" => atan(x),
            "log" => log(x),
            "log10" => log10(x),
            "sqrt" => sqrt(x),
            "sinh" => sinh(x),
            "cosh" => cosh(x),
            "tanh" => tanh(x),
            "expm1" => expm1(x),
            "log1p" => log1p(x),
            "atan2" => atan2(y, x),
            "IEEEremainder" => remainder(x, y),
        },
    ),
];
