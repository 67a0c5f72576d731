// Threads, locks and atomics over POSIX, Windows and WebAssembly.
#ifndef MU_BASE_THREAD_H
#define MU_BASE_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __wasi__
#define MU_HAS_THREADS false
#else
#define MU_HAS_THREADS true
#endif

#if defined(_WIN32) || defined(__wasi__)
typedef void *mu_thread_handle;
typedef struct mu_monitor {
    void *lock;      // SRWLOCK
    void *condition; // CONDITION_VARIABLE
} mu_monitor;
#else
#include <pthread.h>
typedef pthread_t mu_thread_handle;
typedef struct mu_monitor {
    pthread_mutex_t lock;
    pthread_cond_t condition;
} mu_monitor;
#endif

// Must stay at one address until it is joined.
typedef struct mu_thread {
    mu_thread_handle handle;
    void (*run)(void *context);
    void *context;
} mu_thread;

bool mu_thread_start(mu_thread *thread, void (*run)(void *context), void *context);
void mu_thread_join(mu_thread *thread);
uint32_t mu_processor_count(void);

// A clock that never goes back, from any start.
double mu_platform_seconds(void);

// Makes Ctrl-C and other requests to stop wait, for this thread, until the result is handed to
// mu_interrupts_release(). Muster's own threads never take them. Windows cannot hold them back.
uint32_t mu_interrupts_hold(void);
void mu_interrupts_release(uint32_t held);

// A monitor is a lock with one condition.
bool mu_monitor_init(mu_monitor *monitor);
void mu_monitor_destroy(mu_monitor *monitor);
void mu_monitor_lock(mu_monitor *monitor);
void mu_monitor_unlock(mu_monitor *monitor);
void mu_monitor_wait(mu_monitor *monitor); // with the lock held; may wake for no reason
void mu_monitor_wake_all(mu_monitor *monitor);

// Sequentially consistent. MSVC has no <stdatomic.h>.
typedef struct mu_atomic {
    volatile uint32_t value;
} mu_atomic;

#ifdef _MSC_VER
#include <intrin.h>

// Returns the value before.
static inline uint32_t mu_atomic_add(mu_atomic *atomic, uint32_t amount) {
    return (uint32_t)_InterlockedExchangeAdd((volatile long *)&atomic->value, (long)amount);
}

static inline uint32_t mu_atomic_load(mu_atomic *atomic) {
    return mu_atomic_add(atomic, 0);
}

static inline void mu_atomic_store(mu_atomic *atomic, uint32_t value) {
    _InterlockedExchange((volatile long *)&atomic->value, (long)value);
}
#else
// Returns the value before.
static inline uint32_t mu_atomic_add(mu_atomic *atomic, uint32_t amount) {
    return __atomic_fetch_add(&atomic->value, amount, __ATOMIC_SEQ_CST);
}

static inline uint32_t mu_atomic_load(mu_atomic *atomic) {
    return __atomic_load_n(&atomic->value, __ATOMIC_SEQ_CST);
}

static inline void mu_atomic_store(mu_atomic *atomic, uint32_t value) {
    __atomic_store_n(&atomic->value, value, __ATOMIC_SEQ_CST);
}
#endif

#endif
