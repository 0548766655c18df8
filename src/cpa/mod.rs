//! cpa
