#include "freelist.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int users[SLOTS];

static void *churn(void *unused) {
    int slots[2];
    for (int i = 0; i < 2; i++)
        if ((slots[i] = freelist_take()) >= 0) assert(++users[slots[i]] == 1);
    for (int i = 0; i < 2; i++)
        if (slots[i] >= 0) users[slots[i]]--, freelist_give(slots[i]);
    return NULL;
}

int main(void) {
    freelist_fill();
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, churn, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    int found = 0;
    for (int i = 0; i < SLOTS; i++) found |= 1 << freelist_take();
    assert(found == 7 && freelist_take() == -1);
}
