/* The GPU benchmark by itself, for scripts/gpu-check. `fastaria bench --device` runs the same. */
#include "bench/gpu/gpu_bench.h"

#include <fastaria/engine.h>

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'}, {"bytes", required_argument, NULL, 'b'},
        {"only", required_argument, NULL, 'o'},   {"seconds", required_argument, NULL, 's'},
        {"json", no_argument, NULL, 'j'},         {0}};
    struct gpu_bench_options options = {.device = "cuda", .seconds = 3};
    int letter;
    while ((letter = getopt_long(argc, argv, "", known, NULL)) != -1 && letter != '?') {
        if (letter == 'd')
            options.device = optarg;
        else if (letter == 'b')
            options.size = (size_t)strtoull(optarg, NULL, 10);
        else if (letter == 'o')
            options.only = optarg;
        else if (letter == 's')
            options.seconds = strtod(optarg, NULL);
        else
            options.json = true;
    }
    if (letter == '?' || optind < argc) {
        (void)fprintf(stderr,
                      "Usage: %s [--device NAME] [--bytes N] [--only TEXT] [--seconds S] "
                      "[--json]\n",
                      argv[0]);
        return 2;
    }
    if (gpu_bench(&options) == FASTARIA_OK)
        return 0;
    (void)fprintf(stderr, "%s: %s\n", argv[0], fastaria_last_error());
    return 1;
}
