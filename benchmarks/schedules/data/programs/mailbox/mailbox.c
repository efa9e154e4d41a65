#include "mailbox.h"
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static int letters[16], count;

void mailbox_send(int letter) {
    pthread_mutex_lock(&lock);
    letters[count++] = letter;
    pthread_cond_signal(&arrived);
    pthread_mutex_unlock(&lock);
}

int mailbox_receive(void) {
    pthread_mutex_lock(&lock);
    if (count == 0) pthread_cond_wait(&arrived, &lock);
    assert(count > 0);
    int letter = letters[--count];
    pthread_mutex_unlock(&lock);
    return letter;
}
