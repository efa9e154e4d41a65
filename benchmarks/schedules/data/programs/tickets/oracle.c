#include "tickets.h"
#include <assert.h>
#include <pthread.h>

static int bought[4];

static void *buy(void *buyer) {
    bought[(long)buyer] = tickets_buy();
    return NULL;
}

int main(void) {
    tickets_open(3);
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, buy, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert(bought[0] + bought[1] + bought[2] + bought[3] == 3);
    assert(tickets_left() == 0);
}
