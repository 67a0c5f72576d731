// WebAssembly has one thread, so nothing starts and a lock has nobody to keep out.
#include "base/thread.h"

#include <time.h>

bool mu_thread_start(mu_thread *thread, void (*run)(void *context), void *context) {
    (void)thread;
    (void)run;
    (void)context;
    return false;
}

void mu_thread_join(mu_thread *thread) {
    (void)thread;
}

uint32_t mu_processor_count(void) {
    return 1;
}

double mu_platform_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

uint32_t mu_interrupts_hold(void) {
    return 0;
}

void mu_interrupts_release(uint32_t held) {
    (void)held;
}

bool mu_monitor_init(mu_monitor *monitor) {
    (void)monitor;
    return true;
}

void mu_monitor_destroy(mu_monitor *monitor) {
    (void)monitor;
}

void mu_monitor_lock(mu_monitor *monitor) {
    (void)monitor;
}

void mu_monitor_unlock(mu_monitor *monitor) {
    (void)monitor;
}

// Only a host's background system that holds a job back can lead here, and nothing could end the wait.
void mu_monitor_wait(mu_monitor *monitor) {
    (void)monitor;
    __builtin_trap();
}

void mu_monitor_wake_all(mu_monitor *monitor) {
    (void)monitor;
}
