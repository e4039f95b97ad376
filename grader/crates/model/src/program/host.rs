//! Describes a *host*: a Python program of judge's own, under which another Python source runs.

use serde::{Deserialize, Serialize};

/// How a host runs its source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Host {
    /// What the source is to the host.
    pub role: HostRole,
    /// What the source may use without importing it. Each word is `MODULE`, `MODULE=ALIAS`,
    /// `MODULE:NAME` or `MODULE:*`, and a later one wins.
    pub preamble: Vec<String>,
    /// The limit on the depth of calls, in place of Python's own. With one, integers also print up
    /// to 50,000 digits.
    pub recursion_limit: Option<u32>,
}

/// What a host does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HostRole {
    /// It runs the source as a whole program.
    Script,
    /// It lets a tester call the source's functions.
    Callee,
    /// It is that tester, and takes the tests from the input. Its source only says which modules
    /// they need.
    Tester,
}

impl Host {
    /// Returns a host with no preamble.
    pub fn new(role: HostRole) -> Self {
        Self {
            role,
            preamble: Vec::new(),
            recursion_limit: None,
        }
    }
}

impl HostRole {
    /// Returns the name by which the host's code knows the role.
    pub fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Callee => "callee",
            Self::Tester => "tester",
        }
    }
}
