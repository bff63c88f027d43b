/* What the commands share. A command is one file with a cli_command in it, declared below and
 * listed in main.c. Its help, its part of the manual and its completions all come from that.
 *
 * A helper that meets a problem reports it and exits. Leaving in any way discards an uncommitted
 * output, restores the terminal, and wipes every cli_secret.
 */
#ifndef FA_CLI_H
#define FA_CLI_H

#include <fastaria/io.h>

#include <stdbool.h>
#include <stdio.h>

#define CLI_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

enum { CLI_OK = 0, CLI_FAILED = 1, CLI_USAGE = 2 };

/* ---- Commands and their options (args.c) ---- */

typedef struct cli_option {
    const char *name;  /* without dashes */
    const char *value; /* NULL for a flag; "FILE" completes as a file, and "a|b" as a or b */
    const char *help;  /* a phrase, with no full stop */
    char letter;       /* the short form, if any */
    bool repeats;
} cli_option;

/* clang-format off */
#define CLI_OPTION_OUTPUT {.name = "output", .letter = 'o', .value = "FILE", \
    .help = "write to FILE, which appears only once it is complete (default: standard output)"}
#define CLI_OPTION_FORCE {.name = "force", \
    .help = "replace an existing file, or overwrite a device"}
#define CLI_OPTION_PASSPHRASE_FILE {.name = "passphrase-file", .value = "FILE", \
    .help = "take the passphrase from the first line of FILE, instead of asking"}
#define CLI_OPTION_THREADS {.name = "threads", .value = "N", \
    .help = "use N threads (default: one for each CPU)"}
#define CLI_OPTION_DEVICE {.name = "device", .value = "cpu|cuda|opencl", \
    .help = "where to compute; cuda:N and opencl:N choose among several (default: cpu)"}
#define CLI_OPTION_OFFSET {.name = "offset", .value = "N", \
    .help = "start at byte N of the decrypted data; N may end in K, M, G or T"}
#define CLI_OPTION_LENGTH {.name = "length", .value = "N", .help = "write at most N bytes"}
#define CLI_OPTION_QUIET {.name = "quiet", .letter = 'q', .help = "show no progress"}
#define CLI_OPTION_JSON {.name = "json", .help = "print JSON"}
/* clang-format on */

typedef struct cli_args cli_args;

typedef struct cli_command {
    const char *name;          /* "keygen", or two words: "disk encrypt" */
    const char *summary;       /* a short phrase */
    const char *usage;         /* what follows the name */
    const char *description;   /* paragraphs, one a line; they are wrapped when shown */
    const char *examples;      /* lines, each a "# comment" or a command */
    const cli_option *options; /* ends with {0} */
    bool takes_input;          /* one operand, which may be left out */
    /* Follows `openssl enc`: options show with one dash, a wrong command line exits with 1, and
     * `run` parses args->argv itself. */
    bool like_openssl;
    int (*run)(const cli_args *args); /* returns the exit status */
} cli_command;

struct cli_args {
    const cli_command *command;
    int argc; /* what follows the command's name */
    char **argv;
    const char *input; /* the operand, or NULL */
    size_t given_count;
    struct cli_given {
        const cli_option *option;
        const char *value;
    } *given;
};

/* Takes `--name value`, `--name=value`, `-x value` and `--`. Answers --help, and exits. */
void cli_parse(cli_args *args);

bool cli_flag(const cli_args *args, const char *name);
const char *cli_value(const cli_args *args, const char *name); /* NULL if it was not given */
const char *cli_nth_value(const cli_args *args, const char *name, size_t n);
const char *cli_required(const cli_args *args, const char *name);
void cli_refuse_both(const cli_args *args, const char *a, const char *b);

/* A decimal number from `min` to `max`, which may end in K, M, G or T (powers of 1024). */
uint64_t cli_parse_number(const char *name, const char *text, uint64_t min, uint64_t max);
uint64_t cli_number(const cli_args *args, const char *name, uint64_t min, uint64_t max,
                    uint64_t otherwise);

/* The value's place in the option's "a|b|c", from 0. */
int cli_choice(const cli_args *args, const char *name, int otherwise);

/* --offset and --length. */
fastaria_range cli_range(const cli_args *args);

/* The second word of the command's name, or NULL. */
const char *cli_action(const cli_command *command);

/* Whether the command's name starts with the same word as `group`. */
bool cli_in_group(const cli_command *command, const char *group);

/* What its long options start with. */
const char *cli_dashes(const cli_command *command);

extern const cli_command *const cli_commands[]; /* ends with NULL */

extern const cli_command cli_keygen;
extern const cli_command cli_encrypt;
extern const cli_command cli_decrypt;
extern const cli_command cli_enc;
extern const cli_command cli_disk_encrypt;
extern const cli_command cli_disk_decrypt;
extern const cli_command cli_luks_extract;
extern const cli_command cli_luks_create;
extern const cli_command cli_egov_decrypt;
extern const cli_command cli_egov_encrypt;
extern const cli_command cli_search;
extern const cli_command cli_info;
extern const cli_command cli_selftest;
extern const cli_command cli_bench;
extern const cli_command cli_completions;
extern const cli_command cli_manual;

/* ---- Help (help.c) ---- */

/* The texts about the program as a whole, and its help. */
extern const cli_command cli_program;
void cli_overview(FILE *stream);

/* The command's help, on standard output. */
void cli_help(const cli_command *command);

/* The commands whose first word is `group`, or all of them if it is NULL. */
void cli_list_commands(FILE *stream, const char *group);

/* ---- Messages (report.c) ----
 *
 * One line on standard error, after "fastaria: ". Control characters and broken UTF-8 become '?',
 * so arguments may be users' text. */

void cli_note(const char *format, ...) CLI_PRINTF(1);
_Noreturn void cli_fail(const char *format, ...) CLI_PRINTF(1);
_Noreturn void cli_usage_error(const char *format, ...) CLI_PRINTF(1);

/* Fails with fastaria_last_error() unless a call into libfastaria-host gave FASTARIA_OK. */
void cli_check(int result);

/* Something for cli_check() to add if the result is FASTARIA_ERR_WRONG_KEY. */
void cli_suspect(const char *cause);

/* Fails if FASTARIA_BACKEND names a back end that cannot run. */
void cli_check_backend(void);

/* Names the command that cli_usage_error() speaks of. */
void cli_set_command(const cli_command *command);

/* Writes `text` with the same characters replaced. */
void cli_print_inert(FILE *stream, const char *text);

/* Writes `text` as a JSON string, quotes included; NULL as null. */
void cli_print_json(FILE *stream, const char *text);

/* Zeroed memory. Never NULL. */
void *cli_allocate(size_t count, size_t size);

/* ---- Secrets (secret.c) ---- */

/* Lasts until the program ends. A NUL follows the bytes. */
typedef struct cli_secret {
    uint8_t *bytes;
    size_t len;
} cli_secret;

cli_secret cli_secret_new(size_t len);

/* A whole file of at most `max` bytes, byte for byte. "-" is standard input. */
cli_secret cli_secret_file(const char *path, size_t max);

/* A line typed on the terminal, without echo. It may be empty. */
cli_secret cli_prompt(const char *prompt);

/* The first line of --passphrase-file, less a BOM and its line ending; or else typed, twice if
 * `confirm`. Never empty. */
cli_secret cli_passphrase(const cli_args *args, bool confirm);

/* ---- Progress (progress.c) ----
 *
 * One line with the rate and the time left, drawn only on a terminal, once a job has taken a
 * while. Messages erase it first. */

/* `unit` is "B" or a word such as "keys". A job that resumes passes what was done before. */
void cli_progress_start(const char *unit, double done);
void cli_progress_show(double done, double total); /* `total` is 0 if unknown */
void cli_progress_erase(void);

/* Where there is no terminal: the same as whole lines, ever rarer, for a job that may take days. */
void cli_progress_log(double done, double total);

/* For a call that cannot show progress: says `text`, a constant, if it has not been withdrawn with
 * NULL after some seconds. */
void cli_note_if_slow(const char *text);

/* ---- One input, one output, and the job between them (transfer.c) ---- */

/* The texts of --device and --threads, either of which may be NULL. */
fastaria_engine *cli_open_engine(const char *device, const char *threads);

enum {
    CLI_CIPHERTEXT = 1, /* binary, so refused on a terminal */
    CLI_PLAINTEXT = 2,  /* a new file is for its owner only */
    CLI_REPLACE = 4,    /* replaces a file without --force */
    CLI_FORCE = 8,
    CLI_QUIET = 16,
    CLI_NEVER_REPLACE = 32 /* there is no --force to suggest */
};

typedef struct cli_transfer {
    fastaria_input *input;
    fastaria_output *output;
    fastaria_job job;
} cli_transfer;

/* Opens them as the operand, -o, --force, --quiet, --device and --threads say. Do this before
 * asking for a passphrase, so that nobody types one in vain. */
cli_transfer *cli_begin(const cli_args *args, unsigned flags);

/* The same for a command that parses its own line. NULL and "-" are the standard streams. */
cli_transfer *cli_begin_paths(const char *input, const char *output, fastaria_engine *engine,
                              unsigned flags);

/* Commits the output if `result` is FASTARIA_OK, and returns CLI_OK. If not, fails:
 * as for a wrong command line, if it is FASTARIA_ERR_ARGUMENT. */
int cli_finish(cli_transfer *transfer, int result);

/* Only the output, for a command that has no input. */
fastaria_output *cli_open_output(const char *path, unsigned flags);

/* Opens a file that the job depends on, such as a key, and refuses an output that would destroy it,
 * whichever is opened first. "-" is standard input. It stays open until the program ends. */
fastaria_input *cli_open_needed(const char *path);

/* NULL, "-", /dev/stdin or the like. */
bool cli_is_standard_input(const char *path);

/* Fails unless the program was started with `fd` open. By now its number may belong to the input,
 * whose first line would then pass for a password. */
void cli_check_inherited(int fd, const char *name);

/* ---- This machine (info.c) ---- */

const char *cli_cpu_name(void);

/* ---- Leaving (leave.c) ---- */

/* Arranges the tidying up, for exit() and for fatal signals. A command may then set its own
 * handlers. */
void cli_prepare_to_leave(void);

/* Its parts. */
void cli_abandon_output(void);
void cli_restore_terminal(void);
void cli_wipe_secrets(void);

#endif
