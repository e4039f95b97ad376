//! Decides who a request is from.
//!
//! A server with no token is on loopback, and trusts the programs of its machine. It must not trust
//! a web page in a browser there. Such a page's request has the page's `Origin`, and a page that has
//! pointed its own name at this machine still sends that name as `Host`.

use std::net::IpAddr;

use axum::http::StatusCode;
use axum::http::uri::Authority;
use judge_base::cache::Digest;

use super::Server;
use super::call::{Call, Reply};

/// Who a request is from.
pub enum Caller {
    /// Whoever has the token, or anybody on this machine if there is none.
    Operator,
    /// The person with this name, who may use only judge's own routes.
    Person(String),
}

impl Server {
    /// Returns the caller, or the reply that turns the request away.
    pub(super) fn caller(&self, call: &Call) -> Result<Caller, Box<Reply>> {
        let Some(token) = &self.token else {
            return match is_from_this_machine(call) {
                true => Ok(Caller::Operator),
                false => Err(Box::new(Reply::error(
                    StatusCode::FORBIDDEN,
                    "without JUDGE_TOKEN, only programs on this machine may call localhost",
                ))),
            };
        };
        let bearer = call
            .header("authorization")
            .and_then(|value| value.split_once(' '));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let offered = call
            .parameter("X-Auth-Token")
            .or(bearer.map(|(_, it)| it.trim()))
            .unwrap_or_default();
        // Hashes are compared, so the time of that says nothing of the token.
        if Digest::of_bytes(offered.as_bytes()) == *token {
            return Ok(Caller::Operator);
        }
        let person = self
            .service
            .person_with(offered)
            .cloned()
            .map(Caller::Person);
        person.ok_or_else(|| Box::new(Reply::empty(StatusCode::UNAUTHORIZED)))
    }
}

fn is_from_this_machine(call: &Call) -> bool {
    let host = call.header("host").unwrap_or_default();
    let is_loopback = host.parse::<Authority>().is_ok_and(|it| {
        let address = it.host().trim_matches(['[', ']']).parse::<IpAddr>();
        it.host().eq_ignore_ascii_case("localhost") || address.is_ok_and(|it| it.is_loopback())
    });
    is_loopback
        && call
            .header("origin")
            .is_none_or(|origin| origin == format!("http://{host}"))
}
