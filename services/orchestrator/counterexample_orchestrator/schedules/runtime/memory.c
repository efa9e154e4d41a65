/* One mapping at a fixed place, so that a program sees the same addresses in every run. */

#define HEAP_BYTES ((size_t)16 << 30)
#define ARENA_BYTES ((size_t)4 << 30)
enum { GRANULE = 16 };

static char *heap, *freed_granules, *arena, *stacks;
static size_t arena_used;

static void map_memory(void) {
    size_t size = HEAP_BYTES + HEAP_BYTES / GRANULE + ARENA_BYTES + MOST_THREADS * STACK_BYTES;
    heap = mmap((void *)0x2000000000, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (heap == MAP_FAILED) {
        dprintf(2, "the scheduler cannot reserve its address space\n");
        _exit(78);
    }
    madvise(heap, size, MADV_NOHUGEPAGE); /* or each schedule would clear megabytes for each page that it touches */
    freed_granules = heap + HEAP_BYTES;
    arena = freed_granules + HEAP_BYTES / GRANULE;
    stacks = arena + ARENA_BYTES;
}

static size_t rounded_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

/* The runtime's own memory: zeroed, and never freed. Its size is in the word before it. */
static void *reserve_aligned(size_t size, size_t alignment) {
    if (!heap) map_memory();
    size_t start = rounded_up(arena_used + sizeof size, alignment);
    arena_used = start + size;
    ((size_t *)(arena + start))[-1] = size;
    return arena + start;
}

static void *reserve(size_t size) { return reserve_aligned(size, GRANULE); }
static bool is_in_heap(const void *address) { return (uintptr_t)address - (uintptr_t)heap < HEAP_BYTES; }
static bool is_in_arena(const void *address) { return (uintptr_t)address - (uintptr_t)arena < ARENA_BYTES; }

static Thread *stack_owner(const void *address) {
    size_t index = ((uintptr_t)address - (uintptr_t)stacks) / STACK_BYTES;
    return index < MOST_THREADS ? &threads[index] : NULL;
}
