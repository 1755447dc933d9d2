//! Outside programs and space files, through the public interface.

#[cfg(unix)]
mod program;
mod space;
