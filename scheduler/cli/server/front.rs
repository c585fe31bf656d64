//! This module sends a request to this daemon's own routes while it leads, and otherwise to the
//! leader.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use rota_message::Message;
use rota_protocol::Error;
use rota_service::{METRICS_TYPE, Node, Position, Secret, Standby, standby_metrics};
use tokio::sync::watch;
use tower_service::Service as _;

use super::forward::{CLIENT_HEADER, Forwarder, refuse};
use super::messages;

#[derive(Clone)]
enum Target {
    Own(Router),
    Leader(Standby),
    Nowhere(Message),
}

struct Front {
    node: Node,
    forwarder: Forwarder,
    target: watch::Receiver<Target>,
}

pub fn router(node: Node, forwarder: Forwarder, tls: bool, link_token: Option<Secret>) -> Router {
    let mut position = node.position();
    let aim = move |position: &mut watch::Receiver<Position>| match position
        .borrow_and_update()
        .clone()
    {
        Position::Leader(service) => {
            let options = rota_console::Options { tls, link_token: link_token.clone() };
            let console = rota_console::router(service.clone(), options);
            Target::Own(rota_api::router(service).merge(console))
        }
        Position::Standby(standby) => Target::Leader(standby),
        Position::NoLeader(why) => Target::Nowhere(why),
    };
    let (sender, target) = watch::channel(aim(&mut position));
    tokio::spawn(async move {
        while position.changed().await.is_ok() {
            sender.send_replace(aim(&mut position));
        }
    });
    Router::new().fallback(handle).with_state(Arc::new(Front { node, forwarder, target }))
}

async fn handle(
    State(front): State<Arc<Front>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
) -> Response {
    let unavailable = |why| refuse(StatusCode::SERVICE_UNAVAILABLE, why);
    let metrics =
        |is_ready| ([(CONTENT_TYPE, METRICS_TYPE)], standby_metrics(is_ready)).into_response();
    let (target, word) =
        (front.target.borrow().clone(), request.headers_mut().remove(CLIENT_HEADER));
    match (target, request.uri().path()) {
        (Target::Own(mut routes), _) => {
            if let Some(client) =
                word.and_then(|word| front.node.vouched_client(word.to_str().ok()?))
            {
                request.extensions_mut().insert(ConnectInfo(SocketAddr::new(client, 0)));
            }
            routes.call(request).await.into_response()
        }
        (_, "/healthz") => "ok\n".into_response(),
        (Target::Leader(standby), "/metrics") => metrics(!standby.pause.is_on()),
        (Target::Leader(standby), "/readyz") if standby.pause.is_on() => {
            unavailable(standby.pause.message())
        }
        (Target::Leader(_), "/readyz") => "standby\n".into_response(),
        (Target::Leader(_), _) if word.is_some() => unavailable(messages::forwarded_twice()),
        (Target::Leader(standby), _) => {
            let (mut target, term) = (front.target.clone(), standby.term);
            let deposed = async move {
                let is_other =
                    |new: &Target| !matches!(new, Target::Leader(new) if new.term == term);
                drop(target.wait_for(is_other).await);
            };
            let word = front.node.vouch_for(peer.ip());
            front.forwarder.send(&standby.leader_url, request, word, deposed).await
        }
        (Target::Nowhere(_), "/metrics") => metrics(false),
        (Target::Nowhere(why), _) => unavailable(Error::not_ready(&why).message()),
    }
}
