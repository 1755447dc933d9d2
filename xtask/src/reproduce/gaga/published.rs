//! The figures that the GAGA paper prints.

/// Table 1: points of the 3×5 trap, and their fitness.
pub(super) const FITNESS: [(&str, f64); 8] = [
    ("111 111 000 111 000", 13.0),
    ("000 000 111 000 111", 12.0),
    ("111 111 011 111 111", 12.0),
    ("111 000 000 111 000", 12.0),
    ("111 001 010 111 111", 11.0),
    ("000 000 000 000 111", 11.0),
    ("111 001 110 111 111", 10.0),
    ("000 000 000 000 000", 10.0),
];

/// Table 2: each population n, and the sub-GA's sizes for log n and √n.
pub(super) const SIZES: [(u64, [usize; 2]); 7] = [
    (8, [3, 2]),
    (500, [8, 22]),
    (1000, [9, 31]),
    (1500, [10, 38]),
    (2000, [10, 44]),
    (2500, [11, 50]),
    (3000, [11, 54]),
];
