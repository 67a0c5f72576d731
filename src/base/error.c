#include "base/error.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

void mu_error_set(muster_error *error, muster_status status, const char *format, ...) {
    if (!error) {
        return;
    }
    char message[sizeof error->message] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    mu_make_printable(message);
    error->status = status;
    memcpy(error->message, message, sizeof message);
}
