#include "runner/layout.h"

#include <string.h>

/* What follows `top` in the path, from its slash on; or NULL. */
static const char *rest_of(const char *top, const char *path)
{
    size_t size = strlen(top);
    return size && strncmp(top, path, size) == 0 && strchr("/", path[size]) ? path + size : NULL;
}

bool whittle_slot_stored(const char *slot, const char *root, const char *path, char out[PATH_MAX])
{
    const char *part = "", *rest = rest_of(slot, path);
    if (!rest) {
        rest = rest_of(root, path);
        part = rest ? "/" WHITTLE_SLOT_WORK : "/" WHITTLE_SLOT_LAYERS;
        rest = rest ? rest : path;
    }
    if (strlen(slot) + strlen(part) + strlen(rest) >= PATH_MAX)
        return false;
    stpcpy(stpcpy(stpcpy(out, slot), part), rest);
    return true;
}
