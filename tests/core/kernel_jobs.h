/* Direct calls of every kernel, for checks that run each on several secrets and compare. */
#ifndef TESTS_CORE_KERNEL_JOBS_H
#define TESTS_CORE_KERNEL_JOBS_H

/* Zeros and ones are where code takes short cuts. */
enum secrets { RANDOM_SECRETS, ZERO_SECRETS, ALL_ONES_SECRETS, KINDS_OF_SECRETS };

/* Calls `check` once for each job on each back end. */
void for_each_kernel_job(void (*check)(void));

/* Within `check`: sets all of the job's keys and data, and runs it. */
void kernel_job_prepare(enum secrets kind);
void kernel_job_run(void);

/* A byte of those secrets, for planted faults. */
unsigned kernel_job_secret_byte(void);

#endif
