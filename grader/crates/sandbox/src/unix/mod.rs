//! What every Unix back end shares: signals, and the pipes of an interaction.

mod channel;
mod interrupt;
mod relay;
mod signals;

pub use channel::{Channel, End, NamedPipe};
pub use interrupt::cancel_on_signals;
pub use relay::{Activity, ExitHandle, Relay, wait_for_activity};
