#include "table.h"
#include <pthread.h>

static pthread_mutex_t forks[SEATS];

void table_lay(void) {
    for (int i = 0; i < SEATS; i++) pthread_mutex_init(&forks[i], NULL);
}

void table_eat(int seat, void (*meal)(int seat)) {
    int first = seat, second = (seat + 1) % SEATS;
    pthread_mutex_lock(&forks[first]);
    pthread_mutex_lock(&forks[second]);
    meal(seat);
    pthread_mutex_unlock(&forks[second]);
    pthread_mutex_unlock(&forks[first]);
}
