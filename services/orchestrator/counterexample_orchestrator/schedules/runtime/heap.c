/* An allocator that never uses an address twice, so that every use after free is seen. */

enum { MOST_BLOCKS = 1 << 24, RETURNED_BYTES = 1 << 16 };

typedef struct { char *start; size_t size; } Block;

static Block *blocks;
static size_t block_count, heap_used;

static Block *block_around(const void *address) {
    size_t low = 0, high = block_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (blocks[middle].start <= (const char *)address) low = middle;
        else high = middle;
    }
    return block_count ? &blocks[low] : NULL;
}

static char *granule_of(const void *address) { return freed_granules + ((const char *)address - heap) / GRANULE; }

static void describe_address(const void *address) {
    Block *block = is_in_heap(address) ? block_around(address) : NULL;
    Thread *owner = stack_owner(address);
    say("\"address\":%lu,", (uintptr_t)address);
    if (block) say("\"block\":%lu,", (uintptr_t)block->start);
    if (owner) say("\"stack\":%d,", owner->id);
}

static uintptr_t signature_here(uintptr_t pc) { return mixed(context_of(self)) + site_number(pc); }

static inline void check_not_freed(const void *address, uintptr_t pc) {
    if (is_in_heap(address) && *granule_of(address) && is_scheduling)
        fail(CRASH, signature_here(pc), address, "use after free");
}

static void *allocate(size_t size, size_t alignment) {
    if (alignment < GRANULE) alignment = GRANULE;
    if (!is_scheduling) return reserve_aligned(size, alignment);
    if (size > HEAP_BYTES) return errno = ENOMEM, NULL;
    size_t start = rounded_up(heap_used + GRANULE, alignment);
    if (start + size > HEAP_BYTES || block_count == MOST_BLOCKS) finish(CUT_OFF, 0);
    heap_used = start + size;
    blocks[block_count++] = (Block){heap + start, size};
    shared->result.allocated++;
    return heap + start;
}

static void deallocate(void *address, Site site) {
    if (!address || !is_scheduling || is_in_arena(address)) return;
    Block *block = is_in_heap(address) ? block_around(address) : NULL;
    if (!block || block->start != address) fail(CRASH, signature_here(site.pc), address, "free of an invalid pointer");
    access_memory(address, block->size, OP_FREE, site);
    if (*granule_of(address)) fail(CRASH, signature_here(site.pc), address, "double free");
    __real_memset(granule_of(address), 1, rounded_up(block->size ?: 1, GRANULE) / GRANULE);
    shared->result.freed++;
    if (block->size >= RETURNED_BYTES) {
        size_t page = getpagesize();
        char *first = (char *)rounded_up((uintptr_t)address, page);
        madvise(first, (block->start + block->size - first) / page * page, MADV_DONTNEED);
    }
}

STAND_IN size_t malloc_usable_size(void *address) {
    return !address ? 0 : is_in_heap(address) ? block_around(address)->size : ((size_t *)address)[-1];
}

STAND_IN void *malloc(size_t size) { return allocate(size, GRANULE); }
STAND_IN void free(void *address) { deallocate(address, HERE); }
STAND_IN void *memalign(size_t alignment, size_t size) { return allocate(size, alignment); }
STAND_IN void *aligned_alloc(size_t alignment, size_t size) { return allocate(size, alignment); }
STAND_IN void *valloc(size_t size) { return allocate(size, getpagesize()); }

STAND_IN int posix_memalign(void **address, size_t alignment, size_t size) {
    return (*address = allocate(size, alignment)) ? 0 : ENOMEM;
}

STAND_IN void *calloc(size_t count, size_t size) {
    return allocate(__builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size, GRANULE);
}

STAND_IN void *realloc(void *old, size_t size) {
    void *address = old && !size ? NULL : allocate(size, GRANULE);
    if (old && (address || !size)) {
        size_t old_size = malloc_usable_size(old);
        if (address) __real_memcpy(address, old, old_size < size ? old_size : size);
        deallocate(old, HERE);
    }
    return address;
}
