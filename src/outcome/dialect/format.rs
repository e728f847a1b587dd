//! How releases differ in the class file format (JVMS 4.8).

differences! {}
