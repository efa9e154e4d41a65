#include "hits.h"
#include <assert.h>
#include <pthread.h>

static int total;

void sched_point(void) {}

static void record_hit(void) {
    int seen = total;
    sched_point();
    total = seen + 1;
}

static void *work(void *count) {
    for (long i = 0; i < (long)count; i++) record_hit();
    return NULL;
}

int hits_count(int workers, int each) {
    pthread_t threads[8];
    total = 0;
    for (int i = 0; i < workers; i++) pthread_create(&threads[i], NULL, work, (void *)(long)each);
    for (int i = 0; i < workers; i++) pthread_join(threads[i], NULL);
    assert(total == workers * each);
    return total;
}
