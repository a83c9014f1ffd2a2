/* Stands before a program whose coverage is measured. It needs no header, and writes at once, since
 * the program may end in any way. */
extern int whittle_open(const char *, int, ...) __asm__("open");
extern long whittle_write(int, const void *, unsigned long) __asm__("write");

static void whittle_ran(unsigned number)
{
    static char seen[WHITTLE_FUNCTIONS];
    static int file;
    if (seen[number])
        return;
    seen[number] = 1;
    if (!file)
        file = whittle_open(WHITTLE_COVERAGE, 02101, 0600); /* O_WRONLY | O_CREAT | O_APPEND */
    whittle_write(file, &number, sizeof number);
}
