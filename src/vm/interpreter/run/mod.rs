//! The interpreter's loop, and the table of what each operation does.
//!
//! Every `unsafe fn` of [`Machine`] has the contract of [`run`], and is called only for the kinds of operation that
//! the table calls it for. All are inlined into the loop, so that the machine lives in the processor's registers.

#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "nearly every line relies on the one contract of `run`"
)]

mod calls;
mod machine;
mod objects;
mod trap;

use std::cell::Cell;
use std::cmp::Ordering;

use machine::{Machine, Step};
use trap::Trap;

use super::stack::{Frame, Stack};
use crate::link::Call;
use crate::vm::code::Kind;
use crate::vm::{Exception, Throws, Vm, Word};

/// Runs from the frame `entry` until it returns or throws.
///
/// # Safety
/// `entry` is the top frame of `stack`, the current thread's. Its method's operations come from verified
/// bytecode or from the boot loader, so each register holds what its operation expects; and the classes and methods
/// that operations point at are kept alive by the class of the running method.
pub unsafe fn run(vm: &Vm, stack: &Stack, entry: *mut Frame) -> Throws<Word> {
    Machine::at(vm, stack, entry, &Cell::default()).run()
}

fn compare<T: PartialOrd>(left: T, right: T, unordered: i32) -> i32 {
    left.partial_cmp(&right)
        .map_or(unordered, |order: Ordering| order as i32)
}

impl Machine<'_> {
    #[inline(always)]
    #[rustfmt::skip]
    unsafe fn run(mut self) -> Throws<Word> {
        loop {
            // An operation that throws has made the next one `Unwind`, so there is nothing to test here.
            let _ = match (*self.pc).kind {
                Kind::MoveThenMove => self.move_then().copy(),
                Kind::MoveThenInvokeDirect => self.move_then().call_direct(),
                Kind::MoveThenInvokeStatic => self.move_then().call_static(),
                Kind::MoveThenMoveThenInvokeDirect => self.move_then().move_then().call_direct(),
                Kind::MoveThenMoveThenInvokeStatic => self.move_then().move_then().call_static(),
                Kind::ConstThenReturn => self.then(self.x()).return_register(),
                Kind::IAddKThenGoto => self.then(self.b().int().wrapping_add(self.x().int())).branch(true),

                Kind::Move => self.copy(),
                Kind::Const => self.set(self.x()),

                Kind::IAdd => self.binary(Word::int, |l, r| l.wrapping_add(r)),
                Kind::ISub => self.binary(Word::int, |l, r| l.wrapping_sub(r)),
                Kind::IMul => self.binary(Word::int, |l, r| l.wrapping_mul(r)),
                Kind::IDiv => self.divide(Word::int, i32::wrapping_div),
                Kind::IRem => self.divide(Word::int, i32::wrapping_rem),
                Kind::IAnd => self.binary(Word::int, |l, r| l & r),
                Kind::IOr => self.binary(Word::int, |l, r| l | r),
                Kind::IXor => self.binary(Word::int, |l, r| l ^ r),
                Kind::IShl => self.binary(Word::int, |l, r| l.wrapping_shl(r as u32)),
                Kind::IShr => self.binary(Word::int, |l, r| l.wrapping_shr(r as u32)),
                Kind::IUshr => self.binary(Word::int, |l, r| (l as u32).wrapping_shr(r as u32) as i32),
                Kind::INeg => self.unary(Word::int, |l| l.wrapping_neg()),
                Kind::IAddK => self.with_constant(Word::int, |l, r| l.wrapping_add(r)),
                Kind::IMulK => self.with_constant(Word::int, |l, r| l.wrapping_mul(r)),
                Kind::IDivK => self.with_constant(Word::int, |l, r| l.checked_div(r).unwrap_unchecked()),
                Kind::IRemK => self.with_constant(Word::int, |l, r| l.checked_rem(r).unwrap_unchecked()),
                Kind::IAndK => self.with_constant(Word::int, |l, r| l & r),
                Kind::IOrK => self.with_constant(Word::int, |l, r| l | r),
                Kind::IXorK => self.with_constant(Word::int, |l, r| l ^ r),
                Kind::IShlK => self.with_constant(Word::int, |l, r| l.wrapping_shl(r as u32)),
                Kind::IShrK => self.with_constant(Word::int, |l, r| l.wrapping_shr(r as u32)),
                Kind::IUshrK => self.with_constant(Word::int, |l, r| (l as u32).wrapping_shr(r as u32) as i32),

                Kind::LAdd => self.binary(Word::long, |l, r| l.wrapping_add(r)),
                Kind::LSub => self.binary(Word::long, |l, r| l.wrapping_sub(r)),
                Kind::LMul => self.binary(Word::long, |l, r| l.wrapping_mul(r)),
                Kind::LDiv => self.divide(Word::long, i64::wrapping_div),
                Kind::LRem => self.divide(Word::long, i64::wrapping_rem),
                Kind::LAnd => self.binary(Word::long, |l, r| l & r),
                Kind::LOr => self.binary(Word::long, |l, r| l | r),
                Kind::LXor => self.binary(Word::long, |l, r| l ^ r),
                Kind::LShl => self.binary(Word::long, |l, r| l.wrapping_shl(r as u32)),
                Kind::LShr => self.binary(Word::long, |l, r| l.wrapping_shr(r as u32)),
                Kind::LUshr => self.binary(Word::long, |l, r| (l as u64).wrapping_shr(r as u32) as i64),
                Kind::LNeg => self.unary(Word::long, |l| l.wrapping_neg()),
                Kind::LAddK => self.with_constant(Word::long, |l, r| l.wrapping_add(r)),
                Kind::LMulK => self.with_constant(Word::long, |l, r| l.wrapping_mul(r)),
                Kind::LDivK => self.with_constant(Word::long, |l, r| l.checked_div(r).unwrap_unchecked()),
                Kind::LRemK => self.with_constant(Word::long, |l, r| l.checked_rem(r).unwrap_unchecked()),
                Kind::LAndK => self.with_constant(Word::long, |l, r| l & r),
                Kind::LOrK => self.with_constant(Word::long, |l, r| l | r),
                Kind::LXorK => self.with_constant(Word::long, |l, r| l ^ r),
                Kind::LShlK => self.with_constant(Word::long, |l, r| l.wrapping_shl(r as u32)),
                Kind::LShrK => self.with_constant(Word::long, |l, r| l.wrapping_shr(r as u32)),
                Kind::LUshrK => self.with_constant(Word::long, |l, r| (l as u64).wrapping_shr(r as u32) as i64),

                Kind::FAdd => self.binary(Word::float, |l, r| l + r),
                Kind::FSub => self.binary(Word::float, |l, r| l - r),
                Kind::FMul => self.binary(Word::float, |l, r| l * r),
                Kind::FDiv => self.binary(Word::float, |l, r| l / r),
                Kind::FRem => self.binary(Word::float, |l, r| l % r),
                Kind::FNeg => self.unary(Word::float, |l| -l),
                Kind::DAdd => self.binary(Word::double, |l, r| l + r),
                Kind::DSub => self.binary(Word::double, |l, r| l - r),
                Kind::DMul => self.binary(Word::double, |l, r| l * r),
                Kind::DDiv => self.binary(Word::double, |l, r| l / r),
                Kind::DRem => self.binary(Word::double, |l, r| l % r),
                Kind::DNeg => self.unary(Word::double, |l| -l),
                Kind::DSqrt => self.unary(Word::double, |l| l.sqrt()),

                // Rust's casts round and saturate as Java's do.
                Kind::I2L => self.unary(Word::int, i64::from),
                Kind::I2F => self.unary(Word::int, |l| l as f32),
                Kind::I2D => self.unary(Word::int, f64::from),
                Kind::L2F => self.unary(Word::long, |l| l as f32),
                Kind::L2D => self.unary(Word::long, |l| l as f64),
                Kind::F2I => self.unary(Word::float, |l| l as i32),
                Kind::F2L => self.unary(Word::float, |l| l as i64),
                Kind::F2D => self.unary(Word::float, f64::from),
                Kind::D2I => self.unary(Word::double, |l| l as i32),
                Kind::D2L => self.unary(Word::double, |l| l as i64),
                Kind::D2F => self.unary(Word::double, |l| l as f32),
                Kind::I2B => self.unary(Word::int, |l| i32::from(l as i8)),
                Kind::I2C => self.unary(Word::int, |l| i32::from(l as u16)),
                Kind::I2S => self.unary(Word::int, |l| i32::from(l as i16)),
                Kind::LCmp => self.binary(Word::long, |l, r| l.cmp(&r) as i32),
                Kind::FCmpL => self.binary(Word::float, |l, r| compare(l, r, -1)),
                Kind::FCmpG => self.binary(Word::float, |l, r| compare(l, r, 1)),
                Kind::DCmpL => self.binary(Word::double, |l, r| compare(l, r, -1)),
                Kind::DCmpG => self.binary(Word::double, |l, r| compare(l, r, 1)),

                Kind::IfEq => self.branch(self.b().int() == self.c().int()),
                Kind::IfNe => self.branch(self.b().int() != self.c().int()),
                Kind::IfLt => self.branch(self.b().int() < self.c().int()),
                Kind::IfGe => self.branch(self.b().int() >= self.c().int()),
                Kind::IfGt => self.branch(self.b().int() > self.c().int()),
                Kind::IfLe => self.branch(self.b().int() <= self.c().int()),
                Kind::IfEqK => self.branch(self.b().int() == self.x().int()),
                Kind::IfNeK => self.branch(self.b().int() != self.x().int()),
                Kind::IfLtK => self.branch(self.b().int() < self.x().int()),
                Kind::IfGeK => self.branch(self.b().int() >= self.x().int()),
                Kind::IfGtK => self.branch(self.b().int() > self.x().int()),
                Kind::IfLeK => self.branch(self.b().int() <= self.x().int()),
                Kind::IfSame => self.branch(self.b() == self.c()),
                Kind::IfNotSame => self.branch(self.b() != self.c()),
                Kind::IfNull => self.branch(self.b() == Word::NULL),
                Kind::IfNonNull => self.branch(self.b() != Word::NULL),
                Kind::Goto => self.branch(true),
                Kind::Ret => self.return_from_subroutine(),
                Kind::TableSwitch => self.table_switch(),
                Kind::LookupSwitch => self.lookup_switch(),

                Kind::LoadI8 => self.load_element::<i8>(),
                Kind::LoadI16 => self.load_element::<i16>(),
                Kind::LoadU16 => self.load_element::<u16>(),
                Kind::Load32 => self.load_element::<u32>(),
                Kind::Load64 => self.load_element::<i64>(),
                Kind::Store8 => self.store_byte_or_boolean(),
                Kind::Store16 => self.store_element(self.a().0 as u16),
                Kind::Store32 => self.store_element(self.a().0 as u32),
                Kind::Store64 => self.store_element(self.a()),
                Kind::StoreReference => self.store_reference(),
                Kind::Length => self.length(),

                Kind::GetI8 => self.get_field::<i8>(),
                Kind::GetI16 => self.get_field::<i16>(),
                Kind::GetU16 => self.get_field::<u16>(),
                Kind::Get32 => self.get_field::<u32>(),
                Kind::Get64 => self.get_field::<i64>(),
                Kind::PutBoolean => self.put_field(self.a().0 as u8 & 1),
                Kind::Put8 => self.put_field(self.a().0 as u8),
                Kind::Put16 => self.put_field(self.a().0 as u16),
                Kind::Put32 => self.put_field(self.a().0 as u32),
                Kind::Put64 => self.put_field(self.a()),
                Kind::GetStaticI8 => self.load(self.attached::<i8>()),
                Kind::GetStaticI16 => self.load(self.attached::<i16>()),
                Kind::GetStaticU16 => self.load(self.attached::<u16>()),
                Kind::GetStatic32 => self.load(self.attached::<u32>()),
                Kind::GetStatic64 => self.load(self.attached::<i64>()),
                Kind::PutStaticBoolean => self.store(self.attached(), self.a().0 as u8 & 1),
                Kind::PutStatic8 => self.store(self.attached(), self.a().0 as u8),
                Kind::PutStatic16 => self.store(self.attached(), self.a().0 as u16),
                Kind::PutStatic32 => self.store(self.attached(), self.a().0 as u32),
                Kind::PutStatic64 => self.store(self.attached(), self.a()),

                Kind::New => self.new_object(),
                Kind::NewArray => self.new_array(),
                Kind::NewArrays => self.new_arrays(),
                Kind::Constructed => self.constructed(),
                Kind::CheckCast => self.check_cast(),
                Kind::InstanceOf => self.instance_of(),
                Kind::NullCheck => self.null_check(),
                Kind::Throw => self.throw(),
                Kind::MonitorEnter => self.enter_monitor(),
                Kind::MonitorExit => self.exit_monitor(),
                Kind::Lock => self.lock_own_monitor(),
                Kind::Unlock => self.unlock_own_monitor(),
                Kind::CheckUnlocked if !self.stack.has_entered(self.frame) => self.next(),
                Kind::CheckUnlocked => self.raise(Trap::UnbalancedMonitors),

                Kind::InvokeStatic => self.call_static(),
                Kind::InvokeDirect => self.call_direct(),
                Kind::InvokeVirtual => self.call_virtual(),
                Kind::InvokeInterface => self.call_interface(),
                Kind::InvokeDynamic => self.call_adapter(),
                Kind::InvokeHandle => self.call_handle(),
                Kind::LinkToDirect => self.link_to_direct(),
                Kind::LinkToVirtual => self.link_to_selected(Call::Virtual),
                Kind::LinkToInterface => self.link_to_selected(Call::Interface),
                Kind::Return => self.return_register(),

                Kind::Resolve => self.resolve(),
                Kind::Stray => self.raise(Trap::Stray),
                Kind::Prepare => self.prepare(),
                Kind::Native => self.run_native(),
                Kind::InvokeBasic => self.invoke_basic(),
                Kind::Unwind => {
                    let thrown = Exception(self.outcome.get().object().unwrap_unchecked());
                    self.resume(self.vm.unwind(self.stack, self.entry, thrown)?);
                    continue;
                }
                Kind::Leave => return Ok(self.outcome.get()),
            };
        }
    }
}
