#include "engine/engine.h"

#include "engine/error.h"
#include "engine/gpu/gpu.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A piece takes 10 microseconds or more, and a job that is shared takes longer than waking a
 * thread does. */
#define PIECE_WORK ((uint64_t)128 << 10)
#define FEWEST_PIECES 4

unsigned fa_cpus_allowed(void)
{
#ifdef __linux__
    cpu_set_t allowed[8]; /* Linux counts up to 8192 CPUs, and refuses a smaller set than it has */
    const long count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                           ? CPU_COUNT_S(sizeof allowed, allowed)
                           : 1;
#else
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return count < 1 ? 1 : (unsigned)fa_min((size_t)count, FASTARIA_MAX_THREADS);
}

int fastaria_engine_open(fastaria_engine **engine, const char *device, unsigned threads)
{
    if (!engine)
        return fa_pass_on(FASTARIA_ERR_ARGUMENT);
    *engine = NULL;
    if (threads > FASTARIA_MAX_THREADS)
        return fa_fail(FASTARIA_ERR_ARGUMENT, "%u threads are too many: the most is %d", threads,
                       FASTARIA_MAX_THREADS);
    fastaria_engine *made = calloc(1, sizeof *made);
    if (!made)
        return fa_pass_on(FASTARIA_ERR_MEMORY);
    made->threads = threads > 0 ? threads : fa_cpus_allowed();
    const bool on_cpu = !device || strcmp(device, "cpu") == 0;
    const int code = on_cpu ? FASTARIA_OK : fa_gpu_open(made, device);
    if (code == FASTARIA_OK)
        *engine = made;
    else
        fastaria_engine_close(made);
    return code;
}

void fastaria_engine_close(fastaria_engine *engine)
{
    if (!engine)
        return;
    fa_crew_dismiss(&engine->crew);
    if (engine->device)
        engine->device->close(engine->device);
    free(engine);
}

unsigned fastaria_engine_threads(const fastaria_engine *engine)
{
    return engine ? engine->threads : 0;
}

size_t fa_engine_share(const fastaria_engine *engine, size_t count, uint64_t work)
{
    const uint64_t pieces = work / PIECE_WORK;
    if (count == 0)
        return 1;
    if (engine->threads == 1 || pieces < FEWEST_PIECES)
        return count;
    return fa_pieces_of(count, pieces < FA_MAX_PIECES ? (size_t)pieces : FA_MAX_PIECES);
}

int fa_engine_need_cpu(const fastaria_engine *engine, const char *what)
{
    if (!engine)
        return fa_pass_on(FASTARIA_ERR_ARGUMENT);
    if (fa_engine_is_gpu(engine))
        return fa_fail(FASTARIA_ERR_UNSUPPORTED, "%s runs on the CPU only", what);
    return FASTARIA_OK;
}
