#include "mailbox.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int received;

static void *correspond(void *role) {
    if ((long)role < 3) received |= mailbox_receive();
    else for (int letter = 1; letter < 8; letter *= 2) mailbox_send(letter);
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, correspond, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert(received == 7);
}
