/* Takes the place of printf in a test that checks itself. The words in capitals are filled in. */
/* clang-format off */
static const char *expected_output = "EXPECTED";
__attribute__((noinline)) int check_output(const char *format, ...) {
    char text[SIZE];
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    int size = __builtin_vsnprintf(text, sizeof text, format, arguments);
    __builtin_va_end(arguments);
    if (__builtin_strncmp(text, expected_output, size)) __builtin_abort();
    expected_output += size;
    return size;
}
__attribute__((destructor)) void check_end(void) {
    if (*expected_output) __builtin_abort();
}
