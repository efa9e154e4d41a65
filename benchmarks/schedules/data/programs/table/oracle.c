#include "table.h"
#include <assert.h>
#include <pthread.h>

static int uses[SEATS];

static void use_forks(int seat) { uses[seat]++, uses[(seat + 1) % SEATS]++; }

static void *dine(void *seat) {
    table_eat((long)seat, use_forks);
    return NULL;
}

int main(void) {
    table_lay();
    pthread_t threads[SEATS];
    for (long i = 0; i < SEATS; i++) pthread_create(&threads[i], NULL, dine, (void *)i);
    for (int i = 0; i < SEATS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < SEATS; i++) assert(uses[i] == 2);
}
