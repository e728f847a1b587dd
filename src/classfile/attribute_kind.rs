//! The attributes that the specification and the JDK define (JVMS 4.7).

macro_rules! kinds {
    ($($kind:ident $since:literal,)*) => {
        /// A predefined attribute, spelt as in class files.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum AttributeKind {
            $($kind,)*
        }

        impl AttributeKind {
            pub fn named(name: &[u8]) -> Option<Self> {
                $(if name == stringify!($kind).as_bytes() {
                    return Some(Self::$kind);
                })*
                None
            }

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($kind),)*
                }
            }

            /// The first major version in which the JVM heeds the attribute.
            pub const fn since(self) -> u16 {
                match self {
                    $(Self::$kind => $since,)*
                }
            }
        }
    };
}

kinds! {
    Code 45,
    LineNumberTable 45,
    LocalVariableTable 45,
    LocalVariableTypeTable 49,
    StackMapTable 50,
    ConstantValue 45,
    Exceptions 45,
    MethodParameters 45,
    AnnotationDefault 49,
    Synthetic 45,
    Deprecated 45,
    Signature 49,
    RuntimeVisibleAnnotations 49,
    RuntimeInvisibleAnnotations 49,
    RuntimeVisibleParameterAnnotations 49,
    RuntimeInvisibleParameterAnnotations 49,
    RuntimeVisibleTypeAnnotations 49,
    RuntimeInvisibleTypeAnnotations 49,
    SourceFile 45,
    SourceDebugExtension 45,
    InnerClasses 45,
    EnclosingMethod 49,
    BootstrapMethods 51,
    NestHost 55,
    NestMembers 55,
    Record 60,
    PermittedSubclasses 61,
    Module 53,
    ModulePackages 53,
    ModuleMainClass 53,
    ModuleResolution 53,
    ModuleTarget 53,
}
