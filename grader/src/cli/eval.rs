//! `judge eval`, which judges a model's programs on a data set.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Parser};
use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::{output, text};
use judge_workflows::eval::{EvalOptions, Evaluated, evaluate, service};
use judge_workflows::gate::Share;

use super::flags::{ExecutionArgs, JudgingArgs};
use super::outputs::Outputs;
use super::worker::ClusterArgs;
use super::{Status, session};
use crate::render::github::{self, Escapes};
use crate::render::terminal;

/// Judge a model's programs on a data set, and give pass@k
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge eval HumanEval.jsonl.gz samples.jsonl --out results.jsonl
  judge eval mbpp.jsonl mbpp.jsonl          the data set's own solutions
  judge eval contest/ samples.jsonl -k 1,5  a folder of packages

It reads HumanEval, MBPP, EvalPlus, MultiPL-E, APPS, TACO, CodeContests and
LiveCodeBench. A data set's own limits and comparison replace the defaults
above. Finished work is kept: run it again to resume.")]
pub struct Eval {
    /// A data set as JSON or JSON lines, plain or gzipped; or a workspace, or a folder of problems
    #[arg(value_name = "PROBLEMS")]
    problems: PathBuf,
    /// The programs, such as lines of {"task_id": ID, "completion": TEXT}
    #[arg(value_name = "SAMPLES")]
    samples: PathBuf,
    /// The values of k for pass@k [default: 1,10,100, as far as there are samples]
    #[arg(short, value_name = "K,...", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    k: Vec<u32>,
    /// Run all of a sample's tests, also after its first failure
    #[arg(long)]
    no_fail_fast: bool,
    /// Judge everything again, and use no cached result
    #[arg(long)]
    no_cache: bool,
    /// Do only the Ith of N parts of the work; `judge report` joins them
    #[arg(long, value_name = "I/N")]
    shard: Option<Share>,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    outputs: EvalOutputs,
}

#[derive(Args)]
#[command(next_help_heading = "Reports (`-` is standard output)")]
struct EvalOutputs {
    /// List every sample that does not pass
    #[arg(short, long)]
    verbose: bool,
    /// Write a line of JSON for each sample, in the order of SAMPLES
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Write the summary as JSON
    #[arg(long, value_name = "PATH")]
    json: Option<PathBuf>,
    /// Write it as one self-contained web page
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
}

impl Eval {
    pub fn execute(&self) -> Result<Status> {
        let EvalOutputs {
            verbose,
            out,
            json,
            html,
        } = &self.outputs;
        for path in [out, json, html].into_iter().flatten() {
            self.protect_inputs(path)?;
        }
        let outputs = Outputs::of_eval(json.clone(), html.clone(), out.clone());
        outputs.prepare()?;
        let (mut session, screen) = session::open(&self.execution)?;
        session.set_remote(self.cluster.join(&self.execution)?);
        let options = EvalOptions {
            problems: self.problems.clone(),
            samples: self.samples.clone(),
            k: self.k.iter().map(|&k| k as usize).collect(),
            fail_fast: !self.no_fail_fast,
            measures_afresh: self.no_cache,
            shard: self.shard,
            load: self.judging.load_options(&[]),
        };
        let evaluated = evaluate(&mut session, &options)?;
        screen.end_progress();
        outputs.deliver_with(&evaluated.report, &|_, _| Vec::new(), || {
            if let Some(path) = out {
                output::write(path, |out| {
                    write_lines(&evaluated, output::is_stream(path), out)
                })?;
            }
            for line in evaluated.lines().filter(|_| *verbose) {
                let line = line?;
                if !line.outcome.passed {
                    terminal::print(&[terminal::failed_sample(&line)], outputs.takes_stdout())?;
                }
            }
            Ok(())
        })
    }

    /// Fails if a report would be written over the tasks or the samples.
    fn protect_inputs(&self, report: &Path) -> Result<()> {
        let is_same = |input: &&PathBuf| {
            output::has_content(report) && input.canonical().ok() == report.canonical().ok()
        };
        match [&self.problems, &self.samples].into_iter().find(is_same) {
            Some(input) => Err(Error::input(format!(
                "a report would overwrite {}",
                text::path(input)
            ))
            .help("write it to another file")),
            None => Ok(()),
        }
    }
}

fn write_lines(evaluated: &Evaluated, is_stream: bool, out: &mut dyn Write) -> io::Result<()> {
    for line in evaluated.lines() {
        let json = serde_json::to_string(&line.map_err(|error| io::Error::other(error.message))?)?;
        match is_stream {
            true => writeln!(out, "{}", github::defuse(&json, Escapes::JSON))?,
            false => writeln!(out, "{json}")?,
        }
    }
    Ok(())
}

/// The first argument with which the Python module starts judge. It is no public command.
pub const SERVICE_ARGUMENT: &str = "--internal-service";

/// Answer the Python module on standard input and output
#[derive(Parser)]
pub struct Service {
    #[command(flatten)]
    execution: ExecutionArgs,
}

impl Service {
    pub fn execute(&self) -> Result<Status> {
        let (mut session, _screen) = session::open(&self.execution)?;
        service::serve(&mut session, io::stdin().lock(), io::stdout())?;
        Ok(Status::Passed)
    }
}
