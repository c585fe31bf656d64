//! The service's refusals that an operator meets often. The service words them in English, for the
//! API and the command line too, so they are known here by their wording. Any other stays English.

/// `{}` stands for any text. `{0}` is the first such text as it is, and `{0!}` is it translated.
const PHRASES: &[(&str, &str)] = &[
    (
        "there is no table {} on {}, or you have no role that shows it",
        "{1} 上没有表 {0}，或你没有查看它的角色",
    ),
    (
        "there is no {} {}, or you have no role that shows it",
        "{0!} {1} 不存在，或你没有查看它的角色",
    ),
    ("task", "任务"),
    ("project", "项目"),
    ("tenant", "租户"),
    ("source", "数据源"),
    ("backfill", "补数据"),
    (
        "this needs the role {} on {}; an admin there can give it with `{}`",
        "此操作需要 {1} 的{0!}角色，其管理员可用“{2}”授予",
    ),
    ("operator", "运维"),
    ("developer", "开发"),
    ("admin", "管理员"),
    ("only the server's administrator may {}", "只有系统管理员可以执行此操作"),
    ("no published task that you can see matches {}", "你可见的已发布任务中没有与 {0} 匹配的"),
    ("to: is before `from`", "结束业务日期早于起始业务日期"),
    (
        "the business date {} is over {} days ahead, and a backfill never starts a slot before its time: check the dates",
        "业务日期 {0} 在 {1} 天之后，而补数据不会在定时时间之前运行，请检查日期",
    ),
    ("the backfill needs {}. {}", "补数据依赖 {0!}。{1!}"),
    ("{} at {}, which has no instance{}", "{0} 在 {1} 的周期，但它没有实例{2!}"),
    (
        "{} slots of {}, {} to {}, which have no instance{}",
        "{1} 在 {2} 至 {3} 的 {0} 个周期，但它们没有实例{4!}",
    ),
    (" (from before it was published)", "（当时尚未发布）"),
    (" (it was removed then, or outside its start and end)", "（当时已下线，或不在生效日期内）"),
    (" (it is manual)", "（手动任务）"),
    (" (after its end)", "（任务已失效）"),
    (" yet", "（尚未生成）"),
    ("Ask an operator of {} to backfill or mark them", "请联系 {0} 的运维人员补数据或置成功"),
    ("Mark them first: {}", "请先置成功：{0}"),
    ("Add --upstream to run them too", "请勾选“包含缺失的上游”"),
    (
        "Add --upstream to run them too, or mark them first: {}",
        "请勾选“包含缺失的上游”，或先置成功：{0}",
    ),
    ("{} has no instance at {}", "{0} 在 {1} 没有实例"),
    ("the user {} exists already", "用户 {0} 已存在"),
    ("password: must have {} to {} characters", "密码的长度须为 {0} 至 {1} 个字符"),
    (
        "current: must be your present password; {}",
        "当前密码不正确。如果你还没有密码，请让系统管理员设置",
    ),
    ("expires: is in the past", "过期时间不能早于现在"),
    ("{} uses {}; move or remove its tasks first", "{0} 正在使用 {1}，请先迁移或下线其任务"),
];

fn phrases() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    PHRASES.iter().chain(super::author_refusals::PHRASES).chain(super::script_refusals::PHRASES)
}

pub fn translate(line: &str) -> String {
    let known = phrases().find_map(|(english, own)| Some((holes(english, line)?, own)));
    let Some((texts, own)) = known else { return line.to_owned() };
    let mut pieces = own.split(['{', '}']);
    let mut translated = pieces.next().unwrap_or_default().to_owned();
    while let (Some(hole), Some(after)) = (pieces.next(), pieces.next()) {
        let text = texts[usize::from(hole.as_bytes()[0] - b'0')];
        translated += &if hole.ends_with('!') { translate(text) } else { text.to_owned() };
        translated += after;
    }
    translated
}

/// What stands in each `{}`, if `line` fits the pattern.
fn holes<'a>(pattern: &str, line: &'a str) -> Option<Vec<&'a str>> {
    let Some((head, tail)) = pattern.rsplit_once("{}") else {
        return (pattern == line).then(Vec::new);
    };
    let mut fixed = head.split("{}");
    let mut rest = line.strip_suffix(tail)?.strip_prefix(fixed.next()?)?;
    let mut texts = Vec::new();
    for between in fixed {
        let (text, after) = rest.split_once(between)?;
        texts.push(text);
        rest = after;
    }
    texts.push(rest);
    Some(texts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_is_neither_translated_nor_read_as_a_hole() {
        assert_eq!(translate("the user admin exists already"), "用户 admin 已存在");
        assert_eq!(translate("{1} has no instance at {0!}"), "{1} 在 {0!} 没有实例");
        assert_eq!(translate("the user admin exists"), "the user admin exists");
    }

    #[test]
    fn each_phrase_is_reached_by_its_own_wording() {
        for (english, own) in phrases() {
            let numbered = (0..5).fold(own.replace('!', ""), |text, number| {
                text.replace(&format!("{{{number}}}"), "x")
            });
            assert_eq!(translate(&english.replace("{}", "x")), numbered);
        }
    }
}
