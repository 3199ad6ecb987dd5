//! The SQLite file: making it, opening it, and telling it from others.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use lineament_core::parallel;
use rusqlite::{Connection, OpenFlags, TransactionBehavior, params};

use super::problem::{Failure, Outcome, Problem};
use super::store::Roster;
use crate::Recipe;

/// "Lnmt", in SQLite's header.
const APPLICATION: i64 = 0x4c6e_6d74;
const FORMAT: i64 = 1;

/// Three faces fill a page.
const PAGE: i64 = 32_768;

pub(super) fn connect(path: &Path) -> Outcome<Connection> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Problem::Missing.into()),
        Ok(metadata) if !metadata.is_file() => return Err(Problem::Foreign.into()),
        other => other?,
    };
    // SQLite gives a meaning of their own to `:memory:` and `file:…`, but to no absolute path.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    connection.busy_handler(Some(|_| {
        std::thread::sleep(Duration::from_millis(10));
        parallel::checkpoint().is_ok()
    }))?;
    connection.pragma_update(None, "secure_delete", true)?;
    Ok(connection)
}

/// Connects to a gallery, which is made if the file is absent or has no bytes.
pub(super) fn create(path: &Path, recipe: &Recipe) -> Outcome<Connection> {
    let recipe = recipe.to_toml()?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    if let Err(error) = options.write(true).create_new(true).open(path)
        && error.kind() != ErrorKind::AlreadyExists
    {
        return Err(error.into());
    }
    let mut connection = connect(path)?;
    let blank = || fs::metadata(path).map(|metadata| metadata.len() == 0);
    // Reading first undoes a creation that was killed half way.
    connection.pragma_query_value(None, "page_count", |_| Ok(()))?;
    if blank()? {
        connection.pragma_update(None, "page_size", PAGE)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have been first to the lock.
        if blank()? {
            #[cfg(unix)]
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            transaction.pragma_update(None, "application_id", APPLICATION)?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
            transaction.execute_batch(include_str!("schema.sql"))?;
            let seal = Roster::default().checksum(&recipe);
            transaction
                .execute("INSERT INTO gallery VALUES (?, '', 0, ?)", params![recipe, seal])?;
        }
        transaction.commit()?;
    }
    Ok(connection)
}

/// Passes if the file is a whole gallery in a format that this version reads.
pub(super) fn check(sql: &Connection) -> Outcome<()> {
    let pragma = |name| sql.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION, FORMAT) => {}
        (APPLICATION, format) if format > FORMAT => return Err(Problem::Newer(format).into()),
        _ => return Err(Problem::Foreign.into()),
    }
    // SQLite would read the missing end of its last page as zeros.
    let length = (pragma("page_count")? * pragma("page_size")?) as u64;
    let on_disk = sql.path().and_then(|path| fs::metadata(path).ok());
    if on_disk.is_some_and(|file| file.len() < length) {
        return Err(Failure::damaged("the file is cut short"));
    }
    Ok(())
}
