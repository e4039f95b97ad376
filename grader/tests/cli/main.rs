//! Runs the real `judge` on real programs, as its users do.

mod support;
