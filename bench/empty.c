/* The baseline for start-up time: a process that does nothing. */
int main(void)
{
    return 0;
}
