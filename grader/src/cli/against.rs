//! The flags of `judge check` that compare with a git revision.

use clap::Args;
use judge_base::units::Time;
use judge_workflows::gate::AgainstOptions;

#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "Gating")]
pub struct Against {
    /// Also fail if a solution is worse, surely slower or surely larger than at this git revision
    #[arg(long, value_name = "GIT_REF", conflicts_with_all = ["shard", "nats"])]
    against: Option<String>,
    /// How much slower or larger it may be
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = percent, requires = "against")]
    threshold: f64,
    /// How long to time each changed solution, once it has had the few rounds that an interval needs
    #[arg(
        long = "for",
        value_name = "TIME",
        default_value = "5s",
        requires = "against"
    )]
    budget: Time,
}

/// Parses a percentage into a share. A bare fraction such as 0.1 could mean either, so it is refused.
fn percent(text: &str) -> Result<f64, String> {
    match text.trim_end_matches('%').trim().parse::<f64>() {
        Ok(number) if number > 0.0 && number < 1.0 && !text.ends_with('%') => {
            Err(format!("write {number}% or {}%", number * 100.0))
        }
        Ok(number) if (0.0..=1e6).contains(&number) => Ok(number / 100.0),
        _ => Err("write a percentage such as 10%".into()),
    }
}

impl Against {
    /// Returns the flags as the workflow takes them, or `None` if no revision was given.
    pub fn options(&self) -> Option<AgainstOptions> {
        Some(AgainstOptions {
            revision: self.against.clone()?,
            threshold: self.threshold,
            budget: self.budget.0,
        })
    }
}
