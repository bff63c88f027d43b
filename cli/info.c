/* `fastaria info`: what this machine offers. */
#include "cli.h"

#include "backend/cpu.h"

#include <string.h>
#include <sys/utsname.h>

static const struct {
    uint32_t bit;
    const char *name;
} features[] = {
    {FA_CPU_AES, "aes"},       {FA_CPU_AVX, "avx"},   {FA_CPU_AVX2, "avx2"},
    {FA_CPU_AVX512, "avx512"}, {FA_CPU_VAES, "vaes"}, {FA_CPU_GFNI, "gfni"},
};

const char *cli_cpu_name(void)
{
    static char line[256];
    FILE *cpus = fopen("/proc/cpuinfo", "r");
    const char *name = NULL;
    while (cpus && !name && fgets(line, sizeof line, cpus)) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, "model name", strlen("model name")) == 0)
            name = strstr(line, ": ");
    }
    if (cpus)
        (void)fclose(cpus);
    if (name)
        return name + strlen(": ");
    static struct utsname system;
    return uname(&system) == 0 ? system.machine : "unknown";
}

static unsigned default_threads(void)
{
    fastaria_engine *engine;
    cli_check(fastaria_engine_open(&engine, NULL, 0));
    const unsigned threads = fastaria_engine_threads(engine);
    fastaria_engine_close(engine);
    return threads;
}

static void print_features(const char *quote, const char *separator)
{
    const char *before = "";
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        if (fa_cpu_features() & features[i].bit) {
            printf("%s%s%s%s", before, quote, features[i].name, quote);
            before = separator;
        }
    }
}

static void print_text(void)
{
    printf("fastaria %s\n\nCPU:       ", fastaria_version());
    cli_print_inert(stdout, cli_cpu_name());
    printf("\nFeatures:  ");
    print_features("", " ");
    printf("\nThreads:   %u\n\nBack ends, fastest first:\n", default_threads());
    const char *current = fastaria_backend_current();
    const char *name;
    for (size_t i = 0; (name = fastaria_backend_name(i)); i++)
        printf("  %-14s %s%s\n", name,
               fastaria_backend_is_constant_time(name) ? "constant-time" : "NOT constant-time",
               current && strcmp(name, current) == 0 ? ", in use" : "");
}

static void print_json(void)
{
    printf("{\n  \"version\": ");
    cli_print_json(stdout, fastaria_version());
    printf(",\n  \"cpu\": ");
    cli_print_json(stdout, cli_cpu_name());
    printf(",\n  \"features\": [");
    print_features("\"", ", ");
    printf("],\n  \"threads\": %u,\n  \"backend\": ", default_threads());
    cli_print_json(stdout, fastaria_backend_current());
    printf(",\n  \"backends\": [");
    const char *name;
    for (size_t i = 0; (name = fastaria_backend_name(i)); i++) {
        printf("%s\n    {\"name\": ", i ? "," : "");
        cli_print_json(stdout, name);
        printf(", \"constant_time\": %s}",
               fastaria_backend_is_constant_time(name) ? "true" : "false");
    }
    printf("\n  ]\n}\n");
}

static int run(const cli_args *args)
{
    if (cli_flag(args, "json"))
        print_json();
    else
        print_text();
    (void)fflush(stdout);
    cli_check_backend();
    return CLI_OK;
}

const cli_command cli_info = {
    .name = "info",
    .summary = "show what this machine offers",
    .usage = "[--json]",
    .description = "Shows the CPU, the back ends that it can run, which of them are constant-time, "
                   "and which is in use. The variable FASTARIA_BACKEND chooses another.",
    .examples = "fastaria info\nfastaria info --json",
    .options = (const cli_option[]){CLI_OPTION_JSON, {0}},
    .run = run,
};
