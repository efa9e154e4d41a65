#include "permit.h"
#include <errno.h>
#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static int is_taken;

int permit_acquire(int milliseconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += milliseconds * 1000000L;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    pthread_mutex_lock(&lock);
    while (is_taken) {
        if (pthread_cond_timedwait(&released, &lock, &deadline) == ETIMEDOUT) return 0;
    }
    is_taken = 1;
    pthread_mutex_unlock(&lock);
    return 1;
}

void permit_release(void) {
    pthread_mutex_lock(&lock);
    is_taken = 0;
    pthread_cond_signal(&released);
    pthread_mutex_unlock(&lock);
}
