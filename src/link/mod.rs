//! Loading, linking and initialisation (JVMS 5), written once for every host.
