//! Work that goes on in the background while its earlier results are used.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, mem, thread};

/// No more work is taken on while that for this many bytes waits, so memory stays small.
const MOST_PENDING: u64 = 16 << 20;

/// Gives the results of tasks in the order in which they were added.
///
/// Until the work so far is [worth threads](super::WORTH_THREADS), it has room for one task, which
/// runs when its result is asked for. So short inputs, and the starts of long ones, cost no more.
pub struct Pipeline<T> {
    tasks: VecDeque<Pending<T>>,
    pending_bytes: u64,
    all_bytes: u64,
}

struct Pending<T> {
    task: Arc<Task<T>>,
    bytes: u64,
}

/// Whoever locks it first does the work, so waiting for a result never waits for a free thread.
struct Task<T>(Mutex<State<T>>);

enum State<T> {
    Waiting(Box<dyn FnOnce() -> T + Send>),
    Done(thread::Result<T>),
    Gone,
}

impl<T> Task<T> {
    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A thread of the pool must not wait for the lock: the work that holds it may need that thread.
    #[cfg(feature = "parallel")]
    fn run_unless_taken(&self) {
        if let Ok(mut state) = self.0.try_lock() {
            state.settle();
        }
    }
}

impl<T> State<T> {
    fn settle(&mut self) {
        *self = match mem::replace(self, Self::Gone) {
            Self::Waiting(work) => Self::Done(panic::catch_unwind(AssertUnwindSafe(work))),
            settled => settled,
        };
    }
}

impl<T: Send + 'static> Pipeline<T> {
    /// Whether another task would help to keep the threads busy.
    pub fn has_room(&self) -> bool {
        let depth = || 2 * super::threads_for(self.all_bytes);
        self.tasks.is_empty() || (self.pending_bytes < MOST_PENDING && self.tasks.len() <= depth())
    }

    /// Adds a task that works on about `bytes` of data.
    pub fn push(&mut self, bytes: u64, work: impl FnOnce() -> T + Send + 'static) {
        let task = Arc::new(Task(Mutex::new(State::Waiting(Box::new(work)))));
        #[cfg(feature = "parallel")]
        if super::threads_for(self.all_bytes) > 0 {
            let task = task.clone();
            rayon::spawn_fifo(move || task.run_unless_taken());
        }

        self.tasks.push_back(Pending { task, bytes });
        self.pending_bytes = self.pending_bytes.saturating_add(bytes);
        self.all_bytes = self.all_bytes.saturating_add(bytes);
    }

    /// The result of the oldest task.
    pub fn pop(&mut self) -> Option<T> {
        let pending = self.tasks.pop_front()?;
        self.pending_bytes = self.pending_bytes.saturating_sub(pending.bytes);

        let mut state = pending.task.lock();
        state.settle();
        let State::Done(outcome) = mem::replace(&mut *state, State::Gone) else { return None };
        Some(outcome.unwrap_or_else(|cause| panic::resume_unwind(cause)))
    }

    /// Like [`pop`](Self::pop), but only if there is no [room](Self::has_room).
    pub fn pop_if_full(&mut self) -> Option<T> {
        if self.has_room() { None } else { self.pop() }
    }
}

/// Cancels a task that has not begun, and waits for one that has.
impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        *self.task.lock() = State::Gone;
    }
}

impl<T> Default for Pipeline<T> {
    fn default() -> Self {
        Self { tasks: VecDeque::new(), pending_bytes: 0, all_bytes: 0 }
    }
}

impl<T> fmt::Debug for Pipeline<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipeline").field("tasks", &self.tasks.len()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Also says how many tasks were pending at most.
    fn squares(count: u64, bytes_each: u64) -> (Vec<u64>, usize) {
        let mut pipeline = Pipeline::default();
        let mut results = Vec::new();
        let mut most_pending = 0;
        for number in 0..count {
            pipeline.push(bytes_each, move || number * number);
            most_pending = most_pending.max(pipeline.tasks.len());
            results.extend(std::iter::from_fn(|| pipeline.pop_if_full()));
        }
        results.extend(std::iter::from_fn(|| pipeline.pop()));
        (results, most_pending)
    }

    #[test]
    fn little_work_and_large_pieces_go_one_by_one() {
        for bytes_each in [10, MOST_PENDING] {
            assert_eq!(squares(4, bytes_each), (vec![0, 1, 4, 9], 1));
        }
    }

    #[cfg(feature = "parallel")]
    #[test]
    fn results_keep_their_order_even_where_every_thread_waits_for_some() {
        for threads in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            for (results, most_pending) in pool.broadcast(|_| squares(200, 1 << 20)) {
                assert!(results.into_iter().eq((0..200).map(|number| number * number)));
                assert_eq!(most_pending, if threads == 1 { 1 } else { 7 });
            }
        }
    }

    #[cfg(feature = "parallel")]
    #[test]
    fn the_pool_does_not_wait_for_a_task_that_its_caller_has_taken() {
        let task = Task(Mutex::new(State::Waiting(Box::new(|| 6))));
        let taken = task.lock();
        task.run_unless_taken();
        assert!(matches!(*taken, State::Waiting(_)));

        drop(taken);
        task.run_unless_taken();
        assert!(matches!(*task.lock(), State::Done(Ok(6))));
    }
}
