//! Packs: what goes in comes out, old files keep loading, and bad bytes are refused.

mod damage;
mod keys;
mod making;
mod released;
