#include <stdio.h>

int main(void) {
    int run = 0, best = 0;
    for (int last = 0, c = getchar(); c >= 'a' && c <= 'z'; last = c, c = getchar()) {
        run = c == last ? run + 1 : 1;
        if (run > best) best = run;
    }
    printf("%d\n", best);
    return 0;
}
