//! What Rota says about the Hologres API.

use rota_message::messages;

messages! {
    hologres_handle_invalid() {
        en: "that is no handle of the Hologres API",
        zh: "这不是 Hologres API 的句柄",
    }
    hologres_url_examples(api: &str, postgres: &str) {
        en: "write it like {api}, or {postgres}",
        zh: "格式如 {api} 或 {postgres}",
    }
    hologres_url_without_instance() {
        en: "the URL must end with the instance's id",
        zh: "连接地址必须以实例 ID 结尾",
    }
    hologres_database_missing() {
        en: "the Hologres API needs the database, as the catalog",
        zh: "Hologres API 需要数据库名，请填在 Catalog 中",
    }
    hologres_no_default_schema() {
        en: "the Hologres API has no default schema; name tables schema.table",
        zh: "Hologres API 没有默认 Schema，请将表名写成 schema.table",
    }
    hologres_key_id_missing() {
        en: "the Hologres API needs an access key's id, as the user",
        zh: "Hologres API 需要 AccessKey ID，请填在用户中",
    }
    hologres_key_secret_missing() {
        en: "the Hologres API needs the access key's secret as the password, and with it any \
             security token as the token; both are ASCII without spaces",
        zh: "Hologres API 需要以 AccessKey Secret 作为密码，如有安全令牌则一并填在令牌中；两者都只能是不含空格的 ASCII 字符",
    }
    hologres_rows_in_transaction() {
        en: "the Hologres API gives no rows from inside a transaction; give the source its \
             postgres:// URL",
        zh: "Hologres API 无法返回事务内的查询结果，请为数据源改用 postgres:// 连接地址",
    }
    hologres_statement_too_long(length: usize, limit: usize) {
        en: "the statement has {length} characters, and the Hologres API takes {limit}; give \
             the source its postgres:// URL",
        zh: "语句有 {length} 个字符，而 Hologres API 最多接受 {limit} 个，请为数据源改用 postgres:// 连接地址",
    }
    hologres_transaction_split() {
        en: "on the Hologres API, a transaction must begin and end in one request; give the \
             source its postgres:// URL",
        zh: "使用 Hologres API 时，事务必须在同一次请求中开始和结束，请为数据源改用 postgres:// 连接地址",
    }
    hologres_needs_session(verb: &str) {
        en: "this {verb} would have no effect, as the Hologres API keeps no session; give the \
             source its postgres:// URL",
        zh: "Hologres API 不保留会话，这条 {verb} 不会生效，请为数据源改用 postgres:// 连接地址",
    }
    hologres_no_reason() {
        en: "Hologres gave no reason",
        zh: "Hologres 未给出原因",
    }
    hologres_no_result() {
        en: "Hologres reported success, but sent no result",
        zh: "Hologres 报告成功，但没有返回结果",
    }
    hologres_result_truncated(limit: usize) {
        en: "the Hologres API cut the result short, as it gives at most {limit} rows and 10 MB; \
             select less, or give the source its postgres:// URL",
        zh: "Hologres API 最多返回 {limit} 行和 10 MB，结果已被截断，请减少查询的数据，或为数据源改用 postgres:// 连接地址",
    }
    hologres_row_mismatch() {
        en: "Hologres sent a row that does not match its columns",
        zh: "Hologres 返回的行与其列不匹配",
    }
    hologres_time_limit(seconds: u64) {
        en: "the Hologres API stops every query at {seconds} seconds, so for longer work give \
             the source its postgres:// URL",
        zh: "Hologres API 会在 {seconds} 秒时终止任何查询，如需运行更久，请为数据源改用 postgres:// 连接地址",
    }
}
