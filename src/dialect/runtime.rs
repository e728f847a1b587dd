//! How releases differ in running programs.

differences! {
    /// `classproof run` can boot this release's class library.
    can_be_run: [17, 21, 25];
    /// A `Class` object holds its modifiers in a field that the VM fills.
    class_objects_hold_modifiers: [25];
    /// The VM tells the class library which pool entry a call site or a dynamic constant comes from.
    bootstrap_upcalls_take_pool_index: [11, 17];
    /// A method handle for a field asks its class's loader for a type in `java.lang` other than `Object` and `String`.
    field_handles_ask_for_core_types: [17, 21];
    /// The message for a class name of more than 65,535 bytes shows both its ends, and not only its start.
    abbreviates_overlong_names: [25];
    /// A thread's priority, status and group are in `Thread.holder`.
    threads_have_holders: [21, 25];
    /// `StackWalker` is told how many frames a batch has, and holds each in a `ClassFrameInfo`.
    walks_stacks_by_count: [25];
}
