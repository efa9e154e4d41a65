/* Deadlocks, and loops that can never end. */

enum { MOST_OBJECTS = 1 << 22, CYCLE_TICKS = 4000, PROBE_TICKS = 1000, PROOF_CYCLES = 40, SPIN_REPEATS = 3 };
enum { PATIENT_ROUNDS = 1000 };

static Object *objects;
static uint32_t object_count = 1;
static struct { Thread *thread; uint64_t since; uint32_t preemptions; } cycle;

static bool wants_lock(const Thread *thread) {
    OpKind kind = thread->op.kind;
    bool locks = kind == OP_LOCK || kind == OP_READ_LOCK || kind == OP_ONCE;
    return locks && !thread->is_finished && !thread->op.is_timed && !is_ready(thread);
}

static Thread *blocker_of(const Thread *thread) {
    if (!wants_lock(thread)) return NULL;
    const Object *lock = thread->op.object;
    return lock->owner.thread ?: lock->readers->thread;
}

static bool is_in_cycle(const Thread *thread) {
    const Thread *other = thread;
    for (int hops = 0; hops < live_count && (other = blocker_of(other)); hops++)
        if (other == thread) return true;
    return false;
}

static bool anyone_wants_lock(void) {
    EACH_LIVE(thread) if (wants_lock(thread)) return true;
    return false;
}

static _Noreturn void hang(Outcome outcome) {
    bool is_cycle = cycle.thread && is_in_cycle(cycle.thread);
    if (is_cycle) shared->result.preemptions = cycle.preemptions, outcome = DEADLOCK;
    if (orders.story_ticks) {
        if (!self->is_finished && !is_ready(self) && (!is_cycle || is_in_cycle(self))) tell_switch(false);
        EACH_LIVE(thread) {
            bool is_stuck = !is_ready(thread) && !thread->op.is_timed;
            if (outcome == SPINS ? thread->op.kind != OP_SETTLE : is_stuck) say_blocked(thread);
        }
        for (Object *object = objects + 1; object < objects + object_count; object++) {
            if (object->owner.thread) say_holder(&object->owner, object);
            for (Holder *reader = object->readers; reader; reader = reader->next) say_holder(reader, object);
        }
    }
    shared->result.code = anyone_wants_lock();
    finish(outcome, shared->result.code);
}

/* Other threads may run on for ever beside a cycle of locks. It gets a while, since one of them might break it. */
static void watch_for_cycle(bool is_last_chance) {
    if (cycle.thread && (is_last_chance || ticks > cycle.since + CYCLE_TICKS)) {
        if (is_in_cycle(cycle.thread)) hang(DEADLOCK);
        cycle.thread = NULL;
    }
    if (!cycle.thread && is_in_cycle(self))
        cycle.thread = self, cycle.since = ticks, cycle.preemptions = shared->result.preemptions;
}

/* A thread on a timer, such as a heartbeat, keeps a program going when all else is stuck. So a schedule that was cut off
 * can be played out in order, unrecorded. It hangs if nothing but timers can run, `idle_rounds` times over. After
 * PATIENT_ROUNDS the timers take turns, so that a fast one cannot use up the rounds while a slow one would end it. */
static void count_round(bool is_idle) {
    if (!play_out.has_begun) {
        play_out.has_begun = true, play_out.was_hasty = shared->result.was_hasty;
        recording->until = self->events;
    }
    if ((play_out.rounds += is_idle) < orders.idle_rounds) return;
    const Thread *awaited = threads;
    for (int hops = live_count; hops-- && awaited->op.kind == OP_JOIN && !awaited->op.is_timed;) awaited = awaited->op.target;
    shared->result.was_hasty = play_out.was_hasty;
    snprintf(shared->result.message, sizeof shared->result.message, "timers ran %u times more", orders.idle_rounds);
    hang(awaited->is_finished || awaited->op.is_timed ? SPINS : DEADLOCK);
}

static void notice_progress(Thread *thread) {
    if (thread->seen_progress == progress) return;
    thread->seen_progress = progress;
    thread->repeats = thread->samples = thread->cycles = 0;
    thread->recent[0] = thread->recent[1] = thread->recent[2] = thread->recent[3] = 0;
}

/* A guess, for fairness: it keeps taking the same steps while nothing changes. */
static bool seems_to_spin(void) {
    notice_progress(self);
    uintptr_t step = (uintptr_t)self->op.address + ((uintptr_t)self->op.kind << 56);
    for (size_t index = 0; index < COUNT(self->recent); index++)
        if (self->recent[index] == step) return ++self->repeats >= SPIN_REPEATS;
    for (size_t index = COUNT(self->recent); --index;) self->recent[index] = self->recent[index - 1];
    self->recent[0] = step;
    return false;
}

/* Unoptimised code keeps its variables on the stack. With the same stack and no progress, a thread is in a loop. */
static void sample_stack(void) {
    const uint64_t *word = self->op.site.frame;
    if (stack_owner(word) != self) return;
    uint64_t hash = self->op.kind;
    for (; (const char *)word < self->stack_top; word++) hash = (hash ^ *word) * 0x100000001b3 + (hash >> 40);
    if (hash == self->sample) self->cycles++;
    else if (self->samples++, !(self->samples & (self->samples - 1)) && !self->cycles) self->sample = hash;
}

static bool all_loop_for_ever(Thread **candidates, int count) {
    static uint64_t last_progress, since;
    if (last_progress != progress) last_progress = progress, since = ticks;
    if (ticks < since + PROBE_TICKS || self->is_finished) return false;
    notice_progress(self);
    sample_stack();
    /* A thread that is blocked just now counts too, if it has had a chance since the last progress. */
    for (int index = 0; index < count; index++) candidates[index]->could_run_at = progress;
    EACH_LIVE(thread) {
        bool loops = thread->seen_progress == progress && thread->cycles >= PROOF_CYCLES;
        if (thread->could_run_at == progress && !loops) return false;
    }
    return true;
}
