use super::*;
use crate::{AccessChange, Error};

on_both!(a_new_term_fences_the_old_one, a_database_that_has_gone_back_is_fenced_and_marked);

fn freeze() -> Batch {
    Batch { instances: vec![moves(1, None, "frozen")], ..Batch::default() }
}

async fn a_new_term_fences_the_old_one(scratch: &Scratch) {
    let store = scratch.open().await;
    let old = store.clone().fenced(store.lead(&candidate("a")).await.unwrap().unwrap());
    let heir = Candidate { predecessor: "a".into(), ..candidate("b") };
    let new = store.clone().fenced(store.lead(&heir).await.unwrap().unwrap());
    assert!(matches!(old.commit(freeze()).await, Err(Error::Fenced)));
    let remove = old.change_access(AccessChange::RemoveUser("x".into()), Vec::new()).await;
    assert!(matches!(remove, Err(Error::Fenced)));
    new.commit(freeze()).await.unwrap();
    assert!(!store.installation().await.unwrap().unwrap().restored);
}

async fn a_database_that_has_gone_back_is_fenced_and_marked(scratch: &Scratch) {
    let store = scratch.open().await;
    let fence = store.lead(&candidate("a")).await.unwrap().unwrap();
    let leader = store.clone().fenced(fence.clone());
    leader.commit(freeze()).await.unwrap();
    store.readers.execute_unprepared("UPDATE installation SET writes = writes - 1").await.unwrap();
    assert!(matches!(leader.snapshot().await, Err(Error::Fenced)));
    store
        .lead(&Candidate { seen_writes: fence.writes(), ..candidate("a") })
        .await
        .unwrap()
        .unwrap();
    assert!(store.installation().await.unwrap().unwrap().restored);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/engines.sh start postgres, and POSTGRES_URL"]
async fn a_lease_holds_until_it_runs_out_and_then_no_lock_of_its_holder_matters() {
    let scratch = Scratch::postgres().await;
    let (a, b) = (scratch.open().await, Store::at(&scratch.location));
    let fence = a.lead(&candidate("a")).await.unwrap().unwrap();
    assert!(b.lead(&candidate("b")).await.unwrap().is_none());
    assert_eq!(b.leadership().await.unwrap().leader_url.as_deref(), Some("http://a"));

    let frozen = Store::at(&scratch.location).fenced(fence.clone()).writer.begin().await.unwrap();
    assert!(a.renew(&fence).await.unwrap(), "a commit in progress does not hold up a renewal");
    // This acts as if the database's clock had stepped back by an hour.
    b.readers
        .execute_unprepared("UPDATE lease SET renewed_at = renewed_at + 3600000")
        .await
        .unwrap();
    frozen.execute_unprepared("UPDATE lease SET url = url").await.unwrap();
    // The first try waits a second for the locks, and the second ends their session.
    if b.lead(&candidate("b")).await.is_err() {
        b.lead(&candidate("b")).await.unwrap().unwrap();
    }
    assert!(frozen.commit().await.is_err());
    assert!(!a.renew(&fence).await.unwrap());

    a.resign("a").await.unwrap();
    assert!(a.lead(&candidate("a")).await.unwrap().is_none());
    b.resign("b").await.unwrap();
    assert_eq!(a.lead(&candidate("a")).await.unwrap().unwrap().term, 3);
    scratch.remove().await;
}
