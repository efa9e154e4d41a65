/* Reads numbers, one a line, and prints the sum of their squares. A 0 asks for a report. */
#include <stdio.h>

#include "pool.h"

int main(void) {
    pool_start(4);
    for (int job; scanf("%d", &job) == 1;) {
        if (job) pool_submit(job);
        else printf("%d waiting\n", pool_report().waiting);
    }
    pool_drain();
    printf("%ld\n", pool_report().total);
}
