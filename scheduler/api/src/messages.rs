//! These messages say why a request is refused before it reaches a use case.

use std::fmt::Display;

rota_message::messages! {
    path_invalid(cause: impl Display) {
        en: "{cause}",
        zh: "路径无效：{cause}",
    }
    field_unreadable(cause: impl Display) {
        en: "{cause}",
        zh: "无法读取该字段：{cause}",
    }
    token_missing() {
        en: "send a token, as `Authorization: Bearer TOKEN`",
        zh: "请以 Authorization: Bearer TOKEN 的形式发送令牌",
    }
    body_too_large(mebibytes: impl Display) {
        en: "the body must arrive whole, and have at most {mebibytes} MiB",
        zh: "请求体须完整送达，且不超过 {mebibytes} MiB",
    }
    body_too_slow() {
        en: "the body did not arrive within five minutes",
        zh: "请求体未在五分钟内送达",
    }
    body_not_json(cause: impl Display) {
        en: "the body is not valid JSON: {cause}",
        zh: "请求体不是有效的 JSON：{cause}",
    }
    body_not_object() {
        en: "the body must be a JSON object",
        zh: "请求体须是 JSON 对象",
    }
    secret_not_text() {
        en: "must be a string",
        zh: "须是字符串",
    }
    query_invalid(cause: impl Display) {
        en: "{cause}. Write a date as 2027-01-04, and repeat a parameter for several values. \
             /api/v1/openapi.json lists each route's parameters",
        zh: "{cause}。日期请写成 2027-01-04，多个值请重复该参数。/api/v1/openapi.json 列出了每个接口的参数",
    }
    if_match_invalid() {
        en: "If-Match is not an ETag of this resource; read it again",
        zh: "If-Match 不是此资源的 ETag，请重新读取",
    }
    if_none_match_invalid() {
        en: "If-None-Match takes only `*`, and not beside If-Match",
        zh: "If-None-Match 只能是 *，且不能与 If-Match 同时使用",
    }
    idempotency_key_not_ascii() {
        en: "must be ASCII",
        zh: "只能包含 ASCII 字符",
    }
    path_not_found(prefix: impl Display) {
        en: "there is no such path; {prefix}/openapi.json lists them",
        zh: "没有此路径；{prefix}/openapi.json 列出了全部路径",
    }
    method_not_allowed() {
        en: "this path does not take that method",
        zh: "此路径不支持该方法",
    }
}
