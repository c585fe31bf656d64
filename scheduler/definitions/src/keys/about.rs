//! The keys that describe a definition to people.

use super::key::{Key, Shape};

pub const GROUP: &[&Key] = &[TITLE, DESCRIPTION, OWNER];

pub const TITLE: &Key = &Key::new("title", Shape::Text).label("Title", "标题");

pub const DESCRIPTION: &Key =
    &Key::new("description", Shape::LongText).label("Description", "描述");

pub const OWNER: &Key = &Key::new("owner", Shape::Text).label("Owner", "负责人").in_defaults();
