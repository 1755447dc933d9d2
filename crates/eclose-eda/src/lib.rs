//! Derivative-free optimisers for bit strings: the compact GA, GAGA and linkage learning.
