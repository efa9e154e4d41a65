// Runs in the jail: answers execution/wire.py's requests by calling the target.
//
// A forked worker makes the calls. When it crashes, its parent replies for it and forks another, which costs far less
// than a new process. This is a translation unit of its own, so the user's names and macros never meet these.
#include <cxxabi.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#include <exception>
#include <typeinfo>

#include "cpp_runtime.hpp"

#define UNCHECKED COUNTEREXAMPLE_UNCHECKED

extern "C" __attribute__((weak)) const char* counterexample_take();  // only a traced program has it

namespace counterexample_harness {

static const int REQUESTS = 3, REPLIES = 4, MOST_FRAMES = 48;
static const Size LONGEST_REQUEST = Size(1) << 27, MOST_NODES = Size(1) << 26, SHARED_NODES = 20000;
// Filling the whole stack takes long, so only a patient harness has all of it.
static const Size STACK_IN_A_HURRY = 32 << 20;
// Solutions seldom free their nodes. A worker that has grown by this much makes way for a new one.
static const long MOST_GROWTH_KIB = 96 << 10;
static const char ESCAPED[] = "\"\\\b\f\n\r\t", ESCAPE_LETTERS[] = "\"\\bfnrt";

// What outlives a worker.
static struct Shared {
    char unread[1 << 16];
    Size unread_start, unread_end;
    bool is_calling, has_retired;
    char report[600];
    Size frames[MOST_FRAMES];
    int frame_count;
}* shared;

// Only the pages that are touched take memory. The user may well have a global named `mmap` or `open`.
UNCHECKED static void* reserve(Size bytes, int sharing = MAP_PRIVATE) {
    return mmap64(nullptr, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

#include "cpp_crashes.hpp"
#include "cpp_lines.hpp"
#include "cpp_replies.hpp"
#include "cpp_requests.hpp"

static bool is_timed;
static const void** nodes;
static Size nodes_added;

// An endless tree repeats its nodes. Subtrees may be shared, but not without end.
UNCHECKED static bool is_endless() {
    Size slots = 2 * nodes_added, distinct = 0;
    const void** seen = static_cast<const void**>(reserve(slots * sizeof *seen));
    for (Size index = 0; index < nodes_added; index++) {
        Size slot = (Size(nodes[index]) * 0x9e3779b97f4a7c15 >> 32) % slots;
        while (seen[slot] && seen[slot] != nodes[index]) slot = (slot + 1) % slots;
        distinct += nodes[index] && !seen[slot];
        seen[slot] = nodes[index] ? nodes[index] : seen[slot];
    }
    munmap(seen, slots * sizeof *seen);
    return nodes_added > SHARED_NODES + 4 * distinct;
}

UNCHECKED void clear_nodes() { nodes_added = 0; }
UNCHECKED void* node_at(Size index) { return const_cast<void*>(nodes[index]); }
UNCHECKED Size node_count() { return nodes_added; }

UNCHECKED bool add_node(const void* node) {
    nodes[nodes_added++] = node;
    bool is_due = nodes_added > SHARED_NODES && !(nodes_added & (nodes_added - 1));
    return nodes_added < MOST_NODES && !(is_due && is_endless());
}

UNCHECKED static void send_fault(const char* name, const char* message, const char* resource = "") {
    begin_answer(), begin_list();
    put_text(name, strlen(name)), put_text(message, strlen(message)), put_integer(0);
    put_word("false"), put_text(resource, strlen(resource)), put_text("", 0), put_text("", 0);
    end_list(), send_answer('!');
}

UNCHECKED void misfit() {
    send_fault("OverflowError", "an argument does not fit its C++ type", "range");
    shared->is_calling = false, shared->has_retired = true;
    _exit(0);
}

UNCHECKED static bool read_request() {
    static char* line = static_cast<char*>(reserve(LONGEST_REQUEST));
    for (char* end = cursor = line;;) {
        if (shared->unread_start == shared->unread_end) {
            ssize_t count = read(REQUESTS, shared->unread, sizeof shared->unread);
            if (count <= 0) return false;
            shared->unread_start = 0, shared->unread_end = count;
        }
        char* start = shared->unread + shared->unread_start;
        Size count = shared->unread_end - shared->unread_start;
        char* stop = static_cast<char*>(memchr(start, '\n', count));
        count = stop ? stop + 1 - start : count;
        memcpy(end, start, count);
        end += count, shared->unread_start += count;
        if (stop) return end[-1] = 0, true;
    }
}

UNCHECKED static void work() {
    watch_for_crashes();
    pid_t own_pid = getpid();
    for (long first_peak = 0; read_request();) {
        shared->is_calling = true;
        clock_t started = is_timed ? clock() : 0;
        begin_answer(), call();
        if (is_timed) begin_answer(), put_double(double(clock() - started) / CLOCKS_PER_SEC);
        if (counterexample_take) begin_answer(), put_word(counterexample_take());
        if (getpid() != own_pid) _exit(0);  // a forked child that fell back into this loop
        shared->is_calling = false;
        send_answer('=');
        rusage used;
        getrusage(RUSAGE_SELF, &used);
        first_peak = first_peak ? first_peak : used.ru_maxrss;
        if ((shared->has_retired = used.ru_maxrss - first_peak > MOST_GROWTH_KIB)) break;
    }
    _exit(0);
}

UNCHECKED static void reply_for_the_dead(int status, const char* program) {
    char text[sizeof shared->report + 64];
    if (!shared->report[0]) {
        if (WIFEXITED(status)) sprintf(text, "exited with code %d instead of returning", WEXITSTATUS(status));
        else sprintf(text, "killed by signal %d", WTERMSIG(status));
        return send_fault(text, "");
    }
    if (!line_table) load_line_table(program);
    int length = sprintf(text, "%s\nsolution.cpp:%zu", shared->report, users_line(shared->frames, shared->frame_count));
    for (char* at = text; *at; at++) *at = *at & 128 ? '?' : *at;  // it may have been cut inside a character
    begin_answer(), begin_list(), put_text(text, length), end_list(), send_answer('!');
}

UNCHECKED static void load() {
    shared = static_cast<Shared*>(reserve(sizeof *shared, MAP_SHARED));
    if (!read_request()) _exit(0);
    is_patient = strstr(cursor, "\"patient\": true");
    is_timed = strstr(cursor, "\"timed\": true");
    largest_answer = strtoull(strchr(strstr(cursor, "\"largest_answer\""), ':') + 1, nullptr, 10);
    answer = static_cast<char*>(reserve(largest_answer + 3 * SLICE)) + 1;
    nodes = static_cast<const void**>(reserve((MOST_NODES + 2) * sizeof *nodes));
    rlimit stack;
    if (!is_patient && !getrlimit(RLIMIT_STACK, &stack) && stack.rlim_cur > STACK_IN_A_HURRY) {
        stack.rlim_cur = STACK_IN_A_HURRY;
        setrlimit(RLIMIT_STACK, &stack);
    }
    send("=null\n", 6);
}

}  // namespace counterexample_harness

UNCHECKED int main(int, char** arguments) {
    using namespace counterexample_harness;
    stack_top = static_cast<char*>(__builtin_frame_address(0));
    load();
    for (int status;;) {
        shared->is_calling = shared->has_retired = shared->report[0] = 0;
        pid_t worker = fork();
        if (!worker) work();
        if (worker < 0 || waitpid(worker, &status, 0) < 0) _exit(1);
        if (shared->is_calling) reply_for_the_dead(status, arguments[0]);
        else if (!shared->has_retired) _exit(0);
    }
}
