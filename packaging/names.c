// Keeps the static executable from loading the host's name-service modules.
//
// A static glibc still obeys /etc/nsswitch.conf, and loads the modules that it names. Those belong
// to the host's glibc, and can crash this one. `files` and `dns` are built in since glibc 2.34.

#include <nss.h>

// The packed relocations that packaging/build asks for need 2.36.
#if !__GLIBC_PREREQ(2, 36)
#error "a static judge needs glibc 2.36 or later to build"
#endif

__attribute__((constructor)) static void use_built_in_services(void) {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
}
