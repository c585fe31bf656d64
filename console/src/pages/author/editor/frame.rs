//! What surrounds each step: the heading, the list of steps and the buttons.

use axum::response::Html;
use leptos::prelude::*;
use rota_core::State;
use rota_service::Origin;

use super::Editor;
use crate::pages::author::form::act;
use crate::pages::author::{Shape, crumbs, display_name, editor_path, publish_path};
use crate::pages::task::diff_lines;
use crate::ui::{self, Mark, Page, Section, form};

impl Editor<'_> {
    pub(super) fn frame(&self, main: AnyView, aside: AnyView) -> Html<String> {
        let (t, words) = (self.visit.t, &self.visit.t.author);
        let hidden = (
            // Enter presses a form's first button.
            view! { <button class="unseen" name="go" value="stay" tabindex="-1" aria-hidden="true"></button> }.into_any(),
            ui::csrf_field(&self.visit.session),
            form::hidden("shown", self.edited.document().to_string()),
            self.edited.published.as_ref().map(|published| form::hidden("version", published.version.to_string())),
        );
        let columns = ui::block("columns", (ui::block("", main), ui::block("", aside)));
        let body = (hidden, self.step_list(), columns, self.buttons());
        let form = view! {
            <form id="editor" method="post" action=self.href(self.step().id) data-saved=words.saved data-unsaved=words.unsaved>
                {body.into_any()}
            </form>
        };
        let name = display_name(t, self.address.kind, &self.address.name);
        let body = ui::block(
            "wizard",
            (self.heading(&name), self.overtaken(), self.kept_in_files(), form.into_any()),
        );
        Page::new(name, body).within(Section::Projects).show(self.visit)
    }

    fn heading(&self, name: &str) -> AnyView {
        let (t, words, path) = (self.visit.t, &self.visit.t.author, editor_path(self.address));
        let (published, draft) = (self.edited.published.as_ref(), self.edited.draft.as_ref());
        let tags = (
            (self.shape != Shape::Settings).then(|| ui::tag((words.shape)(self.shape))),
            draft.map(|_| ui::tag(words.draft)),
            published
                .map(|published| ui::soft(format!("{} · {}", (t.task.version)(published.version), published.author))),
        );
        let buttons = (
            (published.filter(|_| self.shape != Shape::Settings))
                .map(|_| ui::button(words.unpublish, format!("{path}/unpublish"), false)),
            draft.map(|_| {
                form::confirm(
                    self.visit,
                    (words.discard, words.discard_hint),
                    format!("{path}/discard"),
                    (),
                )
            }),
        );
        ui::heading(crumbs(t, &self.address.project), name, ui::span("", tags), buttons)
    }

    fn overtaken(&self) -> Option<AnyView> {
        let (t, diff) = (self.visit.t, self.edited.overtaken_by()?);
        let update = form::submit(t.author.update_draft, "primary");
        let update =
            form::post(self.visit, "padded row", editor_path(self.address) + "/update", update);
        let notice = ui::notice(Mark::State(State::Blocked), &t.author.overtaken, None);
        Some(
            (
                notice,
                ui::card("overtaken", t.author.their_change, (), (diff_lines(t, &diff), update)),
            )
                .into_any(),
        )
    }

    fn kept_in_files(&self) -> Option<AnyView> {
        let published = self.edited.published.as_ref().filter(|published| published.origin == Origin::Files)?;
        Some(ui::block("notice stale", (self.visit.t.author.from_files)(&published.author)))
    }

    fn step_list(&self) -> AnyView {
        let words = &self.visit.t.author;
        let item = |number: usize, name: &'static str, href: String| {
            let is_wrong =
                self.has_problems_on(number) && (number < self.position || self.is_checked());
            let body = (
                ui::span("count", if is_wrong { "!".into() } else { (number + 1).to_string() }),
                name,
            );
            let button = act(body, if is_wrong { "quiet failed" } else { "quiet" }, "go", href);
            view! { <li aria-current=(number == self.position).then_some("step")>{button}</li> }
                .into_any()
        };
        let steps = self
            .steps
            .iter()
            .enumerate()
            .map(|(number, step)| item(number, (words.step)(step.id), self.href(step.id)));
        let publish = self
            .query
            .sent("back")
            .is_none()
            .then(|| item(self.steps.len(), words.publish, publish_path(self.address)));
        view! { <ol class="steps">{steps.collect_view()}{publish}</ol> }.into_any()
    }

    fn buttons(&self) -> AnyView {
        let words = &self.visit.t.author;
        let onward = match (self.position + 1 < self.steps.len(), self.query.sent("back")) {
            (true, _) => words.next,
            (false, Some(_)) => words.finish,
            (false, None) => words.review,
        };
        let previous = self
            .position
            .checked_sub(1)
            .map(|previous| act(words.previous, "", "go", self.href(self.steps[previous].id)));
        let status = view! { <span id="saving" class="soft" role="status"></span> }.into_any();
        ui::block(
            "confirm row",
            (
                previous,
                act(onward, "primary", "go", "onward"),
                act(words.save, "", "go", "stay"),
                status,
            ),
        )
    }
}
