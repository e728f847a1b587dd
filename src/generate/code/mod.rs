//! Methods that are valid by construction, and mutators that break one rule of verification.
