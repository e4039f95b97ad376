//! Builds the private root of the full level, and moves into it.

use std::ffi::CString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use fs_err::os::unix::fs::symlink;
use rustix::mount::{self, MountFlags, MountPropagationFlags, OpenTreeFlags, UnmountFlags};

use super::folders::{Folders, create_for_all};
use super::program::ProgramFolder;
use super::{DEVICES, step};
use crate::linux::{LaunchSpec, sys};

/// The folder over which the new root is assembled. Every system has it, and it is never a readable
/// path.
const STAGE: &str = "/sys";
/// The folder of the new root that holds the sandbox's own folders.
const BASE: &str = "/judge";
/// How many files and folders the scratch file system can hold.
const SCRATCH_INODES: u32 = 20_000;

/// Returns where a path of the new root is while that root is being assembled.
fn staged(path: impl AsRef<Path>) -> PathBuf {
    Path::new(STAGE).join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

/// Builds the private root and moves this process into it. The host's root is then out of reach.
pub fn enter(spec: &LaunchSpec) -> io::Result<(Folders, ProgramFolder)> {
    let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
    step("make the mounts private", mount::mount_change("/", private))?;
    mount_tmpfs(Path::new(STAGE), "mode=755")?;
    add_devices()?;
    add_readable_paths(spec)?;
    let program = add_program_folder()?;
    for folder in ["/proc", "/tmp", "/scratch", "/judge/work", "/judge/tmp"] {
        fs_err::create_dir_all(staged(folder))?;
    }
    let inert = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    step(
        "mount /proc",
        mount::mount("proc", staged("/proc"), "proc", inert, None),
    )?;
    step(
        "make the root read-only",
        sys::make_read_only(Path::new(STAGE)),
    )?;
    let mount_points = add_scratch(spec)?;

    // Pivoting onto itself stacks the old root on the new one, from where it is detached.
    rustix::process::chdir(STAGE)?;
    step("change the root", rustix::process::pivot_root(".", "."))?;
    step(
        "detach the host's root",
        mount::unmount(".", UnmountFlags::DETACH),
    )?;
    step("set the host name", rustix::system::sethostname(b"judge"))?;
    let base = BASE.into();
    Ok((Folders { base, mount_points }, program))
}

/// Makes the folder of the program's files. It will be read-only like the rest of the root, so the
/// launcher gets a second mount of it, which is attached nowhere and stays writable.
fn add_program_folder() -> io::Result<ProgramFolder> {
    let folder = staged("/judge/program");
    create_for_all(&folder)?;
    let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    let mount = mount::open_tree(rustix::fs::CWD, folder, flags);
    Ok(ProgramFolder::new(step(
        "mount the program's folder",
        mount,
    )?))
}

/// Returns a read-only copy of all the host's mounts, which is attached nowhere.
pub fn mirror() -> io::Result<OwnedFd> {
    sys::make_read_only(Path::new("/"))?;
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::AT_RECURSIVE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    Ok(mount::open_tree(rustix::fs::CWD, "/", flags)?)
}

fn mount_tmpfs(folder: &Path, options: &str) -> io::Result<()> {
    let flags = MountFlags::NOSUID | MountFlags::NODEV;
    step(
        "mount a tmpfs",
        mount::mount(
            "tmpfs",
            folder,
            "tmpfs",
            flags,
            CString::new(options)?.as_c_str(),
        ),
    )
}

/// Mounts a file or folder at `target`, which it creates first.
fn bind(source: &Path, target: &Path) -> io::Result<()> {
    if source.is_dir() {
        fs_err::create_dir_all(target)?;
    } else {
        fs_err::create_dir_all(target.parent().unwrap_or(target))?;
        fs_err::File::create(target)?;
    }
    step(
        format_args!("mount {}", source.display()),
        mount::mount_bind_recursive(source, target),
    )
}

/// Fills /dev with the harmless devices, and with the links to a process's own descriptors.
fn add_devices() -> io::Result<()> {
    for device in DEVICES {
        bind(Path::new(device), &staged(device))?;
    }
    fs_err::create_dir(staged("/dev/shm"))?;
    for (name, target) in [
        ("fd", ""),
        ("stdin", "/0"),
        ("stdout", "/1"),
        ("stderr", "/2"),
    ] {
        symlink(format!("/proc/self/fd{target}"), staged("/dev").join(name))?;
    }
    Ok(())
}

/// Mounts each readable path, and copies the links that lead to them.
fn add_readable_paths(spec: &LaunchSpec) -> io::Result<()> {
    for (link, target) in &spec.readable.links {
        let link = staged(link);
        fs_err::create_dir_all(link.parent().unwrap_or(&link))?;
        symlink(target, link)?;
    }
    for path in &spec.readable.paths {
        bind(path, &staged(path))?;
    }
    Ok(())
}

/// Mounts one file system of limited size as the working folder, /tmp and /dev/shm. The readable
/// paths inside the last two are mounted again on top, which also keeps a program from moving them.
/// Returns the names of those mount points.
fn add_scratch(spec: &LaunchSpec) -> io::Result<Vec<PathBuf>> {
    let scratch = Folders {
        base: staged("/scratch"),
        mount_points: Vec::new(),
    };
    // The margin lets a run pass `ResourceLimits::files`, so that the launcher can see the excess
    // and name it.
    let size = spec.scratch_bytes.saturating_add(1 << 20);
    mount_tmpfs(
        &scratch.base,
        &format!("mode=555,size={size},nr_inodes={SCRATCH_INODES}"),
    )?;
    scratch.create_scratch()?;
    let mut mount_points = Vec::new();
    for shared in ["/tmp", "/dev/shm"].map(staged) {
        for entry in fs_err::read_dir(&shared)? {
            let entry = entry?;
            let target = scratch.temporary().join(entry.file_name());
            if entry.file_type()?.is_symlink() {
                symlink(fs_err::read_link(entry.path())?, target)?;
            } else {
                bind(&entry.path(), &target)?;
            }
            mount_points.push(entry.file_name().into());
        }
    }
    bind(&scratch.work(), &staged("/judge/work"))?;
    for place in ["/judge/tmp", "/tmp", "/dev/shm"] {
        bind(&scratch.temporary(), &staged(place))?;
    }
    // The file system's top is not emptied between runs, so it must not be writable.
    step(
        "make the scratch root read-only",
        sys::make_read_only(&scratch.base),
    )?;
    Ok(mount_points)
}
