/* Time is virtual, so nothing sleeps and every run sees the same clock.
 *
 * A sleep or a short timeout may end at any step. A long timeout is more often a test's watchdog than a race, so it
 * waits until nothing else can run; and so does a thread that has already polled for a long time.
 *
 * Waits that end early make the clock run fast, which can also expire a watchdog. So a failure that saw a fast clock is
 * tried again with a fair one, on which no other thread's haste shows.
 */

#define EPOCH (1700000000 * SECOND)
#define LONG_WAIT (SECOND * 9 / 10)
#define LONGEST_WAIT (1000000 * SECOND)
enum { POLLING_NAPS = 10, MOST_NAPS = 500 };

static int64_t epoch_of(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? EPOCH : 1000 * SECOND;
}

static int64_t own_time(void) {
    return !orders.has_fair_clock ? now : fair_now > self->known_time ? fair_now : self->known_time;
}

/* Each reading takes longer than the last, so that a loop which watches the clock comes to an end. */
static int64_t read_clock(clockid_t clock) {
    static unsigned readings;
    progress++;
    int64_t cost = orders.has_fair_clock && current_segment ? 1000 : 1000 << (readings < 320 ? readings++ / 32 : 10);
    self->known_time = own_time() + cost;
    now += cost;
    if (is_scheduling && now - fair_now >= LONG_WAIT / 2) shared->result.has_fast_clock = true;
    return epoch_of(clock) + self->known_time;
}

static int64_t nanoseconds(const struct timespec *time) {
    return time->tv_sec > 4 * EPOCH / SECOND ? 4 * EPOCH : time->tv_sec < 0 ? 0 : time->tv_sec * SECOND + time->tv_nsec;
}

static Op lasting(Op op, int64_t duration) {
    duration = duration < 0 ? 0 : duration;
    if (duration > LONGEST_WAIT) return op; /* as good as for ever */
    bool has_polled = self->naps >= MOST_NAPS || (self->naps >= POLLING_NAPS && self->slept >= LONG_WAIT / 2);
    has_polled |= op.kind == OP_SLEEP && self->polled >= LONG_WAIT / 2;
    op.is_timed = true;
    op.is_long = has_polled || (op.kind != OP_SLEEP && duration >= LONG_WAIT);
    op.deadline = own_time() + duration, op.fair_deadline = fair_now + duration;
    if (is_scheduling) shared->result.has_long_wait |= op.is_long;
    if (!op.is_long) self->naps++, self->slept += duration;
    return op;
}

/* With no deadline, the step is left as it is. A timeout is as long as its thread meant it, however often it wakes. */
static Op until(Op op, clockid_t clock, const struct timespec *deadline) {
    if (!deadline) return op;
    int64_t end = nanoseconds(deadline) - epoch_of(clock);
    if (end == self->long_deadline) op.is_timed = op.is_long = true, op.fair_deadline = self->long_fair_deadline;
    else op = lasting(op, end - self->known_time);
    if (op.is_long) self->long_deadline = end, self->long_fair_deadline = op.fair_deadline;
    op.deadline = end;
    return op;
}

static int sleep_for(int64_t duration, Site site) {
    Op op = {.kind = OP_SLEEP, .site = site, .is_cancellable = true};
    /* It is polling if it comes back to one sleep with nothing done. */
    uintptr_t nap_site = signature_here(site.pc);
    if (self->has_written || self->nap_site != nap_site) self->polled = 0;
    self->has_written = false, self->nap_site = nap_site;
    duration = duration < LONGEST_WAIT ? duration : LONGEST_WAIT;
    await(lasting(op, duration));
    self->polled += duration;
    tell_step(0);
    return 0;
}

STAND_IN unsigned sleep(unsigned seconds) { return sleep_for(seconds * SECOND, HERE); }
STAND_IN int usleep(useconds_t microseconds) { return sleep_for(microseconds * (int64_t)1000, HERE); }
STAND_IN int nanosleep(const struct timespec *time, struct timespec *left) { return sleep_for(nanoseconds(time), HERE); }

STAND_IN int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    return sleep_for(nanoseconds(time) - (flags & TIMER_ABSTIME ? epoch_of(clock) + own_time() : 0), HERE);
}

STAND_IN int sched_yield(void) {
    await((Op){.kind = OP_YIELD, .site = HERE});
    return 0;
}

STAND_IN int clock_gettime(clockid_t clock, struct timespec *time) {
    int64_t reading = read_clock(clock);
    *time = (struct timespec){reading / SECOND, reading % SECOND};
    return 0;
}

STAND_IN int timespec_get(struct timespec *time, int base) { return clock_gettime(CLOCK_REALTIME, time), base; }
STAND_IN clock_t clock(void) { return (read_clock(CLOCK_MONOTONIC) - epoch_of(CLOCK_MONOTONIC)) / 1000; }

STAND_IN int gettimeofday(struct timeval *time, void *zone) {
    int64_t reading = read_clock(CLOCK_REALTIME);
    *time = (struct timeval){reading / SECOND, reading % SECOND / 1000};
    return 0;
}

STAND_IN time_t time(time_t *copy) {
    time_t seconds = read_clock(CLOCK_REALTIME) / SECOND;
    return copy ? *copy = seconds : seconds;
}
