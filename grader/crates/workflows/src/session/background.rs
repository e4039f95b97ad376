//! Makes the precompiled headers that a session has missed, in a process that outlives it.
//!
//! That process is the front end's own executable with one hidden argument. It reads the recipes
//! from its standard input, which is a file with no name.

use std::io::{Seek, Write};
use std::num::NonZeroUsize;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use judge_base::cache::Cache;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::os;
use judge_engine::build::{Builder, HeaderRecipe, HeaderWishes};
use judge_engine::{Engine, Scheduler};
use judge_model::isolation::IsolationLevel;
use judge_model::program::Languages;
use judge_sandbox::SandboxPolicy;

/// The only argument of the process that makes headers. An executable that gets it must call
/// [`make_headers`].
pub const MAKE_HEADERS_ARGUMENT: &str = "--internal-make-headers";

/// How often the process looks whether its cache is still there.
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// Starts the process when it is dropped, if there is a wish and the session was not cancelled.
pub(super) struct HeaderMaker {
    pub wishes: Arc<HeaderWishes>,
    pub cancel: CancelToken,
    pub is_allowed: bool,
}

impl Drop for HeaderMaker {
    fn drop(&mut self) {
        let recipes = self.wishes.take_all();
        if self.is_allowed && !recipes.is_empty() && !self.cancel.is_cancelled() {
            // Without the headers, later builds only take longer.
            let _ = start_process(&recipes);
        }
    }
}

fn start_process(recipes: &[HeaderRecipe]) -> Result<()> {
    let mut input = tempfile::tempfile_in(&recipes[0].cache_folder)?;
    input.write_all(&serde_json::to_vec(recipes).map_err(Error::judge)?)?;
    input.rewind()?;
    let mut command = Command::new(os::own_executable()?);
    command
        .arg(MAKE_HEADERS_ARGUMENT)
        .stdin(input)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut process = os::detach(&mut command).spawn()?;
    // A front end that lives on must collect the exit status, or the process stays a zombie.
    std::thread::Builder::new().spawn(move || process.wait())?;
    Ok(())
}

/// Makes the headers whose recipes are on standard input, at the lowest priority. Call it before
/// the process starts a thread, because a thread keeps the priority that it was started with.
///
/// `prepare` is called once the priority is lowered. It may start threads that cancel the token.
pub fn make_headers(cancel: &CancelToken, prepare: impl FnOnce() -> Result<()>) -> Result<()> {
    os::lower_priority()?;
    prepare()?;
    let input = std::io::read_to_string(std::io::stdin())?;
    let recipes: Vec<HeaderRecipe> = serde_json::from_str(&input).map_err(Error::input)?;
    recipes
        .iter()
        .try_for_each(|recipe| make_header(recipe, cancel.child()))
}

fn make_header(recipe: &HeaderRecipe, cancel: CancelToken) -> Result<()> {
    let policy = match recipe.level {
        IsolationLevel::Full => SandboxPolicy::Full,
        IsolationLevel::Partial => SandboxPolicy::Auto,
        IsolationLevel::None => SandboxPolicy::None,
    };
    let scheduler = Scheduler::new(judge_sandbox::native_backend(policy), NonZeroUsize::MIN)?;
    // The recipe has all the settings of its compiler, so only the cache matters here.
    let builder = Builder::new(
        Arc::new(Cache::in_folder(&recipe.cache_folder, recipe.cache_limit)),
        Languages::built_in(),
    );
    let observer = Arc::new(|_: judge_engine::Event<'_>| {});
    let engine = Engine::new(Arc::new(scheduler), builder, cancel.clone(), observer);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while cancel.sleep(WATCH_INTERVAL).is_ok() && recipe.cache_folder.exists() {}
            cancel.cancel();
        });
        let outcome = engine.on_one_worker(|worker| worker.make_header(recipe));
        cancel.cancel();
        outcome
    })
}
