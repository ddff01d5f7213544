//! Accounts on real threads.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::api::Error;
use crate::server::pool::{Account, JobKind, Pool};
use crate::solver::Budget;

fn run<T: Send + 'static, F: Fn(&Budget) -> Result<T, Error> + Send + Sync + 'static>(
    pool: &Arc<Pool>,
    job: F,
) -> impl Future<Output = Result<T, Error>> + use<T, F> {
    let account = Account::open(Arc::clone(pool), Arc::default());
    async move { account.run(JobKind::Unary, job).await }
}

#[tokio::test]
async fn a_panic_fails_its_job_alone_and_frees_the_thread() {
    let pool = Pool::for_tests(1);
    assert_eq!(run::<(), _>(&pool, |_| panic!("a bug")).await, Err(Error::Internal));
    assert_eq!(run(&pool, |_| Ok(7)).await, Ok(7));
}

#[tokio::test]
async fn paused_jobs_and_borrowed_threads_never_exceed_the_threads() {
    let (pool, busy) = (Pool::for_tests(3), Arc::new(AtomicUsize::new(0)));
    let job = |rounds| {
        let busy = Arc::clone(&busy);
        run(&pool, move |budget| {
            let mut most = 0;
            for _ in 0..rounds {
                budget.charge(1_000_000)?;
                let threads = budget.threads(8);
                most = most.max(busy.fetch_add(threads.count(), SeqCst) + threads.count());
                std::thread::yield_now();
                busy.fetch_sub(threads.count(), SeqCst);
            }
            Ok(most)
        })
    };
    assert_eq!(job(1).await, Ok(3), "a lone job borrows the rest");
    let jobs: JoinSet<_> = [2_000, 2_000, 500, 500, 50, 50, 5, 5].into_iter().map(job).collect();
    assert!(jobs.join_all().await.into_iter().all(|most| most.unwrap() <= 3));
    assert_eq!(pool.usage().busy_threads, 0);
}

#[tokio::test]
async fn a_younger_job_gives_up_its_memory_and_runs_again() {
    const HALF: u64 = 500 << 20;
    let pool = Pool::for_tests(2);
    let (holds, mut has_held) = mpsc::unbounded_channel();
    let older = Account::open(Arc::clone(&pool), Arc::default());
    let tries = AtomicUsize::new(0);
    let younger = tokio::spawn(run(&pool, move |budget| {
        let _memory = budget.lease(HALF)?;
        holds.send(()).unwrap();
        let earlier = tries.fetch_add(1, SeqCst);
        // Only an eviction ends the first try.
        while tries.load(SeqCst) == 1 {
            budget.charge(1)?;
        }
        Ok(earlier)
    }));
    has_held.recv().await;
    assert_eq!(older.run(JobKind::Unary, |budget| Ok(budget.hold(HALF)?)).await, Ok(()));
    assert_eq!(younger.await.unwrap(), Ok(1));
    assert_eq!(pool.usage().used_memory, 0);
}
