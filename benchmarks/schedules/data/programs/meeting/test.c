#include "meeting.h"
#include <assert.h>
#include <pthread.h>

static void *attend_twice(void *unused) {
    meeting_attend();
    meeting_attend();
    return NULL;
}

int main(void) {
    meeting_plan(2);
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, attend_twice, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
