#include "sessions.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int admitted;

static void *enter(void *unused) {
    admitted += session_open();
    return NULL;
}

int main(void) {
    for (int i = 0; i < MOST_SESSIONS - 2; i++) assert(session_open());
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, enter, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert(admitted == 2);
    session_close();
    assert(session_open() && !session_open());
}
