#include "base/thread.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

enum {
    INTERRUPT_COUNT = sizeof interrupts / sizeof *interrupts
};

// `chosen` has a bit for each of the interrupts.
static void mask_interrupts(int how, uint32_t chosen, sigset_t *before) {
    sigset_t set;
    sigemptyset(&set);
    for (uint32_t i = 0; i < INTERRUPT_COUNT; i++) {
        if (chosen >> i & 1) {
            sigaddset(&set, interrupts[i]);
        }
    }
    pthread_sigmask(how, &set, before);
}

// Those that the host had blocked already stay blocked after the release.
uint32_t mu_interrupts_hold(void) {
    sigset_t before;
    mask_interrupts(SIG_BLOCK, UINT32_MAX, &before);
    uint32_t held = 0;
    for (uint32_t i = 0; i < INTERRUPT_COUNT; i++) {
        held |= sigismember(&before, interrupts[i]) ? 0 : 1U << i;
    }
    return held;
}

void mu_interrupts_release(uint32_t held) {
    mask_interrupts(SIG_UNBLOCK, held, NULL);
}

static void *enter(void *argument) {
    mu_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

bool mu_thread_start(mu_thread *thread, void (*run)(void *context), void *context) {
    thread->run = run;
    thread->context = context;
    uint32_t held = mu_interrupts_hold(); // the new thread inherits this
    bool started = pthread_create(&thread->handle, NULL, enter, thread) == 0;
    mu_interrupts_release(held);
    return started;
}

void mu_thread_join(mu_thread *thread) {
    pthread_join(thread->handle, NULL);
}

uint32_t mu_processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

bool mu_monitor_init(mu_monitor *monitor) {
    if (pthread_mutex_init(&monitor->lock, NULL) != 0) {
        return false;
    }
    if (pthread_cond_init(&monitor->condition, NULL) != 0) {
        pthread_mutex_destroy(&monitor->lock);
        return false;
    }
    return true;
}

void mu_monitor_destroy(mu_monitor *monitor) {
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->lock);
}

void mu_monitor_lock(mu_monitor *monitor) {
    pthread_mutex_lock(&monitor->lock);
}

void mu_monitor_unlock(mu_monitor *monitor) {
    pthread_mutex_unlock(&monitor->lock);
}

void mu_monitor_wait(mu_monitor *monitor) {
    pthread_cond_wait(&monitor->condition, &monitor->lock);
}

void mu_monitor_wake_all(mu_monitor *monitor) {
    pthread_cond_broadcast(&monitor->condition);
}

double mu_platform_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
