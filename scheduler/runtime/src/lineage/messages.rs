//! `check` and `plan` give these messages about a task's SQL.

use std::fmt::Display;

use rota_message::Message;

rota_message::messages! {
    too_many_derived_edges(most: impl Display) {
        en: "the tables that these tasks read have so many writers that over {most} edges would be \
             derived: set `derive_edges: false` on the tasks that share a table, and write their edges",
        zh: "这些任务所读的表写入任务过多，将推导出超过 {most} 条依赖。请为共用一张表的任务关闭“自动推导依赖”，并手动配置依赖",
    }
    derived_edge_left_out(table: impl Display, writer: &Message) {
        en: "it reads {table} but does not wait for {writer}, which writes it: that edge would close a \
             cycle, and is left out. Settle their order under `depends_on`",
        zh: "它读取 {table}，但不等待写入该表的 {writer}：这条依赖会形成环，因此未生效。请在 depends_on 中明确先后顺序",
    }
    edge_with_keys(keys: impl Display) {
        en: " with `{keys}`",
        zh: "并设置 {keys}",
    }
    writer_not_awaited(table: impl Display, writer: &Message, with_keys: &Message) {
        en: "it reads {table} but does not wait for {writer}, which writes it: set `derive_edges: true`, \
             or add that to `depends_on`{with_keys}",
        zh: "它读取 {table}，但不等待写入该表的 {writer}：请开启“自动推导依赖”，或将其加入依赖{with_keys}",
    }
    plain_edge() {
        en: "the plain edge",
        zh: "同周期依赖",
    }
    edge_too_narrow(table: impl Display, writer: &Message, needed: &Message) {
        en: "it reads dates of {table} that its edge to {writer} does not wait for: they need {needed}",
        zh: "它读取的 {table} 的部分日期不在对 {writer} 的依赖范围内，需要改为 {needed}",
    }
    emptied_downstream(table: impl Display) {
        en: "a downstream task empties {table}, which it fills, so it gets `cross_cycle: downstream_success`",
        zh: "它写入的 {table} 会被下游任务清空，因此自动设为 cross_cycle: downstream_success",
    }
    written_in_other_environment(table: impl Display) {
        en: "it reads {table}, which only another environment writes, and no edge is derived to one: to \
             wait, name the writer under `depends_on`",
        zh: "它读取的 {table} 只由其他环境写入，而跨环境不会推导依赖：如需等待，请将写入任务加入依赖",
    }
    statement_unparsed() {
        en: "cannot be parsed",
        zh: "无法解析",
    }
    statement_too_large(tokens: impl Display, depth: impl Display) {
        en: "has over {tokens} tokens or {depth} levels of parentheses, and is not parsed",
        zh: "超过 {tokens} 个词或 {depth} 层括号，未解析",
    }
    statement_hides_code() {
        en: "runs code that Rota cannot read",
        zh: "运行了 Rota 无法读取的代码",
    }
    declare_hidden_tables() {
        en: ". Name any table that it hides under `reads` or `writes`",
        zh: "。请在 reads 或 writes 中列出它涉及的表",
    }
    statement_not_understood(number: impl Display, what: &Message, advice: &Message) {
        en: "statement {number} {what}. It runs as it is, and counts as unsafe to repeat{advice}",
        zh: "第 {number} 条语句{what}。它照常运行，但被视为不可安全重复{advice}",
    }
    retry_never_used(number: impl Display, hazard: &Message) {
        en: "its `retry` could never be used after a failure of statement {number}: it cannot go on from \
             there, and from the top {hazard}. If the script is safe to repeat, set `idempotent: true`",
        zh: "第 {number} 条语句失败后无法自动重试：既不能从该处继续，从头运行时{hazard}。如果脚本可以安全地重复运行，请设置 idempotent: true",
    }
    hidden_writer() {
        en: "a task that you may not see",
        zh: "你无权查看的任务",
    }
}
