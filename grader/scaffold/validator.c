// Exits with 0 if standard input is exactly as the statement promises.
#include <stdio.h>
#include <stdlib.h>

static void refuse(const char *what) {
    fprintf(stderr, "expected %s\n", what);
    exit(3);
}

// Reads a number with no sign or leading zero, and the one character that must follow it.
static long long number(const char *what, long long least, long long most, int follower) {
    long long value = 0;
    int digits = 0, next;
    while ((next = getchar()) >= '0' && next <= '9') {
        if ((digits++ > 0 && value == 0) || value > most) refuse(what);
        value = value * 10 + (next - '0');
    }
    if (digits == 0 || value < least || value > most) refuse(what);
    if (next != follower) refuse(follower == ' ' ? "a space" : "the end of the line");
    return value;
}

int main(void) {
    long long count = number("n from 1 to 10000", 1, 10000, '\n');
    for (long long i = 1; i <= count; i++) number("a number from 0 to 10^9", 0, 1000000000, i < count ? ' ' : '\n');
    if (getchar() != EOF) refuse("the end of the input");
}
