//! The failures that may pass by themselves, after which a client or a worker tries again.

use std::fmt::{self, Display};
use std::path::Path;

use judge_base::error::{Diagnostic, Error, ErrorKind};

/// A failure that is worth another attempt. Any other error ends the client or the worker.
#[derive(Debug)]
pub enum TransientError {
    /// A request to the server failed for this reason, as it does while the server restarts.
    Nats(String),
    /// No worker that answers can take an order.
    NoWorker {
        /// What is wrong with the workers that answered, if any did.
        message: String,
        /// The server's address, with no credentials.
        address: String,
    },
    /// A step on this machine failed, such as reading a file or starting a sandbox.
    Local(Error),
}

impl Display for TransientError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nats(reason) => write!(formatter, "NATS: {reason}"),
            Self::NoWorker { message, .. } => formatter.write_str(message),
            Self::Local(error) => formatter.write_str(&error.message),
        }
    }
}

impl std::error::Error for TransientError {}

impl Diagnostic for TransientError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Judge
    }

    fn help(&self) -> Option<String> {
        match self {
            Self::Nats(_) => None,
            Self::NoWorker { address, .. } => {
                Some(format!("start one with: judge worker --nats {address}"))
            }
            Self::Local(error) => error.help.clone(),
        }
    }

    fn file(&self) -> Option<&Path> {
        match self {
            Self::Nats(_) | Self::NoWorker { .. } => None,
            Self::Local(error) => error.file.as_deref(),
        }
    }
}

/// Returns the transient error for a request to the server that failed.
pub fn nats_error(reason: impl Display) -> Error {
    TransientError::Nats(reason.to_string()).into()
}

/// Marks a failure of this machine as transient, unless another attempt cannot help. So wrong
/// input, a full disk, a missing toolchain, a bad setting and a cancellation stay as they are.
pub fn retry_local(error: impl Into<Error>) -> Error {
    let error = error.into();
    if error.kind == ErrorKind::Judge && !is_transient(&error) {
        TransientError::Local(error).into()
    } else {
        error
    }
}

/// Returns whether the work that failed with this error should be tried again.
pub fn is_transient(error: &Error) -> bool {
    error.cause::<TransientError>().is_some()
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn a_failed_request_is_transient_even_with_context() {
        let error = nats_error("timed out").context("nats://host:4222");
        assert!(is_transient(&error));
        assert_eq!(error.kind, ErrorKind::Judge);
        assert_eq!(error.to_string(), "nats://host:4222: NATS: timed out");
    }

    #[test]
    fn a_local_failure_is_retried_only_if_it_may_pass() {
        let error = retry_local(Error::judge("the launcher died").help("try again"));
        assert!(is_transient(&error));
        assert_eq!(error.to_string(), "the launcher died; try again");

        let full_disk = Error::from(io::Error::from(io::ErrorKind::StorageFull));
        for lasting in [full_disk, Error::input("too large"), Error::cancelled()] {
            let error = retry_local(lasting.clone());
            assert!(!is_transient(&error));
            assert_eq!(error.kind, lasting.kind);
        }
    }
}
