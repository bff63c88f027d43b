/* Command lines. An option cannot be abbreviated, so that a new one never breaks a script. No
 * message repeats a word that might be a key or a passphrase typed in the wrong place. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const cli_option *find_long(const cli_command *command, const char *name, size_t len)
{
    for (const cli_option *option = command->options; option && option->name; option++)
        if (strlen(option->name) == len && strncmp(option->name, name, len) == 0)
            return option;
    cli_usage_error("there is no option --%.*s", (int)len, name);
}

static const cli_option *find_short(const cli_command *command, char letter)
{
    for (const cli_option *option = command->options; option && option->name; option++)
        if (option->letter == letter)
            return option;
    cli_usage_error("there is no option -%c", letter);
}

/* Returns how many further words it used. */
static int take_option(cli_args *args, const char *word, const char *next)
{
    const cli_option *option;
    const char *value;
    if (word[1] == '-') {
        const size_t len = strcspn(word + 2, "=");
        option = find_long(args->command, word + 2, len);
        value = word[2 + len] ? word + 3 + len : NULL;
    } else {
        option = find_short(args->command, word[1]);
        value = word[2] ? word + 2 : NULL;
    }
    const bool takes_next = option->value && !value;
    if (value && !option->value)
        cli_usage_error("--%s takes no value", option->name);
    if (takes_next && !next)
        cli_usage_error("--%s needs a value: %s", option->name, option->value);
    if (option->value && !option->repeats && cli_flag(args, option->name))
        cli_usage_error("--%s is given twice", option->name);
    args->given[args->given_count++] = (struct cli_given){option, takes_next ? next : value};
    return takes_next;
}

static void take_operand(cli_args *args, const char *word)
{
    if (!args->command->takes_input)
        cli_usage_error("%s takes only options", args->command->name);
    if (args->input)
        cli_usage_error("%s takes one input, and more are given", args->command->name);
    args->input = word;
}

void cli_parse(cli_args *args)
{
    args->given = cli_allocate((size_t)args->argc + 1, sizeof *args->given);
    bool options_ended = false;
    for (int i = 0; i < args->argc; i++) {
        const char *word = args->argv[i];
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            take_operand(args, word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            cli_help(args->command);
            exit(CLI_OK);
        } else {
            i += take_option(args, word, args->argv[i + 1]);
        }
    }
}

static const struct cli_given *find_given(const cli_args *args, const char *name, size_t n)
{
    for (size_t i = 0; i < args->given_count; i++)
        if (strcmp(args->given[i].option->name, name) == 0 && n-- == 0)
            return &args->given[i];
    return NULL;
}

bool cli_flag(const cli_args *args, const char *name)
{
    return find_given(args, name, 0) != NULL;
}

const char *cli_nth_value(const cli_args *args, const char *name, size_t n)
{
    const struct cli_given *given = find_given(args, name, n);
    return given ? given->value : NULL;
}

const char *cli_value(const cli_args *args, const char *name)
{
    return cli_nth_value(args, name, 0);
}

const char *cli_required(const cli_args *args, const char *name)
{
    const char *value = cli_value(args, name);
    if (!value)
        cli_usage_error("%s needs --%s", args->command->name, name);
    return value;
}

void cli_refuse_both(const cli_args *args, const char *a, const char *b)
{
    if (cli_flag(args, a) && cli_flag(args, b))
        cli_usage_error("give --%s or --%s, not both", a, b);
}

static bool read_number(const char *text, uint64_t *number)
{
    static const char multiples[] = "KMGT";
    if (!isdigit((unsigned char)text[0]))
        return false;
    char *end;
    errno = 0;
    const uint64_t digits = strtoull(text, &end, 10);
    const char *multiple = *end ? strchr(multiples, toupper((unsigned char)*end)) : NULL;
    const int shift = multiple ? 10 * (int)(multiple - multiples + 1) : 0;
    *number = digits << shift;
    return errno == 0 && end[multiple != NULL] == '\0' && *number >> shift == digits;
}

uint64_t cli_parse_number(const char *name, const char *text, uint64_t min, uint64_t max)
{
    uint64_t number;
    if (!read_number(text, &number) || number < min || number > max)
        cli_usage_error("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name,
                        min, max, text);
    return number;
}

uint64_t cli_number(const cli_args *args, const char *name, uint64_t min, uint64_t max,
                    uint64_t otherwise)
{
    const char *text = cli_value(args, name);
    return text ? cli_parse_number(name, text, min, max) : otherwise;
}

int cli_choice(const cli_args *args, const char *name, int otherwise)
{
    const struct cli_given *given = find_given(args, name, 0);
    if (!given)
        return otherwise;
    const char *choice = given->option->value;
    for (int place = 0; *choice; place++) {
        const size_t len = strcspn(choice, "|");
        if (strlen(given->value) == len && strncmp(choice, given->value, len) == 0)
            return place;
        choice += len + (choice[len] == '|');
    }
    cli_usage_error("--%s takes %s, not '%s'", name, given->option->value, given->value);
}

fastaria_range cli_range(const cli_args *args)
{
    return (fastaria_range){cli_number(args, "offset", 0, INT64_MAX, 0),
                            cli_number(args, "length", 0, UINT64_MAX, FASTARIA_TO_END)};
}

const char *cli_action(const cli_command *command)
{
    const char *space = strchr(command->name, ' ');
    return space ? space + 1 : NULL;
}

bool cli_in_group(const cli_command *command, const char *group)
{
    const size_t len = strcspn(command->name, " ");
    return strcspn(group, " ") == len && strncmp(command->name, group, len) == 0;
}

const char *cli_dashes(const cli_command *command)
{
    return command->like_openssl ? "-" : "--";
}
