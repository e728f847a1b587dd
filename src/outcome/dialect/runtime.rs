//! How releases differ in running programs.

differences! {}
