#include "logger.h"
#include <assert.h>

int main(void) {
    logger_start(1);
    assert(logger_stop() == 1);
}
