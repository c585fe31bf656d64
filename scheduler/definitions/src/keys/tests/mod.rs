//! The table against the parser, and the schema against both.

mod schema;
mod table;
mod validator;
