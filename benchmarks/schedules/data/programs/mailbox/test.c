#include "mailbox.h"
#include <assert.h>
#include <pthread.h>

static void *correspond(void *role) {
    if ((long)role < 2) assert(mailbox_receive() == 7);
    else mailbox_send(7);
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, correspond, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
