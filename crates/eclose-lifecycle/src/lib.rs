//! A life cycle that moves individuals between optimisers when they stall, and the catalogue of algorithms.
