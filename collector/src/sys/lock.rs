//! A mutex that can be held across `fork`.
//!
//! Invariant: a `Guard` exists only while its thread holds the mutex.

use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};

/// Most holders leave within a microsecond, which is less than it costs to sleep.
const SPINS: u32 = 100;

pub struct Lock<T> {
    mutex: UnsafeCell<libc::pthread_mutex_t>,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only through a guard.
unsafe impl<T: Send> Sync for Lock<T> {}

pub struct Guard<T: 'static>(&'static Lock<T>);

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { mutex: UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER), value: UnsafeCell::new(value) }
    }

    pub fn lock(&'static self) -> Guard<T> {
        for _ in 0..SPINS {
            if unsafe { libc::pthread_mutex_trylock(self.mutex.get()) } == 0 {
                return Guard(self);
            }
            core::hint::spin_loop();
        }
        unsafe { libc::pthread_mutex_lock(self.mutex.get()) };
        Guard(self)
    }

    /// # Safety
    /// This thread, or the one that it was forked from, has forgotten a guard of this lock.
    pub unsafe fn recover_guard(&'static self) -> Guard<T> {
        Guard(self)
    }
}

impl<T> Drop for Guard<T> {
    fn drop(&mut self) {
        unsafe { libc::pthread_mutex_unlock(self.0.mutex.get()) };
    }
}

impl<T> Deref for Guard<T> {
    type Target = T;

    fn deref(&self) -> &T {
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<T> {
    fn deref_mut(&mut self) -> &mut T {
        unsafe { &mut *self.0.value.get() }
    }
}
