//! Hierarchies and loader graphs, and mutators that break one rule of derivation.
