//! What Rota says about a source or a statement, whichever engine it is on.

use std::fmt::Display;

use rota_message::{Message, messages};

/// Puts the advice after the failure, whose code the result keeps.
pub fn with_advice(failure: Message, advice: Message) -> Message {
    Message::join([failure, advice], "; ", "；")
}

messages! {
    source_test_step_address() {
        en: "address",
        zh: "地址（address）",
    }
    source_test_step_tls() {
        en: "tls",
        zh: "TLS",
    }
    source_test_step_login() {
        en: "login",
        zh: "登录（login）",
    }
    source_test_step_query() {
        en: "query",
        zh: "查询（query）",
    }
    source_test_step_failed(step: &Message, cause: &Message) {
        en: "{step}: {cause}",
        zh: "{step}：{cause}",
    }
    source_test_no_row() {
        en: "SELECT 1 returned no row",
        zh: "SELECT 1 没有返回任何行",
    }
    source_test_query_too_slow(seconds: u64) {
        en: "SELECT 1 did not end within {seconds} s",
        zh: "SELECT 1 未在 {seconds} 秒内结束",
    }
    source_tls_setup_failed(error: impl Display) {
        en: "cannot set up TLS ({error}); give a valid CA",
        zh: "无法配置 TLS（{error}），请提供有效的 CA 证书",
    }
    source_ca_has_private_key() {
        en: "the CA file holds a private key; give certificates in PEM form",
        zh: "CA 文件中含有私钥，请提供 PEM 格式的证书",
    }
    source_ca_unreadable() {
        en: "the CA file holds no readable certificate; give certificates in PEM form",
        zh: "CA 文件中没有可读取的证书，请提供 PEM 格式的证书",
    }
    source_needs_ca() {
        en: "give the source its CA",
        zh: "请为数据源配置其 CA 证书",
    }
    source_setting_refused(field: &str, cause: &Message) {
        en: "{field}: {cause}",
        zh: "{field}：{cause}",
    }
    source_setting_blank() {
        en: "it is blank or has a control character; change it",
        zh: "此项为空或含有控制字符，请修改",
    }
    statement_start_not_saved(reason: &Message) {
        en: "the statement was not run, as its start was not saved: {reason}",
        zh: "语句未运行，因为未能记录其开始：{reason}",
    }
    statement_progress_not_saved(reason: &Message) {
        en: "the statement was given up, as its progress was not saved: {reason}",
        zh: "已放弃该语句，因为未能保存其进度：{reason}",
    }
    statement_not_resumable() {
        en: "what was saved does not lead to the statement",
        zh: "无法根据已保存的信息找到该语句",
    }
    statement_session_lost() {
        en: "the statement was not run, as the script's session was lost",
        zh: "语句未运行，因为脚本的会话已丢失",
    }
    statement_cancelled() {
        en: "the statement was cancelled",
        zh: "语句已取消",
    }
    query_result_too_many_rows(limit: usize) {
        en: "the result has more than {limit} rows; add a LIMIT or a filter",
        zh: "结果超过 {limit} 行，请加上 LIMIT 或过滤条件",
    }
    query_result_too_large(mib: usize) {
        en: "the result is larger than {mib} MiB; select fewer rows or columns",
        zh: "结果超过 {mib} MiB，请减少查询的行或列",
    }
    engine_no_answer(server: &str) {
        en: "{server} did not answer in time",
        zh: "{server} 未及时响应",
    }
    engine_unreachable(server: &str, cause: impl Display) {
        en: "{server} cannot be reached: {cause}",
        zh: "无法连接 {server}：{cause}",
    }
    engine_no_reply(server: &str, cause: &Message) {
        en: "{server} gave no reply: {cause}",
        zh: "{server} 没有响应：{cause}",
    }
    engine_error_at(line: impl Display, column: impl Display, error: &Message) {
        en: "line {line}:{column}: {error}",
        zh: "第 {line} 行第 {column} 列：{error}",
    }
    source_url_example(example: &str) {
        en: "write it like {example}",
        zh: "格式如 {example}",
    }
    source_url_missing() {
        en: "the source needs its server's URL",
        zh: "数据源需要服务器的连接地址",
    }
    source_url_malformed(error: impl Display) {
        en: "not a URL ({error})",
        zh: "不是有效的 URL（{error}）",
    }
    statement_has_nul() {
        en: "the statement has a NUL character; remove it",
        zh: "语句中含有 NUL 字符，请删除",
    }
    statement_contact_lost(cause: &Message) {
        en: "lost contact with the statement: {cause}",
        zh: "与语句失去联系：{cause}",
    }
    engine_row_unreadable() {
        en: "the server sent an unreadable row",
        zh: "服务器返回了无法读取的行",
    }
}
