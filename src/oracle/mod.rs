//! The real JVM as an engine: long-lived workers and what they observe.
