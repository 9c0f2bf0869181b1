//! Pose CSV.
