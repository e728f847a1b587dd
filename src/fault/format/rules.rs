//! Each format rule with the JVM's wording.

use crate::dialect::Dialect;
use crate::fault::ErrorClass;

/// In a wording, `{0}` is a subject of the fault, `{class}` the class's name, `{in file}` short for
/// `in class file {class}`, and `{newest}` the release's newest class-file version.
macro_rules! rules {
    ($($rule:ident $wording:literal,)*) => {
        /// A rule of the class file format, in the order in which a file meets them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantNames)]
        #[strum(serialize_all = "kebab-case")]
        pub enum FormatRule {
            $($rule,)*
        }

        const WORDINGS: &[&str] = &[$($wording),*];
    };
}

rules! {
    Truncated "Truncated class file",
    BadMagic "Incompatible magic value {0} {in file}",
    VersionTooOld "{class} (class file version {0}.{1}) was compiled with an invalid major version",
    VersionTooNew "{class} has been compiled by a more recent version of the Java Runtime (class file version \
        {0}.{1}), this version of the Java Runtime only recognizes class file versions up to {newest}.0",
    MinorVersionNotZero "{class} (class file version {0}.{1}) was compiled with an invalid non-zero minor version",
    PreviewOfOtherRelease "{class} (class file version {0}.{1}) was compiled with preview features that are \
        unsupported. This version of the Java Runtime only recognizes preview features for class file version \
        {newest}.65535",
    PreviewNotEnabled "Preview features are not enabled for {class} (class file version {0}.{1}). Try running with \
        '--enable-preview'",

    EmptyPool "Illegal constant pool size {0} {in file}",
    UnknownTag "Unknown constant tag {0} {in file}",
    TagTooNew "Class file version does not support constant tag {0} {in file}",
    WideConstantInLastSlot "Invalid constant pool entry {0} {in file}",
    MalformedUtf8 "Illegal UTF8 string in constant pool {in file}",
    BadIndexInConstant "Invalid constant pool index {0} {in file}",
    HandleNeedsField "Invalid constant pool index {0} {in file} (not a field)",
    HandleNeedsMethod "Invalid constant pool index {0} {in file} (not a method)",
    HandleNeedsInterfaceMethod "Invalid constant pool index {0} {in file} (not an interface method)",
    BadHandleKind "Bad method handle kind at constant pool index {0} {in file}",
    EmptyNameOrDescriptor "Illegal zero length constant pool entry at {0} in class {class}",
    MisplacedInitializerName "Bad method name at constant pool index {0} {in file}",
    HandleNeedsConstructor "Bad constructor name at constant pool index {0} {in file}",

    IllegalClassName "Illegal class name \"{0}\" {in file}",
    IllegalFieldName "Illegal field name \"{0}\" in class {class}",
    IllegalMethodName "Illegal method name \"{0}\" in class {class}",
    IllegalFieldDescriptor "Field \"{0}\" in class {class} has illegal signature \"{1}\"",
    IllegalMethodDescriptor "Method \"{0}\" in class {class} has illegal signature \"{1}\"",
    IllegalDynamicDescriptor "CONSTANT_Dynamic \"{0}\" in class {class} has illegal signature \"{1}\"",
    IllegalNameInDescriptor "Class name is empty or contains illegal character in descriptor {in file}",
    TooManyDimensions "Array type descriptor has more than 255 dimensions {in file}",

    ModuleIsNotClass "{class} is not a class because access_flag ACC_MODULE is set",
    IllegalClassFlags "Illegal class modifiers in class {class}: {0}",
    BadThisClass "Invalid this class index {0} in constant pool {in file}",
    ThisClassIsArray "Bad class name {in file}",
    WrongName "{class} (wrong name: {0})",
    BadSuperclass "Invalid superclass index {0} {in file}",
    SuperclassIsArray "Bad superclass name {in file}",
    BadInterface "Interface name has bad constant pool index {0} {in file}",
    InterfaceIsArray "Bad interface name {in file}",
    DuplicateInterface "Duplicate interface name \"{0}\" {in file}",

    IllegalFieldFlags "Illegal field modifiers in class {class}: {0}",
    BadFieldName "Invalid constant pool index {0} for field name {in file}",
    BadFieldDescriptor "Invalid constant pool index {0} for field signature {in file}",
    BadFieldAttributeName "Invalid field attribute index {0} {in file}",
    RepeatedFieldAttribute "Multiple {0} attributes for field {in file}",
    RepeatedConstantValue "Duplicate ConstantValue attribute {in file}",
    ConstantValueLength "Invalid ConstantValue field attribute length {0} {in file}",
    BadConstantValue "Bad initial value index {0} in ConstantValue attribute {in file}",
    ConstantValueOfOtherType "Inconsistent constant value type {in file}",
    ConstantValueOfObject "Bad string initial value {in file}",
    ConstantValueOfArray "Unable to set initial value {0} {in file}",
    FieldMarkerLength "Invalid {0} field attribute length {1} {in file}",
    FieldSignatureLength "Wrong size {0} for field's Signature attribute {in file}",
    BadMemberSignature "Invalid Signature attribute at constant pool index {0} {in file}",
    DuplicateField "Duplicate field name \"{0}\" with signature \"{1}\" {in file}",

    BadMethodName "Illegal constant pool index {0} for method name {in file}",
    BadMethodDescriptor "Illegal constant pool index {0} for method signature {in file}",
    InitializerNotStatic "Method <clinit> is not static {in file}",
    IllegalMethodFlags "Method {0} in class {class} has illegal modifiers: {1}",
    ConstructorInInterface "Interface cannot have a method named <init>, class file {class}",
    TooManyArguments "Too many arguments in method signature {in file}",
    BadMethodAttributeName "Invalid method attribute name index {0} {in file}",
    RepeatedMethodAttribute "Multiple {0} attributes for method {in file}",
    RepeatedAttribute "Multiple {0} attributes {in file}",
    BadThrownClass "Exception name has bad type at constant pool {0} {in file}",
    ExceptionsLength "Exceptions attribute has wrong length {in file}",
    MethodParametersLength "Invalid MethodParameters method attribute length {0} in class file",
    MethodMarkerLength "Invalid {0} method attribute length {1} {in file}",
    MethodSignatureLength "Invalid Signature attribute length {0} {in file}",
    MissingCode "Absent Code attribute in method that is not native or abstract {in file}",
    DuplicateMethod "Duplicate method name \"{0}\" with signature \"{1}\" {in file}",

    UnexpectedCode "Code attribute in native or abstract methods {in file}",
    ArgumentsExceedLocals "Arguments can't fit into locals {in file}",
    BadCodeSize "Invalid method Code length {0} {in file}",
    BadHandlerRange "Illegal exception table range {in file}",
    HandlerOutsideCode "Illegal exception table handler {in file}",
    BadCatchType "Catch type in exception table has bad constant type {in file}",
    BadCodeAttributeName "Invalid code attribute name index {0} {in file}",
    LineNumbersLength "LineNumberTable attribute has wrong length {in file}",
    LineOutsideCode "Invalid pc in LineNumberTable {in file}",
    VariablesLength "{0} has wrong length {in file}",
    VariableStartsOutsideCode "Invalid start_pc {0} in {1} {in file}",
    VariableEndsOutsideCode "Invalid length {0} in {1} {in file}",
    BadVariableName "Name index {0} in {1} has bad constant type {in file}",
    BadVariableType "Signature index {0} in {1} has bad constant type {in file}",
    VariableOutsideLocals "Invalid index {0} in {1} {in file}",
    CodeLength "Code segment has wrong length {in file}",
    DuplicateVariable "Duplicated LocalVariableTable attribute entry for '{0}' {in file}",
    VariableTypeWithoutVariable "LVTT entry for '{0}' {in file} does not match any LVT entry",
    DuplicateVariableType "Duplicated LocalVariableTypeTable attribute entry for '{0}' {in file}",

    BadClassAttributeName "Attribute name has bad constant pool index {0} {in file}",
    SourceFileLength "Wrong SourceFile attribute length {in file}",
    BadSourceFile "Invalid SourceFile attribute at constant pool index {0} {in file}",
    ClassMarkerLength "Invalid {0} classfile attribute length {1} {in file}",
    ClassSignatureLength "Wrong Signature attribute length {0} {in file}",
    BadClassSignature "Invalid constant pool index {0} in Signature attribute {in file}",
    EnclosingMethodLength "Wrong EnclosingMethod attribute length {0} {in file}",
    NoEnclosingClass "Invalid class index in EnclosingMethod attribute {in file}",
    BadEnclosingClass "Invalid or out-of-bounds class index in EnclosingMethod attribute {in file}",
    BadEnclosingMethod "Invalid or out-of-bounds method index in EnclosingMethod attribute {in file}",
    BootstrapMethodsWithoutCount "Invalid BootstrapMethods attribute length {0} {in file}",
    TooFewBootstrapMethods "Short length on BootstrapMethods {in file}",
    BadBootstrapMethod "bootstrap_method_index {0} has bad constant type {in file}",
    BootstrapMethodOverruns "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value {in file}",
    BadBootstrapArgument "argument_index {0} has bad constant type {in file}",
    BootstrapMethodsLength "Bad length on BootstrapMethods {in file}",
    NestMembersAfterHost "Conflicting NestHost and NestMembers attributes {in file}",
    NestHostAfterMembers "Conflicting NestMembers and NestHost attributes {in file}",
    NestHostLength "Wrong NestHost attribute length {in file}",
    BadNestHost "Nest-host class_info_index {0} has bad constant type {in file}",
    SealedFinalClass "PermittedSubclasses attribute in final class file {class}",
    BadInnerClass "inner_class_info_index {0} has bad constant type {in file}",
    BadOuterClass "outer_class_info_index {0} has bad constant type {in file}",
    OuterClassIsArray "Outer class is an array class {in file}",
    BadInnerName "inner_name_index {0} has bad constant type {in file}",
    InnerClassIsOuterClass "Class is both outer and inner class {in file}",
    DuplicateInnerClass "Duplicate entry in InnerClasses attribute {in file}",
    InnerClassesLength "Wrong InnerClasses attribute length {in file}",
    BadNestMember "Nest member class_info_index {0} has bad constant type {in file}",
    NestMembersLength "Wrong NestMembers attribute length {in file}",
    BadComponentName "Invalid constant pool index {0} for name in Record attribute {in file}",
    BadComponentDescriptor "Invalid constant pool index {0} for descriptor in Record attribute {in file}",
    BadComponentAttributeName "Invalid Record attribute name index {0} {in file}",
    RepeatedComponentAttribute "Multiple {0} attributes for Record component {in file}",
    ComponentSignatureLength "Invalid Signature attribute length {0} in Record component {in file}",
    RecordLength "Record attribute has wrong length {in file}",
    BadPermittedSubclass "Permitted subclass class_info_index {0} has bad constant type {in file}",
    PermittedSubclassesLength "Wrong PermittedSubclasses attribute length {in file}",
    MissingBootstrapMethods "Missing BootstrapMethods attribute {in file}",

    ExtraBytes "Extra bytes at the end of class file {class}",
    ObjectWithInterface "java.lang.Object cannot implement an interface {in file}",
    InterfaceWithSuperclass "Interfaces must have java.lang.Object as superclass {in file}",

    // The JVM reads on past the end of such a file, and words its refusal by whatever it finds in memory there.
    TruncatedParameters "Truncated class file",
}

impl FormatRule {
    pub(super) fn error_class(self) -> ErrorClass {
        match self {
            Self::VersionTooOld
            | Self::VersionTooNew
            | Self::MinorVersionNotZero
            | Self::PreviewOfOtherRelease
            | Self::PreviewNotEnabled => ErrorClass::UnsupportedClassVersionError,
            Self::ModuleIsNotClass | Self::WrongName => ErrorClass::NoClassDefFoundError,
            _ => ErrorClass::ClassFormatError,
        }
    }

    pub(super) fn wording(self, dialect: Dialect) -> &'static str {
        match self {
            Self::WrongName if dialect.wrong_name_starts_with_actual() => {
                "{0} (wrong name: {class})"
            }
            Self::ThisClassIsArray if dialect.takes_name_before_checking_it() => {
                "Bad class name in class file {0}"
            }
            Self::IllegalNameInDescriptor if dialect.has_lax_class_names() => {
                "Class name contains illegal character '.' in descriptor {in file}"
            }
            _ => WORDINGS[self as usize],
        }
    }
}
