//! Bytes by name: folders, archives, the JDK image and memory; class paths; finding the JDK and its modules.
