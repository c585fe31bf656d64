//! How long a task's latest attempts took.

use chrono::TimeDelta;
use leptos::prelude::*;
use rota_protocol::AttemptOutcome;
use rota_service::{PastRun, TaskDetail};

use crate::catalog::Catalog;
use crate::ui::{Block, Card, Footer, Mark, Span, Svg, percent};
use crate::{format, paths};

/// With fewer runs, bars keep the width that this many would have.
const LEAST_PLACES: usize = 20;

pub fn card(t: &Catalog, task: &TaskDetail) -> AnyView {
    let (runs, words) = (&task.runs, &t.task);
    let (Some(first), Some(last)) = (runs.first(), runs.last()) else {
        return view! {
            <Card id="trend" title=words.trend>
                <Block class="padded soft">{words.no_runs}</Block>
            </Card>
        }
        .into_any();
    };
    let longest = runs.iter().map(|run| run.duration).fold(TimeDelta::milliseconds(1), Ord::max);
    let height = |time: TimeDelta| time.as_seconds_f64() / longest.as_seconds_f64();
    let width = 1.0 / runs.len().max(LEAST_PLACES) as f64;
    let bar = |(index, run): (usize, &PastRun)| {
        let (mark, height) = (Mark::Outcome(run.outcome), height(run.duration).max(0.02));
        let hint = [
            format::minute(&run.scheduled),
            mark.name(t).into(),
            (t.terms.elapsed)(run.duration),
            (words.version)(run.version),
        ];
        let rect = view! {
            <rect
                class=mark.class()
                x=percent((index as f64 + 0.15) * width)
                width=percent(0.7 * width)
                y=percent(1.0 - height)
                height=percent(height)
                rx="2"
            />
        };
        let href = paths::instance(&task.row.name, &run.scheduled);
        view! { <a href=href tabindex="-1"><title>{hint.join(" · ")}</title>{rect.into_any()}</a> }
            .into_any()
    };
    let successes = runs.iter().filter(|run| run.outcome == AttemptOutcome::Success);
    let mut times: Vec<TimeDelta> = successes.map(|run| run.duration).collect();
    times.sort_unstable();
    let median = times.get(times.len() / 2).copied();
    let line = median.map(|median| {
        let y = percent(1.0 - height(median));
        view! { <line class="usual" x1="0" x2="100%" y1=y.clone() y2=y.clone()/> }
    });
    let legend = view! {
        <Span class="key ran success">{Mark::Outcome(AttemptOutcome::Success).name(t)}</Span>
        <Span class="key ran failed">{t.timeline.failed}</Span>
        {median.map(|median| {
            view! { <Span class="key usual">{(words.median)(&(t.terms.elapsed)(median))}</Span> }
        })}
        <Span class="far">
            {format::dates(first.scheduled.date_naive(), last.scheduled.date_naive())}
        </Span>
    };
    view! {
        <Card id="trend" title=words.trend note=(words.latest_attempts)(runs.len())>
            <Block class="chart trend">
                <Block class="scale">
                    <Span>{(t.terms.elapsed)(longest)}</Span>
                    <Span>{0}</Span>
                </Block>
                <Svg class="plot">{runs.iter().enumerate().map(bar).collect_view()}{line}</Svg>
            </Block>
            <Footer>{legend}</Footer>
        </Card>
    }
    .into_any()
}
