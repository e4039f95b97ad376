//! The system-call filter. A refused call fails with EPERM, so that a runtime which only probes for
//! a feature carries on. A few other calls stop the program until the launcher, which traces it,
//! has looked at them.

use std::collections::BTreeMap;
use std::error::Error;

use judge_model::isolation::IsolationLevel;
use libc::*;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::attributes;
use crate::linux::sys::{Key, OWN_PID};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// A condition on a call: the index of an argument, a comparison and a value.
type Condition = (u8, SeccompCmpOp, u64);

const REFUSE: SeccompAction = SeccompAction::Errno(EPERM as u32);

/// The calls that are refused whatever their arguments are, grouped by the reason.
#[rustfmt::skip]
const ALWAYS_REFUSED: &[&[c_long]] = &[
    // These change or leave the sandbox.
    &[SYS_unshare, SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_open_tree, SYS_move_mount,
      SYS_fsopen, SYS_fsconfig, SYS_fsmount, SYS_fspick, SYS_mount_setattr, SYS_open_by_handle_at],
    // These look into other processes.
    &[SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise, SYS_pidfd_getfd, SYS_kcmp,
      SYS_migrate_pages, SYS_move_pages, SYS_perf_event_open],
    // These reach a network. A network namespace is not enough, as it does not cover sockets that
    // have a path.
    &[SYS_socket, SYS_connect, SYS_bind],
    // These hold memory that no process's figures show, or make objects that outlive the run.
    &[SYS_memfd_create, SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
      SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink, SYS_add_key, SYS_request_key,
      SYS_keyctl],
    // io_uring does its work without passing this filter. The others expose parts of the kernel
    // that no solution needs.
    &[SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register, SYS_bpf, SYS_userfaultfd, SYS_fanotify_init,
      SYS_syslog, SYS_ioprio_set, SYS_sync, SYS_syncfs],
];

/// The calls that change extended attributes, which also hold memory that no figure shows. They
/// fail as on a file system that has no such attributes, because `cp -p` and `install` give up on
/// any other error.
const UNSUPPORTED: &[c_long] = &[
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
];

/// Confines the launcher, and so every program that it starts. The launcher's own calls pass with
/// `key`.
pub fn install(level: IsolationLevel, key: Key, is_tracing: bool) -> Result<()> {
    let mut filter = Vec::new();
    if level != IsolationLevel::None {
        filter.extend(enosys_for_unknown_calls());
        filter.extend(refused_calls(level, key, is_tracing)?.compile(REFUSE)?);
        let mut unsupported = CallList::default();
        unsupported.add_all(&[UNSUPPORTED]);
        append(
            &mut filter,
            unsupported.compile(SeccompAction::Errno(EOPNOTSUPP as u32))?,
        );
    }
    if is_tracing {
        let mut traced = traced_calls(level, key)?.compile(SeccompAction::Trace(0))?;
        // A compiled list kills a 32-bit program, but only the list of refused calls may do that.
        for instruction in traced
            .iter_mut()
            .filter(|instruction| returns(instruction, SECCOMP_RET_KILL_PROCESS))
        {
            instruction.k = SECCOMP_RET_ALLOW;
        }
        append(&mut filter, traced);
    }
    if !filter.is_empty() {
        seccompiler::apply_filter(&filter)?;
    }
    Ok(())
}

/// Makes every call that `filter` allows go on to `next`. One filter is quicker to install than
/// several.
fn append(filter: &mut BpfProgram, next: BpfProgram) {
    let end = filter.len();
    for (index, instruction) in filter
        .iter_mut()
        .enumerate()
        .filter(|(_, instruction)| returns(instruction, SECCOMP_RET_ALLOW))
    {
        instruction.code = (BPF_JMP | BPF_JA) as u16;
        instruction.k = (end - index - 1) as u32;
    }
    filter.extend(next);
}

/// Returns whether the instruction ends the filter with this action.
fn returns(instruction: &seccompiler::sock_filter, action: u32) -> bool {
    u32::from(instruction.code) == BPF_RET | BPF_K && instruction.k == action
}

/// Returns the calls that stop a program until the launcher has looked at them.
fn traced_calls(level: IsolationLevel, key: Key) -> Result<CallList> {
    let mut list = CallList::default();
    list.add(SYS_mmap, &[has_bits(3, MAP_SHARED)])?;
    match level {
        IsolationLevel::None => {
            list.add(SYS_clone, &[has_bits(0, CLONE_UNTRACED)])?;
            for request in [PTRACE_TRACEME, PTRACE_SEIZE] {
                list.add_unless_keyed(key, SYS_ptrace, &[(0, Eq, request as u64)])?;
            }
        }
        IsolationLevel::Partial => {
            for &call in attributes::CALLS {
                list.add_unless_keyed(key, call, &[])?;
            }
        }
        IsolationLevel::Full => {}
    }
    Ok(list)
}

/// Returns the calls that fail with EPERM.
fn refused_calls(level: IsolationLevel, key: Key, is_tracing: bool) -> Result<CallList> {
    let mut list = CallList::default();
    list.add_all(ALWAYS_REFUSED);
    list.add_unless_keyed(key, SYS_ptrace, &[])?;
    // These would escape tracing: an untraced child, a child that is wrongly taken to share its
    // parent's memory, and a filter of the program's own whose listener lets a traced call go
    // ahead.
    list.add(SYS_clone, &[has_bits(0, CLONE_UNTRACED)])?;
    list.add(
        SYS_clone,
        &[(
            0,
            MaskedEq((CLONE_VFORK | CLONE_VM) as u64),
            CLONE_VFORK as u64,
        )],
    )?;
    list.add(
        SYS_seccomp,
        &[has_bits(1, SECCOMP_FILTER_FLAG_NEW_LISTENER as c_int)],
    )?;
    for namespace in [CLONE_NEWUSER, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWNET] {
        list.add(SYS_clone, &[has_bits(0, namespace)])?;
    }
    // A pair of datagram sockets can send to any address.
    for kind in [SOCK_DGRAM, SOCK_RAW] {
        list.add(SYS_socketpair, &[(1, MaskedEq(0xf), kind as u64)])?;
    }
    // The launcher has the same user, so its limits and scheduling could be changed.
    list.add_unless_keyed(key, SYS_prlimit64, &[(0, Ne, 0)])?;
    for call in [
        SYS_sched_setaffinity,
        SYS_sched_setscheduler,
        SYS_sched_setparam,
        SYS_sched_setattr,
    ] {
        list.add(call, &[(0, Ne, 0)])?;
    }
    list.add(SYS_setpriority, &[(0, Ne, 0)])?;
    list.add(SYS_setpriority, &[(1, Ne, 0)])?;
    // This would close the program's mappings and descriptors to the launcher, which measures them.
    list.add_unless_keyed(
        key,
        SYS_prctl,
        &[(0, Eq, PR_SET_DUMPABLE as u64), (1, Eq, 0)],
    )?;
    // These change the attributes of a file or folder that was opened only for reading.
    const FS_IOC_FSSETXATTR: u64 = 0x401c_5820;
    for request in [FS_IOC_SETFLAGS as _, FS_IOC_FSSETXATTR] {
        list.add(SYS_ioctl, &[(1, Eq, request)])?;
    }
    if level == IsolationLevel::Partial {
        list.add_all(&[&[SYS_inotify_add_watch]]);
        #[cfg(target_arch = "x86_64")]
        list.add_all(&[&[SYS_futimesat]]);
        if !is_tracing {
            list.add_all(&[attributes::CALLS]);
        }
        // Landlock takes neither of these modes for writing, yet both truncate.
        for mode in [O_RDONLY, O_RDWR | O_WRONLY] {
            let truncates = |flags| {
                (
                    flags,
                    MaskedEq((O_RDWR | O_WRONLY | O_TRUNC) as u64),
                    (mode | O_TRUNC) as u64,
                )
            };
            list.add(SYS_openat, &[truncates(2)])?;
            #[cfg(target_arch = "x86_64")]
            list.add(SYS_open, &[truncates(1)])?;
        }
        // The limit on a file's size does not cover disk space that is set aside beyond its end.
        let keep_size = FALLOC_FL_KEEP_SIZE as u64;
        list.add(
            SYS_fallocate,
            &[(
                1,
                MaskedEq(keep_size | FALLOC_FL_PUNCH_HOLE as u64),
                keep_size,
            )],
        )?;
    }
    Ok(list)
}

/// Returns a filter that lets a program signal only its own first process. It is for kernels whose
/// Landlock cannot confine signals.
pub fn own_signals_only() -> Result<BpfProgram> {
    const F_SETOWN_EX: u64 = 15;
    const FIOSETOWN: u64 = 0x8901;
    const SIOCSPGRP: u64 = 0x8902;
    let mut list = CallList::default();
    for call in [
        SYS_kill,
        SYS_tkill,
        SYS_tgkill,
        SYS_rt_sigqueueinfo,
        SYS_rt_tgsigqueueinfo,
    ] {
        list.add(call, &[(0, Ne, OWN_PID.into())])?;
    }
    list.add_all(&[&[SYS_pidfd_send_signal]]);
    // A descriptor's owner is sent SIGIO.
    for (call, request) in [
        (SYS_fcntl, F_SETOWN as u64),
        (SYS_fcntl, F_SETOWN_EX),
        (SYS_ioctl, FIOSETOWN),
        (SYS_ioctl, SIOCSPGRP),
    ] {
        list.add(call, &[(1, Eq, request)])?;
    }
    list.compile(REFUSE)
}

/// Returns instructions that answer ENOSYS, as an older kernel would and as every C library
/// expects.
///
/// They cover the calls that the list cannot judge: those newer than the list, the x32 ones
/// (numbered from 2^30), and the two that take their flags in memory. The compiled list then kills
/// any process that enters through the 32-bit interface.
fn enosys_for_unknown_calls() -> BpfProgram {
    let instruction = |code: u32, jt, jf, k| seccompiler::sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    vec![
        instruction(
            BPF_LD | BPF_W | BPF_ABS,
            0,
            0,
            std::mem::offset_of!(seccomp_data, nr) as u32,
        ),
        instruction(
            BPF_JMP | BPF_JGT | BPF_K,
            2,
            0,
            SYS_landlock_restrict_self as u32,
        ),
        instruction(BPF_JMP | BPF_JEQ | BPF_K, 1, 0, SYS_clone3 as u32),
        instruction(BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_openat2 as u32),
        instruction(BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
    ]
}

/// Returns the condition that an argument has all these bits set.
fn has_bits(argument: u8, bits: c_int) -> Condition {
    (argument, MaskedEq(bits as u64), bits as u64)
}

/// The system calls that one action applies to. A call matches if any of its rules does, or if it
/// has no rules.
#[derive(Default)]
struct CallList(BTreeMap<c_long, Vec<SeccompRule>>);

impl CallList {
    /// Lists calls whatever their arguments are.
    fn add_all(&mut self, groups: &[&[c_long]]) {
        self.0
            .extend(groups.concat().into_iter().map(|call| (call, Vec::new())));
    }

    /// Lists a call for when all the conditions hold.
    fn add(&mut self, call: c_long, conditions: &[Condition]) -> Result<()> {
        self.0
            .entry(call)
            .or_default()
            .push(SeccompRule::new(on_low_halves(conditions)?)?);
        Ok(())
    }

    /// Like `add`, but leaves out a call that carries the key.
    fn add_unless_keyed(&mut self, key: Key, call: c_long, conditions: &[Condition]) -> Result<()> {
        let mut conditions = on_low_halves(conditions)?;
        conditions.push(SeccompCondition::new(
            Key::ARGUMENT,
            SeccompCmpArgLen::Qword,
            Ne,
            key.value(),
        )?);
        self.0
            .entry(call)
            .or_default()
            .push(SeccompRule::new(conditions)?);
        Ok(())
    }

    /// Compiles a filter that takes `action` for the listed calls, and allows all others.
    fn compile(self, action: SeccompAction) -> Result<BpfProgram> {
        Ok(SeccompFilter::new(
            self.0,
            SeccompAction::Allow,
            action,
            std::env::consts::ARCH.try_into()?,
        )?
        .try_into()?)
    }
}

/// Converts conditions so that they compare only the low 32 bits of an argument, since the kernel
/// reads only those.
fn on_low_halves(conditions: &[Condition]) -> Result<Vec<SeccompCondition>> {
    let condition = |(index, comparison, value): Condition| {
        Ok(SeccompCondition::new(
            index,
            SeccompCmpArgLen::Dword,
            comparison,
            value,
        )?)
    };
    conditions.iter().cloned().map(condition).collect()
}
