//! Learns, validates and exports readable classification rules.
