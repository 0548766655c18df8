//! Seeded tests of the numbers against enumeration.
