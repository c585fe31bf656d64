//! What can be wrong with a task, its edges, its checks or its parameters.

use chrono::NaiveDate;
use rota_message::{Message, messages};

messages! {
    wanted_task_keys() {
        en: "a task's keys, as in `{{sql: ...}}` or `{{file: load.sql}}`",
        zh: "任务的配置，如 {{sql: ...}} 或 {{file: load.sql}}",
    }
    task_file_sent_to_server() {
        en: "the server reads no files: send the file's text as `sql`",
        zh: "服务端不读取文件：请把文件内容放在 sql 中发送",
    }
    task_without_source() {
        en: "a task with SQL needs a `source`: give it one, here or under `defaults`",
        zh: "含 SQL 的任务需要数据源：请在此处或 defaults 中设置 source",
    }
    task_without_schedule() {
        en: "this task has no `schedule`: give it one, here or under `defaults`; `schedule: \
             manual` runs it only when asked",
        zh: "此任务没有调度周期：请在此处或 defaults 中设置 schedule；schedule: manual 表示仅手动运行",
    }
    task_sql_is_file_name() {
        en: "this is a file's name, and not SQL: write it under `file`",
        zh: "这是文件名而不是 SQL：请写在 file 下",
    }
    wanted_sql() {
        en: "SQL, as one text with `;` between its statements",
        zh: "一段 SQL，语句之间用分号分隔",
    }
    task_script_empty(fault: &Message) {
        en: "{fault}, or leave `sql` and `file` out for a task that only waits",
        zh: "{fault}；如果任务只需等待，请去掉 sql 和 file",
    }
    task_too_many_checks(limit: usize) {
        en: "there are over {limit} checks: use fewer",
        zh: "数据检查超过 {limit} 条，请减少",
    }
    wanted_check_keys() {
        en: "a check's keys, as in `{{sql: ...}}`",
        zh: "校验规则的配置，如 {{sql: ...}}",
    }
    edge_list_too_long(limit: usize) {
        en: "a project has at most {limit} edges: use fewer",
        zh: "一个项目最多有 {limit} 条依赖，请减少",
    }
    edge_with_match_and_window() {
        en: "an edge has `match` or `window`: remove one",
        zh: "一条依赖只能设置 match 或 window，请去掉其中一个",
    }
    edge_listed_twice(upstream: &str) {
        en: "the edge to `{upstream}` is listed twice: remove one",
        zh: "对 {upstream} 的依赖重复了，请去掉一条",
    }
    external_task_key_unused() {
        en: "another system runs an external task, so this has no effect: remove it",
        zh: "外部任务由其他系统运行，此项不起作用，请删除",
    }
    ready_task_with_sql() {
        en: "a `ready` task only waits: move this SQL to a task that depends on it",
        zh: "数据就绪检查任务只负责等待：请把这段 SQL 移到依赖它的任务中",
    }
    ready_query_writes() {
        en: "a `ready` task's SQL is repeated until it returns a row: make it a query that \
             writes nothing",
        zh: "数据就绪检查的 SQL 会反复执行，直到返回数据：请改为不写入任何内容的查询",
    }
    param_unknown_with_suggestion(fault: &Message, name: &str, meant: &str) {
        en: "{fault}; did you mean `{meant}`?",
        zh: "没有参数 {name}，是否想填 {meant}？",
    }
    param_list_too_long(limit: usize) {
        en: "there are over {limit} parameters: use fewer",
        zh: "参数超过 {limit} 个，请减少",
    }
    param_name_invalid(limit: usize) {
        en: "this cannot name a parameter: use up to {limit} letters, digits, `_`, `-` and `.`",
        zh: "这不能用作参数名：请使用不超过 {limit} 个字母、数字、_、- 和 .",
    }
    param_without_value() {
        en: "this parameter has no value: give it one, or \"\" for empty text",
        zh: "此参数没有值：请填写，空文本请写 \"\"",
    }
    task_ends_before_start(end: NaiveDate, start: NaiveDate) {
        en: "`end` ({end}) is before `start` ({start}): correct one",
        zh: "截止业务日期（{end}）早于起始业务日期（{start}），请修改其中一个",
    }
    task_source_of_other_tenant() {
        en: "a project uses its own tenant's sources: name one without `/`",
        zh: "项目只能使用本租户的数据源：请填写不含 / 的名称",
    }
    task_too_many_tables(limit: usize) {
        en: "there are over {limit} tables: use fewer",
        zh: "表的数量超过 {limit} 个，请减少",
    }
}
