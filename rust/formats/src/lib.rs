//! Readers for constraint file formats.
