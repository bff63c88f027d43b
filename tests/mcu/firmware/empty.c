/* The program against which the library's size is measured. */
int main(void)
{
    return 0;
}
