#include "pool.h"

#include <pthread.h>

#include "queue.h"

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_job = PTHREAD_COND_INITIALIZER, has_room = PTHREAD_COND_INITIALIZER;
static pthread_cond_t is_drained = PTHREAD_COND_INITIALIZER;
static struct queue queue;
static int unfinished;

static pthread_mutex_t totals_lock = PTHREAD_MUTEX_INITIALIZER;
static int finished;
static long total;

void sched_point(void) {}

static int take_job(void) {
    pthread_mutex_lock(&queue_lock);
    while (queue.count == 0) pthread_cond_wait(&has_job, &queue_lock);
    int job = queue_pop(&queue);
    pthread_cond_signal(&has_room);
    pthread_mutex_unlock(&queue_lock);
    return job;
}

static void finish_job(long result) {
    pthread_mutex_lock(&totals_lock);
    finished++;
    total += result;
    sched_point();
    pthread_mutex_lock(&queue_lock);
    if (--unfinished == 0) pthread_cond_broadcast(&is_drained);
    pthread_mutex_unlock(&queue_lock);
    pthread_mutex_unlock(&totals_lock);
}

static void *work(void *unused) {
    for (;;) {
        long job = take_job();
        finish_job(job * job);
    }
    return unused;
}

void pool_start(int workers) {
    for (int i = 0; i < workers; i++) {
        pthread_t worker;
        pthread_create(&worker, NULL, work, NULL);
        pthread_detach(worker);
    }
}

void pool_submit(int job) {
    pthread_mutex_lock(&queue_lock);
    while (queue.count == QUEUE_CAPACITY) pthread_cond_wait(&has_room, &queue_lock);
    queue_push(&queue, job);
    unfinished++;
    pthread_cond_signal(&has_job);
    pthread_mutex_unlock(&queue_lock);
}

void pool_drain(void) {
    pthread_mutex_lock(&queue_lock);
    while (unfinished > 0) pthread_cond_wait(&is_drained, &queue_lock);
    pthread_mutex_unlock(&queue_lock);
}

struct report pool_report(void) {
    pthread_mutex_lock(&queue_lock);
    sched_point();
    pthread_mutex_lock(&totals_lock);
    struct report report = {unfinished, finished, total};
    pthread_mutex_unlock(&totals_lock);
    pthread_mutex_unlock(&queue_lock);
    return report;
}
