//! The host that runs code: heap, interpreter, threads and natives.
