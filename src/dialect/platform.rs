//! How releases differ in what they ask of the operating system.

differences! {
    /// The exception for a process that could not be started says `Exec failed, error: 2`, not `error=2`.
    failed_processes_name_the_step: [21, 25];
}
