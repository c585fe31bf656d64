//! When a business date's instances waited, queued and ran.

use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Response};
use chrono::{TimeDelta, Utc};
use leptos::prelude::*;
use rota_core::Time;
use rota_service::{Timeline, TimelineRow};

use super::scope::Scope;
use crate::app::App;
use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::{
    Axis, Bar, Block, Card, EmptyState, Heading, Icon, LinkButton, Mark, Page, Pager, Section,
    Small, Span, Svg, VerticalLine,
};
use crate::visit::Visit;
use crate::{format, paths};

const ROWS: usize = 100;
/// A lane shows only this many of the latest attempts, since a `ready` task can have hundreds.
const BARS: usize = 20;
/// A bar takes at least this share of the axis, so that a short run can still be seen.
const THINNEST: f64 = 0.004;

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let (scope, date) = match Scope::read(&app, &visit, Section::Timeline, query).await? {
        Ok(found) => found,
        Err(instead) => return Ok(instead),
    };
    let (t, words, rows) = (visit.t, &visit.t.timeline, (scope.page * ROWS, ROWS));
    let found = &app.service.timeline(visit.caller(), scope.pattern(), date, rows).await?;
    let path = (found.path.len() > 1 && scope.page == 0).then(|| {
        view! {
            <Card id="path" title=words.path note=words.path_hint>
                {lanes(t, found, &found.path)}
            </Card>
        }
    });
    let instances = scope.filter(Some(date)).href();
    let all = match found.rows.is_empty() {
        true => view! {
            <EmptyState title=words.none hint=words.none_hint>
                <LinkButton text=t.nav.instances href=instances/>
            </EmptyState>
        }
        .into_any(),
        false => lanes(t, found, &found.rows),
    };
    let keys = [
        ("key waited", words.waited),
        ("key queued", words.queued),
        ("key ran success", words.ran),
        ("key ran failed", words.failed),
        ("key critical", words.path),
    ];
    let legend = view! {
        <Block class="legend far">
            {keys.map(|(class, text)| view! { <Span class=class>{text}</Span> })}
        </Block>
    }
    .into_any();
    let pager = view! {
        <Pager t=t page=scope.page size=ROWS total=found.total href={|page| scope.on_page(page)}/>
    };
    let controls = scope.controls(t, date, 1);
    let content = view! {
        <Heading title=t.nav.timeline note=(t.terms.day)(date)>{controls}</Heading>
        {path}
        <Card id="timeline" title=words.by_start beside=legend>{all}{pager}</Card>
    };
    let page = Page::new(t.nav.timeline, content);
    Ok(page.within(Section::Timeline).live().show(&visit).into_response())
}

fn end(row: &TimelineRow) -> Time {
    row.bars.last().and_then(|bar| bar.finished).unwrap_or_else(Utc::now)
}

fn lanes(t: &Catalog, timeline: &Timeline, rows: &[TimelineRow]) -> AnyView {
    let first = rows.iter().map(|row| row.queued).min().unwrap_or_default();
    let last = rows.iter().map(end).max().unwrap_or_default().max(first + TimeDelta::seconds(1));
    let margin = (last - first) / 50;
    let axis = Axis { start: first - margin, end: last + margin, zone: timeline.zone };
    let head = view! {
        <thead>
            <tr>
                <th>{timeline.zone.name()}</th>
                <th class="lane">{axis.labels()}</th>
                <th class="number">{t.timeline.queued}</th>
                <th class="number">{t.timeline.ran}</th>
            </tr>
        </thead>
    };
    let ticks = axis.ticks();
    let rows = rows.iter().map(|row| lane(t, &axis, &ticks, row)).collect_view();
    view! { <table class="lanes">{head.into_any()}<tbody>{rows}</tbody></table> }.into_any()
}

fn lane(t: &Catalog, axis: &Axis, ticks: &[(f64, String)], row: &TimelineRow) -> AnyView {
    let (words, instance, now) = (&t.timeline, &row.instance, Utc::now());
    let started = row.bars.first().map_or(now, |bar| bar.started);
    let part = |class, name: &str, from: Time, to: Time, least: f64| {
        let clock = from.with_timezone(&axis.zone).format("%Y-%m-%d %H:%M:%S %:z");
        let hint = format!("{name} · {clock} · {}", (t.terms.elapsed)(to - from));
        view! {
            <Bar
                class=class
                from=axis.share(from)
                to=axis.share(to).max(axis.share(from) + least)
                hint=hint
            />
        }
        .into_any()
    };
    let mut parts: Vec<_> = ticks
        .iter()
        .map(|tick| view! { <VerticalLine class="rule" at=tick.0/> }.into_any())
        .collect();
    parts.push(part("waited", words.waited, row.waited, row.queued, 0.0));
    parts.push(part("queued", words.queued, row.queued, started, 0.0));
    parts.extend(row.bars[row.bars.len().saturating_sub(BARS)..].iter().map(|bar| {
        let mark = bar.outcome.map_or(Mark::State(rota_core::State::Running), Mark::Outcome);
        part(mark.class(), mark.name(t), bar.started, bar.finished.unwrap_or(now), THINNEST)
    }));
    let ran: TimeDelta = row.bars.iter().map(|bar| bar.finished.unwrap_or(now) - bar.started).sum();
    let (mark, href) = (Mark::of(instance), paths::instance(&instance.task, &instance.scheduled));
    let (project, short) = format::split_name(&instance.task);
    let about = format!("{} · {project}", instance.scheduled.format("%H:%M%:z"));
    let hint =
        format!("{} · {} · {}", instance.task, format::minute(&instance.scheduled), mark.name(t));
    let name = view! {
        <td class=mark.class() title=hint>
            <a href=href.clone() data-row="">
                <Icon path=mark.path()/>
                <Span>{short.to_owned()}</Span>
                <Small>{about}</Small>
            </a>
        </td>
    };
    let number = |time: Option<TimeDelta>| {
        view! { <td class="number">{time.map(t.terms.elapsed)}</td> }.into_any()
    };
    view! {
        <tr data-id=href.clone() class=row.is_critical.then_some("critical")>
            {name.into_any()}
            <td class="lane"><Svg class="bars">{parts}</Svg></td>
            {number(Some(started - row.queued))}
            {number(row.bars.first().map(|_| ran))}
        </tr>
    }
    .into_any()
}
