/* Preloaded into judge, this caps the Landlock version that it reads at VERSION. */
#define _GNU_SOURCE
#include <dlfcn.h>

enum { LANDLOCK_CREATE_RULESET = 444, ASK_VERSION = 1 };

long syscall(long call, long a, long b, long c, long d, long e, long f) {
    static long (*real)(long, ...);
    if (!real) real = dlsym(RTLD_NEXT, "syscall");
    long result = real(call, a, b, c, d, e, f);
    return call == LANDLOCK_CREATE_RULESET && (int)c == ASK_VERSION && result > VERSION ? VERSION : result;
}
