#include "program/platform.h"
#include "program/support.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>
#include <string.h>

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

bool platform_exists(const char *path) {
    wchar_t wide[LINE_BYTES];
    return GetFileAttributesW(widen(path, wide)) != INVALID_FILE_ATTRIBUTES;
}

bool platform_resolve(const char *path, char resolved[LINE_BYTES]) {
    wchar_t wide[LINE_BYTES];
    wchar_t real[LINE_BYTES];
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE handle =
        CreateFileW(widen(path, wide), 0, sharing, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        return false;
    }
    DWORD length = GetFinalPathNameByHandleW(handle, real, COUNT(real), VOLUME_NAME_DOS);
    CloseHandle(handle);
    const wchar_t *known = length > 0 && length < COUNT(real) ? real : wide; // a RAM disk has no final name
    if (!WideCharToMultiByte(CP_UTF8, 0, known, -1, resolved, LINE_BYTES, NULL, NULL)) {
        return false;
    }
    for (char *slash = strchr(resolved, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    return true;
}

void platform_make_folders(const char *path) {
    char folder[LINE_BYTES];
    wchar_t wide[LINE_BYTES];
    for (const char *slash = strpbrk(path, PATH_SEPARATORS); slash;
         slash = strpbrk(slash + 1, PATH_SEPARATORS)) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        CreateDirectoryW(widen(folder, wide), NULL);
    }
}

uint32_t platform_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

// As CommandLineToArgvW() reads it: backslashes are doubled only before a quote. Returns the end.
static char *quote(char *to, const char *word) {
    *to++ = ' ';
    *to++ = '"';
    for (; *word; word++) {
        char after = word[strspn(word, "\\")];
        if (after == '"' || after == '\0') {
            *to++ = '\\';
        }
        *to++ = *word;
    }
    *to++ = '"';
    return to;
}

// Free the result.
static wchar_t *command_line(const char *const *words) {
    size_t size = sizeof "muster";
    for (const char *const *word = words; *word; word++) {
        size += 2 * strlen(*word) + 3;
    }
    char *line = strcpy(allocate(size, 1), "muster");
    for (char *end = strchr(line, '\0'); *words; words++) {
        end = quote(end, *words);
    }
    wchar_t *wide = allocate(size, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, line, -1, wide, (int)size);
    free(line);
    return wide;
}

static HANDLE create_for_child(const char *path) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    wchar_t wide[LINE_BYTES];
    return CreateFileW(widen(path, wide), GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_ALWAYS, 0, NULL);
}

bool platform_run_self(const platform_launch *launch, platform_process *process) {
    wchar_t program[LINE_BYTES];
    wchar_t folder[LINE_BYTES] = L"";
    GetModuleFileNameW(NULL, program, COUNT(program));
    MultiByteToWideChar(CP_UTF8, 0, launch->folder, -1, folder, COUNT(folder));
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = create_for_child(launch->output),
                          .hStdError = create_for_child(launch->errors)};
    wchar_t *line = command_line(launch->words);
    PROCESS_INFORMATION child;
    bool started =
        start.hStdOutput != INVALID_HANDLE_VALUE && start.hStdError != INVALID_HANDLE_VALUE &&
        CreateProcessW(program, line, NULL, NULL, TRUE, 0, NULL, folder[0] ? folder : NULL, &start, &child);
    CloseHandle(start.hStdOutput);
    CloseHandle(start.hStdError);
    free(line);
    if (started) {
        CloseHandle(child.hThread);
        *process = (platform_process)child.hProcess;
    }
    errno = EACCES;
    return started;
}

size_t platform_wait_for_any(const platform_process *processes, size_t count) {
    HANDLE handles[PLATFORM_MAX_PROCESSES];
    for (size_t i = 0; i < count; i++) {
        handles[i] = (HANDLE)processes[i];
    }
    size_t ended = WaitForMultipleObjects((DWORD)count, handles, FALSE, INFINITE) - WAIT_OBJECT_0;
    if (ended >= count) {
        give_up("cannot wait for a build");
    }
    CloseHandle(handles[ended]);
    return ended;
}

// A console must be asked to obey escape codes.
bool platform_is_terminal(FILE *stream) {
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}
