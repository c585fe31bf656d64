//! Every route of the API and the console, as every kind of caller.

mod route;
mod table;
mod world;

use std::collections::BTreeSet;

use self::route::{ProducerRecord, Route};
use self::world::{SECRET, World};
use crate::support::{Reply, Visitor};

/// The API's router and its document are built from the same list, as the console's are.
fn routers_routes() -> BTreeSet<String> {
    let document = serde_json::to_value(rota_api::document()).unwrap();
    let api = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        let methods = methods.as_object().unwrap().keys();
        methods.map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    let console = rota_console::routes().into_iter();
    api.chain(console.map(|(method, path)| format!("{method} {path}"))).collect()
}

#[test]
fn every_route_lets_in_exactly_those_whom_it_should() {
    let (routes, served) = (table::routes(), routers_routes());
    let listed: BTreeSet<String> = routes.iter().map(Route::name).collect();
    let unmatched: Vec<_> = served.symmetric_difference(&listed).collect();
    assert!(unmatched.is_empty(), "walk/table.rs and the routers differ on {unmatched:#?}");

    let world = World::new();
    // Removals come last, since other routes use what they remove.
    let (removals, others): (Vec<_>, Vec<_>) =
        routes.iter().partition(|route| route.method == "DELETE");
    for route in others.into_iter().chain(removals) {
        let (refused, allowed): (Vec<_>, Vec<_>) = world
            .callers
            .iter()
            .map(|(standing, token)| {
                (*standing, token.as_deref(), world.visitor(route, token.as_deref()))
            })
            .partition(|(standing, ..)| standing.refusal(route.who).is_some());

        world.prepare(route);
        let before = world.last_audit_entry();
        for (standing, token, visitor) in refused {
            check_refused(&world, route, standing, token, &visitor);
        }
        assert_eq!(world.last_audit_entry(), before, "a refused {} did something", route.name());

        for (standing, token, visitor) in allowed {
            world.prepare(route);
            let reply = world.fill(route).send(route, &visitor, token);
            let context = format!("{} as {standing:?}: {reply:?}", route.name());
            let is_turned_away = sends_to_sign_in(&reply) && route.path != "/sign-out";
            assert!(reply.status < 400 && !is_turned_away, "{context}");
            if route.who != route::Who::Anyone {
                assert!(
                    standing.on_project().is_some() || !reply.text.contains("sales"),
                    "{context}"
                );
                assert!(
                    standing.within_tenant().is_some() || !reply.text.contains("shop"),
                    "{context}"
                );
            }
            assert!(standing.on_project().is_some() || !reply.text.contains(SECRET), "{context}");
        }
    }
}

fn sends_to_sign_in(reply: &Reply) -> bool {
    reply.status == 303 && reply.header("location").starts_with("/sign-in")
}

fn check_refused(
    world: &World,
    route: &Route,
    standing: ProducerRecord,
    token: Option<&str>,
    visitor: &Visitor,
) {
    let request = world.fill(route);
    let reply = request.send(route, visitor, token);
    let context = format!("{} as {standing:?}: {reply:?}", route.name());
    match standing.refusal(route.who).unwrap() {
        401 if route.is_console => assert!(sends_to_sign_in(&reply), "{context}"),
        status => assert_eq!(reply.status, status, "{context}"),
    }
    assert!(!reply.text.contains(SECRET), "{context}");
    if reply.status == 404 {
        // What is hidden must read exactly like what does not exist.
        let hidden = if standing.within_tenant().is_some() { "sales" } else { "shop" };
        let absent = request.renamed(hidden, "absent").send(route, visitor, token);
        assert_eq!(absent.text.replace("absent", hidden), reply.text, "{context}");
    }
}

/// Otherwise `?dry_run=true` on a route without dry runs would do the real thing.
#[test]
fn every_api_route_refuses_a_query_parameter_that_it_does_not_know() {
    let world = World::new();
    let is_checked =
        |route: &Route| route.path.starts_with("/api/") && !route.path.ends_with(".json");
    for route in table::routes().into_iter().filter(is_checked) {
        let mut request = world.fill(&route);
        request.path += if request.path.contains('?') { "&dryrun=true" } else { "?dryrun=true" };
        let reply = request.send(&route, &world.visitor(&route, None), Some(&world.daemon.token));
        assert!(
            reply.status == 400 && reply.text.contains("dryrun"),
            "{}: {reply:?}",
            route.name()
        );
    }
}
