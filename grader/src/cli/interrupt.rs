//! Ctrl-C and the other signals that ask judge to stop.

use std::sync::LazyLock;

use judge_base::cancel::CancelToken;

/// The exit code of a command that was interrupted.
pub const EXIT_CODE: u8 = 130;

static TOKEN: LazyLock<CancelToken> = LazyLock::new(CancelToken::default);

/// The token that the signals cancel. All the work of this process runs under it.
pub fn token() -> &'static CancelToken {
    &TOKEN
}
