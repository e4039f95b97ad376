//! The Landlock rules that stand in for a private root at the partial level.
//!
//! Each run enters them on its own, since Landlock keeps a program from signalling or inspecting
//! only those processes that are outside its domain.

use std::error::Error;
use std::os::fd::OwnedFd;
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    Scope, path_beneath_rules,
};

use super::DEVICES;
use super::folders::Folders;
use crate::linux::ReadablePaths;
use crate::linux::protocol::Setup;

/// The first Landlock version that confines signals (Linux 6.12).
pub const SCOPES_SIGNALS: u32 = 6;

/// Returns the rules that let a program read its readable paths, /proc and its own files, and write
/// only to its scratch folders and the harmless devices.
pub fn ruleset(
    setup: &Setup,
    readable: &ReadablePaths,
    folders: &Folders,
) -> Result<OwnedFd, Box<dyn Error>> {
    const MISSING: &str = "this kernel does not offer it";
    // Later versions add only what the system-call filter refuses anyway.
    let version = ABI::from(setup.landlock_version.min(SCOPES_SIGNALS) as i32);
    if version == ABI::Unsupported {
        return Err(MISSING.into());
    }
    let (read, all) = (AccessFs::from_read(version), AccessFs::from_all(version));
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(all)?;
    if setup.landlock_version >= SCOPES_SIGNALS {
        ruleset = ruleset.scope(Scope::from_all(version))?;
    }
    let ruleset = ruleset
        .create()?
        .add_rules(path_beneath_rules(&readable.paths, read))?
        .add_rules(path_beneath_rules(
            [Path::new("/proc"), &folders.program()],
            read,
        ))?
        .add_rules(path_beneath_rules(DEVICES, all))?
        .add_rules(path_beneath_rules(
            [folders.work(), folders.temporary()],
            all,
        ))?;
    Ok(Option::<OwnedFd>::from(ruleset).ok_or(MISSING)?)
}
