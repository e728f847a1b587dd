//! The interpreter's loop.

use std::cmp::Ordering;

use super::quicken::Next;
use super::stack::{Frame, Stack};
use crate::link::Call;
use crate::vm::code::{Case, Kind, Op};
use crate::vm::heap::ARRAY_DATA;
use crate::vm::natives::Arguments;
use crate::vm::runtime::{Adapter, KEY_FIELD};
use crate::vm::{Exception, Klass, Method, Obj, Ref, Throws, Value, Vm};

fn compare<T: PartialOrd>(left: T, right: T, unordered: i32) -> i32 {
    left.partial_cmp(&right)
        .map_or(unordered, |order: Ordering| order as i32)
}

fn pointer<T>(address: u64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// Runs from the frame `entry` until it returns or throws.
///
/// # Safety
/// `entry` is the top frame of `stack`, the current thread's. Its method's operations come from verified
/// bytecode or from the boot loader, so each register holds what its operation expects; and the classes and methods
/// that operations point at are kept alive by the class of the running method.
#[allow(
    unsafe_op_in_unsafe_fn,
    reason = "nearly every line relies on the one contract above"
)]
#[allow(
    unused_assignments,
    reason = "`away!` reads the whole place back wherever it is used"
)]
pub unsafe fn run(vm: &Vm, stack: &Stack, entry: *mut Frame) -> Throws<Value> {
    let mut frame = entry;
    let mut pc: *const Op = (*frame).pc;
    let mut registers: *mut Value = (*frame).registers;

    'dispatch: loop {
        let thrown: Exception = 'throw: {
            /// A register of the current operation.
            macro_rules! reg {
                ($field:ident) => {
                    *registers.add(usize::from((*pc).$field))
                };
            }
            macro_rules! next {
                () => {{
                    pc = pc.add(1);
                    continue 'dispatch;
                }};
            }
            macro_rules! set {
                ($value:expr) => {{
                    let value = Value::from($value);
                    reg!(a) = value;
                    next!()
                }};
            }
            /// Runs code outside the loop. Reading the place back, rather than keeping it across the call, lets the
            /// compiler leave it in the processor's registers everywhere else.
            macro_rules! away {
                ($action:expr) => {{
                    (*frame).pc = pc;
                    stack.top.set(frame);
                    let result = $action;
                    frame = stack.top.get();
                    (pc, registers) = ((*frame).pc, (*frame).registers);
                    result
                }};
            }
            /// Runs code outside the loop that may throw.
            macro_rules! outside {
                ($action:expr) => {
                    match away!(vm.scoped(|| $action)) {
                        Ok(value) => value,
                        Err(thrown) => break 'throw thrown,
                    }
                };
            }
            macro_rules! throw {
                ($failure:expr) => {{
                    (*frame).pc = pc;
                    stack.top.set(frame);
                    break 'throw $failure.raise(vm);
                }};
            }
            macro_rules! object {
                ($field:ident) => {
                    match reg!($field).object() {
                        Some(object) => object,
                        None => throw!(Trap::Null),
                    }
                };
            }
            /// Only a jump can start a loop, so only jumps use up a thread's time.
            macro_rules! jump {
                ($target:expr) => {{
                    let target = $target;
                    if vm.scheduler.tick() {
                        away!(vm.yield_now());
                    }
                    pc = target;
                    continue 'dispatch;
                }};
            }
            macro_rules! branch {
                ($condition:expr) => {
                    if $condition {
                        jump!(pc.byte_offset(((*pc).x as i64 >> 32) as isize))
                    } else {
                        next!()
                    }
                };
            }
            /// Computes `a` from `b` and either `c` or the constant, read by the given methods of `Value`.
            macro_rules! compute {
                ($read:ident, |$left:ident| $result:expr) => {{
                    let $left = reg!(b).$read();
                    set!($result)
                }};
                ($read:ident, |$left:ident, $right:ident| $result:expr) => {{
                    let $right = reg!(c).$read();
                    compute!($read, |$left| $result)
                }};
                ($read:ident, K, |$left:ident, $right:ident| $result:expr) => {{
                    let $right = Value((*pc).x).$read();
                    compute!($read, |$left| $result)
                }};
            }
            macro_rules! divide {
                ($read:ident, $operation:ident) => {
                    compute!($read, |left, right| if right == 0 {
                        throw!(Trap::DivisionByZero)
                    } else {
                        left.$operation(right)
                    })
                };
            }
            /// The address of element `c` of array `b`.
            macro_rules! element {
                ($type:ty) => {{
                    let (array, index) = (object!(b), reg!(c).int());
                    if index as u32 as usize >= array.length() {
                        throw!(Trap::Index(index, array))
                    }
                    array
                        .pointer::<$type>(ARRAY_DATA as usize)
                        .add(index as u32 as usize)
                }};
            }
            macro_rules! field {
                ($type:ty) => {
                    object!(b).pointer::<$type>((*pc).x as usize)
                };
            }
            macro_rules! global {
                ($type:ty) => {
                    pointer::<$type>((*pc).x)
                };
            }
            macro_rules! load {
                ($address:expr) => {
                    set!(i64::from(*$address))
                };
            }
            macro_rules! store {
                ($address:expr $(, $mask:literal)?) => {{
                    *$address = (reg!(a).0 $(& $mask)?) as _;
                    next!()
                }};
            }
            macro_rules! call {
                ($method:expr) => {{
                    let method: Method = $method;
                    let callee_registers = &raw mut reg!(b);
                    if frame >= stack.last_frame || callee_registers > stack.last_register {
                        throw!(Trap::StackOverflow)
                    }
                    (*frame).pc = pc;
                    frame = frame.add(1);
                    registers = callee_registers;
                    (*frame).method = method;
                    (*frame).registers = registers;
                    pc = method.entry.get();
                    continue 'dispatch;
                }};
            }
            /// Calls the method that receiver `b` selects. `$key` stands for the other three.
            macro_rules! call_selected {
                ($key:expr, $call:expr, $resolved:expr, $named:expr) => {{
                    let (key, receiver) = ($key, object!(b).klass());
                    call!(match vm.dispatch.selected(receiver, key) {
                        Some(method) => method,
                        None => {
                            let (named, resolved) = ($named, $resolved);
                            outside!(vm.select(key, $call, named, resolved, receiver))
                        }
                    })
                }};
            }
            macro_rules! call_adapter {
                () => {{
                    let Adapter { method, appendix } = *global!(Adapter);
                    *(&raw mut reg!(b)).add(usize::from((*pc).c)) = appendix.into();
                    call!(method)
                }};
            }
            /// The method that a call's last argument stands for.
            macro_rules! member {
                () => {
                    match (*(&raw const reg!(b)).add(usize::from((*pc).c) - 1))
                        .object()
                        .and_then(Method::of_member_name)
                    {
                        Some(method) => method,
                        None => throw!(Trap::Null),
                    }
                };
            }
            macro_rules! finish {
                ($value:expr) => {{
                    let value = $value;
                    if frame == entry {
                        return Ok(value);
                    }
                    frame = frame.sub(1);
                    (pc, registers) = ((*frame).pc, (*frame).registers);
                    set!(value)
                }};
            }
            /// Does the first operation of a pair, and goes on with the second, whose kind is known.
            macro_rules! then {
                ($value:expr, $second:expr) => {{
                    reg!(a) = Value::from($value);
                    pc = pc.add(1);
                    $second
                }};
            }
            macro_rules! lock {
                ($object:expr) => {{
                    let object = $object;
                    if !vm.try_lock(object) {
                        outside!(vm.lock(object));
                    }
                }};
            }
            macro_rules! call_direct {
                () => {{
                    object!(b);
                    call!(Method::from_bits((*pc).x))
                }};
            }

            match (*pc).kind {
                Kind::MoveThenMove => then!(reg!(b), set!(reg!(b))),
                Kind::MoveThenInvokeDirect => then!(reg!(b), call_direct!()),
                Kind::MoveThenInvokeStatic => then!(reg!(b), call!(Method::from_bits((*pc).x))),
                Kind::MoveThenMoveThenInvokeDirect => {
                    then!(reg!(b), then!(reg!(b), call_direct!()))
                }
                Kind::MoveThenMoveThenInvokeStatic => {
                    then!(reg!(b), then!(reg!(b), call!(Method::from_bits((*pc).x))))
                }
                Kind::ConstThenReturn => then!(Value((*pc).x), finish!(reg!(b))),
                Kind::IAddKThenGoto => {
                    then!(reg!(b).int().wrapping_add((*pc).x as i32), branch!(true))
                }

                Kind::Move => set!(reg!(b)),
                Kind::Const => set!(Value((*pc).x)),

                Kind::IAdd => compute!(int, |l, r| l.wrapping_add(r)),
                Kind::ISub => compute!(int, |l, r| l.wrapping_sub(r)),
                Kind::IMul => compute!(int, |l, r| l.wrapping_mul(r)),
                Kind::IDiv => divide!(int, wrapping_div),
                Kind::IRem => divide!(int, wrapping_rem),
                Kind::IAnd => compute!(int, |l, r| l & r),
                Kind::IOr => compute!(int, |l, r| l | r),
                Kind::IXor => compute!(int, |l, r| l ^ r),
                Kind::IShl => compute!(int, |l, r| l.wrapping_shl(r as u32)),
                Kind::IShr => compute!(int, |l, r| l.wrapping_shr(r as u32)),
                Kind::IUshr => compute!(int, |l, r| (l as u32).wrapping_shr(r as u32) as i32),
                Kind::INeg => compute!(int, |l| l.wrapping_neg()),
                Kind::IAddK => compute!(int, K, |l, r| l.wrapping_add(r)),
                Kind::IMulK => compute!(int, K, |l, r| l.wrapping_mul(r)),
                Kind::IDivK => compute!(int, K, |l, r| l.checked_div(r).unwrap_unchecked()),
                Kind::IRemK => compute!(int, K, |l, r| l.checked_rem(r).unwrap_unchecked()),
                Kind::IAndK => compute!(int, K, |l, r| l & r),
                Kind::IOrK => compute!(int, K, |l, r| l | r),
                Kind::IXorK => compute!(int, K, |l, r| l ^ r),
                Kind::IShlK => compute!(int, K, |l, r| l.wrapping_shl(r as u32)),
                Kind::IShrK => compute!(int, K, |l, r| l.wrapping_shr(r as u32)),
                Kind::IUshrK => compute!(int, K, |l, r| (l as u32).wrapping_shr(r as u32) as i32),

                Kind::LAdd => compute!(long, |l, r| l.wrapping_add(r)),
                Kind::LSub => compute!(long, |l, r| l.wrapping_sub(r)),
                Kind::LMul => compute!(long, |l, r| l.wrapping_mul(r)),
                Kind::LDiv => divide!(long, wrapping_div),
                Kind::LRem => divide!(long, wrapping_rem),
                Kind::LAnd => compute!(long, |l, r| l & r),
                Kind::LOr => compute!(long, |l, r| l | r),
                Kind::LXor => compute!(long, |l, r| l ^ r),
                Kind::LShl => compute!(long, |l, r| l.wrapping_shl(r as u32)),
                Kind::LShr => compute!(long, |l, r| l.wrapping_shr(r as u32)),
                Kind::LUshr => compute!(long, |l, r| (l as u64).wrapping_shr(r as u32) as i64),
                Kind::LNeg => compute!(long, |l| l.wrapping_neg()),
                Kind::LAddK => compute!(long, K, |l, r| l.wrapping_add(r)),
                Kind::LMulK => compute!(long, K, |l, r| l.wrapping_mul(r)),
                Kind::LDivK => compute!(long, K, |l, r| l.checked_div(r).unwrap_unchecked()),
                Kind::LRemK => compute!(long, K, |l, r| l.checked_rem(r).unwrap_unchecked()),
                Kind::LAndK => compute!(long, K, |l, r| l & r),
                Kind::LOrK => compute!(long, K, |l, r| l | r),
                Kind::LXorK => compute!(long, K, |l, r| l ^ r),
                Kind::LShlK => compute!(long, K, |l, r| l.wrapping_shl(r as u32)),
                Kind::LShrK => compute!(long, K, |l, r| l.wrapping_shr(r as u32)),
                Kind::LUshrK => compute!(long, K, |l, r| (l as u64).wrapping_shr(r as u32) as i64),

                Kind::FAdd => compute!(float, |l, r| l + r),
                Kind::FSub => compute!(float, |l, r| l - r),
                Kind::FMul => compute!(float, |l, r| l * r),
                Kind::FDiv => compute!(float, |l, r| l / r),
                Kind::FRem => compute!(float, |l, r| l % r),
                Kind::FNeg => compute!(float, |l| -l),
                Kind::DAdd => compute!(double, |l, r| l + r),
                Kind::DSub => compute!(double, |l, r| l - r),
                Kind::DMul => compute!(double, |l, r| l * r),
                Kind::DDiv => compute!(double, |l, r| l / r),
                Kind::DRem => compute!(double, |l, r| l % r),
                Kind::DNeg => compute!(double, |l| -l),
                Kind::DSqrt => compute!(double, |l| l.sqrt()),

                // Rust's casts round and saturate as Java's do.
                Kind::I2L => compute!(int, |l| i64::from(l)),
                Kind::I2F => compute!(int, |l| l as f32),
                Kind::I2D => compute!(int, |l| f64::from(l)),
                Kind::L2F => compute!(long, |l| l as f32),
                Kind::L2D => compute!(long, |l| l as f64),
                Kind::F2I => compute!(float, |l| l as i32),
                Kind::F2L => compute!(float, |l| l as i64),
                Kind::F2D => compute!(float, |l| f64::from(l)),
                Kind::D2I => compute!(double, |l| l as i32),
                Kind::D2L => compute!(double, |l| l as i64),
                Kind::D2F => compute!(double, |l| l as f32),
                Kind::I2B => compute!(int, |l| i32::from(l as i8)),
                Kind::I2C => compute!(int, |l| i32::from(l as u16)),
                Kind::I2S => compute!(int, |l| i32::from(l as i16)),
                Kind::LCmp => compute!(long, |l, r| l.cmp(&r) as i32),
                Kind::FCmpL => compute!(float, |l, r| compare(l, r, -1)),
                Kind::FCmpG => compute!(float, |l, r| compare(l, r, 1)),
                Kind::DCmpL => compute!(double, |l, r| compare(l, r, -1)),
                Kind::DCmpG => compute!(double, |l, r| compare(l, r, 1)),

                Kind::IfEq => branch!(reg!(b).int() == reg!(c).int()),
                Kind::IfNe => branch!(reg!(b).int() != reg!(c).int()),
                Kind::IfLt => branch!(reg!(b).int() < reg!(c).int()),
                Kind::IfGe => branch!(reg!(b).int() >= reg!(c).int()),
                Kind::IfGt => branch!(reg!(b).int() > reg!(c).int()),
                Kind::IfLe => branch!(reg!(b).int() <= reg!(c).int()),
                Kind::IfEqK => branch!(reg!(b).int() == (*pc).x as i32),
                Kind::IfNeK => branch!(reg!(b).int() != (*pc).x as i32),
                Kind::IfLtK => branch!(reg!(b).int() < (*pc).x as i32),
                Kind::IfGeK => branch!(reg!(b).int() >= (*pc).x as i32),
                Kind::IfGtK => branch!(reg!(b).int() > (*pc).x as i32),
                Kind::IfLeK => branch!(reg!(b).int() <= (*pc).x as i32),
                Kind::IfSame => branch!(reg!(b) == reg!(c)),
                Kind::IfNotSame => branch!(reg!(b) != reg!(c)),
                Kind::IfNull => branch!(reg!(b) == Value::NULL),
                Kind::IfNonNull => branch!(reg!(b) != Value::NULL),
                Kind::Goto => branch!(true),
                Kind::Ret => {
                    let method = (*frame).method;
                    let target = method
                        .code
                        .get()
                        .and_then(|code| code.block_at(reg!(b).0 as u16));
                    jump!(target.expect("the code after a `jsr` is a block"))
                }
                Kind::TableSwitch => {
                    let cases = global!(Case);
                    let index =
                        (reg!(b).int().wrapping_sub((*cases).key) as u32).min((*pc).c.into());
                    jump!(pc.byte_offset((*cases.add(index as usize)).distance as isize))
                }
                Kind::LookupSwitch => {
                    let (cases, count) = (global!(Case), usize::from((*pc).c));
                    let found = std::slice::from_raw_parts(cases, count)
                        .binary_search_by_key(&reg!(b).int(), |case| case.key);
                    jump!(pc.byte_offset((*cases.add(found.unwrap_or(count))).distance as isize))
                }

                Kind::LoadI8 => load!(element!(i8)),
                Kind::LoadI16 => load!(element!(i16)),
                Kind::LoadU16 => load!(element!(u16)),
                Kind::Load32 => load!(element!(u32)),
                Kind::Load64 => load!(element!(i64)),
                Kind::Store8 if object!(b).klass().element_letter == b'Z' => {
                    store!(element!(u8), 1)
                }
                Kind::Store8 => store!(element!(u8)),
                Kind::Store16 => store!(element!(u16)),
                Kind::Store32 => store!(element!(u32)),
                Kind::Store64 => store!(element!(u64)),
                Kind::StoreReference => {
                    let address = element!(u64);
                    if let Some(value) = reg!(a).object()
                        && !vm.is_subtype(
                            value.klass(),
                            object!(b).klass().component.unwrap_unchecked(),
                        )
                    {
                        throw!(Trap::ArrayStore(value))
                    }
                    store!(address)
                }
                Kind::Length => set!(object!(b).length() as i64),

                Kind::GetI8 => load!(field!(i8)),
                Kind::GetI16 => load!(field!(i16)),
                Kind::GetU16 => load!(field!(u16)),
                Kind::Get32 => load!(field!(u32)),
                Kind::Get64 => load!(field!(i64)),
                Kind::PutBoolean => store!(field!(u8), 1),
                Kind::Put8 => store!(field!(u8)),
                Kind::Put16 => store!(field!(u16)),
                Kind::Put32 => store!(field!(u32)),
                Kind::Put64 => store!(field!(u64)),
                Kind::GetStaticI8 => load!(global!(i8)),
                Kind::GetStaticI16 => load!(global!(i16)),
                Kind::GetStaticU16 => load!(global!(u16)),
                Kind::GetStatic32 => load!(global!(u32)),
                Kind::GetStatic64 => load!(global!(i64)),
                Kind::PutStaticBoolean => store!(global!(u8), 1),
                Kind::PutStatic8 => store!(global!(u8)),
                Kind::PutStatic16 => store!(global!(u16)),
                Kind::PutStatic32 => store!(global!(u32)),
                Kind::PutStatic64 => store!(global!(u64)),

                Kind::New => {
                    let klass = Klass::from_bits((*pc).x);
                    if !klass.has_finalizer
                        && let Some(object) = vm.heap.bump(klass.size as usize)
                    {
                        object.set_header(klass, 0);
                        set!(object)
                    }
                    set!(outside!(vm.new_object(klass)))
                }
                Kind::NewArray => {
                    let (klass, length) = (Klass::from_bits((*pc).x), reg!(b).int());
                    if length >= 0
                        && let Some(array) = vm.heap.bump(klass.array_size(length as usize))
                    {
                        array.set_header(klass, length as u32);
                        set!(array)
                    }
                    set!(outside!(vm.new_array(klass, length)))
                }
                Kind::NewArrays => {
                    let (klass, lengths) = (
                        Klass::from_bits((*pc).x),
                        std::slice::from_raw_parts(&raw const reg!(b), (*pc).c.into()),
                    );
                    set!(outside!(new_arrays(vm, klass, lengths)))
                }
                Kind::CheckCast => match (reg!(b).object(), Klass::from_bits((*pc).x)) {
                    (Some(object), target) if !vm.is_subtype(object.klass(), target) => {
                        throw!(Trap::Cast(object, target))
                    }
                    _ => next!(),
                },
                Kind::InstanceOf => {
                    let target = Klass::from_bits((*pc).x);
                    set!(
                        reg!(b)
                            .object()
                            .is_some_and(|object| vm.is_subtype(object.klass(), target))
                    )
                }
                Kind::NullCheck => {
                    object!(b);
                    next!()
                }
                Kind::Throw => throw!(Trap::Exception(object!(b))),
                Kind::MonitorEnter => {
                    let object = object!(b);
                    lock!(object);
                    away!(stack.note_entry(&mut *frame, object));
                    next!()
                }
                Kind::MonitorExit => {
                    let object = object!(b);
                    if !away!(stack.note_exit(&mut *frame, object) && vm.release_if_held(object)) {
                        throw!(Trap::UnbalancedMonitors)
                    }
                    next!()
                }
                Kind::Lock => {
                    lock!(own_monitor(frame));
                    next!()
                }
                Kind::Unlock
                    if (*frame)
                        .monitor
                        .take()
                        .is_some_and(|own| vm.release_if_held(own)) =>
                {
                    next!()
                }
                Kind::CheckUnlocked if !stack.has_entered(frame) => next!(),
                Kind::Unlock | Kind::CheckUnlocked => throw!(Trap::UnbalancedMonitors),

                Kind::InvokeStatic => call!(Method::from_bits((*pc).x)),
                Kind::InvokeDirect => call_direct!(),
                Kind::InvokeVirtual => {
                    call_selected!(
                        (*pc).x,
                        Call::Virtual,
                        Method::from_bits((*pc).x),
                        Method::from_bits((*pc).x).klass
                    )
                }
                Kind::InvokeInterface => {
                    let target = global!((Call, Klass, Method));
                    call_selected!((*pc).x, (*target).0, (*target).2, (*target).1)
                }
                Kind::InvokeDynamic => call_adapter!(),
                Kind::InvokeHandle => {
                    object!(b);
                    call_adapter!()
                }
                Kind::LinkToDirect => {
                    let method = member!();
                    if !method.access.is_static() {
                        object!(b);
                    }
                    call!(method)
                }
                Kind::LinkToVirtual => {
                    let method = member!();
                    call_selected!(method.to_bits(), Call::Virtual, method, method.klass)
                }
                Kind::LinkToInterface => {
                    let method = member!();
                    call_selected!(method.to_bits() | 1, Call::Interface, method, method.klass)
                }
                Kind::Return => finish!(reg!(b)),

                Kind::Resolve => {
                    let (method, a, b, site) = ((*frame).method, reg!(a), reg!(b), pc);
                    match outside!(vm.quicken(method, site, a, b)) {
                        Next::Retry => continue 'dispatch,
                        Next::Done(Some(value)) => set!(value),
                        Next::Done(None) => next!(),
                    }
                }
                Kind::Prepare => {
                    let method = (*frame).method;
                    outside!(vm.prepare_method(method));
                    pc = method.entry.get();
                    continue 'dispatch;
                }
                Kind::Native => {
                    let (method, arguments) = ((*frame).method, Arguments::at(registers));
                    let native = method.native.get().unwrap_unchecked();
                    finish!(outside!(native(vm, arguments)))
                }
                Kind::InvokeBasic => {
                    let form = object!(b).get::<Ref>(KEY_FIELD);
                    let Some(method) = form
                        .and_then(|form| form.get::<Ref>(KEY_FIELD))
                        .and_then(Method::of_member_name)
                    else {
                        throw!(Trap::Null)
                    };
                    (*frame).method = method;
                    pc = method.entry.get();
                    continue 'dispatch;
                }
            }
        };
        frame = vm.unwind(stack, entry, thrown)?;
        (pc, registers) = ((*frame).pc, (*frame).registers);
    }
}

/// Notes and gives the object that a synchronized method locks.
///
/// # Safety
/// `frame` has just been entered.
#[inline(always)]
unsafe fn own_monitor(frame: *mut Frame) -> Obj {
    // SAFETY: an instance method's first register is its receiver, which the call checked.
    let (frame, first) = unsafe { (&mut *frame, *(*frame).registers) };
    let receiver = first.object().filter(|_| !frame.method.access.is_static());
    *frame
        .monitor
        .insert(receiver.unwrap_or_else(|| frame.method.klass.mirror()))
}

#[inline(never)]
fn new_arrays(vm: &Vm, klass: Klass, lengths: &[Value]) -> Throws<Obj> {
    vm.new_arrays(
        klass,
        &lengths
            .iter()
            .map(|length| length.int())
            .collect::<Vec<_>>(),
    )
}

/// Why an operation throws. Making the exception is kept out of the loop.
enum Trap {
    Null,
    DivisionByZero,
    Index(i32, Obj),
    ArrayStore(Obj),
    Cast(Obj, Klass),
    UnbalancedMonitors,
    StackOverflow,
    Exception(Obj),
}

impl Trap {
    #[cold]
    #[inline(never)]
    fn raise(self, vm: &Vm) -> Exception {
        vm.scoped(|| match self {
            Self::Null => vm.null_pointer(),
            Self::DivisionByZero => vm.throw("java/lang/ArithmeticException", "/ by zero"),
            Self::Index(index, array) => vm.index_out_of_bounds(index, array.length()),
            Self::ArrayStore(value) => {
                vm.throw("java/lang/ArrayStoreException", &value.klass().java_name())
            }
            Self::Cast(object, target) => vm.bad_cast(object.klass(), target),
            Self::UnbalancedMonitors => vm.unbalanced_monitors(),
            Self::StackOverflow => vm.stack_overflow(),
            Self::Exception(object) => Exception(object),
        })
    }
}
