//! Classes that use every constant and attribute, and mutators that break one rule of the format.
