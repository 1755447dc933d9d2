//! Reads CSV, ARFF, KEEL and xlsx files as people save them into typed columns.
