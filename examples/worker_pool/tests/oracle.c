/* Every report accounts for every job, and no job is lost or done twice. */
#include <assert.h>

#include "pool.h"

int main(void) {
    pool_start(3);
    for (int job = 1; job <= 4; job++) {
        pool_submit(job);
        struct report report = pool_report();
        assert(report.waiting + report.finished == job);
    }
    pool_drain();
    struct report last = pool_report();
    assert(last.waiting == 0 && last.finished == 4 && last.total == 30);
}
