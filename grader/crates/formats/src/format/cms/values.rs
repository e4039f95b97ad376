//! Reads the values that task.yaml and problem.json have in common.

use std::time::Duration;

use judge_base::error::Result;
use judge_model::problem::{IoMode, Settings, Stream, TaskRules};

use crate::shared::yaml::Value;

/// Reads a number of processes.
pub fn processes(value: &Value) -> Result<u32> {
    Ok(value.number(1.0..=TaskRules::MAX_PROCESSES.into())? as u32)
}

/// Reads how the processes reach their manager.
pub fn user_io(value: &Value) -> Result<IoMode> {
    value.choice(&[("std_io", IoMode::Stdio), ("fifo_io", IoMode::File)])
}

/// Reads a time limit in seconds.
pub fn seconds(value: &Value) -> Result<Duration> {
    Ok(Duration::from_secs_f64(value.number(0.001..=3600.0)?))
}

/// Reads a memory limit in MiB, and returns it in bytes.
pub fn mebibytes(value: &Value) -> Result<u64> {
    Ok((value.number(1.0..=1_048_576.0)? as u64) << 20)
}

/// Reads the name of an input or output file. An empty name stands for the standard stream.
pub fn name_stream(stream: &mut Stream, value: &Value) -> Result<()> {
    let name = value.text()?;
    if name.is_empty() {
        stream.mode = IoMode::Stdio;
    } else {
        stream.mode = IoMode::File;
        stream.file_name = Settings::check_file_name(&name)
            .map_err(|_| value.error("must be a file name with no folder, or empty"))?;
    }
    Ok(())
}
