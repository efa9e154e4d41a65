/* Two people pay each other at the same time. */
#include <assert.h>
#include <pthread.h>

struct account { pthread_mutex_t lock; int balance; };

static struct account alice = {PTHREAD_MUTEX_INITIALIZER, 100}, bob = {PTHREAD_MUTEX_INITIALIZER, 100};

static void transfer(struct account *from, struct account *to, int amount) {
    pthread_mutex_lock(&from->lock);
    pthread_mutex_lock(&to->lock);
    from->balance -= amount;
    to->balance += amount;
    pthread_mutex_unlock(&to->lock);
    pthread_mutex_unlock(&from->lock);
}

static void *pay_bob(void *unused) { transfer(&alice, &bob, 10); return NULL; }
static void *pay_alice(void *unused) { transfer(&bob, &alice, 25); return NULL; }

int main(void) {
    pthread_t one, other;
    pthread_create(&one, NULL, pay_bob, NULL);
    pthread_create(&other, NULL, pay_alice, NULL);
    pthread_join(one, NULL);
    pthread_join(other, NULL);
    assert(alice.balance + bob.balance == 200);
}
