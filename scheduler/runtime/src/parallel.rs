//! Spreads work on a long list over the machine's cores.

use std::num::NonZero;

/// Fewer items than this are not worth another thread.
const ITEMS_A_THREAD: usize = 64;

/// `work` gives one result for each item of its part, and they come back in order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> Vec<R> + Sync) -> Vec<R> {
    if items.len() <= ITEMS_A_THREAD {
        return work(items);
    }
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
    std::thread::scope(|scope| {
        let parts = items.chunks(items.len().div_ceil(threads).max(ITEMS_A_THREAD));
        let workers: Vec<_> = parts.map(|part| scope.spawn(|| work(part))).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined
            .flat_map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
