// Two workers of zstd's thread pool (lib/common/pool.c) get two jobs. Each job must have run once when the pool is idle.
#include <assert.h>
#include <pool.h>

static void count(void *counter) { ++*(int *)counter; }

int main(void) {
    int first = 0, second = 0;
    POOL_ctx *pool = POOL_create(2, 1);
    if (!pool)
        return 0;
    POOL_add(pool, count, &first);
    POOL_add(pool, count, &second);
    POOL_joinJobs(pool);
    assert(first == 1 && second == 1);
    POOL_free(pool);
}
