//! Event sync.
