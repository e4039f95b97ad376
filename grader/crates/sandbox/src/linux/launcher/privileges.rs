//! Gives up root and all capabilities, for the launcher and so for every program.

use std::io;

use rustix::fs::{Access, Gid, Uid};
use rustix::process::{self, DumpableBehavior};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use super::folders::Folders;
use crate::linux::ReadablePaths;
use crate::linux::protocol::NOBODY;

/// Drops the privileges of this process for good. Root becomes `nobody` where it can, and keeps one
/// capability only if `nobody` could not read the readable paths without it.
pub fn give_up(readable: &ReadablePaths, folders: &Folders) -> io::Result<()> {
    let held = thread::capabilities(None)?.permitted;
    let mut kept = CapabilitySet::empty();
    let (user, group) = (Uid::from_raw(NOBODY), Gid::from_raw(NOBODY));
    // In a container, root may have no other user to become.
    if process::geteuid().is_root()
        && held.contains(CapabilitySet::SETUID)
        && thread::set_thread_groups(&[]).is_ok()
    {
        // A folder on the host is open only to its owner, so it must change hands. In the private
        // root the folder is read-only, and this call fails harmlessly.
        let _ = rustix::fs::chown(&folders.base, Some(user), Some(group));
        thread::set_keep_capabilities(true)?;
        let switched = thread::set_thread_res_gid(group, group, group)
            .and_then(|()| thread::set_thread_res_uid(user, user, user));
        if switched.is_ok() && !can_read(readable, folders) {
            // This happens with a toolchain under /root, for example. The capability lets the
            // program read its readable paths, and it is still confined to those.
            let candidates = [CapabilitySet::DAC_READ_SEARCH, CapabilitySet::DAC_OVERRIDE];
            kept = candidates
                .into_iter()
                .find(|capability| held.contains(*capability))
                .unwrap_or(kept);
            if held.contains(CapabilitySet::SETPCAP) {
                // Without this bit `access` ignores capabilities, and GCC uses `access` to look for
                // its linker.
                let sets = CapabilitySets {
                    effective: CapabilitySet::SETPCAP,
                    permitted: held,
                    inheritable: kept,
                };
                thread::set_capabilities(None, sets)?;
                thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)?;
            }
        }
    }
    thread::set_capabilities(
        None,
        CapabilitySets {
            effective: kept,
            permitted: kept,
            inheritable: kept,
        },
    )?;
    if !kept.is_empty() {
        thread::configure_capability_in_ambient_set(kept, true)?;
    }
    // Without this, `execve` would hand capabilities back to user 0, and honour set-uid bits.
    thread::set_no_new_privs(true)?;
    // This closes the launcher's memory and descriptors in /proc to programs of the same user.
    Ok(process::set_dumpable_behavior(
        DumpableBehavior::NotDumpable,
    )?)
}

/// Returns whether the current user may read the sandbox's folder and every readable path outside
/// /etc.
fn can_read(readable: &ReadablePaths, folders: &Folders) -> bool {
    let mut paths = readable
        .paths
        .iter()
        .chain([&folders.base])
        .filter(|path| !path.starts_with("/etc"));
    paths.all(|path| rustix::fs::access(path, Access::READ_OK).is_ok())
}
