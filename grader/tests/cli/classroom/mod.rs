//! `judge grade` on the downloads of course systems, and what it gives back to them.
