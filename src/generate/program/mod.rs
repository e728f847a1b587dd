//! Programs that exercise initialisation, resolution, selection and loader constraints.
