/* --help, for the program and for each command. */
#include "cli.h"

#include <string.h>

enum { WIDTH = 80, OPTION_COLUMN = 28, COMMAND_COLUMN = 14 };

const cli_command cli_program = {
    .name = "fastaria",
    .summary = "fast, constant-time ARIA for files and disks",
    .usage = "COMMAND [OPTION]... [INPUT]",
    .description =
        "Data goes to standard output or to -o, and all else to standard error. An input "
        "that is left out, or is -, is standard input. An output file appears only once "
        "it is complete, and never takes the place of the input.\n"
        "The exit status is 0 for success, 1 for a failure, and 2 for a wrong command "
        "line.",
    .examples = "# Protect a backup, and get it back\n"
                "fastaria keygen -o backup.key\n"
                "tar -c documents | fastaria encrypt -k backup.key -o documents.tar.aria\n"
                "fastaria decrypt -k backup.key documents.tar.aria | tar -x",
};

/* Starts at `column`, where the cursor is, and returns there for each further line. */
static void print_wrapped(FILE *stream, const char *text, int column)
{
    for (int at = column; *text;) {
        const int len = (int)strcspn(text, " \n");
        if (at > column && at + 1 + len >= WIDTH) {
            (void)fprintf(stream, "\n%*s", column, "");
            at = column;
        }
        at += fprintf(stream, "%s%.*s", at > column ? " " : "", len, text);
        text += len;
        if (*text == '\n' && text[1]) {
            (void)fprintf(stream, "\n\n%*s", column, "");
            at = column;
        }
        text += *text != '\0';
    }
    (void)fputc('\n', stream);
}

static void print_option(const cli_command *command, const cli_option *option)
{
    int at = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    at += printf("%s%s", cli_dashes(command), option->name);
    if (option->value)
        at += printf(" %s", option->value);
    if (at + 2 > OPTION_COLUMN) {
        putchar('\n');
        at = 0;
    }
    printf("%*s", OPTION_COLUMN - at, "");
    print_wrapped(stdout, option->help, OPTION_COLUMN);
}

static void print_examples(FILE *stream, const char *lines)
{
    if (lines)
        (void)fputs("\nExamples:\n", stream);
    while (lines && *lines) {
        const int len = (int)strcspn(lines, "\n");
        (void)fprintf(stream, "  %.*s\n", len, lines);
        lines += len + (lines[len] == '\n');
    }
}

void cli_help(const cli_command *command)
{
    printf("Usage: fastaria %s%s%s\n\n", command->name, *command->usage ? " " : "", command->usage);
    print_wrapped(stdout, command->description, 0);
    if (command->options)
        puts("\nOptions:");
    for (const cli_option *option = command->options; option && option->name; option++)
        print_option(command, option);
    print_examples(stdout, command->examples);
}

void cli_list_commands(FILE *stream, const char *group)
{
    for (const cli_command *const *command = cli_commands; *command; command++)
        if (!group || cli_in_group(*command, group))
            (void)fprintf(stream, "  %-*s %s\n", COMMAND_COLUMN, (*command)->name,
                          (*command)->summary);
}

void cli_overview(FILE *stream)
{
    (void)fprintf(stream, "fastaria: %s\n\nUsage: fastaria %s\n\nCommands:\n", cli_program.summary,
                  cli_program.usage);
    cli_list_commands(stream, NULL);
    (void)fputc('\n', stream);
    print_wrapped(stream, cli_program.description, 0);
    print_examples(stream, cli_program.examples);
    (void)fputs("\n'fastaria COMMAND --help' tells more, and 'fastaria --version' the version.\n",
                stream);
}
