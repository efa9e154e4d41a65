#include "tickets.h"
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int left;

void sched_point(void) {}

void tickets_open(int seats) { left = seats; }

int tickets_left(void) {
    pthread_mutex_lock(&lock);
    int seats = left;
    pthread_mutex_unlock(&lock);
    return seats;
}

int tickets_buy(void) {
    if (tickets_left() == 0) return 0;
    sched_point();
    pthread_mutex_lock(&lock);
    left--;
    pthread_mutex_unlock(&lock);
    return 1;
}
