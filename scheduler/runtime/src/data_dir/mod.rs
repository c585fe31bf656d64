//! The folder that holds an installation.

mod admin;
mod folder;
mod private_files;
mod restore_detector;
mod start_error;

pub use self::admin::{ADMIN, new_token, recover_admin};
pub(crate) use self::folder::{DATABASE, ON_POSTGRES, SOURCES};
pub use self::folder::{DataDir, Installation};
pub(crate) use self::private_files::{create_database, make_private_folder, write_private};
pub use self::start_error::StartError;
pub(crate) use self::start_error::{file_error, open_error};
