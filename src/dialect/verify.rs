//! How releases differ in verification (JVMS 4.10).

differences! {
    /// The offsets in a VerifyError's listing of the code start with `0x`.
    prefixes_listed_offsets: [8];
    /// A VerifyError's listing of the stack map ends in an indentation at a frame of a reserved kind.
    indents_unlisted_frames: [8, 11, 17, 21];
    /// `invokespecial` on an interface that is not a direct superinterface is refused even through a `Methodref`.
    invokespecial_sees_through_methodref: [25];
    /// A handler around `super()` that can return normally has a message of its own.
    follows_handlers_around_super_call: [8, 17];
    /// The type checker loads `Throwable` when a handler names it.
    preloads_caught_throwable: [17, 21, 25];
    /// `StackMapTable` is read until its bytes end: too few frames are a "wrong attribute size", and whatever
    /// follows a count of zero is ignored.
    reads_stack_map_by_length: [25];
    /// A jump of more than 65,535 bytes has a message of its own.
    bounds_jump_distance: [8, 11, 21, 25];
    /// The type checker lets an array stand for any interface.
    lets_arrays_pass_for_any_interface: [8];
    /// The type checker refuses a static field of an array class, as it does any other field of one.
    refuses_static_fields_of_arrays: [8];
    /// The `dup` family can move a `top` that a stack map puts on the stack.
    shuffles_top: [8];
    /// The type checker lets an `int[]` stand for an array of `boolean`, `byte`, `char` or `short`.
    lets_int_arrays_pass_for_narrower_ones: [8];
    /// A class older than version 50 may call a protected constructor of a superclass in another package on a `new`.
    spares_old_classes_protected_constructors: [8];
    /// A method that ends with a `jsr`, even a dead one, is a LinkageError.
    refuses_final_jsr: [8, 11, 17];
    /// So is a method with subroutines that ends with a dead conditional branch.
    refuses_final_branch_with_subroutines: [8];
    /// A `[` inside a class name in a descriptor passes the parser, and is refused by the type checker.
    checks_descriptors_when_verifying: [8];
    /// The opcodes 235 to 238 are the JVM's own, so the type checker names them when it refuses them.
    has_shared_archive_opcodes: [11, 17, 21, 25];
    /// The type checker refuses an `anewarray` that would make 256 dimensions.
    bounds_anewarray_dimensions: [11, 17, 21, 25];
    /// Type inference takes `boolean[]` and `byte[]` for one type.
    infers_boolean_arrays_as_byte_arrays: [8];
    /// A ClassFormatError from the type checker gives the method's descriptor, not its declaration.
    names_bad_table_method_by_descriptor: [8];
    /// Returning a value from a `void` method is worded as "Method expects a return value".
    words_unwanted_return_value_as_missing: [8, 11];
    /// A bad `putfield` of a protected field is worded as a `getfield`.
    blames_getfield_for_protected_putfield: [8];
    /// The message for a switch's padding says "lookswitch".
    misspells_lookupswitch: [8];
    /// Type inference says "unitialized".
    misspells_uninitialized: [8, 11, 17];
}
