CFLAGS = -O2 -Wall -pthread -Iinclude
LIBRARY = src/pool.c src/queue.c
HEADERS = include/pool.h include/queue.h

.PHONY: test clean

squares: src/main.c $(LIBRARY) $(HEADERS)
	$(CC) $(CFLAGS) src/main.c $(LIBRARY) -o $@

test_pool: tests/test_pool.c $(LIBRARY) $(HEADERS)
	$(CC) $(CFLAGS) tests/test_pool.c $(LIBRARY) -o $@

test: squares test_pool
	./test_pool
	test "$$(echo 1 2 3 | ./squares)" = 14

clean:
	rm -f squares test_pool
