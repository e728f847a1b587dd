//! How releases differ in verification (JVMS 4.10).

differences! {}
