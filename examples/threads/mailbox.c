/* Two letters for two readers. Everything is done under the lock. */
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static int letters;

static void *receive(void *unused) {
    pthread_mutex_lock(&lock);
    if (letters == 0) pthread_cond_wait(&arrived, &lock);
    assert(letters > 0);
    letters--;
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(void) {
    pthread_t readers[2];
    for (int i = 0; i < 2; i++) pthread_create(&readers[i], NULL, receive, NULL);
    for (int i = 0; i < 2; i++) {
        pthread_mutex_lock(&lock);
        letters++;
        pthread_cond_signal(&arrived);
        pthread_mutex_unlock(&lock);
    }
    for (int i = 0; i < 2; i++) pthread_join(readers[i], NULL);
}
