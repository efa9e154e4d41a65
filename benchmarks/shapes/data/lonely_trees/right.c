#include <stdio.h>

static char grid[102][103];

int main(void) {
    int h, w, lonely = 0;
    if (scanf("%d %d", &h, &w) != 2) return 1;
    for (int i = 1; i <= h; i++)
        if (scanf("%s", grid[i] + 1) != 1) return 1;
    for (int i = 1; i <= h; i++)
        for (int j = 1; j <= w; j++)
            lonely += grid[i][j] != '.' && grid[i - 1][j] != '#' && grid[i + 1][j] != '#' && grid[i][j - 1] != '#' &&
                      grid[i][j + 1] != '#';
    printf("%d\n", lonely);
    return 0;
}
