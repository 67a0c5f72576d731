#include "tools/support/platform.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <direct.h>
#include <errno.h>
#include <io.h>
#include <string.h>

enum {
    LONGEST_PATH = 4096,
    LONGEST_PLAIN_PATH = MAX_PATH - 12 // what a folder may have
};

typedef struct wide_path {
    wchar_t text[LONGEST_PATH]; // empty, which names no file, if the path is too long or not UTF-8
} wide_path;

// Windows takes a path of over 260 characters only as a full one with a prefix, which turns off its own
// folding of "..", and of forward slashes.
static void prefix_if_long(wide_path *wide) {
    wide_path full;
    DWORD length = GetFullPathNameW(wide->text, LONGEST_PATH, full.text, NULL);
    if (length < LONGEST_PLAIN_PATH || length > LONGEST_PATH - 16 || wcsncmp(full.text, L"\\\\?\\", 4) == 0) {
        return;
    }
    bool is_share = wcsncmp(full.text, L"\\\\", 2) == 0;
    wcscpy(wide->text, is_share ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide->text, full.text + is_share);
}

static void widen(const char *path, wide_path *wide) {
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text, LONGEST_PATH - 2)) {
        prefix_if_long(wide);
    } else {
        wide->text[0] = L'\0';
    }
}

static char *narrow(mu_arena *arena, const wchar_t *wide) {
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = MU_NEW(arena, char, (size_t)size + 1);
    if (text) {
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    }
    return text;
}

static bool fail_with_last_error(void) {
    DWORD code = GetLastError();
    bool missing = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND || code == ERROR_INVALID_NAME;
    errno = missing ? ENOENT : EACCES;
    return false;
}

// For questions only, and for folders too.
static HANDLE open_handle(const char *path) {
    wide_path wide;
    widen(path, &wide);
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return CreateFileW(wide.text, 0, sharing, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static mu_path_kind describe(const char *path, BY_HANDLE_FILE_INFORMATION *information) {
    HANDLE handle = open_handle(path);
    if (handle == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        return MU_PATH_MISSING;
    }
    bool on_disk = GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, information);
    CloseHandle(handle);
    if (!on_disk) {
        return MU_PATH_OTHER;
    }
    return information->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? MU_PATH_FOLDER : MU_PATH_FILE;
}

mu_path_kind mu_platform_examine(const char *path, uint64_t *size) {
    BY_HANDLE_FILE_INFORMATION information = {0};
    mu_path_kind kind = describe(path, &information);
    if (size) {
        *size = (uint64_t)information.nFileSizeHigh << 32 | information.nFileSizeLow;
    }
    return kind;
}

FILE *mu_platform_open(const char *path, const char *mode) {
    wide_path wide;
    widen(path, &wide);
    return _wfopen(wide.text, mode[0] == 'w' ? L"wb" : L"rb");
}

bool mu_platform_replace(const char *from, const char *to) {
    wide_path old_name;
    wide_path new_name;
    widen(from, &old_name);
    widen(to, &new_name);
    return MoveFileExW(old_name.text, new_name.text, MOVEFILE_REPLACE_EXISTING) || fail_with_last_error();
}

bool mu_platform_remove(const char *path) {
    wide_path wide;
    widen(path, &wide);
    return _wremove(wide.text) == 0;
}

bool mu_platform_make_folder(const char *path) {
    wide_path wide;
    widen(path, &wide);
    return _wmkdir(wide.text) == 0;
}

bool mu_platform_is_link(const char *path) {
    wide_path wide;
    widen(path, &wide);
    DWORD attributes = GetFileAttributesW(wide.text);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
}

bool mu_platform_is_read_only(const char *path) {
    BY_HANDLE_FILE_INFORMATION information = {0};
    return describe(path, &information) == MU_PATH_FILE &&
           (information.dwFileAttributes & FILE_ATTRIBUTE_READONLY);
}

bool mu_platform_same_file(const char *a, const char *b) {
    BY_HANDLE_FILE_INFORMATION first = {0};
    BY_HANDLE_FILE_INFORMATION second = {0};
    if (describe(a, &first) == MU_PATH_MISSING || describe(b, &second) == MU_PATH_MISSING) {
        return false;
    }
    return first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh && first.nFileIndexLow == second.nFileIndexLow;
}

char *mu_platform_resolve(mu_arena *arena, const char *path) {
    HANDLE handle = open_handle(path);
    if (handle == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        return NULL;
    }
    wide_path wide;
    DWORD length = GetFinalPathNameByHandleW(handle, wide.text, LONGEST_PATH, VOLUME_NAME_DOS);
    CloseHandle(handle);
    if (length == 0 && !mu_platform_is_link(path)) { // as on a RAM disk, and for a long path under Wine
        wide_path given;
        widen(path, &given);
        length = GetFullPathNameW(given.text, LONGEST_PATH, wide.text, NULL);
    }
    char *resolved = length > 0 && length < LONGEST_PATH ? narrow(arena, wide.text) : NULL;
    if (!resolved) {
        return NULL;
    }
    for (char *slash = strchr(resolved, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    // The result starts with "//?/", or with "//?/UNC/" in place of a share's "//".
    if (strncmp(resolved, "//?/UNC/", 8) == 0) {
        resolved[6] = '/';
        return resolved + 6;
    }
    return strncmp(resolved, "//?/", 4) == 0 ? resolved + 4 : resolved;
}

bool mu_platform_list(mu_arena *arena, const char *folder, mu_string_list *names) {
    wide_path pattern;
    widen(folder, &pattern);
    if (!pattern.text[0]) {
        errno = ENOENT;
        return false;
    }
    wcscat(pattern.text, wcschr(L"/\\", pattern.text[wcslen(pattern.text) - 1]) ? L"*" : L"\\*");
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(pattern.text, &entry);
    if (listing == INVALID_HANDLE_VALUE) {
        return fail_with_last_error();
    }
    bool ok = true;
    do {
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0) {
            const char *name = narrow(arena, entry.cFileName);
            ok = name && MU_LIST_PUSH(arena, names, name);
        }
    } while (ok && FindNextFileW(listing, &entry));
    FindClose(listing);
    return ok;
}

uint32_t mu_platform_process_id(void) {
    return GetCurrentProcessId();
}

bool mu_platform_process_exists(uint32_t id) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    if (!process) {
        return GetLastError() != ERROR_INVALID_PARAMETER;
    }
    bool runs = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return runs;
}
