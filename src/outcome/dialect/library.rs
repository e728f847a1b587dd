//! How releases differ in the class library and its loaders.

differences! {}
