#include "freelist.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int users[SLOTS];

static int take(void) {
    int slot = freelist_take();
    if (slot >= 0) assert(++users[slot] == 1);
    return slot;
}

static void *churn(void *role) {
    int first = take();
    take();
    if (role && first >= 0) {
        users[first]--;
        freelist_give(first);
    }
    return NULL;
}

int main(void) {
    freelist_fill();
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, churn, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
