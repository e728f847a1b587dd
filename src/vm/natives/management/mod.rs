//! The beans of `java.management` and `jdk.management`. What the VM does not measure is reported as unsupported.

pub mod memory;
pub mod runtime;
pub mod system;
pub mod threads;

const VM_MANAGEMENT: &str = "sun/management/VMManagementImpl";
