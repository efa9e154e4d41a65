#include "meeting.h"
#include <assert.h>
#include <pthread.h>

static _Atomic int arrived[3];

static void *attend(void *unused) {
    for (int round = 0; round < 3; round++) {
        arrived[round]++;
        meeting_attend();
        assert(arrived[round] == 3);
    }
    return NULL;
}

int main(void) {
    meeting_plan(3);
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, attend, (void *)i);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}
