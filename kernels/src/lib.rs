//! Internal.
#![no_std]
