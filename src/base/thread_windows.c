#include "base/thread.h"

#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

static unsigned __stdcall enter(void *argument) {
    mu_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

bool mu_thread_start(mu_thread *thread, void (*run)(void *context), void *context) {
    thread->run = run;
    thread->context = context;
    thread->handle = (void *)_beginthreadex(NULL, 0, enter, thread, 0, NULL);
    return thread->handle != NULL;
}

void mu_thread_join(mu_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

uint32_t mu_interrupts_hold(void) {
    return 0;
}

void mu_interrupts_release(uint32_t held) {
    (void)held;
}

uint32_t mu_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

bool mu_monitor_init(mu_monitor *monitor) {
    InitializeSRWLock((PSRWLOCK)&monitor->lock);
    InitializeConditionVariable((PCONDITION_VARIABLE)&monitor->condition);
    return true;
}

void mu_monitor_destroy(mu_monitor *monitor) {
    (void)monitor; // neither object holds a resource
}

void mu_monitor_lock(mu_monitor *monitor) {
    AcquireSRWLockExclusive((PSRWLOCK)&monitor->lock);
}

void mu_monitor_unlock(mu_monitor *monitor) {
    ReleaseSRWLockExclusive((PSRWLOCK)&monitor->lock);
}

void mu_monitor_wait(mu_monitor *monitor) {
    SleepConditionVariableSRW((PCONDITION_VARIABLE)&monitor->condition, (PSRWLOCK)&monitor->lock, INFINITE,
                              0);
}

void mu_monitor_wake_all(mu_monitor *monitor) {
    WakeAllConditionVariable((PCONDITION_VARIABLE)&monitor->condition);
}

double mu_platform_seconds(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}
