// Usage: generator COUNT LARGEST SEED. The same arguments always print the same input.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: generator COUNT LARGEST SEED\n");
        return 1;
    }
    long long count = atoll(argv[1]), largest = atoll(argv[2]);
    // Not rand(), whose numbers differ between systems.
    unsigned long long state = strtoull(argv[3], NULL, 10);
    printf("%lld\n", count);
    for (long long i = 1; i <= count; i++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        printf("%llu%c", (state >> 24) % (largest + 1), i < count ? ' ' : '\n');
    }
}
