//! One variant for each rule, with the wording of the newest release.

use strum::{IntoStaticStr, VariantNames};

use crate::names::Name;

/// A rule of verification. Those that begin with `Old` belong to type inference (JVMS 4.10.2), which words its
/// errors differently from type checking (JVMS 4.10.1) even where the two agree.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case", prefix = "verify/")]
pub enum VerifyRule {
    // The layout of the code and its tables.
    #[error("Bad instruction")]
    MalformedInstruction,
    #[error("Bad instruction: {0:02x}")]
    ForbiddenOpcode(u8),
    #[error("Bad wide instruction")]
    WideRet,
    #[error("Illegal exception table start_pc {0}")]
    HandlerStart(u16),
    #[error("Illegal exception table end_pc {0}")]
    HandlerEnd(u16),
    #[error("Illegal exception table handler_pc {0}")]
    HandlerTarget(u16),
    #[error("Catch type is not a subclass of Throwable in exception handler {0}")]
    CatchType(u16),
    #[error("Illegal local variable table start_pc {0}")]
    VariableStart(u16),
    #[error("Illegal local variable table length {0}")]
    VariableLength(u16),

    // The contents of StackMapTable.
    #[error("StackMapTable format error: access beyond the end of attribute")]
    StackMapTruncated,
    #[error("StackMapTable format error: wrong attribute size")]
    StackMapLength,
    #[error("StackMapTable format error: reserved frame type")]
    StackMapFrameType,
    #[error("StackMapTable format error: bad verification type")]
    StackMapTypeTag,
    #[error("StackMapTable format error: bad class index")]
    StackMapClassIndex,
    #[error("StackMapTable format error: bad offset for Uninitialized")]
    StackMapUninitialized,
    #[error("StackMapTable format error: bad type array size")]
    StackMapFrameSize,
    #[error("StackMapTable error: bad offset")]
    StackMapOffset,

    // Control flow.
    #[error("Expecting a stack map frame")]
    NoFrameAfterJump,
    #[error("Expecting a stackmap frame at branch target {0}")]
    NoFrameAtTarget(i32),
    #[error("Illegal target of jump or branch (bci {offset} + offset {distance})")]
    JumpTooFar { offset: u16, distance: i32 },
    #[error("Instruction type does not match stack map")]
    FrameMismatch,
    #[error("Inconsistent stackmap frames at branch target {0}")]
    BranchFrameMismatch(u16),
    #[error("Stack map does not match the one at exception handler {0}")]
    HandlerFrameMismatch(u16),
    #[error("Control flow falls through code end")]
    FallsOffEnd,
    #[error("Nonzero padding byte in lookupswitch or tableswitch")]
    SwitchPadding,
    #[error("Bad lookupswitch instruction")]
    SwitchOrder,
    #[error("Bad return type")]
    ReturnType,
    #[error("Method expects a return value")]
    ReturnValueMissing,
    #[error("Method does not expect a return value")]
    ReturnValueUnwanted,

    // The operand stack and the local variables.
    #[error("Operand stack overflow")]
    StackOverflow,
    #[error("Operand stack underflow")]
    StackUnderflow,
    #[error("Bad type on operand stack")]
    OperandType,
    #[error("Bad type on operand stack in {0}")]
    ArrayOperand(&'static str),
    #[error("Bad type on operand stack in {0}")]
    ShuffledOperand(&'static str),
    #[error("Bad type on operand stack in putfield")]
    PutfieldReceiver,
    #[error("Local variable table overflow")]
    LocalIndex,
    #[error("get long/double overflows locals")]
    WideLocalIndex,
    #[error("Bad local variable type")]
    LocalType,

    // Operands in the constant pool.
    #[error("Illegal constant pool index {index} in class {}", class.dotted())]
    PoolIndex { index: u16, class: Name },
    #[error("Illegal type at constant pool entry {index} in class {}", class.dotted())]
    PoolKind { index: u16, class: Name },
    #[error("Expecting reference to class in class {} at constant pool index {index}", class.dotted())]
    FieldOfArray { index: u16, class: Name },
    #[error("Invalid method signature")]
    OwnDescriptor,
    #[error("Invalid method signature in class {} referenced from constant pool index {index}", class.dotted())]
    MethodDescriptor { index: u16, class: Name },
    #[error("Invalid signature for field in class {} referenced from constant pool index {index}", class.dotted())]
    FieldDescriptor { index: u16, class: Name },
    #[error("Illegal new instruction")]
    NewOfArray,
    #[error("Illegal newarray instruction")]
    NewarrayType,
    #[error("Illegal anewarray instruction, array has more than 255 dimensions")]
    ArrayDimensions,
    #[error("Illegal constant pool index in multianewarray instruction")]
    MultianewarrayType,
    #[error("Illegal dimension in multianewarray instruction: {0}")]
    MultianewarrayDimensions(u8),

    // Calls, constructors and protected members.
    #[error("Inconsistent args count operand in invokeinterface")]
    InterfaceCallCount,
    #[error("Fourth operand byte of invokeinterface must be zero")]
    InterfaceCallPadding,
    #[error("Third and fourth operand bytes of invokedynamic must be zero")]
    DynamicCallPadding,
    #[error("Illegal call to internal method")]
    InternalMethodCall,
    #[error("Bad invokespecial instruction: current class isn't assignable to reference class.")]
    SpecialCallUnrelated,
    #[error(
        "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface."
    )]
    SpecialCallIndirectInterface,
    #[error("Bad <init> method call")]
    SuperConstructorClass,
    #[error("Bad <init> method call from after the start of a try block")]
    SuperConstructorInTry,
    #[error("Call to wrong <init> method")]
    ConstructorClass,
    #[error("Bad operand type when invoking <init>")]
    ConstructorReceiver,
    #[error("Return type must be void in <init> method")]
    ConstructorReturnType,
    #[error("Constructor must call super() or this() before return")]
    ReturnBeforeSuper,
    #[error("Bad access to protected data in {0}")]
    ProtectedField(&'static str),
    #[error("Bad access to protected data in invokevirtual")]
    ProtectedMethod,
    #[error("Bad access to protected <init> method")]
    ProtectedConstructor,

    // Type inference: what holds of every instruction, reached or not.
    #[error("Inconsistent access bits.")]
    OldAccessFlags,
    #[error("Illegal instruction found at offset {0}")]
    OldMalformedInstruction(u16),
    #[error("Code stops in the middle of instruction  starting at offset {0}")]
    OldTruncatedInstruction(u16),
    /// The bytes that give an instruction's length lie past the end of the code. The JVM reads on, and words its
    /// error as one of the two rules above by what it finds there; this holds the likelier.
    #[error("{0}")]
    OldLengthPastEnd(Box<Self>),
    #[error("Illegal target of jump or branch")]
    OldBranchTarget,
    #[error("Non zero padding bytes in switch")]
    OldSwitchPadding,
    #[error("Unsorted lookup switch")]
    OldSwitchOrder,
    #[error("Illegal default target in switch")]
    OldSwitchDefault,
    #[error("Illegal branch in tableswitch")]
    OldSwitchTarget,
    #[error("Illegal local variable number")]
    OldLocalIndex,
    #[error("Illegal constant pool index")]
    OldPoolIndex,
    #[error("Illegal type in constant pool")]
    OldPoolKind,
    #[error("Must call initializers using invokespecial")]
    OldConstructorOpcode,
    #[error("Illegal call to internal method")]
    OldInternalMethodCall,
    #[error("Illegal use of nonvirtual function call")]
    OldSpecialCallUnrelated,
    #[error("Inconsistent args_size for invokeinterface")]
    OldInterfaceCallCount,
    #[error("Fourth operand byte of invokeinterface must be zero")]
    OldInterfaceCallPadding,
    #[error("invokedynamic bytecode is not supported in this class file version")]
    OldDynamicCall,
    #[error("Illegal creation of multi-dimensional array")]
    OldNewOfArray,
    #[error("Bad type passed to newarray")]
    OldNewarrayType,
    #[error("Array with too many dimensions")]
    OldArrayDimensions,
    #[error("Illegal dimension argument")]
    OldMultianewarrayDimensions,
    #[error("Illegal exception table range")]
    OldHandlerRange,
    #[error("Illegal exception table handler")]
    OldHandlerTarget,
    #[error("catch_type not a subclass of Throwable")]
    OldCatchType,

    // Type inference: what holds along every path.
    #[error("Accessing value from uninitialized register {0}")]
    OldLocalUnset(u16),
    #[error("Accessing value from uninitialized register pair {0}/{second}", second = .0 + 1)]
    OldWideLocalUnset(u16),
    #[error("Register {0} contains wrong type")]
    OldLocalType(u16),
    #[error("Register pair {0}/{second} contains wrong type", second = .0 + 1)]
    OldWideLocalType(u16),
    #[error("Cannot load return address from register {0}")]
    OldLoadOfReturnAddress(u16),
    #[error("Stack size too large")]
    OldStackOverflow,
    #[error("Unable to pop operand off an empty stack")]
    OldStackUnderflow,
    #[error("Expecting to find {0} on stack")]
    OldOperandType(&'static str),
    #[error("Expecting to find array{0} on stack")]
    OldArrayOperand(&'static str),
    #[error("Expecting to find uninitialized object on stack")]
    OldConstructorReceiver,
    #[error("Attempt to split long or double on the stack")]
    OldSplitWideValue,
    #[error("Signature {0} has too many arguments")]
    OldTooManyArguments(Name),
    #[error("Incompatible type for getting or setting field")]
    OldFieldReceiver,
    #[error("Bad type in putfield/putstatic")]
    OldFieldValue,
    #[error("Bad access to protected data")]
    OldProtectedMember,
    #[error("Can only throw Throwable objects")]
    OldThrownType,
    #[error("Call to wrong initialization method")]
    OldConstructorClass,
    #[error("Incompatible object argument for function call")]
    OldCallReceiver,
    #[error("Incompatible object argument for invokespecial")]
    OldSpecialCallReceiver,
    #[error("Incompatible argument to function")]
    OldArgumentType,
    #[error("Wrong return type in function")]
    OldReturnType,
    #[error("Constructor must call super() or this()")]
    OldReturnBeforeSuper,
    #[error("Cannot return normally")]
    OldReturnAfterFailedSuper,
    #[error("Falling off the end of the code")]
    OldFallsOffEnd,
    #[error("Inconsistent stack height {arriving} != {known}")]
    OldStackHeight { arriving: u32, known: u32 },
    #[error("Mismatched stack types")]
    OldStackMerge,
    #[error("Recursive call to jsr entry")]
    OldRecursiveSubroutine,
    #[error("Multiple returns to single jsr")]
    OldSecondRet,
    #[error("Illegal return from subroutine")]
    OldRetOutsideSubroutine,

    /// Thrown after verification, by the analysis that finds the references in a frame for the garbage collector.
    #[error("Illegal class file encountered. Try running with -Xverify:all")]
    SubroutineConfusesCollector,

    /// Our own limit on the work and the memory for one method. It stays last, since it is no rule of the JVM's.
    #[error("Method is too complex for classproof to verify")]
    TooComplex,
}
