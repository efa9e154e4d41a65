#include "meeting.h"
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t complete = PTHREAD_COND_INITIALIZER;
static int expected, present;

void meeting_plan(int parties) { expected = parties; }

void meeting_attend(void) {
    pthread_mutex_lock(&lock);
    if (++present == expected) {
        present = 0;
        pthread_cond_broadcast(&complete);
    }
    while (present != 0) pthread_cond_wait(&complete, &lock);
    pthread_mutex_unlock(&lock);
}
