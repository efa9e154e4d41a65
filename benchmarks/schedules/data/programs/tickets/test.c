#include "tickets.h"
#include <assert.h>
#include <pthread.h>

static void *buy(void *unused) {
    tickets_buy();
    return NULL;
}

int main(void) {
    tickets_open(1);
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, buy, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    assert(tickets_left() >= 0);
}
