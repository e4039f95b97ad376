// Wrong: the sum does not fit in 32 bits.
#include <stdio.h>

int main(void) {
    unsigned count, number, sum = 0;
    if (scanf("%u", &count) != 1) return 1;
    while (count-- > 0 && scanf("%u", &number) == 1) sum += number;
    printf("%u\n", sum);
}
