/* Compares an output with the answer, as judge does. It is called as a testlib checker is:
   compare INPUT OUTPUT ANSWER. The macros above this comment are the problem's settings. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOKENS, TOKEN_LINES, LINES, EXACT };

static void finish(int code, const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(code);
}

static int is_space(char c) { return isspace((unsigned char)c); }

/* Reads a file, and leaves only the white space that counts. */
static char *load(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    size_t room = 1 << 16, n = 0;
    char *text = (char *)malloc(room);
    int c;
    if (!file || !text) finish(3, "FAIL a file cannot be read");
    while ((c = getc(file)) != EOF) {
        if (n + 2 > room && !(text = (char *)realloc(text, room *= 2))) finish(3, "FAIL there is no memory");
        if (MODE <= TOKEN_LINES && isspace(c) && (MODE == TOKENS || c != '\n')) {
            if (n == 0 || is_space(text[n - 1])) continue;
            c = ' ';
        }
        while (MODE != EXACT && c == '\n' && n > 0 && text[n - 1] && strchr(" \t\r", text[n - 1])) n--;
        text[n++] = (char)c;
    }
    while (MODE != EXACT && n > 0 && is_space(text[n - 1])) n--;
    text[*size = n] = 0;
    return text;
}

/* Reads a token that is a finite decimal. */
static int is_number(const char *token, size_t length, double *value) {
    char *end;
    if (length == 0 || strspn(token, "+-.0123456789eE") != length) return 0;
    *value = strtod(token, &end);
    return end == token + length && isfinite(*value);
}

static int is_match(const char *output, size_t n, const char *answer, size_t m) {
    double got, wanted;
    size_t i = 0;
    while (n == m && i < n && (IGNORE_CASE ? tolower((unsigned char)output[i]) == tolower((unsigned char)answer[i])
                                           : output[i] == answer[i])) i++;
    if (n == m && i == n) return 1;
    if (ABSOLUTE < 0 || !is_number(output, n, &got) || !is_number(answer, m, &wanted)) return 0;
    if (!COVERS_INTEGERS && strspn(answer, "+-0123456789") == m) return strtold(output, 0) == strtold(answer, 0);
    got = fabs(got - wanted) * (1 - 1e-9);
    return got <= ABSOLUTE || got <= RELATIVE * fabs(wanted);
}

int main(int argc, char **argv) {
    size_t n, m, i = 0, j = 0;
    if (argc < 4) finish(3, "FAIL it needs INPUT, OUTPUT and ANSWER");
    const char *output = load(argv[2], &n), *answer = load(argv[3], &m);
    while (i < n || j < m) {
        size_t a = 0, b = 0;
        while (i + a < n && !is_space(output[i + a])) a++;
        while (j + b < m && !is_space(answer[j + b])) b++;
        if (!is_match(output + i, a, answer + j, b)) finish(1, "wrong answer a token differs");
        i += a, j += b;
        if ((i < n) != (j < m) || output[i] != answer[j]) finish(1, "wrong answer the lines or the tokens differ");
        if (i < n) i++, j++;
    }
    finish(0, "ok");
}
