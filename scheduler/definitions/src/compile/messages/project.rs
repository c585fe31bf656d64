//! What can be wrong with a project as a whole.

use rota_message::{Message, messages};

messages! {
    definition_script_line(line: usize, problem: &Message) {
        en: "line {line}: {problem}",
        zh: "第 {line} 行：{problem}",
    }
    project_too_large(excess: &Message) {
        en: "{excess}: divide it into several projects",
        zh: "{excess}：请拆分为多个项目",
    }
    project_too_many_tasks(limit: usize) {
        en: "the project has over {limit} tasks",
        zh: "项目的任务超过 {limit} 个",
    }
    project_too_many_declarations(limit: usize) {
        en: "the project has over {limit} tables, models, indicators and summaries",
        zh: "项目的表、模型、指标和汇总表合计超过 {limit} 个",
    }
    project_json_too_large(mib: usize) {
        en: "the project is over {mib} MiB as JSON",
        zh: "项目转为 JSON 后超过 {mib} MiB",
    }
    project_too_many_edges(limit: usize) {
        en: "the project has over {limit} edges",
        zh: "项目的依赖超过 {limit} 条",
    }
    project_expanded_too_large(mib: usize) {
        en: "the project is over {mib} MiB with its parameters filled in",
        zh: "替换参数后，项目超过 {mib} MiB",
    }
}
