#include <stdio.h>

int main(void) {
    char word[100];
    scanf("%s", word);
    int best = 0, run = 0;
    for (int i = 0; word[i]; i++) {
        run = i > 0 && word[i] == word[i - 1] ? run + 1 : 1;
        if (run > best) best = run;
    }
    printf("%d\n", best);
    return 0;
}
