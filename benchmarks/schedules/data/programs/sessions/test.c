#include "sessions.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int inside;

static void *visit(void *unused) {
    if (!session_open()) return NULL;
    assert(++inside <= MOST_SESSIONS);
    inside--;
    session_close();
    return NULL;
}

int main(void) {
    pthread_t threads[32];
    for (long i = 0; i < 32; i++) pthread_create(&threads[i], NULL, visit, (void *)i);
    for (int i = 0; i < 32; i++) pthread_join(threads[i], NULL);
}
