//! Benchmark functions, instance generators and instance files for eclose.
