//! Outside programs and space files, through the public interface.

#[cfg(unix)]
mod per_point;
#[cfg(unix)]
mod program;
mod space;
