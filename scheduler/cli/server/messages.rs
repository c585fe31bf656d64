//! These messages say why a standby cannot forward a request.

rota_message::messages! {
    forwarded_twice() {
        en: "a standby forwarded this to another standby; try again, and if it goes on, check that each \
             daemon's --advertise names that daemon alone",
        zh: "一个备用进程把请求转给了另一个备用进程；请重试，如仍如此，请检查每个进程的 --advertise 是否只指向它自己",
    }
    leader_unreachable() {
        en: "this standby cannot reach the leader; try again in a few seconds, or see its log",
        zh: "此备用进程无法连接主进程；请几秒后重试，或查看其日志",
    }
    leader_lost() {
        en: "the leader went away before it answered; the request may have taken effect, so look before \
             you repeat it",
        zh: "主进程在响应之前退出了；请求可能已生效，重试之前请先确认",
    }
}
