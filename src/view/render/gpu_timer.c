#include "view/render/gpu_timer.h"

void gpu_timer_begin(gpu_timer *timer) {
    if (!timer->queries[0]) {
        glGenQueries(GPU_TIMER_QUERIES, timer->queries);
    }
    timer->read += timer->begun - timer->read == GPU_TIMER_QUERIES; // its query is needed again
    glBeginQuery(GL_TIME_ELAPSED, timer->queries[timer->begun++ % GPU_TIMER_QUERIES]);
}

void gpu_timer_end(void) {
    glEndQuery(GL_TIME_ELAPSED);
}

static bool has_result(GLuint query) {
    GLint available;
    glGetQueryObjectiv(query, GL_QUERY_RESULT_AVAILABLE, &available);
    return available != 0;
}

float gpu_timer_milliseconds(gpu_timer *timer) {
    while (timer->read != timer->begun && has_result(timer->queries[timer->read % GPU_TIMER_QUERIES])) {
        GLuint64 nanoseconds;
        glGetQueryObjectui64v(timer->queries[timer->read++ % GPU_TIMER_QUERIES], GL_QUERY_RESULT,
                              &nanoseconds);
        timer->milliseconds = (float)nanoseconds / 1e6F;
    }
    return timer->milliseconds;
}
