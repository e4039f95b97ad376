/* Stands in for hosts that allow less than this one.
 *
 *   host namespaces COMMAND...   runs it with new namespaces refused, as in Docker
 *   host mount COMMAND...        lets it create them, but refuses every mount
 *   host pivot COMMAND...        refuses only the last step, the change of root
 *   host everything COMMAND...   refuses namespaces and Landlock
 *   host auxv COMMAND...         refuses PR_GET_AUXV, as Linux did before 6.4
 *   host ptrace COMMAND...       refuses tracing, as Yama can
 *   host                         prints what the kernel allows, without asking judge
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOUNT_SETATTR = 442, LANDLOCK_CREATE_RULESET = 444, GET_AUXV = 0x41555856 };

/* Refuses a call whose first argument has these bits. */
static void refuse_with(int call, unsigned bits, int error) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) _exit(99);
}

static void refuse(int call, int error) { refuse_with(call, 0, error); }

/* The mounts are made in a namespace of its own, and end with it. */
static int has_namespaces(void) {
    int status;
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS)) return 0;
    if (!fork())
        _exit(mount(0, "/", 0, MS_REC | MS_PRIVATE, 0) || mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, 0) ||
              (syscall(MOUNT_SETATTR, -1, "", 0, 0, 0) && errno == ENOSYS));
    return wait(&status) > 0 && status == 0;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        if (syscall(LANDLOCK_CREATE_RULESET, 0, 0, 1) > 0) puts("partial");
        fflush(stdout);
        if (has_namespaces()) puts("full");
        return 0;
    }
    if (!strcmp(argv[1], "mount")) {
        refuse(SYS_mount, EACCES);
    } else if (!strcmp(argv[1], "pivot")) {
        refuse(SYS_pivot_root, EPERM);
    } else if (!strcmp(argv[1], "auxv")) {
        refuse_with(SYS_prctl, GET_AUXV, EINVAL);
    } else if (!strcmp(argv[1], "ptrace")) {
        refuse(SYS_ptrace, EPERM);
    } else {
        refuse(SYS_unshare, EPERM);
        refuse(SYS_setns, EPERM);
    }
    if (!strcmp(argv[1], "everything")) refuse(LANDLOCK_CREATE_RULESET, ENOSYS);
    execv(argv[2], argv + 2);
    return 98;
}
