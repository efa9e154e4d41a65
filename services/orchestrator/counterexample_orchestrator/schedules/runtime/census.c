/* How often each call, assertion, hook and free runs in a schedule that passes, for the gates to compare. */

enum { TALLIES = 1 << 16, LABEL = 0, ANY_CALLER = 1 };

typedef struct {
    uintptr_t what, caller;
    uint32_t count, least, most, schedules;
    int last_thread, threads_then;
    bool has_several_threads, has_overlap, has_left_main;
} Tally;

static struct { uint32_t size, schedules; uint16_t used[TALLIES / 2]; Tally tallies[TALLIES]; } *census;

static Tally *count_one(uintptr_t what, uintptr_t caller) {
    static Tally overflow;
    size_t index = mixed(what << 32 ^ caller) % TALLIES;
    Tally *tally;
    while ((tally = &census->tallies[index])->what && (tally->what != what || tally->caller != caller))
        index = (index + 1) % TALLIES;
    if (!tally->what) {
        if (census->size == COUNT(census->used)) return &overflow;
        census->used[census->size++] = index;
        tally->what = what, tally->caller = caller, tally->least = UINT32_MAX;
    }
    tally->count++;
    return tally;
}

static void count_call(uintptr_t function, uintptr_t caller) {
    if (is_in_program(caller)) count_one(function, caller);
    Tally *tally = count_one(function, ANY_CALLER);
    if (tally->count > 1 && tally->last_thread != self->id) {
        tally->has_several_threads = true;
        /* Locks may order the two calls. They overlap unless a thread's creation or its joining does. */
        tally->has_overlap |= self->id < tally->threads_then && !threads[tally->last_thread].is_joined;
    }
    tally->has_left_main |= self->id != 0;
    tally->last_thread = self->id, tally->threads_then = thread_count;
}

void __counterexample_count(const char *label) {
    if (orders.takes_census) count_one((uintptr_t)label, LABEL);
}

static void close_census(const Result *result) {
    bool has_passed = result->outcome == PASSED || result->outcome == IDLE || result->outcome == CUT_OFF;
    static const char freed[] = "heap|freed", kept[] = "heap|kept";
    count_one((uintptr_t)freed, LABEL)->count = result->freed;
    count_one((uintptr_t)kept, LABEL)->count = result->allocated - result->freed;
    census->schedules += has_passed;
    for (uint32_t index = 0; index < census->size; index++) {
        Tally *tally = &census->tallies[census->used[index]];
        if (has_passed && tally->count) {
            tally->schedules++;
            if (tally->count < tally->least) tally->least = tally->count;
            if (tally->count > tally->most) tally->most = tally->count;
        }
        tally->count = 0;
    }
}
