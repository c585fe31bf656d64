//! The day's successes over time, drawn over those of a usual day.

use std::fmt::Write;

use chrono::Utc;
use leptos::prelude::*;
use rota_service::Curves;

use super::Night;
use crate::catalog::Catalog;
use crate::pages::instances::state_chips;
use crate::paths;
use crate::ui;
use crate::ui::chart::{self, Axis};

/// An hour of room after the last thing that is drawn, and four hours in all at least.
const SPARE_STEPS: usize = 12;
const LEAST_STEPS: usize = 48;

/// The steps of the day that have begun.
fn steps_begun(progress: &Curves) -> usize {
    let steps = (Utc::now() - progress.start).num_seconds().div_euclid(progress.step.num_seconds());
    (steps + 1).clamp(0, progress.done.len() as i64) as usize
}

pub fn usual_by_now(progress: &Curves) -> Option<usize> {
    progress.usual.as_ref()?.get(steps_begun(progress).checked_sub(1)?).copied()
}

pub fn card(t: &Catalog, night: &Night) -> AnyView {
    let (progress, filter) = (&night.progress, night.scope.filter(Some(night.date)));
    let total: usize = progress.counts.states.values().sum();
    let body = match total {
        0 => ui::blank(t.overview.no_instances, t.list.no_match_hint, ()),
        _ => {
            let counts =
                (chart::shares(&progress.counts), state_chips(t, &filter, &progress.counts, false));
            let drawing = match progress.curves.as_deref() {
                None => super::pending(t),
                // A day that was adopted or backfilled later would show a flat line.
                Some(day) if day.usual.is_none() && day.done.iter().all(|&done| done == 0) => {
                    ui::footer(ui::span("", t.overview.no_usual_day))
                }
                Some(day) => curves(t, night, day, total),
            };
            (ui::block("padded", counts), drawing).into_any()
        }
    };
    let timeline = ui::link(t.nav.timeline, night.scope.at(paths::TIMELINE, night.date));
    ui::card("progress", t.overview.progress, ui::span("far", timeline), body)
}

fn curves(t: &Catalog, night: &Night, progress: &Curves, total: usize) -> AnyView {
    let (zone, words) = (night.progress.zone, &t.overview);
    let (begun, usual) = (steps_begun(progress), progress.usual.as_deref().unwrap_or_default());
    let last_rise =
        |curve: &[usize]| curve.iter().position(|count| Some(count) == curve.last()).unwrap_or(0);
    let is_open = night.forecast.as_ref().is_none_or(|forecast| forecast.remaining > 0);
    let busy = last_rise(&progress.done).max(last_rise(usual)).max(if is_open { begun } else { 0 });
    let steps = (busy + SPARE_STEPS).max(LEAST_STEPS).min(progress.done.len());
    let end = progress.start + progress.step * steps as i32;
    let axis = Axis { start: progress.start, end, zone };
    let top = total.max(usual.last().copied().unwrap_or(0));

    let line = |curve: &[usize]| {
        let points = (1..).zip(curve.iter().take(steps));
        points.fold(format!("M0 {top}"), |mut path, (step, count): (usize, _)| {
            write!(path, "L{step} {}", top.saturating_sub(*count)).ok();
            path
        })
    };
    let done = line(&progress.done[..begun]);
    let paths = [("area", format!("{done}V{top}z")), ("usual", line(usual)), ("done", done)];
    let paths = paths.map(|(class, path)| view! { <path class=class d=path/> }.into_any());
    let plot = view! { <svg viewBox=format!("0 0 {steps} {top}") preserveAspectRatio="none">{paths}</svg> };
    let now = (axis.start..axis.end)
        .contains(&Utc::now())
        .then(|| chart::upright("now", axis.share(Utc::now())));
    let scale = ui::block("scale", (ui::span("", top), ui::span("", 0)));
    let plot = chart::drawing("plot", (axis.rules(), plot.into_any(), now));
    let legend = (
        ui::span("key done", words.this_day),
        if usual.is_empty() {
            ui::span("", words.no_usual_day)
        } else {
            ui::span("key usual", words.usual_day)
        },
        ui::span("far", zone.name()),
    );
    (ui::block("chart", (scale, plot, axis.labels())), ui::footer(legend)).into_any()
}
