//! The bit-string algorithms, as a user runs them.

mod linkage;
mod univariate;
