//! How releases differ in loading and linking (JVMS 5).

differences! {}
