/* Prints the usable back ends on one line. On the next, it prints the one that a new process gives
 * its first key, or why it cannot. */
#include <fastaria/fastaria.h>

#include <stdio.h>

int main(void)
{
    fastaria_key key;
    const int status = fastaria_key_init(&key, (const uint8_t[16]){0}, 16);
    for (size_t i = 0; fastaria_backend_name(i); i++)
        printf("%s%s", i > 0 ? " " : "", fastaria_backend_name(i));
    printf("\n%s\n",
           status == FASTARIA_OK ? fastaria_backend_current() : fastaria_strerror(status));
    return 0;
}
