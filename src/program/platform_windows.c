#include "program/platform.h"
#include "program/support.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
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

// A full path with the prefix that lifts the limit of 260 characters; empty if it is too long even so.
static const wchar_t *widen(const char *path, wchar_t wide[LINE_BYTES]) {
    wchar_t given[LINE_BYTES] = L"";
    wchar_t full[LINE_BYTES - 8] = L"";
    wide[0] = L'\0';
    if (MultiByteToWideChar(CP_UTF8, 0, path, -1, given, LINE_BYTES) &&
        GetFullPathNameW(given, COUNT(full), full, NULL) < COUNT(full)) {
        bool is_drive = full[1] == L':';
        bool is_share = !is_drive && !wcschr(L"?.", full[2]);
        wcscpy(wide, is_drive ? L"\\\\?\\" : is_share ? L"\\\\?\\UNC" : L"");
        wcscat(wide, full + is_share);
    }
    return wide;
}

FILE *platform_open(const char *path, bool to_write) {
    wchar_t wide[LINE_BYTES];
    return _wfopen(widen(path, wide), to_write ? L"wb" : L"rb");
}

bool platform_remove(const char *path) {
    wchar_t wide[LINE_BYTES];
    return _wremove(widen(path, wide)) == 0;
}

bool platform_replace(const char *from, const char *to) {
    wchar_t old_name[LINE_BYTES];
    wchar_t new_name[LINE_BYTES];
    errno = EACCES;
    return MoveFileExW(widen(from, old_name), widen(to, new_name), MOVEFILE_REPLACE_EXISTING);
}

// A console must be asked to obey escape codes.
bool platform_is_terminal(FILE *stream) {
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}
