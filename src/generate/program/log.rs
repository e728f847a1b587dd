//! The class in which a program notes what happens to it.

use std::sync::LazyLock;

use crate::classfile::text;
use crate::generate::Class;

pub const LOG: &str = "Log";

/// `take` gives the lines since its last call.
const TEXT: &str = r#"
version 52
class public super Log extends java/lang/Object
field static text Ljava/lang/String; { ConstantValue "" }

method public static note (Ljava/lang/String;)V stack 5 locals 1 {
  aload_0, invokestatic java/lang/String valueOf (Ljava/lang/Object;)Ljava/lang/String;
  ldc "\n", invokevirtual java/lang/String concat (Ljava/lang/String;)Ljava/lang/String;
  astore_0
  getstatic Log text Ljava/lang/String;
  // Only the first line of a message is compared.
  aload_0, iconst_0, aload_0, bipush 10, invokevirtual java/lang/String indexOf (I)I
  iconst_1, iadd, invokevirtual java/lang/String substring (II)Ljava/lang/String;
  invokevirtual java/lang/String concat (Ljava/lang/String;)Ljava/lang/String;
  putstatic Log text Ljava/lang/String;
  return
}

method public static note (I)V stack 1 locals 1 {
  iload_0, invokestatic java/lang/String valueOf (I)Ljava/lang/String;
  invokestatic Log note (Ljava/lang/String;)V
  return
}

method public static note (Ljava/lang/Throwable;)V stack 1 locals 1 {
  aload_0, invokevirtual java/lang/Throwable toString ()Ljava/lang/String;
  invokestatic Log note (Ljava/lang/String;)V
  aload_0, invokevirtual java/lang/Throwable getCause ()Ljava/lang/Throwable;
  invokestatic java/lang/String valueOf (Ljava/lang/Object;)Ljava/lang/String;
  invokestatic Log note (Ljava/lang/String;)V
  return
}

method public static take ()Ljava/lang/String; stack 2 locals 0 {
  getstatic Log text Ljava/lang/String;
  ldc "", putstatic Log text Ljava/lang/String;
  areturn
}
"#;

pub fn class() -> Class {
    static CLASS: LazyLock<Class> =
        LazyLock::new(|| Class::new(LOG, text::assemble(TEXT).expect("the text is fixed")));
    CLASS.clone()
}
