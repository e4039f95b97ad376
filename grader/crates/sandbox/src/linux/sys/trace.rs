//! The requests of ptrace(2). A thread can be killed at any moment, so most failures only mean that
//! it has gone.

use std::ffi::{c_int, c_long};
use std::io;
use std::mem::zeroed;

use rustix::process::{Pid, Signal};

use super::Key;

/// A thread that the launcher traces.
#[derive(Clone, Copy)]
pub struct Tracee {
    /// The id of the thread.
    pub thread: Pid,
    /// The key that lets the launcher's `ptrace` calls through the filter.
    pub key: Key,
}

/// A system call that a thread is about to make.
#[derive(Clone, Copy)]
pub struct Call {
    /// The number of the call, such as `SYS_mmap`.
    pub number: c_long,
    /// The raw arguments. A pointer among them refers to the thread's memory.
    pub arguments: [u64; 6],
}

/// How a stopped thread goes on.
#[derive(Clone, Copy)]
pub enum Resume {
    /// It runs, and gets this signal unless that is 0.
    Run(c_int),
    /// It stops again when its system call returns, or when it starts the next one.
    UntilCall,
    /// It stays stopped until SIGCONT, as it would without a tracer.
    Suspended,
}

impl Tracee {
    /// Makes a `ptrace` request about the thread.
    ///
    /// # Safety
    ///
    /// If the request reads or writes the launcher's memory, `data` must point to enough of it.
    unsafe fn request(
        self,
        request: impl Into<i64>,
        address: usize,
        data: usize,
    ) -> io::Result<c_long> {
        let arguments = [
            request.into() as usize,
            self.thread.as_raw_pid() as usize,
            address,
            data,
            0,
        ];
        // SAFETY: the caller vouches for `data`.
        unsafe { self.key.call(libc::SYS_ptrace, arguments) }
    }

    /// Starts to trace the thread, without stopping it.
    pub fn seize(self, options: c_int) -> io::Result<()> {
        // SAFETY: the request uses no memory.
        unsafe { self.request(libc::PTRACE_SEIZE, 0, options as usize) }.map(drop)
    }

    /// Replaces the `PTRACE_O_*` options of the stopped thread.
    pub fn set_options(self, options: c_int) {
        // SAFETY: the request uses no memory.
        let _ = unsafe { self.request(libc::PTRACE_SETOPTIONS, 0, options as usize) };
    }

    /// Makes the thread stop before it runs any more of its own code. Returns false if it is not
    /// traced.
    pub fn interrupt(self) -> bool {
        // SAFETY: the request uses no memory.
        unsafe { self.request(libc::PTRACE_INTERRUPT, 0, 0) }.is_ok()
    }

    /// Stops tracing the thread. Returns false if it has not stopped yet.
    pub fn detach(self) -> bool {
        // SAFETY: the request uses no memory.
        unsafe { self.request(libc::PTRACE_DETACH, 0, 0) }.is_ok()
    }

    /// Lets the stopped thread go on.
    pub fn resume(self, how: Resume) {
        let (request, signal) = match how {
            Resume::Run(signal) => (libc::PTRACE_CONT, signal),
            Resume::UntilCall => (libc::PTRACE_SYSCALL, 0),
            Resume::Suspended => (libc::PTRACE_LISTEN, 0),
        };
        // SAFETY: these requests use no memory.
        let _ = unsafe { self.request(request, 0, signal as usize) };
    }

    /// Returns the thread or process that this thread has just created.
    pub fn new_child(self) -> Option<Pid> {
        let mut message: libc::c_ulong = 0;
        // SAFETY: the request writes one `unsigned long`.
        unsafe { self.request(libc::PTRACE_GETEVENTMSG, 0, &raw mut message as usize) }.ok()?;
        Pid::from_raw(message as i32)
    }

    /// Returns the kind of stop in `struct ptrace_syscall_info`, and its union as words.
    fn call_info(self) -> Option<(u8, [u64; 8])> {
        const PTRACE_GET_SYSCALL_INFO: u32 = 0x420e;
        let mut info = [0u64; 11];
        // SAFETY: the kernel writes at most the size that it is given.
        unsafe {
            self.request(
                PTRACE_GET_SYSCALL_INFO,
                size_of_val(&info),
                info.as_mut_ptr() as usize,
            )
        }
        .ok()?;
        Some((info[0].to_ne_bytes()[0], info[3..].try_into().ok()?))
    }

    /// Returns the call that the stopped thread is about to make, if there is one.
    pub fn entered_call(self) -> Option<Call> {
        const AT_ENTRY: u8 = 1;
        const AT_FILTER: u8 = 3;
        match self.call_info()? {
            (AT_ENTRY | AT_FILTER, [number, arguments @ .., _]) => Some(Call {
                number: number as c_long,
                arguments,
            }),
            _ => None,
        }
    }

    /// Returns whether the call that has just returned succeeded.
    pub fn call_succeeded(self) -> bool {
        const MAX_ERRNO: i64 = 4095;
        self.call_info()
            .is_some_and(|(_, [result, ..])| !(-MAX_ERRNO..0).contains(&(result as i64)))
    }

    /// Makes the call at which the thread is stopped return this result instead of running.
    pub fn skip_call(self, result: io::Result<()>) {
        let value = match result {
            Ok(()) => 0,
            Err(error) => -error.raw_os_error().unwrap_or(libc::EPERM),
        };
        if self.replace_call(i64::from(value) as u64).is_err() {
            self.kill();
        }
    }

    /// Kills the thread's process. A call at which it is stopped does not run.
    pub fn kill(self) {
        let _ = rustix::process::kill_process(self.thread, Signal::KILL);
    }

    /// If the thread is about to fork, makes the new process a child of the thread's own parent.
    /// The thread must be stopped at the start or the end of a system call.
    pub fn fork_as_sibling(self) -> io::Result<()> {
        let Some(call) = self.entered_call() else {
            return Ok(());
        };
        if call.number != libc::SYS_clone {
            return Ok(());
        }
        let flags = call.arguments[0] | libc::CLONE_PARENT as u64;
        self.change_registers(|registers| {
            #[cfg(target_arch = "x86_64")]
            let first_argument = &mut registers.rdi;
            #[cfg(target_arch = "aarch64")]
            let first_argument = &mut registers.regs[0];
            #[cfg(target_arch = "riscv64")]
            let first_argument = &mut registers.a0;
            *first_argument = flags;
        })
    }

    /// Sets the number of the pending call to -1, so that the kernel skips it, and sets its result.
    fn replace_call(self, result: u64) -> io::Result<()> {
        #[cfg(target_arch = "aarch64")]
        {
            const NT_ARM_SYSTEM_CALL: usize = 0x404;
            // SAFETY: this register set is one `int`.
            unsafe { self.transfer(libc::PTRACE_SETREGSET, NT_ARM_SYSTEM_CALL, &mut -1i32) }?;
        }
        self.change_registers(|registers| {
            #[cfg(target_arch = "x86_64")]
            {
                registers.orig_rax = u64::MAX;
                registers.rax = result;
            }
            #[cfg(target_arch = "aarch64")]
            {
                registers.regs[0] = result;
            }
            #[cfg(target_arch = "riscv64")]
            {
                registers.a7 = u64::MAX;
                registers.a0 = result;
            }
        })
    }

    /// Reads the general registers of the stopped thread, changes them and writes them back.
    fn change_registers(self, change: impl FnOnce(&mut libc::user_regs_struct)) -> io::Result<()> {
        const NT_PRSTATUS: usize = 1;
        // SAFETY: any bytes are valid registers.
        unsafe {
            let mut registers = zeroed();
            self.transfer(libc::PTRACE_GETREGSET, NT_PRSTATUS, &mut registers)?;
            change(&mut registers);
            self.transfer(libc::PTRACE_SETREGSET, NT_PRSTATUS, &mut registers)
        }
    }

    /// Reads or writes one set of registers.
    ///
    /// # Safety
    ///
    /// Any bytes must be a valid `T`.
    unsafe fn transfer<T>(
        self,
        request: impl Into<i64>,
        set: usize,
        value: &mut T,
    ) -> io::Result<()> {
        let mut vector = libc::iovec {
            iov_base: (&raw mut *value).cast(),
            iov_len: size_of::<T>(),
        };
        // SAFETY: the vector describes a live value.
        unsafe { self.request(request, set, &raw mut vector as usize) }.map(drop)
    }
}
