//! A lock with which one judge tells the others that it is making an entry that takes long.

use std::path::PathBuf;

use crate::os::FolderLock;

/// An empty folder of the cache that this process has locked. It is removed when dropped. The lock
/// ends with the process, so a judge that is killed blocks nobody.
pub struct Claim {
    path: PathBuf,
    lock: FolderLock,
}

impl Claim {
    /// Returns `None` if another holds the claim, or if the cache's folder is gone.
    pub(super) fn take(path: PathBuf) -> Option<Self> {
        // The folder exists already if another judge has the claim, or was killed with it.
        let _ = std::fs::create_dir(&path);
        let lock = FolderLock::exclusive(&path)?;
        lock.is_still_at(&path).then(|| Self { path, lock })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.lock.allow_move();
        let _ = std::fs::remove_dir(&self.path);
    }
}
