#include "logger.h"
#include <assert.h>

int main(void) {
    for (int lines = 0; lines < 3; lines++) {
        logger_start(lines);
        assert(logger_stop() == lines);
    }
}
