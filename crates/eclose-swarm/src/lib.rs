//! Derivative-free optimisers for real vectors: PSO, genetic and memetic search, CMA-ES.
