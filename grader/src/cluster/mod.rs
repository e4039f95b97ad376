//! Spreads judging over other machines through a NATS JetStream server. docs/cluster.md is the
//! guide.
//!
//! A client cuts its jobs into orders, each of which is one solution on some cases. A worker judges
//! an order, and answers with an outcome. On the server, a work queue holds the orders, a stream
//! holds their outcomes, and an object store holds their files.
//!
//! An order and its outcome each have one subject, on which the server takes only the first
//! message. So whatever is sent or done twice after a crash still counts once.

mod client;
mod error;
mod order;
mod run;
mod server;
mod worker;

pub use client::Cluster;
pub use server::Server;
pub use worker::Worker;
