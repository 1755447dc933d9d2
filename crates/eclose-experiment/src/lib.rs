//! Plans, runs, stores and reports comparisons of optimisers and rule learners from a TOML file.
