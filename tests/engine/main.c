#include "engine/tests.h"

#define TEST_ROW(name) {#name, test_##name},

int main(int argc, char **argv)
{
    static const struct test tests[] = {ENGINE_TESTS(TEST_ROW)};
    return test_main(argc, argv, tests, FA_COUNT(tests));
}
