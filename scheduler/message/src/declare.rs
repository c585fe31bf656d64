//! How a crate declares its messages.

use std::fmt::Display;

use crate::{Message, Wording};

/// Declares a function for each message. Its name is the message's code, which never changes.
///
/// ```text
/// messages! {
///     user_exists(name: &str) {
///         en: "the user {name} exists already",
///         zh: "用户 {name} 已存在",
///     }
///     upstream_missing(count: usize, cause: &Message) {
///         en: ("{count} slot{} cannot run: {cause}. Add --upstream", plural(*count)),
///         zh: "{count} 个周期无法运行：{cause}。请勾选“包含缺失的上游”",
///         console: ("{count} slot{} cannot run: {cause}. Tick “With missing upstream”", plural(*count)),
///     }
/// }
/// ```
///
/// Both languages are needed, and each is a format string over the arguments. An argument that is a
/// message is worded like the one around it. Only the console speaks Chinese, so `zh` names its
/// buttons and fields. `console` is for English that would otherwise name a flag.
#[macro_export]
macro_rules! messages {
    ($(
        $(#[$attribute:meta])*
        $code:ident($($name:ident: $kind:ty),* $(,)?) {
            en: $english:tt, zh: $chinese:tt $(, console: $console:tt)? $(,)?
        }
    )*) => {$(
        $(#[$attribute])*
        #[cold]
        pub fn $code($($name: $kind),*) -> $crate::Message {
            #[allow(unused_imports, reason = "a message has methods of its own")]
            use $crate::Argument as _;
            let arguments = vec![$((stringify!($name), $name.to_string(), $name.as_message())),*];
            $crate::Message::declared(stringify!($code), arguments, &|wording| {
                $(let $name = $name.worded(wording);)*
                match wording {
                    $crate::Wording::Chinese => $crate::messages!(@format $chinese),
                    $($crate::Wording::Console => $crate::messages!(@format $console),)?
                    _ => $crate::messages!(@format $english),
                }
            })
        }
    )*};
    (@format ($($parts:tt)*)) => { std::fmt::format(format_args!($($parts)*)) };
    (@format $text:literal) => { std::fmt::format(format_args!($text)) };
}

/// A name, a number or a date reads the same in each language. For a [`Message`], its own methods
/// of these names take precedence.
pub trait Argument: Display {
    fn worded(&self, _: Wording) -> &Self {
        self
    }

    fn as_message(&self) -> Option<&Message> {
        None
    }
}

impl<T: Display + ?Sized> Argument for T {}

/// The ending of an English noun after this number.
pub fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}
