//! `StackWalker`, which takes the frames in batches while they stay on the stack.

use std::cell::RefCell;

use super::invoke::{HIDDEN_MEMBER, describe_method, fill_name_and_type, method_flags};
use super::{Class, native, nothing, yes};
use crate::link::Call;

use crate::vm::{Location, Method, Obj, Ref, Throws, Value, Vm};

const WALKER: &str = "java/lang/StackStreamFactory$AbstractStackWalker";

/// The bits of a walk's mode.
const CLASSES_ONLY: i64 = 0x2;
const FINDS_CALLER: i64 = 0x4;
const SHOWS_HIDDEN: i64 = 0x20;
const SHOWS_LOCALS: i64 = 0x100;

pub const NATIVES: &[Class] = &[
    (
        "java/lang/StackStreamFactory",
        &[native("checkStackWalkModes", yes)],
    ),
    (
        WALKER,
        &[
            native("callStackWalk", walk),
            native(
                "callStackWalk",
                |vm: &Vm,
                 this: Obj,
                 mode: i64,
                 skip: i32,
                 _: Ref,
                 _: Ref,
                 size: i32,
                 start: i32,
                 frames: Obj| { walk(vm, this, mode, skip, size, start, frames) },
            ),
            native(
                "callStackWalk",
                |vm: &Vm,
                 this: Obj,
                 mode: i32,
                 skip: i32,
                 _: Ref,
                 _: Ref,
                 size: i32,
                 start: i32,
                 frames: Obj| {
                    walk(vm, this, mode.into(), skip, size, start, frames)
                },
            ),
            native(
                "fetchStackFrames",
                |vm: &Vm, _: Obj, mode: i64, anchor: i64, size: i32, start: i32, frames: Obj| {
                    fill(vm, anchor, mode, size, start, frames).map(|count| start + count)
                },
            ),
            native(
                "fetchStackFrames",
                |vm: &Vm,
                 _: Obj,
                 mode: i32,
                 anchor: i64,
                 _: i32,
                 size: i32,
                 start: i32,
                 frames: Obj| {
                    fill(vm, anchor, mode.into(), size, start, frames)
                },
            ),
            // There are no continuations.
            native("setContinuation", nothing),
        ],
    ),
    (
        "java/lang/StackFrameInfo",
        &[native("expandStackFrameInfo", expand)],
    ),
];

/// For each open walk, the depth of the next frame to deliver. An anchor is an index plus one.
#[derive(Default)]
struct Walks(RefCell<Vec<Option<usize>>>);

impl Walks {
    fn next(&self, vm: &Vm, anchor: i64, mode: i64) -> Option<Location> {
        let shows_hidden = mode & (SHOWS_HIDDEN | FINDS_CALLER) == SHOWS_HIDDEN;
        let mut walks = self.0.borrow_mut();
        let depth = walks.get_mut(anchor as usize - 1)?.as_mut()?;
        loop {
            let at = vm.thread().stack.location_at(*depth)?;
            *depth -= 1;
            if shows_hidden || !at.method.is_hidden() {
                return Some(at);
            }
        }
    }
}

fn walk(
    vm: &Vm,
    walker: Obj,
    mode: i64,
    skip: i32,
    size: i32,
    start: i32,
    frames: Obj,
) -> Throws<Ref> {
    if mode & SHOWS_LOCALS != 0 {
        return Err(vm.unsupported("walking a stack's local variables"));
    }
    let is_own = |at: &Location| {
        at.method.klass.is_boot_class("java/lang/StackWalker") || at.method.klass.extends(WALKER)
    };
    let stack = &vm.thread().stack;
    let skipped = stack.locations().take_while(is_own).count() + skip as usize;

    let walks = vm.native_state::<Walks>();
    walks
        .0
        .borrow_mut()
        .push(Some(stack.depth().saturating_sub(skipped)));
    let anchor = walks.0.borrow().len();
    let outcome = fill(vm, anchor as i64, mode, size, start, frames).and_then(|count| {
        let batch = if vm.dialect.walks_stacks_by_count() {
            count
        } else {
            size
        };
        let arguments: [Value; 6] = [
            walker.into(),
            (anchor as i64).into(),
            skip.into(),
            batch.into(),
            start.into(),
            (start + count).into(),
        ];
        vm.invoke(
            vm.find_method(
                vm.boot_class(WALKER)?,
                "doStackWalk",
                "(JIIII)Ljava/lang/Object;",
                Call::Special,
            )?,
            &arguments,
        )
    });
    let mut walks = walks.0.borrow_mut();
    walks[anchor - 1] = None;
    while walks.pop_if(|walk| walk.is_none()).is_some() {}
    outcome.map(Value::object)
}

/// Delivers a batch from index `start` on, and gives its length.
fn fill(vm: &Vm, anchor: i64, mode: i64, size: i32, start: i32, frames: Obj) -> Throws<i32> {
    let by_count = vm.dialect.walks_stacks_by_count();
    let end = (if by_count { size } else { start + size }).min(frames.length() as i32);
    let walks = vm.native_state::<Walks>();
    for index in start..end {
        let Some(Location { method, offset }) = walks.next(vm, anchor, mode) else {
            return Ok(index - start);
        };
        if mode & FINDS_CALLER != 0 && index == start && method.is_caller_sensitive() {
            let signature = method.declared().info().signature();
            let message = format!(
                "StackWalker::getCallerClass called from @CallerSensitive '{signature}' method"
            );
            return Err(vm.throw("java/lang/UnsupportedOperationException", &message));
        }
        let is_class_only = mode & CLASSES_ONLY != 0;
        if is_class_only && !by_count {
            frames
                .elements()
                .set(index as usize, Some(method.klass.mirror()));
            continue;
        }
        let frame = frames
            .elements::<Ref>()
            .get(index as usize)
            .ok_or_else(|| vm.null_pointer())?;
        if by_count {
            let subject = if is_class_only {
                method.klass.mirror()
            } else {
                method.resolved_name(vm)?
            };
            frame.set_field("classOrMemberName", Some(subject));
            let flags = method_flags(method) | if method.is_hidden() { HIDDEN_MEMBER } else { 0 };
            frame.set_field("flags", frame.field::<i32>("flags") & !0xFF_FFFF | flags);
        } else {
            let member = frame
                .field::<Ref>("memberName")
                .ok_or_else(|| vm.null_pointer())?;
            describe_method(vm, member, method, method.klass, false)?;
        }
        if !is_class_only {
            frame.set_field("bci", i32::from(offset));
        }
    }
    Ok((end - start).max(0))
}

/// The place that a `StackFrameInfo` stands for.
pub(super) fn location(vm: &Vm, frame: Obj) -> Throws<Location> {
    let method = match vm.dialect.walks_stacks_by_count() {
        true => frame
            .field::<Ref>("classOrMemberName")
            .and_then(Method::of_resolved_name),
        false => frame
            .field::<Ref>("memberName")
            .and_then(Method::of_member_name),
    };
    let method = method.ok_or_else(|| vm.null_pointer())?;
    Ok(Location {
        method,
        offset: frame.field::<i32>("bci") as u16,
    })
}

fn expand(vm: &Vm, frame: Obj) -> Throws<()> {
    fill_name_and_type(vm, frame, location(vm, frame)?.method)
}
