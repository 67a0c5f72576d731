#include "program/platform.h"
#include "program/support.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <io.h>
#include <shellapi.h>

char **platform_start(int *count, char **words) {
    SetConsoleOutputCP(CP_UTF8);
    int wide_count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &wide_count);
    if (!wide) {
        return words;
    }
    char **converted = allocate((size_t)wide_count + 1, sizeof *converted);
    for (int i = 0; i < wide_count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        converted[i] = allocate((size_t)size + 1, 1);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, converted[i], size, NULL, NULL);
    }
    LocalFree(wide);
    *count = wide_count;
    return converted;
}

// A console must be asked to obey escape codes.
bool platform_is_terminal(FILE *stream) {
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}
