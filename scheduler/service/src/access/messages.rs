//! These messages say why a caller is refused.

use std::fmt::Display;

use rota_protocol::Role;

rota_message::messages! {
    token_invalid() {
        en: "the token is not valid: it may have expired or been revoked",
        zh: "令牌无效：可能已过期或已被吊销",
    }
    wrong_password() {
        en: "the user name or the password is wrong",
        zh: "用户名或密码错误",
    }
    session_ended() {
        en: "the session has ended; sign in again",
        zh: "会话已结束，请重新登录",
    }
    grant_not_found(user: &str, scope: impl Display) {
        en: "{user:?} has no role on {scope} itself",
        zh: "{user:?} 在 {scope} 本身没有角色",
    }
    token_label_too_long(most: impl Display) {
        en: "has at most {most} characters",
        zh: "最多 {most} 个字符",
    }
    expiry_in_past() {
        en: "is in the past",
        zh: "过期时间不能早于现在",
    }
    expiry_after_own_token(latest: impl Display) {
        en: "cannot be after {latest}, when your own token expires; an administrator can issue a longer one",
        zh: "不能晚于你自己的令牌的过期时间 {latest}；管理员可以签发更长期的令牌",
    }
    token_not_found(user: impl Display) {
        en: "{user} has no token with that id; `rota token list {user}` shows the ids",
        zh: "{user} 没有该 ID 的令牌",
    }
    user_exists(name: impl Display) {
        en: "the user {name} exists already",
        zh: "用户 {name} 已存在",
    }
    password_length(least: impl Display, most: impl Display) {
        en: "must have {least} to {most} characters",
        zh: "密码的长度须为 {least} 至 {most} 个字符",
    }
    user_not_removable() {
        en: "you cannot remove yourself or the built-in `admin`; revoke the tokens instead",
        zh: "不能删除你自己或内置的 admin，请改为吊销其令牌",
    }
    current_password_wrong() {
        en: "must be your present password; if you have none, ask the server's administrator to set one",
        zh: "当前密码不正确。如果你还没有密码，请让系统管理员设置",
    }
    user_not_found(name: &str) {
        en: "there is no user {name:?}; the server's administrator adds one with `rota user add`",
        zh: "用户 {name:?} 不存在，请系统管理员添加",
    }
    needs_server_admin(action: impl Display) {
        en: "only the server's administrator may {action}",
        zh: "只有系统管理员可以执行此操作",
    }
    role_needed(role: Role, scope: &str, user: &str) {
        en: "this needs the role {role} on {scope}; an admin there can give it with `rota grant {user} \
             {role} {scope}`",
        zh: ("此操作需要 {scope} 的{}角色，其管理员可用“rota grant {user} {role} {scope}”授予", match role {
            Role::Viewer => "只读",
            Role::Operator => "运维",
            Role::Developer => "开发",
            Role::Admin => "管理员",
        }),
    }
    tenant_not_added(tenant: impl Display) {
        en: "there is no tenant {tenant}; add it with `rota tenant add {tenant}`",
        zh: "租户 {tenant} 不存在，请先用“rota tenant add {tenant}”添加",
    }
    idempotency_key_length(most: impl Display) {
        en: "must have 1 to {most} characters",
        zh: "长度须为 1 至 {most} 个字符",
    }
    idempotency_key_reused() {
        en: "was used for a different request; use a new key",
        zh: "已用于另一个请求，请换一个键",
    }
    idempotency_key_pending() {
        en: "a request with this Idempotency-Key has not ended, or was cut off; ask again shortly, or \
             check its effect and use a new key",
        zh: "使用此 Idempotency-Key 的请求尚未结束或已中断；请稍后再试，或确认其效果后换一个键",
    }
}
