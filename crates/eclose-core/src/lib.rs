//! Search spaces, objectives, the evaluator and the run loop of eclose.
