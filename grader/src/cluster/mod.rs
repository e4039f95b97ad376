//! Spreads judging over other machines through a NATS JetStream server. docs/cluster.md is the guide.
//!
//! The server's work queue holds the orders, a stream their outcomes, and an object store their files. An order and
//! its outcome each have one subject, on which only the first message is taken. So whatever is sent or done twice,
//! after any crash, still counts once.

mod client;
mod health;
mod order;
mod run;
mod server;
mod worker;

pub use client::Cluster;
pub use server::Server;
pub use worker::Worker;
