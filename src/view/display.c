#include "view/display.h"

#include "program/platform.h"
#include "view/support.h"

#include <epoxy/gl.h>
#ifdef VIEW_HAVE_EGL
#include <epoxy/egl.h>
#endif

#include <GLFW/glfw3.h>
#include <stb_image_write.h>

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 16

enum {
    SAMPLED_COLOUR,
    SAMPLED_DEPTH,
    RESOLVED_COLOUR,
    BUFFER_COUNT
};

struct display {
    GLFWwindow *window;
    void *egl;
    bool visible;
    input pending;
    char keys[32]; // typed, and handed out one per frame
    int width;     // of the buffers
    int height;
    GLuint sampled;
    GLuint resolved;
    GLuint buffers[BUFFER_COUNT];
};

static void on_pointer(GLFWwindow *window, double x, double y) {
    input *pending = &((display *)glfwGetWindowUserPointer(window))->pending;
    int width;
    glfwGetWindowSize(window, &width, NULL);
    float to_units = (float)pending->width / fmaxf((float)width, 1) / pending->scale;
    if (pending->held || pending->panning) {
        pending->dx += (float)x * to_units - pending->x;
        pending->dy += (float)y * to_units - pending->y;
    }
    pending->x = (float)x * to_units;
    pending->y = (float)y * to_units;
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    (void)modifiers;
    input *pending = &((display *)glfwGetWindowUserPointer(window))->pending;
    bool down = action == GLFW_PRESS;
    if (down) {
        pending->press_x = pending->x;
        pending->press_y = pending->y;
    }
    if (button == GLFW_MOUSE_BUTTON_LEFT) {
        pending->held = down;
        pending->clicked |= down;
    } else {
        pending->panning = down;
    }
}

static void on_wheel(GLFWwindow *window, double across, double along) {
    (void)across;
    ((display *)glfwGetWindowUserPointer(window))->pending.wheel += (float)along;
}

static void on_character(GLFWwindow *window, unsigned character) {
    display *screen = glfwGetWindowUserPointer(window);
    size_t waiting = strlen(screen->keys);
    character = character == ',' ? '<' : character == '.' ? '>' : character; // with Shift or without
    if (character < 128 && waiting + 1 < sizeof screen->keys) {
        screen->keys[waiting] = (char)tolower((int)character);
    }
}

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers) {
    (void)code;
    (void)modifiers;
    if (key == GLFW_KEY_ESCAPE && action == GLFW_PRESS) {
        glfwSetWindowShouldClose(window, GLFW_TRUE);
    }
}

// It shows at the first poll, so that it does not stand empty while a demo builds its assets.
static GLFWwindow *create_window(const char *title, int width, int height) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    GLFWwindow *window = glfwCreateWindow(width, height, title, NULL, NULL);
    if (!window) {
        give_up("the display does not offer OpenGL 3.3; update the graphics driver, or install Mesa");
    }
    glfwMakeContextCurrent(window);
    return window;
}

static display *create_display(int width, int height) {
    display *screen = allocate(1, sizeof *screen);
    screen->pending = (input){.width = width, .height = height, .scale = 1, .x = -1, .y = -1};
    return screen;
}

display *display_open_window(const char *title, int width, int height) {
    if (!glfwInit()) {
        give_up("there is no display to open a window on; --screenshot OUT.png works without one");
    }
    display *screen = create_display(width, height);
    screen->visible = true;
    screen->window = create_window(title, width, height);
    glfwSetWindowUserPointer(screen->window, screen);
    glfwSetCursorPosCallback(screen->window, on_pointer);
    glfwSetMouseButtonCallback(screen->window, on_button);
    glfwSetScrollCallback(screen->window, on_wheel);
    glfwSetCharCallback(screen->window, on_character);
    glfwSetKeyCallback(screen->window, on_key);
    glfwSwapInterval(1);
    return screen;
}

#ifdef VIEW_HAVE_EGL
static bool open_egl_display(display *screen, EGLenum platform, void *device) {
    static const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLDisplay egl = eglGetPlatformDisplayEXT(platform, device, NULL);
    if (!eglInitialize(egl, NULL, NULL)) {
        return false;
    }
    EGLContext context =
        eglBindAPI(EGL_OPENGL_API) ? eglCreateContext(egl, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted) : NULL;
    if (!context || !eglMakeCurrent(egl, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        eglTerminate(egl);
        return false;
    }
    screen->egl = egl;
    return true;
}

static bool is_software(EGLDeviceEXT device) {
    const char *extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

static bool open_egl_device(display *screen, bool software) {
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    eglQueryDevicesEXT(MAX_DEVICES, devices, &count);
    for (EGLint i = 0; i < count; i++) {
        if (is_software(devices[i]) == software &&
            open_egl_display(screen, EGL_PLATFORM_DEVICE_EXT, devices[i])) {
            return true;
        }
    }
    return false;
}

// A GPU comes first, unless Mesa's own variable asks for software.
static bool open_egl(display *screen) {
    if (!epoxy_has_egl()) {
        return false;
    }
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device") &&
        ((!getenv("LIBGL_ALWAYS_SOFTWARE") && open_egl_device(screen, false)) ||
         open_egl_device(screen, true))) {
        return true;
    }
    return epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless") &&
           open_egl_display(screen, EGL_PLATFORM_SURFACELESS_MESA, NULL);
}

static void close_egl(display *screen) {
    if (screen->egl) {
        eglMakeCurrent(screen->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglTerminate(screen->egl);
    }
}
#else
static bool open_egl(display *screen) {
    (void)screen;
    return false;
}

static void close_egl(display *screen) {
    (void)screen;
}
#endif

display *display_open_hidden(int width, int height) {
    display *screen = create_display(width, height);
    if (open_egl(screen)) {
        return screen;
    }
    if (!glfwInit()) {
        give_up("there is no display, and no EGL to draw without one; install Mesa's (libegl-mesa0)");
    }
    screen->window = create_window("", 64, 64);
    return screen;
}

void display_close(display *screen) {
    close_egl(screen);
    if (screen->window) {
        glfwTerminate();
    }
    free(screen);
}

bool display_poll(display *screen, input *user) {
    input *pending = &screen->pending;
    if (screen->visible) {
        if (!screen->sampled) {
            glfwShowWindow(screen->window);
        }
        glfwGetWindowContentScale(screen->window, &pending->scale, NULL);
        glfwPollEvents();
        glfwGetFramebufferSize(screen->window, &pending->width, &pending->height);
        // A minimised window has no size.
        while ((pending->width < 1 || pending->height < 1) && !glfwWindowShouldClose(screen->window)) {
            glfwWaitEvents();
            glfwGetFramebufferSize(screen->window, &pending->width, &pending->height);
        }
    }
    *user = *pending;
    user->key = screen->keys[0];
    memmove(screen->keys, screen->keys + 1, sizeof screen->keys - 1);
    pending->dx = pending->dy = pending->wheel = 0;
    pending->clicked = false;
    return !screen->visible || !glfwWindowShouldClose(screen->window);
}

static void attach(const display *screen, int buffer, GLenum attachment, GLenum format, int samples) {
    glBindRenderbuffer(GL_RENDERBUFFER, screen->buffers[buffer]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, screen->width, screen->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, screen->buffers[buffer]);
}

void display_begin_frame(display *screen) {
    const int samples = 4;
    if (!screen->sampled) {
        glGenFramebuffers(1, &screen->sampled);
        glGenFramebuffers(1, &screen->resolved);
        glGenRenderbuffers(BUFFER_COUNT, screen->buffers);
    }
    if (screen->width != screen->pending.width || screen->height != screen->pending.height) {
        screen->width = screen->pending.width;
        screen->height = screen->pending.height;
        glBindFramebuffer(GL_FRAMEBUFFER, screen->resolved);
        attach(screen, RESOLVED_COLOUR, GL_COLOR_ATTACHMENT0, GL_RGBA8, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, screen->sampled);
        attach(screen, SAMPLED_COLOUR, GL_COLOR_ATTACHMENT0, GL_RGBA8, samples);
        attach(screen, SAMPLED_DEPTH, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, samples);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, screen->sampled);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        give_up("the graphics driver cannot draw %d by %d pixels; give a smaller --size", screen->width,
                screen->height);
    }
}

static void copy_frame(const display *screen, GLuint from, GLuint to) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, screen->width, screen->height, 0, 0, screen->width, screen->height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void display_end_frame(display *screen) {
    // A multisampled buffer resolves only into its own format, which the window's may not be.
    copy_frame(screen, screen->sampled, screen->resolved);
    GLenum error = glGetError();
    if (error != GL_NO_ERROR) {
        give_up("OpenGL reported error 0x%X", error);
    }
    if (screen->visible) {
        copy_frame(screen, screen->resolved, 0);
        glfwSwapBuffers(screen->window);
    }
}

void display_wait(display *screen) {
    (void)screen;
    glFinish();
}

static void write_bytes(void *file, void *data, int size) {
    fwrite(data, 1, (size_t)size, file);
}

void display_save(display *screen, const char *path) {
    uint8_t *pixels = allocate((size_t)screen->width * screen->height, 3);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, screen->resolved);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, screen->width, screen->height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    stbi_flip_vertically_on_write(1);

    char *temporary = allocate(strlen(path) + sizeof ".part", 1);
    sprintf(temporary, "%s.part", path);
    FILE *file = platform_open(temporary, true);
    bool written = file &&
                   stbi_write_png_to_func(write_bytes, file, screen->width, screen->height, 3, pixels, 0) &&
                   !ferror(file);
    written = file && fclose(file) == 0 && written;
    if (!written || !platform_replace(temporary, path)) {
        int cause = errno;
        platform_remove(temporary);
        give_up("%s: cannot write it: %s", path, strerror(cause));
    }
    free(temporary);
    free(pixels);
}
