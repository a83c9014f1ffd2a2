"""whittle from Python, through ctypes. Reduces FILE while it still holds TEXT, and prints it.

    python3 embed.py FILE TEXT
"""
import os
import sys
from collections.abc import Callable
from ctypes import (CDLL, CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_size_t, c_void_p,
                    string_at)

JUDGE = CFUNCTYPE(c_int, c_void_p, c_void_p)

lib = CDLL("libwhittle.so.0")
lib.whittle_files_text.argtypes = [c_void_p, c_size_t, POINTER(c_size_t)]
lib.whittle_files_text.restype = c_void_p
lib.whittle_reducer_best.restype = c_void_p
lib.whittle_reducer_error.restype = c_char_p


def text_of(files: int) -> bytes:
    size = c_size_t()
    return string_at(lib.whittle_files_text(files, 0, byref(size)), size.value)


def reduce(name: str, source: bytes, is_interesting: Callable[[bytes], bool]) -> bytes:
    reducer = c_void_p()
    raised: list[BaseException] = []

    # An exception cannot pass through the library, so it is carried around it.
    def judge(_context: int, candidate: int) -> int:
        try:
            return int(is_interesting(text_of(candidate)))
        except BaseException as exception:
            raised.append(exception)
            lib.whittle_reducer_cancel(reducer)
            return 2  # WHITTLE_CANNOT_TELL

    callback = JUDGE(judge)  # must outlive the run
    try:
        if (lib.whittle_reducer_new(byref(reducer))
                or lib.whittle_reducer_add_source(reducer, os.fsencode(name), source,
                                                  c_size_t(len(source)))
                or lib.whittle_reducer_use_callback(reducer, callback, None)
                or lib.whittle_reducer_run(reducer)):
            raise raised[0] if raised else RuntimeError(lib.whittle_reducer_error(reducer).decode())
        return text_of(lib.whittle_reducer_best(reducer))
    finally:
        lib.whittle_reducer_free(reducer)


if __name__ == "__main__":
    path, needle = sys.argv[1], os.fsencode(sys.argv[2])
    with open(path, "rb") as file:
        result = reduce(os.path.basename(path), file.read(), lambda text: needle in text)
    sys.stdout.buffer.write(result)
