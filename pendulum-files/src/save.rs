//! The one way to write a file.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Replaces the file at `path` with `bytes`, or else leaves it as it was.
///
/// The file keeps its permissions, and symbolic links to it stay links. A pipe or a device is
/// written to directly.
///
/// # Errors
///
/// If the file, or the folder that holds it, cannot be written.
pub fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    save_with(path, &mut |file| file.write_all(bytes))
}

/// Writes a file's contents.
type Writer<'a> = dyn FnMut(&mut dyn io::Write) -> io::Result<()> + 'a;

/// Like [`save`], for contents that come bit by bit.
///
/// # Errors
///
/// As for `save`, or if `write` fails.
pub fn save_with(path: &Path, write: &mut Writer<'_>) -> io::Result<()> {
    match replaceable(path)? {
        Some(file) => replace(&file, write),
        None => write(&mut fs::File::create(path)?),
    }
}

/// The ordinary file, old or new, at the end of any symbolic links.
fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    match fs::metadata(path) {
        // Renaming would get round the file's own protection against writing.
        Ok(old) if old.is_file() => drop(fs::File::options().write(true).open(path)?),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && !names_folder => {}
        _ => return Ok(None),
    }
    let mut path = std::path::absolute(path)?;
    while let Some(folder) = path.parent() {
        // `/dev/stdout` leads here, to a file that its opener goes on using.
        let real = fs::canonicalize(folder).unwrap_or_default();
        if real.starts_with("/proc") || real.starts_with("/dev/fd") {
            return Ok(None);
        }
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder.join(target);
    }
    Ok(Some(path))
}

#[cfg(not(target_os = "unknown"))]
fn replace(path: &Path, write: &mut Writer<'_>) -> io::Result<()> {
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    write(&mut file)?;
    file.commit()
}

/// A browser has no files.
#[cfg(target_os = "unknown")]
fn replace(_: &Path, _: &mut Writer<'_>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
