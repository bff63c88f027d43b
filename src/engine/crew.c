/* The OpenMP team is led by a thread of our own, never by the caller.
 *
 * libgomp ties a pool of threads to the thread that first opened a region. After fork() that pool
 * is gone, and the same thread's next region waits for it for ever; nothing tells us whether the
 * program had opened one, perhaps before this library was loaded. A new thread has no such past.
 * It also lets the caller start at once, and finish without waiting for helpers that came late.
 */
#include "engine/crew.h"

#include <fastaria/fastaria.h>

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

struct job {
    fa_piece_fn *run;
    void *context;
    size_t pieces;
    atomic_size_t next;
    atomic_int code;
};

struct fa_crew {
    unsigned generation;
    struct fa_crew *stale; /* the one that this process inherited, without its threads */
    pthread_t leader;

    pthread_mutex_t lock;   /* of all that follows */
    pthread_cond_t called;  /* the leader waits for `is_called` or `is_dismissed` */
    pthread_cond_t emptied; /* the caller waits for `helping` to reach 0 */
    struct job *job;        /* NULL once it takes no more helpers */
    unsigned helping;
    unsigned team_size; /* never shrinks, since libgomp would end threads and start them again */
    bool is_taken;
    bool is_called;
    bool is_dismissed;
};

/* How many forks lie between this process and the one that started the first crew. */
static atomic_uint generation;

static void count_fork(void)
{
    generation++;
}

static atomic_bool counting_forks;

static void start_counting_forks(void)
{
    counting_forks = pthread_atfork(NULL, NULL, count_fork) == 0;
}

static void work(struct job *job)
{
    for (size_t piece = job->next++; piece < job->pieces; piece = job->next++) {
        const int code = job->run(job->context, piece);
        if (code != FASTARIA_OK)
            job->code = code;
    }
}

__attribute__((noinline)) static void help(struct fa_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    struct job *job = crew->job;
    if (job) {
        crew->helping++;
        pthread_mutex_unlock(&crew->lock);
        work(job);
        pthread_mutex_lock(&crew->lock);
        if (--crew->helping == 0)
            pthread_cond_signal(&crew->emptied);
    }
    pthread_mutex_unlock(&crew->lock);
}

/* ThreadSanitizer cannot see how the runtime hands over `crew`. All else goes through the lock. */
__attribute__((no_sanitize("thread"))) static void help_as_team(struct fa_crew *crew, unsigned size)
{
#pragma omp parallel num_threads(size)
    help(crew);
}

static void *lead(void *argument)
{
    struct fa_crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_dismissed) {
        if (!crew->is_called) {
            pthread_cond_wait(&crew->called, &crew->lock);
            continue;
        }
        crew->is_called = false;
        const unsigned size = crew->team_size;
        pthread_mutex_unlock(&crew->lock);
        help_as_team(crew, size);
        pthread_mutex_lock(&crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* The team inherits the leader's mask, so the program's signals go to the program's threads. */
static bool start_leader(struct fa_crew *crew)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const bool started = pthread_create(&crew->leader, NULL, lead, crew) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static struct fa_crew *start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_counting_forks);
    struct fa_crew *crew = counting_forks ? malloc(sizeof *crew) : NULL;
    if (!crew)
        return NULL;
    *crew = (struct fa_crew){.generation = generation,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .called = PTHREAD_COND_INITIALIZER,
                             .emptied = PTHREAD_COND_INITIALIZER};
    if (start_leader(crew))
        return crew;
    free(crew);
    return NULL;
}

/* An inherited crew has no threads, and its lock may be held for ever. */
static void end(struct fa_crew *crew)
{
    if (crew->generation == generation) {
        pthread_mutex_lock(&crew->lock);
        crew->is_dismissed = true;
        pthread_cond_signal(&crew->called);
        pthread_mutex_unlock(&crew->lock);
        pthread_join(crew->leader, NULL);
        pthread_cond_destroy(&crew->called);
        pthread_cond_destroy(&crew->emptied);
        pthread_mutex_destroy(&crew->lock);
    }
    free(crew);
}

/* This process's crew, or NULL. */
static struct fa_crew *crew_in(fa_crew_slot *slot)
{
    struct fa_crew *found = *slot;
    if (found && found->generation == generation)
        return found;
    struct fa_crew *crew = start();
    if (!crew)
        return NULL;
    crew->stale = found;
    if (atomic_compare_exchange_strong(slot, &found, crew))
        return crew;
    end(crew);
    return found;
}

static bool call(struct fa_crew *crew, struct job *job, unsigned helpers)
{
    pthread_mutex_lock(&crew->lock);
    const bool was_free = !crew->is_taken;
    if (was_free) {
        crew->is_taken = crew->is_called = true;
        crew->job = job;
        if (crew->team_size < helpers)
            crew->team_size = helpers;
    }
    pthread_mutex_unlock(&crew->lock);
    if (was_free)
        pthread_cond_signal(&crew->called);
    return was_free;
}

static void release(struct fa_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->job = NULL;
    crew->is_called = false;
    while (crew->helping > 0)
        pthread_cond_wait(&crew->emptied, &crew->lock);
    crew->is_taken = false;
    pthread_mutex_unlock(&crew->lock);
}

int fa_crew_run(fa_crew_slot *slot, unsigned threads, size_t pieces, fa_piece_fn *run,
                void *context)
{
    struct job job = {.run = run, .context = context, .pieces = pieces};
    if (threads > pieces)
        threads = (unsigned)pieces;
    struct fa_crew *crew = threads > 1 ? crew_in(slot) : NULL;
    const bool helped = crew && call(crew, &job, threads - 1);
    work(&job);
    if (helped)
        release(crew);
    return job.code;
}

void fa_crew_dismiss(fa_crew_slot *slot)
{
    for (struct fa_crew *crew = atomic_exchange(slot, NULL), *stale; crew; crew = stale) {
        stale = crew->stale;
        end(crew);
    }
}
